//! Limits an emitted file to part of the table, as `--llvm`, `--min-arch` and `--min-cuda` ask.

use itertools::Itertools;

use super::Contents;
use crate::runtime::{Arch, ArchInfo, CudaVersion, PtxVersion, Table};
use crate::support::diagnostic::{Diagnostic, Result, list};

/// The archs, GPUs and toolkits that a file has rows for.
pub struct Scope<'t> {
    pub table: &'t Table,
    /// A copy of `table` in which the excluded archs have no toolkit. `Table::best_arch` and its
    /// relatives are called on this copy, so that they never return an excluded arch.
    pub choices: Table,
    /// The major version that `--llvm` gave, or the newest pinned one if it gave a later one.
    pub llvm: Option<u16>,
    oldest_gpu: u16,
    min_cuda: Option<CudaVersion>,
}

impl<'t> Scope<'t> {
    /// The scope that excludes nothing.
    pub fn whole(table: &'t Table) -> Scope<'t> {
        Scope { table, choices: *table, llvm: None, oldest_gpu: 0, min_cuda: None }
    }

    pub fn new(table: &'t Table, contents: &Contents) -> Result<Scope<'t>> {
        let known = |major: u16| {
            let error = Diagnostic::error(format!("what LLVM {major} can emit is unknown"));
            let help = format!("the tables have LLVM {}", list(table.llvm));
            table.known_llvm(major).ok_or(error.help(help))
        };
        let mut scope = Scope {
            table,
            choices: *table,
            llvm: contents.llvm.map(known).transpose()?,
            oldest_gpu: contents.min_arch.map_or(0, |arch| arch.number),
            min_cuda: contents.min_cuda,
        };
        let choice = |info: &ArchInfo| {
            let is_kept = info.arch.number >= scope.oldest_gpu && scope.llvm_has(info.llvm);
            ArchInfo { min_cuda: info.min_cuda.filter(|_| is_kept), ..*info }
        };
        scope.choices.archs = table.archs.iter().map(choice).collect_vec().leak();
        Ok(scope)
    }

    /// Whether the LLVM of `--llvm` is one of the major versions `majors`. True without that flag.
    pub fn llvm_has(&self, majors: &[u16]) -> bool {
        self.llvm.is_none_or(|major| majors.contains(&major))
    }

    /// The newest PTX version, no newer than `ptx`, that the LLVM of `--llvm` can write. Without that
    /// flag, it is `ptx` itself.
    pub fn capped(&self, ptx: PtxVersion) -> Option<PtxVersion> {
        if self.llvm.is_none() {
            return Some(ptx);
        }
        let versions = self.table.ptx.iter().filter(|info| self.llvm_has(info.llvm));
        versions.map(|info| info.version).rfind(|version| *version <= ptx)
    }

    /// The lowest toolkit version that, read as a PTX version, is above every real one: 10.0 while
    /// PTX is at 9.x. CMake writes both with a dot, so this tells when the two were mixed up.
    pub fn ptx_limit(&self) -> Option<PtxVersion> {
        let newest = self.table.ptx.last()?.version;
        let as_ptx =
            |cuda: CudaVersion| PtxVersion::from_parts(cuda.major.into(), cuda.minor.into());
        let mut toolkits = self.table.cuda.iter().filter_map(|toolkit| as_ptx(toolkit.version));
        toolkits.find(|version| *version > newest)
    }

    pub fn has(&self, arch: Arch) -> bool {
        arch.number >= self.oldest_gpu
    }

    pub fn archs(&self) -> impl Iterator<Item = &'static ArchInfo> {
        self.table.archs.iter().filter(|info| self.has(info.arch))
    }

    /// The CUDA versions of all toolkits and drivers in scope, sorted, and encoded as in CUDA's API:
    /// 12040 for 12.4. An answer can change only at one of these versions.
    pub fn toolkits(&self) -> Vec<u32> {
        let toolkits = self.table.cuda.iter().map(|info| info.version);
        let all = toolkits.chain(self.table.drivers.iter().map(|info| info.cuda));
        let kept = all.map(|cuda| self.min_cuda.map_or(cuda, |least| least.max(cuda)));
        kept.map(cuda_number).sorted().dedup().collect()
    }

    /// Every GPU number in scope, whether or not the GPU exists, up to the first number of the next
    /// major version. If the table ends with sm_121, that is 130, which stands for all later GPUs.
    pub fn gpus(&self) -> Vec<u32> {
        let newest = self.table.archs.last().map_or(0, |info| info.arch.major());
        (u32::from(self.oldest_gpu)..=(u32::from(newest) + 1) * 10).collect()
    }
}

/// Encodes a version as CUDA's API does: 12040 for 12.4.
pub fn cuda_number(cuda: CudaVersion) -> u32 {
    u32::from(cuda.major) * 1000 + u32::from(cuda.minor) * 10
}

/// The plain arch of the GPU with this number: `sm_89` for 89.
pub fn gpu(number: u32) -> Option<Arch> {
    Arch::from_capability(number / 10, number % 10)
}
