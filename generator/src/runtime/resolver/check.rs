//! Checks one architecture against a `Query`. There is a separate check for each of the query's
//! constraints, such as its CUDA toolkit, driver, LLVM version and GPU.

use crate::runtime::*;

/// The results of checking one architecture against a query. There is a field for each check, which
/// holds the problem that the check found, or `None` if it passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Problems {
    pub(crate) arch: Option<Why>,
    pub(crate) needs: Option<Why>,
    ptx: Option<Why>,
    pub(crate) features: Option<Why>,
    pub(crate) cuda: Option<Why>,
    pub(crate) cuda_for_gpu: Option<Why>,
    driver: Option<Why>,
    pub(crate) driver_for_gpu: Option<Why>,
    llvm: Option<Why>,
    pub(crate) gpu: Option<Why>,
}

/// Returns whether both problems say that a newer CUDA toolkit is needed, or both that a newer driver
/// is, and `this` needs a later version than `that` does.
fn asks_for_more(this: Option<Why>, that: Option<Why>) -> bool {
    let needs = |why: Option<Why>| Reason(why?).needs_at_least();
    match (needs(this), needs(that)) {
        (Some(Version::Cuda(a)), Some(Version::Cuda(b))) => a > b,
        (Some(Version::Driver(a)), Some(Version::Driver(b))) => a.branch > b.branch,
        _ => false,
    }
}

impl Problems {
    /// If both the architecture and the GPU need a newer CUDA toolkit, or a newer driver, keeps only
    /// the problem that names the later version. Advising the earlier version would mislead the
    /// user, because it would not be enough.
    fn without_weaker_advice(mut self) -> Problems {
        if asks_for_more(self.cuda, self.cuda_for_gpu) {
            self.cuda_for_gpu = None;
        } else if asks_for_more(self.cuda_for_gpu, self.cuda) {
            self.cuda = None;
        }
        if asks_for_more(self.driver, self.driver_for_gpu) {
            self.driver_for_gpu = None;
        } else if asks_for_more(self.driver_for_gpu, self.driver) {
            self.driver = None;
        }
        self
    }

    /// Combines `self`, the problems that a query has for every architecture, with `of_arch`, the
    /// problems of one architecture. Only the problems with the CUDA toolkit and the driver are
    /// taken from `of_arch`, and only if they need a later version than `self` does.
    pub(crate) fn raised_to(mut self, of_arch: Problems) -> Problems {
        if asks_for_more(of_arch.cuda, self.cuda.or(self.cuda_for_gpu)) {
            self.cuda = of_arch.cuda;
        }
        if asks_for_more(of_arch.driver, self.driver.or(self.driver_for_gpu)) {
            self.driver = of_arch.driver;
        }
        self.without_weaker_advice()
    }

    /// The problems, in the order in which they are reported.
    pub(crate) fn in_order(self) -> impl Iterator<Item = Why> {
        let all = [
            self.arch,
            self.needs,
            self.ptx,
            self.features,
            self.cuda,
            self.cuda_for_gpu,
            self.driver,
            self.driver_for_gpu,
            self.llvm,
            self.gpu,
        ];
        all.into_iter().flatten()
    }
}

/// The inputs for checking one architecture against one query. Each checking method returns the
/// problem that it finds, or `None` if its constraint is satisfied or the query does not set it.
pub(crate) struct Check<'c> {
    pub(crate) table: &'c Table,
    pub(crate) query: &'c Query<'c>,
    pub(crate) info: &'static ArchInfo,
    /// Whether the code being checked will be given to the driver as a cubin or as PTX.
    pub(crate) kind: CodeKind,
    /// The PTX version that the CUDA toolkit, driver and LLVM must support. `None` if the version
    /// is unknown or not in the table.
    pub(crate) ptx: Option<&'static PtxInfo>,
    /// The newest PTX version that the architecture and all the query's constraints allow.
    pub(crate) max_ptx: Option<PtxVersion>,
}

