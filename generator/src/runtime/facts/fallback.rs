//! Chooses the architecture to compile for, given a GPU and a CUDA toolkit. If the toolkit is too
//! old to know the GPU, the choice falls back to an older architecture whose PTX runs on it.

use crate::runtime::*;

impl Table {
    /// Returns the newest architecture without a suffix that the CUDA toolkit `cuda` can compile
    /// for and whose PTX runs on `gpu`. The GPU and the toolkit may be newer than the table. A
    /// Tegra architecture is chosen only if `gpu` is that Tegra GPU.
    ///
    /// For example, CUDA 12.4 has no `sm_120`, so for that GPU the result is `sm_90`, which must be
    /// shipped as PTX. If the toolkit knows the GPU under a new number, that number is used:
    /// `sm_101` gives `sm_110` in CUDA 13.0.
    ///
    /// Returns `None` if the toolkit no longer supports the GPU, or is older than every toolkit in
    /// the table.
    pub fn best_arch(&self, gpu: Arch, cuda: CudaVersion) -> Option<Arch> {
        let gpu = self.name_in(cuda, gpu.plain());
        let works = |arch: &Arch| self.toolkit_has(cuda, *arch) && self.runs_on(*arch, gpu);
        self.plain_archs_for(gpu).filter(works).last()
    }

    /// Returns the family-specific architecture of `gpu`, such as `sm_100f` for `sm_100`, if the
    /// CUDA toolkit `cuda` supports it. Otherwise returns the result of [`Table::best_arch`].
    pub fn family_arch(&self, gpu: Arch, cuda: CudaVersion) -> Option<Arch> {
        self.variant_or_best(Arch::new(gpu.number, Suffix::F), cuda)
    }

    /// Returns the architecture-specific variant of `gpu`, such as `sm_90a` for `sm_90`, if the
    /// CUDA toolkit `cuda` supports it. Otherwise returns the result of [`Table::best_arch`].
    pub fn specific_arch(&self, gpu: Arch, cuda: CudaVersion) -> Option<Arch> {
        self.variant_or_best(Arch::new(gpu.number, Suffix::A), cuda)
    }

    fn variant_or_best(&self, variant: Arch, cuda: CudaVersion) -> Option<Arch> {
        let variant = self.name_in(cuda, variant);
        if self.toolkit_has(cuda, variant) {
            return Some(variant);
        }
        self.best_arch(variant.plain(), cuda)
    }

    /// Returns the name that the CUDA toolkit `cuda` uses for `arch`. This is `arch` itself unless
    /// NVIDIA had renamed it by then: `sm_101` is called `sm_110` from CUDA 13.0 on.
    pub(crate) fn name_in(&self, cuda: CudaVersion, arch: Arch) -> Arch {
        match (self.cuda(cuda), self.arch(arch)) {
            (Some(toolkit), Some(info)) if info.max_cuda < Some(toolkit.version) => {
                info.renamed_to.unwrap_or(arch)
            }
            _ => arch,
        }
    }

    /// Returns whether the table says that the CUDA toolkit `cuda` can compile for `arch`. Returns
    /// `false` if that is unknown.
    pub(crate) fn toolkit_has(&self, cuda: CudaVersion, arch: Arch) -> bool {
        match (self.cuda(cuda), self.arch(arch)) {
            (Some(toolkit), Some(info)) => info.is_in(toolkit.version),
            _ => false,
        }
    }
}
