//! Looks up the feature names that rustc passes in one back end of one LLVM release. For each name
//! that is missing, it builds a finding with the likely new name and a fix, where those are known.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::renamed::SimilarNames;
use super::{Finding, Kind, Line, Llvm, Llvms, advice};
use crate::llvm::extract::target::Target;
use crate::rustc::mapping::Passed;

/// The maximum number of alternative names that a finding suggests for a missing feature.
const MOST_HINTS: usize = 3;

pub struct Lookup<'l> {
    pub llvm: &'l Llvm,
    pub target: &'l Target,
    /// What the llc lists for this back end, if both the source and the llc of `llvm` were given.
    in_llc: Option<&'l Target>,
    history: Vec<(u16, &'l Target)>,
}

impl<'l> Lookup<'l> {
    /// Prepares to look up features in the back end `name` of `llvm`. The other releases in `all`
    /// help to recognize renamed features. Returns `None` if `llvm` does not have the back end.
    pub fn new(name: &str, llvm: &'l Llvm, all: &'l Llvms) -> Option<Lookup<'l>> {
        let target = llvm.targets.get(name)?;
        Some(Lookup { llvm, target, in_llc: llvm.in_llc.get(name), history: all.history(name) })
    }

    /// Whether LLVM has the feature `name`. Its source and its llc may differ, for example by a
    /// distribution's patches, so both must have it.
    pub fn has(&self, name: &str) -> bool {
        self.in_llc.into_iter().chain([self.target]).all(|side| side.features.contains_key(name))
    }

    /// Whether LLVM has the CPU `name`, in both its source and its llc.
    pub fn has_cpu(&self, name: &str) -> bool {
        self.in_llc.into_iter().chain([self.target]).all(|side| side.processors.contains_key(name))
    }

    pub fn record(&self, name: &str) -> Option<Line> {
        self.llvm.record(self.target, name)
    }

    /// Returns a finding for each name in `passed` that LLVM does not have. Each is a copy of the
    /// template `about`, which supplies rustc's name for the feature and the source line.
    ///
    /// `in_use` holds the names that rustc already passes for its features. Those are never
    /// suggested as the new name of a missing one.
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
            if self.target.features.contains_key(name) {
                finding.message += "; its source has it, but its llc does not";
                findings.push(finding);
                continue;
            }
            self.add_hint(&mut finding, name, in_use);
            // An arm is proposed only for the feature's main name. If an extra name that rustc
            // passes along with it is missing, the existing arm has to be edited by hand.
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

    /// Adds to `finding` the names that LLVM may use in place of the missing feature `name`: the
    /// feature that `name` is an alias of, or else similar names that are not in `in_use`.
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
