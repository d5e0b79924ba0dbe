//! The measured instructions, as rows of the runtime's table.

use super::Model;
use crate::measure::instructions::{InstructionEntry, Record, Tools};
use crate::measure::{self, ByArch};
use crate::runtime::{Arch, ArchInfo, Instruction, Measurement, Span};
use crate::support::diagnostic::{Diagnostic, list};

/// What the outputs tell of the instructions beyond the runtime's rows.
#[derive(Default)]
pub struct Instructions {
    /// The entry of `instructions.toml` for each of `Table::instructions`, in that order.
    pub entries: Vec<InstructionEntry>,
    /// The entries that are left out, as they are new or changed since they were measured.
    pub unmeasured: Vec<InstructionEntry>,
    pub tools: Option<Tools>,
}

impl Model {
    /// Adds the measured `entries` to the table. An entry that was not measured as it now stands is
    /// left out, and the returned warning names it.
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

    /// Each instruction with its entry of `instructions.toml`.
    pub fn instruction_rows(&self) -> impl Iterator<Item = (Instruction, &InstructionEntry)> {
        self.table.instructions.iter().copied().zip(&self.instructions.entries)
    }
}

fn left_out(entries: &[InstructionEntry]) -> Option<Diagnostic> {
    let place = &entries.first()?.place;
    let names = list(entries.iter().map(|entry| &entry.name));
    let message = format!("left out, as new or changed since they were measured: {names}");
    let help = "run `cargo xtask measure --ptxas PATH --clang PATH`";
    Some(Diagnostic::warning(message).at(place).help(help))
}

fn spans(by_arch: &ByArch, archs: &[&ArchInfo]) -> &'static [Span] {
    measure::spans(by_arch, archs.iter().map(|info| (info.arch, info.min_ptx))).leak()
}
