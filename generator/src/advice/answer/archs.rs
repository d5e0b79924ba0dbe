//! Answers `query --arch` and `query --mix`: checks the archs that the user named against the
//! constraints.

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

/// Checks `code` against the request's constraints on each of its GPUs, and adds the problems and
/// warnings to `report`. Returns the result for the first GPU, since the PTX and CUDA versions in
/// it do not depend on the GPU.
fn check(table: &Table, code: Code, request: &Request, report: &mut Report) -> Target {
    let resolve = |query: &Query<'_>| table.resolve_code(code, query);
    let targets: Vec<Target> = request.queries().iter().map(resolve).collect();
    report.add_problems(targets.iter().flat_map(Target::problems));
    report.add_warnings(targets.iter().flat_map(Target::warnings));
    targets[0]
}

/// Returns a warning that suggests `--code`, if the list given to `--arch` looks like the contents
/// of a fat binary. A binary loads if any one entry does, whereas `--arch` requires every entry to
/// run on the GPU.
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

/// Answers `--mix`, where crates compiled for `archs` are linked into one PTX module. The module
/// needs the lowest arch that includes all of `archs`, so that arch is the one checked against the
/// constraints.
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

/// Adds the parts of a report that do not depend on how its archs were chosen: the warnings about
/// the constraints themselves, and the `f` and `a` archs of the user's GPUs.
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
