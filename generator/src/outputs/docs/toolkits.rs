//! Generates the page `toolkits.md`, which has three tables: CUDA toolkit releases, NVIDIA driver
//! branches, and PTX versions.

use super::llvm_cell;
use crate::llvm::extract::Release;
use crate::model::Model;
use crate::runtime::{ArchInfo, CudaInfo, DriverInfo, Feature, PtxInfo};
use crate::support::diagnostic::{list, or_unknown};
use crate::support::markdown::table;

pub fn toolkits(model: &Model) -> String {
    let clang = or_unknown(model.clang().map(Release::title));
    let toolkits = table(
        ["CUDA", "Newest PTX", "Linux driver", "clang chooses", "First with", "Last with"],
        model.table.cuda.iter().map(|info| toolkit_row(model, info)),
    );
    let drivers = table(
        ["Branch", "CUDA Version", "Newest PTX", "Linux", "Windows", "Last for"],
        model.table.drivers.iter().map(|info| driver_row(model, info)),
    );
    let cubins = cubin_drivers(model);
    let versions = table(
        ["PTX", "Minimum CUDA", "Minimum driver", "LLVM"],
        model.table.ptx.iter().map(|info| ptx_row(model, info)),
    );
    format!(
        "\
# Toolkits and drivers

![Which toolkit supports which arch](toolkits.svg)

\"Measured\" is from that toolkit's ptxas, and \"published\" from NVIDIA's release notes. clang's
choices are those of {clang}.

{toolkits}
## Driver branches

All of this is published; none of it was measured on a GPU. A driver belongs to the newest branch that
is not above its first number, and compiles PTX up to that branch's version. \"CUDA Version\" is what
nvidia-smi shows, and \"Linux\" and \"Windows\" are the drivers that shipped with that toolkit.

nvcc always writes its toolkit's newest PTX. Its cubins need the toolkit's own branch too, except where
CUDA's minor-version compatibility allows an older driver: {cubins}.

{drivers}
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

fn driver_row(model: &Model, info: &DriverInfo) -> [String; 6] {
    [
        info.branch.to_string(),
        info.cuda.to_string(),
        info.max_ptx.to_string(),
        or_unknown(info.linux),
        or_unknown(info.windows),
        archs_where(model, |arch| arch.last_driver == Some(info.branch)),
    ]
}

fn cubin_drivers(model: &Model) -> String {
    let for_cubins = &model.cuda.drivers.for_cubins;
    if for_cubins.is_empty() {
        return "none is known".to_owned();
    }
    list(for_cubins.iter().map(|(major, driver)| format!("{driver} for CUDA {major}")))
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
