//! Adds advice to a "driver too old" problem, for users who cannot update the driver: an older
//! toolkit, or NVIDIA's package cuda-compat.

use super::{Report, Request, decide};
use crate::runtime::{CudaVersion, ReasonKind, Table};

pub const CUDA_COMPAT: &str =
    "on a data-centre GPU, the package cuda-compat lets an older driver load newer code";

pub fn add_other_cures(report: &mut Report, table: &Table, request: &Request) {
    let mut problems = report.problems.iter_mut();
    let Some(problem) = problems.find(|problem| problem.is(ReasonKind::DriverTooOld)) else {
        return;
    };
    // If the driver is too old for the GPU itself, only a newer driver helps.
    if request.queries().iter().any(|query| table.driver_before_gpu(query).is_some()) {
        return;
    }
    if let Some(cuda) = newest_toolkit_that_works(table, request) {
        problem.message += &format!("; the newest toolkit that would do is CUDA {cuda}");
    }
    problem.message += &format!("; {CUDA_COMPAT}");
}

/// The newest toolkit with which the answer to `request` would be yes. It is found by answering the
/// request again for each toolkit, so the advice cannot contradict a later query.
fn newest_toolkit_that_works(table: &Table, request: &Request) -> Option<CudaVersion> {
    table.cuda.iter().rev().map(|toolkit| toolkit.version).find(|cuda| {
        let mut other = request.clone();
        other.machine.cuda = Some(*cuda);
        decide(table, &other, None).is_ok()
    })
}
