//! The implications between rustc's features that only one of two LLVMs has, each at its cause.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::Serialize;

use crate::llvm::extract::target::Target;
use crate::rustc::audit::implied::{Gap, causes, implications_in_llvm};
use crate::rustc::audit::tables::{RustcRow, RustcTable};
use crate::rustc::audit::{Line, Llvm};
use crate::rustc::mapping::{Mapping, Outcome, Passed};

/// In one of the LLVMs, `feature` turns on `other`. The fields are keys of `diff --rust --json`.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Implication {
    pub table: String,
    pub feature: String,
    pub other: String,
    /// Whether rustc's own table has the implication, directly or not.
    pub rustc_has_it: bool,
    pub in_rustc: Line,
    /// The new LLVM's record of `feature`.
    pub in_llvm: Option<Line>,
}

/// The implications that `new` dropped, and those that it added.
pub fn changes(table: &RustcTable, old: &Llvm, new: &Llvm) -> (Vec<Implication>, Vec<Implication>) {
    let [before, after] = [old, new].map(|llvm| llvm.targets.get(table.target.name));
    let Some((before, after)) = before.zip(after) else { return Default::default() };
    let mut dropped = Vec::new();
    let mut added = Vec::new();
    for mapping in &table.mappings {
        let mut sides = (Vec::new(), Vec::new());
        for row in &table.rows {
            let in_old = passed(row, mapping, old, before);
            // A feature that comes or goes with the bump has nothing to be compared with.
            if let Some((in_old, in_new)) = in_old.zip(passed(row, mapping, new, after)) {
                sides.0.push((row, in_old));
                sides.1.push((row, in_new));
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
        let in_old = implications_in_llvm(&sides.0, before);
        let in_new = implications_in_llvm(&sides.1, after);
        dropped.extend(only_in(&in_old, &in_new).into_iter().map(describe));
        added.extend(only_in(&in_new, &in_old).into_iter().map(describe));
    }
    (dropped.into_iter().unique().collect(), added.into_iter().unique().collect())
}

/// What rustc passes for `row`, if `target` has that name.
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
