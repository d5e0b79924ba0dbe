//! Answers `query --code`: whether the toolkit can build a list of cubins and PTX into a fat
//! binary, and on which GPUs that binary loads.

use super::image::min_driver;
use super::{Binary, Coverage, Covered, FlagGroup, FlagsFor, Kind, Remark, Report, Request, lists};
use crate::runtime::{Arch, Code, CodeKind, CodeList, Query, Reason, ReasonKind, Suffix, Table};

pub const PUBLISHED: &str =
    "What loads follows NVIDIA's published rules. It was not measured on a GPU.";

/// A made-up GPU with the highest possible number. It stands for any future GPU.
pub const FUTURE_GPU: Arch = Arch::new(u16::MAX, Suffix::Plain);

pub fn check(table: &Table, holds: &CodeList, request: &Request) -> Report {
    let query = &request.limits();
    let gpus = &request.machine.gpus;
    let mut report = Report::default();
    report.add_warnings(request.queries().iter().flat_map(|query| table.assumptions(query)));
    if holds.is_empty() {
        let message = "the list has only LTO code, which is input for a linker: no driver loads it";
        report.problems.push(Remark::new(Kind::NoCode, message));
    }
    let mut built = *holds;
    if let Some(cuda) = query.cuda {
        report.add_problems(table.cannot_build(holds, cuda).map(|(_, reason)| reason));
        built = table.buildable(holds, cuda);
    }

    let refusal = |code: Code| table.driver_refuses_entry(code, holds, query);
    let usable = built.filtered(|entry| refusal(entry.code).is_none());
    let mut binary =
        Binary { holds: *holds, built, advised: usable, gpus: Vec::new(), covers: None };
    for &gpu in gpus {
        let loads = table.loads(holds, gpu, query);
        report.add_problems(loads.err());
        binary.gpus.push((gpu, loads.ok()));
    }
    match mended(table, with_its_ptx(table, usable, holds, query), gpus, query) {
        Ok(advised) => binary.advised = advised,
        Err(obstacle) => {
            report.add_problems([obstacle]);
            binary.advised = CodeList::new();
        }
    }

    let mut in_use: Vec<Code> = binary.gpus.iter().filter_map(|(_, loads)| *loads).collect();
    if gpus.is_empty() {
        binary.covers = Some(coverage(table, holds, query));
        in_use.extend(usable.iter());
    }
    report.add_warnings(in_use.iter().filter_map(|code| table.depends_on_toolkit(*code, query)));
    // If another entry loads, an entry that the driver rejects only wastes space, so it is a
    // warning.
    let refusals = built.iter().filter_map(refusal);
    if !in_use.is_empty() {
        report.add_warnings(refusals);
    } else if gpus.is_empty() {
        report.add_problems(refusals);
    }
    let loads_nowhere = binary.covers.as_ref().is_some_and(|covers| covers.gpus.is_empty());
    if loads_nowhere && report.is_ok() {
        let message = "this driver loads the binary on no known GPU";
        report.problems.push(Remark::new(ReasonKind::WrongGpu, message));
    }
    report.flags.extend(advice(table, &binary, query));
    report.binary = Some(binary);
    report.notes.push(Remark::new(Kind::Published, PUBLISHED));
    report
}

/// Returns `usable`, the entries of the user's list `holds` that build and load. If `holds` had PTX
/// and `usable` has none left, PTX for the newest remaining plain arch is added, so that the binary
/// still runs on future GPUs.
fn with_its_ptx(table: &Table, usable: CodeList, holds: &CodeList, query: &Query<'_>) -> CodeList {
    let has_ptx = |list: &CodeList| list.iter().any(|code| code.kind == CodeKind::Ptx);
    let newest = usable.iter().filter(|code| code.arch.suffix == Suffix::Plain).last();
    let lost = newest.filter(|_| has_ptx(holds) && !has_ptx(&usable));
    let Some(ptx) = lost.map(|cubin| Code::ptx(cubin.arch)) else { return usable };
    let mut list = usable;
    let loads = table.driver_refuses_entry(ptx, holds, query).is_none();
    if loads && list.insert(ptx) { list } else { usable }
}

/// Adds entries to `list` until it loads on every one of `gpus`. Returns an error if no entry can
/// be built for one of them. Returns an empty list if an added entry does not help, or if the list
/// is full.
fn mended(
    table: &Table,
    mut list: CodeList,
    gpus: &[Arch],
    query: &Query<'_>,
) -> Result<CodeList, Reason> {
    // Check all GPUs again after each addition. A new entry can require a newer toolkit, and the
    // driver may reject that toolkit's PTX on a GPU that was fine before.
    while let Some(gpu) = gpus.iter().find(|gpu| table.loads(&list, **gpu, query).is_err()) {
        let code = table.code_to_add(&list, *gpu, query)?;
        if list.contains(code) || !list.insert(code) {
            return Ok(CodeList::new());
        }
    }
    Ok(list)
}

fn advice(table: &Table, binary: &Binary, query: &Query<'_>) -> Option<FlagGroup> {
    let Binary { holds, advised, .. } = binary;
    if advised.is_empty() {
        return None;
    }
    let has_dropped = holds.iter().any(|code| !advised.contains(code));
    let added = advised.iter().filter(|code| !holds.contains(*code)).collect();
    let tools = lists::flags(advised, query, table);
    Some(FlagGroup { code: FlagsFor::Advice { has_dropped, added }, tools })
}

fn coverage(table: &Table, list: &CodeList, query: &Query<'_>) -> Coverage {
    // No driver of today supports a future GPU, so that case is left out if a driver is given.
    let future = match query.driver {
        Some(_) => None,
        None => table.loads(list, FUTURE_GPU, query).ok(),
    };
    let toolkit = query.cuda.or(table.first_with_all(list));
    let covered = |(gpu, code): (Arch, Code)| {
        let min_driver = min_driver(table, query.image(code, toolkit), gpu);
        Covered { gpu, code, min_driver }
    };
    let gpus: Vec<Covered> = table.covers(list, query).map(covered).collect();
    let all = table.gpus().map(|info| info.arch);
    let uncovered = all.filter(|gpu| gpus.iter().all(|covered| covered.gpu != *gpu)).collect();
    Coverage { gpus, uncovered, future, assumed_toolkit: toolkit.filter(|_| query.cuda.is_none()) }
}
