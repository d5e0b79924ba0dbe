//! The resolver: the versions that an arch can be built with, and the best arch for some limits.

use super::*;

/// An arch checked against a [`Query`]. `None` is unknown. Check [`Target::is_ok`] before use.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[must_use]
pub struct Target {
    /// The architecture.
    pub arch: Arch,
    /// The PTX version that was chosen, or else `min_ptx`.
    pub ptx: Option<PtxVersion>,
    /// The oldest PTX version for the arch.
    pub min_ptx: Option<PtxVersion>,
    /// The newest PTX version that the toolkit, driver and LLVM all allow.
    pub max_ptx: Option<PtxVersion>,
    /// The first toolkit that has both `arch` and `ptx`.
    pub min_cuda: Option<CudaVersion>,
    /// The Linux driver that shipped with `min_cuda`.
    pub min_driver: Option<DriverVersion>,
    /// The first of [`Table::llvm`] that has both `arch` and `ptx`; `None` if none has.
    pub min_llvm: Option<u16>,
    problems: Problems,
}

impl Target {
    /// Whether it meets every limit.
    pub fn is_ok(&self) -> bool {
        self.problems().next().is_none()
    }

    /// Each reason why it does not. What the tables cannot tell is a problem of kind `unknown`.
    pub fn problems(&self) -> impl Iterator<Item = Reason> {
        self.problems.in_order().map(Reason)
    }
}

/// Archs that cannot be linked into one module. It displays a sentence.
pub(crate) struct NoCommonArch<'a> {
    archs: &'a [Arch],
    without_suffixes: Option<Arch>,
}

impl fmt::Display for NoCommonArch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("no arch includes all of ")?;
        for arch in self.archs {
            write!(f, "{arch}, ")?;
        }
        f.write_str("so they cannot share a module")?;
        if let Some(arch) = self.without_suffixes {
            write!(f, "; without their suffixes they combine to {arch}")?;
        }
        Ok(())
    }
}

impl Table {
    /// Checks `arch` against the limits.
    pub fn resolve(&self, arch: Arch, query: &Query<'_>) -> Target {
        let mut target = Target {
            arch,
            ptx: query.chosen_ptx(),
            min_ptx: None,
            max_ptx: self.max_ptx(query),
            min_cuda: None,
            min_driver: None,
            min_llvm: None,
            problems: Problems::default(),
        };
        let Some(info) = self.arch(arch) else {
            target.problems.arch = Some(Why::NoSuch(Subject::Arch(arch)));
            return target;
        };
        target.min_ptx = info.min_ptx;
        target.ptx = target.ptx.or(target.min_ptx);

        // A version that is too old is its own problem, and asks nothing of the other tools.
        let version = target.ptx.max(target.min_ptx);
        let ptx = version.and_then(|version| self.ptx(version));
        target.min_cuda = first_toolkit(info, ptx);
        target.min_driver = target.min_cuda.and_then(|cuda| self.cuda(cuda)?.driver);
        target.min_llvm = first_llvm(info, ptx);
        target.problems = Check { table: self, query, info, ptx }.problems();
        target
    }

    /// The limits of a module apply to the least arch that includes all the crates in it.
    pub(crate) fn resolve_mix<'a>(
        &self,
        archs: &'a [Arch],
        query: &Query<'_>,
    ) -> Result<Target, NoCommonArch<'a>> {
        if let Some(combined) = self.combine(archs) {
            return Ok(self.resolve(combined, query));
        }
        let plain = || archs.iter().map(|arch| arch.plain());
        let includes_the_rest = |top: &Arch| plain().all(|other| self.includes(*top, other));
        Err(NoCommonArch { archs, without_suffixes: plain().find(includes_the_rest) })
    }

    /// The newest plain arch that meets the limits; a Tegra arch only for that very GPU. If none
    /// does, the oldest with the fewest problems. `None` only for an empty table.
    pub fn pick(&self, query: &Query<'_>) -> Option<Target> {
        let targets = || self.candidates(query.gpu).map(|arch| self.resolve(arch, query));
        let best = targets().filter(Target::is_ok).max_by_key(|target| target.arch);
        best.or_else(|| targets().min_by_key(|target| target.problems().count()))
    }

    /// The archs that [`Table::pick`] chooses among, oldest first.
    pub(crate) fn candidates(&self, gpu: Option<Arch>) -> impl Iterator<Item = Arch> {
        let fits = move |info: &&ArchInfo| {
            let this_gpu = gpu.is_some_and(|gpu| gpu == info.arch || Some(gpu) == info.renamed_to);
            info.arch.suffix == Suffix::Plain && (!info.tegra || this_gpu)
        };
        self.archs.iter().filter(fits).map(|info| info.arch)
    }

    fn max_ptx(&self, query: &Query<'_>) -> Option<PtxVersion> {
        let mut limit = self.ptx.last()?.version;
        if let Some(cuda) = query.cuda {
            limit = limit.min(self.cuda(cuda)?.max_ptx);
        }
        if let Some(driver) = query.driver {
            limit = limit.min(self.driver(driver)?.max_ptx);
        }
        if let Some(major) = query.llvm {
            let major = self.known_llvm(major)?;
            let mut in_llvm = self.ptx.iter().filter(|ptx| ptx.llvm.contains(&major));
            limit = in_llvm.rfind(|ptx| ptx.version <= limit)?.version;
        }
        Some(limit)
    }
}

fn first_toolkit(arch: &ArchInfo, ptx: Option<&PtxInfo>) -> Option<CudaVersion> {
    let for_arch = arch.min_cuda?;
    match ptx {
        Some(ptx) => Some(for_arch.max(ptx.min_cuda?)),
        None => Some(for_arch),
    }
}

fn first_llvm(arch: &ArchInfo, ptx: Option<&PtxInfo>) -> Option<u16> {
    let has_ptx = |major: &u16| ptx.is_none_or(|ptx| ptx.llvm.contains(major));
    arch.llvm.iter().copied().find(has_ptx)
}
