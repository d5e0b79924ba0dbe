//! The rows of the table, and lookups in it.

use super::*;

/// What is known of an architecture. `None` is unknown, unless the field says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArchInfo {
    /// The architecture.
    pub arch: Arch,
    /// The oldest PTX version that can name it.
    pub min_ptx: Option<PtxVersion>,
    /// The first toolkit that assembles for it, among those of the table.
    pub min_cuda: Option<CudaVersion>,
    /// The last such toolkit; `None` while it is supported.
    pub max_cuda: Option<CudaVersion>,
    /// The Linux driver that shipped with `min_cuda`.
    pub min_driver: Option<DriverVersion>,
    /// The first GPU of its family; `None` if it is in no known family.
    pub family: Option<Arch>,
    /// What the toolkits after `max_cuda` call it; `None` if it was not renamed.
    pub renamed_to: Option<Arch>,
    /// Whether it is the GPU of a Tegra system on a chip.
    pub tegra: bool,
    /// The archs directly below it in the order of [`Table::includes`].
    pub includes: &'static [Arch],
    /// Those of [`Table::llvm`] that have it.
    pub llvm: &'static [u16],
}

impl ArchInfo {
    /// Whether that toolkit is known to assemble for this GPU.
    pub const fn is_in(&self, cuda: CudaVersion) -> bool {
        let has_begun = matches!(self.min_cuda, Some(first) if first.key() <= cuda.key());
        let has_ended = matches!(self.max_cuda, Some(last) if last.key() < cuda.key());
        has_begun && !has_ended
    }
}

/// What is known of a PTX version. `None` is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PtxInfo {
    /// The version.
    pub version: PtxVersion,
    /// The first toolkit that accepts it, among those of the table.
    pub min_cuda: Option<CudaVersion>,
    /// The Linux driver that shipped with `min_cuda`.
    pub min_driver: Option<DriverVersion>,
    /// Those of [`Table::llvm`] that have it.
    pub llvm: &'static [u16],
}

/// What is known of a toolkit. `None` is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CudaInfo {
    /// The toolkit.
    pub version: CudaVersion,
    /// The newest PTX that its ptxas, and its driver, accept.
    pub max_ptx: PtxVersion,
    /// The PTX version that clang chooses for it.
    pub clang_ptx: Option<PtxVersion>,
    /// The Linux driver that shipped with it.
    pub driver: Option<DriverVersion>,
}

/// All the facts. Every list is sorted, oldest first.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Table {
    /// The architectures that LLVM or CUDA knows.
    pub archs: &'static [ArchInfo],
    /// The PTX versions that LLVM or CUDA knows.
    pub ptx: &'static [PtxInfo],
    /// The toolkits.
    pub cuda: &'static [CudaInfo],
    /// The major versions of the LLVM releases that were read.
    pub llvm: &'static [u16],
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
    /// `None` if there is no such architecture.
    pub const fn arch(&self, arch: Arch) -> Option<&'static ArchInfo> {
        match last_where!(self.archs, row => row.arch.key() <= arch.key()) {
            Some(row) if row.arch.key() == arch.key() => Some(row),
            _ => None,
        }
    }

    /// `None` if there is no such PTX version.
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

    /// The newest toolkit whose driver is known and not newer than `driver`: its `max_ptx` is what
    /// the driver compiles. `None` if all known drivers are newer.
    pub const fn driver(&self, driver: DriverVersion) -> Option<&'static CudaInfo> {
        let mut rest = self.cuda;
        while let [older @ .., row] = rest {
            if matches!(row.driver, Some(shipped) if driver.is_at_least(shipped)) {
                return Some(row);
            }
            rest = older;
        }
        None
    }

    /// The release that answers for `major`: itself, or the newest for a future one.
    pub(crate) fn known_llvm(&self, major: u16) -> Option<u16> {
        let major = major.min(*self.llvm.last()?);
        self.llvm.contains(&major).then_some(major)
    }
}

/// Those of the sorted `majors` that are `first` or newer.
const fn releases_from(mut majors: &'static [u16], first: u16) -> &'static [u16] {
    while let [oldest, newer @ ..] = majors {
        if *oldest >= first {
            break;
        }
        majors = newer;
    }
    majors
}
