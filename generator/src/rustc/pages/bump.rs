//! The Markdown of `diff --rust`: one page for the pull request of a bump, most harmful first.

use std::cmp::Reverse;

use itertools::Itertools;

use super::audit;
use crate::model::diff::page;
use crate::rustc::audit::bump::{
    Bump, Cause, DefaultsChange, Direction, Effect, Implication, LayoutChange,
};
use crate::support::diagnostic::list;
use crate::support::markdown::{bullets, code, prose, section, table};

/// The whole page: first the changes that break users, then the others, then what was not compared.
pub fn markdown(bump: &Bump) -> String {
    let [old, new] = &bump.releases;
    let breaking = breaking_changes(bump);
    let verdict =
        if breaking.is_empty() { "\nNothing that was compared breaks users.\n" } else { "" };
    let nvptx = bump.nvptx.as_ref().map(page::details).unwrap_or_default();
    [
        format!("## What changes for Rust's users from {old} to {new}\n{verdict}{breaking}"),
        section("Intrinsics that change without breaking stdarch", &intrinsics(bump, false)),
        section("Implications that LLVM dropped", &dropped(&bump.implications_dropped)),
        section("Implications that LLVM added", &added(&bump.implications_added)),
        // NVPTX's own sections become subsections here.
        section("NVPTX", nvptx.replace("\n###", "\n####").trim_start()),
        section("Default features", &unchanged_defaults(bump)),
        section("Not compared", &not_compared(bump)),
    ]
    .concat()
}

/// The sections for the changes that alter or break what Rust's users build today. Empty if there
/// are none.
fn breaking_changes(bump: &Bump) -> String {
    let names_removed = audit::findings(&bump.names_removed.iter().collect_vec(), &[]);
    let dead_names = audit::findings(&bump.dead_names.iter().collect_vec(), &[]);
    let in_nvptx = bullets(bump.nvptx.iter().flat_map(|nvptx| &nvptx.breaking));
    [
        section("Default features", &changed_defaults(bump)),
        section("Names that rustc passes and LLVM no longer has", &names_removed),
        section("Names that LLVM's CPUs no longer turn on", &dead_names),
        section("Data layouts", &layouts(&bump.layouts_changed)),
        section("Intrinsics that stdarch uses", &intrinsics(bump, true)),
        section("Breaks users of NVPTX", &in_nvptx),
    ]
    .concat()
}

/// Lists the targets whose data layout changes. Targets that change in the same way share an item.
fn layouts(changes: &[LayoutChange]) -> String {
    let groups = changes.iter().into_group_map_by(|change| change.difference());
    let in_order = groups.into_iter().sorted_by_key(|(_, group)| &group[0].target);
    bullets(in_order.map(|(difference, group)| {
        format!("{}: {}.", prose(&difference), list(group.iter().map(|it| code(&it.target))))
    }))
}

/// Lists the changed intrinsics that may break stdarch if `may_break` is true, and else the others.
/// Intrinsics that change in the same way share an item.
fn intrinsics(bump: &Bump, may_break: bool) -> String {
    let changes = bump.intrinsics_changed.iter().filter(|change| change.may_break() == may_break);
    let groups = changes.into_group_map_by(|change| (change.effect, change.removed));
    let in_order = groups.into_iter().sorted_by_key(|(key, _)| *key);
    bullets(in_order.map(|((effect, removed), group)| {
        let change = if removed { "Removed" } else { "With new types" };
        let effect = match effect {
            Effect::Refused => "so that stdarch's declaration no longer compiles",
            Effect::Unknown => "and only `--llc` can tell whether LLVM upgrades the old form",
            Effect::Upgraded if removed => "but llc upgrades the old name",
            Effect::Upgraded => "to which llc upgrades, though a rustc that checks them does not",
            Effect::AlreadyDeclared => {
                "which stdarch already declares, so that it needs the new LLVM"
            }
        };
        let names = list(group.iter().map(|change| code(&change.name)));
        format!("{change}, {effect} ({}): {names}.", group.len())
    }))
}

fn not_compared(bump: &Bump) -> String {
    let in_nvptx = bump.nvptx.iter().flat_map(|nvptx| &nvptx.not_compared);
    bullets(bump.not_compared.iter().map(|why| prose(why)))
        + &bullets(in_nvptx.map(|why| format!("NVPTX: {why}")))
}

/// Says how many targets were compared, if the default features of none of them change.
fn unchanged_defaults(bump: &Bump) -> String {
    if bump.targets_compared == 0 || !bump.defaults_changed.is_empty() {
        return String::new();
    }
    format!("Targets compared: {}. Changed: 0.\n", bump.targets_compared)
}

/// Lists the targets whose default features change. Changes of stable features come first.
fn changed_defaults(bump: &Bump) -> String {
    if bump.defaults_changed.is_empty() {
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

fn dropped(implications: &[Implication]) -> String {
    implication_table(&implications.iter().collect_vec())
}

/// Lists the implications that LLVM added and rustc's tables lack. The others need no action, so
/// they are only counted.
fn added(implications: &[Implication]) -> String {
    let lacking = implications.iter().filter(|added| !added.rustc_has_it).collect_vec();
    let rows = implication_table(&lacking);
    match implications.len() - lacking.len() {
        0 => rows,
        count if lacking.is_empty() => format!("LLVM added {count}, which rustc has already.\n"),
        count => format!("{rows}\nLLVM added {count} more, which rustc has already.\n"),
    }
}

fn implication_table(implications: &[&Implication]) -> String {
    if implications.is_empty() {
        return String::new();
    }
    let row = |implication: &&Implication| {
        let state = if implication.rustc_has_it { "has it" } else { "lacks it" };
        [
            code(&implication.table),
            format!("{} to {}", code(&implication.feature), code(&implication.other)),
            format!("{state}, {}", audit::line(&implication.in_rustc)),
            implication.in_llvm.as_ref().map(audit::line).unwrap_or_default(),
        ]
    };
    table(["Table", "Implication", "rustc", "In LLVM"], implications.iter().map(row))
}
