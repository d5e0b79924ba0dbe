//! With no `--arch`: the best arch for the GPUs or, with no GPU, every arch that meets the limits.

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

/// The problem that the driver loads nothing that the toolkit builds. It does not apply to PTX of a
/// chosen version, which is not that toolkit's own code.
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

/// The best arch that serves every GPU.
fn for_all(table: &Table, queries: &[Query<'_>]) -> Option<Target> {
    let (first, others) = queries.split_first()?;
    let mut common: Vec<Target> = table.candidates(first).filter(Target::is_ok).collect();
    for query in others {
        let own: Vec<Target> = table.candidates(query).filter(Target::is_ok).collect();
        common.retain(|target| own.iter().any(|other| other.arch == target.arch));
    }
    common.into_iter().max_by_key(portable_then_new)
}

/// A report with several archs, for GPUs that no one arch serves. A GPU gets an arch of its own
/// unless the arch of an older GPU serves it.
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
        let message = "No one arch serves all the GPUs, so build for each of these.";
        report.notes.push(Remark::new(Kind::OneForEach, message));
    }
    report
}
