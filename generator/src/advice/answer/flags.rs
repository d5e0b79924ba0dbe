//! The flags for each chosen arch. Where a tool would fail on them, the reason stands in their place.

use itertools::Itertools;

use super::{FlagGroup, FlagsFor, Kind, Remark, Report, Request, ToolFlags, lists};
use crate::model::ReleasedRustc;
use crate::runtime::{Code, CodeKind, CodeList, Feature, PtxVersion, Query, Table, Target, Tool};

/// The most archs whose flags are shown one by one. With more, the flags of each are left out.
const MOST_CHOICES: usize = 4;

const OLDEST_VERSION: &str =
    "The PTX version shown is the oldest; newer instructions may need more (see --needs).";

pub fn add(report: &mut Report, table: &Table, request: &Request) {
    let query = &request.limits();
    let mut chosen = report.targets.clone();
    if let Some(combined) = report.combined {
        chosen.retain(|target| Some(target.arch) == combined);
    }
    // The archs of a list go into one binary, and those of a menu are alternatives.
    let is_list = chosen.len() > 1 && !report.is_menu;

    if chosen.len() <= MOST_CHOICES {
        for target in &chosen {
            let Some(mut tools) = of_llvm(target, query, table) else { continue };
            if !is_list {
                tools.extend(of_nvcc(&[*target], query, table));
            }
            report.flags.push(FlagGroup { code: FlagsFor::Arch(target.arch), tools });
        }
    }
    let shows_a_version = !report.flags.is_empty();
    if is_list {
        let tools = of_nvcc(&chosen, query, table);
        report.flags.push(FlagGroup { code: FlagsFor::Targets, tools });
    }
    if shows_a_version && !report.has_needs && query.chosen_ptx().is_none() {
        report.notes.push(Remark::new(Kind::OldestPtx, OLDEST_VERSION));
    }
}

/// Adds a note to the rustc flags in `report` that name a feature which `released` does not have.
/// Such flags still give the right PTX, but `#[cfg(target_feature = "sm_90")]` code is left out.
pub fn note_features_missing_in_rustc(report: &mut Report, released: &ReleasedRustc) {
    let tools = report.flags.iter_mut().flat_map(|group| &mut group.tools);
    for tool in tools.filter(|tool| tool.flags.is_ok()) {
        let features = tool.rustc_features.iter();
        let missing = features.filter(|feature| !released.features.contains(feature)).collect_vec();
        let effect = match missing[..] {
            [] => continue,
            [Feature::Ptx(_)] => "warns and sets no `ptx*` cfg for it",
            [Feature::Arch(_)] => "sets no `sm_*` cfg at all",
            _ => "warns and sets no `sm_*` cfg at all",
        };
        let version = &released.version;
        let names = missing.iter().join(" or ");
        let note = format!("released rustc ({version}) has no feature {names}, so it {effect}");
        tool.note = Some(tool.note.take().into_iter().chain([note]).join("; "));
    }
}

/// The flags of rustc, llc and clang. `None` if the PTX version is unknown.
fn of_llvm(target: &Target, query: &Query<'_>, table: &Table) -> Option<Vec<ToolFlags>> {
    let ptx = table.ptx_for(Tool::Llc, target)?;
    let floored = table.ptx_for(Tool::Rustc, target)?;
    let flags = |name: &'static str, tool: Tool, ptx: PtxVersion| match table
        .check_flags(tool, target, query)
    {
        Ok(()) => ToolFlags::new(name, target.arch.flags(tool, ptx)),
        Err(reason) => ToolFlags::refused(name, reason),
    };
    let mut rustc = flags("rustc", Tool::Rustc, floored);
    rustc.rustc_features = vec![Feature::Arch(target.arch), Feature::Ptx(floored)];
    if floored > ptx && rustc.flags.is_ok() {
        rustc.note = Some(format!("rustc's floor raised the PTX version from {ptx} to {floored}"));
    }
    let mut clang = flags("clang", Tool::Clang, ptx);
    if let Some(of_ptxas) = target.ptx.filter(|of_ptxas| *of_ptxas < ptx) {
        clang.note = Some(format!("LLVM's intrinsics need PTX {ptx}, and ptxas only {of_ptxas}"));
    }
    let newest_known = table.cuda.iter().filter_map(|toolkit| toolkit.clang_ptx).max();
    if let Some(newest) = newest_known.filter(|newest| *newest < ptx && clang.flags.is_ok()) {
        clang.note = Some(format!("above PTX {newest}, clang refuses many of its builtins"));
    }
    Some(vec![rustc, flags("llc", Tool::Llc, ptx), clang])
}

/// The flags of nvcc, CMake and PyTorch, which build all of `targets` at once.
fn of_nvcc(targets: &[Target], query: &Query<'_>, table: &Table) -> Vec<ToolFlags> {
    let mut list = CodeList::new();
    for target in targets {
        if let Err(reason) = table.check_flags(Tool::Nvcc, target, query) {
            return lists::refused(reason);
        }
        let mut fits = list.insert(Code::cubin(target.arch));
        if target.kind == CodeKind::Ptx {
            fits &= list.insert(Code::ptx(target.arch));
        }
        if !fits {
            return lists::refused("the list is too long");
        }
    }
    lists::flags(&list, query, table)
}
