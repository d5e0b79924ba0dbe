//! Generates the page `disagreements.md`, which lists where clang or LLVM disagree with NVIDIA's
//! assembler ptxas, for example about the minimum PTX version of an architecture.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::instructions::llvm_needs_more;
use super::intrinsics::ptxas_refuses;
use crate::llvm::extract::Release;
use crate::measure::intrinsics::Measurement;
use crate::model::Model;
use crate::runtime::{Arch, Feature};
use crate::support::diagnostic::{list, or_unknown};
use crate::support::markdown::{names, table};

pub fn disagreements(model: &Model, measured: &BTreeMap<u16, Measurement>) -> String {
    let clang = or_unknown(model.clang().map(Release::title));
    let choices = table(["CUDA", "clang chooses", "ptxas accepts"], clang_choices(model));
    let minimums = table(["Arch", "LLVM", "ptxas"], minimums(model));
    let instructions = llvm_needs_more(model);
    let newest = or_unknown(model.releases.last().map(Release::title));
    let dropped = names(dropped_by_cuda(model));
    let only_in_cuda = names(only_in_cuda(model));
    let intrinsics = ptxas_refuses(measured, &model.table);
    format!(
        "\
# Where clang or LLVM disagree with ptxas

## clang's PTX version is not the toolkit's newest

These are the choices of clang in {clang}. It gives a toolkit newer than its last row the
version of that row. Pass `--cuda-feature=+ptxNN` for another.

{choices}
## LLVM's minimum PTX is not ptxas's

Our tables use the highest, which every release and ptxas take.

{minimums}
{instructions}
## LLVM has archs that CUDA has dropped

{newest} emits PTX for these, but the newest toolkit does not assemble for their GPUs:
{dropped}.

## CUDA has what no LLVM release here has

{only_in_cuda}.
{intrinsics}"
    )
}

fn clang_choices(model: &Model) -> Vec<[String; 3]> {
    let mut rows = Vec::new();
    for info in model.table.cuda {
        if let Some(chosen) = info.clang_ptx
            && chosen != info.max_ptx
        {
            rows.push([info.version.to_string(), chosen.to_string(), info.max_ptx.to_string()]);
        }
    }
    rows
}

fn minimums(model: &Model) -> Vec<[String; 3]> {
    let mut rows = Vec::new();
    for info in model.table.archs {
        let ptxas = model.ptxas_minimum(info.arch);
        let by_major = model.minimums_by_major(info.arch);
        let in_llvm = match by_major.values().all_equal_value() {
            _ if by_major.is_empty() => continue,
            Ok(stated) if ptxas.is_none_or(|ptxas| ptxas == *stated) => continue,
            Ok(stated) => stated.to_string(),
            Err(_) => list(by_major.iter().map(|(major, stated)| format!("{stated} in {major}"))),
        };
        rows.push([format!("`{}`", info.arch), in_llvm, or_unknown(ptxas)]);
    }
    rows
}

fn dropped_by_cuda(model: &Model) -> Vec<Arch> {
    let Some(newest) = model.releases.last() else { return Vec::new() };
    let dropped = model.table.archs.iter().filter(|info| info.max_cuda.is_some());
    dropped.map(|info| info.arch).filter(|arch| newest.cpus.contains(arch)).collect()
}

fn only_in_cuda(model: &Model) -> Vec<Feature> {
    let archs = model.table.archs.iter().map(|info| Feature::Arch(info.arch));
    let versions = model.table.ptx.iter().map(|info| Feature::Ptx(info.version));
    archs.chain(versions).filter(|feature| !model.in_llvm(*feature)).collect()
}
