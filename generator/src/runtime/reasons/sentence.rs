//! The `Display` implementations that produce the message text for each error and warning
//! (`Reason`).

use crate::runtime::*;

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Subject::Arch(arch) => write!(f, "{arch}"),
            Subject::Gpu(gpu) => write!(f, "GPU {} ({gpu})", gpu.spelled(Spelling::Capability)),
            Subject::Ptx(version) => write!(f, "PTX {version}"),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = match *self {
            Version::Ptx(version) => Limit::Ptx(version),
            Version::Cuda(version) => Limit::Cuda(version),
            Version::Driver(version) => Limit::Driver(version.into()),
            Version::Llvm(major) => Limit::Llvm(major),
        };
        pad(f, limit)
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Limit::Ptx(version) => write!(f, "PTX {version}"),
            Limit::Cuda(version) => write!(f, "CUDA {version}"),
            Limit::Llvm(major) => write!(f, "LLVM {major}"),
            Limit::Driver(driver) => match (driver.number(), driver.cuda()) {
                (Some(_), Some(cuda)) => write!(f, "driver {driver} (CUDA {cuda})"),
                (None, Some(cuda)) => write!(f, "a driver for CUDA {cuda}"),
                (_, None) => write!(f, "driver {driver}"),
            },
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        pad(f, self.0)
    }
}

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Why::NoSuch(subject) => write!(f, "no known LLVM or toolkit has {subject}"),
            Why::EmptyTable => write!(f, "the table has no archs"),
            Why::PtxTooOld { arch, have, needs } => {
                write!(f, "{arch} needs PTX {needs} or newer, not {have}")
            }
            Why::RenamedInPtx { arch, have, last, new } => {
                write!(f, "{arch} is called {new} in PTX {have}; ")?;
                write!(f, "the old name needs PTX {last} or older")
            }
            Why::Contradicts { flag, chosen } => {
                write!(f, "the feature {flag} contradicts {chosen}; drop it")?;
                if flag.enabled {
                    write!(f, ", or compile for {}", flag.feature)?;
                }
                Ok(())
            }
            Why::CudaTooOld { subject, needs, instead } => {
                write_needs_cuda(f, subject, needs)?;
                write_instead(f, instead)
            }
            Why::CudaBeforePtx { ptx, needs, have, newest } => {
                write_needs_cuda(f, Subject::Ptx(ptx), needs)?;
                write!(f, "; CUDA {have} goes up to PTX {newest}")
            }
            Why::CudaTooNew { subject, have, last, renamed_to: Some(new) } => {
                write!(f, "{subject} is called {new} in CUDA {have}; ")?;
                write!(f, "the old name needs CUDA {last} or older")
            }
            Why::CudaTooNew { subject, have, last, renamed_to: None } => {
                write!(f, "CUDA {have} no longer assembles for {subject}, which was dropped; ")?;
                write!(f, "it needs CUDA {last} or older")
            }
            Why::NoToolkitHasBoth { gpu, last, ptx, first } => {
                write!(f, "no toolkit has both {} and PTX {ptx}: ", Subject::Gpu(gpu))?;
                write!(f, "the GPU ends with CUDA {last}, and the version starts with {first}")
            }
            Why::InNoToolkit { arch, ptx } => {
                write!(f, "no known toolkit has {}", with_ptx(arch, ptx))
            }
            Why::InNoLlvm { arch, ptx } => write!(f, "no pinned LLVM has {}", with_ptx(arch, ptx)),
            Why::CubinsClash { plain, family } => {
                write!(f, "nvcc refuses the {plain} cubin beside the {family} cubin, ")?;
                write!(f, "which runs on the same GPUs")
            }
            Why::DriverTooOld { subject, have, cuda, needs: Some(needs) } => {
                write!(
                    f,
                    "{subject} needs driver {needs} (CUDA {cuda}) or newer, not {}",
                    bare(have)
                )
            }
            Why::DriverTooOld { subject, have, cuda, needs: None } => {
                write!(f, "{subject} needs the driver of CUDA {cuda} or newer, ")?;
                write!(f, "and {} is not known to be that", bare(have))
            }
            Why::DriverTooNew { gpu, have, last } => {
                write!(f, "{} no longer supports {}; ", Limit::Driver(have), Subject::Gpu(gpu))?;
                write!(f, "{last} is the last branch that does")
            }
            Why::DriverBeforeToolkit { cuda, have } => {
                write!(f, "code from CUDA {cuda} needs a driver for CUDA {} ", cuda.major)?;
                write!(f, "or newer, not {}", bare(have))
            }
            Why::NvccPtxTooNew { cuda, writes, have, newest, needs, instead } => {
                write!(f, "the nvcc of CUDA {cuda} writes PTX {writes}, ")?;
                write!(f, "and {} loads only up to PTX {newest}", Limit::Driver(have))?;
                if let Some(needs) = needs {
                    write!(f, "; that PTX needs driver {} or newer", needs.branch)?;
                }
                write_instead(f, instead)
            }
            Why::CubinTooNew { cuda, have, needs } => {
                write!(f, "a cubin from CUDA {cuda} needs ")?;
                match needs {
                    Some(needs) => write!(f, "driver {needs}")?,
                    None => write!(f, "that toolkit's driver")?,
                }
                write!(f, " or newer, not {}", bare(have))
            }
            Why::PackedWithZstd { have, needs } => {
                write!(f, "code that is packed with zstd needs ")?;
                match needs {
                    Some(needs) => write!(f, "driver {} or newer", needs.branch)?,
                    None => write!(f, "a newer driver")?,
                }
                write!(f, ", not {}", bare(have))
            }
            Why::DependsOnToolkit { kind, have, newest } => {
                let code = match kind {
                    CodeKind::Cubin => "a cubin",
                    CodeKind::Ptx => "nvcc's PTX",
                };
                write!(
                    f,
                    "{} loads {code} only from CUDA {newest} or older, ",
                    Limit::Driver(have)
                )?;
                write!(f, "and the toolkit was not given")
            }
            Why::JetsonDriver(have) => {
                write!(
                    f,
                    "it is unknown what driver {have} supports: that is a Jetson's number; "
                )?;
                write!(f, "give the CUDA Version that nvidia-smi shows instead")
            }
            Why::LlvmLacks { subject, have, .. } => {
                let reason = Reason(*self);
                if let Some(first) = reason.needs_at_least() {
                    write!(f, "{subject} needs {first} or newer, not {have}")
                } else if let Some(last) = reason.needs_at_most() {
                    write!(f, "{subject} needs {last} or older, not {have}")
                } else {
                    write!(f, "no known LLVM release has {subject}")
                }
            }
            Why::BelowRustcBaseline { oldest, floor } => {
                write!(f, "below rustc's baseline, {oldest},{}", Feature::Ptx(floor))
            }
            Why::BelowRustcFloor { floor, newest } => {
                write!(f, "rustc's floor is PTX {floor}, and the limits allow only {newest}")
            }
            Why::WrongGpu { code, gpu, instead, doubt } => {
                write_wrong_gpu(f, code, gpu, instead, doubt)
            }
            Why::NothingLoads { gpu, nearest, add, doubt } => {
                write!(f, "no entry loads on {}", Subject::Gpu(gpu))?;
                if let Some(code) = nearest {
                    write!(f, ": the {} {}", code.in_words(), misfit(code, gpu, doubt))?;
                }
                if let Some(code) = add {
                    write!(f, "; add the {} (`{}`)", code.in_words(), code.for_cmake())?;
                }
                Ok(())
            }
            Why::LacksInstruction(archs) => match archs.of_same_gpu() {
                Some(same_gpu) => {
                    write!(f, "of this GPU's archs, {} exists only on ", archs.name)?;
                    write_joined(f, same_gpu, ", ")
                }
                None => write!(f, "{} exists only on {archs}", archs.name),
            },
            Why::NeverTogether(first, second) => {
                write!(f, "no arch has both: {}; ", Why::LacksInstruction(first))?;
                write!(f, "{}", Why::LacksInstruction(second))
            }
            Why::BeforeInstruction { arch, have, needs: Bound { name, ptx } } => {
                write!(f, "{name} needs PTX {ptx} or newer on {arch}, not {have}")
            }
            Why::AfterInstruction { arch, have, last: Bound { name, ptx } } => {
                write!(f, "{name} needs PTX {ptx} or older on {arch}, not {have}")
            }
            Why::InstructionsClash { arch, old, new } => {
                write!(f, "{} needs PTX {} or older on {arch}, ", old.name, old.ptx)?;
                write!(f, "and {} needs {} or newer", new.name, new.ptx)
            }
            Why::NothingAllowed => write!(f, "no arch has all that the code uses"),
            Why::ArchNotAllowed(arch) => write!(f, "{arch} does not have all that the code uses"),
            Why::PtxNotAllowed { arch, have, allowed } => {
                match allowed.newest.filter(|newest| *newest < have) {
                    Some(newest) => write!(f, "the code needs PTX {newest} or older")?,
                    None => write!(f, "the code needs PTX {} or newer", allowed.oldest)?,
                }
                write!(f, " on {arch}, not {have}")
            }
            Why::LlvmLacksIntrinsic { name, arch, llvm } => {
                write!(f, "LLVM {llvm} cannot compile its intrinsic for {name} on {arch}")
            }
            Why::NotMeasured { arch, name } => {
                write!(f, "it is unknown whether {arch} has {name}: {arch} was not measured")
            }
            Why::IntrinsicsNotMeasured { have, measured } => {
                write!(f, "the intrinsics were measured with LLVM {measured}; ")?;
                write!(f, "LLVM {have} may lack one, or need another PTX version")
            }
            Why::Unknown(limit, subject) => {
                write!(f, "it is unknown whether {limit} supports {subject}: ")?;
                write!(f, "the tables do not cover that")
            }
            Why::NotCovered(limit) => {
                write!(f, "it is unknown what {limit} supports: the tables do not cover it")
            }
            Why::CountsAs(given, known) => {
                write!(f, "{given} is not in the tables, and counts as {known}")
            }
            Why::UnknownGpu(gpu) => {
                write!(f, "{} is not in the tables; ", Subject::Gpu(gpu))?;
                write!(f, "only plain archs are known to run on it")
            }
        }
    }
}

