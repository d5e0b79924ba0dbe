//! The input of `ask`: a question, and the constraints that its answer must meet.

use super::{Form, Remark};
use crate::measure::Intrinsic;
use crate::runtime::{
    Arch, Code, CodeList, CudaVersion, Driver, FeatureFlag, Instruction, PtxVersion, Query, Support,
};

#[derive(Clone, Default)]
pub struct Request {
    pub question: Question,
    pub machine: Machine,
    /// The instructions that the code uses.
    pub needs: Vec<Instruction>,
    /// For each instruction in `needs`, the line of PTX that was measured.
    pub forms: Vec<Form>,
    /// A problem for each opcode that the code uses and that was not measured. If there is one,
    /// the answer is "not known".
    pub unmeasured: Vec<Remark>,
    /// The NVVM intrinsics that the code calls.
    pub intrinsics: Vec<Intrinsic>,
    /// The archs and PTX versions at which all of `intrinsics` work. Callers leave this `None`;
    /// `ask` fills it in once it has chosen an LLVM.
    pub allowed: Option<Vec<(Arch, Support)>>,
    /// The PTX version that the user fixed with `--ptx`.
    pub ptx: Option<PtxVersion>,
    pub features: Vec<FeatureFlag>,
    /// The major version of the LLVM that emits the PTX.
    pub llvm: Option<u16>,
    /// Whether nvcc is told to compress the cubins and PTX with zstd, which old drivers cannot
    /// read.
    pub is_zstd: bool,
}

#[derive(Clone, Default)]
pub enum Question {
    /// Which arch is best for the given GPUs? If no GPU is given: which archs meet the constraints?
    #[default]
    Search,
    /// Does each of these archs meet the constraints? This is `--arch`.
    Each(ArchList),
    /// Rust crates that were compiled for these archs are linked into one PTX module. Which arch
    /// must that module have? This is `--mix`.
    Mix(Vec<Arch>),
    /// Can the toolkit build a fat binary with these cubins and PTX, and on which GPUs does it
    /// load? This is `--code`.
    Binary(Box<CodeList>),
}

/// The user's CUDA toolkit, and the GPUs and driver that the code must run on. Each may be unknown.
#[derive(Clone, Default)]
pub struct Machine {
    /// The GPUs, as plain archs, oldest first and without duplicates.
    pub gpus: Vec<Arch>,
    pub driver: Option<Driver>,
    pub cuda: Option<CudaVersion>,
    /// The names of those of the user's GPUs that come only with an Arm host processor, such as
    /// GH200.
    #[cfg_attr(not(feature = "inspect"), allow(dead_code))]
    pub on_arm: Vec<String>,
    /// Those of the user's GPUs whose boards NVIDIA stopped supporting before it dropped their arch.
    pub retired_boards: Vec<RetiredBoard>,
}

/// A board that gets no CUDA after `last_cuda`, although later toolkits still compile for its GPU.
/// For example, the Jetson Nano ends with CUDA 10.2, and its sm_53 ends with 12.9.
#[derive(Clone)]
pub struct RetiredBoard {
    pub name: String,
    pub gpu: Arch,
    pub last_cuda: CudaVersion,
}

/// Archs to compile for, each as PTX or as a cubin.
#[derive(Clone, Default)]
pub struct ArchList {
    pub codes: Vec<Code>,
    /// Whether any arch was written with a dot, as in `TORCH_CUDA_ARCH_LIST`. PyTorch reads `8.0`
    /// as a cubin, while `--arch` reads it as PTX, so the answer warns about the difference.
    pub is_like_pytorch: bool,
}

impl Request {
    /// Converts the request's constraints into a query for the runtime's resolver. The GPUs are
    /// left out, because a query has at most one; see `queries`.
    pub(super) fn limits(&self) -> Query<'_> {
        Query { is_zstd: self.is_zstd, allowed: self.allowed.as_deref(), ..Query::default() }
            .ptx(self.ptx)
            .features(&self.features)
            .needs(&self.needs)
            .cuda(self.machine.cuda)
            .installed_driver(self.machine.driver)
            .llvm(self.llvm)
    }

    /// Returns one resolver query for each of the request's GPUs. If it has none, returns a single
    /// query without a GPU.
    pub(super) fn queries(&self) -> Vec<Query<'_>> {
        match &self.machine.gpus[..] {
            [] => vec![self.limits()],
            gpus => gpus.iter().map(|gpu| self.limits().gpu(*gpu)).collect(),
        }
    }
}
