//! The request that a command asks: a question, and the limits on its answer.

use super::Form;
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
    /// How each of `needs` was measured.
    pub forms: Vec<Form>,
    /// The NVVM intrinsics that the code calls.
    pub intrinsics: Vec<Intrinsic>,
    /// The archs and PTX versions at which all of `intrinsics` work. Callers leave this `None`;
    /// `ask` fills it in once it has chosen an LLVM.
    pub allowed: Option<Vec<(Arch, Support)>>,
    /// A chosen PTX version.
    pub ptx: Option<PtxVersion>,
    pub features: Vec<FeatureFlag>,
    /// The major version of the LLVM that emits the PTX.
    pub llvm: Option<u16>,
    /// Whether nvcc is told to pack the entries with zstd.
    pub is_zstd: bool,
}

#[derive(Clone, Default)]
pub enum Question {
    /// What is the best arch for the GPUs? With no GPU: which archs meet the limits?
    #[default]
    Search,
    /// Does each of these archs meet the limits?
    Each(ArchList),
    /// Which arch must one module have, to link crates for all of these?
    Mix(Vec<Arch>),
    /// Does the toolkit build a binary with these entries, and where does it load?
    Binary(Box<CodeList>),
}

/// What the code is built with, and what it must run on.
#[derive(Clone, Default)]
pub struct Machine {
    /// The GPUs, as plain archs, oldest first and without duplicates.
    pub gpus: Vec<Arch>,
    pub driver: Option<Driver>,
    pub cuda: Option<CudaVersion>,
    /// The products among the GPUs that come only with an Arm processor.
    #[cfg_attr(not(feature = "inspect"), allow(dead_code))]
    pub on_arm: Vec<String>,
}

/// Archs to compile for, each as PTX or as a cubin.
#[derive(Clone, Default)]
pub struct ArchList {
    pub codes: Vec<Code>,
    /// Whether an item was written as in `TORCH_CUDA_ARCH_LIST`, where `8.0` means a cubin.
    pub is_like_pytorch: bool,
}

impl Request {
    /// A query with every limit but the GPUs, which the runtime takes one at a time.
    pub(super) fn limits(&self) -> Query<'_> {
        Query { is_zstd: self.is_zstd, allowed: self.allowed.as_deref(), ..Query::default() }
            .ptx(self.ptx)
            .features(&self.features)
            .needs(&self.needs)
            .cuda(self.machine.cuda)
            .installed_driver(self.machine.driver)
            .llvm(self.llvm)
    }

    /// One query for each GPU, or a single query of the other limits if there is no GPU.
    pub(super) fn queries(&self) -> Vec<Query<'_>> {
        match &self.machine.gpus[..] {
            [] => vec![self.limits()],
            gpus => gpus.iter().map(|gpu| self.limits().gpu(*gpu)).collect(),
        }
    }
}
