//! The part of the table that a file is about: `--llvm`, `--min-arch` and `--min-cuda`.

use itertools::Itertools;

use super::Contents;
use crate::runtime::{Arch, ArchInfo, CudaVersion, PtxVersion, Table};
use crate::support::diagnostic::{Diagnostic, Result, list};

pub struct Scope<'t> {
    pub table: &'t Table,
    /// The table in which no toolkit builds an arch that the file must not choose.
    pub choices: Table,
    /// The release whose facts stand for `--llvm`.
    pub llvm: Option<u16>,
    oldest_gpu: u16,
    min_cuda: Option<CudaVersion>,
}

impl<'t> Scope<'t> {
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

    /// Whether the file's LLVM, if it has one, is among `majors`.
    pub fn llvm_has(&self, majors: &[u16]) -> bool {
        self.llvm.is_none_or(|major| majors.contains(&major))
    }

    /// The newest version up to `ptx` that the file's LLVM can write.
    pub fn capped(&self, ptx: PtxVersion) -> Option<PtxVersion> {
        if self.llvm.is_none() {
            return Some(ptx);
        }
        let versions = self.table.ptx.iter().filter(|info| self.llvm_has(info.llvm));
        versions.map(|info| info.version).rfind(|version| *version <= ptx)
    }

    pub fn has(&self, arch: Arch) -> bool {
        arch.number >= self.oldest_gpu
    }

    pub fn archs(&self) -> impl Iterator<Item = &'static ArchInfo> {
        self.table.archs.iter().filter(|info| self.has(info.arch))
    }

    /// Every CUDA version at which an answer may change, as CUDA's API writes it.
    pub fn toolkits(&self) -> Vec<u32> {
        let toolkits = self.table.cuda.iter().map(|info| info.version);
        let all = toolkits.chain(self.table.drivers.iter().map(|info| info.cuda));
        let kept = all.map(|cuda| self.min_cuda.map_or(cuda, |least| least.max(cuda)));
        kept.map(cuda_number).sorted().dedup().collect()
    }

    /// Every GPU number up to the first of the major version after the table's newest.
    pub fn gpus(&self) -> Vec<u32> {
        let newest = self.table.archs.last().map_or(0, |info| info.arch.major());
        (u32::from(self.oldest_gpu)..=(u32::from(newest) + 1) * 10).collect()
    }
}

pub fn cuda_number(cuda: CudaVersion) -> u32 {
    u32::from(cuda.major) * 1000 + u32::from(cuda.minor) * 10
}

pub fn gpu(number: u32) -> Option<Arch> {
    Arch::from_capability(number / 10, number % 10)
}
