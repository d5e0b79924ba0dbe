//! What was measured of one `llvm.nvvm` intrinsic, in each pinned LLVM.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::runtime::{Arch, PtxVersion, Support};

/// The PTX versions at which each arch has something. An arch that lacks it is not listed.
pub type ByArch = BTreeMap<Arch, Support>;

#[derive(Clone, Default, PartialEq)]
pub struct Gates {
    /// Where LLVM selects the intrinsic.
    pub selects: ByArch,
    /// Where ptxas also assembles the result.
    pub works: ByArch,
}

/// An intrinsic that at least one pinned LLVM has or upgrades.
#[derive(Clone)]
pub struct Intrinsic {
    /// The name as it was asked for, with `llvm.nvvm.` and any suffix of types.
    pub name: String,
    /// By the major version of each pinned LLVM.
    pub by_llvm: BTreeMap<u16, InLlvm>,
}

#[derive(Clone)]
pub enum InLlvm {
    /// This LLVM neither has the name nor upgrades it.
    Absent,
    /// This LLVM's intrinsics were not measured.
    Unmeasured,
    /// This LLVM has the intrinsic, and this is why its archs are unknown.
    NotProbed(String),
    Measured(Measured),
}

#[derive(Clone)]
pub struct Measured {
    pub gates: Gates,
    /// The archs and versions that both LLVM and ptxas have.
    pub tried: Rc<ByArch>,
    /// The call that was measured, if it has constants or is not the overload that was asked for.
    pub call: Option<String>,
    pub is_other_overload: bool,
    /// Whether ptxas was given the result under `texmode_independent`.
    pub takes_a_sampler: bool,
}

fn has(by_arch: &ByArch, arch: Arch, ptx: PtxVersion) -> bool {
    by_arch.get(&arch).is_some_and(|support| support.contains(ptx))
}

impl Measured {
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

    /// The pinned LLVMs that have the name or upgrade it, oldest first.
    pub fn llvms(&self) -> Vec<u16> {
        let has_it = |major: &u16| {
            matches!(self.in_llvm(*major), InLlvm::Measured(_) | InLlvm::NotProbed(_))
        };
        self.by_llvm.keys().copied().filter(has_it).collect()
    }

    /// The pinned LLVMs whose measurement passes `test`, oldest first.
    pub fn llvms_where(&self, test: impl Fn(&Measured) -> bool) -> Vec<u16> {
        let passes = |major: &u16| self.measured(*major).is_some_and(&test);
        self.by_llvm.keys().copied().filter(passes).collect()
    }
}
