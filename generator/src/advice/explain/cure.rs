//! Finds the changes to a build that make an intrinsic work: another LLVM, arch or PTX version.
//!
//! Every cure is a whole build that `diagnosis` accepts. So if a newer LLVM helps only together
//! with a newer PTX version, the advice names both.

use itertools::Itertools;

use super::Explainer;
use crate::advice::answer::diagnosis::{diagnose, working_llvms};
use crate::measure::Intrinsic;
use crate::runtime::{Arch, Feature, PtxVersion, Support};

/// One way to make the intrinsic work.
pub struct Cure {
    /// The changes in words, such as "use LLVM 22 or 23, and compile for sm_103f".
    pub advice: String,
    /// Whether the user's CUDA toolkit, if it is known, accepts the advised arch and PTX version.
    pub fits_toolkit: bool,
    /// Whether the cure works with the LLVM that the user already has.
    keeps_llvm: bool,
}

/// Searches for cures for one intrinsic in one build.
pub struct Cures<'c> {
    explainer: &'c Explainer<'c>,
    intrinsic: &'c Intrinsic,
    /// The build's arch, if it is known.
    arch: Option<Arch>,
    /// The major version of the build's LLVM, if it is known.
    llvm: Option<u16>,
}

impl<'c> Cures<'c> {
    pub fn new(
        explainer: &'c Explainer<'c>,
        intrinsic: &'c Intrinsic,
        arch: Option<Arch>,
        llvm: Option<u16>,
    ) -> Cures<'c> {
        Cures { explainer, intrinsic, arch, llvm }
    }

    /// The cure whose arch is nearest to the build's arch or to the user's GPU. If that cure needs
    /// another LLVM, the nearest cure that needs none follows it.
    pub fn best(&self) -> Vec<Cure> {
        let archs = self.archs_to_try().into_iter();
        let mut cures = archs.filter_map(|arch| self.cure(arch, self.arch != Some(arch)));
        let Some(nearest) = cures.next() else { return Vec::new() };
        if nearest.keeps_llvm {
            return vec![nearest];
        }
        [nearest].into_iter().chain(cures.find(|cure| cure.keeps_llvm)).collect()
    }

    /// Advice for a build whose arch is unknown, with `arch` as an example: "on sm_30, ask for ...".
    pub fn if_built_for(&self, arch: Arch) -> Option<String> {
        Some(format!("on {arch}, {}", self.cure(arch, false)?.advice))
    }

    /// The archs that a cure may use, nearest first: the build's arch, the other archs of its GPU
    /// and of the user's GPUs, and then older plain archs. Each runs on all the user's GPUs.
    fn archs_to_try(&self) -> Vec<Arch> {
        let Explainer { table, machine, .. } = self.explainer;
        let gpus = self.arch.map(Arch::plain).into_iter().chain(machine.gpus.iter().copied());
        let mut archs = Vec::from_iter(self.arch);
        for gpu in gpus.clone() {
            archs.push(gpu);
            archs.extend(table.specific_archs(gpu));
        }
        for gpu in gpus {
            let older = table.plain_archs_for(gpu).filter(|arch| table.runs_on(*arch, gpu));
            archs.extend(older.sorted().rev());
        }
        archs.retain(|arch| machine.gpus.iter().all(|gpu| table.runs_on(*arch, *gpu)));
        archs.into_iter().unique().collect()
    }

    /// The fewest changes that make the intrinsic work on `arch`. The advice says "compile for" that
    /// arch if `names_arch` is set. Returns `None` if nothing helps, or if nothing needs to change.
    fn cure(&self, arch: Arch, names_arch: bool) -> Option<Cure> {
        let Explainer { table, build, .. } = self.explainer;
        let mut llvms = working_llvms(table, self.intrinsic, arch, None);
        if let Some(llvm) = self.llvm.filter(|llvm| llvms.contains(llvm)) {
            llvms = vec![llvm];
        }
        // Keep the build's PTX version if it works. Otherwise, take the oldest that works in the
        // newest of the releases.
        let works = diagnose(table, self.intrinsic, *llvms.last()?, arch, None).ok()?;
        let working_at = |ptx: PtxVersion| {
            let mut working = working_llvms(table, self.intrinsic, arch, Some(ptx));
            working.retain(|llvm| llvms.contains(llvm));
            working
        };
        let ptx = build.ptx.filter(|ptx| !working_at(*ptx).is_empty()).unwrap_or(works.oldest);
        let llvms = working_at(ptx);
        llvms.first()?;
        let keeps_llvm = match self.llvm {
            Some(llvm) => llvms.contains(&llvm),
            None => llvms == table.llvm,
        };
        let keeps_ptx = match build.ptx {
            Some(asked) => asked == ptx,
            None => works.newest.is_none() && Some(ptx) <= table.arch(arch)?.min_ptx,
        };

        let mut changes: Vec<String> = Vec::new();
        if !keeps_llvm {
            changes.push(format!("use LLVM {}", alternatives(&llvms)));
        }
        if names_arch {
            changes.push(format!("compile for {arch}"));
        }
        if !keeps_ptx {
            changes.push(ask_for(works));
        }
        changes.first()?;
        let fits_toolkit = self.explainer.may_build(arch) && self.explainer.may_take(ptx);
        Some(Cure { advice: changes.join(", and "), fits_toolkit, keeps_llvm })
    }
}

/// Joins versions as in "20, 21 or 22".
fn alternatives(llvms: &[u16]) -> String {
    match llvms {
        [earlier @ .., last] if !earlier.is_empty() => {
            format!("{} or {last}", earlier.iter().join(", "))
        }
        _ => llvms.iter().join(""),
    }
}

/// The advice to ask LLVM for one of the PTX versions `works`, with the feature for the oldest.
fn ask_for(works: Support) -> String {
    let oldest = works.oldest;
    let versions = match works.newest {
        Some(newest) if newest == oldest => oldest.to_string(),
        Some(newest) => format!("{oldest} to {newest}"),
        None => format!("{oldest} or newer"),
    };
    format!("ask for PTX {versions}: `+{}`", Feature::Ptx(oldest))
}
