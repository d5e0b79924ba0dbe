//! The rows of the table, and lookups in it.

use crate::runtime::*;

/// What is known of an architecture. `None` is unknown, unless the field says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ArchInfo {
    /// The architecture.
    pub arch: Arch,
    /// The oldest PTX version that can name the arch.
    pub min_ptx: Option<PtxVersion>,
    /// The first toolkit of the table that assembles for the arch.
    pub min_cuda: Option<CudaVersion>,
    /// The last toolkit that assembles for the arch; `None` while the arch is supported.
    pub max_cuda: Option<CudaVersion>,
    /// The Linux driver that shipped with `min_cuda`.
    pub min_driver: Option<DriverVersion>,
    /// The last driver branch for the arch's GPU; `None` while the GPU is supported.
    pub last_driver: Option<u16>,
    /// The first GPU of the arch's family; `None` if the arch is in no known family.
    pub family: Option<Arch>,
    /// The arch's name in the toolkits after `max_cuda`; `None` if it was not renamed.
    pub renamed_to: Option<Arch>,
    /// Whether the arch is for the GPU of a Tegra system on a chip.
    pub tegra: bool,
    /// The archs directly below this arch in the order of [`Table::includes`].
    pub includes: &'static [Arch],
    /// The LLVM major versions that have the arch, among [`Table::llvm`].
    pub llvm: &'static [u16],
}

impl ArchInfo {
    /// Whether the toolkit `cuda` is known to assemble for this arch.
    pub const fn is_in(&self, cuda: CudaVersion) -> bool {
        let has_begun = matches!(self.min_cuda, Some(first) if first.key() <= cuda.key());
        let has_ended = matches!(self.max_cuda, Some(last) if last.key() < cuda.key());
        has_begun && !has_ended
    }
}

/// What is known of a PTX version. `None` is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PtxInfo {
    /// The version.
    pub version: PtxVersion,
    /// The first toolkit of the table that accepts this PTX version.
    pub min_cuda: Option<CudaVersion>,
    /// The Linux driver that shipped with `min_cuda`.
    pub min_driver: Option<DriverVersion>,
    /// The LLVM major versions that have this PTX version, among [`Table::llvm`].
    pub llvm: &'static [u16],
}

/// What is known of a toolkit. `None` is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CudaInfo {
    /// The toolkit.
    pub version: CudaVersion,
    /// The newest PTX version that the toolkit's ptxas, and its driver, accept.
    pub max_ptx: PtxVersion,
    /// The PTX version that clang chooses for the toolkit.
    pub clang_ptx: Option<PtxVersion>,
    /// The Linux driver that shipped with the toolkit, or the driver's branch where only that is
    /// known.
    pub driver: Option<DriverVersion>,
    /// The oldest driver that loads the toolkit's cubins.
    pub cubin_driver: Option<DriverVersion>,
}

/// What is published of a branch of drivers. `None` is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DriverInfo {
    /// The branch's number: 550 for Linux's 550.54.15 and for Windows' 551.61.
    pub branch: u16,
    /// The CUDA Version that nvidia-smi shows. It need not be a toolkit: 12.7 never was one.
    pub cuda: CudaVersion,
    /// The newest PTX version that the branch's drivers compile.
    pub max_ptx: PtxVersion,
    /// The Linux driver that shipped with the toolkit `cuda`.
    pub linux: Option<DriverVersion>,
    /// The Windows driver that shipped with the toolkit `cuda`.
    pub windows: Option<DriverVersion>,
}

impl DriverInfo {
    /// Whether a driver whose version starts with `number` is of this branch. Windows numbers a
    /// branch's drivers upwards: 550 has 551.61 and 553.24.
    pub(crate) const fn has_number(&self, number: u16) -> bool {
        self.branch <= number && number - self.branch < 5
    }

    /// The driver of this branch to ask a user for: the Linux release if known, else the branch.
    pub(crate) fn version(&self) -> DriverVersion {
        self.linux.unwrap_or(DriverVersion::of_branch(self.branch))
    }
}

