//! The words for each problem and warning of the resolver.

use super::*;

/// A problem or a warning. It displays a sentence, with the nearest thing that would work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reason(pub(crate) Why);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Why {
    NoSuch(Subject),
    PtxTooOld {
        arch: Arch,
        have: PtxVersion,
        needs: PtxVersion,
    },
    Contradicts {
        flag: FeatureFlag,
        chosen: Subject,
    },
    CudaTooOld {
        subject: Subject,
        have: CudaInfo,
        needs: Option<CudaVersion>,
    },
    CudaTooNew {
        subject: Subject,
        have: CudaVersion,
        last: CudaVersion,
        renamed_to: Option<Arch>,
    },
    DriverTooOld {
        subject: Subject,
        have: DriverVersion,
        cuda: CudaVersion,
        needs: Option<DriverVersion>,
    },
    LlvmLacks {
        subject: Subject,
        have: u16,
        known_to: &'static [u16],
    },
    WrongGpu {
        arch: Arch,
        gpu: Arch,
        instead: Option<Arch>,
    },
    /// The tables cannot tell whether the first supports the second.
    Unknown(Subject, Subject),
    /// The first is not in the tables, and is taken for the second.
    CountsAs(Subject, Subject),
    UnknownGpu(Arch),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    Arch(Arch),
    Gpu(Arch),
    Ptx(PtxVersion),
    Cuda(CudaVersion),
    Driver(DriverVersion),
    Llvm(u16),
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Subject::Arch(arch) => write!(f, "{arch}"),
            Subject::Gpu(gpu) => write!(f, "GPU {} ({gpu})", gpu.spelled(Spelling::Capability)),
            Subject::Ptx(version) => write!(f, "PTX {version}"),
            Subject::Cuda(version) => write!(f, "CUDA {version}"),
            Subject::Driver(version) => write!(f, "driver {version}"),
            Subject::Llvm(major) => write!(f, "LLVM {major}"),
        }
    }
}

impl Reason {
    /// A name to match on: `no-such-arch`, `no-such-ptx`, `ptx-too-old`, `feature-conflict`,
    /// `cuda-too-old`, `cuda-too-new`, `renamed`, `driver-too-old`, `llvm-lacks`, `wrong-gpu`,
    /// `unknown`, `not-in-tables` or `unknown-gpu`. More may come.
    pub const fn kind(&self) -> &'static str {
        match self.0 {
            Why::NoSuch(Subject::Ptx(_)) => "no-such-ptx",
            Why::NoSuch(_) => "no-such-arch",
            Why::PtxTooOld { .. } => "ptx-too-old",
            Why::Contradicts { .. } => "feature-conflict",
            Why::CudaTooOld { .. } => "cuda-too-old",
            Why::CudaTooNew { renamed_to: None, .. } => "cuda-too-new",
            Why::CudaTooNew { .. } => "renamed",
            Why::DriverTooOld { .. } => "driver-too-old",
            Why::LlvmLacks { .. } => "llvm-lacks",
            Why::WrongGpu { .. } => "wrong-gpu",
            Why::Unknown(..) => "unknown",
            Why::CountsAs(..) => "not-in-tables",
            Why::UnknownGpu(_) => "unknown-gpu",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Why::NoSuch(subject) => write!(f, "no known LLVM or toolkit has {subject}"),
            Why::PtxTooOld { arch, have, needs } => {
                write!(f, "{arch} needs PTX {needs} or newer, not {have}")
            }
            Why::Contradicts { flag, chosen } => {
                write!(f, "the feature {flag} contradicts {chosen}; drop it")?;
                if flag.enabled {
                    write!(f, ", or compile for {}", flag.feature)?;
                }
                Ok(())
            }
            Why::CudaTooOld { subject, have, needs } => {
                match needs {
                    Some(needs) => write!(f, "{subject} needs CUDA {needs} or newer")?,
                    None => write!(f, "no known toolkit has {subject}")?,
                }
                if let Subject::Ptx(_) = subject {
                    write!(f, "; CUDA {} goes up to PTX {}", have.version, have.max_ptx)?;
                }
                Ok(())
            }
            Why::CudaTooNew { subject, have, last, renamed_to } => match renamed_to {
                Some(new) => write!(
                    f,
                    "{subject} is called {new} in CUDA {have}; the old name needs CUDA {last} or older"
                ),
                None => write!(
                    f,
                    "CUDA {have} no longer assembles for {subject}; it needs CUDA {last} or older"
                ),
            },
            Why::DriverTooOld { subject, have, cuda, needs } => match needs {
                Some(needs) => {
                    write!(f, "{subject} needs driver {needs} (CUDA {cuda}) or newer, not {have}")
                }
                None => write!(
                    f,
                    "{subject} needs the driver of CUDA {cuda} or newer, and {have} is not known to be that"
                ),
            },
            Why::LlvmLacks { subject, have, known_to } => {
                if let Some(needs) = known_to.iter().find(|major| **major > have) {
                    write!(f, "{subject} needs LLVM {needs} or newer, not {have}")
                } else if let Some(last) = known_to.last() {
                    write!(f, "{subject} needs LLVM {last} or older, not {have}")
                } else {
                    write!(f, "no known LLVM release has {subject}")
                }
            }
            Why::WrongGpu { arch, gpu, instead } => {
                write!(f, "{arch} does not run on {}", Subject::Gpu(gpu))?;
                if let Some(instead) = instead {
                    write!(f, "; {instead} does")?;
                }
                Ok(())
            }
            Why::Unknown(limit, subject) => write!(
                f,
                "it is unknown whether {limit} supports {subject}: the tables do not cover that"
            ),
            Why::CountsAs(given, known) => {
                write!(f, "{given} is not in the tables, and counts as {known}")
            }
            Why::UnknownGpu(gpu) => write!(
                f,
                "{} is not in the tables; only plain archs are known to run on it",
                Subject::Gpu(gpu)
            ),
        }
    }
}

impl core::error::Error for Reason {}
