//! Compatibility between architectures: whether one architecture has all the instructions of
//! another, and on which GPUs the PTX or the cubin (machine code) for an architecture runs.

use crate::runtime::*;

impl Table {
    /// Returns whether `arch` has every instruction of `other`, as `sm_90` does for `sm_80`. This
    /// is a partial order: neither of `sm_90a` and `sm_100` includes the other. Returns `false` if
    /// `arch` is not in the table.
    pub const fn includes(&self, mut arch: Arch, other: Arch) -> bool {
        while let Some(info) = self.arch(arch) {
            if arch.key() == other.key() {
                return true;
            }
            let [side_edges @ .., last_edge] = info.includes else {
                return false;
            };
            if self.any_includes(side_edges, other) {
                return true;
            }
            // Follow the last directly included architecture by looping instead of recursing, so
            // that a long chain of architectures cannot overflow the stack.
            arch = *last_edge;
        }
        false
    }

    const fn any_includes(&self, mut archs: &[Arch], other: Arch) -> bool {
        while let [first, rest @ ..] = archs {
            if self.includes(*first, other) {
                return true;
            }
            archs = rest;
        }
        false
    }

    const fn includes_all(&self, bound: Arch, mut archs: &[Arch]) -> bool {
        while let [first, rest @ ..] = archs {
            if !self.includes(bound, *first) {
                return false;
            }
            archs = rest;
        }
        true
    }

    /// Returns whether PTX that was compiled for `arch` runs on `gpu`, given a driver that is new
    /// enough for that PTX. The GPU may be newer than any in the table.
    ///
    /// A GPU that NVIDIA renamed runs the PTX of both its names: `sm_101a` runs on GPU 11.0, and
    /// `sm_110a` runs on GPU 10.1.
    pub const fn runs_on(&self, arch: Arch, gpu: Arch) -> bool {
        match self.arch(arch) {
            Some(ArchInfo { renamed_to: Some(new), .. }) if self.reaches(*new, gpu) => true,
            Some(_) => self.reaches(arch, gpu) || self.is_for_new_name(arch, gpu),
            None => false,
        }
    }

    /// Returns whether `arch` is for `gpu` under the name that NVIDIA gave that GPU later, as
    /// `sm_110a` is for GPU 10.1.
    pub(crate) const fn is_for_new_name(&self, arch: Arch, gpu: Arch) -> bool {
        match self.arch(gpu.plain()) {
            Some(ArchInfo { renamed_to: Some(new), .. }) => new.number == arch.number,
            _ => false,
        }
    }

    /// Returns whether a cubin (machine code) that was compiled for `arch` runs on `gpu`.
    ///
    /// By NVIDIA's published rule, the GPU must have the same major version and the same or a
    /// higher minor version: an `sm_80` cubin runs on `sm_86`, but not on `sm_90`. An `a` or `f`
    /// suffix restricts this further. A Tegra GPU runs only its own cubins, and they run on no
    /// other GPU. A GPU that NVIDIA renamed also runs the cubins of its new name.
    pub const fn cubin_runs_on(&self, arch: Arch, gpu: Arch) -> bool {
        if self.arch(arch).is_none() {
            return false;
        }
        if self.is_for_new_name(arch, gpu) {
            return true;
        }
        if arch.major() != gpu.major() {
            return false;
        }
        if self.is_tegra(arch) || self.is_tegra(gpu.plain()) {
            return arch.number == gpu.number;
        }
        self.reaches(arch, gpu)
    }

    const fn is_tegra(&self, arch: Arch) -> bool {
        matches!(self.arch(arch), Some(ArchInfo { tegra: true, .. }))
    }

    /// Returns whether `gpu` is among the GPUs that the suffix of `arch` allows: this GPU or any
    /// later one for no suffix, later GPUs of the same family for `f`, and only this GPU for `a`.
    /// GPUs that NVIDIA renamed are handled by the caller.
    const fn reaches(&self, arch: Arch, gpu: Arch) -> bool {
        if arch.number >= gpu.number {
            return arch.number == gpu.number;
        }
        match arch.suffix {
            Suffix::Plain => true,
            Suffix::F => self.same_family(arch, gpu.plain()),
            Suffix::A => false,
        }
    }

    const fn same_family(&self, arch: Arch, other: Arch) -> bool {
        match (self.family(arch), self.family(other)) {
            (Some(ours), Some(theirs)) => ours.number == theirs.number,
            _ => false,
        }
    }

    const fn family(&self, arch: Arch) -> Option<Arch> {
        match self.arch(arch) {
            Some(info) => info.family,
            None => None,
        }
    }

    /// Returns the lowest architecture that has all the instructions of every one of `archs`. A
    /// module that links code for all of them must target this architecture. For example, `sm_80`
    /// and `sm_90a` give `sm_90a`. Returns `None` if there is no such unique architecture, as for
    /// `sm_90a` and `sm_100`.
    pub const fn combine(&self, archs: &[Arch]) -> Option<Arch> {
        match self.minimal_bound(archs) {
            Some(bound) if self.is_least_bound(bound, archs) => Some(bound),
            _ => None,
        }
    }

    /// Returns a minimal upper bound of `archs`: an architecture that has the instructions of all
    /// of them, with no lower architecture that also does. If a least upper bound exists, this is
    /// it.
    const fn minimal_bound(&self, archs: &[Arch]) -> Option<Arch> {
        let mut lowest = None;
        let mut rows = self.archs;
        while let [row, rest @ ..] = rows {
            let is_lower = match lowest {
                Some(so_far) => self.includes(so_far, row.arch),
                None => true,
            };
            if is_lower && self.includes_all(row.arch, archs) {
                lowest = Some(row.arch);
            }
            rows = rest;
        }
        lowest
    }

    /// Returns whether `bound` is the least upper bound of `archs`: every architecture that
    /// includes all of `archs` must also include `bound`.
    const fn is_least_bound(&self, bound: Arch, archs: &[Arch]) -> bool {
        let mut rows = self.archs;
        while let [row, rest @ ..] = rows {
            if self.includes_all(row.arch, archs) && !self.includes(row.arch, bound) {
                return false;
            }
            rows = rest;
        }
        true
    }
}
