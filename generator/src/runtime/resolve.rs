//! The resolver: holds an arch against a toolkit, driver, LLVM, GPU and PTX version.

use super::*;

/// The limits that a build must meet. Each is optional: start from `Query::default()`.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Query<'a> {
    ptx: Option<PtxVersion>,
    features: &'a [FeatureFlag],
    cuda: Option<CudaVersion>,
    driver: Option<DriverVersion>,
    llvm: Option<u16>,
    gpu: Option<Arch>,
}

impl<'a> Query<'a> {
    /// The PTX version to emit.
    pub fn ptx(self, ptx: impl Into<Option<PtxVersion>>) -> Self {
        Query { ptx: ptx.into(), ..self }
    }

    /// rustc's or llc's feature list. Of two flags for one feature, the later counts.
    pub fn features(self, features: &'a [FeatureFlag]) -> Self {
        Query { features, ..self }
    }

    /// The toolkit whose ptxas assembles the PTX.
    pub fn cuda(self, cuda: impl Into<Option<CudaVersion>>) -> Self {
        Query { cuda: cuda.into(), ..self }
    }

    /// The driver that compiles the PTX at load time.
    pub fn driver(self, driver: impl Into<Option<DriverVersion>>) -> Self {
        Query { driver: driver.into(), ..self }
    }

    /// The major version of the LLVM that emits the PTX.
    pub fn llvm(self, major: impl Into<Option<u16>>) -> Self {
        Query { llvm: major.into(), ..self }
    }

    /// The device that the code must run on.
    pub fn gpu(self, gpu: impl Into<Option<Arch>>) -> Self {
        Query { gpu: gpu.into().map(Arch::plain), ..self }
    }

    fn flags(&self) -> impl Iterator<Item = FeatureFlag> + 'a {
        let flags = self.features;
        let last = move |(i, flag): &(usize, FeatureFlag)| {
            flags.iter().skip(i + 1).all(|later| later.feature != flag.feature)
        };
        flags.iter().copied().enumerate().filter(last).map(|(_, flag)| flag)
    }

    /// Of several PTX features, LLVM takes the newest.
    fn chosen_ptx(&self) -> Option<PtxVersion> {
        let enabled = self.flags().filter_map(|flag| match flag.feature {
            Feature::Ptx(version) if flag.enabled => Some(version),
            _ => None,
        });
        self.ptx.or(enabled.max())
    }
}

/// An arch held against a [`Query`]. `None` is unknown. Check [`Target::is_ok`] before use.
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
    problems: [Option<Why>; 7],
}

impl Target {
    /// Whether it meets every limit.
    pub fn is_ok(&self) -> bool {
        self.problems().next().is_none()
    }

    /// Each reason why it does not. What the tables cannot tell is a problem of kind `unknown`.
    pub fn problems(&self) -> impl Iterator<Item = Reason> {
        self.problems.into_iter().flatten().map(Reason)
    }
}

impl Table {
    /// Holds `arch` against the limits.
    pub fn resolve(&self, arch: Arch, query: &Query<'_>) -> Target {
        let info = self.arch(arch);
        let min_ptx = info.and_then(|info| info.min_ptx);
        let ptx = query.chosen_ptx().or(min_ptx);
        // A version that is too old is its own problem, and asks nothing of the other tools.
        let ptx_info = ptx.max(min_ptx).and_then(|version| self.ptx(version));
        let min_cuda = info.and_then(|info| {
            Some(info.min_cuda?.max(ptx_info.map_or(info.min_cuda, |ptx| ptx.min_cuda)?))
        });
        let has_ptx = |major: &u16| ptx_info.is_none_or(|ptx| ptx.llvm.contains(major));
        let problems = match info {
            None => [Some(Why::NoSuch(Subject::Arch(arch))), None, None, None, None, None, None],
            Some(info) => [
                query.chosen_ptx().and_then(|chosen| self.check_ptx(info, chosen)),
                query.flags().find_map(|flag| self.check_flag(arch, ptx, flag)),
                query.cuda.and_then(|cuda| self.check_cuda(info, ptx_info, cuda, query.gpu)),
                query
                    .cuda
                    .zip(query.gpu)
                    .and_then(|(cuda, gpu)| self.check_cuda_for_gpu(cuda, gpu)),
                query.driver.and_then(|driver| self.check_driver(info, ptx_info, driver)),
                query.llvm.and_then(|major| self.check_llvm(info, ptx_info, major)),
                query.gpu.and_then(|gpu| self.check_gpu(arch, gpu)),
            ],
        };
        Target {
            arch,
            ptx,
            min_ptx,
            max_ptx: self.max_ptx(query),
            min_cuda,
            min_driver: min_cuda.and_then(|cuda| self.cuda(cuda)?.driver),
            min_llvm: info.and_then(|info| info.llvm.iter().copied().find(has_ptx)),
            problems,
        }
    }

