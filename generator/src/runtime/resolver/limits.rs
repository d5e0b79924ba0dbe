//! Checks whether a given CUDA toolkit, driver or LLVM version supports an architecture, GPU or PTX
//! version. Each check returns the reason if it does not, and `None` if it does.

use crate::runtime::*;

impl Table {
    /// Returns the reason why the CUDA toolkit `cuda` cannot generate machine code for the
    /// architecture `info`, or `None` if it can. `subject` is how the message refers to the
    /// architecture: as an architecture or as a GPU.
    pub(crate) fn toolkit_lacks(
        &self,
        cuda: CudaVersion,
        info: &ArchInfo,
        subject: Subject,
    ) -> Option<Why> {
        let unknown = Why::Unknown(Limit::Cuda(cuda), subject);
        let Some(first) = info.min_cuda else {
            return Some(unknown);
        };
        if cuda < first && self.may_be_earlier(first) {
            return Some(unknown);
        }
        if cuda < first {
            return Some(Why::CudaTooOld { subject, needs: Some(first), instead: None });
        }
        let last = info.max_cuda?;
        if self.cuda(cuda)?.version <= last {
            return None;
        }
        Some(Why::CudaTooNew { subject, have: cuda, last, renamed_to: info.renamed_to })
    }

    /// Returns whether `first` is the oldest CUDA toolkit in the table. If it is, a feature that is
    /// recorded as first supported by `first` may also exist in earlier toolkits, about which the
    /// table has no data.
    fn may_be_earlier(&self, first: CudaVersion) -> bool {
        self.cuda.first().is_none_or(|oldest| oldest.version == first)
    }

    pub(crate) fn toolkit_lacks_ptx(&self, cuda: CudaVersion, ptx: &PtxInfo) -> Option<Why> {
        let toolkit = self.cuda(cuda)?;
        if ptx.version <= toolkit.max_ptx {
            return None;
        }
        Some(Why::CudaBeforePtx {
            ptx: ptx.version,
            needs: ptx.min_cuda,
            have: toolkit.version,
            newest: toolkit.max_ptx,
        })
    }

    /// Returns the reason why the CUDA toolkit `cuda` cannot generate machine code for `gpu`, or
    /// `None` if it can. The toolkit may know the GPU under a newer name.
    pub(crate) fn toolkit_lacks_gpu(&self, cuda: CudaVersion, gpu: Arch) -> Option<Why> {
        let gpu = self.name_in(cuda, gpu);
        let subject = Subject::Gpu(gpu);
        if let Some(info) = self.arch(gpu) {
            return self.toolkit_lacks(cuda, info, subject);
        }
        // The GPU is not in the table. If the CUDA toolkit is also newer than the table, it may
        // well support that GPU, so report no problem.
        if cuda > self.cuda.last()?.version {
            return None;
        }
        Some(Why::CudaTooOld { subject, needs: None, instead: None })
    }

    /// Returns an error if the driver `have` cannot be matched to any driver branch in the table,
    /// because it is too old or has a Jetson version number. Returns `None` if it can be matched.
    pub(crate) fn driver_not_covered(&self, have: Driver) -> Option<Why> {
        if self.branch(have).is_some() {
            return None;
        }
        if have.cuda().is_none() && have.number().is_some_and(|number| self.is_jetson(number)) {
            return Some(Why::JetsonDriver(have));
        }
        Some(Why::NotCovered(Limit::Driver(have)))
    }

    /// Returns the reason why the driver `have` does not support `subject` (an architecture, GPU or
    /// PTX version), or `None` if it does. `first` is the CUDA version that introduced `subject`,
    /// if that is known.
    pub(crate) fn driver_lacks(
        &self,
        have: Driver,
        subject: Subject,
        first: Option<CudaVersion>,
    ) -> Option<Why> {
        if let jetson @ Some(Why::JetsonDriver(_)) = self.driver_not_covered(have) {
            return jetson;
        }
        let unknown = Why::Unknown(Limit::Driver(have), subject);
        let Some(cuda) = first else {
            return Some(unknown);
        };
        let needs = self.driver_of(cuda);
        match self.branch(have) {
            Some(branch) if branch.cuda >= cuda => None,
            None if needs.is_none() || self.may_be_earlier(cuda) => Some(unknown),
            _ => Some(Why::DriverTooOld { subject, have, cuda, needs }),
        }
    }

    pub(crate) fn driver_lacks_ptx(&self, have: Driver, ptx: &PtxInfo) -> Option<Why> {
        self.driver_lacks(have, Subject::Ptx(ptx.version), self.first_to_compile(ptx))
    }

    /// Returns the CUDA version of the oldest driver that can compile the PTX version `ptx`. This
    /// can be earlier than the first CUDA toolkit with that PTX version, because a driver may be
    /// released without a toolkit.
    pub(crate) fn first_to_compile(&self, ptx: &PtxInfo) -> Option<CudaVersion> {
        let branch = self.drivers.iter().find(|branch| branch.max_ptx >= ptx.version);
        let first_driver = branch.map(|branch| branch.cuda);
        first_driver.into_iter().chain(ptx.min_cuda).min()
    }

