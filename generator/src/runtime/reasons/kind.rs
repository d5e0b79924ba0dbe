//! Classifies each error and warning (`Reason`) into a kind with a stable name, such as
//! `cuda-too-old`, which programs can match on instead of the message text.

use crate::runtime::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ReasonKind {
    NoSuchPtx,
    NoSuchArch,
    PtxTooOld,
    PtxTooNew,
    NoInstruction,
    FeatureConflict,
    CudaTooOld,
    CudaTooNew,
    Renamed,
    NoToolkit,
    CodeConflict,
    DriverTooOld,
    DriverTooNew,
    LlvmLacks,
    RustcBaseline,
    WrongGpu,
    Unknown,
    NotInTables,
    UnknownToolkit,
    UnknownGpu,
}

impl ReasonKind {
    pub(crate) const fn name(self) -> &'static str {
        match self {
            ReasonKind::NoSuchPtx => "no-such-ptx",
            ReasonKind::NoSuchArch => "no-such-arch",
            ReasonKind::PtxTooOld => "ptx-too-old",
            ReasonKind::PtxTooNew => "ptx-too-new",
            ReasonKind::NoInstruction => "no-instruction",
            ReasonKind::FeatureConflict => "feature-conflict",
            ReasonKind::CudaTooOld => "cuda-too-old",
            ReasonKind::CudaTooNew => "cuda-too-new",
            ReasonKind::Renamed => "renamed",
            ReasonKind::NoToolkit => "no-toolkit",
            ReasonKind::CodeConflict => "code-conflict",
            ReasonKind::DriverTooOld => "driver-too-old",
            ReasonKind::DriverTooNew => "driver-too-new",
            ReasonKind::LlvmLacks => "llvm-lacks",
            ReasonKind::RustcBaseline => "rustc-baseline",
            ReasonKind::WrongGpu => "wrong-gpu",
            ReasonKind::Unknown => "unknown",
            ReasonKind::NotInTables => "not-in-tables",
            ReasonKind::UnknownToolkit => "unknown-toolkit",
            ReasonKind::UnknownGpu => "unknown-gpu",
        }
    }
}

impl Reason {
    /// Returns a stable name for the kind of this error or warning, which a program can match on
    /// instead of the message text.
    ///
    /// The names are `no-such-arch`, `no-such-ptx`, `ptx-too-old`, `ptx-too-new`,
    /// `feature-conflict`, `cuda-too-old`, `cuda-too-new`, `renamed`, `no-toolkit`,
    /// `code-conflict`, `driver-too-old`, `driver-too-new`, `llvm-lacks`, `rustc-baseline`,
    /// `wrong-gpu`, `no-instruction`, `unknown`, `not-in-tables`, `unknown-toolkit` and
    /// `unknown-gpu`. Later releases may add more.
    pub const fn kind(&self) -> &'static str {
        self.class().name()
    }

    pub(crate) const fn class(&self) -> ReasonKind {
        match self.0 {
            Why::NoSuch(Subject::Ptx(_)) => ReasonKind::NoSuchPtx,
            Why::NoSuch(_) | Why::EmptyTable => ReasonKind::NoSuchArch,
            Why::PtxTooOld { .. } | Why::BeforeInstruction { .. } => ReasonKind::PtxTooOld,
            Why::AfterInstruction { .. } => ReasonKind::PtxTooNew,
            Why::LacksInstruction(_) | Why::NeverTogether(..) | Why::InstructionsClash { .. } => {
                ReasonKind::NoInstruction
            }
            Why::NothingAllowed | Why::ArchNotAllowed(_) => ReasonKind::NoInstruction,
            Why::PtxNotAllowed { have, allowed, .. } if have.number() < allowed.oldest.number() => {
                ReasonKind::PtxTooOld
            }
            Why::PtxNotAllowed { .. } => ReasonKind::PtxTooNew,
            Why::Contradicts { .. } => ReasonKind::FeatureConflict,
            Why::CudaTooOld { .. } | Why::CudaBeforePtx { .. } => ReasonKind::CudaTooOld,
            Why::CudaTooNew { renamed_to: None, .. } => ReasonKind::CudaTooNew,
            Why::CudaTooNew { .. } | Why::RenamedInPtx { .. } => ReasonKind::Renamed,
            Why::NoToolkitHasBoth { .. } | Why::InNoToolkit { .. } => ReasonKind::NoToolkit,
            Why::CubinsClash { .. } => ReasonKind::CodeConflict,
            Why::DriverTooOld { .. }
            | Why::DriverBeforeToolkit { .. }
            | Why::NvccPtxTooNew { .. }
            | Why::PackedWithZstd { .. }
            | Why::CubinTooNew { .. } => ReasonKind::DriverTooOld,
            Why::DriverTooNew { .. } => ReasonKind::DriverTooNew,
            Why::LlvmLacks { .. } | Why::InNoLlvm { .. } | Why::LlvmLacksIntrinsic { .. } => {
                ReasonKind::LlvmLacks
            }
            Why::BelowRustcBaseline { .. } | Why::BelowRustcFloor { .. } => {
                ReasonKind::RustcBaseline
            }
            Why::WrongGpu { .. } | Why::NothingLoads { .. } => ReasonKind::WrongGpu,
            Why::Unknown(..)
            | Why::NotCovered(_)
            | Why::JetsonDriver(_)
            | Why::NotMeasured { .. } => ReasonKind::Unknown,
            Why::CountsAs(..) | Why::IntrinsicsNotMeasured { .. } => ReasonKind::NotInTables,
            Why::DependsOnToolkit { .. } => ReasonKind::UnknownToolkit,
            Why::UnknownGpu(_) => ReasonKind::UnknownGpu,
        }
    }
}
