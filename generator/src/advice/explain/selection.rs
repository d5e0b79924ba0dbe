//! Explains LLVM's "Cannot select: intrinsic". The message names neither the arch, nor the PTX
//! version, nor the LLVM, so each cause stays open until the log or a flag settles it.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::stated::Build;
use super::{Explainer, Explanation, about_arch};
use crate::measure::{Intrinsic, Measured, archs_in_words};
use crate::runtime::{Arch, Feature, PtxVersion, Spelling, Suffix};
use crate::support::diagnostic::list;

/// The start of the name of each intrinsic for NVPTX.
pub const NVVM: &str = "llvm.nvvm.";

/// No build of today is for an older arch than this.
const OLDEST_IN_USE: Arch = Arch::new(30, Suffix::Plain);

/// A cause that is not ruled out.
struct Suspect {
    is_certain: bool,
    cause: String,
    fix: String,
}

/// One intrinsic, with what is known of the build that failed on it.
struct Case<'c> {
    explainer: &'c Explainer<'c>,
    intrinsic: &'c Intrinsic,
    build: &'c Build,
    /// The build's LLVM if that was measured, or else the newest that was.
    measured: &'c Measured,
    /// The build's arch, or else every arch of the one GPU that was named. Empty if neither is known.
    archs: Vec<Arch>,
}

impl Explainer<'_> {
    /// `None` for an intrinsic of another target.
    pub(super) fn cannot_select(&self, name: &str) -> Option<Explanation> {
        name.strip_prefix(NVVM)?;
        let (intrinsic, build) = (self.intrinsics.get(name), self.build);
        let newest = |intrinsic: &Intrinsic| intrinsic.llvms_where(|_| true).pop();
        let measured = intrinsic.and_then(|intrinsic| {
            let own = build.llvm.and_then(|llvm| intrinsic.measured(llvm));
            own.or_else(|| intrinsic.measured(newest(intrinsic)?))
        });
        let Some((intrinsic, measured)) = intrinsic.zip(measured) else {
            let cause =
                format!("what {name} needs is unknown: no pinned LLVM was measured with it");
            let fix = "give LLVM your GPU's own arch, and the newest PTX version that it has";
            return Some(Explanation::new(cause, &self.about_machine()).fix(fix));
        };
        let archs = match (build.arch, &self.machine.gpus[..]) {
            (Some(arch), _) => vec![arch],
            (None, [gpu]) => [*gpu].into_iter().chain(self.table.specific_archs(*gpu)).collect(),
            (None, _) => Vec::new(),
        };
        Some(Case { explainer: self, intrinsic, build, measured, archs }.explanation())
    }
}