impl Check<'_> {
    pub(crate) fn problems(&self) -> Problems {
        Problems {
            arch: None,
            needs: self.needs(),
            ptx: self.chosen_ptx(),
            features: self.query.flags().find_map(|flag| self.feature(flag)),
            cuda: self.cuda(),
            cuda_for_gpu: self.cuda_for_gpu(),
            driver: self.driver(),
            driver_for_gpu: self.table.check_driver_for_gpu(self.query),
            llvm: self.llvm(),
            gpu: self.gpu(),
        }
        .without_weaker_advice()
    }

    /// Returns the target features that LLVM must support for this build: the architecture, the PTX
    /// version, and the known features that the query enables.
    pub(crate) fn features(&self) -> impl Iterator<Item = Feature> + '_ {
        let arch = Feature::Arch(self.info.arch);
        let ptx = self.ptx.map(|ptx| Feature::Ptx(ptx.version));
        let known = |feature: &Feature| self.table.releases_with(*feature).is_some();
        [arch].into_iter().chain(ptx).chain(self.query.enabled().filter(known))
    }

    fn needs(&self) -> Option<Why> {
        let arch = self.info.arch;
        let window = match self.table.window(arch, self.query) {
            Ok(window) => window,
            Err(why) => return Some(why),
        };
        // Raise the PTX version to the architecture's minimum before testing it. A version that is
        // too old for the architecture is reported by another check, and should not be blamed on an
        // instruction.
        let have = self.query.chosen_ptx().or(self.max_ptx)?;
        window.excludes(arch, have.max(self.info.min_ptx?))
    }

    fn chosen_ptx(&self) -> Option<Why> {
        let have = self.query.chosen_ptx()?;
        let arch = self.info.arch;
        match self.info.min_ptx {
            Some(needs) if have < needs => Some(Why::PtxTooOld { arch, have, needs }),
            _ if self.ptx.is_none() => Some(Why::NoSuch(Subject::Ptx(have))),
            Some(_) => self.table.renamed_in(arch, have),
            None => Some(Why::Unknown(Limit::Ptx(have), Subject::Arch(arch))),
        }
    }

    /// Returns an error if the target feature `flag` contradicts the architecture or PTX version
    /// being compiled for. A feature may be enabled only if that architecture or version includes
    /// it, and disabled only if it does not. For example, both `+sm_90` and `-sm_70` contradict
    /// `sm_80`.
    fn feature(&self, flag: FeatureFlag) -> Option<Why> {
        let (chosen, included) = match flag.feature {
            Feature::Arch(other) => {
                let arch = self.info.arch;
                (Subject::Arch(arch), self.table.includes(arch, other))
            }
            Feature::Ptx(other) => {
                let oldest = self.ptx.map(|ptx| ptx.version);
                let ptx = self.query.chosen_ptx().or(oldest)?;
                (Subject::Ptx(ptx), ptx >= other)
            }
        };
        (included != flag.enabled).then_some(Why::Contradicts { flag, chosen })
    }

    fn cuda(&self) -> Option<Why> {
        let cuda = self.query.cuda?;
        let mut info = *self.info;
        if self.query.gpu.is_some() && self.kind == CodeKind::Ptx {
            // When the query names a GPU, ptxas generates machine code for that GPU, and it still
            // accepts an architecture that it has dropped as the PTX `.target`. So ignore the
            // architecture's last toolkit.
            info.max_cuda = None;
        }
        let for_arch = self.table.toolkit_lacks(cuda, &info, Subject::Arch(info.arch));
        let for_ptx = self.ptx.and_then(|ptx| self.table.toolkit_lacks_ptx(cuda, ptx));
        if asks_for_more(for_ptx, for_arch) {
            return for_ptx;
        }
        for_arch.or(for_ptx)
    }

    fn cuda_for_gpu(&self) -> Option<Why> {
        match self.kind {
            CodeKind::Ptx => self.table.check_cuda_for_gpu(self.query),
            // To build a cubin, the CUDA toolkit needs to support only the cubin's architecture,
            // not the GPU that will run it.
            CodeKind::Cubin => None,
        }
    }

    fn driver(&self) -> Option<Why> {
        let have = self.query.driver?;
        match self.kind {
            CodeKind::Ptx => self.driver_for_ptx(have),
            CodeKind::Cubin => self.driver_for_cubin(have),
        }
    }

    /// Returns the reason why the driver `have` cannot compile this target's PTX, or `None` if it
    /// can. If the driver is too old for both the architecture and the PTX version, the reason
    /// names whichever needs the newer driver.
    fn driver_for_ptx(&self, have: Driver) -> Option<Why> {
        let first = self.info.min_cuda;
        let for_arch = self.table.driver_lacks(have, Subject::Arch(self.info.arch), first);
        match self.ptx {
            Some(ptx) if ptx.min_cuda.is_none() || ptx.min_cuda > first => {
                self.table.driver_lacks_ptx(have, ptx).or(for_arch)
            }
            _ => for_arch,
        }
    }

    fn driver_for_cubin(&self, have: Driver) -> Option<Why> {
        match self.query.cuda.or(self.first_toolkit()) {
            Some(cuda) => self.table.driver_refuses(CodeKind::Cubin, cuda, have),
            None => Some(Why::Unknown(Limit::Driver(have), Subject::Arch(self.info.arch))),
        }
    }

    fn llvm(&self) -> Option<Why> {
        let have = self.query.llvm?;
        self.features().find_map(|feature| self.table.llvm_lacks(have, feature))
    }

    fn gpu(&self) -> Option<Why> {
        let gpu = self.query.gpu?;
        let code = Code { arch: self.info.arch, kind: self.kind };
        if self.table.code_runs_on(code, gpu, self.query) {
            return None;
        }
        let runs =
            |arch: &Arch| self.table.code_runs_on(Code { arch: *arch, ..code }, gpu, self.query);
        let instead = self.table.plain_archs_for(gpu).filter(runs).last();
        Some(Why::WrongGpu { code, gpu, instead, doubt: self.table.doubt(code, gpu) })
    }

    /// Returns the oldest CUDA toolkit that supports both the architecture and the PTX version
    /// being checked.
    pub(crate) fn first_toolkit(&self) -> Option<CudaVersion> {
        let for_arch = self.info.min_cuda?;
        match self.ptx {
            Some(ptx) => Some(for_arch.max(ptx.min_cuda?)),
            None => Some(for_arch),
        }
    }

    pub(crate) fn first_llvm(&self) -> Option<u16> {
        let has = |major: u16, feature: Feature| self.table.llvm_lacks(major, feature).is_none();
        let has_all = |major: &u16| self.features().all(|feature| has(*major, feature));
        self.table.llvm.iter().copied().find(has_all)
    }
}

