//! Measures the entries: each line of PTX with ptxas, and then each line of IR with LLVM.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::InstructionEntry;
use super::kernel::{Kernel, faults};
use super::record::{Measured, Record, Tools};
use crate::llvm::extract::Release;
use crate::llvm::source::Backend;
use crate::measure::ptxas::{Ptxas, Trial};
use crate::measure::search::search;
use crate::measure::{ByArch, Complaint, Outcome};
use crate::runtime::{Arch, Feature, FeatureFlag, PtxVersion, Support, Table};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::threads::in_parallel;

/// The tools, and what to try them on.
pub struct Bench<'b> {
    ptxas: &'b Ptxas<'b>,
    backend: &'b Backend,
    /// The pinned release of `backend`, for its CPUs and PTX versions.
    release: &'b Release,
    trials: Vec<Trial>,
    tools: Tools,
}

impl<'b> Bench<'b> {
    pub fn new(
        ptxas: &'b Ptxas<'b>,
        backend: &'b Backend,
        release: &'b Release,
        table: &Table,
    ) -> Result<Bench<'b>> {
        let llvm = backend.version()?;
        let trials = ptxas.trials(table);
        let archs = trials.iter().map(|trial| trial.arch).collect();
        let tools = Tools { ptxas: ptxas.cuda, llvm, archs };
        Ok(Bench { ptxas, backend, release, trials, tools })
    }

    /// Measures `entries`. A result of `old` is kept if it was measured with the same lines, tools
    /// and archs. `on_entry` is called before each entry that is measured.
    pub fn measure(
        &self,
        entries: &[InstructionEntry],
        old: Option<Record>,
        mut on_entry: impl FnMut(usize, &InstructionEntry),
    ) -> Result<Record> {
        let old = old.filter(|old| old.tools == self.tools);
        let mut instructions = BTreeMap::new();
        for (index, entry) in entries.iter().enumerate() {
            let measured = match old.as_ref().and_then(|old| old.of(entry)) {
                Some(kept) => kept.clone(),
                None => {
                    on_entry(index, entry);
                    let ptxas = self.with_ptxas(entry)?;
                    let llvm = self.with_llvm(entry, &ptxas)?;
                    Measured { digest: entry.digest(), ptxas, llvm }
                }
            };
            instructions.insert(entry.name.clone(), measured);
        }
        Ok(Record { tools: self.tools.clone(), instructions })
    }

    fn with_ptxas(&self, entry: &InstructionEntry) -> Result<ByArch> {
        let kernel = Kernel::of_entry(entry);
        let outcomes = kernel.survey(self.ptxas, &self.trials, |_| {})?;
        let mut found = ByArch::new();
        for (trial, outcome) in self.trials.iter().zip(&outcomes) {
            if let Some(support) = support(outcome, &trial.versions, None) {
                found.insert(trial.arch, support);
            }
        }
        if found.is_empty() {
            return Err(taken_nowhere(entry, "ptxas takes the `ptx`", &outcomes));
        }
        Ok(found)
    }

    /// The archs and versions that both tools take: LLVM is asked only where ptxas said yes.
    fn with_llvm(&self, entry: &InstructionEntry, by_ptxas: &ByArch) -> Result<ByArch> {
        let mut found = by_ptxas.clone();
        let Some(ir) = entry.ir_module() else { return Ok(found) };
        let mut cases: Vec<(Arch, Vec<PtxVersion>)> = Vec::new();
        for trial in &self.trials {
            let Some(support) = by_ptxas.get(&trial.arch) else { continue };
            let mut versions = trial.versions.clone();
            versions.retain(|ptx| support.contains(*ptx) && self.release.has(Feature::Ptx(*ptx)));
            if self.release.has(Feature::Arch(trial.arch)) && !versions.is_empty() {
                cases.push((trial.arch, versions));
            }
        }
        let outcomes = in_parallel(&cases, |(arch, versions)| {
            search(versions, |version| self.llvm_errors(entry, &ir, *arch, version))
        })?;
        let is_refusal = |outcome: &Outcome| matches!(outcome, Outcome::Fails(_));
        if !outcomes.is_empty() && outcomes.iter().all(is_refusal) {
            return Err(taken_nowhere(entry, "LLVM takes the `ir`", &outcomes));
        }
        for ((arch, versions), outcome) in cases.iter().zip(&outcomes) {
            match support(outcome, versions, by_ptxas[arch].newest) {
                Some(support) => found.insert(*arch, support),
                None => found.remove(arch),
            };
        }
        Ok(found)
    }

    fn llvm_errors(
        &self,
        entry: &InstructionEntry,
        ir: &str,
        arch: Arch,
        version: PtxVersion,
    ) -> Result<Vec<Complaint>> {
        let flag = FeatureFlag { feature: Feature::Ptx(version), enabled: true };
        let answer = self.backend.run(&arch.to_string(), &[flag], ir)?;
        let message = if !answer.success {
            answer.complaint()
        } else if !entry.is_in(&answer.text) {
            "the PTX that it emits lacks the instruction"
        } else {
            return Ok(Vec::new());
        };
        Ok(vec![Complaint { line: None, message: message.to_owned() }])
    }
}

/// The PTX versions at which `outcome` works. If the last of `tried` works, nothing was learnt of
/// the range's end, which stays `known_end`.
fn support(
    outcome: &Outcome,
    tried: &[PtxVersion],
    known_end: Option<PtxVersion>,
) -> Option<Support> {
    let Outcome::Works { oldest, newest } = *outcome else { return None };
    let newest = if tried.last() == Some(&newest) { known_end } else { Some(newest) };
    Some(Support { oldest, newest })
}

fn taken_nowhere(entry: &InstructionEntry, subject: &str, outcomes: &[Outcome]) -> Diagnostic {
    let mut errors = faults(outcomes);
    if errors.is_empty()
        && let Some(Outcome::Fails(on_newest)) = outcomes.last()
    {
        errors = on_newest.clone();
    }
    let said = errors.iter().map(|error| &error.message).join("; ");
    entry.place.error(format!("{subject} of {} on no arch: {said}", entry.name))
}
