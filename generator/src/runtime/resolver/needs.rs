//! Computes the range of PTX versions in which an architecture supports all the instructions that a
//! query requires (`Query::needs`).

use crate::runtime::*;

/// A lower or upper limit on the PTX version, together with the name of the instruction that
/// imposes the limit, for use in error messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bound {
    pub(crate) name: &'static str,
    pub(crate) ptx: PtxVersion,
}

/// The range of PTX versions in which one architecture supports all the instructions that a query
/// requires. An end that is `None` is unlimited.
#[derive(Clone, Copy, Default)]
pub(crate) struct Window {
    oldest: Option<Bound>,
    newest: Option<Bound>,
}

impl Window {
    pub(crate) fn oldest(self) -> Option<PtxVersion> {
        self.oldest.map(|bound| bound.ptx)
    }

    pub(crate) fn newest(self) -> Option<PtxVersion> {
        self.newest.map(|bound| bound.ptx)
    }

    fn narrow(&mut self, name: &'static str, support: Support) {
        if self.oldest() < Some(support.oldest) {
            self.oldest = Some(Bound { name, ptx: support.oldest });
        }
        let Some(ptx) = support.newest else { return };
        if self.newest().is_none_or(|newest| ptx < newest) {
            self.newest = Some(Bound { name, ptx });
        }
    }

    /// Returns an error that names the responsible instruction if the PTX version `have` is outside
    /// this range, and `None` if it is inside.
    pub(crate) fn excludes(self, arch: Arch, have: PtxVersion) -> Option<Why> {
        if let Some(needs) = self.oldest.filter(|oldest| have < oldest.ptx) {
            return Some(Why::BeforeInstruction { arch, have, needs });
        }
        let last = self.newest.filter(|newest| have > newest.ptx)?;
        Some(Why::AfterInstruction { arch, have, last })
    }
}

impl Table {
    /// Returns the range of PTX versions in which ptxas accepts every instruction of `needs` on
    /// `arch`, or the reason why no version does.
    pub(crate) fn window(&self, arch: Arch, needs: &[Instruction]) -> Result<Window, Why> {
        let mut window = Window::default();
        for &instruction in needs {
            if !self.measured.covers(arch) {
                return Err(Why::NotMeasured { arch, name: instruction.name });
            }
            let support = self.support(instruction.ptxas, arch);
            let archs = InstructionArchs { asked: Some(arch), ..self.archs_with(instruction) };
            let support = support.ok_or(Why::LacksInstruction(archs))?;
            window.narrow(instruction.name, support);
        }
        match window {
            Window { oldest: Some(new), newest: Some(old) } if old.ptx < new.ptx => {
                Err(Why::InstructionsClash { arch, old, new })
            }
            _ => Ok(window),
        }
    }

    /// Returns the PTX version to request from LLVM for `target`. This is the target's PTX version,
    /// raised if LLVM needs a newer one to compile the intrinsics for the query's instructions.
    /// Returns an error if LLVM cannot compile them in any PTX version that the query allows.
    pub(crate) fn llvm_ptx(
        &self,
        target: &Target,
        query: &Query<'_>,
    ) -> Result<Option<PtxVersion>, Why> {
        let arch = target.arch;
        let mut window = Window::default();
        for &Instruction { name, llvm, .. } in query.needs {
            let Some(spans) = llvm else { continue };
            let lacks = Why::LlvmLacksIntrinsic { name, arch, llvm: self.measured.llvm };
            window.narrow(name, self.support(spans, arch).ok_or(lacks)?);
        }
        let Some(lowest) = target.ptx.max(window.oldest()) else { return Ok(None) };
        let highest = query.chosen_ptx().or(target.max_ptx).unwrap_or(lowest);
        match window.excludes(arch, lowest.min(highest)) {
            Some(why) => Err(why),
            None => Ok(Some(lowest)),
        }
    }

    /// Returns the reason why the nvcc of the CUDA toolkit `cuda` cannot compile the query's
    /// instructions for `arch`, or `None` if it can. nvcc always emits the newest PTX version of
    /// its toolkit, so only that version is checked.
    pub(crate) fn nvcc_lacks_needs(
        &self,
        arch: Arch,
        cuda: CudaVersion,
        query: &Query<'_>,
    ) -> Option<Why> {
        match self.window(arch, query.needs) {
            Ok(window) => window.excludes(arch, self.cuda(cuda)?.max_ptx),
            Err(why) => Some(why),
        }
    }

    /// Returns an error if `needs` contains two instructions that no architecture supports
    /// together, such as `wgmma` and `tcgen05`.
    pub(crate) fn never_together(&self, needs: &[Instruction]) -> Option<Why> {
        let has = |arch: Arch, one: &Instruction| self.support(one.ptxas, arch).is_some();
        for first in needs {
            for second in needs {
                let has_both = |arch: &Arch| has(*arch, first) && has(*arch, second);
                if !self.measured.archs.iter().any(has_both) {
                    return Some(Why::NeverTogether(
                        self.archs_with(*first),
                        self.archs_with(*second),
                    ));
                }
            }
        }
        None
    }

    /// Returns a warning if the query needs an LLVM intrinsic, but the data on intrinsics was
    /// measured with a different LLVM version than the query names. If the query names no LLVM, the
    /// warning is given when the table has a newer LLVM than the measured one.
    pub(crate) fn unmeasured_llvm(&self, query: &Query<'_>) -> Option<Why> {
        let measured = self.measured.llvm;
        let newer = self.llvm.last().copied().filter(|newest| *newest > measured);
        let have = query.llvm.or(newer).filter(|have| *have != measured)?;
        query.needs_an_intrinsic().then_some(Why::IntrinsicsNotMeasured { have, measured })
    }

    pub(crate) fn archs_with(&self, instruction: Instruction) -> InstructionArchs {
        let Instruction { name, ptxas, .. } = instruction;
        InstructionArchs { name, spans: ptxas, measured: self.measured.archs, asked: None }
    }
}
