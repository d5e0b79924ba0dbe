//! llvm_util.rs: the NVPTX arms of `to_llvm_features`.
//!
//! An arm is judged by what it answers, not by how it is written. We remove our own arms that are
//! wrong or dead, add those that are missing, and then have `verdict` judge the result.

use std::path::PathBuf;

use itertools::Itertools;

use super::verdict::{self, needed_name};
use super::{FileChange, Task};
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

/// The change that llvm_util.rs needs. `None` if there is none, or it must be made by hand.
pub fn patch(
    path: PathBuf,
    old: &RustSource,
    table: &NvptxTable,
    model: &Model,
    tasks: &mut Vec<Task>,
) -> Result<Option<FileChange>> {
    if let Err(error) = ToLlvmFeatures::read(old) {
        let place = error.place.unwrap_or_else(|| old.text.place(0));
        let what = format!("{}; see that it has these arms", error.message);
        tasks.push(Task::fault(place, what).with_snippet(snippet(table, model)));
        return Ok(None);
    }
    let mut summary: Vec<String> = Vec::new();
    let pruned = remove_arms(old, model, &mut summary)?;
    let new = add_arms(&pruned, table, model, &mut summary)?;
    tasks.extend(verdict::tasks(&mapping(&ToLlvmFeatures::read(&new)?, &new), table, model));
    if summary.is_empty() {
        return Ok(None);
    }
    let [old, new] = [old, &new].map(|source| source.text.content.clone());
    Ok(Some(FileChange { path, old, new, summary }))
}

/// The whole arm for NVPTX, to paste.
pub fn snippet(table: &NvptxTable, model: &Model) -> String {
    let arms: Vec<NewArm> = features(table, model).flat_map(|name| gates(model, name)).collect();
    arch_arm(&[ARCH], &arms)
}

fn mapping(function: &ToLlvmFeatures<'_>, source: &RustSource) -> Mapping {
    Mapping::for_archs(&[ARCH], function, source).remove(0)
}

/// The table's features that some release has. For any other, no guard can be known.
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
    for arm in &mapping(&function, source).arms {
        if !is_shared && is_ours_to_remove(arm, source, model) {
            edits.remove(arm);
            let code = source.text.content[arm.range.clone()].split_whitespace().join(" ");
            summary.push(format!("removed arm: {code}"));
        }
    }
    edits.apply()
}

/// Only an arm of the form `"sm_88" if major < 22 => None` is ours. It goes once rustc supports no
/// such LLVM, or if it hides what an LLVM has and no comment gives a reason.
fn is_ours_to_remove(arm: &Arm, source: &RustSource, model: &Model) -> bool {
    let guard = arm.meaning.as_ref().and_then(|meaning| meaning.guard.as_ref());
    let (Some([name]), Some(Guard::Before(first))) = (arm.names.as_deref(), guard) else {
        return false;
    };
    let is_dead = *first <= model.settings.oldest_llvm;
    let mut hidden_from = known_majors(model).iter().filter(|major| *major < first);
    let hides_too_much = hidden_from.any(|major| needed_name(model, name, *major).is_some());
    arm.hides() && (is_dead || (hides_too_much && !has_comment(arm, source)))
}

/// Whether a comment stands on the line above `arm`, or beside it.
fn has_comment(arm: &Arm, source: &RustSource) -> bool {
    let content = &source.text.content;
    let above = content[..arm.range.start].trim_end().lines().next_back().unwrap_or_default();
    let beside = content[arm.range.end..].lines().next().unwrap_or_default();
    [above, beside].iter().any(|line| line.trim_start().starts_with(['/', '*']))
}

fn add_arms(
    source: &RustSource,
    table: &NvptxTable,
    model: &Model,
    summary: &mut Vec<String>,
) -> Result<RustSource> {
    let function = ToLlvmFeatures::read(source)?;
    let mapping = mapping(&function, source);
    let mut edits = ArmEdits::new(source, &function);
    for feature in features(table, model) {
        let sorts_later =
            |arm: &Arm| arm.names.iter().flatten().all(|name| feature_named(name) > Some(feature));
        for new in gates(model, feature) {
            // An arm that has no place stays out, and `verdict` then reports its feature.
            if is_ours_to_add(&new, &mapping, model)
                && edits.add(&mapping, &new, sorts_later).is_ok()
            {
                summary.push(format!("new arm: {new}"));
            }
        }
    }
    edits.apply()
}

/// Whether an LLVM needs the arm `new`, and it overrules no arm that a person wrote for the same feature.
fn is_ours_to_add(new: &NewArm, mapping: &Mapping, model: &Model) -> bool {
    let name = &new.feature;
    let read = known_majors(model);
    let mut wrong: Vec<u16> = read.iter().copied().filter(|major| new.covers(*major)).collect();
    wrong.retain(|major| verdict::is_fault(mapping, name, *major, model));
    let is_theirs =
        |arm: &Arm| arm.names(name) && wrong.iter().any(|major| arm.takes(name, *major));
    !wrong.is_empty() && !mapping.arms.iter().any(is_theirs) && new.is_bounded_by(read)
}
