//! The data types for the errors and warnings that result from checking a query, such as "this CUDA
//! toolkit is too old for that architecture". Their message text is in `sentence.rs`.

use crate::runtime::*;

/// An error or a warning from checking a [`Query`], such as a CUDA toolkit that is too old for an
/// architecture. It displays as a sentence that, where possible, names a version or architecture
/// that would work.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reason(pub(crate) Why);

/// A version of PTX, CUDA, the driver or LLVM that would resolve a [`Reason`], as returned by
/// [`Reason::needs_at_least`] and [`Reason::needs_at_most`]. It displays with its name, as in
/// `CUDA 12.8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Version {
    /// A PTX version.
    Ptx(PtxVersion),
    /// A CUDA toolkit version.
    Cuda(CudaVersion),
    /// An NVIDIA driver version, which may be only a branch number such as 580.
    Driver(DriverVersion),
    /// An LLVM major version, such as 21.
    Llvm(u16),
}

/// The private contents of a [`Reason`]: one variant for each error or warning, with the values
/// that its message needs. A field called `have` is the version that the query gave, and a field
/// called `needs` is the oldest version that would work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Why {
    NoSuch(Subject),
    EmptyTable,
    PtxTooOld {
        arch: Arch,
        have: PtxVersion,
        needs: PtxVersion,
    },
    RenamedInPtx {
        arch: Arch,
        have: PtxVersion,
        last: PtxVersion,
        new: Arch,
    },
    Contradicts {
        flag: FeatureFlag,
        chosen: Subject,
    },
    CudaTooOld {
        subject: Subject,
        needs: Option<CudaVersion>,
        instead: Option<Code>,
    },
    CudaBeforePtx {
        ptx: PtxVersion,
        needs: Option<CudaVersion>,
        have: CudaVersion,
        newest: PtxVersion,
    },
    CudaTooNew {
        subject: Subject,
        have: CudaVersion,
        last: CudaVersion,
        renamed_to: Option<Arch>,
    },
    NoToolkitHasBoth {
        gpu: Arch,
        last: CudaVersion,
        ptx: PtxVersion,
        first: CudaVersion,
    },
    InNoToolkit {
        arch: Arch,
        ptx: Option<PtxVersion>,
    },
    CubinsClash {
        plain: Arch,
        family: Arch,
    },
    DriverTooOld {
        subject: Subject,
        have: Driver,
        cuda: CudaVersion,
        needs: Option<DriverVersion>,
    },
    DriverTooNew {
        gpu: Arch,
        have: Driver,
        last: u16,
    },
    DriverBeforeToolkit {
        cuda: CudaVersion,
        have: Driver,
    },
    NvccPtxTooNew {
        cuda: CudaVersion,
        writes: PtxVersion,
        have: Driver,
        newest: PtxVersion,
        needs: Option<DriverVersion>,
        instead: Option<Code>,
    },
    CubinTooNew {
        cuda: CudaVersion,
        have: Driver,
        needs: Option<DriverVersion>,
    },
    PackedWithZstd {
        have: Driver,
        needs: Option<DriverVersion>,
    },
    DependsOnToolkit {
        kind: CodeKind,
        have: Driver,
        newest: CudaVersion,
    },
    JetsonDriver(Driver),
    LlvmLacks {
        subject: Subject,
        have: u16,
        known_to: &'static [u16],
    },
    InNoLlvm {
        arch: Arch,
        ptx: Option<PtxVersion>,
    },
    BelowRustcBaseline {
        oldest: Arch,
        floor: PtxVersion,
    },
    BelowRustcFloor {
        floor: PtxVersion,
        newest: PtxVersion,
    },
    WrongGpu {
        code: Code,
        gpu: Arch,
        instead: Option<Arch>,
        doubt: Option<Doubt>,
    },
    NothingLoads {
        gpu: Arch,
        nearest: Option<Code>,
        add: Option<Code>,
        doubt: Option<Doubt>,
    },
    LacksInstruction(InstructionArchs),
    NeverTogether(InstructionArchs, InstructionArchs),
    BeforeInstruction {
        arch: Arch,
        have: PtxVersion,
        needs: Bound,
    },
    AfterInstruction {
        arch: Arch,
        have: PtxVersion,
        last: Bound,
    },
    /// No PTX version has both required instructions on `arch`: the instruction `old` was removed
    /// from PTX before the instruction `new` was added.
    InstructionsClash {
        arch: Arch,
        old: Bound,
        new: Bound,
    },
    /// No arch in the query's `allowed` list has all of the query's instructions.
    NothingAllowed,
    /// The query's `allowed` list lacks the arch, or has it only at PTX versions that lack one of
    /// the query's instructions.
    ArchNotAllowed(Arch),
    /// The query's `allowed` list has the arch, but not at the PTX version `have`.
    PtxNotAllowed {
        arch: Arch,
        have: PtxVersion,
        allowed: Support,
    },
    LlvmLacksIntrinsic {
        name: &'static str,
        arch: Arch,
        llvm: u16,
    },
    NotMeasured {
        arch: Arch,
        name: &'static str,
    },
    IntrinsicsNotMeasured {
        have: u16,
        measured: u16,
    },
    /// The table has no data on whether this version of a tool (the `Limit`) supports this
    /// architecture, GPU or PTX version (the `Subject`).
    Unknown(Limit, Subject),
    /// The table has no data at all for this CUDA toolkit, driver or LLVM version, for example
    /// because it is too old.
    NotCovered(Limit),
    /// A warning that the first version, which the query gave, is not in the table, and that the
    /// facts of the second version were used in its place.
    CountsAs(Limit, Limit),
    UnknownGpu(Arch),
}

