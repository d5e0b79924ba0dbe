//! Records which GPU architectures and PTX versions support each PTX instruction, such as `wgmma`,
//! and provides the lookups on that data.

use crate::runtime::*;

/// A PTX instruction that only some architectures or PTX versions support, such as `wgmma`. It
/// displays as its name.
///
/// Each instruction is available as an associated constant of this type. [`Table::instruction`]
/// looks an instruction up by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub(crate) name: &'static str,
    /// The architectures and PTX versions for which NVIDIA's assembler ptxas accepts the
    /// instruction.
    pub(crate) ptxas: &'static [Span],
    /// The architectures and PTX versions for which ptxas accepts the instruction and LLVM can also
    /// compile the matching intrinsic. `None` if no intrinsic was measured for this instruction.
    pub(crate) llvm: Option<&'static [Span]>,
}

/// A range of consecutive architectures that support an instruction in the same PTX versions. It
/// runs from `first` to `last` inclusive in the order of [`Table::archs`], and applies only to the
/// architectures that were measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub(crate) first: Arch,
    pub(crate) last: Arch,
    /// The PTX versions in which these architectures support the instruction. For an architecture
    /// whose minimum PTX version is later than the start of this range, support starts at that
    /// minimum.
    pub(crate) support: Support,
}

/// The inclusive range of PTX versions in which an instruction is available.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Support {
    pub(crate) oldest: PtxVersion,
    /// The last PTX version that has the instruction. `None` if the instruction has not been
    /// removed from PTX.
    pub(crate) newest: Option<PtxVersion>,
}

/// Describes how the instruction data was measured: which architectures were tested with ptxas, and
/// which LLVM version compiled the intrinsics. Nothing is known about other architectures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Measurement {
    pub(crate) archs: &'static [Arch],
    /// The major version of the LLVM that compiled the intrinsics.
    pub(crate) llvm: u16,
}

impl Instruction {
    /// The instruction's name in lower case, such as `cp.async`.
    pub const fn name(self) -> &'static str {
        self.name
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl Span {
    const fn new(first: Arch, last: Arch, oldest: u16) -> Span {
        Span { first, last, support: Support { oldest: PtxVersion::new(oldest), newest: None } }
    }

    const fn up_to(mut self, newest: u16) -> Span {
        self.support.newest = Some(PtxVersion::new(newest));
        self
    }

    pub(crate) const fn covers(&self, arch: Arch) -> bool {
        self.first.key() <= arch.key() && arch.key() <= self.last.key()
    }
}

impl Support {
    pub(crate) const fn contains(self, ptx: PtxVersion) -> bool {
        let is_removed = matches!(self.newest, Some(newest) if newest.number() < ptx.number());
        self.oldest.number() <= ptx.number() && !is_removed
    }

    /// Returns this range of PTX versions with its start raised to `minimum`, if `minimum` is given
    /// and is later than the start.
    pub(crate) const fn at_least(self, minimum: Option<PtxVersion>) -> Support {
        match minimum {
            Some(oldest) if self.oldest.number() < oldest.number() => Support { oldest, ..self },
            _ => self,
        }
    }
}

impl Measurement {
    pub(crate) const fn covers(&self, arch: Arch) -> bool {
        let mut rest = self.archs;
        while let [first, later @ ..] = rest {
            if first.key() == arch.key() {
                return true;
            }
            rest = later;
        }
        false
    }
}

impl Table {
    /// Looks up an instruction by its name, such as `wgmma`, ignoring ASCII case.
    pub fn instruction(&self, name: &str) -> Option<Instruction> {
        let mut all = self.instructions.iter().copied();
        all.find(|instruction| instruction.name.eq_ignore_ascii_case(name.trim()))
    }

    /// Returns whether ptxas is known to accept `instruction` in a PTX module with `.target arch`
    /// and `.version ptx`. An architecture that has no suffix and is newer than the table is
    /// assumed to have the instructions of the newest measured architecture without a suffix.
    ///
    /// LLVM's intrinsic for the instruction may need a newer PTX version: see [`Target::llvm_ptx`].
    pub const fn has(&self, arch: Arch, ptx: PtxVersion, instruction: Instruction) -> bool {
        matches!(self.versions_with(arch, instruction), Some(versions) if versions.contains(ptx))
    }

    /// Returns the range of PTX versions for which [`Table::has`] is true, or `None` if there are
    /// none. The range ends early for an architecture that a later PTX version renamed.
    pub(crate) const fn versions_with(
        &self,
        arch: Arch,
        instruction: Instruction,
    ) -> Option<Support> {
        let arch = self.measured_as(arch);
        let Some(mut versions) = self.support(instruction.ptxas, arch) else { return None };
        match self.last_ptx(arch) {
            Some(last) if last.number() < versions.oldest.number() => return None,
            Some(last) if versions.contains(last) => versions.newest = Some(last),
            _ => {}
        }
        Some(versions)
    }

