//! Finds the archs and PTX versions at which ptxas assembles a PTX module, by replacing the
//! module's `.target` and `.version` directives.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::InstructionEntry;
use crate::measure::ptx_text::PtxText;
use crate::measure::ptxas::{Ptxas, Trial};
use crate::measure::search::search;
use crate::measure::{Complaint, Outcome};
use crate::runtime::PtxVersion;
use crate::support::diagnostic::Result;
use crate::support::threads::in_parallel;

/// A PTX module that is to be assembled under many `.target` and `.version` directives.
pub struct Kernel(pub PtxText);

impl Kernel {
    /// A module with one kernel, which holds the line of PTX of `entry`.
    pub fn of_entry(entry: &InstructionEntry) -> Kernel {
        Kernel(PtxText::new(&format!(".address_size 64 {}", entry.ptx_kernel("k"))))
    }

    /// Picks the one of `trials` whose arch is named by the module's `.target`. If there is none,
    /// this picks the last, which is for the newest arch.
    pub fn trial_for_its_target<'t>(&self, trials: &'t [Trial]) -> &'t Trial {
        let named = trials.iter().find(|trial| Some(trial.arch.to_string()) == self.0.target);
        named.unwrap_or(&trials[trials.len() - 1])
    }

    /// Assembles the module for the arch of `trial` and the PTX `version`, and returns ptxas's
    /// errors. The list is empty if the module assembles.
    fn errors(
        &self,
        ptxas: &Ptxas<'_>,
        trial: &Trial,
        version: PtxVersion,
    ) -> Result<Vec<Complaint>> {
        ptxas.errors(self.0.source(trial.arch, version).as_bytes(), trial)
    }

    /// For the arch of each of `trials`, finds the range of PTX versions at which the module
    /// assembles. `on_progress` is called with the number of archs that are finished.
    pub fn survey(
        &self,
        ptxas: &Ptxas<'_>,
        trials: &[Trial],
        on_progress: impl Fn(usize) + Sync,
    ) -> Result<Vec<Outcome>> {
        let done = AtomicUsize::new(0);
        in_parallel(trials, |trial| {
            let outcome = search(&trial.versions, |version| self.errors(ptxas, trial, version))?;
            on_progress(done.fetch_add(1, Ordering::Relaxed) + 1);
            Ok(outcome)
        })
    }
}

/// The errors that ptxas reports on every arch, given one outcome for each arch. These are mistakes
/// in the code itself, such as a syntax error, which no other `.target` or `.version` would fix.
pub fn faults(outcomes: &[Outcome]) -> Vec<Complaint> {
    let Some(Outcome::Fails(errors)) = outcomes.last() else { return Vec::new() };
    let gets = |outcome: &Outcome, error: &Complaint| match outcome {
        Outcome::Fails(errors) => errors.contains(error),
        Outcome::Works { .. } => false,
    };
    let mut faults = errors.clone();
    faults.retain(|error| outcomes.iter().all(|outcome| gets(outcome, error)));
    faults
}
