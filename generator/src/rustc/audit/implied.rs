//! Finds the implications between target features that LLVM has and rustc's table lacks. Only the
//! root causes are reported: if `a` should imply `b` and `b` should imply `c`, then `a` implying
//! `c` is not reported as well.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::tables::RustcRow;
use crate::llvm::extract::target::Target;
use crate::rustc::mapping::Passed;
use crate::support::graph::reachable;

/// An implication in LLVM: enabling `feature` also enables `other`. It may be missing from rustc's
/// table, or from another LLVM release.
#[derive(Clone, Copy)]
pub struct Gap<'t> {
    pub feature: Named<'t>,
    pub other: Named<'t>,
}

impl<'t> Gap<'t> {
    /// Returns the names that rustc uses for the implying feature and for the implied feature.
    pub fn names(&self) -> (&'t str, &'t str) {
        (&self.feature.row.name, &self.other.row.name)
    }
}

/// A row of rustc's feature table, together with the name under which rustc passes that feature to
/// LLVM.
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

/// Returns a minimal set of implications that rustc's table `rows` would need in order to have all
/// the implications of LLVM's back end `target`. `passed` pairs each row with the names that rustc
/// passes to LLVM for it. Only features that users can enable are considered.
pub fn gaps<'t>(
    rows: &'t [RustcRow],
    passed: &[(&'t RustcRow, Passed<'t>)],
    target: &Target,
) -> Vec<Gap<'t>> {
    let of_row = |row: &'t RustcRow| row.implies.iter().map(|other| (&*row.name, &**other));
    causes(implications_in_llvm(passed, target), rows.iter().flat_map(of_row))
}

/// Reduces the implications `gaps` to a minimal subset from which all the others follow by
/// transitivity, given the `known` implications. Each of `known` is a feature's name and the name
/// of a feature that it implies.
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
    // Keep an implication only if it does not follow from the known ones and the remaining gaps.
    gaps.retain(|gap| graph.keep_if_needed(&gap.feature.row.name, &gap.other.row.name));
    gaps
}

/// Returns every direct or indirect implication that LLVM's back end `target` has between two of
/// rustc's features. `passed` pairs each of rustc's features with the names that it passes to LLVM.
/// Features that users cannot enable are left out.
pub fn implications_in_llvm<'t>(
    passed: &[(&'t RustcRow, Passed<'t>)],
    target: &Target,
) -> Vec<Gap<'t>> {
    // Skip a feature that LLVM has renamed. rustc passes `sm_110` for `sm_101`, so `sm_101` would
    // wrongly appear to have the implications of `sm_110`.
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
            // Two rustc features that map to the same LLVM feature, as `paca` and `pacg` do, are
            // not taken to imply each other.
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

/// Maps each feature to the features that it implies directly. It mixes rustc's implications with
/// LLVM's, so it may have cycles.
#[derive(Default)]
struct Graph<'t>(BTreeMap<&'t str, BTreeSet<&'t str>>);

impl<'t> Graph<'t> {
    fn add(&mut self, from: &'t str, to: &'t str) {
        self.0.entry(from).or_default().insert(to);
    }

    fn reaches(&self, from: &'t str, to: &str) -> bool {
        reachable([from], |name| self.0.get(name).into_iter().flatten().copied()).contains(to)
    }

    /// Removes the edge from `from` to `to` if `to` can still be reached without it. Returns `true`
    /// if the edge was needed, and so was kept.
    fn keep_if_needed(&mut self, from: &'t str, to: &'t str) -> bool {
        self.0.entry(from).or_default().remove(to);
        let is_needed = !self.reaches(from, to);
        if is_needed {
            self.add(from, to);
        }
        is_needed
    }
}
