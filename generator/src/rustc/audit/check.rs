//! The findings for one table against one LLVM.

use std::collections::BTreeSet;
use std::path::Path;

use super::contradicted::{Contradiction, contradictions};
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
    /// The root of the checkout of rust.
    pub rust: &'c Path,
}

impl Check<'_> {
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
            // LLVM compares the numbers of NVPTX's archs, so a processor lists only its own.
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

    /// The findings for the names of `row` that LLVM lacks. A name that is not the row's own is
    /// reported at the arm that passes it.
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

    fn contradicted(&self, Contradiction { row, other, processor }: &Contradiction<'_>) -> Finding {
        let name = &row.name;
        let message = format!("`{name}` implies `{other}`, but `{processor}` has only `{name}`");
        let finding = self.finding(Kind::Contradicted, name, message, &row.line);
        Finding { processor: Some(processor.to_string()), ..finding.and(other) }
    }
}
