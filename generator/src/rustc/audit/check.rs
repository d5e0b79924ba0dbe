//! Checks one of rustc's feature tables, such as `X86_FEATURES`, against one LLVM release.

use std::collections::BTreeSet;
use std::path::Path;

use super::contradicted::{Contradiction, contradictions};
use super::dead_names::{DeadName, dead_names};
use super::implied::{Gap, gaps};
use super::lists::Listed;
use super::lookup::Lookup;
use super::tables::{RustcRow, RustcTable};
use super::{Finding, Kind, Line};
use crate::rustc::mapping::{Arm, Mapping, Outcome, Passed};
use crate::rustc::targets::NVPTX;
use crate::support::diagnostic::list;

pub struct Check<'c> {
    pub table: &'c RustcTable,
    pub lookup: Lookup<'c>,
    /// The root directory of the rust source tree. Paths in findings are relative to it.
    pub rust: &'c Path,
}

impl Check<'_> {
    /// Returns every finding for the table. Several architectures can share a table and translate
    /// its names differently, so a finding that applies to only some of them names those in its
    /// message.
    pub fn findings(&self) -> Vec<Finding> {
        let mappings = &self.table.mappings;
        let by_mapping: Vec<Vec<Finding>> =
            mappings.iter().map(|mapping| self.findings_under(mapping)).collect();
        let mut findings = Vec::new();
        for (index, mapping) in mappings.iter().enumerate() {
            for finding in &by_mapping[index] {
                let holds_for_all = by_mapping.iter().all(|others| others.contains(finding));
                if !holds_for_all {
                    let archs = list(mapping.archs.iter().map(|arch| format!("`Arch::{arch}`")));
                    let message = format!("{} (for {archs})", finding.message);
                    findings.push(Finding { message, ..finding.clone() });
                } else if index == 0 {
                    findings.push(finding.clone());
                }
            }
        }
        findings
    }

    fn findings_under(&self, mapping: &Mapping) -> Vec<Finding> {
        let mut passed: Vec<(&RustcRow, Passed<'_>)> = Vec::new();
        let mut findings = Vec::new();
        for row in &self.table.rows {
            match mapping.outcome(&row.name, self.lookup.llvm.tag.major) {
                Outcome::Passed(names) => passed.push((row, names)),
                Outcome::Hidden { arm, otherwise: Some(names) } if self.has_all(&names) => {
                    findings.push(self.needless_gate(row, arm, &names));
                }
                Outcome::Hidden { .. } | Outcome::Unknown => {}
            }
        }
        let in_use: BTreeSet<&str> = passed.iter().map(|(_, names)| names.name).collect();
        for (row, names) in &passed {
            findings.extend(self.missing(row, names, &in_use));
        }
        for listed in self.table.listed.iter().filter(|listed| !self.table.has_row(&listed.feature))
        {
            findings.extend(self.listed_without_row(listed, mapping, &in_use));
        }
        if self.lookup.llvm.knows_implications() {
            let target = self.lookup.target;
            findings.extend(
                gaps(&self.table.rows, &passed, target).iter().map(|gap| self.implied(gap)),
            );
            findings.extend(dead_names(&passed, target).iter().map(|dead| self.dead_name(dead)));
            // NVPTX is exempt. LLVM compares its architectures by number, so a processor such as
            // `sm_90` does not list the features of older ones, although it supports them.
            if self.table.target.name != NVPTX {
                let found = contradictions(&passed, target);
                findings.extend(found.iter().map(|found| self.contradicted(found)));
            }
        }
        findings
    }

    fn has_all(&self, passed: &Passed<'_>) -> bool {
        passed.all_names().iter().all(|name| self.lookup.has(name))
    }

    fn finding(&self, kind: Kind, feature: &str, message: String, in_rustc: &Line) -> Finding {
        let finding = Finding::new(kind, message, in_rustc.clone());
        finding.in_table(&self.table.name).about(feature).against(self.lookup.llvm.tag)
    }

    /// Returns a finding for each name that rustc passes to LLVM for the feature `row` and that
    /// LLVM does not have. If the name differs from the feature's name in rustc, the finding points
    /// at the arm of `to_llvm_features` that produces it, and otherwise at the table row.
    fn missing(
        &self,
        row: &RustcRow,
        passed: &Passed<'_>,
        in_use: &BTreeSet<&str>,
    ) -> Vec<Finding> {
        let about = self.finding(Kind::Missing, &row.name, String::new(), &row.line);
        let mut findings = self.lookup.missing(&about, passed, in_use);
        for finding in findings.iter_mut().filter(|finding| finding.llvm_name != finding.feature) {
            finding.in_rustc = Line::of(&passed.arm.place, self.rust);
        }
        findings
    }

    /// Reports a feature that one of rustc's other lists, such as `tied_target_features`, names
    /// although the feature table has no row for it.
    fn listed_without_row(
        &self,
        Listed { feature, list, line }: &Listed,
        mapping: &Mapping,
        in_use: &BTreeSet<&str>,
    ) -> Vec<Finding> {
        if let Outcome::Passed(passed) = mapping.outcome(feature, self.lookup.llvm.tag.major)
            && !self.has_all(&passed)
        {
            let about = self.finding(Kind::Missing, feature, format!(" of `{list}`"), line);
            return self.lookup.missing(&about, &passed, in_use);
        }
        let message = format!("`{list}` names `{feature}`, which the table lacks");
        vec![self.finding(Kind::Malformed, feature, message, line)]
    }

    /// Builds the finding that the arm `gate` of `to_llvm_features` withholds a feature from an
    /// LLVM that does have it. `otherwise` is what rustc would pass without that arm.
    fn needless_gate(&self, row: &RustcRow, gate: &Arm, otherwise: &Passed<'_>) -> Finding {
        let message = format!("rustc hides `{}`, but LLVM has `{}`", row.name, otherwise.name);
        let line = Line::of(&gate.place, self.rust);
        let finding = self.finding(Kind::NeedlessGate, &row.name, message, &line);
        Finding { in_llvm: self.lookup.record(otherwise.name), ..finding }
    }

    fn implied(&self, Gap { feature, other }: &Gap<'_>) -> Finding {
        let message = format!("in LLVM, {feature} turns on {other}");
        let finding = self.finding(Kind::Implied, &feature.row.name, message, &feature.row.line);
        Finding { in_llvm: self.lookup.record(feature.llvm_name), ..finding.and(&other.row.name) }
    }

    fn dead_name(&self, DeadName { row, passed, name, processor }: &DeadName<'_>) -> Finding {
        let feature = &row.name;
        let message = format!(
            "rustc needs `{name}` for `{feature}`, but no CPU with that feature turns it on, \
             so `-Ctarget-cpu={processor}` does not set its cfg"
        );
        let line = Line::of(&passed.arm.place, self.rust);
        Finding {
            in_llvm: self.lookup.record(name),
            processor: Some(processor.to_string()),
            group: Some(format!("LLVM's CPUs do not turn on `{name}`")),
            ..self.finding(Kind::DeadName, feature, message, &line).passing(name)
        }
    }

    fn contradicted(&self, Contradiction { row, other, processor }: &Contradiction<'_>) -> Finding {
        let name = &row.name;
        let message = format!("`{name}` implies `{other}`, but `{processor}` has only `{name}`");
        let finding = self.finding(Kind::Contradicted, name, message, &row.line);
        Finding { processor: Some(processor.to_string()), ..finding.and(other) }
    }
}
