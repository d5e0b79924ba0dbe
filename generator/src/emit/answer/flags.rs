//! The flags for each chosen arch. Where a tool would fail on them, the reason stands in their place.

use super::{Answer, lists};
use crate::model::Model;
use crate::runtime::{Code, CodeKind, CodeList, Feature, PtxVersion, Query, Table, Target, Tool};

/// With more archs than this, the flags of each are left out.
const MOST_CHOICES: usize = 4;

const OLDEST_VERSION: &str =
    "The PTX version shown is the oldest; newer instructions may need more (see --needs).\n";

pub fn paragraphs(answer: &Answer, query: &Query<'_>, model: &Model) -> Vec<String> {
    let is_chosen = |target: &&Target| answer.combined.is_none_or(|arch| arch == Some(target.arch));
    let chosen: Vec<&Target> = answer.targets.iter().filter(is_chosen).collect();
    // The archs of a list go into one binary, and those of a menu are alternatives.
    let is_list = chosen.len() > 1 && !answer.is_menu;

    let mut paragraphs = Vec::new();
    if chosen.len() <= MOST_CHOICES {
        for target in &chosen {
            let Some(ptx) = target.llvm_ptx.or(target.ptx) else { continue };
            let mut text = format!("Flags for {}:\n", target.arch);
            text += &llvm_lines(target, ptx, query, model);
            if !is_list {
                text += &nvcc_lines(&[target], query, &model.table);
            }
            paragraphs.push(text);
        }
    }
    let has_printed_a_version = !paragraphs.is_empty();
    if is_list {
        paragraphs
            .push(format!("Flags for the list:\n{}", nvcc_lines(&chosen, query, &model.table)));
    }
    if has_printed_a_version && !answer.has_needs && query.chosen_ptx().is_none() {
        paragraphs.push(OLDEST_VERSION.to_owned());
    }
    paragraphs
}

fn llvm_lines(target: &Target, ptx: PtxVersion, query: &Query<'_>, model: &Model) -> String {
    let mut text = String::new();
    for (name, tool) in [("rustc", Tool::Rustc), ("llc", Tool::Llc), ("clang", Tool::Clang)] {
        text += &match model.table.check_flags(tool, target, query) {
            Err(reason) => lists::refusal(name, reason),
            Ok(()) if tool == Tool::Rustc => rustc_lines(target, ptx, model),
            Ok(()) => lists::line(name, target.arch.flags(tool, ptx)),
        };
    }
    if let Some(of_ptxas) = target.ptx.filter(|of_ptxas| *of_ptxas < ptx) {
        text += &lists::note(format_args!(
            "LLVM's intrinsics need PTX {ptx}, and ptxas only {of_ptxas}"
        ));
    }
    text
}

fn rustc_lines(target: &Target, ptx: PtxVersion, model: &Model) -> String {
    let baseline = model.settings.baseline;
    let floored = baseline.raise(ptx);
    if !baseline.keeps(Feature::Arch(target.arch)) {
        return lists::refusal("rustc", format_args!("below rustc's baseline, {baseline}"));
    }
    if let Some(newest) = target.max_ptx.filter(|newest| *newest < floored) {
        let reason = format!("rustc's floor is PTX {floored}, and the limits allow only {newest}");
        return lists::refusal("rustc", reason);
    }
    let mut text = lists::line("rustc", target.arch.flags(Tool::Rustc, floored));
    if floored > ptx {
        text += &lists::note(format_args!(
            "rustc's floor raised the PTX version from {ptx} to {floored}"
        ));
    }
    text
}

/// The lines of nvcc, CMake and PyTorch, which build all of `targets` at once.
fn nvcc_lines(targets: &[&Target], query: &Query<'_>, table: &Table) -> String {
    let mut list = CodeList::new();
    for target in targets {
        if let Err(reason) = table.check_flags(Tool::Nvcc, target, query) {
            return lists::refusals(reason);
        }
        let mut fits = list.insert(Code::cubin(target.arch));
        if target.kind == CodeKind::Ptx {
            fits &= list.insert(Code::ptx(target.arch));
        }
        if !fits {
            return lists::refusals("the list is too long");
        }
    }
    lists::lines(&list, query, table)
}
