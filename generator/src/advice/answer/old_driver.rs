//! What helps with a driver that is too old, besides a newer driver.

use super::{Report, Request, decide};
use crate::runtime::{CudaVersion, ReasonKind, Table};

pub const CUDA_COMPAT: &str =
    "on a data-centre GPU, the package cuda-compat lets an older driver load newer code";

pub fn add_other_cures(report: &mut Report, table: &Table, request: &Request) {
    let mut problems = report.problems.iter_mut();
    let Some(problem) = problems.find(|problem| problem.is(ReasonKind::DriverTooOld)) else {
        return;
    };
    // Nothing else helps a driver that is older than the GPU.
    if request.queries().iter().any(|query| table.driver_before_gpu(query).is_some()) {
        return;
    }
    if let Some(cuda) = newest_toolkit_that_works(table, request) {
        problem.message += &format!("; the newest toolkit that would do is CUDA {cuda}");
    }
    problem.message += &format!("; {CUDA_COMPAT}");
}

/// The newest toolkit with which the request succeeds. Each toolkit is tried, so following this
/// advice gives a yes.
fn newest_toolkit_that_works(table: &Table, request: &Request) -> Option<CudaVersion> {
    table.cuda.iter().rev().map(|toolkit| toolkit.version).find(|cuda| {
        let mut other = request.clone();
        other.machine.cuda = Some(*cuda);
        decide(table, &other, None).is_ok()
    })
}