/// A caveat on the answer that a cubin does not load on a GPU. In these cases the evidence is
/// incomplete, and the cubin might load after all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Doubt {
    /// The GPU is a Tegra, and the cubin is for a non-Tegra GPU. Such a cubin loads with this CUDA
    /// version or later; reports about earlier versions conflict.
    TegraBefore(CudaVersion),
    /// The cubin was built for this same GPU under its old name, such as `sm_101` for `sm_110`.
    /// Whether a driver that uses the new name, which this variant holds, still loads it has not
    /// been tested.
    Renamed(Arch),
}

/// The architecture, GPU or PTX version that an error message is about, such as `sm_90` in "sm_90
/// needs CUDA 11.8 or newer".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Arch(Arch),
    Gpu(Arch),
    Ptx(PtxVersion),
}

impl From<Feature> for Subject {
    fn from(feature: Feature) -> Self {
        match feature {
            Feature::Arch(arch) => Subject::Arch(arch),
            Feature::Ptx(version) => Subject::Ptx(version),
        }
    }
}

/// One version constraint from a query: the PTX version, CUDA toolkit, driver or LLVM major version
/// that the user gave. Error messages use it to name that constraint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Limit {
    Ptx(PtxVersion),
    Cuda(CudaVersion),
    Driver(Driver),
    Llvm(u16),
}

impl Reason {
    /// If the problem is that a version of PTX, CUDA, the driver or LLVM is too old, returns the
    /// oldest version that would work. Returns `None` for other problems, or if no such version is
    /// known.
    pub fn needs_at_least(&self) -> Option<Version> {
        match self.0 {
            Why::PtxTooOld { needs, .. } => Some(Version::Ptx(needs)),
            Why::BeforeInstruction { needs, .. } => Some(Version::Ptx(needs.ptx)),
            Why::BelowRustcFloor { floor, .. } => Some(Version::Ptx(floor)),
            Why::CudaTooOld { needs, .. } | Why::CudaBeforePtx { needs, .. } => {
                needs.map(Version::Cuda)
            }
            Why::DriverTooOld { needs, .. }
            | Why::NvccPtxTooNew { needs, .. }
            | Why::PackedWithZstd { needs, .. }
            | Why::CubinTooNew { needs, .. } => needs.map(Version::Driver),
            Why::LlvmLacks { have, known_to, .. } => {
                known_to.iter().copied().find(|major| *major > have).map(Version::Llvm)
            }
            _ => None,
        }
    }

    /// If the problem is that a version of PTX, CUDA, the driver or LLVM is too new, returns the
    /// newest version that would work. Returns `None` for other problems.
    pub fn needs_at_most(&self) -> Option<Version> {
        match self.0 {
            Why::RenamedInPtx { last, .. } => Some(Version::Ptx(last)),
            Why::AfterInstruction { last, .. } => Some(Version::Ptx(last.ptx)),
            Why::CudaTooNew { last, .. } => Some(Version::Cuda(last)),
            Why::DependsOnToolkit { newest, .. } => Some(Version::Cuda(newest)),
            Why::DriverTooNew { last, .. } => Some(Version::Driver(DriverVersion::of_branch(last))),
            Why::LlvmLacks { have, known_to, .. } => {
                known_to.last().copied().filter(|last| *last < have).map(Version::Llvm)
            }
            _ => None,
        }
    }
}

/// Prints the kind and the message instead of the internal fields, so that the panic from a failed
/// `unwrap` is readable.
impl fmt::Debug for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Reason({}: {})", self.kind(), self.0)
    }
}

impl core::error::Error for Reason {}
