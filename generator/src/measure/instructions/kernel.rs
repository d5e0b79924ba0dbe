//! A PTX file, tried with other `.version` and `.target` lines.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::InstructionEntry;
use crate::measure::ptx_text::PtxText;
use crate::measure::ptxas::{Ptxas, Trial};
use crate::measure::search::search;
use crate::measure::{Complaint, Outcome};
use crate::runtime::PtxVersion;
use crate::support::diagnostic::Result;
use crate::support::threads::in_parallel;

/// A module that ptxas is asked about.
pub struct Kernel(pub PtxText);

impl Kernel {
    /// A module with one kernel, which holds the line of PTX of `entry`.
    pub fn of_entry(entry: &InstructionEntry) -> Kernel {
        Kernel(PtxText::new(&format!(".address_size 64 {}", entry.ptx_kernel("k"))))
    }

    /// The trial for the arch of the file's own `.target`, or else the trial for the newest GPU.
    pub fn own_trial<'t>(&self, trials: &'t [Trial]) -> &'t Trial {
        let own = trials.iter().find(|trial| Some(trial.arch.to_string()) == self.0.target);
        own.unwrap_or(&trials[trials.len() - 1])
    }

    /// ptxas's errors for the file under the arch of `trial` and `version`; none if it assembles.
    pub fn errors(
        &self,
        ptxas: &Ptxas<'_>,
        trial: &Trial,
        version: PtxVersion,
    ) -> Result<Vec<Complaint>> {
        ptxas.errors(self.0.source(trial.arch, version).as_bytes(), trial)
    }

    /// Finds the PTX versions that work in each of `trials`. `on_progress` gets the number of
    /// trials that are done.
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

/// The errors that every arch gets, which are faults of the code and of no arch or version.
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
