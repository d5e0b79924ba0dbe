//! The resolver's checks: one for each limit of a query.

use super::*;

/// What each check found.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Problems {
    pub(crate) arch: Option<Why>,
    ptx: Option<Why>,
    features: Option<Why>,
    cuda: Option<Why>,
    cuda_for_gpu: Option<Why>,
    driver: Option<Why>,
    llvm: Option<Why>,
    gpu: Option<Why>,
}

impl Problems {
    /// In the order in which they are reported.
    pub(crate) fn in_order(self) -> impl Iterator<Item = Why> {
        let Problems { arch, ptx, features, cuda, cuda_for_gpu, driver, llvm, gpu } = self;
        [arch, ptx, features, cuda, cuda_for_gpu, driver, llvm, gpu].into_iter().flatten()
    }
}

/// One arch under one query. Each check gives `None` if its limit is met, or was not set.
pub(crate) struct Check<'c> {
    pub(crate) table: &'c Table,
    pub(crate) query: &'c Query<'c>,
    pub(crate) info: &'static ArchInfo,
    /// The PTX version that the tools must support, if the table has it.
    pub(crate) ptx: Option<&'static PtxInfo>,
}

impl Check<'_> {
    pub(crate) fn problems(&self) -> Problems {
        Problems {
            arch: None,
            ptx: self.chosen_ptx(),
            features: self.query.flags().find_map(|flag| self.feature(flag)),
            cuda: self.cuda(),
            cuda_for_gpu: self.cuda_for_gpu(),
            driver: self.driver(),
            llvm: self.llvm(),
            gpu: self.gpu(),
        }
    }

    fn chosen_ptx(&self) -> Option<Why> {
        let have = self.query.chosen_ptx()?;
        let arch = self.info.arch;
        match self.info.min_ptx {
            Some(needs) if have < needs => Some(Why::PtxTooOld { arch, have, needs }),
            _ if self.table.ptx(have).is_none() => Some(Why::NoSuch(Subject::Ptx(have))),
            Some(_) => None,
            None => Some(Why::Unknown(Subject::Ptx(have), Subject::Arch(arch))),
        }
    }

    /// A feature must be on exactly if the module's one arch, or one PTX version, includes it.
    fn feature(&self, flag: FeatureFlag) -> Option<Why> {
        let (chosen, included) = match flag.feature {
            Feature::Arch(other) => {
                let arch = self.info.arch;
                (Subject::Arch(arch), self.table.includes(arch, other))
            }
            Feature::Ptx(other) => {
                let ptx = self.query.chosen_ptx().or(self.info.min_ptx)?;
                (Subject::Ptx(ptx), ptx >= other)
            }
        };
        (included != flag.enabled).then_some(Why::Contradicts { flag, chosen })
    }

    fn cuda(&self) -> Option<Why> {
        let cuda = self.query.cuda?;
        let mut info = *self.info;
        if self.query.gpu.is_some() {
            // For a named GPU, an arch that was dropped is still good as a `.target`.
            info.max_cuda = None;
        }
        let for_arch = self.table.toolkit_lacks(cuda, &info, Subject::Arch(info.arch));
        for_arch.or_else(|| self.cuda_for_ptx(cuda))
    }

    fn cuda_for_ptx(&self, cuda: CudaVersion) -> Option<Why> {
        let have = *self.table.cuda(cuda)?;
        let ptx = self.ptx?;
        if ptx.version <= have.max_ptx {
            return None;
        }
        Some(Why::CudaTooOld { subject: Subject::Ptx(ptx.version), have, needs: ptx.min_cuda })
    }

    fn cuda_for_gpu(&self) -> Option<Why> {
        let cuda = self.query.cuda?;
        let gpu = self.query.gpu?;
        let subject = Subject::Gpu(gpu);
        if let Some(info) = self.table.arch(gpu) {
            return self.table.toolkit_lacks(cuda, info, subject);
        }
        // A toolkit that is newer than the table may well have a GPU that the table lacks.
        if cuda > self.table.cuda.last()?.version {
            return None;
        }
        Some(Why::CudaTooOld { subject, have: *self.table.cuda(cuda)?, needs: None })
    }

    /// Of the arch and the PTX version, the one that needs the newer driver is blamed.
    fn driver(&self) -> Option<Why> {
        let info = self.info;
        let for_arch = self.driver_lacks(Subject::Arch(info.arch), info.min_cuda);
        match self.ptx {
            Some(ptx) if ptx.min_cuda.is_none() || ptx.min_cuda > info.min_cuda => {
                self.driver_lacks(Subject::Ptx(ptx.version), ptx.min_cuda).or(for_arch)
            }
            _ => for_arch,
        }
    }

    /// `first` is the toolkit that brought `subject`.
    fn driver_lacks(&self, subject: Subject, first: Option<CudaVersion>) -> Option<Why> {
        let have = self.query.driver?;
        let unknown = Why::Unknown(Subject::Driver(have), subject);
        let Some(cuda) = first else {
            return Some(unknown);
        };
        let needs = self.table.cuda(cuda).and_then(|toolkit| toolkit.driver);
        match self.table.driver(have) {
            Some(toolkit) if toolkit.version >= cuda => None,
            None if needs.is_none() => Some(unknown),
            _ => Some(Why::DriverTooOld { subject, have, cuda, needs }),
        }
    }

    fn llvm(&self) -> Option<Why> {
        let for_arch = self.llvm_lacks(Subject::Arch(self.info.arch), self.info.llvm);
        let for_ptx = self.ptx.and_then(|ptx| self.llvm_lacks(Subject::Ptx(ptx.version), ptx.llvm));
        for_arch.or(for_ptx)
    }

    /// `known_to` holds the releases that have `subject`.
    fn llvm_lacks(&self, subject: Subject, known_to: &'static [u16]) -> Option<Why> {
        let have = self.query.llvm?;
        let lacks = Why::LlvmLacks { subject, have, known_to };
        if let Some(major) = self.table.known_llvm(have) {
            return (!known_to.contains(&major)).then_some(lacks);
        }
        // A release that was not read lacks what only came after the next one that was read.
        let next = self.table.llvm.iter().find(|major| **major > have);
        let came_later = next.is_some_and(|next| known_to.iter().all(|major| major > next));
        if came_later {
            return Some(lacks);
        }
        Some(Why::Unknown(Subject::Llvm(have), subject))
    }

    fn gpu(&self) -> Option<Why> {
        let gpu = self.query.gpu?;
        let arch = self.info.arch;
        if self.table.runs_on(arch, gpu) {
            return None;
        }
        let candidates = self.table.candidates(Some(gpu));
        let instead = candidates.filter(|other| self.table.runs_on(*other, gpu)).last();
        Some(Why::WrongGpu { arch, gpu, instead })
    }
}

impl Table {
    /// Why that toolkit does not assemble for `info`, which the reason calls `subject`.
    pub(crate) fn toolkit_lacks(
        &self,
        cuda: CudaVersion,
        info: &ArchInfo,
        subject: Subject,
    ) -> Option<Why> {
        let unknown = Why::Unknown(Subject::Cuda(cuda), subject);
        let (Some(first), Some(oldest)) = (info.min_cuda, self.cuda.first()) else {
            return Some(unknown);
        };
        // The oldest toolkit of the table stands for "or earlier".
        if cuda < oldest.version && first == oldest.version {
            return Some(unknown);
        }
        let have = *self.cuda(cuda).unwrap_or(oldest);
        if cuda < first {
            return Some(Why::CudaTooOld { subject, have, needs: Some(first) });
        }
        let last = info.max_cuda?;
        if have.version <= last {
            return None;
        }
        Some(Why::CudaTooNew { subject, have: cuda, last, renamed_to: info.renamed_to })
    }
}