    /// The newest plain arch that meets the limits; a Tegra arch only for that very GPU. If none
    /// does, the oldest with the fewest problems. `None` only for an empty table.
    pub fn pick(&self, query: &Query<'_>) -> Option<Target> {
        let targets = || self.candidates(query.gpu).map(|arch| self.resolve(arch, query));
        let best = targets().filter(Target::is_ok).max_by_key(|target| target.arch);
        best.or_else(|| targets().min_by_key(|target| target.problems().count()))
    }

    fn candidates(&self, gpu: Option<Arch>) -> impl Iterator<Item = Arch> {
        let fits = move |info: &&ArchInfo| {
            let this_gpu = gpu.is_some_and(|gpu| gpu == info.arch || Some(gpu) == info.renamed_to);
            info.arch.suffix == Suffix::Plain && (!info.tegra || this_gpu)
        };
        self.archs.iter().filter(fits).map(|info| info.arch)
    }

    /// What was assumed about limits that the tables do not have. None of it is a failure.
    pub fn warnings(&self, query: &Query<'_>) -> impl Iterator<Item = Reason> {
        let cuda = query.cuda.and_then(|given| {
            let known = self.cuda(given)?.version;
            (known != given).then_some(Why::CountsAs(Subject::Cuda(given), Subject::Cuda(known)))
        });
        let driver = query.driver.and_then(|given| {
            let last = self.cuda.iter().rev().find_map(|info| info.driver)?;
            (!last.is_at_least(given))
                .then_some(Why::CountsAs(Subject::Driver(given), Subject::Driver(last)))
        });
        let llvm = query.llvm.and_then(|given| {
            let last = *self.llvm.last()?;
            (given > last).then_some(Why::CountsAs(Subject::Llvm(given), Subject::Llvm(last)))
        });
        let gpu = query.gpu.and_then(|gpu| match self.arch(gpu) {
            None => Some(Why::UnknownGpu(gpu)),
            Some(info) => {
                let (have, needs, cuda) = (query.driver?, info.min_driver?, info.min_cuda?);
                let subject = Subject::Gpu(gpu);
                (!have.is_at_least(needs)).then_some(Why::DriverTooOld {
                    subject,
                    have,
                    cuda,
                    needs: Some(needs),
                })
            }
        });
        [cuda, driver, llvm, gpu].into_iter().flatten().map(Reason)
    }

    fn known_llvm(&self, major: u16) -> Option<u16> {
        Some(major.min(*self.llvm.last()?)).filter(|major| self.llvm.contains(major))
    }

    fn max_ptx(&self, query: &Query<'_>) -> Option<PtxVersion> {
        let mut limit = self.ptx.last()?.version;
        for toolkit in
            query.cuda.map(|v| self.cuda(v)).into_iter().chain(query.driver.map(|v| self.driver(v)))
        {
            limit = limit.min(toolkit?.max_ptx);
        }
        let Some(major) = query.llvm else { return Some(limit) };
        let major = self.known_llvm(major)?;
        self.ptx
            .iter()
            .rev()
            .find(|ptx| ptx.version <= limit && ptx.llvm.contains(&major))
            .map(|ptx| ptx.version)
    }

    fn check_ptx(&self, info: &ArchInfo, have: PtxVersion) -> Option<Why> {
        match info.min_ptx {
            Some(needs) if have < needs => Some(Why::PtxTooOld { arch: info.arch, have, needs }),
            _ if self.ptx(have).is_none() => Some(Why::NoSuch(Subject::Ptx(have))),
            Some(_) => None,
            None => Some(Why::Unknown(Subject::Ptx(have), Subject::Arch(info.arch))),
        }
    }

    /// A feature must be on exactly if the module's one arch, or one PTX version, includes it.
    fn check_flag(&self, arch: Arch, ptx: Option<PtxVersion>, flag: FeatureFlag) -> Option<Why> {
        let (chosen, included) = match flag.feature {
            Feature::Arch(other) => (Subject::Arch(arch), self.includes(arch, other)),
            Feature::Ptx(other) => (Subject::Ptx(ptx?), ptx? >= other),
        };
        (included != flag.enabled).then_some(Why::Contradicts { flag, chosen })
    }

