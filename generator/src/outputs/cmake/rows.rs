//! The searches that the CMake module needs beyond those that `emit` offers.

use itertools::Itertools;

use crate::model::Model;
use crate::model::Toolkits;
use crate::outputs::lookups::ranges::{Range, steps};
use crate::outputs::lookups::rows::{ARCH_IS, row, search, text};
use crate::outputs::lookups::scope::{Scope, cuda_number, gpu};
use crate::outputs::lookups::search::{
    ARCH, CUDA, Cell, GPU, INSTRUCTION, Search, Test, Type, Variable,
};
use crate::runtime::{Arch, ArchInfo, Code, CodeList, Instruction, Query, ReasonKind, Table};
use crate::support::diagnostic::or_none;

/// The answer column of a search whose answers are only passed on, and never compared in a row.
const ANSWER: Variable = Variable { name: "answer", ty: Type::Text };

pub fn all(model: &Model, scope: &Scope<'_>) -> Vec<Search> {
    let table = &model.table;
    let named = |name: &str, doc: &str, search: Search| Search {
        name: name.to_owned(),
        doc: vec![doc.to_owned()],
        ..search
    };
    vec![
        named(
            "floor",
            "The larger of an arch's oldest PTX and its floor in `[ptx_floors]`.",
            by_arch(table, |info| model.floored_ptx(info)),
        ),
        named(
            "llvm_ptx",
            "The PTX that LLVM's intrinsic needs, where that is more than ptxas needs, or `none`.",
            llvm_ptx(table),
        ),
        named(
            "is_unmeasured",
            "TRUE for an arch on which the instructions were not measured.",
            by_arch(table, |info| Some("TRUE").filter(|_| !table.measured.covers(info.arch))),
        ),
        named(
            "toolkits",
            "The toolkits that build an arch, in words, or NONE if they are unknown.",
            by_arch(table, |info| Toolkits::of(table, info.arch)),
        ),
        named(
            "listed_toolkit",
            "The toolkit of the tables that a CUDA version counts as, or NONE if it is older.",
            listed_toolkit(table),
        ),
        named(
            "clashes_with",
            "The arch beside whose cubin nvcc refuses the cubin of this arch.",
            by_arch(table, |info| clashing_cubin(table, info)),
        ),
        named(
            "archs_of_gpu",
            "The archs of a GPU, which is given as its plain arch, the most portable first.",
            by_arch(table, |info| archs_of_gpu(table, info.arch)),
        ),
        named("is_newer", "Whether a GPU is above every GPU of the tables.", is_newer(scope)),
        named(
            "may_be_future",
            "Whether a toolkit is newer than the tables, and may have a GPU that they lack.",
            may_be_future(scope),
        ),
    ]
}

/// A search with one row for each arch for which `answer` returns a value.
fn by_arch<T: ToString>(table: &Table, answer: impl Fn(&ArchInfo) -> Option<T>) -> Search {
    let row_of = |info: &ArchInfo| Some(row(&[&[text(info.arch), text(answer(info)?)]], None));
    search(&[ARCH], vec![ARCH_IS], Some(ANSWER), table.archs.iter().filter_map(row_of))
}

/// A search with a row for each instruction and arch where LLVM needs a newer PTX version than
/// ptxas does, or cannot compile the instruction's intrinsic at all.
fn llvm_ptx(table: &Table) -> Search {
    let mut rows = Vec::new();
    let differs =
        |instruction: &&Instruction| instruction.llvm.is_some_and(|llvm| llvm != instruction.ptxas);
    for instruction in table.instructions.iter().filter(differs) {
        let query = Query::default().needs(std::slice::from_ref(instruction));
        for info in table.archs {
            let target = table.resolve(info.arch, &query);
            if target.is_ok() && target.llvm_ptx != target.min_ptx {
                let cells = [text(instruction), text(info.arch), text(or_none(target.llvm_ptx))];
                rows.push(row(&[&cells], None));
            }
        }
    }
    search(&[ARCH, INSTRUCTION], vec![Test::Is(INSTRUCTION, "name"), ARCH_IS], Some(ANSWER), rows)
}

fn listed_toolkit(table: &Table) -> Search {
    let rows = table.cuda.iter().rev().map(|toolkit| {
        row(&[&[Cell::Number(cuda_number(toolkit.version)), text(toolkit.version)]], None)
    });
    search(&[CUDA], vec![Test::FromCuda], Some(ANSWER), rows)
}

/// The arch whose cubin makes nvcc refuse a cubin for the arch of `info` in the same binary. For
/// example, nvcc refuses `sm_100` beside `sm_100f`.
fn clashing_cubin(table: &Table, info: &ArchInfo) -> Option<Arch> {
    let clashes = |other: &&ArchInfo| {
        let mut pair = CodeList::new();
        let fits = pair.insert(Code::cubin(info.arch)) && pair.insert(Code::cubin(other.arch));
        let Some(cuda) = table.first_with_all(&pair) else { return false };
        let mut refusals = table.cannot_build(&pair, cuda);
        fits && refusals
            .any(|(code, why)| code.arch == info.arch && why.class() == ReasonKind::CodeConflict)
    };
    let mut of_same_gpu = table.archs.iter().filter(|other| other.arch.number == info.arch.number);
    of_same_gpu.find(clashes).map(|other| other.arch)
}

/// The plain, `f` and `a` archs of `gpu`, separated by spaces. Returns `None` if `gpu` is not a
/// plain arch.
fn archs_of_gpu(table: &Table, gpu: Arch) -> Option<String> {
    if gpu != gpu.plain() {
        return None;
    }
    Some([gpu].into_iter().chain(table.specific_archs(gpu)).join(" "))
}

fn is_newer(scope: &Scope<'_>) -> Search {
    let newest = scope.table.archs.last().map_or(0, |info| info.arch.number);
    let newer = Range { start: u32::from(newest) + 1, end: None };
    search(&[GPU], vec![Test::Within(GPU)], None, [row(&[&newer.first_and_last()], None)])
}

/// A search for the GPU numbers that a toolkit after the table's last may introduce. Since GPUs
/// have had families, they have not come in the order of their numbers: sm_107 came after sm_121.
/// So any unused number above the first family may be a future GPU.
fn may_be_future(scope: &Scope<'_>) -> Search {
    let table = scope.table;
    let newest = table.gpus().last().map(|info| info.arch);
    let lowest = table.gpus().find_map(|info| info.family).or(newest);
    let is_unused = |number: u32| {
        gpu(number).filter(|gpu| Some(*gpu) > lowest && table.arch(*gpu).is_none()).map(|_| ())
    };
    // In CUDA's numbering, the next minor version is 10 higher.
    let next_toolkit = table.cuda.last().map_or(0, |last| cuda_number(last.version) + 10);
    let rows = steps(&scope.gpus(), is_unused)
        .into_iter()
        .map(|(gpus, ())| row(&[&gpus.first_and_last(), &[Cell::Number(next_toolkit)]], None));
    search(&[GPU, CUDA], vec![Test::Within(GPU), Test::FromCuda], None, rows)
}
