//! Derives from the model what rustc needs to know about NVPTX: the implications between features,
//! the supported CPUs, and the default PTX version of each CPU.

use std::collections::BTreeSet;

use crate::model::{Edges, Model};
use crate::runtime::{Arch, ArchInfo, Feature, PtxVersion};

/// Returns the features that each of `features` directly implies in rustc's table. `in_table` is
/// the set of all features that have a row. It matters for a renamed GPU: once the table has
/// sm_110, later archs must not imply its old name, sm_101.
pub fn implications(
    model: &Model,
    features: &BTreeSet<Feature>,
    in_table: &BTreeSet<Feature>,
) -> Edges {
    model.order.edges_for_rustc(features, in_table, &model.cuda.renames)
}

/// Returns the CPUs that rustc accepts in `-Ctarget-cpu`: those that some LLVM release has and that
/// are not older than the baseline, the oldest arch that rustc supports.
pub fn supported_cpus(model: &Model) -> impl Iterator<Item = &'static ArchInfo> {
    cpus(model).filter(|info| model.settings.baseline.keeps(Feature::Arch(info.arch)))
}

/// Returns the CPUs that some LLVM release has but that are older than the oldest arch that rustc
/// supports.
pub fn unsupported_cpus(model: &Model) -> Vec<Arch> {
    let archs = cpus(model).map(|info| info.arch);
    archs.filter(|arch| !model.settings.baseline.keeps(Feature::Arch(*arch))).collect()
}

fn cpus(model: &Model) -> impl Iterator<Item = &'static ArchInfo> {
    model.table.archs.iter().filter(|info| {
        let mut releases = model.releases.iter();
        releases.any(|release| {
            release.cpus.contains(&info.arch) || release.aliases.contains_key(&info.arch)
        })
    })
}

/// Returns the PTX version that rustc emits for `cpu` by default. It is the CPU's minimum version,
/// or the oldest version that rustc supports if that is newer. Returns `None` if the CPU's minimum
/// is unknown.
pub fn default_ptx(model: &Model, cpu: &ArchInfo) -> Option<PtxVersion> {
    Some(model.settings.baseline.raise(cpu.min_ptx?))
}