    fn check_cuda(
        &self,
        info: &ArchInfo,
        ptx: Option<&PtxInfo>,
        cuda: CudaVersion,
        gpu: Option<Arch>,
    ) -> Option<Why> {
        // For a named GPU, an arch that was dropped is still good as a `.target`.
        let arch = ArchInfo { max_cuda: info.max_cuda.filter(|_| gpu.is_none()), ..*info };
        self.check_listed(&arch, Subject::Arch(info.arch), cuda).or_else(|| {
            let (have, ptx) = (*self.cuda(cuda)?, ptx?);
            let subject = Subject::Ptx(ptx.version);
            (ptx.version > have.max_ptx).then_some(Why::CudaTooOld {
                subject,
                have,
                needs: ptx.min_cuda,
            })
        })
    }

    fn check_cuda_for_gpu(&self, cuda: CudaVersion, gpu: Arch) -> Option<Why> {
        match self.arch(gpu) {
            Some(info) => self.check_listed(info, Subject::Gpu(gpu), cuda),
            None if cuda > self.cuda.last()?.version => None,
            None => Some(Why::CudaTooOld {
                subject: Subject::Gpu(gpu),
                have: *self.cuda(cuda)?,
                needs: None,
            }),
        }
    }

    fn check_listed(&self, info: &ArchInfo, subject: Subject, cuda: CudaVersion) -> Option<Why> {
        let unknown = Some(Why::Unknown(Subject::Cuda(cuda), subject));
        let (Some(first), Some(oldest)) = (info.min_cuda, self.cuda.first()) else {
            return unknown;
        };
        match (self.cuda(cuda), info.max_cuda) {
            (None, _) if first == oldest.version => unknown,
            (have, _) if cuda < first => {
                Some(Why::CudaTooOld { subject, have: *have.unwrap_or(oldest), needs: Some(first) })
            }
            (Some(have), Some(last)) if have.version > last => {
                Some(Why::CudaTooNew { subject, have: cuda, last, renamed_to: info.renamed_to })
            }
            _ => None,
        }
    }

    fn check_driver(
        &self,
        info: &ArchInfo,
        ptx: Option<&PtxInfo>,
        have: DriverVersion,
    ) -> Option<Why> {
        let check =
            |subject: Subject, cuda: Option<CudaVersion>, needs: Option<DriverVersion>| match (
                self.driver(have),
                cuda,
            ) {
                (Some(toolkit), Some(cuda)) if toolkit.version >= cuda => None,
                (toolkit, Some(cuda)) if toolkit.is_some() || needs.is_some() => {
                    Some(Why::DriverTooOld { subject, have, cuda, needs })
                }
                _ => Some(Why::Unknown(Subject::Driver(have), subject)),
            };
        let for_arch = check(Subject::Arch(info.arch), info.min_cuda, info.min_driver);
        let newer = ptx.filter(|ptx| ptx.min_cuda.is_none() || ptx.min_cuda > info.min_cuda);
        newer
            .and_then(|ptx| check(Subject::Ptx(ptx.version), ptx.min_cuda, ptx.min_driver))
            .or(for_arch)
    }

    fn check_llvm(&self, info: &ArchInfo, ptx: Option<&PtxInfo>, have: u16) -> Option<Why> {
        let check = |subject: Subject, known_to: &'static [u16]| {
            // A release that was not read lacks at least what the next one that was read lacks.
            let next = self.llvm.iter().find(|major| **major >= have).or(self.llvm.last());
            let lacks = next.is_some_and(|next| !known_to.contains(next));
            match self.known_llvm(have) {
                Some(_) if !lacks => None,
                None if !lacks || known_to.first().is_some_and(|first| *first < have) => {
                    Some(Why::Unknown(Subject::Llvm(have), subject))
                }
                _ => Some(Why::LlvmLacks { subject, have, known_to }),
            }
        };
        check(Subject::Arch(info.arch), info.llvm)
            .or_else(|| check(Subject::Ptx(ptx?.version), ptx?.llvm))
    }

    fn check_gpu(&self, arch: Arch, gpu: Arch) -> Option<Why> {
        let instead =
            || self.candidates(Some(gpu)).filter(|other| self.runs_on(*other, gpu)).last();
        (!self.runs_on(arch, gpu)).then(|| Why::WrongGpu { arch, gpu, instead: instead() })
    }
}
