//! Merges the releases with the CUDA facts. Every derived fact is derived here.

pub mod changes;
mod cuda;
pub mod facts;
mod order;

use std::collections::{BTreeMap, BTreeSet};

pub use self::cuda::{Cuda, Fact};
pub use self::order::{Edges, Order};
use crate::diagnostic::{Diagnostic, Result, list};
use crate::extract::Release;
use crate::runtime::{Arch, ArchInfo, CudaInfo, Feature, PtxInfo, PtxVersion, Suffix, Table};
use crate::settings::Settings;

pub struct Model {
    /// Oldest first; those of unknown version last.
    pub releases: Vec<Release>,
    pub cuda: Cuda,
    pub settings: Settings,
    pub order: Order,
    pub table: Table,
}

impl Model {
    pub fn new(
        mut releases: Vec<Release>,
        cuda: Cuda,
        settings: Settings,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Model> {
        releases.sort_by_key(|release| (release.tag.is_none(), release.tag));
        let mut features: BTreeSet<Feature> =
            cuda.archs.keys().copied().map(Feature::Arch).collect();
        features.extend(
            cuda.toolkits.values().map(|(toolkit, _)| Feature::Ptx(toolkit.max_ptx.value())),
        );
        for release in &releases {
            features.extend(release.features.keys());
            features.extend(release.aliases.keys().copied().map(Feature::Arch));
            features.extend(release.minimums.values().copied().map(Feature::Ptx));
        }
        let order = Order::derive(&features, &cuda.family, &releases, notes);
        let table = Table { archs: &[], ptx: &[], cuda: &[], llvm: majors(&releases, |_| true) };
        let mut model = Model { releases, cuda, settings, order, table };

        // The rows are leaked: the generated crate's are `'static`, and both run the same code.
        model.table.cuda = model.cuda_rows(notes).leak();
        model.table.ptx = model.ptx_rows(&features, notes).leak();
        model.table.archs = model.arch_rows(notes).leak();
        model.check_settings()?;
        Ok(model)
    }

    /// The newest release that has clang's rows.
    pub fn clang(&self) -> Option<&Release> {
        self.releases.iter().rfind(|release| !release.clang.rows.is_empty())
    }

    /// The minimum PTX of the newest release that states one.
    pub fn stated_minimum(&self, arch: Arch) -> Option<PtxVersion> {
        self.releases.iter().rev().find_map(|release| release.minimums.get(&arch).copied())
    }

    /// What it is an alias of in the newest release that has it.
    pub fn alias_of(&self, arch: Arch) -> Option<Arch> {
        self.releases
            .iter()
            .rfind(|release| release.has(Feature::Arch(arch)))?
            .aliases
            .get(&arch)
            .copied()
    }

    /// Whether any release has it, be its version known or not.
    pub fn in_llvm(&self, feature: Feature) -> bool {
        self.releases.iter().any(|release| release.has(feature))
    }

    /// The larger of the arch's minimum and its floor.
    pub fn floored_ptx(&self, info: &ArchInfo) -> Option<PtxVersion> {
        let floor = self.settings.ptx_floors.get(&info.arch).map(|(floor, _)| *floor);
        info.min_ptx.and(info.min_ptx.max(floor))
    }

    fn cuda_rows(&self, notes: &mut Vec<Diagnostic>) -> Vec<CudaInfo> {
        let clang = self.clang();
        if let Some(release) = clang {
            for version in release
                .clang
                .rows
                .keys()
                .filter(|version| !self.cuda.toolkits.contains_key(version))
            {
                let warning = Diagnostic::warning(format!(
                    "{}: clang knows CUDA {version}, and cuda.toml does not",
                    release.name
                ));
                notes.push(warning.help("`verify --ptxas PATH` prints the entry to add"));
            }
        }
        let rows = self.cuda.toolkits.iter().map(|(&version, (toolkit, _))| CudaInfo {
            version,
            max_ptx: toolkit.max_ptx.value(),
            clang_ptx: clang.and_then(|release| release.clang.choice(version)),
            driver: toolkit.driver.map(Fact::value),
        });
        rows.collect()
    }

    fn ptx_rows(&self, features: &BTreeSet<Feature>, notes: &mut Vec<Diagnostic>) -> Vec<PtxInfo> {
        let rows = features.iter().filter_map(|&feature| {
            let Feature::Ptx(version) = feature else { return None };
            let first = self
                .table
                .cuda
                .get(self.table.cuda.partition_point(|toolkit| toolkit.max_ptx < version));
            let llvm = majors(&self.releases, |release| release.has(feature));
            Some(PtxInfo {
                version,
                min_cuda: first.map(|t| t.version),
                min_driver: first.and_then(|t| t.driver),
                llvm,
            })
        });
        let rows: Vec<PtxInfo> = rows.collect();
        let unknown = list(
            rows.iter().filter(|row| row.min_cuda.is_none()).map(|row| Feature::Ptx(row.version)),
        );
        if !unknown.is_empty() {
            let warning = Diagnostic::warning(format!(
                "only LLVM knows {unknown}; the toolkit and driver are unknown"
            ));
            notes.push(warning.help(
                "add the toolkit to vendor-td/cuda.toml; `verify --ptxas PATH` prints the entry",
            ));
        }
        rows
    }

    fn arch_rows(&self, notes: &mut Vec<Diagnostic>) -> Vec<ArchInfo> {
        let mut rows = Vec::new();
        for (feature, direct) in self.order.edges(|feature| feature.arch().is_some()) {
            let Feature::Arch(arch) = feature else { continue };
            let min_ptx = self.minimum(arch, notes);
            let gpu = self.cuda.gpu(arch).unwrap_or_else(|| {
                notes.push(only_in_llvm(arch));
                Default::default()
            });
            let (min_cuda, max_cuda) = gpu.range();
            let renamed_to =
                self.cuda.renames.get(&arch.plain()).map(|new| Arch::new(new.number, arch.suffix));
            rows.push(ArchInfo {
                arch,
                min_ptx,
                min_cuda,
                max_cuda,
                min_driver: min_cuda.and_then(|first| self.table.cuda(first)?.driver),
                family: self.cuda.family.get(&arch.plain()).copied(),
                renamed_to: renamed_to.filter(|new| self.cuda.archs.contains_key(new)),
                tegra: self.cuda.tegra.contains(&arch.plain()),
                includes: direct.into_iter().filter_map(Feature::arch).collect::<Vec<_>>().leak(),
                llvm: majors(&self.releases, |release| release.has(feature)),
            });
        }
        rows
    }

    fn minimum(&self, arch: Arch, notes: &mut Vec<Diagnostic>) -> Option<PtxVersion> {
        let mut warn = |message: String| notes.push(Diagnostic::warning(message));
        let ptxas = self.cuda.gpu(arch).and_then(|gpu| gpu.min_ptx).map(Fact::value);
        if let Some(stated) = self.stated_minimum(arch) {
            let all: BTreeMap<PtxVersion, &str> = self
                .releases
                .iter()
                .filter_map(|r| Some((*r.minimums.get(&arch)?, &*r.name)))
                .collect();
            if all.len() > 1 {
                let all = list(all.iter().map(|(ptx, name)| format!("{ptx} in {name}")));
                warn(format!(
                    "the releases disagree on the minimum PTX of {arch} ({all}); the newest release's {stated} is used"
                ));
            }
            if let Some(ptxas) = ptxas.filter(|ptxas| *ptxas > stated) {
                warn(format!(
                    "LLVM's minimum PTX for {arch}, {stated}, is used, though cuda.toml says that ptxas needs {ptxas}"
                ));
            }
            return Some(stated);
        }
        if !self.in_llvm(Feature::Arch(arch)) {
            return ptxas;
        }
        // LLVM can only be asked for a version that it has: 6.0 for the 5.1 that ptxas takes for sm_70.
        let usable = ptxas.map(|ptxas| {
            self.table.ptx.iter().map(|row| row.version).find(|v| *v >= ptxas).unwrap_or(ptxas)
        });
        warn(match usable {
            Some(usable) => format!(
                "LLVM's minimum PTX for {arch} is unknown: no release states one; {usable} is used, after cuda.toml"
            ),
            None => format!(
                "the minimum PTX of {arch} is unknown: no release states one, nor does cuda.toml"
            ),
        });
        usable
    }

    fn check_settings(&self) -> Result<()> {
        let floors = self
            .settings
            .ptx_floors
            .iter()
            .map(|(arch, (ptx, place))| (*arch, *ptx, Some(place), "floor"));
        let baseline = self
            .settings
            .baseline
            .0
            .map(|(arch, ptx)| (arch, ptx, self.settings.baseline_place.as_ref(), "baseline"));
        for (arch, ptx, place, what) in floors.chain(baseline) {
            let (unknown, choices) = match (self.table.arch(arch), self.table.ptx(ptx)) {
                (None, _) => {
                    (Feature::Arch(arch), list(self.table.archs.iter().map(|info| info.arch)))
                }
                (_, None) => (
                    Feature::Ptx(ptx),
                    list(self.table.ptx.iter().map(|info| Feature::Ptx(info.version))),
                ),
                _ => continue,
            };
            let error = Diagnostic::error(format!(
                "the {what} names {unknown}, which no release or toolkit has"
            ));
            return Err(error.at(place).help(format!("the choices are {choices}")));
        }
        Ok(())
    }
}

fn majors(releases: &[Release], keep: impl Fn(&Release) -> bool) -> &'static [u16] {
    let mut majors: Vec<u16> = releases
        .iter()
        .filter(|release| keep(release))
        .filter_map(|release| Some(release.tag?.major))
        .collect();
    majors.dedup();
    majors.leak()
}

fn only_in_llvm(arch: Arch) -> Diagnostic {
    let family = match arch.suffix {
        Suffix::F => format!(", and {} to `families`", arch.plain()),
        _ => String::new(),
    };
    Diagnostic::warning(format!("only LLVM knows {arch}; its toolkits, driver and family are unknown")).help(format!(
        "add `{arch} = {{ min_ptx.published = \"X.Y\", first.published = \"X.Y\" }}` to `[archs]` in vendor-td/cuda.toml{family}"
    ))
}
