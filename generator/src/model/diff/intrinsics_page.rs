//! The sections of `diff`'s Markdown page that list changed NVVM intrinsics.
//!
//! A bump can add hundreds of intrinsics, so the page groups them by family, which is the first part
//! of the name, such as `mma`. Only `diff --json` has every name.

use itertools::Itertools;

use crate::measure::intrinsics::{IntrinsicChanges, PREFIX, family};
use crate::support::markdown::{bullets, folded_names, section, table};

/// The sections for the changes that can break existing IR: intrinsics that were removed, and
/// intrinsics that now work on other archs or PTX versions.
pub fn breaking(changes: &IntrinsicChanges) -> String {
    let removed = by_family(&changes.intrinsics_removed);
    section("Intrinsics removed, which breaks IR that calls them", &removed)
        + &section("Intrinsics that work on other archs or versions", &changed_support(changes))
}

/// The sections for the changes that break nothing: intrinsics that were added, and intrinsics that
/// LLVM now rewrites into other IR as it reads them.
pub fn harmless(changes: &IntrinsicChanges) -> String {
    let upgraded = by_family(&changes.intrinsics_upgraded);
    section("Intrinsics that are now old names, which LLVM upgrades", &upgraded)
        + &section("Intrinsics added", &folded(&changes.intrinsics_added))
}

/// Formats a Markdown table of the intrinsics whose supported architectures or PTX versions
/// changed, with the old and the new support. Intrinsics share a row if they changed in the same
/// way and their names have the same first component, such as `mma`.
fn changed_support(changes: &IntrinsicChanges) -> String {
    if changes.intrinsics_changed.is_empty() {
        return String::new();
    }
    let keyed = changes.intrinsics_changed.iter().map(|change| {
        let name = without_prefix(&change.name);
        ((family(name), &change.old, &change.new), name)
    });
    let groups = keyed.into_group_map().into_iter().sorted();
    let rows =
        groups.map(|((_, old, new), group)| [folded_names(&group), old.clone(), new.clone()]);
    table(["Names", "Worked on", "Works on"], rows)
}

/// Lists `intrinsics` in one `<details>` block, which GitHub shows as a single line until it is opened.
fn folded(intrinsics: &[String]) -> String {
    if intrinsics.is_empty() {
        return String::new();
    }
    let count = intrinsics.len();
    let families = by_family(intrinsics);
    format!("<details><summary>{count} added, by family</summary>\n\n{families}\n</details>\n")
}

/// Formats `intrinsics` as a Markdown list with one item for each family. A family is the
/// intrinsics whose names have the same first component after `llvm.nvvm.`, such as `mma`.
fn by_family(intrinsics: &[String]) -> String {
    let short_names = intrinsics.iter().map(|name| without_prefix(name));
    let families = short_names.into_group_map_by(|name| family(name));
    bullets(families.into_iter().sorted().map(|(_, group)| folded_names(&group)))
}

fn without_prefix(name: &str) -> &str {
    name.strip_prefix(PREFIX).unwrap_or(name)
}
