//! `toolkits.md`: a row for each toolkit, and one for each PTX version.

use super::llvm_cell;
use crate::diagnostic::list;
use crate::emit::markdown::table;
use crate::emit::{or_unknown, title};
use crate::model::Model;
use crate::runtime::{ArchInfo, CudaInfo, Feature, PtxInfo};

pub fn toolkits(model: &Model) -> String {
    let clang = or_unknown(model.clang().map(title));
    let toolkits = table(
        ["CUDA", "Newest PTX", "Linux driver", "clang chooses", "First with", "Last with"],
        model.table.cuda.iter().map(|info| toolkit_row(model, info)),
    );
    let versions = table(
        ["PTX", "Minimum CUDA", "Minimum driver", "LLVM"],
        model.table.ptx.iter().map(|info| ptx_row(model, info)),
    );
    format!(
        "\
# Toolkits and drivers

![Which toolkit supports which arch](toolkits.svg)

A driver compiles PTX up to the version of the toolkit that it shipped with. CUDA's minor-version
compatibility covers cubins, not PTX. \"Measured\" is from that toolkit's ptxas, and \"published\" from
NVIDIA's release notes. clang's choices are those of {clang}.

{toolkits}
## PTX versions

{versions}"
    )
}

fn toolkit_row(model: &Model, info: &CudaInfo) -> [String; 6] {
    let (toolkit, _) = &model.cuda.toolkits[&info.version];
    let driver = toolkit.driver.map(|driver| format!("{} ({})", driver.value(), driver.source()));
    [
        info.version.to_string(),
        format!("{} ({})", info.max_ptx, toolkit.max_ptx.source()),
        or_unknown(driver),
        or_unknown(info.clang_ptx),
        archs_where(model, |arch| arch.min_cuda == Some(info.version)),
        archs_where(model, |arch| arch.max_cuda == Some(info.version)),
    ]
}

fn archs_where(model: &Model, keep: impl Fn(&ArchInfo) -> bool) -> String {
    let kept = model.table.archs.iter().filter(|info| keep(info));
    list(kept.map(|info| format!("`{}`", info.arch)))
}

fn ptx_row(model: &Model, info: &PtxInfo) -> [String; 4] {
    [
        info.version.to_string(),
        or_unknown(info.min_cuda),
        or_unknown(info.min_driver),
        llvm_cell(model, Feature::Ptx(info.version), info.llvm),
    ]
}
