//! Measures the entries of `instructions.toml`.
//!
//! ptxas is run on each entry's line of PTX. Where LLVM compiles the entry's intrinsic is looked up
//! in the measurement of that intrinsic. LLVM is probed only for a call that the measurement does
//! not cover, such as one of the target-independent `llvm.tanh`.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::InstructionEntry;
use super::record::{MeasuredInstruction, Record, Tools};
use crate::llvm::extract::Release;
use crate::llvm::source::Backend;
use crate::measure::intrinsics::{Catalogue, intrinsic_name};
use crate::measure::ptx_text::PtxText;
use crate::measure::ptxas::{Ptxas, Trial};
use crate::measure::search::search;
use crate::measure::{ByArch, Complaint, Measured, Module, Outcome, faults};
use crate::runtime::{Arch, Feature, FeatureFlag, PtxVersion, Support, Table};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::threads::in_parallel;

/// The tools that instructions are measured with, and the archs and PTX versions to try.
pub struct Bench<'b> {
    ptxas: &'b Ptxas<'b>,
    backend: &'b Backend,
    /// The pinned release of the same major version as `backend`. It tells which archs and PTX
    /// versions that LLVM has.
    release: &'b Release,
    trials: Vec<Trial>,
    tools: Tools,
}

/// An arch, with the PTX versions at which ptxas accepts an instruction and which LLVM also has.
struct Case {
    arch: Arch,
    versions: Vec<PtxVersion>,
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

    /// Measures `entries`, with the help of the measured `intrinsics`.
    ///
    /// `old` is the stored record. Its answer from ptxas for an entry is reused if the entry, the
    /// ptxas and the archs are unchanged, and its answer from LLVM if the LLVM is unchanged too.
    /// `on_entry` is called with the index of each entry that has to be measured, and the entry.
    pub fn measure(
        &self,
        entries: &[InstructionEntry],
        intrinsics: &Catalogue,
        old: Option<Record>,
        mut on_entry: impl FnMut(usize, &InstructionEntry),
    ) -> Result<Record> {
        let tools = &self.tools;
        let old =
            old.filter(|old| old.tools.ptxas == tools.ptxas && old.tools.archs == tools.archs);
        let has_same_llvm = old.as_ref().is_some_and(|old| old.tools.llvm == tools.llvm);
        let names = entries.iter().filter_map(|entry| intrinsic_name(entry.intrinsic()?));
        let intrinsics = intrinsics.find(&names.collect_vec())?;

        let mut instructions = BTreeMap::new();
        for (index, entry) in entries.iter().enumerate() {
            let stored = old.as_ref().and_then(|old| old.of(entry));
            if let Some(stored) = stored.filter(|_| has_same_llvm || entry.ir.is_none()) {
                instructions.insert(entry.name.clone(), stored.clone());
                continue;
            }
            on_entry(index, entry);
            let ptxas = match stored {
                Some(stored) => stored.ptxas.clone(),
                None => self.with_ptxas(entry)?,
            };
            let intrinsic = entry.intrinsic().and_then(|name| intrinsics.get(name));
            let intrinsic = intrinsic.and_then(|intrinsic| intrinsic.measured(tools.llvm.major));
            let llvm = self.with_llvm(entry, &ptxas, intrinsic)?;
            let measured = MeasuredInstruction { digest: entry.digest(), ptxas, llvm };
            instructions.insert(entry.name.clone(), measured);
        }
        Ok(Record { tools: tools.clone(), instructions })
    }

