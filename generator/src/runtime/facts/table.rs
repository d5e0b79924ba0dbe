//! The `Table` of facts about architectures, PTX versions, CUDA toolkits and drivers, with the
//! types of its rows and the functions that look rows up.

use crate::runtime::*;

/// The facts about one GPU architecture. A field that is `None` is unknown, unless the field's
/// documentation says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ArchInfo {
    /// The architecture that these facts describe, such as `sm_90a`.
    pub arch: Arch,
    /// The oldest PTX version that supports this architecture as a `.target`.
    pub min_ptx: Option<PtxVersion>,
    /// The oldest CUDA toolkit in the table that can generate machine code for this architecture.
    pub min_cuda: Option<CudaVersion>,
    /// The last CUDA toolkit that can generate machine code for this architecture. `None` if the
    /// newest toolkit still can.
    pub max_cuda: Option<CudaVersion>,
    /// The version of the Linux driver that shipped with `min_cuda`, the oldest CUDA toolkit that
    /// supports this architecture.
    pub min_driver: Option<DriverVersion>,
    /// The last driver branch (the first number of a driver version, such as 580) that supports
    /// this architecture's GPU. `None` if current drivers still support it.
    pub last_driver: Option<u16>,
    /// The family that this architecture belongs to, identified by the family's oldest GPU:
    /// `sm_100` for `sm_103`. Code for an `f` architecture runs only within its family. `None` if
    /// no family is known.
    pub family: Option<Arch>,
    /// The new name of this architecture in CUDA toolkits after `max_cuda`, such as `sm_110` for
    /// `sm_101`. `None` if NVIDIA did not rename it.
    pub renamed_to: Option<Arch>,
    /// Whether this architecture belongs to the integrated GPU of a Tegra system on a chip, as used
    /// in Jetson boards.
    pub tegra: bool,
    /// The architectures that this architecture directly extends, such as `sm_90` for `sm_90a`.
    /// [`Table::includes`] follows these links transitively.
    pub includes: &'static [Arch],
    /// The LLVM major versions that support this architecture. Only the versions in [`Table::llvm`]
    /// were checked.
    pub llvm: &'static [u16],
}

impl ArchInfo {
    /// Returns whether the CUDA toolkit version `cuda` can generate machine code for this
    /// architecture. Returns `false` if that is unknown.
    pub const fn is_in(&self, cuda: CudaVersion) -> bool {
        let has_begun = matches!(self.min_cuda, Some(first) if first.key() <= cuda.key());
        let has_ended = matches!(self.max_cuda, Some(last) if last.key() < cuda.key());
        has_begun && !has_ended
    }
}

/// The facts about one PTX version. A field that is `None` is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PtxInfo {
    /// The PTX version that these facts describe.
    pub version: PtxVersion,
    /// The oldest CUDA toolkit in the table that accepts this PTX version.
    pub min_cuda: Option<CudaVersion>,
    /// The version of the Linux driver that shipped with `min_cuda`, the oldest CUDA toolkit that
    /// accepts this PTX version.
    pub min_driver: Option<DriverVersion>,
    /// The LLVM major versions that can emit this PTX version. Only the versions in [`Table::llvm`]
    /// were checked.
    pub llvm: &'static [u16],
}

/// The facts about one CUDA toolkit release. A field that is `None` is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CudaInfo {
    /// The version of the CUDA toolkit that these facts describe.
    pub version: CudaVersion,
    /// The newest PTX version that this toolkit's ptxas accepts. The driver that shipped with the
    /// toolkit has the same limit.
    pub max_ptx: PtxVersion,
    /// The PTX version that clang emits by default when it compiles CUDA code with this toolkit.
    pub clang_ptx: Option<PtxVersion>,
    /// The version of the Linux driver that shipped with this toolkit. If the exact version is not
    /// known, only the first number (the driver branch) is set.
    pub driver: Option<DriverVersion>,
    /// The oldest driver that can load cubins (machine code) built by this toolkit. It can be older
    /// than the driver that shipped with the toolkit, because of CUDA's minor version
    /// compatibility.
    pub cubin_driver: Option<DriverVersion>,
}

/// The facts that NVIDIA has published about one driver branch, which is a release series such as
/// 550. A field that is `None` is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DriverInfo {
    /// The number of the driver branch. For example, both the Linux driver 550.54.15 and the
    /// Windows driver 551.61 belong to branch 550.
    pub branch: u16,
    /// The "CUDA Version" that nvidia-smi shows for drivers of this branch. A toolkit with that
    /// version need not exist: there was never a CUDA toolkit 12.7.
    pub cuda: CudaVersion,
    /// The newest PTX version that drivers of this branch can compile at load time.
    pub max_ptx: PtxVersion,
    /// The version of the Linux driver that shipped with the CUDA toolkit whose version is in the
    /// field `cuda`.
    pub linux: Option<DriverVersion>,
    /// The version of the Windows driver that shipped with the CUDA toolkit whose version is in the
    /// field `cuda`.
    pub windows: Option<DriverVersion>,
}