impl Case<'_> {
    fn explanation(&self) -> Explanation {
        let all =
            [self.arch_lacks_it(), self.llvm_lacks_arch(), self.llvm_too_old(), self.ptx_too_low()];
        let mut suspects = all.into_iter().flatten().collect_vec();
        if let Some(index) = suspects.iter().position(|suspect| suspect.is_certain) {
            suspects = vec![suspects.swap_remove(index)];
        }
        let causes = suspects.iter().map(|suspect| &suspect.cause).join("; or ");
        let mut fixes = suspects.iter().map(|suspect| suspect.fix.clone()).collect_vec();
        let cause = match &suspects[..] {
            [Suspect { is_certain: true, .. }] => causes,
            [] => {
                fixes.push("look at the function's `target-cpu` and `target-features`".to_owned());
                "by the tables this build selects it, so LLVM was given another arch or PTX \
                 version, or the call has other constants than those that were measured"
                    .to_owned()
            }
            _ => {
                format!("the log does not tell for sure, and --gpu and --llvm tell more: {causes}")
            }
        };
        let mut request = self.build.arch.map(about_arch).unwrap_or_default();
        request.intrinsics = vec![self.intrinsic.clone()];
        request.machine.gpus = self.explainer.machine.gpus.clone();
        (request.ptx, request.llvm) = (self.build.ptx, self.build.llvm);
        Explanation::new(cause, &request).fixes(fixes)
    }

    /// The pinned LLVMs that select the intrinsic on `arch`.
    fn selecting(&self, arch: Arch) -> Vec<u16> {
        self.intrinsic.llvms_where(|own| own.gates.selects.contains_key(&arch))
    }

    /// Those of the build's archs on which some LLVM selects the intrinsic.
    fn able_archs(&self) -> Vec<Arch> {
        self.archs.iter().copied().filter(|arch| !self.selecting(*arch).is_empty()).collect()
    }

    fn arch_lacks_it(&self) -> Option<Suspect> {
        let name = &self.intrinsic.name;
        let Measured { gates, tried, .. } = self.measured;
        let able = self.able_archs();
        let works = archs_in_words(&gates.works, tried);
        let is_everywhere =
            tried.range(OLDEST_IN_USE..).all(|(arch, _)| gates.selects.contains_key(arch));
        let is_tried = |arch: &Arch| {
            !self.intrinsic.llvms_where(|own| own.tried.contains_key(arch)).is_empty()
        };
        let (is_certain, cause, fix) = match (self.archs.first(), able.first()) {
            _ if self.intrinsic.llvms_where(|own| !own.gates.selects.is_empty()).is_empty() => {
                (true, format!("no pinned LLVM selects {name} on any arch"), None)
            }
            (None, _) if is_everywhere => return None,
            (None, _) => (false, format!("the arch lacks it: {name} works on {works}"), None),
            (Some(arch), None) if self.build.arch.is_some() => {
                let mut others = self.explainer.table.specific_archs(*arch);
                let fix = others.find(|other| !self.selecting(*other).is_empty());
                (is_tried(arch), format!("{arch} lacks {name}, which works on {works}"), fix)
            }
            (Some(gpu), None) => {
                let capability = gpu.spelled(Spelling::Capability);
                (
                    is_tried(gpu),
                    format!("GPU {capability} lacks {name}, which works on {works}"),
                    None,
                )
            }
            (Some(_), Some(_)) if self.build.arch.is_some() || is_everywhere => return None,
            (Some(_), Some(arch)) => {
                let cause = format!("the build is for an arch that lacks it, though {arch} has it");
                (false, cause, Some(*arch))
            }
        };
        let fix = match fix {
            Some(arch) => format!("compile for {arch}"),
            None => "keep this code out of the build for an arch that lacks it".to_owned(),
        };
        Some(Suspect { is_certain, cause, fix })
    }

    fn llvm_lacks_arch(&self) -> Option<Suspect> {
        const FALLS_BACK: &str = "and falls back to its default arch and PTX version";

        let arch =
            self.build.unknown_cpu.or(self.able_archs().first().or(self.archs.first()).copied());
        let Some(arch) = arch else {
            let cause = format!("this LLVM is too old for the arch, {FALLS_BACK}");
            let fix = "use an LLVM that has the arch; `llc -mtriple=nvptx64 -mcpu=help` lists them";
            return Some(Suspect { is_certain: false, cause, fix: fix.to_owned() });
        };
        let table = self.explainer.table;
        let majors = table.arch(arch).map_or(&[][..], |info| info.llvm);
        let is_certain = match self.build.llvm {
            _ if self.build.unknown_cpu.is_some() => true,
            Some(llvm) if majors.contains(&llvm) => return None,
            Some(llvm) => table.llvm.contains(&llvm),
            // Only an LLVM before all the pinned ones could lack it, and its warning would show.
            None if majors == table.llvm => return None,
            None => false,
        };
        let fix = match self.selecting(arch).first().or(majors.first()) {
            Some(first) => {
                format!("use LLVM {first} or newer, or an older arch that this LLVM has")
            }
            None => "compile for an older arch that this LLVM has".to_owned(),
        };
        let cause = format!("{} is too old for {arch}, {FALLS_BACK}", self.this_llvm());
        Some(Suspect { is_certain, cause, fix })
    }

    fn llvm_too_old(&self) -> Option<Suspect> {
        let able = self.able_archs();
        let selecting: BTreeSet<u16> = able.iter().flat_map(|arch| self.selecting(*arch)).collect();
        let has_arch = |own: &Measured| able.iter().any(|arch| own.tried.contains_key(arch));
        let mut refusing = self.intrinsic.llvms_where(has_arch);
        refusing.retain(|major| !selecting.contains(major));
        if let Some(llvm) = self.build.llvm {
            refusing.retain(|major| *major == llvm);
        }
        refusing.first()?;
        let name = &self.intrinsic.name;
        Some(Suspect {
            is_certain: self.build.llvm.is_some(),
            cause: format!("LLVM {} is too old for {name} on {}", list(refusing), list(able)),
            fix: format!("use LLVM {}", selecting.iter().join(" or ")),
        })
    }

    fn ptx_too_low(&self) -> Option<Suspect> {
        let Measured { gates, tried, .. } = self.measured;
        // Without the build's arch, the build may be for any, with that arch's own minimum.
        let (arch, support) = match self.build.arch {
            Some(arch) => gates.selects.get_key_value(&arch)?,
            None => gates.selects.iter().find(|(arch, own)| own.oldest > tried[arch].oldest)?,
        };
        let needs: PtxVersion = support.oldest;
        let default = tried[arch].oldest;
        let asked = self.build.ptx.map(|ptx| ptx.max(default));
        if asked.unwrap_or(default) >= needs {
            return None;
        }
        let have = match self.build.ptx {
            Some(ptx) => format!("the build asks for {ptx}"),
            None => format!("LLVM's default for {arch} is {default}"),
        };
        let enough = gates.works.get(arch).map_or(needs, |works| works.oldest);
        Some(Suspect {
            is_certain: self.build.ptx.is_some() && self.build.arch.is_some(),
            cause: format!("the PTX version is too low: it needs {needs}, and {have}"),
            fix: format!("ask for PTX {enough} or newer: `+{}`", Feature::Ptx(enough)),
        })
    }

    fn this_llvm(&self) -> String {
        self.build.llvm.map_or("this LLVM".to_owned(), |llvm| format!("LLVM {llvm}"))
    }
}
