//! A flat, serializable copy of the model's facts, with a row for each LLVM release, architecture,
//! PTX version, CUDA toolkit and driver branch. These rows are written to `nvptx-features.json`,
//! and the `diff` command compares two sets of them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Edges, Model};
use crate::llvm::extract::{Release, TooOldPtx};
use crate::llvm::source::Tag;
use crate::runtime::{
    Arch, ArchInfo, CudaInfo, CudaVersion, DriverInfo, DriverVersion, Feature, PtxInfo, PtxVersion,
};
use crate::support::diagnostic::or_unknown;

#[derive(Deserialize, PartialEq)]
pub struct Facts {
    pub releases: Vec<ReleaseRow>,
    pub archs: Vec<ArchRow>,
    pub ptx: Vec<PtxRow>,
    pub cuda: Vec<CudaRow>,
    pub drivers: Vec<DriverRow>,
}

#[derive(Serialize, Deserialize, PartialEq)]
pub struct ReleaseRow {
    pub tag: Option<Tag>,
    pub measured: bool,
    /// Whether this is the LLVM release from which `CudaRow::clang_ptx`, the PTX version that clang
    /// selects for each CUDA toolkit, was read.
    pub clang: bool,
    pub cpu_turns_on_ptx: Option<bool>,
    pub too_old_ptx: Option<TooOldPtx>,
}

#[derive(Serialize, Deserialize, PartialEq)]
pub struct ArchRow {
    pub name: Arch,
    pub min_ptx: Option<PtxVersion>,
    pub includes: Vec<Arch>,
    /// The LLVM major versions that support this architecture. `None` if it was found only in an
    /// LLVM source tree whose version is unknown.
    pub llvm: Option<Vec<u16>>,
    pub min_cuda: Option<CudaVersion>,
    pub max_cuda: Option<CudaVersion>,
    pub min_driver: Option<DriverVersion>,
    pub last_driver: Option<DriverVersion>,
    pub family: Option<Arch>,
    pub renamed_to: Option<Arch>,
    pub tegra: bool,
    /// The LLVM target features that this architecture implies directly. `None` if the architecture
    /// is not a target feature in any loaded LLVM release.
    pub implies: Option<Vec<Feature>>,
    pub alias_of: Option<Arch>,
    /// The arch that the newest LLVM by default writes in the `.target` directive for this CPU, if
    /// that is another arch than the CPU itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_target: Option<Arch>,
    /// The source of the value in `min_ptx`: `llvm` (LLVM specifies it), `measured` (found by
    /// running ptxas) or `published` (NVIDIA's documentation).
    pub min_ptx_source: Option<String>,
    pub min_cuda_source: Option<String>,
    pub max_cuda_source: Option<String>,
    /// Maps each LLVM major version to the minimum PTX version that it specifies for this
    /// architecture. The key is `unknown` for an LLVM source tree whose version is not known.
    pub llvm_min_ptx: BTreeMap<String, PtxVersion>,
}

#[derive(Serialize, Deserialize, PartialEq)]
pub struct PtxRow {
    pub name: Feature,
    pub version: PtxVersion,
    pub llvm: Option<Vec<u16>>,
    pub min_cuda: Option<CudaVersion>,
    pub min_driver: Option<DriverVersion>,
    pub implies: Option<Vec<Feature>>,
}

#[derive(Serialize, Deserialize, PartialEq)]
pub struct CudaRow {
    pub version: CudaVersion,
    pub max_ptx: PtxVersion,
    pub clang_ptx: Option<PtxVersion>,
    pub driver: Option<DriverVersion>,
    pub cubin_driver: Option<DriverVersion>,
    pub max_ptx_source: String,
    pub driver_source: Option<String>,
    pub archs: Vec<Arch>,
}

#[derive(Serialize, Deserialize, PartialEq)]
pub struct DriverRow {
    pub branch: DriverVersion,
    pub cuda: CudaVersion,
    pub max_ptx: PtxVersion,
    pub linux: Option<DriverVersion>,
    pub windows: Option<DriverVersion>,
}

impl From<&DriverInfo> for DriverRow {
    fn from(info: &DriverInfo) -> DriverRow {
        let DriverInfo { branch, cuda, max_ptx, linux, windows } = *info;
        DriverRow { branch: DriverVersion::of_branch(branch), cuda, max_ptx, linux, windows }
    }
}

