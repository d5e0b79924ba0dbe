//! Generates the page `archs.md`. Its table has a row for each GPU architecture, with the PTX,
//! CUDA, driver and LLVM versions that support it and the GPUs that run its code.

use std::collections::BTreeSet;

use super::llvm_cell;
use crate::llvm::extract::Release;
use crate::model::Model;
use crate::model::gpus::Products;
use crate::runtime::{Arch, ArchInfo, Feature, Spelling, Suffix};
use crate::support::diagnostic::{list, or_unknown};
use crate::support::markdown::{self, table};

pub fn archs(model: &Model, products: &Products) -> String {
    let releases = list(model.releases.iter().map(Release::title));
    let oldest_toolkit = or_unknown(model.table.cuda.first().map(|info| info.version));
    let tegra_exception = match model.table.tegra_shares_from {
        Some(cuda) => {
            format!(",\nbut takes the others' with a toolkit and a driver of CUDA {cuda} or newer")
        }
        None => String::new(),
    };
    let archs = table(
        [
            "Arch",
            "Generation",
            "[Products](gpus.md)",
            "Minimum PTX",
            "Toolkits",
            "Minimum driver",
            "LLVM",
            "PTX runs on",
            "Cubin runs on",
            "Remarks",
        ],
        model.table.archs.iter().map(|info| row(model, products, info)),
    );
    format!(
        "\
# Architectures

![The compatibility order](order.svg)

Plain PTX runs on any GPU with that number or a higher one. `f` PTX runs within its family, and `a`
PTX on that GPU only. A toolkit that has dropped a GPU still accepts its arch as a `.target`.

A cubin runs on the GPUs of its major version, from its own minor up. A Tegra GPU shares none{tegra_exception}.
That is NVIDIA's published rule; it was not measured on a GPU.

The table covers {releases}, and the [toolkits](toolkits.md) from
{oldest_toolkit} on; the oldest of each stands for \"or earlier\". Drivers are published figures for Linux.

{archs}"
    )
}

fn row(model: &Model, products: &Products, info: &ArchInfo) -> [String; 10] {
    let (generation, products) = products.of_arch(info);
    let best_known = products.iter().filter(|product| product.is_best_known);
    [
        format!("`{}`", info.arch),
        markdown::text(&or_unknown(generation)),
        list(best_known.map(|product| markdown::text(&product.name))),
        or_unknown(info.min_ptx),
        toolkits(info),
        or_unknown(info.min_driver),
        llvm_cell(model, Feature::Arch(info.arch), info.llvm),
        runs_on(model, info),
        cubin_runs_on(model, info),
        remarks(model, info),
    ]
}

fn toolkits(info: &ArchInfo) -> String {
    match (info.min_cuda, info.max_cuda) {
        (Some(first), None) => format!("{first} and newer"),
        (first, Some(last)) => format!("{} to {last}", or_unknown(first)),
        (None, None) => "unknown".to_owned(),
    }
}

fn runs_on(model: &Model, info: &ArchInfo) -> String {
    if info.arch.suffix == Suffix::Plain {
        return format!("{} and newer", info.arch.spelled(Spelling::Capability));
    }
    let mut gpus: BTreeSet<Arch> = model.cuda.family.keys().copied().collect();
    gpus.insert(info.arch.plain());
    gpus.extend(info.renamed_to.map(Arch::plain));
    gpus.retain(|gpu| model.table.runs_on(info.arch, *gpu));
    let known = list(gpus.iter().map(|gpu| gpu.spelled(Spelling::Capability)));
    if info.arch.suffix == Suffix::F && info.family.is_none() {
        return known + "; others unknown";
    }
    known
}

fn cubin_runs_on(model: &Model, info: &ArchInfo) -> String {
    let gpus = model.table.gpus().filter(|gpu| model.table.cubin_runs_on(info.arch, gpu.arch));
    list(gpus.map(|gpu| gpu.arch.spelled(Spelling::Capability)))
}

fn remarks(model: &Model, info: &ArchInfo) -> String {
    let mut remarks: Vec<String> = Vec::new();
    if info.tegra {
        remarks.push("Tegra".to_owned());
    }
    if let Some(branch) = info.last_driver {
        remarks.push(format!("drivers end with {branch}"));
    }
    if let Some(new) = info.renamed_to {
        remarks.push(format!("later called `{new}`"));
    }
    if let Some(target) = model.alias_of(info.arch) {
        remarks.push(format!("an alias of `{target}` in the newest LLVM"));
    }
    list(remarks)
}
