//! Chooses the cubins and PTX that a binary for several GPUs should hold.
//!
//! PTX for the oldest GPU would run on all of them, but the driver would then compile it at load
//! time on each newer GPU. So each GPU gets a cubin, and the newest also gets PTX for future GPUs.

use super::{Question, Request};
use crate::runtime::{Code, CodeKind, CodeList, Query, Table, Tool, portable_then_new};

/// Returns the list to ship for the GPUs of `request`, such as `80-real;90-real;120`. Returns `None`
/// if the request names archs, or fewer than two GPUs, or if nvcc cannot serve one of the GPUs.
pub fn list(table: &Table, request: &Request) -> Option<CodeList> {
    let gpus = &request.machine.gpus;
    if !matches!(request.question, Question::Search) || gpus.len() < 2 {
        return None;
    }
    // nvcc builds the list, so the version of the user's LLVM does not limit it.
    let limits = request.limits().llvm(None);
    let mut codes = Vec::new();
    for gpu in gpus {
        codes.push(best_code(table, &limits.gpu(*gpu))?);
    }
    let newest = codes.iter().map(|code| code.arch).max()?;
    codes.push(Code::ptx(newest));

    let mut list = CodeList::new();
    if !codes.into_iter().all(|code| list.insert(code)) {
        return None;
    }
    let toolkit = limits.cuda.or(table.first_with_all(&list))?;
    let builds = table.cannot_build(&list, toolkit).next().is_none();
    let loads = gpus.iter().all(|gpu| table.loads(&list, *gpu, &limits).is_ok());
    let suits_boards =
        request.machine.retired_boards.iter().all(|board| toolkit <= board.last_cuda);
    if builds && loads && suits_boards { Some(list) } else { None }
}

/// The best code that nvcc can build for the GPU of `query`, within its constraints. A cubin is
/// preferred to PTX, then a plain arch to one with a suffix, and then the newest arch.
fn best_code(table: &Table, query: &Query<'_>) -> Option<Code> {
    let archs = table.candidates(query).map(|target| target.arch);
    let codes = archs.flat_map(|arch| [Code::cubin(arch), Code::ptx(arch)]);
    let best = codes
        .map(|code| table.resolve_code(code, query))
        .filter(|target| table.check_flags(Tool::Nvcc, target, query).is_ok())
        .max_by_key(|target| (target.kind == CodeKind::Cubin, portable_then_new(target)))?;
    Some(Code { arch: best.arch, kind: best.kind })
}
