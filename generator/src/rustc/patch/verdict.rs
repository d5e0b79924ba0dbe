//! Checks the NVPTX arms of rustc's `to_llvm_features`. It evaluates the function for every feature
//! and every supported LLVM version, and reports each arm that gives a wrong result.

use itertools::Itertools;

use super::Task;
use crate::llvm::extract::feature_named;
use crate::model::Model;
use crate::rustc::arm_edits::NewArm;
use crate::rustc::gates::{gates, known_majors, name_in, unknown_majors};
use crate::rustc::mapping::{Arm, Mapping, Outcome};
use crate::rustc::table::NvptxTable;
use crate::support::diagnostic::{first_few, list};

/// Whether `to_llvm_features` gives the right result for one feature and one LLVM version.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Right,
    /// An arm hides this particular feature from an LLVM version that has it. That is probably
    /// deliberate, for example to avoid an LLVM bug, and it breaks no build.
    Workaround,
    Wrong,
    Unreadable,
}

/// Returns the name that rustc should pass to LLVM version `major` for its feature `name`, or
/// `None` if that LLVM lacks the feature.
pub fn needed_name(model: &Model, name: &str, major: u16) -> Option<String> {
    Some(name_in(model, feature_named(name)?, major)?.to_string())
}

/// Whether the arms in `mapping` give a wrong or unknown result for the feature `name` with LLVM
/// version `major`.
pub fn is_fault(mapping: &Mapping, name: &str, major: u16, model: &Model) -> bool {
    matches!(judge(mapping, name, major, model), Verdict::Wrong | Verdict::Unreadable)
}

fn judge(mapping: &Mapping, name: &str, major: u16, model: &Model) -> Verdict {
    match (mapping.outcome(name, major), needed_name(model, name, major)) {
        (Outcome::Unknown, _) => Verdict::Unreadable,
        (Outcome::Hidden { .. }, None) => Verdict::Right,
        (Outcome::Hidden { arm, .. }, Some(_)) if arm.names(name) => Verdict::Workaround,
        (Outcome::Passed(passed), Some(needed)) if passed.all_names() == [&*needed] => {
            Verdict::Right
        }
        _ => Verdict::Wrong,
    }
}

/// Returns a task for each arm in `mapping` that cannot be parsed, gives a wrong result for a
/// feature of `table`, or hides a feature from an LLVM version that has it.
pub fn tasks(mapping: &Mapping, table: &NvptxTable, model: &Model) -> Vec<Task> {
    let mut tasks = Vec::new();
    for arm in &mapping.arms {
        let mut cases: Vec<(&str, u16, Verdict)> = Vec::new();
        for (row, &major) in
            table.rows().collect_vec().iter().cartesian_product(known_majors(model))
        {
            let taker = mapping.arms.iter().find(|arm| arm.takes(&row.name, major));
            if taker.is_some_and(|taker| taker.range == arm.range) {
                cases.push((&row.name, major, judge(mapping, &row.name, major, model)));
            }
        }
        let with = |verdict: Verdict| -> Vec<(&str, u16)> {
            let of_kind = cases.iter().filter(|case| case.2 == verdict);
            of_kind.map(|(name, major, _)| (*name, *major)).collect()
        };
        if arm.meaning.is_none() {
            let needed = needed_arms(&with(Verdict::Unreadable), model);
            tasks.push(fault(arm, "we cannot read this arm".to_owned(), &needed, mapping, model));
        }
        let wrong = with(Verdict::Wrong);
        if !wrong.is_empty() {
            let why = format!("this arm disagrees with {}", describe(&wrong));
            tasks.push(fault(arm, why, &needed_arms(&wrong, model), mapping, model));
        }
        let hidden = with(Verdict::Workaround);
        if !hidden.is_empty() {
            let what = format!("this workaround is kept; it differs from {}", describe(&hidden));
            tasks.push(Task::reminder(&arm.place, what));
        }
    }
    tasks
}

/// Summarizes pairs of a feature name and an LLVM major version for a message, as in "LLVM 21, 22
/// on sm_88, ptx90".
fn describe(cases: &[(&str, u16)]) -> String {
    const MOST_NAMES: usize = 8;
    let majors = list(cases.iter().map(|(_, major)| major).sorted().dedup());
    let names: Vec<&str> = cases.iter().map(|(name, _)| *name).dedup().collect();
    let shown = first_few(names.iter(), MOST_NAMES);
    format!("LLVM {majors} on {shown}")
}

fn needed_arms(cases: &[(&str, u16)], model: &Model) -> Vec<NewArm> {
    let features = cases.iter().filter_map(|(name, _)| feature_named(name)).dedup();
    let known = features.filter(|feature| model.in_llvm(*feature));
    known.flat_map(|feature| gates(model, feature)).collect()
}

fn fault(arm: &Arm, mut why: String, needed: &[NewArm], mapping: &Mapping, model: &Model) -> Task {
    let later = mapping.arms.iter().filter(|other| other.range.start > arm.range.start);
    let shadowed = later.filter(|other| needed.iter().any(|new| other.names(&new.feature)));
    let lines = list(shadowed.map(|other| other.place.line()));
    if !lines.is_empty() {
        why += &format!("; it answers before the arms of line {lines}");
    }
    if !needed.iter().all(|new| new.is_bounded_by(known_majors(model))) {
        let unread = list(unknown_majors(model));
        why += "; the guard depends on an LLVM that was not read";
        if !unread.is_empty() {
            why += &format!(" ({unread})");
        }
    }
    if !needed.is_empty() {
        why += "; the releases that were read need";
    }
    Task::fault(&arm.place, why).with_snippet(needed.iter().join("\n"))
}
