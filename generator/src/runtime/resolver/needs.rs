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
    /// The versions that the query's `allowed` list has for the arch, if the query has such a list.
    allowed: Option<Support>,
}

impl Window {
    pub(crate) fn oldest(self) -> Option<PtxVersion> {
        self.oldest.map(|bound| bound.ptx).max(self.allowed.map(|allowed| allowed.oldest))
    }

    pub(crate) fn newest(self) -> Option<PtxVersion> {
        let allowed = self.allowed.and_then(|allowed| allowed.newest);
        self.newest.map(|bound| bound.ptx).into_iter().chain(allowed).min()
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

    /// Returns an error that names the responsible instruction, or the query's `allowed` list, if
    /// the PTX version `have` is outside this range. Returns `None` if it is inside.
    pub(crate) fn excludes(self, arch: Arch, have: PtxVersion) -> Option<Why> {
        // If the version is too old on two counts, report the one that asks for the newer version.
        let is_decisive = |allowed: &Support| {
            !allowed.contains(have)
                && self.oldest.is_none_or(|needs| needs.ptx <= have.max(allowed.oldest))
        };
        if let Some(allowed) = self.allowed.filter(is_decisive) {
            return Some(Why::PtxNotAllowed { arch, have, allowed });
        }
        if let Some(needs) = self.oldest.filter(|oldest| have < oldest.ptx) {
            return Some(Why::BeforeInstruction { arch, have, needs });
        }
        let last = self.newest.filter(|newest| have > newest.ptx)?;
        Some(Why::AfterInstruction { arch, have, last })
    }
}

impl Table {
    /// Returns the range of PTX versions in which ptxas accepts every instruction of the query on
    /// `arch` and which the query's `allowed` list permits, or the reason why there is none.
    pub(crate) fn window(&self, arch: Arch, query: &Query<'_>) -> Result<Window, Why> {
        let mut window = Window::default();
        for &instruction in query.needs {
            if !self.measured.covers(arch) {
                return Err(Why::NotMeasured { arch, name: instruction.name });
            }
            let support = self.support(instruction.ptxas, arch);
            let archs = InstructionArchs { asked: Some(arch), ..self.archs_with(instruction) };
            let support = support.ok_or(Why::LacksInstruction(archs))?;
            window.narrow(instruction.name, support);
        }
        let clash = window.oldest.zip(window.newest).filter(|(new, old)| old.ptx < new.ptx);
        if let Some((new, old)) = clash {
            return Err(Why::InstructionsClash { arch, old, new });
        }
        let Some(allowed) = query.allowed else { return Ok(window) };
        window.allowed = allowed.iter().find(|row| row.0 == arch).map(|row| row.1);
        let is_empty = window.newest().is_some_and(|newest| Some(newest) < window.oldest());
        if window.allowed.is_none() || is_empty {
            return Err(Why::ArchNotAllowed(arch));
        }
        Ok(window)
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
        match self.window(arch, query) {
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

    /// The problem to report if the query has an `allowed` list, and no arch in that list has all
    /// of the query's instructions.
    pub(crate) fn nothing_allowed(&self, query: &Query<'_>) -> Option<Why> {
        let has_all = |arch: Arch| {
            query.needs.iter().all(|instruction| self.support(instruction.ptxas, arch).is_some())
        };
        if query.allowed?.iter().any(|(arch, _)| has_all(*arch)) {
            return None;
        }
        Some(Why::NothingAllowed)
    }

    pub(crate) fn archs_with(&self, instruction: Instruction) -> InstructionArchs {
        let Instruction { name, ptxas, .. } = instruction;
        InstructionArchs { name, spans: ptxas, measured: self.measured.archs, asked: None }
    }
}
