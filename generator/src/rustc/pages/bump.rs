//! The Markdown of `diff --rust`: one page for the pull request of a bump, most harmful first.

use std::cmp::Reverse;

use itertools::Itertools;

use super::audit;
use crate::model::diff::page;
use crate::rustc::audit::bump::{Bump, Cause, DefaultsChange, Direction, Implication};
use crate::support::diagnostic::list;
use crate::support::markdown::{bullets, code, prose, section, table};

pub fn markdown(bump: &Bump) -> String {
    let [old, new] = &bump.releases;
    let names_removed = audit::findings(&bump.names_removed.iter().collect_vec(), &[]);
    // The summary has a title of its own, which becomes a section's here.
    let nvptx = bump.nvptx.as_ref().map(|nvptx| format!("\n{}", page::markdown(nvptx, old, new)));
    [
        format!("## What changes for Rust's users from {old} to {new}\n"),
        section("Default features", &defaults(bump)),
        section("Names that rustc passes and LLVM no longer has", &names_removed),
        section("Implications that LLVM dropped", &implications(&bump.implications_dropped)),
        section("Implications that LLVM added", &implications(&bump.implications_added)),
        nvptx.unwrap_or_default().replace("\n##", "\n###"),
        section("Not compared", &bullets(bump.not_compared.iter().map(|why| prose(why)))),
    ]
    .concat()
}

fn defaults(bump: &Bump) -> String {
    if bump.targets_compared == 0 {
        return String::new();
    }
    let all = bump.defaults_changed.iter();
    let by_change = all.into_group_map_by(|change| (&change.gained, &change.lost));
    let groups = by_change.into_values().sorted_by_key(|group| {
        let causes = || group.iter().flat_map(|change| &change.causes);
        let harm =
            (causes().any(|cause| cause.stable), group.len(), causes().any(|cause| cause.abi));
        (Reverse(harm), &group[0].target)
    });
    let listed: String = groups.map(|group| same_change(&group) + "\n").collect();
    let changed = bump.defaults_changed.len();
    format!("{listed}Targets compared: {}. Changed: {changed}.\n", bump.targets_compared)
}

/// The targets that gain and lose the same features, and each cause once.
fn same_change(group: &[&DefaultsChange]) -> String {
    let causes = || group.iter().flat_map(|change| &change.causes);
    let mut title: Vec<String> = Vec::new();
    for (change, verb) in [(Direction::Gained, "Gained"), (Direction::Lost, "Lost")] {
        let features = causes().filter(|cause| cause.change == change);
        let features = list(features.unique_by(|cause| &cause.feature).map(marked));
        if !features.is_empty() {
            title.push(format!("**{verb}:** {features}."));
        }
    }
    let targets = list(group.iter().map(|change| code(&change.target)));
    let mut text = format!("{}\n\n- On {targets}.\n", title.join(" "));
    for cause in causes().unique_by(|cause| &cause.message) {
        let line = cause.in_llvm.as_ref().map(|line| format!(" ({})", audit::line(line)));
        text += &format!("- Because {}{}.\n", prose(&cause.message), line.unwrap_or_default());
    }
    text
}

fn marked(cause: &Cause) -> String {
    let marks = match (cause.stable, cause.abi) {
        (true, true) => " (stable, ABI)",
        (true, false) => " (stable)",
        (false, true) => " (ABI)",
        (false, false) => "",
    };
    code(&cause.feature) + marks
}

fn implications(all: &[Implication]) -> String {
    if all.is_empty() {
        return String::new();
    }
    let row = |own: &Implication| {
        let state = if own.rustc_has_it { "has it" } else { "lacks it" };
        [
            code(&own.table),
            format!("{} to {}", code(&own.feature), code(&own.other)),
            format!("{state}, {}", audit::line(&own.in_rustc)),
            own.in_llvm.as_ref().map(audit::line).unwrap_or_default(),
        ]
    };
    table(["Table", "Implication", "rustc", "In LLVM"], all.iter().map(row))
}
