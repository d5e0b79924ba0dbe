//! Writes the table of measured instructions in two forms: as Rust constants for the generated
//! crate, and as rows of `nvptx-features.json`.

use itertools::Itertools;
use serde::Serialize;

use super::bounds::Bounds;
use crate::measure::instructions::InstructionEntry;
use crate::model::Model;
use crate::runtime::{Arch, Instruction, Span, Table};
use crate::support::diagnostic::list;

/// The name of the generated crate's constant for `arch`: `SM_90A` for `sm_90a`.
pub fn constant_name(arch: Arch) -> String {
    arch.to_string().to_uppercase()
}

/// The Rust source that defines a constant such as `Instruction::WGMMA` for each instruction, and
/// the list of them all. The doc comment of each constant is the line of PTX that was measured.
pub fn rust_constants(model: &Model) -> String {
    let rows = model.instruction_rows().map(rust_constant).join("");
    let entries = model.instructions.entries.iter();
    let names = entries.map(|entry| format!("    Instruction::{},\n", entry.constant())).join("");
    let archs = list(model.table.measured.archs.iter().copied().map(rust_arch));
    let llvm = model.table.measured.llvm;
    format!(
        "
#[rustfmt::skip]
impl Instruction {{
{rows}}}

#[rustfmt::skip]
const INSTRUCTIONS: &[Instruction] = &[
{names}];

#[rustfmt::skip]
const MEASURED: Measurement = Measurement {{ llvm: {llvm}, archs: &[{archs}] }};
"
    )
}

fn rust_constant((instruction, entry): (Instruction, &InstructionEntry)) -> String {
    let ptxas = rust_spans(instruction.ptxas);
    let llvm = match instruction.llvm {
        Some(spans) => format!("Some({})", rust_spans(spans)),
        None => "None".to_owned(),
    };
    let row = format!("Instruction {{ name: \"{instruction}\", ptxas: {ptxas}, llvm: {llvm} }}");
    format!("    /// `{}`\n    pub const {}: Instruction = {row};\n", entry.ptx, entry.constant())
}

fn rust_arch(arch: Arch) -> String {
    format!("Arch::{}", constant_name(arch))
}

fn rust_spans(spans: &[Span]) -> String {
    format!("&[{}]", list(spans.iter().map(rust_span)))
}

fn rust_span(span: &Span) -> String {
    let first = rust_arch(span.first);
    let last = rust_arch(span.last);
    let open = format!("Span::new({first}, {last}, {})", span.support.oldest.number());
    match span.support.newest {
        Some(newest) => format!("{open}.up_to({})", newest.number()),
        None => open,
    }
}

#[derive(Serialize)]
pub struct JsonRow<'r> {
    name: &'r str,
    ptx: &'r str,
    ir: Option<&'r str>,
    #[serde(flatten)]
    ptxas: Bounds,
    llvm: Option<Bounds>,
}

pub fn json_rows(model: &Model) -> Vec<JsonRow<'_>> {
    let rows = model.instruction_rows().map(|(instruction, entry)| JsonRow {
        name: &entry.name,
        ptx: &entry.ptx,
        ir: entry.ir.as_deref(),
        ptxas: json_bounds(&model.table, instruction.ptxas),
        llvm: instruction.llvm.map(|spans| json_bounds(&model.table, spans)),
    });
    rows.collect()
}

fn json_bounds(table: &Table, spans: &[Span]) -> Bounds {
    let supported = |arch: &Arch| Some((*arch, table.support(spans, *arch)?));
    Bounds::from(&table.measured.archs.iter().filter_map(supported).collect())
}
