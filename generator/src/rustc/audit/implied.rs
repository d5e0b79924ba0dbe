//! The implications that LLVM has and rustc lacks, each once, at its cause.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::tables::RustcRow;
use crate::llvm::extract::target::Target;
use crate::rustc::mapping::Passed;
use crate::support::graph::reachable;

/// An implication that one side has and the other may lack: `feature` turns on `other`.
#[derive(Clone, Copy)]
pub struct Gap<'t> {
    pub feature: Named<'t>,
    pub other: Named<'t>,
}

impl<'t> Gap<'t> {
    /// rustc's names of the two features.
    pub fn names(&self) -> (&'t str, &'t str) {
        (&self.feature.row.name, &self.other.row.name)
    }
}

/// A feature of rustc's, with LLVM's name for it.
#[derive(Clone, Copy)]
pub struct Named<'t> {
    pub row: &'t RustcRow,
    pub llvm_name: &'t str,
}

impl fmt::Display for Named<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.row.name)?;
        if self.llvm_name != self.row.name {
            write!(f, " (there `{}`)", self.llvm_name)?;
        }
        Ok(())
    }
}

/// The fewest implications to add to `rows`, so that rustc has all of LLVM's among open features.
pub fn gaps<'t>(
    rows: &'t [RustcRow],
    passed: &[(&'t RustcRow, Passed<'t>)],
    target: &Target,
) -> Vec<Gap<'t>> {
    let of_row = |row: &'t RustcRow| row.implies.iter().map(|other| (&*row.name, &**other));
    causes(implications_in_llvm(passed, target), rows.iter().flat_map(of_row))
}

/// The fewest of `gaps` from which, with the implications that are `known`, all of them follow.
pub fn causes<'t>(
    mut gaps: Vec<Gap<'t>>,
    known: impl IntoIterator<Item = (&'t str, &'t str)>,
) -> Vec<Gap<'t>> {
    let mut graph = Graph::default();
    for (feature, other) in known {
        graph.add(feature, other);
    }
    gaps.retain(|gap| !graph.reaches(&gap.feature.row.name, &gap.other.row.name));
    for gap in &gaps {
        graph.add(&gap.feature.row.name, &gap.other.row.name);
    }
    // A gap is a cause only if closing all the others would not close it too.
    gaps.retain(|gap| graph.keep_if_needed(&gap.feature.row.name, &gap.other.row.name));
    gaps
}

/// LLVM's implications, direct or not, among the features that are open to users.
pub fn implications_in_llvm<'t>(
    passed: &[(&'t RustcRow, Passed<'t>)],
    target: &Target,
) -> Vec<Gap<'t>> {
    // An old name has no implications of its own in LLVM: sm_101 would get those of sm_110.
    let is_checked = |(row, names): &&(&RustcRow, Passed<'_>)| {
        let is_old_name = target.feature_behind_alias(&row.name).is_some();
        row.is_open() && target.features.contains_key(names.name) && !is_old_name
    };
    let checked = passed.iter().filter(is_checked);
    let mut implications = Vec::new();
    for (row, names) in checked.clone() {
        let all_names = names.all_names();
        let turned_on = target.turned_on(&all_names);
        for (other, other_names) in checked.clone() {
            // Two features with one name in LLVM, as `paca` and `pacg`, do not imply one another.
            let is_another = other_names.name != names.name;
            if is_another && other_names.parts().all(|part| turned_on.contains(part)) {
                implications.push(Gap {
                    feature: Named { row, llvm_name: names.name },
                    other: Named { row: other, llvm_name: other_names.name },
                });
            }
        }
    }
    implications
}

/// What each feature implies directly. rustc's and LLVM's implications together may form a cycle.
#[derive(Default)]
struct Graph<'t>(BTreeMap<&'t str, BTreeSet<&'t str>>);

impl<'t> Graph<'t> {
    fn add(&mut self, from: &'t str, to: &'t str) {
        self.0.entry(from).or_default().insert(to);
    }

    fn reaches(&self, from: &'t str, to: &str) -> bool {
        reachable([from], |name| self.0.get(name).into_iter().flatten().copied()).contains(to)
    }

    /// Removes an implication that follows from the others.
    fn keep_if_needed(&mut self, from: &'t str, to: &'t str) -> bool {
        self.0.entry(from).or_default().remove(to);
        let is_needed = !self.reaches(from, to);
        if is_needed {
            self.add(from, to);
        }
        is_needed
    }
}
