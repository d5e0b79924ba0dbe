//! Applies to an answer what the user's GPUs demand whichever arch is chosen. For example, sm_80
//! code needs only driver 450, but an RTX 5090 does not work with any driver before 570.

use super::{Kind, Question, Remark, Report, Request};
use crate::runtime::{Arch, Code, CodeKind, CudaVersion, ReasonKind, Spelling, Table, Target};

/// Adds to `report` the problems and notes that come from the request's GPUs themselves.
pub fn check(report: &mut Report, table: &Table, request: &Request) {
    for board in &request.machine.retired_boards {
        let needed = toolkit_in_use(report, table, request, board.gpu);
        if let Some(cuda) = needed.filter(|cuda| *cuda > board.last_cuda) {
            let name = &board.name;
            let last = board.last_cuda;
            let message = format!("the last CUDA for the {name} is {last}, and this needs {cuda}");
            report.add_problems([Remark::new(Kind::WrongHost, message)]);
        }
    }
    for &gpu in &request.machine.gpus {
        let dropped = targets_for(report, table, gpu)
            .filter_map(|target| dropped_by_its_driver(table, target, gpu))
            .collect::<Vec<_>>();
        report.add_problems(dropped);
        let codes = codes_for(report, table, gpu);
        report.notes.extend(codes.into_iter().find_map(|code| new_name(table, code, gpu)));
    }
}

/// The targets of `report` that meet the request's constraints and run on `gpu`.
fn targets_for<'r>(
    report: &'r Report,
    table: &'r Table,
    gpu: Arch,
) -> impl Iterator<Item = &'r Target> {
    report.targets.iter().filter(move |target| target.is_ok() && table.runs_on(target.arch, gpu))
}

/// The cubins and PTX that `report` says run on `gpu`.
fn codes_for(report: &Report, table: &Table, gpu: Arch) -> Vec<Code> {
    let on_gpus = report.binary.iter().flat_map(|binary| &binary.gpus);
    let loaded = on_gpus.filter(move |(other, _)| *other == gpu).filter_map(|(_, code)| *code);
    let as_code = |target: &Target| Code { arch: target.arch, kind: target.kind };
    targets_for(report, table, gpu).map(as_code).chain(loaded).collect()
}

/// The CUDA version that the code for `gpu` depends on: that of the user's toolkit or, if none was
/// given, that of the oldest toolkit that can build the code.
fn toolkit_in_use(
    report: &Report,
    table: &Table,
    request: &Request,
    gpu: Arch,
) -> Option<CudaVersion> {
    let oldest = match &report.binary {
        Some(binary) => table.first_with_all(&binary.holds),
        None => targets_for(report, table, gpu).filter_map(|target| target.min_cuda).max(),
    };
    request.machine.cuda.or(oldest)
}

/// Returns a problem if the PTX of `target` is so new that every driver which compiles it has
/// dropped `gpu`, as PTX 9.1 is for GPU 6.1.
fn dropped_by_its_driver(table: &Table, target: &Target, gpu: Arch) -> Option<Remark> {
    let ptx = target.ptx?;
    let needs = target.min_driver?.branch;
    let last = table.arch(gpu)?.last_driver?;
    if target.kind == CodeKind::Cubin || needs <= last {
        return None;
    }
    let gpu = gpu.spelled(Spelling::Capability);
    let message =
        format!("PTX {ptx} needs driver {needs} or newer, and {last} is the last for GPU {gpu}");
    Some(Remark::new(ReasonKind::DriverTooNew, message))
}

/// Returns a note if `code` runs on `gpu` only under the GPU's new name, as sm_110 does on GPU 10.1.
fn new_name(table: &Table, code: Code, gpu: Arch) -> Option<Remark> {
    if !table.is_for_new_name(code.arch, gpu) {
        return None;
    }
    let cuda = table.arch(code.arch.plain())?.min_cuda?;
    let old = gpu.spelled(Spelling::Capability);
    let new = code.arch.plain().spelled(Spelling::Capability);
    let message = format!(
        "GPU {old} and GPU {new} are one GPU under two names. \
         The {} needs a driver of CUDA {cuda} or newer, which calls it {new}.",
        code.in_words()
    );
    Some(Remark::new(ReasonKind::Renamed, message))
}

/// Raises the minimum driver of each target in `report`, so that the request is still met if that
/// driver is added to it. If we chose the archs, their minimum toolkit is raised in the same way.
pub fn raise_minimums(report: &mut Report, table: &Table, request: &Request) {
    let gpus = || request.machine.gpus.iter().filter_map(|gpu| table.arch(*gpu));
    let is_search = matches!(request.question, Question::Search);

    let toolkit = request.machine.cuda.and_then(|cuda| table.cuda(cuda));
    let for_cubins = toolkit.and_then(|toolkit| toolkit.cubin_driver.or(toolkit.driver));
    // A search requires that the driver loads the toolkit's cubins, unless the PTX is LLVM's.
    let requires_cubins = is_search && request.limits().chosen_ptx().is_none();
    let last_branch = gpus().filter_map(|gpu| gpu.last_driver).min();
    let first_toolkit = gpus().filter_map(|gpu| gpu.min_cuda).max();

    for target in &mut report.targets {
        let for_toolkit = for_cubins.filter(|_| requires_cubins || target.kind == CodeKind::Cubin);
        let for_gpus = gpus().filter_map(|gpu| gpu.min_driver);
        let all = for_gpus.chain(for_toolkit).chain(target.min_driver);
        let highest = all.max_by_key(|driver| (driver.branch, driver.minor, driver.patch));
        // There is no minimum if one of the GPUs was dropped before another one appeared.
        target.min_driver =
            highest.filter(|driver| last_branch.is_none_or(|last| driver.branch <= last));
        if is_search && target.min_cuda.is_some() {
            target.min_cuda = target.min_cuda.max(first_toolkit);
        }
    }
}
