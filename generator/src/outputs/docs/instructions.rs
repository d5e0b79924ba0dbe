//! Generates the page `instructions.md`, which lists the architectures that support each PTX
//! instruction. Also generates the section of `disagreements.md` on instructions for which LLVM and
//! ptxas have different requirements.

use itertools::Itertools;

use crate::measure::instructions::InstructionEntry;
use crate::model::Model;
use crate::runtime::{Arch, Instruction, Support, Table};
use crate::support::diagnostic::{list, or_unknown};
use crate::support::markdown::{names, table};

pub fn instructions(model: &Model) -> String {
    let ptxas = or_unknown(model.instructions.tools.as_ref().map(|tools| tools.ptxas));
    let archs = model.table.archs.iter().map(|info| info.arch);
    let unmeasured = names(archs.filter(|arch| !model.table.measured.covers(*arch)));
    let rows = table(
        ["Name", "Archs", "The line that was measured"],
        model.instruction_rows().map(|(instruction, entry)| row(&model.table, instruction, entry)),
    );
    format!(
        "\
# Instructions

![Which arch has which instruction](instructions.svg)

These are the names that `query --needs` takes. Each stands for the one line below, which the ptxas
of CUDA {ptxas} was given under each `.target`; another form of the same instruction may need more.
LLVM's intrinsics [sometimes do](disagreements.md). Archs that were not measured: {unmeasured}.

{rows}"
    )
}

fn row(table: &Table, instruction: Instruction, entry: &InstructionEntry) -> [String; 3] {
    let archs = table.archs_with(instruction);
    // Escape `|`, which ends a cell of a Markdown table even inside backticks.
    let line = entry.ptx.replace('|', "\\|");
    [format!("`{instruction}`"), archs.to_string(), format!("`{line}`")]
}

pub(super) fn llvm_needs_more(model: &Model) -> String {
    let llvm = or_unknown(model.instructions.tools.as_ref().map(|tools| tools.llvm));
    let all = model.table.instructions.iter();
    let rows = all.flat_map(|instruction| differences(&model.table, *instruction));
    let rows = table(["Instruction", "Archs", "ptxas takes", "LLVM compiles"], rows);
    format!(
        "\
## LLVM asks for more than ptxas for an instruction

These are the intrinsics of {llvm}; inline assembly needs only what ptxas does. The flags that
`query --needs` prints for rustc, llc and clang meet both.

{rows}"
    )
}

/// The range of PTX versions in which ptxas accepts an instruction on one architecture, and the
/// range in which LLVM compiles the matching intrinsic. `None` means that the tool supports it in
/// no version.
#[derive(PartialEq)]
struct Verdicts {
    ptxas: Option<Support>,
    llvm: Option<Support>,
}

/// Returns the table rows for the architectures on which ptxas and LLVM support `instruction` in
/// different PTX versions. Consecutive architectures with the same results share a row. The cells
/// are the instruction, the architectures, ptxas's versions and LLVM's versions.
fn differences(table: &Table, instruction: Instruction) -> Vec<[String; 4]> {
    let Some(llvm) = instruction.llvm else { return Vec::new() };
    let verdicts = |arch: &&Arch| Verdicts {
        ptxas: table.support(instruction.ptxas, **arch),
        llvm: table.support(llvm, **arch),
    };
    let mut rows = Vec::new();
    for (Verdicts { ptxas, llvm }, archs) in &table.measured.archs.iter().chunk_by(verdicts) {
        if ptxas != llvm {
            rows.push([format!("`{instruction}`"), list(archs), versions(ptxas), versions(llvm)]);
        }
    }
    rows
}

fn versions(support: Option<Support>) -> String {
    match support {
        Some(Support { oldest, newest: Some(newest) }) => format!("{oldest} to {newest}"),
        Some(Support { oldest, newest: None }) => format!("{oldest} and newer"),
        None => "no version".to_owned(),
    }
}
