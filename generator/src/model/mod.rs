//! Merges the releases with the CUDA facts. Every derived fact is derived here.

mod check_settings;
mod cuda;
pub mod diff;
mod drivers;
pub mod facts;
pub mod gpus;
mod instructions;
mod min_ptx;
mod order;
mod rows;
mod same_major;
pub mod settings;

use std::collections::BTreeSet;

pub use self::cuda::{Cuda, Fact};
use self::instructions::Instructions;
pub use self::order::{Edges, Order};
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

        // Each list of rows is derived from the lists before it. The rows are leaked: the generated
        // crate's are `'static`, and both run the same code.
        model.table.cuda = model.cuda_rows(notes).leak();
        model.table.ptx = model.ptx_rows(&features, notes).leak();
        model.table.archs = model.arch_rows(notes).leak();
        model.check_settings(notes)?;
        Ok(model)
    }

    /// The newest release that has clang's rows.
    pub fn clang(&self) -> Option<&Release> {
        self.releases.iter().rfind(|release| !release.clang.rows.is_empty())
    }

    /// The arch that `arch` is an alias of, in the newest release that has it.
    pub fn alias_of(&self, arch: Arch) -> Option<Arch> {
        let newest = self.releases.iter().rfind(|release| release.has(Feature::Arch(arch)))?;
        newest.aliases.get(&arch).copied()
    }

    /// Whether any release has `feature` as a feature. An alias is a CPU name, but no feature.
    pub fn is_llvm_feature(&self, feature: Feature) -> bool {
        self.releases.iter().any(|release| release.features.contains_key(&feature))
    }

    /// Whether any release has `feature`, also as an alias, be the release's version known or not.
    pub fn in_llvm(&self, feature: Feature) -> bool {
        self.releases.iter().any(|release| release.has(feature))
    }
}

/// Every arch and PTX version that a release or a toolkit names.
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
