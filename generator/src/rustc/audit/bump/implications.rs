//! Finds the implications between rustc's target features that an LLVM upgrade adds or removes. A
//! change that merely follows from another by transitivity is left out.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::Serialize;

use crate::llvm::extract::target::Target;
use crate::rustc::audit::implied::{Gap, causes, implications_in_llvm};
use crate::rustc::audit::tables::{RustcRow, RustcTable};
use crate::rustc::audit::{Line, Llvm};
use crate::rustc::mapping::{Mapping, Outcome, Passed};

/// An implication that only one of two compared LLVM releases has: enabling `feature` also enables
/// `other`. The field names are keys in the output of `diff --rust --json`.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Implication {
    pub table: String,
    pub feature: String,
    pub other: String,
    /// Whether rustc's own table has the implication, directly or not.
    pub rustc_has_it: bool,
    pub in_rustc: Line,
    /// The file and line of the TableGen record that defines `feature` in the new LLVM.
    pub in_llvm: Option<Line>,
}

/// Compares the implications that the LLVM releases `old` and `new` have between the features of
/// rustc's `table`. Returns first those that `new` removed, and then those that it added.
pub fn changes(table: &RustcTable, old: &Llvm, new: &Llvm) -> (Vec<Implication>, Vec<Implication>) {
    let Some(before) = old.targets.get(table.target.name) else { return Default::default() };
    let Some(after) = new.targets.get(table.target.name) else { return Default::default() };
    let mut dropped = Vec::new();
    let mut added = Vec::new();
    for mapping in &table.mappings {
        let mut old_rows = Vec::new();
        let mut new_rows = Vec::new();
        for row in &table.rows {
            let in_old = passed(row, mapping, old, before);
            // Skip a feature that only one of the releases has, since there is nothing to compare.
            if let Some((in_old, in_new)) = in_old.zip(passed(row, mapping, new, after)) {
                old_rows.push((row, in_old));
                new_rows.push((row, in_new));
            }
        }
        let describe = |gap: Gap<'_>| {
            let (feature, other) = gap.names();
            let in_new = passed(gap.feature.row, mapping, new, after);
            Implication {
                table: table.name.clone(),
                feature: feature.to_owned(),
                other: other.to_owned(),
                rustc_has_it: table.implied_by(feature).contains(other),
                in_rustc: gap.feature.row.line.clone(),
                in_llvm: in_new.and_then(|passed| new.record(after, passed.name)),
            }
        };
        let in_old = implications_in_llvm(&old_rows, before);
        let in_new = implications_in_llvm(&new_rows, after);
        dropped.extend(only_in(&in_old, &in_new).into_iter().map(describe));
        added.extend(only_in(&in_new, &in_old).into_iter().map(describe));
    }
    (dropped.into_iter().unique().collect(), added.into_iter().unique().collect())
}

/// Returns the names that rustc passes to `llvm` for the feature `row`. Returns `None` if rustc
/// passes nothing for it, or if the back end `target` does not have the feature.
fn passed<'t>(
    row: &'t RustcRow,
    mapping: &'t Mapping,
    llvm: &Llvm,
    target: &Target,
) -> Option<Passed<'t>> {
    match mapping.outcome(&row.name, llvm.tag.major) {
        Outcome::Passed(passed) if target.features.contains_key(passed.name) => Some(passed),
        _ => None,
    }
}

fn only_in<'t>(these: &[Gap<'t>], those: &[Gap<'t>]) -> Vec<Gap<'t>> {
    let known: BTreeSet<(&str, &str)> = those.iter().map(Gap::names).collect();
    let others = these.iter().filter(|gap| !known.contains(&gap.names()));
    causes(others.copied().collect(), known)
}
