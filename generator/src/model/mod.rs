//! Builds the `Model`, which merges the facts read from LLVM releases with the facts about CUDA
//! toolkits and drivers in `cuda.toml`. Facts that depend on both, such as the minimum PTX version
//! of an architecture, are computed here.

mod check_settings;
mod cuda;
pub mod diff;
mod drivers;
pub mod facts;
pub mod gpus;
mod instructions;
mod min_ptx;
mod order;
mod released_rustc;
mod rows;
mod same_major;
pub mod settings;
mod toolkits;

use std::collections::BTreeSet;

pub use self::cuda::{Cuda, Fact};
use self::instructions::Instructions;
pub use self::order::{Edges, Order};
pub use self::released_rustc::ReleasedRustc;
pub use self::toolkits::Toolkits;
use crate::llvm::extract::Release;
use crate::model::settings::Settings;
use crate::runtime::{Arch, Feature, Measurement, Table};
use crate::support::diagnostic::{Diagnostic, Result};

pub struct Model {
    /// The LLVM releases, oldest first; releases of unknown version come last.
    pub releases: Vec<Release>,
    pub cuda: Cuda,
    pub settings: Settings,
    pub order: Order,
    pub table: Table,
    pub instructions: Instructions,
}

impl Model {
    pub fn new(
        mut releases: Vec<Release>,
        cuda: Cuda,
        settings: Settings,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Model> {
        releases.sort_by_key(|release| (release.tag.is_none(), release.tag));
        same_major::warn_of_differences(&releases, notes);
        let features = all_features(&releases, &cuda);
        let order = Order::derive(&features, &cuda.family, &releases, notes);
        let table = Table {
            archs: &[],
            ptx: &[],
            cuda: &[],
            drivers: cuda.drivers.branches.clone().leak(),
            jetson_drivers: cuda.drivers.jetson.clone().leak(),
            tegra_shares_from: cuda.drivers.tegra_shares_from,
            windows_cubin_drivers: cuda.drivers.for_windows_cubins.clone().leak(),
            llvm: rows::majors(&releases),
            instructions: &[],
            measured: Measurement::default(),
            rustc_baseline: settings.baseline.0,
        };
        let instructions = Instructions::default();
        let mut model = Model { releases, cuda, settings, order, table, instructions };

        // The order matters: the PTX rows are computed from the CUDA rows, and the architecture
        // rows from both. The vectors are leaked because `Table` holds `'static` slices: the same
        // type is used for the constant tables of the generated crate.
        model.table.cuda = model.cuda_rows(notes).leak();
        model.table.ptx = model.ptx_rows(&features, notes).leak();
        model.table.archs = model.arch_rows(notes).leak();
        model.check_settings(notes)?;
        Ok(model)
    }

    /// Returns the newest LLVM release for which clang's mapping from CUDA toolkit versions to PTX
    /// versions is known.
    pub fn clang(&self) -> Option<&Release> {
        self.releases.iter().rfind(|release| !release.clang.rows.is_empty())
    }

    /// If LLVM defines the CPU name `arch` as an alias of another architecture, returns that other
    /// architecture. Only the newest LLVM release that knows `arch` is consulted.
    pub fn alias_of(&self, arch: Arch) -> Option<Arch> {
        let newest = self.releases.iter().rfind(|release| release.has(Feature::Arch(arch)))?;
        newest.aliases.get(&arch).copied()
    }

    /// The arch that the newest release by default writes as the `.target` of the CPU `arch`.
    /// `None` if it writes `arch` itself, or if that is unknown.
    pub fn default_target(&self, arch: Arch) -> Option<Arch> {
        self.releases.last()?.default_targets.get(&arch).copied()
    }

    /// Returns whether any loaded LLVM release defines `feature` as a subtarget feature. An
    /// architecture that exists only as an alias of another CPU name does not count.
    pub fn is_llvm_feature(&self, feature: Feature) -> bool {
        self.releases.iter().any(|release| release.features.contains_key(&feature))
    }

    /// Returns whether any loaded LLVM release knows `feature`, either as a subtarget feature or as
    /// a CPU alias. Releases whose version number is unknown count too.
    pub fn in_llvm(&self, feature: Feature) -> bool {
        self.releases.iter().any(|release| release.has(feature))
    }
}

/// Collects every architecture and PTX version that is mentioned by one of the LLVM `releases` or
/// by `cuda.toml`.
fn all_features(releases: &[Release], cuda: &Cuda) -> BTreeSet<Feature> {
    let mut features = BTreeSet::new();
    features.extend(cuda.archs.keys().copied().map(Feature::Arch));
    for (toolkit, _) in cuda.toolkits.values() {
        features.insert(Feature::Ptx(toolkit.max_ptx.value()));
    }
    for release in releases {
        features.extend(release.features.keys());
        features.extend(release.aliases.keys().copied().map(Feature::Arch));
        features.extend(release.minimums.values().copied().map(Feature::Ptx));
    }
    features
}