impl DriverInfo {
    /// Returns whether a driver whose version starts with `number` belongs to this branch. A branch
    /// spans five numbers, because Windows drivers count upward from the branch number: 551.61 and
    /// 553.24 both belong to branch 550.
    pub(crate) const fn has_number(&self, number: u16) -> bool {
        self.branch <= number && number - self.branch < 5
    }

    /// Returns the driver version to recommend to a user who needs this branch: the full Linux
    /// version, such as 550.54.14, if it is known, and otherwise only the branch number.
    pub(crate) fn version(&self) -> DriverVersion {
        self.linux.unwrap_or(DriverVersion::of_branch(self.branch))
    }
}

/// All the facts about GPU architectures, PTX versions, CUDA toolkits and drivers. Every list
/// except `instructions` is sorted from oldest to newest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Table {
    /// One row for each GPU architecture that LLVM or a CUDA toolkit supports.
    pub archs: &'static [ArchInfo],
    /// One row for each PTX version that LLVM or a CUDA toolkit supports.
    pub ptx: &'static [PtxInfo],
    /// One row for each CUDA toolkit release.
    pub cuda: &'static [CudaInfo],
    /// One row for each NVIDIA driver branch, which is a release series such as 550.
    pub drivers: &'static [DriverInfo],
    /// The first numbers of Jetson driver versions, such as 540, that are not part of any branch in
    /// `drivers`. Such a number does not tell which CUDA version the driver supports.
    pub jetson_drivers: &'static [u16],
    /// The major versions of the LLVM releases from which this table was generated.
    pub llvm: &'static [u16],
    /// The PTX instructions for which the supporting architectures are known. They are grouped by
    /// topic, not sorted by name.
    pub instructions: &'static [Instruction],
    pub(crate) measured: Measurement,
    /// The CUDA version from which a Tegra GPU can load cubins that were built for non-Tegra GPUs
    /// with the same major compute capability.
    pub(crate) tegra_shares_from: Option<CudaVersion>,
    /// Pairs of a CUDA major version and the oldest Windows driver that can load cubins built by
    /// its toolkits. A major version is absent if that driver is not known.
    pub(crate) windows_cubin_drivers: &'static [(u16, DriverVersion)],
    /// The oldest arch and PTX version that rustc supports; `None` if it has no such limit.
    pub(crate) rustc_baseline: Option<(Arch, PtxVersion)>,
}

/// Finds, by binary search, the last element of the sorted slice `$rows` for which `$test` is true.
/// This is a macro because a `const fn` cannot call a closure.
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

    /// Returns the facts about the newest CUDA toolkit in the table that is not newer than
    /// `version`. A future version therefore gets the table's last toolkit. Returns `None` if
    /// `version` is older than every toolkit in the table.
    pub const fn cuda(&self, version: CudaVersion) -> Option<&'static CudaInfo> {
        last_where!(self.cuda, row => row.version.key() <= version.key())
    }

    /// Returns the facts about the driver branch (release series) of `driver`, or about the newest
    /// known branch before it. Only the first number of a driver version matters.
    ///
    /// Returns `None` if the driver is older than every known branch, or if it is a Jetson driver
    /// that was given without its CUDA version.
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

    /// For an architecture that NVIDIA renamed, returns the last PTX version that accepts the old
    /// name `arch`: 8.8 for `sm_101a`. Returns `None` if `arch` was not renamed.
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

    /// Returns the architectures that have no `a` or `f` suffix. There is one for each GPU compute
    /// capability.
    pub(crate) fn gpus(&self) -> impl Iterator<Item = &'static ArchInfo> {
        self.archs.iter().filter(|info| info.arch.suffix == Suffix::Plain)
    }

    /// Returns the LLVM major version whose facts should be used for LLVM `major`: `major` itself
    /// if the table covers it, or the table's newest version if `major` is newer still. Returns
    /// `None` for an older version that the table does not cover.
    pub(crate) fn known_llvm(&self, major: u16) -> Option<u16> {
        let major = major.min(*self.llvm.last()?);
        self.llvm.contains(&major).then_some(major)
    }
}

/// Returns the part of the sorted list `majors` that holds the LLVM major versions from `first` on.
const fn releases_from(mut majors: &'static [u16], first: u16) -> &'static [u16] {
    while let [oldest, newer @ ..] = majors {
        if *oldest >= first {
            break;
        }
        majors = newer;
    }
    majors
}
