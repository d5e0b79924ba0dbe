//! From an opcode to the measured form that stands for it.

use std::cmp::Reverse;

use itertools::Itertools;
use similar::{Algorithm, ChangeTag};

use super::{Kind, Remark, Report};
use crate::measure::Intrinsic;
use crate::measure::instructions::InstructionEntry;
use crate::measure::intrinsics::intrinsic_name;
use crate::model::Model;
use crate::runtime::Instruction;

/// An instruction of the table, as it was measured and as it was asked for.
#[derive(Clone)]
pub struct Form {
    pub instruction: Instruction,
    pub opcode: String,
    /// The modifiers that were asked for and that `opcode` lacks.
    pub unmeasured: Vec<String>,
    /// The NVVM intrinsic that stands for the instruction, if one does.
    pub intrinsic_name: Option<String>,
    /// What was measured of that intrinsic. Only the forms of a request have it.
    pub intrinsic: Option<Intrinsic>,
}

/// The form of `measured` that best stands for `typed`, which is an instruction's name, a whole
/// opcode, or ptxas's words for one: `cvt with .e2m1x2`.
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
    /// Whether `typed` is this instruction's operation with more modifiers, as
    /// `cvt.rn.satfinite.e4m3x2.f32` is for `cvt.e4m3x2`.
    fn is_named_in(&self, typed: &str) -> bool {
        let written = parts(&typed.replace("::", "."));
        let wanted = parts(self.instruction.name());
        wanted.first() == written.first() && wanted.iter().all(|part| written.contains(part))
    }

    fn is_within(&self, typed: &str) -> bool {
        let written = parts(typed);
        parts(&self.opcode).iter().all(|part| written.contains(part))
    }

    /// The modifiers of `typed` that the measured opcode lacks. Their order counts: it tells a
    /// source's type from a result's.
    fn lacking(&self, typed: &str) -> Vec<String> {
        let (own, written) = (parts(&self.opcode), parts(typed));
        let as_typed: Vec<&str> = typed.split('.').collect();
        let edits = similar::capture_diff_slices(Algorithm::Lcs, &own, &written);
        let changes = edits.iter().flat_map(|edit| edit.iter_changes(&own, &written));
        let added = changes.filter(|change| change.tag() == ChangeTag::Insert);
        added
            .filter_map(|change| change.new_index())
            .map(|index| as_typed[index].to_owned())
            .unique()
            .collect()
    }
}

/// How far a measured form is from a typed opcode. Earlier fields weigh more, and an opcode starts
/// with what matters most.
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
            same_start: Reverse(pairs.take_while(|(own, written)| own == written).count()),
            lacking: form.lacking(typed).len(),
            words_in_name: Reverse(parts(form.instruction.name()).len()),
        }
    }
}

/// Adds a note of the forms that were measured, and a warning for each modifier that was not.
/// Another form of an instruction may need more, so a yes and a no both get them.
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

/// Each instruction with the opcode that was measured.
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
