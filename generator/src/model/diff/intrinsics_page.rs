//! The intrinsics' part of `diff`'s Markdown, by family.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::measure::intrinsics::{IntrinsicChanges, PREFIX, family};
use crate::support::markdown::{names, section, table};

pub fn markdown(changes: &IntrinsicChanges) -> String {
    let gated = changes.intrinsics_changed.iter().map(|change| {
        let name = short(&change.name);
        ((family(name), &change.old, &change.new), name)
    });
    let gated = gated.into_group_map().into_iter().sorted();
    let gated =
        gated.map(|((_, old, new), all)| [names(all), old.clone(), new.clone()]).collect_vec();
    let gated = match gated.is_empty() {
        true => String::new(),
        false => table(["Names", "Worked on", "Works on"], gated),
    };
    [
        section(
            "Intrinsics removed, which breaks IR that calls them",
            &by_family(&changes.intrinsics_removed),
        ),
        section("Intrinsics that work on other archs or versions", &gated),
        section(
            "Intrinsics that are now old names, which LLVM upgrades",
            &by_family(&changes.intrinsics_upgraded),
        ),
        section("Intrinsics added", &by_family(&changes.intrinsics_added)),
    ]
    .concat()
}

fn short(name: &str) -> &str {
    name.strip_prefix(PREFIX).unwrap_or(name)
}

/// A line for each family. One with many names is folded.
fn by_family(all: &[String]) -> String {
    const MOST_SHOWN: usize = 12;

    let mut families: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for name in all.iter().map(|name| short(name)) {
        families.entry(family(name)).or_default().push(name);
    }
    let line = |(family, own): (&str, Vec<&str>)| match own.len() {
        count if count > MOST_SHOWN => {
            format!(
                "- <details><summary>{count} of {family}</summary>\n\n  {}\n\n  </details>\n",
                names(own)
            )
        }
        _ => format!("- {}\n", names(own)),
    };
    families.into_iter().map(line).collect()
}
