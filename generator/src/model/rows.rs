//! Builds the rows of the lookup `Table`: one for each CUDA toolkit, PTX version and architecture.
//! Warns when LLVM knows a toolkit, PTX version or architecture that is missing from `cuda.toml`.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Fact, Model};
use crate::llvm::extract::Release;
use crate::runtime::{Arch, ArchInfo, CudaInfo, DriverVersion, Feature, PtxInfo, PtxVersion};
use crate::support::diagnostic::{Diagnostic, list};

impl Model {
    pub(super) fn cuda_rows(&self, notes: &mut Vec<Diagnostic>) -> Vec<CudaInfo> {
        let clang = self.clang();
        if let Some(release) = clang {
            self.warn_of_toolkits_only_in_clang(release, notes);
        }
        let rows = self.cuda.toolkits.iter().map(|(&version, (toolkit, _))| {
            let driver = toolkit.driver.map(Fact::value);
            let shipped_branch = driver.map(|driver| DriverVersion::of_branch(driver.branch));
            let for_major = self.cuda.drivers.for_cubins.get(&version.major).copied();
            CudaInfo {
                version,
                max_ptx: toolkit.max_ptx.value(),
                clang_ptx: clang.and_then(|release| release.clang.choice(version)),
                driver,
                cubin_driver: for_major.or(shipped_branch),
            }
        });
        rows.collect()
    }

    fn warn_of_toolkits_only_in_clang(&self, release: &Release, notes: &mut Vec<Diagnostic>) {
        for version in release.clang.rows.keys() {
            if !self.cuda.toolkits.contains_key(version) {
                let name = &release.name;
                let message = format!("{name}: clang knows CUDA {version}, and cuda.toml does not");
                let help = "`verify --ptxas PATH` prints the entry to add";
                let warning = Diagnostic::warning(message).help(help);
                notes.push(warning.about("toolkit only in clang", format!("CUDA {version}")));
            }
        }
    }

    pub(super) fn ptx_rows(
        &self,
        features: &BTreeSet<Feature>,
        notes: &mut Vec<Diagnostic>,
    ) -> Vec<PtxInfo> {
        let mut rows = Vec::new();
        let mut only_in_llvm: Vec<Feature> = Vec::new();
        for &feature in features {
            let Feature::Ptx(version) = feature else { continue };
            let row = self.ptx_row(version);
            if row.min_cuda.is_none() {
                only_in_llvm.push(feature);
            }
            rows.push(row);
        }
        if !only_in_llvm.is_empty() {
            let versions = list(only_in_llvm);
            let message = format!("only LLVM knows {versions}; the toolkit and driver are unknown");
            let help =
                "add the toolkit to vendor-td/cuda.toml; `verify --ptxas PATH` prints the entry";
            notes.push(Diagnostic::warning(message).help(help));
        }
        rows
    }

    fn ptx_row(&self, version: PtxVersion) -> PtxInfo {
        let first_toolkit = self.table.cuda.iter().find(|toolkit| toolkit.max_ptx >= version);
        PtxInfo {
            version,
            min_cuda: first_toolkit.map(|toolkit| toolkit.version),
            min_driver: first_toolkit.and_then(|toolkit| toolkit.driver),
            llvm: self.majors_with(Feature::Ptx(version)),
        }
    }

    pub(super) fn arch_rows(&self, notes: &mut Vec<Diagnostic>) -> Vec<ArchInfo> {
        let mut rows = Vec::new();
        for (feature, direct) in self.order.edges(|feature| feature.arch().is_some()) {
            let Feature::Arch(arch) = feature else { continue };
            let includes: Vec<Arch> = direct.into_iter().filter_map(Feature::arch).collect();
            let mut warnings: Vec<Diagnostic> = Vec::new();
            rows.push(self.arch_row(arch, includes, &mut warnings));
            // Drop the warnings about an architecture that is older than the oldest one rustc
            // supports (the baseline), because they need no action.
            if self.settings.baseline.keeps(feature) {
                notes.append(&mut warnings);
            }
        }
        rows
    }

    fn arch_row(&self, arch: Arch, includes: Vec<Arch>, notes: &mut Vec<Diagnostic>) -> ArchInfo {
        let min_ptx = self.minimum(arch, notes);
        let gpu = self.cuda.gpu(arch);
        if gpu.is_none() {
            notes.push(arch_only_in_llvm(arch));
        }
        let gpu = gpu.unwrap_or_default();
        let first_toolkit = gpu.first().and_then(|first| self.table.cuda(first));
        ArchInfo {
            arch,
            min_ptx,
            min_cuda: gpu.first(),
            max_cuda: gpu.last(),
            min_driver: first_toolkit.and_then(|toolkit| toolkit.driver),
            last_driver: self.cuda.drivers.last.get(&arch.plain()).copied(),
            family: self.cuda.family.get(&arch.plain()).copied(),
            renamed_to: self.renamed_to(arch),
            tegra: self.cuda.tegra.contains(&arch.plain()),
            includes: includes.leak(),
            llvm: self.majors_with(Feature::Arch(arch)),
        }
    }

    /// Returns the name that later CUDA toolkits use for `arch`, if NVIDIA renamed its GPU:
    /// `sm_101` became `sm_110`. The suffix is kept (`sm_101a` gives `sm_110a`), provided that the
    /// resulting architecture exists.
    fn renamed_to(&self, arch: Arch) -> Option<Arch> {
        let new_gpu = self.cuda.renames.get(&arch.plain())?;
        let new = Arch::new(new_gpu.number, arch.suffix);
        self.cuda.archs.contains_key(&new).then_some(new)
    }

    fn majors_with(&self, feature: Feature) -> &'static [u16] {
        majors(self.releases.iter().filter(|release| release.has(feature)))
    }
}

/// Returns the distinct LLVM major versions of `releases`, which must be sorted by version.
/// Releases of unknown version are skipped.
pub(super) fn majors<'r>(releases: impl IntoIterator<Item = &'r Release>) -> &'static [u16] {
    let tags = releases.into_iter().filter_map(|release| release.tag);
    let majors: Vec<u16> = tags.map(|tag| tag.major).dedup().collect();
    majors.leak()
}

fn arch_only_in_llvm(arch: Arch) -> Diagnostic {
    let message = format!("only LLVM knows {arch}; its toolkits, driver and family are unknown");
    let entry = format!("{arch} = {{ min_ptx.published = \"X.Y\", first.published = \"X.Y\" }}");
    let help = format!(
        "add `{entry}` to `[archs]` in vendor-td/cuda.toml, and the GPU of an `f` arch to `families`"
    );
    Diagnostic::warning(message).help(help).about("arch only in LLVM", arch)
}
