//! What rustc's table and target should say, by the model.

use std::collections::BTreeSet;

use crate::model::{Edges, Model};
use crate::runtime::{Arch, ArchInfo, Feature, PtxVersion};

/// The direct implications among `features`, in a table that has rows for the features `in_table`.
///
/// Where the table has both names of a renamed GPU, no other GPU's arch implies the old name. LLVM
/// makes that an alias of the new one, so sm_103 would turn on sm_110 by way of sm_101.
pub fn implications(
    model: &Model,
    features: &BTreeSet<Feature>,
    in_table: &BTreeSet<Feature>,
) -> Edges {
    let is_old_name = |feature: Feature| {
        let new = feature.arch().and_then(|arch| model.cuda.renames.get(&arch.plain()));
        new.is_some_and(|new| in_table.contains(&Feature::Arch(*new)))
    };
    let mut edges = model.order.edges(|feature| features.contains(&feature));
    edges.extend(model.order.edges(|feature| features.contains(&feature) && !is_old_name(feature)));
    edges
}

/// What `-Ctarget-cpu` can name.
pub fn supported_cpus(model: &Model) -> impl Iterator<Item = &'static ArchInfo> {
    cpus(model).filter(|info| model.settings.baseline.keeps(Feature::Arch(info.arch)))
}

/// The CPUs that LLVM has below the baseline.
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

/// The version that rustc emits for a CPU by default. It is never below the baseline's.
pub fn default_ptx(model: &Model, cpu: &ArchInfo) -> Option<PtxVersion> {
    Some(model.settings.baseline.raise(cpu.min_ptx?))
}