fn write_needs_cuda(
    f: &mut fmt::Formatter<'_>,
    subject: Subject,
    needs: Option<CudaVersion>,
) -> fmt::Result {
    match needs {
        Some(needs) => write!(f, "{subject} needs CUDA {needs} or newer"),
        None => write!(f, "no known toolkit has {subject}"),
    }
}

fn write_instead(f: &mut fmt::Formatter<'_>, instead: Option<Code>) -> fmt::Result {
    let Some(code) = instead else {
        return Ok(());
    };
    write!(f, "; this toolkit can build the {} (`{}`), ", code.in_words(), code.for_cmake())?;
    write!(f, "which loads there")
}

fn write_wrong_gpu(
    f: &mut fmt::Formatter<'_>,
    code: Code,
    gpu: Arch,
    instead: Option<Arch>,
    doubt: Option<Doubt>,
) -> fmt::Result {
    match code.kind {
        CodeKind::Ptx => write!(f, "{} does not run on {}", code.arch, Subject::Gpu(gpu))?,
        CodeKind::Cubin => {
            write!(f, "the {} does not run on {}: ", code.in_words(), Subject::Gpu(gpu))?;
            write!(f, "it {}", misfit(code, gpu, doubt))?;
        }
    }
    if let Some(instead) = instead {
        write!(f, "; {instead} does")?;
    }
    Ok(())
}