/// All the facts about archs, PTX versions, toolkits and drivers. Every list but `instructions` is
/// sorted, oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Table {
    /// The architectures that LLVM or CUDA knows.
    pub archs: &'static [ArchInfo],
    /// The PTX versions that LLVM or CUDA knows.
    pub ptx: &'static [PtxInfo],
    /// The toolkits.
    pub cuda: &'static [CudaInfo],
    /// The driver branches.
    pub drivers: &'static [DriverInfo],
    /// The leading numbers of the Jetson driver versions that belong to no branch.
    pub jetson_drivers: &'static [u16],
    /// The major versions of the LLVM releases that were read.
    pub llvm: &'static [u16],
    /// The instructions that were measured, by topic and not sorted.
    pub instructions: &'static [Instruction],
    pub(crate) measured: Measurement,
    /// The first toolkit whose cubins for other GPUs load on a Tegra of the same major version.
    pub(crate) tegra_shares_from: Option<CudaVersion>,
    /// The oldest Windows driver that loads the cubins of a major version of CUDA, where known.
    pub(crate) windows_cubin_drivers: &'static [(u16, DriverVersion)],
    /// The oldest arch and PTX version that rustc supports; `None` if it has no such limit.
    pub(crate) rustc_baseline: Option<(Arch, PtxVersion)>,
}

/// The last of the sorted `$rows` for which `$test` holds. A `const fn` cannot take a closure.
macro_rules! last_where {
    ($rows:expr, $row:ident => $test:expr) => {{
        let mut rest = $rows;
        let mut found = None;
        while let (below, [$row, above @ ..]) = rest.split_at(rest.len() / 2) {
            if $test {
                found = Some($row);
                rest = above;
            } else {
                rest = below;
            }
        }
        found
    }};
}

impl Table {
    /// The facts about `arch`. `None` if the table has no such architecture.
    pub const fn arch(&self, arch: Arch) -> Option<&'static ArchInfo> {
        match last_where!(self.archs, row => row.arch.key() <= arch.key()) {
            Some(row) if row.arch.key() == arch.key() => Some(row),
            _ => None,
        }
    }

    /// The facts about the PTX `version`. `None` if the table has no such version.
    pub const fn ptx(&self, version: PtxVersion) -> Option<&'static PtxInfo> {
        match last_where!(self.ptx, row => row.version.number() <= version.number()) {
            Some(row) if row.version.number() == version.number() => Some(row),
            _ => None,
        }
    }

    /// The newest known toolkit that is not newer than `version`, so that a future one counts as
    /// the last of the table. `None` if all are newer.
    pub const fn cuda(&self, version: CudaVersion) -> Option<&'static CudaInfo> {
        last_where!(self.cuda, row => row.version.key() <= version.key())
    }

    /// The newest known branch that is not newer than `driver`: the branch decides, not the build.
    /// `None` if all are newer, and for a Jetson's number with no CUDA version.
    pub const fn branch(&self, driver: Driver) -> Option<&'static DriverInfo> {
        match (driver.cuda(), driver.number()) {
            (Some(cuda), _) => last_where!(self.drivers, row => row.cuda.key() <= cuda.key()),
            (None, Some(number)) if !self.is_jetson(number) => {
                last_where!(self.drivers, row => row.branch <= number.branch)
            }
            _ => None,
        }
    }

    pub(crate) const fn is_jetson(&self, driver: DriverVersion) -> bool {
        let nearest = last_where!(self.jetson_drivers, row => *row <= driver.branch);
        matches!(nearest, Some(number) if *number == driver.branch)
    }

    /// The last PTX version that has `arch` under this name: 8.8 for `sm_101a`.
    /// `None` if it was not renamed.
    pub const fn last_ptx(&self, arch: Arch) -> Option<PtxVersion> {
        let Some(ArchInfo { renamed_to: Some(_), max_cuda: Some(last), .. }) = self.arch(arch)
        else {
            return None;
        };
        match self.cuda(*last) {
            Some(toolkit) => Some(toolkit.max_ptx),
            None => None,
        }
    }

    /// The plain archs, each of which names a GPU.
    pub(crate) fn gpus(&self) -> impl Iterator<Item = &'static ArchInfo> {
        self.archs.iter().filter(|info| info.arch.suffix == Suffix::Plain)
    }

    /// The LLVM major whose facts stand for `major`: itself, or the newest that was read for a
    /// future one. `None` for any other release that was not read.
    pub(crate) fn known_llvm(&self, major: u16) -> Option<u16> {
        let major = major.min(*self.llvm.last()?);
        self.llvm.contains(&major).then_some(major)
    }
}

/// The tail of the sorted `majors`: the LLVM releases that are `first` or newer.
const fn releases_from(mut majors: &'static [u16], first: u16) -> &'static [u16] {
    while let [oldest, newer @ ..] = majors {
        if *oldest >= first {
            break;
        }
        majors = newer;
    }
    majors
}
