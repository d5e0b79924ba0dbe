//! Writes the one sentence that opens a "yes", such as `compile for sm_89`. If the answer rests on
//! something that the user did not state or that the tables lack, the sentence ends in that
//! condition.

use itertools::Itertools;

use super::{Binary, Question, Remark, Report, Request};
use crate::runtime::{Arch, ArchRanges, Code, CodeKind, ListSpelling, Spelling, Table, Why};
use crate::support::diagnostic::list;

/// Sums up `report`, which is a "yes" to `request`.
pub fn of(report: &Report, table: &Table, request: &Request) -> String {
    let mut sentence = match &report.binary {
        Some(binary) => of_binary(binary),
        None => of_archs(report, table, request),
    };
    let conditions = report.warnings.iter().filter_map(condition).unique().join(" and ");
    if !conditions.is_empty() {
        sentence += &format!(", if {conditions}");
    }
    sentence
}

fn of_binary(binary: &Binary) -> String {
    if let Some(covers) = &binary.covers {
        let covered = covers.gpus.len();
        let all = covered + covers.uncovered.len();
        return format!("the binary loads on {covered} of the {all} known GPUs");
    }
    let in_words = |(gpu, code): &(Arch, Option<Code>)| {
        Some(format!("GPU {} loads the {}", gpu.spelled(Spelling::Capability), (*code)?.in_words()))
    };
    list(binary.gpus.iter().filter_map(in_words))
}

fn of_archs(report: &Report, table: &Table, request: &Request) -> String {
    if let Some(to_ship) = &report.to_ship {
        return format!("ship {}", to_ship.spelled(ListSpelling::Cmake));
    }
    let archs = list(report.targets.iter().map(|target| target.arch).unique());
    let mut sentence = match (&request.question, report.combined.flatten()) {
        (_, Some(combined)) => format!("compile the module for {combined}"),
        (Question::Search, _) if report.is_menu => {
            format!("you can compile for {}", menu_in_words(report, table))
        }
        (Question::Search, _) => format!("compile for {archs}"),
        _ => format!("you can compile for {archs}"),
    };
    if let Question::Each(asked) = &request.question
        && !request.machine.gpus.is_empty()
        && asked.codes.iter().all(|code| code.kind == CodeKind::Ptx)
    {
        sentence += " as PTX";
    }
    if report.is_menu {
        return sentence;
    }
    let tools = || report.flags.iter().flat_map(|group| &group.tools);
    if tools().any(|tool| tool.tool == "nvcc" && tool.flags.is_err()) {
        sentence += ", but not with nvcc";
    } else if tools().any(|tool| tool.omits_ptx) {
        sentence += ", but with nvcc ship only the cubin";
    }
    sentence
}

/// Describes the archs of the report's targets as ranges, such as `sm_80 or newer`.
fn menu_in_words(report: &Report, table: &Table) -> String {
    let all = table.archs.iter().map(|info| info.arch).collect_vec();
    let has = |arch: Arch| report.targets.iter().any(|target| target.arch == arch);
    ArchRanges { all: &all, has }.to_string()
}

/// The condition that `warning` puts on a "yes", in words that can follow "if".
fn condition(warning: &Remark) -> Option<String> {
    match *warning.why.as_deref()? {
        Why::DependsOnToolkit { kind, newest, .. } => {
            Some(format!("CUDA {newest} or older built the {}", kind_in_words(kind)))
        }
        Why::CountsAs(given, known) => Some(format!("{given} supports all that {known} does")),
        _ => None,
    }
}

fn kind_in_words(kind: CodeKind) -> &'static str {
    match kind {
        CodeKind::Cubin => "cubin",
        CodeKind::Ptx => "PTX",
    }
}