/// The checks of a query that do not depend on which architecture is chosen.
impl Table {
    /// Returns the problems that make `query` fail whichever architecture is chosen, such as a PTX
    /// version that its CUDA toolkit does not support.
    pub(crate) fn check_limits_alone(&self, query: &Query<'_>) -> Problems {
        let mut problems = Problems {
            needs: self.never_together(query.needs).or_else(|| self.nothing_allowed(query)),
            cuda_for_gpu: self.check_cuda_for_gpu(query),
            driver_for_gpu: self.check_driver_for_gpu(query),
            ..Problems::default()
        };
        let ptx = query.chosen_ptx().and_then(|version| self.ptx(version));
        if let (Some(version), None) = (query.chosen_ptx(), ptx) {
            problems.ptx = Some(Why::NoSuch(Subject::Ptx(version)));
        }
        if let Some(cuda) = query.cuda {
            problems.cuda = match self.cuda(cuda) {
                Some(_) => ptx.and_then(|ptx| self.toolkit_lacks_ptx(cuda, ptx)),
                None => Some(Why::NotCovered(Limit::Cuda(cuda))),
            };
        }
        if let Some(have) = query.driver {
            let not_covered = self.driver_not_covered(have);
            problems.driver = not_covered.or_else(|| self.driver_lacks_ptx(have, ptx?));
        }
        if let Some(have) = query.llvm {
            problems.llvm = match self.known_llvm(have) {
                Some(_) => ptx.and_then(|ptx| self.llvm_lacks(have, Feature::Ptx(ptx.version))),
                None => Some(Why::NotCovered(Limit::Llvm(have))),
            };
        }
        problems
    }

    /// Returns the reason why the CUDA toolkit in `query` cannot generate machine code for the GPU
    /// in `query`, or `None` if it can. If the GPU is newer than the toolkit, the reason suggests
    /// code for an older architecture that loads on the GPU, if there is any.
    fn check_cuda_for_gpu(&self, query: &Query<'_>) -> Option<Why> {
        let gpu = query.gpu?;
        let mut why = self.toolkit_lacks_gpu(query.cuda?, gpu)?;
        if let Why::CudaTooOld { instead, .. } = &mut why {
            *instead = self.code_for_gpu(gpu, query).ok();
        }
        Some(why)
    }

    /// Returns the reason why the driver in `query` does not support the GPU in `query` at all.
    fn check_driver_for_gpu(&self, query: &Query<'_>) -> Option<Why> {
        self.driver_lacks_gpu(query.gpu?, query)
    }
}
