//! `--arch`: whether the archs that were named meet the limits.

use super::{ArchList, GpuArch, Kind, Remark, Report, Request};
use crate::runtime::{Arch, Code, CodeKind, Query, ReasonKind, Table, Target};
use crate::support::diagnostic::list;

pub fn check_each(table: &Table, list: &ArchList, request: &Request) -> Report {
    let mut report = Report::default();
    for code in &list.codes {
        let target = check(table, *code, request, &mut report);
        report.targets.push(target);
    }
    if !request.machine.gpus.is_empty() {
        report.add_warnings(pointer_to_code(list, &report));
    }
    report
}

/// Resolves `code` on each GPU, and adds the problems and warnings to `report`. Returns the first
/// GPU's target, as the versions are the same on all.
fn check(table: &Table, code: Code, request: &Request, report: &mut Report) -> Target {
    let resolve = |query: &Query<'_>| table.resolve_code(code, query);
    let targets: Vec<Target> = request.queries().iter().map(resolve).collect();
    report.add_problems(targets.iter().flat_map(Target::problems));
    report.add_warnings(targets.iter().flat_map(Target::warnings));
    targets[0]
}

/// The hint to use `--code`, if the list looks like the contents of a binary. A binary needs only
/// one entry to load, and `--arch` asks that of every entry.
fn pointer_to_code(list: &ArchList, report: &Report) -> Option<Remark> {
    let is_about_the_gpu = |problem: &Remark| problem.is(ReasonKind::WrongGpu);
    let reading = if list.is_like_pytorch {
        "--arch reads 8.0 as PTX, but to PyTorch it is a cubin"
    } else if list.codes.len() > 1 && report.problems.iter().any(is_about_the_gpu) {
        "under --arch, every arch of the list must run on the GPU"
    } else {
        return None;
    };
    let message = format!("{reading}; to ask whether a binary loads, give its list to --code");
    Some(Remark::new(Kind::UseCode, message))
}

/// Answers `--mix`. The limits of a module apply to the least arch that includes the archs of all
/// the crates in it.
pub fn check_mix(table: &Table, archs: &[Arch], request: &Request) -> Report {
    let targets = archs.iter().map(|arch| table.resolve(*arch, &request.limits())).collect();
    let combined = table.combine(archs);
    let mut report = Report { targets, combined: Some(combined), ..Report::default() };
    let Some(combined) = combined else {
        report.problems.push(no_common_arch(table, archs));
        return report;
    };
    let target = check(table, Code::ptx(combined), request, &mut report);
    if !archs.contains(&combined) {
        report.targets.push(target);
    }
    report
}

fn no_common_arch(table: &Table, archs: &[Arch]) -> Remark {
    let mut message =
        format!("no arch includes all of {}, so they cannot share a module", list(archs));
    let plain: Vec<Arch> = archs.iter().map(|arch| arch.plain()).collect();
    if let Some(arch) = table.combine(&plain) {
        message += &format!("; without their suffixes they combine to {arch}");
    }
    Remark::new(Kind::NoCommonArch, message)
}

/// Adds the warnings, and the GPUs' `f` and `a` archs, that a report has whichever way its archs
/// were chosen.
pub fn add_remarks(report: &mut Report, table: &Table, request: &Request) {
    report.has_needs = !request.needs.is_empty() || !request.intrinsics.is_empty();
    let is_cubin = |target: &Target| target.kind == CodeKind::Cubin;
    let is_all_cubins = !report.targets.is_empty() && report.targets.iter().all(is_cubin);
    for query in &request.queries() {
        if is_all_cubins {
            report.add_warnings(table.assumptions(query));
        } else {
            report.add_warnings(table.warnings(query));
        }
        if let Some(gpu) = query.gpu {
            let specific = table.specific_archs(gpu).map(|arch| table.resolve(arch, query));
            report.gpu_archs.get_or_insert_default().extend(specific.map(GpuArch::from));
        }
    }
}