    /// Returns the architecture whose instruction data should be used for `arch`. This is `arch`
    /// itself, except that a future architecture without a suffix uses the data of the newest
    /// measured GPU.
    pub(crate) const fn measured_as(&self, arch: Arch) -> Arch {
        match self.measured.archs {
            [.., newest] if self.is_newer_plain(arch) => newest.plain(),
            _ => arch,
        }
    }

    const fn is_newer_plain(&self, arch: Arch) -> bool {
        let is_newer = matches!(self.archs, [.., newest] if newest.arch.number < arch.number);
        is_newer && matches!(arch.suffix, Suffix::Plain)
    }

    /// Returns the range of PTX versions in which `arch` supports an instruction, given the
    /// instruction's list of architecture ranges, `spans`. Returns `None` if `arch` lacks the
    /// instruction or was not measured.
    pub(crate) const fn support(&self, mut spans: &[Span], arch: Arch) -> Option<Support> {
        let Some(info) = self.arch(arch) else { return None };
        if !self.measured.covers(arch) {
            return None;
        }
        while let [span, later @ ..] = spans {
            if span.covers(arch) {
                return Some(span.support.at_least(info.min_ptx));
            }
            spans = later;
        }
        None
    }
}

/// The set of architectures that support one instruction, for use in error messages. It displays as
/// a compact list, such as `sm_30 to sm_75` or `sm_100a, sm_100f`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct InstructionArchs {
    pub(crate) name: &'static str,
    pub(crate) spans: &'static [Span],
    pub(crate) measured: &'static [Arch],
    /// The architecture that the user asked about and that lacks the instruction. The error message
    /// uses it to suggest a variant for the same GPU, such as `sm_90a` for `sm_90`.
    pub(crate) asked: Option<Arch>,
}

impl InstructionArchs {
    fn has(self, arch: Arch) -> bool {
        self.spans.iter().any(|span| span.covers(arch))
    }

    fn all(self) -> impl Iterator<Item = Arch> + Clone {
        self.measured.iter().copied().filter(move |arch| self.has(*arch))
    }

    /// Returns the architectures that support the instruction and have the same number as
    /// `self.asked`: for example, `sm_100a` and `sm_100f` if `sm_100` was asked for. Returns `None`
    /// if there are none, or if they are the only architectures with the instruction, because then
    /// the full list is just as short.
    pub(crate) fn of_same_gpu(self) -> Option<impl Iterator<Item = Arch>> {
        let number = self.asked?.number;
        let same_gpu = self.all().filter(move |arch| arch.number == number);
        let is_a_part = (1..self.all().count()).contains(&same_gpu.clone().count());
        is_a_part.then_some(same_gpu)
    }
}

impl fmt::Display for InstructionArchs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ArchRanges { all: self.measured, has: |arch| self.has(arch) }.fmt(f)
    }
}

/// The architectures among the sorted list `all` for which `has` is true. It displays them as
/// ranges, such as `sm_80 or newer` or `sm_70 to sm_90, sm_90a`.
///
/// A reader knows the order only of plain architectures, so a range starts and ends at a plain one.
pub(crate) struct ArchRanges<'a, F> {
    pub(crate) all: &'a [Arch],
    pub(crate) has: F,
}

impl<F: Fn(Arch) -> bool> ArchRanges<'_, F> {
    /// If the set has every architecture from a plain one on, except for some of one GPU in between,
    /// returns that first architecture and those exceptions.
    fn all_but_one_gpu(&self) -> Option<(Arch, impl Iterator<Item = &Arch>)> {
        let start = self.all.iter().position(|arch| (self.has)(*arch))?;
        let first = self.all[start];
        let gap = self.all[start..].iter().filter(|arch| !(self.has)(**arch));
        let number = gap.clone().next()?.number;
        let is_in_between = first.number < number && number < self.all.last()?.number;
        let is_one_gpu = gap.clone().all(|arch| arch.number == number);
        (first.suffix == Suffix::Plain && is_in_between && is_one_gpu).then_some((first, gap))
    }
}

impl<F: Fn(Arch) -> bool> fmt::Display for ArchRanges<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = |arch: &Arch| arch.suffix == Suffix::Plain;
        let mut separator = "";
        if let Some((first, gap)) = self.all_but_one_gpu() {
            write!(f, "{first} or newer, except ")?;
            for arch in gap {
                write!(f, "{separator}{arch}")?;
                separator = ", ";
            }
            return Ok(());
        }
        for mut run in self.all.split(|arch| !(self.has)(*arch)) {
            while let [first, rest @ ..] = run {
                write!(f, "{separator}{first}")?;
                separator = ", ";
                run = rest;
                if !is_plain(first) || rest.is_empty() {
                    continue;
                }
                if self.all.ends_with(rest) {
                    return f.write_str(" or newer");
                }
                // Two neighbours are listed, since a range would be no shorter.
                if let Some(last @ 1..) = rest.iter().rposition(is_plain) {
                    write!(f, " to {}", rest[last])?;
                    run = &rest[last + 1..];
                }
            }
        }
        Ok(())
    }
}
