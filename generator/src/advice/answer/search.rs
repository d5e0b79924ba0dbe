//! Answers a query that names no arch. If it names GPUs, the answer is the best arch for them.
//! Otherwise, it is every arch that meets the constraints.

use super::{Kind, Remark, Report, Request};
use crate::runtime::{CodeKind, Query, Reason, ReasonKind, Table, Target, portable_then_new};

pub fn run(table: &Table, request: &Request) -> Report {
    if request.machine.gpus.is_empty() {
        return menu(table, &request.limits());
    }
    let queries = request.queries();
    let mut report = match for_all(table, &queries) {
        Some(target) => Report { targets: vec![target], ..Report::default() },
        None => one_for_each(table, &queries),
    };
    let warnings: Vec<_> = report.targets.iter().flat_map(Target::warnings).collect();
    report.add_warnings(warnings);
    report
}

/// A report that lists every arch that meets the constraints of `query`.
fn menu(table: &Table, query: &Query<'_>) -> Report {
    if let Some(reason) = nothing_loads(table, query) {
        return Report { is_menu: true, problems: vec![reason], ..Report::default() };
    }
    let all = table.archs.iter().map(|info| table.resolve(info.arch, query));
    let targets = all.filter(Target::is_ok).collect();
    let mut report = Report { targets, is_menu: true, ..Report::default() };
    if report.targets.is_empty() {
        report.add_problems(table.pick(query).iter().flat_map(Target::problems));
    }
    report
}

/// Returns a problem if the query's driver is too old to load even a cubin from the query's
/// toolkit. Returns `None` if the query fixes a PTX version, because the PTX then comes from LLVM
/// and not from that toolkit.
pub fn nothing_loads(table: &Table, query: &Query<'_>) -> Option<Remark> {
    let (cuda, driver) = query.cuda.zip(query.driver)?;
    if query.chosen_ptx().is_some() {
        return None;
    }
    let reason = Reason(table.driver_refuses(CodeKind::Cubin, cuda, driver)?);
    if reason.class() != ReasonKind::DriverTooOld {
        return None;
    }
    Some(Remark::new(
        reason.class(),
        format_args!("nothing that CUDA {cuda} builds loads: {reason}"),
    ))
}

/// The best arch that meets all of `queries`, which differ only in their GPU. `None` if no single
/// arch does.
fn for_all(table: &Table, queries: &[Query<'_>]) -> Option<Target> {
    let (first, others) = queries.split_first()?;
    let mut common: Vec<Target> = table.candidates(first).filter(Target::is_ok).collect();
    for query in others {
        let for_this_gpu: Vec<Target> = table.candidates(query).filter(Target::is_ok).collect();
        common.retain(|target| for_this_gpu.iter().any(|other| other.arch == target.arch));
    }
    common.into_iter().max_by_key(portable_then_new)
}

/// Picks several archs, for GPUs that no single arch can serve. `queries` has one query for each
/// GPU, oldest first. A GPU adds an arch only if none of those already picked works for it.
fn one_for_each(table: &Table, queries: &[Query<'_>]) -> Report {
    let mut report = Report::default();
    for query in queries {
        if report.targets.iter().any(|target| table.resolve(target.arch, query).is_ok()) {
            continue;
        }
        let Some(target) = table.pick(query) else { continue };
        if target.is_ok() {
            report.targets.push(target);
        }
        report.add_problems(target.problems());
    }
    if report.targets.len() > 1 {
        let message = "No one arch serves all the GPUs, so the table has several.";
        report.notes.push(Remark::new(Kind::OneForEach, message));
    }
    report
}
