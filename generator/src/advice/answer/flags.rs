//! Adds to the answer of a query the compiler flags (for rustc, llc, clang, nvcc, CMake and
//! PyTorch) that build for each selected architecture. If a tool cannot build for an architecture,
//! the answer gives the reason instead of that tool's flags.

use itertools::Itertools;

use super::{FlagGroup, FlagsFor, Kind, Remark, Report, Request, ToolFlags, lists, shipping};
use crate::model::ReleasedRustc;
use crate::runtime::{
    Code, CodeKind, CodeList, Feature, PtxVersion, Query, Table, Target, Tool, Why,
};

/// The maximum number of architectures for which an answer shows separate compiler flags. If the
/// answer has more architectures than this, the flags for individual architectures are omitted.
const MOST_CHOICES: usize = 4;

const OLDEST_VERSION: &str =
    "The PTX version shown is the oldest; newer instructions may need more (see --needs).";

const ABOUT_THE_LIST: &str = "The list has the best code for each GPU, and PTX for the newest. \
    The table is for rustc, llc and clang.";

pub fn add(report: &mut Report, table: &Table, request: &Request) {
    let query = &request.limits();
    let mut chosen = report.targets.clone();
    if let Some(combined) = report.combined {
        chosen.retain(|target| Some(target.arch) == combined);
    }
    // Several architectures that the user asked for are built into one binary, so they share one
    // set of nvcc flags. If the report instead lists all architectures that would work (`is_menu`),
    // they are alternatives, and each gets separate flags.
    report.to_ship = shipping::list(table, request);
    let is_list = report.to_ship.is_some() || (chosen.len() > 1 && !report.is_menu);

    if chosen.len() <= MOST_CHOICES {
        for target in &chosen {
            let Some(mut tools) = of_llvm(target, query, table) else { continue };
            if !is_list {
                tools.extend(of_nvcc(&[*target], request, table));
            }
            report.flags.push(FlagGroup { code: FlagsFor::Arch(target.arch), tools });
        }
    }
    let shows_a_version = !report.flags.is_empty();
    if is_list {
        let tools = match &report.to_ship {
            Some(list) => lists::flags(list, query, table),
            None => of_nvcc(&chosen, request, table),
        };
        report.flags.push(FlagGroup { code: FlagsFor::Targets, tools });
    }
    if report.to_ship.is_some() {
        report.notes.push(Remark::new(Kind::OneForEach, ABOUT_THE_LIST));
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
        let note = format!("released rustc {version} has no feature {names}, so it {effect}");
        tool.note = Some(tool.note.take().into_iter().chain([note]).join("; "));
    }
}

/// Returns the flags that make rustc, llc and clang compile for `target`. Returns `None` if the PTX
/// version to use for `target` is unknown.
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

/// Returns the flags that make nvcc, CMake and PyTorch build one binary with code for all of
/// `targets`. If the user's driver is too old for nvcc's PTX but loads its cubin, the flags build
/// only the cubin.
fn of_nvcc(targets: &[Target], request: &Request, table: &Table) -> Vec<ToolFlags> {
    let query = &request.limits();
    let mut list = CodeList::new();
    let mut why_no_ptx = None;
    for target in targets {
        let mut has_ptx = target.kind == CodeKind::Ptx;
        if let Err(reason) = table.check_flags(Tool::Nvcc, target, query) {
            let is_about_ptx = matches!(reason.0, Why::NvccPtxTooNew { .. });
            if !is_about_ptx || !cubin_works(target, request, table) {
                return lists::refused(reason);
            }
            has_ptx = false;
            why_no_ptx = Some(reason);
        }
        let mut fits = list.insert(Code::cubin(target.arch));
        if has_ptx {
            fits &= list.insert(Code::ptx(target.arch));
        }
        if !fits {
            return lists::refused("the list is too long");
        }
    }
    let mut tools = lists::flags(&list, query, table);
    let nvcc = tools.iter_mut().find(|tool| tool.tool == "nvcc" && tool.flags.is_ok());
    if let (Some(nvcc), Some(reason)) = (nvcc, why_no_ptx) {
        nvcc.omits_ptx = true;
        nvcc.note = Some(format!("ship only the cubin, because {reason}"));
    }
    tools
}

/// Whether nvcc can build the cubin for the arch of `target`, and the driver of `request` loads it
/// on each of the request's GPUs.
fn cubin_works(target: &Target, request: &Request, table: &Table) -> bool {
    request.queries().iter().all(|query| {
        let cubin = table.resolve_code(Code::cubin(target.arch), query);
        table.check_flags(Tool::Nvcc, &cubin, query).is_ok()
    })
}
