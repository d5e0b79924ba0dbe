//! Maps an opcode that the user typed to the closest instruction in our table.
//!
//! The table measured one exact opcode for each instruction, which we call its form. For example,
//! the instruction `cvt.e4m3x2` was measured as `cvt.rn.satfinite.e4m3x2.f32`.

use std::cmp::Reverse;

use itertools::Itertools;
use similar::{Algorithm, ChangeTag};

use super::{Kind, Remark, Report};
use crate::measure::Intrinsic;
use crate::measure::instructions::InstructionEntry;
use crate::measure::intrinsics::intrinsic_name;
use crate::model::Model;
use crate::runtime::Instruction;

/// An instruction of the table with the exact opcode that was measured for it, and how that differs
/// from what the user typed.
#[derive(Clone)]
pub struct Form {
    pub instruction: Instruction,
    pub opcode: String,
    /// The modifiers that the user typed and that the measured `opcode` lacks, such as `relu`.
    pub unmeasured: Vec<String>,
    /// The name of the `llvm.nvvm` intrinsic that LLVM compiles to this instruction, if there is
    /// one.
    pub intrinsic_name: Option<String>,
    /// The measurements of the intrinsic `intrinsic_name`. They are loaded only for the
    /// instructions that a request names, and are otherwise `None`.
    pub intrinsic: Option<Intrinsic>,
}

/// Finds the form in `measured` that is closest to the text `typed`. The text may be an
/// instruction's name, a full opcode, or a phrase from an error of ptxas, such as `cvt with
/// .e2m1x2`.
pub fn form_of(measured: &[Form], typed: &str) -> Option<Form> {
    let typed = typed.trim_matches(['\'', '"', '`', ' ']);
    let typed = typed.replace(" with .", ".").replace(" with ", ".").replace(' ', "_");
    if let Some(named) =
        measured.iter().find(|form| form.instruction.name().eq_ignore_ascii_case(&typed))
    {
        return Some(named.clone());
    }
    let candidates =
        measured.iter().filter(|form| form.is_named_in(&typed) || form.is_within(&typed));
    let nearest = candidates.min_by_key(|form| Distance::between(form, &typed))?;
    Some(Form { unmeasured: nearest.lacking(&typed), ..nearest.clone() })
}

fn parts(opcode: &str) -> Vec<String> {
    opcode.split('.').map(str::to_lowercase).collect()
}

impl Form {
    /// Whether the opcode `typed` starts with the same operation as this instruction's name, and
    /// contains all the other parts of that name. For example, `cvt.rn.satfinite.e4m3x2.f32`
    /// contains the name `cvt.e4m3x2`.
    fn is_named_in(&self, typed: &str) -> bool {
        let written = parts(&typed.replace("::", "."));
        let wanted = parts(self.instruction.name());
        wanted.first() == written.first() && wanted.iter().all(|part| written.contains(part))
    }

    /// Whether the opcode `typed` contains every dot-separated part of the measured opcode.
    fn is_within(&self, typed: &str) -> bool {
        let written = parts(typed);
        parts(&self.opcode).iter().all(|part| written.contains(part))
    }

    /// The modifiers of the opcode `typed` that the measured opcode lacks. The two are compared in
    /// order, because `cvt.f32.f16` and `cvt.f16.f32` are different instructions.
    fn lacking(&self, typed: &str) -> Vec<String> {
        let measured = parts(&self.opcode);
        let written = parts(typed);
        let as_typed: Vec<&str> = typed.split('.').collect();
        let edits = similar::capture_diff_slices(Algorithm::Lcs, &measured, &written);
        let changes = edits.iter().flat_map(|edit| edit.iter_changes(&measured, &written));
        let added = changes.filter(|change| change.tag() == ChangeTag::Insert);
        added
            .filter_map(|change| change.new_index())
            .map(|index| as_typed[index].to_owned())
            .unique()
            .collect()
    }
}

/// A sort key for how much a measured opcode differs from a typed one; the smallest is the best
/// match. A long common prefix counts most, because an opcode puts its most important parts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    same_start: Reverse<usize>,
    lacking: usize,
    words_in_name: Reverse<usize>,
}

impl Distance {
    fn between(form: &Form, typed: &str) -> Distance {
        let pairs = parts(&form.opcode).into_iter().zip(parts(typed));
        Distance {
            same_start: Reverse(
                pairs.take_while(|(measured, written)| measured == written).count(),
            ),
            lacking: form.lacking(typed).len(),
            words_in_name: Reverse(parts(form.instruction.name()).len()),
        }
    }
}

/// Adds a note that says which opcode was measured for each instruction, and a warning for each
/// modifier that the user typed but that was not measured. Both are added whether the answer is yes
/// or no, since another opcode may have other requirements.
pub fn add_remarks(report: &mut Report, forms: &[Form]) {
    let in_words = |form: &Form| format!("{} was measured as `{}`.", form.instruction, form.opcode);
    let sentences = forms.iter().map(in_words).unique().join("\n");
    if !sentences.is_empty() {
        report.notes.push(Remark::new(Kind::MeasuredForm, sentences));
    }
    for Form { instruction, unmeasured, .. } in forms {
        let warning = |modifier: &String| {
            let message = format!(
                "`.{modifier}` was not measured on {instruction}, and may need more; \
                 `needs FILE.ptx --ptxas PATH` measures any code"
            );
            Remark::new(Kind::UnmeasuredModifier, message)
        };
        report.add_warnings(unmeasured.iter().map(warning));
    }
}

/// Lists every instruction of the table, with the opcode that was measured for it.
pub fn measured_forms(model: &Model) -> Vec<Form> {
    let form = |(instruction, entry): (Instruction, &InstructionEntry)| Form {
        instruction,
        opcode: entry.opcode().to_owned(),
        unmeasured: Vec::new(),
        intrinsic_name: entry.intrinsic().and_then(intrinsic_name).map(str::to_owned),
        intrinsic: None,
    };
    model.instruction_rows().map(form).collect()
}
