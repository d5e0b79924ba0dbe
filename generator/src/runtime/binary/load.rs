//! Answers two questions about a list of cubins and PTX: which of them a given CUDA toolkit can
//! build, and which of them a given driver loads on a given GPU.

use crate::runtime::*;

impl Table {
    /// Returns each cubin or PTX in `list` that the nvcc of the CUDA toolkit `cuda` cannot build,
    /// with the reason. A single such entry makes the whole nvcc command fail.
    pub fn cannot_build<'l>(
        &'l self,
        list: &'l CodeList,
        cuda: CudaVersion,
    ) -> impl Iterator<Item = (Code, Reason)> + 'l {
        list.entries().filter_map(move |entry| {
            let why = self.nvcc_refuses_entry(entry, list, cuda)?;
            Some((entry.code, Reason(why)))
        })
    }

    /// Returns a copy of `list` with only the cubins and PTX that the CUDA toolkit `cuda` can
    /// build. [`Table::cannot_build`] reports the others.
    pub fn buildable(&self, list: &CodeList, cuda: CudaVersion) -> CodeList {
        list.filtered(|entry| self.nvcc_refuses_entry(entry, list, cuda).is_none())
    }

    fn nvcc_refuses_entry(
        &self,
        entry: GencodeEntry,
        list: &CodeList,
        cuda: CudaVersion,
    ) -> Option<Why> {
        let lacks = |arch: Arch| match self.arch(arch) {
            Some(info) => self.toolkit_lacks(cuda, info, Subject::Arch(arch)),
            None => Some(Why::NoSuch(Subject::Arch(arch))),
        };
        let arch = entry.code.arch;
        if let Some(why) = lacks(arch).or(lacks(entry.source)) {
            return Some(why);
        }
        let family = Arch::new(arch.number, Suffix::F);
        let is_plain_cubin = entry.code == Code::cubin(arch.plain());
        if is_plain_cubin && list.contains(Code::cubin(family)) && lacks(family).is_none() {
            return Some(Why::CubinsClash { plain: arch, family });
        }
        None
    }

    /// Returns the cubin or PTX in `list` that the driver loads on `gpu`. If nothing loads, the
    /// error says why, and what could be added to the list.
    ///
    /// The driver prefers a cubin to PTX, and then the newest architecture. If its choice fails to
    /// load, it does not try another entry. These are NVIDIA's published rules; they were not
    /// tested on a GPU.
    ///
    /// Only the CUDA toolkit and the driver of `query` are used. If it names no toolkit, the list
    /// is assumed to be built by the oldest toolkit that supports all its architectures.
    pub fn loads(&self, list: &CodeList, gpu: Arch, query: &Query<'_>) -> Result<Code, Reason> {
        let gpu = gpu.plain();
        if let Some(why) = self.driver_lacks_gpu(gpu, query) {
            return Err(Reason(why));
        }
        let cuda = query.cuda.or(self.first_with_all(list));
        let built = query.cuda.map_or(*list, |cuda| self.buildable(list, cuda));
        let images = built.iter().map(|code| query.image(code, cuda));
        let add = || self.code_to_add(list, gpu, query).ok();
        let why = match self.chosen_image(images, gpu, query.driver) {
            Some(image) => {
                let Some(mut why) = self.image_refusal(image, query.driver) else {
                    return Ok(image.code);
                };
                if let Why::NvccPtxTooNew { instead, .. } = &mut why {
                    *instead = add();
                }
                why
            }
            None => {
                let doubted = built.iter().filter(|code| self.doubt(*code, gpu).is_some()).last();
                let nearest = doubted.or(nearest_entry(&built, gpu));
                let doubt = doubted.and_then(|code| self.doubt(code, gpu));
                Why::NothingLoads { gpu, nearest, add: add(), doubt }
            }
        };
        Err(Reason(why))
    }

    /// Returns each GPU in the table on which a binary with the code in `list` loads, paired with
    /// the cubin or PTX that the driver picks there. A GPU that the driver in `query` does not
    /// support is omitted.
    pub fn covers<'l>(
        &'l self,
        list: &'l CodeList,
        query: &'l Query<'_>,
    ) -> impl Iterator<Item = (Arch, Code)> + 'l {
        let gpus = self.gpus().map(|info| info.arch);
        gpus.filter_map(|gpu| Some((gpu, self.loads(list, gpu, query).ok()?)))
    }

    /// Returns the cubin or PTX that should be added to `list` so that the binary loads on `gpu`,
    /// or the reason why no addition would help.
    pub(crate) fn code_to_add(
        &self,
        list: &CodeList,
        gpu: Arch,
        query: &Query<'_>,
    ) -> Result<Code, Reason> {
        let newest = self.cuda.last().map(|toolkit| toolkit.version);
        let for_gpu = self.arch(gpu).and_then(|info| info.min_cuda).or(newest);
        let cuda = query.cuda.or(self.first_with_all(list).max(for_gpu));
        self.code_for_gpu(gpu, &query.cuda(cuda))
    }

    /// Returns the best cubin or PTX for `gpu` that the CUDA toolkit in `query` can build and its
    /// driver can load. Only architectures without an `a` or `f` suffix are considered. A cubin is
    /// preferred to PTX, and then the newest architecture.
    pub(crate) fn code_for_gpu(&self, gpu: Arch, query: &Query<'_>) -> Result<Code, Reason> {
        let is_built = |arch: &Arch| match (query.cuda, self.arch(*arch)) {
            (Some(cuda), Some(info)) => {
                let lacks = self.toolkit_lacks(cuda, info, Subject::Arch(*arch));
                lacks.or(self.nvcc_lacks_needs(*arch, cuda, query)).is_none()
            }
            _ => false,
        };
        let fitting = || {
            let in_toolkit = query.cuda.map_or(gpu, |cuda| self.name_in(cuda, gpu));
            let archs = self.plain_archs_for(in_toolkit).filter(is_built);
            let codes = archs.flat_map(|arch| [Code::cubin(arch), Code::ptx(arch)]);
            codes.filter(|code| self.code_runs_on(*code, gpu, query))
        };
        let Some(best) = fitting().max_by_key(preference) else {
            let lacks = query.cuda.and_then(|cuda| self.toolkit_lacks_gpu(cuda, gpu));
            return Err(Reason(lacks.unwrap_or(Why::NoSuch(Subject::Gpu(gpu)))));
        };
        // Only the best candidate needs checking against the driver. If the driver is too old for
        // it, it is too old for the others, because PTX needs at least as new a driver as a cubin
        // from the same toolkit.
        match self
            .driver_lacks_gpu(gpu, query)
            .or(self.driver_refuses_code(best, query.cuda, query))
        {
            Some(why) => Err(Reason(why)),
            None => Ok(best),
        }
    }

    /// Returns the CUDA toolkit versions that can build every cubin and PTX in `list`, that support
    /// the instructions which `query` needs, and whose output the driver in `query` can load.
    pub(crate) fn toolkits_for<'l>(
        &'l self,
        list: &'l CodeList,
        query: &'l Query<'_>,
    ) -> impl Iterator<Item = CudaVersion> + 'l {
        self.cuda.iter().map(|toolkit| toolkit.version).filter(|cuda| {
            let loads = |code: Code| self.driver_refuses_code(code, Some(*cuda), query).is_none();
            let has_needs = |code: Code| self.nvcc_lacks_needs(code.arch, *cuda, query).is_none();
            let builds = self.cannot_build(list, *cuda).next().is_none();
            builds && list.iter().all(|code| has_needs(code) && loads(code))
        })
    }

    /// Returns the reason why the driver in `query` cannot load `code` on any GPU, or `None` if it
    /// can. `list` is the binary that `code` belongs to; it is used to estimate the CUDA toolkit if
    /// `query` names none.
    pub(crate) fn driver_refuses_entry(
        &self,
        code: Code,
        list: &CodeList,
        query: &Query<'_>,
    ) -> Option<Reason> {
        let cuda = query.cuda.or(self.first_with_all(list));
        self.driver_refuses_code(code, cuda, query).map(Reason)
    }

    /// Returns a warning if the driver in `query` can load `code` only when an old enough CUDA
    /// toolkit built it. There is no warning if `query` names the toolkit, because then the answer
    /// is certain.
    pub(crate) fn depends_on_toolkit(&self, code: Code, query: &Query<'_>) -> Option<Reason> {
        if query.cuda.is_some() {
            return None;
        }
        let have = query.driver?;
        let info = self.arch(code.arch)?;
        let loads = |cuda: &CudaVersion| self.driver_refuses(code.kind, *cuda, have).is_none();
        let with_arch =
            self.cuda.iter().map(|toolkit| toolkit.version).filter(|cuda| info.is_in(*cuda));
        if with_arch.clone().all(|cuda| loads(&cuda)) {
            return None;
        }
        let newest = with_arch.filter(loads).max()?;
        Some(Reason(Why::DependsOnToolkit { kind: code.kind, have, newest }))
    }

    /// Returns the reason why the driver in `query` does not support `gpu` at all: either the
    /// driver is older than the GPU, or it is so new that support for the GPU was removed. Returns
    /// `None` otherwise.
    pub(crate) fn driver_lacks_gpu(&self, gpu: Arch, query: &Query<'_>) -> Option<Why> {
        let dropped = self.driver_dropped(query.driver?, gpu);
        dropped.or(self.driver_before_gpu(&query.gpu(gpu)))
    }

    /// Returns an error if the driver in `query` is older than the first one that supports the GPU
    /// in `query`.
    pub(crate) fn driver_before_gpu(&self, query: &Query<'_>) -> Option<Why> {
        let gpu = self.arch(query.gpu?)?;
        let why = self.driver_lacks(query.driver?, Subject::Gpu(gpu.arch), gpu.min_cuda)?;
        matches!(why, Why::DriverTooOld { needs: Some(_), .. }).then_some(why)
    }

    /// Returns whether `code` is known to fit `gpu`, if the CUDA toolkit in `query` built it and
    /// the driver in `query` loads it. Whether that driver is new enough is a separate check.
    pub(crate) fn code_runs_on(&self, code: Code, gpu: Arch, query: &Query<'_>) -> bool {
        if let Some(Doubt::TegraBefore(first)) = self.doubt(code, gpu) {
            let driver = query.driver.map(|have| self.branch(have).map(|branch| branch.cuda));
            return query.cuda >= Some(first) && driver.is_none_or(|cuda| cuda >= Some(first));
        }
        // A new driver knows a renamed GPU only under its new name, and it is not known to load the
        // cubins of the old name.
        let branch = query.driver.and_then(|have| self.branch(have));
        let in_driver = branch.map_or(gpu, |branch| self.name_in(branch.cuda, gpu));
        match code.kind {
            CodeKind::Cubin => self.cubin_runs_on(code.arch, in_driver),
            CodeKind::Ptx => self.runs_on(code.arch, gpu),
        }
    }

    pub(crate) fn doubt(&self, code: Code, gpu: Arch) -> Option<Doubt> {
        if code.kind == CodeKind::Ptx {
            return None;
        }
        let built_for = self.arch(code.arch)?;
        let new_name = built_for.renamed_to.map(Arch::plain);
        if let Some(new) = new_name.filter(|new| gpu == *new || gpu == code.arch.plain()) {
            return Some(Doubt::Renamed(new));
        }
        let first = self.tegra_shares_from?;
        let device = self.arch(gpu)?;
        let fits = code.arch.major() == gpu.major() && self.runs_on(code.arch, gpu);
        let is_shared = device.tegra && !built_for.tegra && fits && device.is_in(first);
        is_shared.then_some(Doubt::TegraBefore(first))
    }

    fn driver_refuses_code(
        &self,
        code: Code,
        cuda: Option<CudaVersion>,
        query: &Query<'_>,
    ) -> Option<Why> {
        self.image_refusal(query.image(code, cuda), query.driver)
    }

    /// Returns the oldest CUDA toolkit that could have built `list`, which is the latest of the
    /// toolkits that introduced its architectures. Returns `None` if that is unknown for any of the
    /// architectures.
    pub(crate) fn first_with_all(&self, list: &CodeList) -> Option<CudaVersion> {
        let mut first = None;
        for code in list.iter() {
            first = first.max(Some(self.arch(code.arch)?.min_cuda?));
        }
        first
    }
}

/// A sort key for the cubins and PTX that are compatible with a GPU; the driver picks the greatest.
/// Fields are compared in order: a cubin beats PTX, then a higher architecture number wins, and
/// then `a` beats `f` beats no suffix.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Preference {
    is_cubin: bool,
    number: u16,
    specificity: u8,
}

pub(crate) fn preference(code: &Code) -> Preference {
    Preference {
        is_cubin: code.kind == CodeKind::Cubin,
        number: code.arch.number,
        specificity: specificity(code.arch.suffix),
    }
}

/// Picks the entry of `list` to mention in the error when nothing loads on `gpu`: the newest one
/// whose architecture is not newer than the GPU, or else the oldest in the list.
fn nearest_entry(list: &CodeList, gpu: Arch) -> Option<Code> {
    let below = list.iter().filter(|code| code.arch.number <= gpu.number).last();
    below.or(list.iter().next())
}
