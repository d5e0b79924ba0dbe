//! Decides whether an `llvm.nvvm` intrinsic works in one build, and if not, why.
//!
//! A build is an LLVM release, an arch and a PTX version. An intrinsic works if LLVM selects an
//! instruction for it and ptxas assembles the result. `query` and `explain` both call [`diagnose`]
//! and only put its result into words, so they cannot disagree.

use crate::measure::{InLlvm, Intrinsic, Measured};
use crate::runtime::{Arch, Feature, PtxVersion, Support, Table, Why};

/// Why an intrinsic does not work in a build, or is not known to.
pub enum Fault {
    /// The LLVM release does not have the arch as a `-mcpu`.
    LlvmLacksArch,
    /// There is no measurement of the intrinsic in this LLVM release, on any arch.
    NoMeasurement(Gap),
    /// The LLVM release has the arch, but the ptxas that the intrinsics were measured with did not.
    ArchNotTried,
    /// The intrinsic works at no PTX version on this arch.
    ArchRefused(Refuser),
    /// The intrinsic works on this arch, but only at the PTX versions `works`, which exclude `have`.
    PtxRefused { have: PtxVersion, works: Support, by: Refuser },
}

/// Why an LLVM release has no measurement of an intrinsic.
pub enum Gap {
    /// The release has no intrinsic of this name.
    LlvmLacksName,
    /// None of the release's intrinsics were measured.
    LlvmNotMeasured,
    /// The release has the intrinsic, but it could not be measured, for the given reason.
    NotProbed(String),
}

/// The tool that reports the error when an intrinsic does not work.
#[derive(Clone, Copy, PartialEq)]
pub enum Refuser {
    /// LLVM stops, usually with "Cannot select".
    Llvm,
    /// LLVM writes PTX, and ptxas rejects it.
    Ptxas,
}

/// The measurement of `intrinsic` in the LLVM with the major version `llvm`, or why there is none.
pub fn measurement(intrinsic: &Intrinsic, llvm: u16) -> Result<&Measured, Gap> {
    match intrinsic.in_llvm(llvm) {
        InLlvm::Measured(measured) => Ok(measured),
        InLlvm::Absent => Err(Gap::LlvmLacksName),
        InLlvm::Unmeasured => Err(Gap::LlvmNotMeasured),
        InLlvm::NotProbed(reason) => Err(Gap::NotProbed(reason.clone())),
    }
}

/// Checks `intrinsic` in a build with the LLVM major version `llvm`, for `arch`. If `ptx` is `None`,
/// the build may choose any PTX version. On success, returns all the PTX versions that work.
pub fn diagnose(
    table: &Table,
    intrinsic: &Intrinsic,
    llvm: u16,
    arch: Arch,
    ptx: Option<PtxVersion>,
) -> Result<Support, Fault> {
    if let Some(Why::LlvmLacks { .. } | Why::NoSuch(_)) =
        table.llvm_lacks(llvm, Feature::Arch(arch))
    {
        return Err(Fault::LlvmLacksArch);
    }
    let measured = measurement(intrinsic, llvm).map_err(Fault::NoMeasurement)?;
    if !measured.tried.contains_key(&arch) {
        return Err(Fault::ArchNotTried);
    }
    let selects = measured.gates.selects.get(&arch);
    let is_selected = selects.is_some_and(|selects| ptx.is_none_or(|ptx| selects.contains(ptx)));
    let by = if is_selected { Refuser::Ptxas } else { Refuser::Llvm };
    let works = *measured.gates.works.get(&arch).ok_or(Fault::ArchRefused(by))?;
    match ptx {
        Some(have) if !works.contains(have) => Err(Fault::PtxRefused { have, works, by }),
        _ => Ok(works),
    }
}

/// The major versions of the pinned LLVM releases that build `intrinsic` for `arch`, oldest first.
/// If `ptx` is given, a release must also be able to write that PTX version for the arch.
pub fn working_llvms(
    table: &Table,
    intrinsic: &Intrinsic,
    arch: Arch,
    ptx: Option<PtxVersion>,
) -> Vec<u16> {
    let can_write = |llvm: u16, ptx: PtxVersion| {
        table.llvm_lacks(llvm, Feature::Ptx(ptx)).is_none() && table.renamed_in(arch, ptx).is_none()
    };
    let works = |llvm: &u16| {
        diagnose(table, intrinsic, *llvm, arch, ptx).is_ok()
            && ptx.is_none_or(|ptx| can_write(*llvm, ptx))
    };
    table.llvm.iter().copied().filter(works).collect()
}