/// Returns the part of an error message that says why `code` does not run on `gpu`, such as "is for
/// a newer GPU". The caller writes the subject of the sentence before it.
fn misfit(code: Code, gpu: Arch, doubt: Option<Doubt>) -> impl fmt::Display {
    let arch = code.arch;
    let code_gpu = arch.plain().spelled(Spelling::Capability);
    show(move |f| match (doubt, arch.suffix) {
        (Some(Doubt::TegraBefore(cuda)), _) => {
            write!(f, "loads on this Tegra GPU with CUDA {cuda} or newer, ")?;
            write!(f, "and for an older or unknown toolkit reports differ")
        }
        (Some(Doubt::Renamed(new)), _) => {
            write!(f, "is from before {} was renamed to {new}, ", arch.plain())?;
            write!(f, "and whether it still loads is not measured")
        }
        (None, Suffix::A) => write!(f, "is only for GPU {code_gpu}"),
        _ if arch.number > gpu.number => write!(f, "is for a newer GPU"),
        (None, Suffix::F) => write!(f, "is only for the family of GPU {code_gpu}"),
        _ if arch.major() != gpu.major() => write!(f, "is only for GPUs {}.x", arch.major()),
        _ => write!(f, "is for another GPU, and Tegra GPUs share no cubins"),
    })
}

/// Formats a driver's version without the word "driver", for the end of a message such as "needs
/// driver 570 or newer, not 550".
fn bare(driver: Driver) -> impl fmt::Display {
    show(move |f| match (driver.number(), driver.cuda()) {
        (Some(_), Some(cuda)) => write!(f, "{driver} (CUDA {cuda})"),
        (None, Some(cuda)) => write!(f, "one for CUDA {cuda}"),
        (_, None) => write!(f, "{driver}"),
    })
}

fn with_ptx(arch: Arch, ptx: Option<PtxVersion>) -> impl fmt::Display {
    show(move |f| match ptx {
        Some(ptx) => write!(f, "{arch} with PTX {ptx}"),
        None => write!(f, "{arch}"),
    })
}
