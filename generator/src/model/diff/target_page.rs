//! Formats the Markdown report of `diff --target`, which lists how the features and processors of
//! an LLVM target, such as X86, differ between two checkouts.

use crate::model::diff::target_changes::{AllTargetChanges, Relisted, TargetChanges};
use crate::support::diagnostic::list;
use crate::support::markdown::{code, section, table, text};

pub fn markdown(changes: &TargetChanges, old: &str, new: &str) -> String {
    let mut body = body(changes);
    if body.is_empty() {
        body += "\nNo changes.\n";
    }
    format!("## {} changes from {} to {}\n{body}", text(&changes.target), text(old), text(new))
}

/// Formats the Markdown report of `diff --target all` for the LLVM checkouts named `old` and `new`.
/// Each changed target gets a section, and the unchanged targets are named together on one line.
pub fn all_markdown(all: &AllTargetChanges, old: &str, new: &str) -> String {
    let (same, changed): (Vec<&TargetChanges>, Vec<&TargetChanges>) =
        all.targets.iter().partition(|changes| body(changes).is_empty());
    let same: Vec<String> = same.iter().map(|changes| changes.target.clone()).collect();
    let mut page = format!("## Changes of all targets from {} to {}\n", text(old), text(new));
    page += &section("Targets added", &paragraph(&all.targets_added));
    page += &section("Targets removed", &paragraph(&all.targets_removed));
    page += &section("Targets with no changes", &paragraph(&same));
    for changes in changed {
        page += &format!("\n{}", markdown(changes, old, new));
    }
    page
}

fn body(changes: &TargetChanges) -> String {
    let sections = [
        section("Features removed", &paragraph(&changes.features_removed)),
        section("Features added", &paragraph(&changes.features_added)),
        section("Implications changed", &relisted("Feature", &changes.implications_changed)),
        section("Processors removed", &paragraph(&changes.processors_removed)),
        section("Processors added", &paragraph(&changes.processors_added)),
        section("Processors changed", &relisted("Processor", &changes.processors_changed)),
    ];
    sections.concat()
}

fn names(names: &[String]) -> String {
    list(names.iter().map(|name| code(name)))
}

fn paragraph(all: &[String]) -> String {
    if all.is_empty() {
        return String::new();
    }
    names(all) + "\n"
}

fn relisted(kind: &str, changes: &[Relisted]) -> String {
    if changes.is_empty() {
        return String::new();
    }
    let row = |change: &Relisted| [code(&change.name), names(&change.gained), names(&change.lost)];
    table([kind, "Now turns on", "No longer turns on"], changes.iter().map(row))
}
