//! Finds the archs and PTX versions for which a module of PTX or of LLVM IR can be built.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::measure::ptx_text::PtxText;
use crate::measure::ptxas::{Ptxas, Trial};
use crate::measure::search::search;
use crate::measure::{Complaint, Outcome};
use crate::runtime::PtxVersion;
use crate::support::diagnostic::Result;
use crate::support::threads::in_parallel;

/// GPU code that the real tools can try to build for any arch and PTX version.
pub trait Module: Sync {
    /// Builds the code for the arch of `trial` and the PTX `version`, and returns the errors with
    /// which a tool refused it. The list is empty if the code builds. A tool that fails for any
    /// other reason, such as a lack of memory, gives `Err`.
    fn errors(
        &self,
        ptxas: &Ptxas<'_>,
        trial: &Trial,
        version: PtxVersion,
    ) -> Result<Vec<Complaint>>;

    /// The functions that the code declares but does not define, such as those of libdevice. Call
    /// this after `survey`.
    fn undefined_functions(&self) -> BTreeSet<String>;

    /// For the arch of each of `trials`, finds the range of PTX versions at which the code builds.
    /// `on_progress` is called with the number of archs that are finished.
    fn survey(
        &self,
        ptxas: &Ptxas<'_>,
        trials: &[Trial],
        on_progress: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Outcome>> {
        let done = AtomicUsize::new(0);
        in_parallel(trials, |trial| {
            let outcome = search(&trial.versions, |version| self.errors(ptxas, trial, version))?;
            on_progress(done.fetch_add(1, Ordering::Relaxed) + 1);
            Ok(outcome)
        })
    }
}

impl Module for PtxText {
    fn errors(
        &self,
        ptxas: &Ptxas<'_>,
        trial: &Trial,
        version: PtxVersion,
    ) -> Result<Vec<Complaint>> {
        ptxas.errors(self.source(trial.arch, version).as_bytes(), trial)
    }

    fn undefined_functions(&self) -> BTreeSet<String> {
        self.undefined.clone()
    }
}

/// The errors that the tools report on every arch, given one outcome for each arch. These are mistakes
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
