//! Looks up the names that rustc passes in one target of one LLVM, and reports each miss.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::renamed::SimilarNames;
use super::{Finding, Kind, Line, Llvm, Llvms, advice};
use crate::llvm::extract::target::Target;
use crate::rustc::mapping::Passed;

/// The most similar names that a finding lists.
const MOST_HINTS: usize = 3;

pub struct Lookup<'l> {
    pub llvm: &'l Llvm,
    pub target: &'l Target,
    history: Vec<(u16, &'l Target)>,
}

impl<'l> Lookup<'l> {
    /// `None` if `llvm` lacks the target.
    pub fn new(name: &str, llvm: &'l Llvm, all: &'l Llvms) -> Option<Lookup<'l>> {
        Some(Lookup { llvm, target: llvm.targets.get(name)?, history: all.history(name) })
    }

    pub fn has(&self, name: &str) -> bool {
        self.target.features.contains_key(name)
    }

    pub fn record(&self, name: &str) -> Option<Line> {
        self.llvm.record(self.target, name)
    }

    /// One finding for each name that LLVM lacks, with the feature and the place of `about`.
    /// `in_use` are the names that rustc passes for other features.
    pub fn missing(
        &self,
        about: &Finding,
        passed: &Passed<'_>,
        in_use: &BTreeSet<&str>,
    ) -> Vec<Finding> {
        let feature = about.feature.as_deref().unwrap_or_default();
        let mut findings = Vec::new();
        for name in passed.all_names().iter().filter(|name| !self.has(name)) {
            let mut finding = Finding { kind: Kind::Missing, ..about.clone().passing(name) };
            finding.message = format!("LLVM has no `{name}`{}", about.message);
            if name != feature {
                finding.message += &format!(", which rustc passes for `{feature}`");
            }
            self.add_hint(&mut finding, name, in_use);
            // For a dependency, the cure is a change within the arm that passes it.
            if name == passed.name {
                let has_similar_name = |target: &Target| {
                    !SimilarNames::find(name, target, &self.history, in_use).all.is_empty()
                };
                let major = self.llvm.tag.major;
                match advice::arm(feature, name, major, &self.history, has_similar_name) {
                    Ok(arm) => finding.arm = Some(arm),
                    Err(doubt) => finding.message += &format!(". No arm: {doubt}"),
                }
            }
            findings.push(finding);
        }
        findings
    }

    /// Adds what LLVM may call the feature that it does not know as `name`.
    fn add_hint(&self, finding: &mut Finding, name: &str, in_use: &BTreeSet<&str>) {
        let likely = if let Some(real) = self.target.feature_behind_alias(name) {
            finding.message += &format!("; it is an alias of `{real}`");
            Some(real)
        } else {
            let similar = SimilarNames::find(name, self.target, &self.history, in_use);
            let hints = similar.all.iter().take(MOST_HINTS);
            let hints = hints.map(|hint| format!("`{hint}`")).join(" or ");
            if !hints.is_empty() {
                finding.message += &format!("; it may be called {hints}");
            }
            similar.likeliest
        };
        finding.likely_name = likely.map(str::to_owned);
        finding.in_llvm = likely.and_then(|likely| self.record(likely));
    }
}
