//! Checks the table of instructions against a ptxas, at each end of each range of PTX versions and
//! just outside it.
//!
//! One run judges many instructions: each is a kernel on a line of its own, and ptxas names the
//! lines that it refuses.

use itertools::Itertools;

use super::{Findings, verdict};
use crate::measure::instructions::{InstructionEntry, Kernel};
use crate::measure::ptxas::{Ptxas, Trial};
use crate::model::Model;
use crate::runtime::{Instruction, PtxVersion, Table};
use crate::support::diagnostic::{Result, list};
use crate::support::threads::in_parallel;

/// The instructions to try on one arch at one version.
struct Batch<'b> {
    trial: &'b Trial,
    version: PtxVersion,
    instructions: Vec<Instruction>,
    /// The entry of `instructions.toml` for each of `instructions`.
    entries: Vec<&'b InstructionEntry>,
}

pub fn compare(ptxas: &Ptxas<'_>, model: &Model, findings: &mut Findings) -> Result<()> {
    let table = &model.table;
    let mut trials = ptxas.trials(table);
    trials.retain(|trial| table.measured.covers(trial.arch));
    let batches: Vec<Batch<'_>> = trials.iter().flat_map(|trial| batches(trial, model)).collect();
    let answers = in_parallel(&batches, |batch| accepted(ptxas, batch, batch.entries.clone()))?;
    let tools = model.instructions.tools.as_ref();
    let is_older = tools.is_some_and(|tools| ptxas.cuda < tools.ptxas);
    let mut rows = Vec::new();
    let mut let_through: Vec<Instruction> = Vec::new();
    for (batch, accepted) in batches.iter().zip(answers) {
        let arch = batch.trial.arch;
        for &instruction in &batch.instructions {
            let subject = format!("{instruction} on {arch} at PTX {}", batch.version);
            let ours = table.has(arch, batch.version, instruction);
            let theirs = accepted.iter().any(|entry| entry.name == instruction.name());
            // An older ptxas may lack a check. That is no mismatch: what we accept still works with
            // it.
            if is_older && theirs && !ours {
                let_through.push(instruction);
            } else {
                rows.push((subject, verdict(ours), verdict(theirs)));
            }
        }
    }
    findings.compare("instructions", rows);
    if !let_through.is_empty() {
        let names = list(let_through.into_iter().unique());
        findings.remarks.push(format!("  it is laxer than the ptxas that we measured on: {names}"));
    }
    Ok(())
}

fn batches<'b>(trial: &'b Trial, model: &'b Model) -> Vec<Batch<'b>> {
    let mut batches = Vec::new();
    for (index, &version) in trial.versions.iter().enumerate() {
        let rows = model.instruction_rows();
        let telling =
            rows.filter(|(instruction, _)| is_edge(&model.table, *instruction, trial, index));
        let (instructions, entries): (Vec<_>, Vec<_>) = telling.unzip();
        if !instructions.is_empty() {
            batches.push(Batch { trial, version, instructions, entries });
        }
    }
    batches
}

/// Whether the version at `index` is the first or the last, or our answer changes beside it.
fn is_edge(table: &Table, instruction: Instruction, trial: &Trial, index: usize) -> bool {
    if index == 0 || index + 1 == trial.versions.len() {
        return true;
    }
    let neighbours = &trial.versions[index - 1..=index + 1];
    !neighbours.iter().map(|version| table.has(trial.arch, *version, instruction)).all_equal()
}

/// The entries that ptxas assembles. It takes out the entries that ptxas blames, until ptxas
/// assembles the rest.
fn accepted<'e>(
    ptxas: &Ptxas<'_>,
    batch: &Batch<'_>,
    mut entries: Vec<&'e InstructionEntry>,
) -> Result<Vec<&'e InstructionEntry>> {
    while !entries.is_empty() {
        let errors = Kernel::of_entries(&entries).errors(ptxas, batch.trial, batch.version)?;
        if errors.is_empty() {
            break;
        }
        let is_blamed = |index: usize| errors.iter().any(|error| error.line == Some(index + 1));
        let count = entries.len();
        let numbered = entries.into_iter().enumerate();
        entries =
            numbered.filter(|(index, _)| !is_blamed(*index)).map(|(_, entry)| entry).collect();
        if entries.len() == count {
            return accepted_by_halves(ptxas, batch, entries);
        }
    }
    Ok(entries)
}

/// The entries that ptxas assembles, found by trying each half. This is for an error that names no
/// line.
fn accepted_by_halves<'e>(
    ptxas: &Ptxas<'_>,
    batch: &Batch<'_>,
    entries: Vec<&'e InstructionEntry>,
) -> Result<Vec<&'e InstructionEntry>> {
    if entries.len() == 1 {
        return Ok(Vec::new());
    }
    let (first, second) = entries.split_at(entries.len() / 2);
    let mut kept = accepted(ptxas, batch, first.to_vec())?;
    kept.extend(accepted(ptxas, batch, second.to_vec())?);
    Ok(kept)
}