    /// The archs and PTX versions at which ptxas assembles the line of PTX of `entry`. It is an
    /// error if there are none, because the line is then most likely mistyped.
    fn with_ptxas(&self, entry: &InstructionEntry) -> Result<ByArch> {
        let kernel = PtxText::new(&format!(".address_size 64 {}", entry.ptx_kernel("k")));
        let outcomes = kernel.survey(self.ptxas, &self.trials, &|_| {})?;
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

    /// Narrows `by_ptxas`, the archs and PTX versions at which ptxas accepts `entry`, to those at
    /// which LLVM also compiles the entry's IR. An arch that LLVM does not have is left as it is.
    /// `intrinsic` is the measurement of the intrinsic that the IR calls, if there is one.
    fn with_llvm(
        &self,
        entry: &InstructionEntry,
        by_ptxas: &ByArch,
        intrinsic: Option<&Measured>,
    ) -> Result<ByArch> {
        let mut found = by_ptxas.clone();
        let Some(ir) = entry.ir_module() else { return Ok(found) };
        let cases = self.cases(by_ptxas);
        let outcomes = match intrinsic.filter(|intrinsic| covers(intrinsic, entry, &cases)) {
            Some(intrinsic) => cases.iter().map(|case| look_up(intrinsic, case)).collect(),
            None => in_parallel(&cases, |case| {
                search(&case.versions, |version| self.probe(entry, &ir, case.arch, version))
            })?,
        };
        let first_that_works = cases.iter().zip(&outcomes).find_map(|pair| match pair {
            (case, Outcome::Works { oldest, .. }) => Some((case.arch, *oldest)),
            (_, Outcome::Fails(_)) => None,
        });
        match first_that_works {
            Some((arch, version)) => self.check_ir(entry, &ir, arch, version)?,
            None if cases.is_empty() => {}
            None => return Err(taken_nowhere(entry, "LLVM takes the `ir`", &outcomes)),
        }
        for (Case { arch, versions }, outcome) in cases.iter().zip(&outcomes) {
            match support(outcome, versions, by_ptxas[arch].newest) {
                Some(support) => found.insert(*arch, support),
                None => found.remove(arch),
            };
        }
        Ok(found)
    }

    /// Those archs and PTX versions of `by_ptxas` that the pinned LLVM has.
    fn cases(&self, by_ptxas: &ByArch) -> Vec<Case> {
        let mut cases = Vec::new();
        for trial in &self.trials {
            let Some(support) = by_ptxas.get(&trial.arch) else { continue };
            let mut versions = trial.versions.clone();
            versions.retain(|ptx| support.contains(*ptx) && self.release.has(Feature::Ptx(*ptx)));
            if self.release.has(Feature::Arch(trial.arch)) && !versions.is_empty() {
                cases.push(Case { arch: trial.arch, versions });
            }
        }
        cases
    }

    /// Compiles the module `ir` of `entry` once, for an arch and version that should work. This
    /// catches an entry whose IR is malformed, or calls the intrinsic of another instruction.
    fn check_ir(
        &self,
        entry: &InstructionEntry,
        ir: &str,
        arch: Arch,
        version: PtxVersion,
    ) -> Result<()> {
        let Some(error) = self.probe(entry, ir, arch, version)?.pop() else { return Ok(()) };
        Err(entry.place.error(format!(
            "LLVM does not take the `ir` of {} for {arch} and PTX {version}: {}",
            entry.name, error.message
        )))
    }

    /// Runs llc or clang on the module `ir` of `entry`, and returns its error. There is no error if
    /// the module compiles to PTX that contains the entry's instruction.
    fn probe(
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

/// Whether the measurement of `intrinsic` answers for `entry` in all `cases`. It must have tried
/// their archs and versions, and with the constant arguments that the entry passes. For example,
/// `tcgen05.mma.shared` works on fewer archs if its `kind` argument is 3 than if it is 0.
fn covers(intrinsic: &Measured, entry: &InstructionEntry, cases: &[Case]) -> bool {
    let was_tried = |case: &Case| {
        let Some(tried) = intrinsic.tried.get(&case.arch) else { return false };
        case.versions.iter().all(|version| tried.contains(*version))
    };
    let call = intrinsic.call.as_deref();
    cases.iter().all(was_tried) && call.is_none_or(|call| entry.passes_constants_of(call))
}

/// The range of the versions of `case` at which `intrinsic` was measured to work.
fn look_up(intrinsic: &Measured, case: &Case) -> Outcome {
    let working = case.versions.iter().filter(|version| intrinsic.works(case.arch, **version));
    let Some((&oldest, &newest)) = working.minmax().into_option() else {
        let message = "its intrinsic does not work where ptxas takes the `ptx`".to_owned();
        return Outcome::Fails(vec![Complaint { line: None, message }]);
    };
    Outcome::Works { oldest, newest }
}

/// Converts `outcome` to a range of PTX versions, or to `None` if no version works. If the newest
/// of the versions that were `tried` works, the end of the range was not seen, and `known_end` is
/// used.
fn support(
    outcome: &Outcome,
    tried: &[PtxVersion],
    known_end: Option<PtxVersion>,
) -> Option<Support> {
    let Outcome::Works { oldest, newest } = *outcome else { return None };
    let newest = if tried.last() == Some(&newest) { known_end } else { Some(newest) };
    Some(Support { oldest, newest })
}

/// The error for an entry that a tool rejects on every arch. `subject` starts the message, and
/// `outcomes` holds the tool's errors for each arch.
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
