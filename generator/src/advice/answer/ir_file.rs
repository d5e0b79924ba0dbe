//! For `needs FILE.ll`: finds the instructions in the inline assembly of an LLVM IR module, and
//! warns about the code whose requirements our tables do not cover.

use itertools::Itertools;

use super::{Form, Kind, Remark, form_of};
use crate::advice::ir_text::IrText;
use crate::support::diagnostic::list;

/// Name prefixes of the intrinsics that are only hints to the optimizer or debug information. They
/// produce no instructions, so they work on every arch.
const NO_CODE: [&str; 6] = [
    "llvm.assume",
    "llvm.dbg.",
    "llvm.donothing",
    "llvm.expect.",
    "llvm.experimental.noalias.",
    "llvm.lifetime.",
];

/// Returns the instructions of `measured` that the inline assembly of `file` uses. Also returns a
/// warning for each kind of code in the file that our tables do not cover, such as atomics and
/// calls of libdevice.
pub fn forms_in(file: &IrText<'_>, measured: &[Form]) -> (Vec<Form>, Vec<Remark>) {
    let form = |opcode| form_of(measured, opcode).ok_or(opcode);
    let (forms, opcodes): (Vec<Form>, Vec<&str>) =
        file.opcodes.iter().map(String::as_str).unique().map(form).partition_result();
    let is_judged = |name: &&str| {
        name.starts_with("llvm.nvvm.") || NO_CODE.iter().any(|start| name.starts_with(start))
    };
    let calls = file.calls.iter().map(|(_, name)| *name).filter(|name| !is_judged(name));
    let calls = calls.map(|name| name.escape_debug().to_string());
    let left_out = [
        ("IR's own atomics", list(file.atomics.iter().unique())),
        ("calls of libdevice and of LLVM's general intrinsics", list(calls.unique())),
        ("inline PTX that the tables do not have", list(opcodes)),
    ];
    let warning = |(what, names): (&str, String)| {
        Remark::new(Kind::NotJudged, format_args!("not judged: {what}: {names}"))
    };
    (forms, left_out.into_iter().filter(|(_, names)| !names.is_empty()).map(warning).collect())
}
