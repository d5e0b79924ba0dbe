//! Looks up the names and opcodes that a user typed in the table of measured instructions.
//!
//! The table measured one line of PTX for each instruction, which we call its form. For example,
//! the instruction `cvt.e4m3x2` was measured as `cvt.rn.satfinite.e4m3x2.f32`. The lookup is exact,
//! because a single other modifier or type can need another arch.

use itertools::Itertools;

use super::{Kind, Remark, Report};
use crate::measure::Intrinsic;
use crate::measure::instructions::InstructionEntry;
use crate::measure::intrinsics::intrinsic_name;
use crate::model::Model;
use crate::runtime::Instruction;
use crate::support::diagnostic::list;

/// An instruction of the table, with the line of PTX that was measured for it.
#[derive(Clone)]
pub struct Form {
    pub instruction: Instruction,
    /// The measured line, such as `nanosleep.u32 r0;`.
    line: String,
    /// The opcode of the measured line, such as `nanosleep.u32`.
    pub opcode: String,
    /// The words by which ptxas's errors name the measured line, if they differ from its name.
    ptxas_name: Option<String>,
    /// The name of the `llvm.nvvm` intrinsic that LLVM compiles to this instruction, if there is
    /// one.
    pub intrinsic_name: Option<String>,
    /// The measurements of the intrinsic `intrinsic_name`. They are loaded only for the
    /// instructions that a request names, and are otherwise `None`.
    pub intrinsic: Option<Intrinsic>,
}

/// Finds the forms in `measured` that the text `typed` names. The text may be an instruction's
/// name, a measured opcode, or a phrase from an error of ptxas, such as `cvt with .e2m1x2`.
///
/// An opcode names several forms if it was measured with different operands. For example,
/// `mbarrier.arrive.shared::cta.b64` needs sm_90 with a count, and only sm_80 without one.
pub fn forms_of(measured: &[Form], typed: &str) -> Vec<Form> {
    let typed = normalized(typed);
    let is_named = |form: &&Form| {
        let names = [form.instruction.name(), &form.opcode].into_iter();
        names.chain(form.ptxas_name.as_deref()).any(|name| normalized(name) == typed)
    };
    measured.iter().filter(is_named).cloned().collect()
}

/// Finds the form in `measured` that the text `typed` names. Returns `None` if it names none, or
/// more than one.
pub fn form_of(measured: &[Form], typed: &str) -> Option<Form> {
    forms_of(measured, typed).into_iter().exactly_one().ok()
}

/// Rewrites an opcode or a phrase of ptxas in the style of an instruction's name. For example,
/// `'mma with block scale'` becomes `mma.block_scale`.
fn normalized(typed: &str) -> String {
    let bare = typed.trim_matches(['\'', '"', '`', ' ']).to_lowercase();
    bare.replace(" with .", ".").replace(" with ", ".").replace(' ', "_")
}

/// The problem to report for the opcode `typed`, which is none of the `measured` forms. It lists
/// the forms of the same operation, such as `cvt`, and the command that would settle the question.
pub fn not_measured(measured: &[Form], typed: &str) -> Remark {
    let opcode = normalized(typed);
    let operation = opcode.split('.').next().unwrap_or_default();
    let is_lead = |form: &&Form| form.opcode.split('.').next() == Some(operation);
    let leads = list(measured.iter().filter(is_lead).map(|form| form.instruction));
    let mut message = format!(
        "`{}` was not measured; to settle it, put it in a kernel and run \
         `nvptx-featgen needs FILE.ptx`",
        typed.escape_debug()
    );
    if !leads.is_empty() {
        message += &format!("\nThe measured forms of `{operation}` are named {leads}.");
    }
    Remark::new(Kind::NotMeasured, message)
}

/// Adds a note that says what was measured for each of `forms`, since the answer holds only for
/// that. It shows the opcode, or the whole line if two of the forms differ only in their operands.
pub fn add_remarks(report: &mut Report, forms: &[Form]) {
    let mut sentences = Vec::new();
    for form in forms {
        let is_twin = |other: &Form| other.opcode == form.opcode && other.line != form.line;
        let shown = if forms.iter().any(is_twin) { &form.line } else { &form.opcode };
        if !shown.eq_ignore_ascii_case(form.instruction.name()) {
            sentences.push(format!("{} was measured as `{shown}`.", form.instruction));
        }
    }
    if !sentences.is_empty() {
        report.notes.push(Remark::new(Kind::MeasuredForm, sentences.iter().unique().join("\n")));
    }
}

/// Lists every instruction of the table, with the line of PTX that was measured for it.
pub fn measured_forms(model: &Model) -> Vec<Form> {
    let form = |(instruction, entry): (Instruction, &InstructionEntry)| Form {
        instruction,
        line: entry.ptx.clone(),
        opcode: entry.opcode().to_owned(),
        ptxas_name: entry.ptxas_name.clone(),
        intrinsic_name: entry.intrinsic().and_then(intrinsic_name).map(str::to_owned),
        intrinsic: None,
    };
    model.instruction_rows().map(form).collect()
}
