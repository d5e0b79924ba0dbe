//! Keeps the NVPTX arms of rustc's `to_llvm_features` right. That function, in llvm_util.rs,
//! translates a feature name for the LLVM version in use, or hides a feature that it lacks.
//!
//! An arm is judged by the result that it gives, not by how it is written. We first remove wrong or
//! obsolete arms of the form that we write ourselves, and then add the missing arms. Whatever the
//! module `verdict` still finds wrong afterwards is left to a person.

use std::rc::Rc;

use itertools::Itertools;

use super::verdict::{self, needed_name};
use super::{Draft, Task};
use crate::llvm::extract::feature_named;
use crate::model::Model;
use crate::runtime::Feature;
use crate::rustc::arm_edits::{ArmEdits, NewArm, arch_arm};
use crate::rustc::gates::{gates, known_majors};
use crate::rustc::guard::Guard;
use crate::rustc::llvm_features::ToLlvmFeatures;
use crate::rustc::mapping::{Arm, Mapping};
use crate::rustc::source::RustSource;
use crate::rustc::table::{NvptxRow, NvptxTable};
use crate::support::diagnostic::Result;

const ARCH: &str = "Nvptx64";

/// Removes and adds NVPTX arms in `draft`, rustc's llvm_util.rs, so that each feature of `table`
/// reaches each supported LLVM under the right name. What we cannot fix is added to `tasks`.
pub fn patch(
    draft: &mut Draft,
    table: &NvptxTable,
    model: &Model,
    tasks: &mut Vec<Task>,
) -> Result<()> {
    let old = &draft.source;
    if let Err(error) = ToLlvmFeatures::read(old) {
        let place = error.place.unwrap_or_else(|| old.text.place(0));
        let what = format!("{}; see that it has these arms", error.message);
        tasks.push(Task::fault(place, what).with_snippet(snippet(table, model)));
        return Ok(());
    }
    let pruned = remove_arms(old, model, &mut draft.summary)?;
    let new = add_arms(&pruned, table, model, &mut draft.summary)?;
    tasks.extend(verdict::tasks(&nvptx_mapping(&ToLlvmFeatures::read(&new)?, &new), table, model));
    draft.source = Rc::new(new);
    Ok(())
}

/// Returns the code of a complete `Arch::Nvptx64 => match s { ... }` arm for `to_llvm_features`,
/// which a person can paste where we cannot edit the function.
pub fn snippet(table: &NvptxTable, model: &Model) -> String {
    let arms: Vec<NewArm> = features(table, model).flat_map(|name| gates(model, name)).collect();
    arch_arm(&[ARCH], &arms)
}

/// Returns the arms of `function`, rustc's `to_llvm_features`, that NVPTX features go through.
pub fn nvptx_mapping(function: &ToLlvmFeatures<'_>, source: &RustSource) -> Mapping {
    Mapping::for_archs(&[ARCH], function, source).remove(0)
}

/// Returns the features in `table` that at least one of the LLVM releases that were read has. For
/// any other feature we cannot know which LLVM version introduces it, so it gets no arm.
fn features(table: &NvptxTable, model: &Model) -> impl Iterator<Item = Feature> {
    table.rows().filter_map(NvptxRow::feature).filter(|feature| model.in_llvm(*feature))
}

fn remove_arms(
    source: &RustSource,
    model: &Model,
    summary: &mut Vec<String>,
) -> Result<RustSource> {
    let function = ToLlvmFeatures::read(source)?;
    let mut edits = ArmEdits::new(source, &function);
    let is_shared = function.arch_arms.iter().any(|arm| arm.takes(ARCH) && arm.archs.len() > 1);
    for arm in &nvptx_mapping(&function, source).arms {
        if !is_shared && is_ours_to_remove(arm, source, model) {
            edits.remove(arm);
            let code = source.text.content[arm.range.clone()].split_whitespace().join(" ");
            summary.push(format!("removed arm: {code}"));
        }
    }
    edits.apply()
}

/// Whether `patch` should delete `arm`. Only arms of the form `"sm_88" if major < 22 => None` are
/// ever deleted. Such an arm is deleted if rustc no longer supports any LLVM below that version, or
/// if it hides the feature from an LLVM that has it and no comment explains why.
fn is_ours_to_remove(arm: &Arm, source: &RustSource, model: &Model) -> bool {
    let guard = arm.meaning.as_ref().and_then(|meaning| meaning.guard.as_ref());
    let Some([name]) = arm.names.as_deref() else { return false };
    let Some(Guard::Before(first)) = guard else { return false };
    let is_dead = *first <= model.settings.oldest_llvm;
    let mut hidden_from = known_majors(model).iter().filter(|major| *major < first);
    let hides_too_much = hidden_from.any(|major| needed_name(model, name, *major).is_some());
    let has_comment = source.has_comment_next_to(arm.range.clone());
    arm.hides() && (is_dead || (hides_too_much && !has_comment))
}

fn add_arms(
    source: &RustSource,
    table: &NvptxTable,
    model: &Model,
    summary: &mut Vec<String>,
) -> Result<RustSource> {
    let function = ToLlvmFeatures::read(source)?;
    let mapping = nvptx_mapping(&function, source);
    let mut edits = ArmEdits::new(source, &function);
    for feature in features(table, model) {
        let sorts_later =
            |arm: &Arm| arm.names.iter().flatten().all(|name| feature_named(name) > Some(feature));
        for new in gates(model, feature) {
            // If the arm cannot be inserted, it is skipped here. `verdict::tasks` then reports that
            // the feature is handled wrongly.
            if is_ours_to_add(&new, &mapping, model)
                && edits.add(&mapping, &new, sorts_later).is_ok()
            {
                summary.push(format!("new arm: {new}"));
            }
        }
    }
    edits.apply()
}

/// Whether `patch` should insert the arm `new`. It should if the existing arms give a wrong result
/// for an LLVM version that `new` covers, unless that result comes from an arm that a person wrote
/// for this very feature, or the version condition of `new` would be a guess.
fn is_ours_to_add(new: &NewArm, mapping: &Mapping, model: &Model) -> bool {
    let name = &new.feature;
    let read = known_majors(model);
    let mut wrong: Vec<u16> = read.iter().copied().filter(|major| new.covers(*major)).collect();
    wrong.retain(|major| verdict::is_fault(mapping, name, *major, model));
    let is_theirs =
        |arm: &Arm| arm.names(name) && wrong.iter().any(|major| arm.takes(name, *major));
    !wrong.is_empty() && !mapping.arms.iter().any(is_theirs) && new.is_bounded_by(read)
}
