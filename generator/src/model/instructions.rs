//! Adds the measured instructions to the model's `Table`, which answers queries.

use super::Model;
use crate::measure::instructions::{InstructionEntry, Record, Tools};
use crate::measure::{self, ByArch};
use crate::runtime::{Arch, ArchInfo, Instruction, Measurement, Span};
use crate::support::diagnostic::{Diagnostic, list};
use crate::support::terminal::our_command;

/// The facts about instructions that generated files and pages show, and that `Table` does not
/// hold.
#[derive(Default)]
pub struct Instructions {
    /// The entry of `instructions.toml` for each of `Table::instructions`, in that order.
    pub entries: Vec<InstructionEntry>,
    /// The entries that are missing from the table, because they were added or edited after the
    /// last run of `measure`.
    pub unmeasured: Vec<InstructionEntry>,
    /// The tools that the instructions were measured with. It is `None` until instructions are
    /// added.
    pub tools: Option<Tools>,
}

impl Model {
    /// Adds each of `entries` to the table, with its archs and PTX versions from `record`. An entry
    /// that is new, or was edited after it was measured, is left out and named in the returned
    /// warning.
    pub fn add_instructions(
        &mut self,
        entries: Vec<InstructionEntry>,
        record: Record,
    ) -> Option<Diagnostic> {
        let mut archs: Vec<&ArchInfo> = self.table.archs.iter().collect();
        archs.retain(|info| record.tools.archs.contains(&info.arch));
        let mut rows: Vec<Instruction> = Vec::new();
        for entry in entries {
            let Some(measured) = record.of(&entry) else {
                self.instructions.unmeasured.push(entry);
                continue;
            };
            rows.push(Instruction {
                name: entry.name.clone().leak(),
                ptxas: spans(&measured.ptxas, &archs),
                llvm: entry.ir.as_ref().map(|_| spans(&measured.llvm, &archs)),
            });
            self.instructions.entries.push(entry);
        }
        let measured: Vec<Arch> = archs.iter().map(|info| info.arch).collect();
        self.table.instructions = rows.leak();
        self.table.measured = Measurement { archs: measured.leak(), llvm: record.tools.llvm.major };
        self.instructions.tools = Some(record.tools);
        left_out(&self.instructions.unmeasured)
    }

    /// Iterates over the table's instructions, each with its entry of `instructions.toml`.
    pub fn instruction_rows(&self) -> impl Iterator<Item = (Instruction, &InstructionEntry)> {
        self.table.instructions.iter().copied().zip(&self.instructions.entries)
    }
}

/// The warning that `entries` are left out of the table, or `None` if the list is empty.
fn left_out(entries: &[InstructionEntry]) -> Option<Diagnostic> {
    let place = &entries.first()?.place;
    let names = list(entries.iter().map(|entry| &entry.name));
    let message = format!("left out, as new or changed since they were measured: {names}");
    let help = format!("run `{}`", our_command("measure --ptxas PATH --clang PATH"));
    Some(Diagnostic::warning(message).at(place).help(help))
}

/// Compresses `by_arch` into runs of neighbouring `archs`, which is the form that `Table` stores.
fn spans(by_arch: &ByArch, archs: &[&ArchInfo]) -> &'static [Span] {
    measure::spans(by_arch, archs.iter().map(|info| (info.arch, info.min_ptx))).leak()
}
