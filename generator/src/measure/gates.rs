//! The archs and PTX versions on which one `llvm.nvvm` intrinsic works, in each pinned LLVM
//! release.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::runtime::{Arch, PtxVersion, Support};

/// For each arch, the range of PTX versions that have some instruction or intrinsic. An arch that
/// does not have it at any version is not in the map.
pub type ByArch = BTreeMap<Arch, Support>;

/// The archs and PTX versions that an intrinsic is limited to, in one LLVM release.
#[derive(Clone, Default, PartialEq)]
pub struct Gates {
    /// Where LLVM compiles a call of the intrinsic, and does not fail with "Cannot select".
    pub selects: ByArch,
    /// Where LLVM compiles the call and ptxas also assembles the resulting PTX.
    pub works: ByArch,
}

/// The measurements of one intrinsic in every pinned LLVM. At least one of them has the intrinsic,
/// or accepts its name as an old one and auto-upgrades it.
#[derive(Clone)]
pub struct Intrinsic {
    /// The name as the user wrote it, with `llvm.nvvm.` and any suffix of types, such as `.f16`.
    pub name: String,
    /// What is known about the intrinsic in each pinned LLVM, keyed by the major version.
    pub by_llvm: BTreeMap<u16, InLlvm>,
}

/// What is known about one intrinsic in one LLVM release.
#[derive(Clone)]
pub enum InLlvm {
    /// This LLVM has no intrinsic of that name, and does not auto-upgrade the name either.
    Absent,
    /// `measure` has not been run for this LLVM, so nothing is known about its intrinsics.
    Unmeasured,
    /// This LLVM has the intrinsic, but its archs are unknown. The string gives the reason, such as
    /// `those types were not tried`.
    NotProbed(String),
    Measured(Measured),
}

/// The result of measuring one intrinsic with one LLVM release.
#[derive(Clone)]
pub struct Measured {
    pub gates: Gates,
    /// The archs and PTX versions that were tried, which are those that both LLVM and ptxas have.
    pub tried: Rc<ByArch>,
    /// The call that was measured, such as `void @llvm.nvvm.st.bulk(ptr, i64, i64 0)`. It is set
    /// only if the call has constant arguments, or other types than the user asked about.
    pub call: Option<String>,
    /// Whether the user asked about other pointer types, such as `.p3`, than the ones measured.
    pub is_other_overload: bool,
    /// Whether the intrinsic reads a texture through a sampler. Its PTX was then assembled with
    /// `texmode_independent` added to `.target`, because ptxas rejects it otherwise.
    pub takes_a_sampler: bool,
}

fn has(by_arch: &ByArch, arch: Arch, ptx: PtxVersion) -> bool {
    by_arch.get(&arch).is_some_and(|support| support.contains(ptx))
}

impl Measured {
    /// Whether LLVM compiles the intrinsic for `arch` and `ptx`, and ptxas assembles the result. It
    /// is false if they were not tried.
    pub fn works(&self, arch: Arch, ptx: PtxVersion) -> bool {
        has(&self.tried, arch, ptx) && has(&self.gates.works, arch, ptx)
    }
}

impl Intrinsic {
    pub fn in_llvm(&self, major: u16) -> &InLlvm {
        self.by_llvm.get(&major).unwrap_or(&InLlvm::Unmeasured)
    }

    pub fn measured(&self, major: u16) -> Option<&Measured> {
        match self.in_llvm(major) {
            InLlvm::Measured(measured) => Some(measured),
            _ => None,
        }
    }

    /// The major versions of the pinned LLVMs that have this intrinsic or auto-upgrade its name,
    /// oldest first.
    pub fn llvms(&self) -> Vec<u16> {
        let has_it = |major: &u16| {
            matches!(self.in_llvm(*major), InLlvm::Measured(_) | InLlvm::NotProbed(_))
        };
        self.by_llvm.keys().copied().filter(has_it).collect()
    }

    /// The major versions of the pinned LLVMs in which this intrinsic's measurement satisfies
    /// `test`, oldest first.
    pub fn llvms_where(&self, test: impl Fn(&Measured) -> bool) -> Vec<u16> {
        let passes = |major: &u16| self.measured(*major).is_some_and(&test);
        self.by_llvm.keys().copied().filter(passes).collect()
    }
}