    pub(crate) fn driver_of(&self, cuda: CudaVersion) -> Option<DriverVersion> {
        let branch = self.drivers.iter().find(|branch| branch.cuda == cuda)?;
        Some(branch.version())
    }

    pub(crate) fn driver_dropped(&self, have: Driver, gpu: Arch) -> Option<Why> {
        let last = self.arch(gpu)?.last_driver?;
        let is_later = self.branch(have)?.branch > last;
        is_later.then_some(Why::DriverTooNew { gpu, have, last })
    }

    /// Returns the reason why the driver `have` cannot load a cubin or PTX (as `kind` says) that
    /// was built by the nvcc of the CUDA toolkit `cuda`, or `None` if it can.
    pub(crate) fn driver_refuses(
        &self,
        kind: CodeKind,
        cuda: CudaVersion,
        have: Driver,
    ) -> Option<Why> {
        let Some(toolkit) = self.cuda(cuda) else {
            return Some(Why::NotCovered(Limit::Cuda(cuda)));
        };
        let Some(branch) = self.branch(have) else {
            return self.driver_not_covered(have);
        };
        // For a CUDA toolkit whose major version is newer than the table, only one thing is known:
        // it needs a driver for that major version. So every driver in the table is too old.
        let is_future_driver =
            self.drivers.last() == Some(branch) && self.unlisted_driver(have).is_some();
        if cuda.major > toolkit.version.major && !is_future_driver {
            return Some(Why::DriverBeforeToolkit { cuda, have });
        }
        match kind {
            CodeKind::Ptx if toolkit.max_ptx > branch.max_ptx => Some(Why::NvccPtxTooNew {
                cuda,
                writes: toolkit.max_ptx,
                have,
                newest: branch.max_ptx,
                needs: toolkit.driver,
                instead: None,
            }),
            CodeKind::Cubin if branch.cuda < toolkit.version => {
                let (number, needs) = self.cubin_drivers(toolkit, branch, have);
                let loads = needs.is_some_and(|oldest| number.is_at_least(oldest));
                (!loads).then_some(Why::CubinTooNew { cuda, have, needs })
            }
            _ => None,
        }
    }

    /// Returns two driver versions to compare: the version number of the installed driver `have`,
    /// and the oldest driver that can load cubins built by `toolkit`. The second is the Windows
    /// minimum if `have` has a Windows version number and that minimum is known.
    fn cubin_drivers(
        &self,
        toolkit: &CudaInfo,
        branch: &DriverInfo,
        have: Driver,
    ) -> (DriverVersion, Option<DriverVersion>) {
        let number = match have.number() {
            Some(number) if branch.has_number(number.branch) => number,
            _ => DriverVersion::of_branch(branch.branch),
        };
        let is_windows = number.branch != branch.branch;
        let mut on_windows = self.windows_cubin_drivers.iter();
        match on_windows.find(|(major, _)| *major == u16::from(toolkit.version.major)) {
            Some((_, oldest)) if is_windows => (number, Some(*oldest)),
            _ => (number, toolkit.cubin_driver),
        }
    }

    /// Returns an error if NVIDIA renamed `arch` and the PTX version `have` is too new to accept
    /// the old name. For example, `sm_101a` is called `sm_110a` after PTX 8.8.
    pub(crate) fn renamed_in(&self, arch: Arch, have: PtxVersion) -> Option<Why> {
        let last = self.last_ptx(arch)?;
        let new = self.arch(arch)?.renamed_to?;
        (have > last).then_some(Why::RenamedInPtx { arch, have, last, new })
    }

    pub(crate) fn llvm_lacks(&self, have: u16, feature: Feature) -> Option<Why> {
        let subject = Subject::from(feature);
        let Some(known_to) = self.releases_with(feature) else {
            return Some(Why::NoSuch(subject));
        };
        let lacks = Why::LlvmLacks { subject, have, known_to };
        if let Some(major) = self.known_llvm(have) {
            return (!known_to.contains(&major)).then_some(lacks);
        }
        // The table has no data for this LLVM version. But if the next newer LLVM in the table
        // still lacks the feature, and only later ones have it, then this version must lack it too.
        let next = self.llvm.iter().find(|major| **major > have);
        let came_later = next.is_some_and(|next| known_to.iter().all(|major| major > next));
        if came_later {
            return Some(lacks);
        }
        Some(Why::Unknown(Limit::Llvm(have), subject))
    }

    /// Returns the LLVM major versions that support `feature`, which may be an empty list. Returns
    /// `None` if the architecture or PTX version is not in the table at all.
    pub(crate) fn releases_with(&self, feature: Feature) -> Option<&'static [u16]> {
        match feature {
            Feature::Arch(arch) => Some(self.arch(arch)?.llvm),
            Feature::Ptx(version) => Some(self.ptx(version)?.llvm),
        }
    }
}
