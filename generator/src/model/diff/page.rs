//! Formats the NVPTX differences between two LLVM releases as text: the Markdown report of the
//! `diff` command, and the short summary that the `regen` command prints.

use std::fmt::Display;

use super::intrinsics_page;
use crate::model::diff::changes::{Change, Changes};
use crate::runtime::{Feature, PtxVersion};
use crate::support::diagnostic::{list, or_unknown};
use crate::support::markdown::{bullets, names, section, table, text};

/// Formats the complete Markdown report of the `diff` command. `old` and `new` are the names of the
/// two LLVM releases, for the title. Changes that can break users' builds are listed first.
pub fn markdown(changes: &Changes, old: &str, new: &str) -> String {
    let mut breaking = section("Breaks users", &bullets(&changes.breaking));
    let mut harmless = details(changes);
    if let Some(intrinsics) = &changes.intrinsics {
        breaking += &intrinsics_page::breaking(intrinsics);
        harmless += &intrinsics_page::harmless(intrinsics);
    }
    let verdict = if !changes.breaking.is_empty() {
        ""
    } else if !breaking.is_empty() {
        "\nNothing below breaks users, unless they call an intrinsic that was removed or changed.\n"
    } else if !harmless.is_empty() {
        "\nNothing below breaks users.\n"
    } else {
        "\nNo changes.\n"
    };
    let title = format!("## NVPTX changes from {} to {}", text(old), text(new));
    let not_compared = section("Not compared", &bullets(&changes.not_compared));
    format!("{title}\n{verdict}{breaking}{harmless}{not_compared}")
}

/// The Markdown sections that list the changed archs, PTX versions, aliases and implications.
pub fn details(changes: &Changes) -> String {
    let version = |ptx: &Option<PtxVersion>| or_unknown(*ptx);
    let sections = [
        ("Archs removed as features", features(&changes.archs_removed)),
        ("PTX versions removed", features(&changes.ptx_removed)),
        ("Archs added", archs_added(changes)),
        ("PTX versions added", features(&changes.ptx_added)),
        (
            "Minimum PTX changed",
            old_and_new(["Arch", "Old", "New"], &changes.minimums_changed, version),
        ),
        (
            "Minimum PTX that only one side states",
            old_and_new(["Arch", "Old", "New"], &changes.minimums_unknown, version),
        ),
        (
            "Aliases changed",
            old_and_new(
                ["CPU", "Was an alias of", "Is an alias of"],
                &changes.aliases_changed,
                |arch| names(*arch),
            ),
        ),
        (
            "Direct implications changed",
            old_and_new(["Feature", "Old", "New"], &changes.implications_changed, |all| names(all)),
        ),
        (
            "clang's PTX version changed",
            old_and_new(["CUDA", "Old", "New"], &changes.clang_changed, version),
        ),
        ("Handling of PTX versions changed", bullets(&changes.behaviour_changed)),
    ];
    sections.iter().map(|(title, body)| section(title, body)).collect()
}

/// Formats `features` as one line of Markdown. Returns an empty string if there are no features, so
/// that the report omits the section.
fn features(features: &[Feature]) -> String {
    if features.is_empty() {
        return String::new();
    }
    names(features) + "\n"
}

fn archs_added(changes: &Changes) -> String {
    if changes.new_minimums.is_empty() {
        return String::new();
    }
    let minimums = changes.new_minimums.iter();
    let rows = minimums.map(|(arch, ptx)| [format!("`{arch}`"), or_unknown(*ptx)]);
    table(["Arch", "Minimum PTX"], rows)
}

fn old_and_new<T, N: Display>(
    header: [&str; 3],
    changes: &[Change<T, N>],
    show: impl Fn(&T) -> String,
) -> String {
    if changes.is_empty() {
        return String::new();
    }
    let row = |change: &Change<T, N>| {
        [format!("`{}`", change.name), show(&change.old), show(&change.new)]
    };
    table(header, changes.iter().map(row))
}

pub fn short(changes: &Changes) -> String {
    let minimums = changes.minimums_changed.iter().map(|change| {
        format!("{} ({} to {})", change.name, or_unknown(change.old), or_unknown(change.new))
    });
    let parts = [
        ("archs added", list(&changes.archs_added)),
        ("archs removed", list(&changes.archs_removed)),
        ("PTX versions added", list(&changes.ptx_added)),
        ("PTX versions removed", list(&changes.ptx_removed)),
        ("minimum PTX changed", list(minimums)),
        ("aliases changed", subjects(&changes.aliases_changed)),
        ("implications changed", subjects(&changes.implications_changed)),
        ("clang's PTX version changed for CUDA", subjects(&changes.clang_changed)),
    ];
    let mut lines = String::new();
    for (what, items) in parts.iter().filter(|(_, items)| !items.is_empty()) {
        lines += &format!("  {what}: {items}\n");
    }
    for sentence in &changes.behaviour_changed {
        lines += &format!("  {sentence}\n");
    }
    for sentence in &changes.breaking {
        lines += &format!("  breaks users: {sentence}\n");
    }
    if lines.is_empty() {
        return "The facts changed, but none of LLVM's features did; see the diff of nvptx-features.json.\n"
            .to_owned();
    }
    format!("The facts changed:\n{lines}")
}

fn subjects<T, N: Display>(changes: &[Change<T, N>]) -> String {
    list(changes.iter().map(|change| &change.name))
}
