//! Checks our table of instructions against a real ptxas, for `verify --ptxas`.
//!
//! Trying every PTX version would be slow. An instruction is tried at the oldest and newest version
//! of each arch, and on both sides of each version at which the table's answer changes.

use itertools::Itertools;

use super::{Findings, verdict};
use crate::measure::batch::{BatchCheck, Depth};
use crate::measure::instructions::InstructionEntry;
use crate::measure::ptxas::{Ptxas, Trial};
use crate::model::Model;
use crate::runtime::{Instruction, PtxVersion, Table};
use crate::support::diagnostic::{Result, list};
use crate::support::threads::in_parallel;

/// The instructions to assemble for one arch at one PTX version.
struct Batch<'b> {
    trial: &'b Trial,
    version: PtxVersion,
    /// Each instruction, with its entry of `instructions.toml`.
    instructions: Vec<(Instruction, &'b InstructionEntry)>,
}

/// Compares the instructions of `model` with what `ptxas` assembles, and adds the result to
/// `findings`.
pub fn compare(ptxas: &Ptxas<'_>, model: &Model, findings: &mut Findings) -> Result<()> {
    let table = &model.table;
    let mut trials = ptxas.trials(table);
    trials.retain(|trial| table.measured.covers(trial.arch));
    let batches: Vec<Batch<'_>> = trials.iter().flat_map(|trial| batches(trial, model)).collect();
    let answers = in_parallel(&batches, |batch| accepted(ptxas, batch))?;
    let tools = model.instructions.tools.as_ref();
    let is_older = tools.is_some_and(|tools| ptxas.cuda < tools.ptxas);
    let mut rows = Vec::new();
    let mut let_through: Vec<Instruction> = Vec::new();
    for (batch, accepted) in batches.iter().zip(answers) {
        let arch = batch.trial.arch;
        for (&(instruction, _), theirs) in batch.instructions.iter().zip(accepted) {
            let subject = format!("{instruction} on {arch} at PTX {}", batch.version);
            let ours = table.has(arch, batch.version, instruction);
            // A ptxas that is older than the one we measured with may accept more, because it lacks
            // a check. That is not a mismatch, since everything that we accept still works with it.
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

/// One batch for each PTX version of `trial` at which some instruction needs to be tried.
fn batches<'b>(trial: &'b Trial, model: &'b Model) -> Vec<Batch<'b>> {
    let mut batches = Vec::new();
    for (index, &version) in trial.versions.iter().enumerate() {
        let rows = model.instruction_rows();
        let at_an_edge =
            rows.filter(|(instruction, _)| is_edge(&model.table, *instruction, trial, index));
        let instructions = at_an_edge.collect_vec();
        if !instructions.is_empty() {
            batches.push(Batch { trial, version, instructions });
        }
    }
    batches
}

/// Whether `instruction` needs to be tried at `trial.versions[index]`. That is so for the first and
/// last version, and where the table's answer differs from that for a neighbouring version.
fn is_edge(table: &Table, instruction: Instruction, trial: &Trial, index: usize) -> bool {
    if index == 0 || index + 1 == trial.versions.len() {
        return true;
    }
    let neighbours = &trial.versions[index - 1..=index + 1];
    !neighbours.iter().map(|version| table.has(trial.arch, *version, instruction)).all_equal()
}

/// For each instruction of `batch`, whether `ptxas` assembles a kernel that uses it.
fn accepted(ptxas: &Ptxas<'_>, batch: &Batch<'_>) -> Result<Vec<bool>> {
    let Batch { trial, version, .. } = *batch;
    let numbered = batch.instructions.iter().enumerate();
    let kernels = numbered.map(|(index, (_, entry))| entry.ptx_kernel(&format!("k{index}")));
    let kernels = kernels.collect_vec();
    let check = BatchCheck {
        ptxas,
        trial,
        version,
        depth: Depth::Assemble,
        has_samplers: false,
        expects_crashes: false,
    };
    check.accepted(&kernels.iter().map(String::as_str).collect_vec())
}
