//! Builds the rows of the lookup functions about archs, GPUs and toolkits, by calling the runtime
//! with every possible argument.

use itertools::Itertools;

use super::ranges::{Range, blocks, steps};
use super::scope::{Scope, cuda_number, gpu};
use super::search::{ARCH, CUDA, Cell, GPU, OTHER, PTX, Row, Search, Test, Variable};
use crate::runtime::{Arch, ArchInfo, CudaVersion, PtxVersion, Suffix, Table};

/// The test that the parameter `arch` equals the row's column `target`.
pub const ARCH_IS: Test = Test::Is(ARCH, "target");

/// Builds a public `Search`. The caller fills in its name and its comment.
pub fn search(
    parameters: &'static [Variable],
    tests: Vec<Test>,
    answer: Option<Variable>,
    rows: impl IntoIterator<Item = Row>,
) -> Search {
    let rows = rows.into_iter().collect();
    Search {
        name: String::new(),
        is_private: false,
        doc: Vec::new(),
        parameters,
        tests,
        answer,
        rows,
        otherwise: None,
    }
}

pub fn text(value: impl ToString) -> Cell {
    Cell::Text(value.to_string())
}

/// Builds a row by concatenating the groups of `cells`.
pub fn row(cells: &[&[Cell]], comment: Option<String>) -> Row {
    Row { cells: cells.concat(), comment }
}

/// Builds the rows of an emitted lookup function from a CUDA version to a PTX version. `ptx_of` gives
/// each answer. With `emit --llvm N`, an answer is lowered to the newest PTX that LLVM N can write.
pub fn newest_ptx(scope: &Scope<'_>, ptx_of: impl Fn(CudaVersion) -> Option<PtxVersion>) -> Search {
    let uncapped = |cuda: u32| ptx_of(CudaVersion::from_number(cuda)?);
    let toolkits = scope.toolkits();
    // The rows are printed newest first, and the first match wins, so a row needs no upper bound.
    let steps = steps(&toolkits, |cuda| scope.capped(uncapped(cuda)?));
    let newest = toolkits.last().and_then(|cuda| uncapped(*cuda));
    let rows = steps.into_iter().rev().map(|(range, ptx)| {
        let is_capped = range.end.is_none() && Some(ptx) < newest;
        let comment =
            scope.llvm.filter(|_| is_capped).map(|major| format!("LLVM {major} has no newer PTX"));
        row(&[&[Cell::Number(range.start), Cell::Number(ptx.number().into())]], comment)
    });
    search(&[CUDA], vec![Test::FromCuda], Some(PTX), rows)
}

pub fn min_ptx(scope: &Scope<'_>) -> Search {
    let rows = scope.archs().filter_map(|info| {
        Some(row(&[&[text(info.arch), Cell::Number(info.min_ptx?.number().into())]], None))
    });
    search(&[ARCH], vec![ARCH_IS], Some(PTX), rows)
}

pub fn toolkit_has(scope: &Scope<'_>) -> Search {
    let mut rows = Vec::new();
    for info in scope.archs() {
        let has = |cuda: u32| {
            scope.table.toolkit_has(CudaVersion::from_number(cuda)?, info.arch).then_some(())
        };
        for (range, ()) in steps(&scope.toolkits(), has) {
            rows.push(row(&[&[text(info.arch)], &range.first_and_end()], renamed(info)));
        }
    }
    search(&[CUDA, ARCH], vec![ARCH_IS, Test::CudaBetween], None, rows)
}

/// The comment for the rows of an arch that a later toolkit renamed.
pub fn renamed(info: &ArchInfo) -> Option<String> {
    info.renamed_to.map(|new| format!("now called {new}"))
}

pub fn runs_on(scope: &Scope<'_>, runs: fn(&Table, Arch, Arch) -> bool) -> Search {
    let mut rows = Vec::new();
    for info in scope.archs() {
        let holds = |number: u32| runs(scope.table, info.arch, gpu(number)?).then_some(());
        for (range, ()) in steps(&scope.gpus(), holds) {
            rows.push(row(&[&[text(info.arch)], &range.first_and_last()], renamed(info)));
        }
    }
    search(&[ARCH, GPU], vec![ARCH_IS, Test::Within(GPU)], None, rows)
}

/// A search that maps a GPU and a toolkit to the arch that `choose` returns for them. If `otherwise`
/// names a function to fall back on, only the answers with an `f` or `a` suffix get rows.
pub fn arch_for_gpu(
    scope: &Scope<'_>,
    choose: fn(&Table, Arch, CudaVersion) -> Option<Arch>,
    otherwise: Option<String>,
) -> Search {
    let blocks = blocks(&scope.gpus(), &scope.toolkits(), |number, cuda| {
        let arch = choose(&scope.choices, gpu(number)?, CudaVersion::from_number(cuda)?)?;
        Some(arch).filter(|arch| arch.suffix != Suffix::Plain || otherwise.is_none())
    });
    let rows = blocks.into_iter().sorted_by_key(|(gpus, _, arch)| (*arch, gpus.start)).map(
        |(gpus, cudas, arch)| {
            let comment = why_chosen(scope, gpus, cudas, arch);
            row(&[&gpus.first_and_last(), &cudas.first_and_end(), &[text(arch)]], comment)
        },
    );
    let tests = vec![Test::Within(GPU), Test::CudaBetween];
    Search { otherwise, ..search(&[GPU, CUDA], tests, Some(ARCH), rows) }
}

/// The comment for a row that maps `gpus` and `cudas` to `arch`. It says why the first GPU does not
/// get its own arch or, if it does, why the range of toolkits ends. `None` if nothing is surprising.
fn why_chosen(scope: &Scope<'_>, gpus: Range, cudas: Range, arch: Arch) -> Option<String> {
    let first = gpu(gpus.start)?;
    let info = scope.table.arch(arch)?;
    if first.number == arch.number {
        let last = info.max_cuda.filter(|_| cudas.end.is_some())?;
        return Some(format!("CUDA {last} is the last with {arch}"));
    }
    let Some(native) = scope.table.arch(first) else {
        let skipped = scope.table.gpus().filter(|info| info.arch < first).last()?;
        return skipped.tegra.then(|| format!("{} is only for its own GPU", skipped.arch));
    };
    let is_renamed = native.max_cuda.map(cuda_number) < Some(cudas.start);
    if let Some(new) = native.renamed_to.filter(|_| is_renamed) {
        return Some(format!("this GPU is now {new}"));
    }
    let is_built = cudas.end.is_none() || native.min_cuda.map(cuda_number) < cudas.end;
    match scope.llvm.filter(|_| is_built && !scope.llvm_has(native.llvm)) {
        Some(major) => Some(format!("LLVM {major} lacks {first}")),
        None => Some(format!("these toolkits lack {first}")),
    }
}

/// The search for the function `includes`. It has a row for each direct edge, such as from `sm_90a`
/// to `sm_90`. An arch that includes no other gets one row with an empty second cell.
pub fn includes(scope: &Scope<'_>) -> Search {
    let mut rows = Vec::new();
    for info in scope.archs() {
        let mut below =
            info.includes.iter().filter(|below| scope.has(**below)).map(text).collect_vec();
        if below.is_empty() {
            below.push(text(""));
        }
        rows.extend(below.into_iter().map(|below| row(&[&[text(info.arch), below]], None)));
    }
    search(&[ARCH, OTHER], vec![ARCH_IS, Test::Reaches], None, rows)
}
