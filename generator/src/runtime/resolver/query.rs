//! The `Query` type, which holds the constraints for choosing or checking an architecture: the GPU,
//! CUDA toolkit, driver, LLVM version, PTX version, target features and required instructions.

use crate::runtime::*;

/// The constraints that a build must satisfy, such as the GPU, CUDA toolkit and driver. All are
/// optional: start from `Query::default()` and call the setters that apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct Query<'a> {
    pub(crate) ptx: Option<PtxVersion>,
    pub(crate) features: &'a [FeatureFlag],
    pub(crate) cuda: Option<CudaVersion>,
    pub(crate) driver: Option<Driver>,
    pub(crate) llvm: Option<u16>,
    pub(crate) gpu: Option<Arch>,
    pub(crate) needs: &'a [Instruction],
    /// If set, only these archs may be used, each at the given PTX versions. This is for a
    /// requirement that the table does not describe, such as a call of an LLVM intrinsic.
    pub(crate) allowed: Option<&'a [(Arch, Support)]>,
    /// Whether nvcc compresses the cubins and PTX with zstd, which older drivers cannot decompress.
    pub(crate) is_zstd: bool,
}

impl<'a> Query<'a> {
    /// Sets the PTX version to emit.
    pub fn ptx(self, ptx: impl Into<Option<PtxVersion>>) -> Self {
        Query { ptx: ptx.into(), ..self }
    }

    /// Sets the target features, as they are passed to rustc or llc, such as `+ptx80`. If a feature
    /// is listed twice, the later flag wins.
    pub fn features(self, features: &'a [FeatureFlag]) -> Self {
        Query { features, ..self }
    }

    /// Sets the version of the CUDA toolkit: the one whose ptxas will assemble the PTX, or whose
    /// nvcc will build a [`CodeList`].
    pub fn cuda(self, cuda: impl Into<Option<CudaVersion>>) -> Self {
        Query { cuda: cuda.into(), ..self }
    }

    /// Sets the driver that compiles the PTX at load time.
    pub fn driver(self, driver: impl Into<Option<DriverVersion>>) -> Self {
        self.installed_driver(driver.into().map(Driver::from))
    }

    /// Sets the driver, like [`Query::driver`], but also takes a driver that is known only by the
    /// CUDA version that it reports.
    pub fn installed_driver(self, driver: impl Into<Option<Driver>>) -> Self {
        Query { driver: driver.into(), ..self }
    }

    /// Sets the major version of the LLVM that emits the PTX.
    pub fn llvm(self, major: impl Into<Option<u16>>) -> Self {
        Query { llvm: major.into(), ..self }
    }

    /// Sets the GPU that the code must run on. An `a` or `f` suffix on the architecture is ignored.
    pub fn gpu(self, gpu: impl Into<Option<Arch>>) -> Self {
        Query { gpu: gpu.into().map(Arch::plain), ..self }
    }

    /// Sets the PTX instructions that the code uses, which the chosen architecture and PTX version
    /// must support.
    pub fn needs(self, needs: &'a [Instruction]) -> Self {
        Query { needs, ..self }
    }

    /// Describes the cubin or PTX `code` as it would be built by the CUDA toolkit `cuda`, with this
    /// query's compression setting.
    pub(crate) fn image(&self, code: Code, cuda: Option<CudaVersion>) -> Image {
        Image { is_zstd: self.is_zstd, ..Image::new(code, cuda) }
    }

    /// Returns the query's target feature flags, without those that a later flag for the same
    /// feature overrides. For `+ptx80,-ptx80`, only `-ptx80` is returned.
    pub(crate) fn flags(&self) -> impl Iterator<Item = FeatureFlag> + 'a {
        let flags = self.features;
        flags.iter().enumerate().filter_map(move |(index, flag)| {
            let mut later = flags.iter().skip(index + 1);
            let overridden = later.any(|other| other.feature == flag.feature);
            (!overridden).then_some(*flag)
        })
    }

    /// Returns the target features that are enabled once all of the query's `+` and `-` flags have
    /// been applied in order.
    pub(crate) fn enabled(&self) -> impl Iterator<Item = Feature> + 'a {
        self.flags().filter(|flag| flag.enabled).map(|flag| flag.feature)
    }

    /// Returns the PTX version that the user chose: the one set with `Query::ptx`, or else the
    /// highest enabled `ptxNN` target feature, which is the one that LLVM would use.
    pub(crate) fn chosen_ptx(&self) -> Option<PtxVersion> {
        let newest = self.enabled().filter_map(Feature::ptx).max();
        self.ptx.or(newest)
    }

    pub(crate) fn needs_an_intrinsic(&self) -> bool {
        self.needs.iter().any(|instruction| instruction.llvm.is_some())
    }
}