impl Model {
    pub fn facts(&self) -> Facts {
        let implies = self.order.edges(|feature| self.is_llvm_feature(feature));
        Facts {
            releases: self.releases.iter().map(|release| self.release_fact(release)).collect(),
            archs: self.table.archs.iter().map(|info| self.arch_fact(info, &implies)).collect(),
            ptx: self.table.ptx.iter().map(|info| self.ptx_fact(info, &implies)).collect(),
            cuda: self.table.cuda.iter().map(|info| self.cuda_fact(info)).collect(),
            drivers: self.table.drivers.iter().map(DriverRow::from).collect(),
        }
    }

    fn release_fact(&self, release: &Release) -> ReleaseRow {
        ReleaseRow {
            tag: release.tag,
            measured: release.measured.is_some(),
            clang: self.clang().is_some_and(|clang| std::ptr::eq(clang, release)),
            cpu_turns_on_ptx: release.cpu_turns_on_ptx,
            too_old_ptx: release.too_old_ptx,
        }
    }

    fn arch_fact(&self, info: &ArchInfo, implies: &Edges) -> ArchRow {
        let feature = Feature::Arch(info.arch);
        let gpu = self.cuda.gpu(info.arch).unwrap_or_default();
        let min_ptx_source = match self.stated_minimum(info.arch) {
            Some(stated) if info.min_ptx == Some(stated) => Some("llvm"),
            _ => gpu.min_ptx.map(|fact| fact.source()),
        };
        ArchRow {
            name: info.arch,
            min_ptx: info.min_ptx,
            includes: info.includes.to_vec(),
            llvm: self.known_majors(feature, info.llvm),
            min_cuda: info.min_cuda,
            max_cuda: info.max_cuda,
            min_driver: info.min_driver,
            last_driver: info.last_driver.map(DriverVersion::of_branch),
            family: info.family,
            renamed_to: info.renamed_to,
            tegra: info.tegra,
            implies: implies.get(&feature).cloned(),
            alias_of: self.alias_of(info.arch),
            default_target: self.default_target(info.arch),
            min_ptx_source: min_ptx_source.map(String::from),
            min_cuda_source: gpu.first.map(|fact| fact.source().into()),
            max_cuda_source: gpu.last.map(|fact| fact.source().into()),
            llvm_min_ptx: self.minimums_by_major(info.arch),
        }
    }

    /// Maps each LLVM major version to the minimum PTX version that it specifies for `arch`. If
    /// several loaded releases share a major version, the newest one's value is used.
    pub fn minimums_by_major(&self, arch: Arch) -> BTreeMap<String, PtxVersion> {
        let major = |release: &Release| or_unknown(release.tag.map(|tag| tag.major));
        self.stated_minimums(arch).map(|(release, minimum)| (major(release), minimum)).collect()
    }

    fn ptx_fact(&self, info: &PtxInfo, implies: &Edges) -> PtxRow {
        let feature = Feature::Ptx(info.version);
        PtxRow {
            name: feature,
            version: info.version,
            llvm: self.known_majors(feature, info.llvm),
            min_cuda: info.min_cuda,
            min_driver: info.min_driver,
            implies: implies.get(&feature).cloned(),
        }
    }

    fn cuda_fact(&self, info: &CudaInfo) -> CudaRow {
        let (toolkit, _) = &self.cuda.toolkits[&info.version];
        let supported = self.table.archs.iter().filter(|arch| arch.is_in(info.version));
        CudaRow {
            version: info.version,
            max_ptx: info.max_ptx,
            clang_ptx: info.clang_ptx,
            driver: info.driver,
            cubin_driver: info.cubin_driver,
            max_ptx_source: toolkit.max_ptx.source().into(),
            driver_source: toolkit.driver.map(|fact| fact.source().into()),
            archs: supported.map(|arch| arch.arch).collect(),
        }
    }

    /// Returns `majors`, the LLVM major versions that have `feature`, for the `llvm` field of a
    /// JSON row. Returns `None` if the feature was found only in an LLVM source tree of unknown
    /// version, because an empty list would mean that no LLVM has it.
    fn known_majors(&self, feature: Feature, majors: &[u16]) -> Option<Vec<u16>> {
        if majors.is_empty() && self.in_llvm(feature) {
            return None;
        }
        Some(majors.to_vec())
    }
}
