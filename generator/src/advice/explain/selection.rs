//! Explains LLVM's error "Cannot select: intrinsic".
//!
//! The message names only the intrinsic, not the arch, the PTX version or the LLVM release. So we
//! diagnose every build that fits what the log and the flags do tell. A cause is certain if all
//! those builds share it. Otherwise, the explanation lists each cause that some build has.

use itertools::Itertools;

use super::cure::Cures;
use super::{Explainer, Explanation, about_arch};
use crate::advice::answer::describe_gap;
use crate::advice::answer::diagnosis::{Fault, Gap, Refuser, diagnose, measurement, working_llvms};
use crate::measure::{Intrinsic, archs_in_words};
use crate::runtime::{Arch, Feature, PtxVersion, Spelling, Suffix};
use crate::support::diagnostic::list;

/// The prefix of the name of every NVPTX intrinsic.
pub const NVVM: &str = "llvm.nvvm.";

/// When the log names no arch, we assume that the build is for this arch or a newer one.
const OLDEST_IN_USE: Arch = Arch::new(30, Suffix::Plain);

/// The causes of "Cannot select" that an explanation tells apart, in the order that it lists them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    /// The intrinsic works on the arch in no pinned LLVM.
    ArchLacksIt,
    /// The LLVM release does not know the arch, and so compiles for its default arch.
    LlvmLacksArch,
    /// The intrinsic works on the arch in another LLVM release, but not in this one.
    LlvmLacksIt,
    PtxTooLow,
    PtxTooHigh,
    /// The intrinsic was not measured in this LLVM release, or not on this arch.
    Unknown,
}

/// A build that fits the log, and in which LLVM would fail on the intrinsic.
struct Failure {
    llvm: u16,
    arch: Arch,
    fault: Fault,
    cause: Cause,
}

/// An intrinsic that LLVM could not select, with what is known of the build.
struct Case<'c> {
    explainer: &'c Explainer<'c>,
    intrinsic: &'c Intrinsic,
    /// The build's arch, if the log names it.
    arch: Option<Arch>,
    /// The user's GPU, if exactly one is known.
    gpu: Option<Arch>,
    /// The build's LLVM, if it is known. The newest pinned release stands in for any later one.
    llvm: Option<u16>,
}

impl Explainer<'_> {
    /// Explains why LLVM could not select the intrinsic `name`. Returns `None` if the intrinsic
    /// belongs to another back end than NVPTX.
    pub(super) fn cannot_select(&self, name: &str) -> Option<Explanation> {
        name.strip_prefix(NVVM)?;
        if self.build.is_for_other_target {
            return Some(self.not_compiled_for_nvptx(format!("only the NVPTX target has {name}")));
        }
        let is_measured = |intrinsic: &&Intrinsic| !intrinsic.llvms_where(|_| true).is_empty();
        let Some(intrinsic) = self.intrinsics.get(name).filter(is_measured) else {
            let cause =
                format!("what {name} needs is unknown: no pinned LLVM was measured with it");
            let fix = "give LLVM your GPU's own arch, and the newest PTX version that it has";
            return Some(self.point_to_needs(cause).fix(fix));
        };
        let case = Case {
            explainer: self,
            intrinsic,
            arch: self.build.unknown_cpu.or(self.build.arch),
            gpu: self.machine.gpus.iter().copied().exactly_one().ok(),
            llvm: self.build.llvm.map(|llvm| self.table.known_llvm(llvm).unwrap_or(llvm)),
        };
        Some(case.explanation())
    }

    /// Explains that device code was compiled for another target. `reason` says how we know.
    fn not_compiled_for_nvptx(&self, reason: String) -> Explanation {
        let cause =
            format!("{reason}, so this code was compiled for another target, such as the host");
        self.point_to_needs(cause).fix_first(
            "compile the device code for the target nvptx64-nvidia-cuda, and only for that",
        )
    }
}

impl Case<'_> {
    fn explanation(&self) -> Explanation {
        let Explainer { build, machine, .. } = self.explainer;
        let failures = self.failures();
        let first_failure = |cause: Cause| failures.iter().find(|failure| failure.cause == cause);
        let suspects = failures.iter().map(|failure| failure.cause).sorted().dedup();
        let suspects = suspects.filter_map(first_failure).collect_vec();

        let llvms = self.possible_llvms();
        let knows_the_build = self.arch.is_some() || self.gpu.is_some();
        if suspects.is_empty()
            && !knows_the_build
            && llvms.iter().all(|llvm| self.works_by_default(*llvm))
        {
            let reason = format!("every arch has {}", self.intrinsic.name);
            return self.explainer.not_compiled_for_nvptx(reason);
        }

        let certain = self.certain_cause();
        let is_certain = certain.is_some();
        let is_explained = is_certain || !suspects.is_empty();
        let mut cause = match certain {
            Some(cause) => cause,
            None if is_explained => {
                let causes = suspects.iter().map(|first| self.describe(first, &failures));
                let causes = causes.unique().join("; or ");
                format!("the log does not tell for sure{}: {causes}", self.ask_for_flags())
            }
            None => "by the tables this build selects it, so LLVM was given another target, arch or PTX \
                     version, or the call has other constants than those that were measured"
                .to_owned(),
        };
        let depends_on_constants = is_explained && self.takes_constants();
        if depends_on_constants {
            cause += ". A call with other constants than the measured ones may need more";
        }
        if let Some((given, known)) = build.llvm.zip(self.llvm)
            && given != known
        {
            cause += &format!(" (LLVM {given} is not in the tables, and counts as LLVM {known})");
        }

        let mut request = build.arch.map(about_arch).unwrap_or_default();
        request.intrinsics = vec![self.intrinsic.clone()];
        request.machine.gpus = machine.gpus.clone();
        request.ptx = build.ptx;
        request.llvm = build.llvm;
        let explanation = Explanation::new(cause, &request);
        if !is_explained {
            let explanation = self.explainer.point_to_needs(explanation.cause);
            return explanation.fix("look at the function's `target-cpu` and `target-features`");
        }
        let explanation = self.with_fixes(explanation, &suspects).mended_by(self.mending_archs());
        if is_certain && !depends_on_constants {
            return explanation;
        }
        explanation.fix_that(false, self.explainer.run_needs())
    }

    /// Whether the intrinsic was measured with one choice of constants or types among several.
    fn takes_constants(&self) -> bool {
        let mut all =
            self.possible_llvms().into_iter().filter_map(|llvm| self.intrinsic.measured(llvm));
        all.any(|measured| measured.call.is_some())
    }

    /// The clause " without --gpu and --llvm", with only the flags whose facts are unknown.
    fn ask_for_flags(&self) -> &'static str {
        let lacks_gpu = self.arch.is_none() && self.explainer.machine.gpus.is_empty();
        match (lacks_gpu, self.llvm.is_none()) {
            (true, true) => " without --gpu and --llvm",
            (true, false) => " without --gpu",
            (false, true) => " without --llvm",
            (false, false) => "",
        }
    }

    /// The archs for which the intrinsic works with no other change to the build, whichever of the
    /// possible LLVM releases it uses.
    fn mending_archs(&self) -> Vec<Arch> {
        let Explainer { table, build, .. } = self.explainer;
        let llvms = self.possible_llvms();
        let mending = table.archs.iter().filter(|info| {
            let ptx = build.ptx.or(info.min_ptx);
            llvms.iter().all(|llvm| diagnose(table, self.intrinsic, *llvm, info.arch, ptx).is_ok())
        });
        mending.map(|info| info.arch).collect()
    }

    /// Adds the fixes to `explanation`. `suspects` has one failing build for each possible cause.
    fn with_fixes(&self, mut explanation: Explanation, suspects: &[&Failure]) -> Explanation {
        const KEEP_OUT: &str = "keep this code out of the build for an arch that lacks it";

        let cures = Cures::new(self.explainer, self.intrinsic, self.arch, self.llvm);
        if self.arch.is_some() || !self.explainer.machine.gpus.is_empty() {
            for cure in cures.best() {
                explanation = explanation.fix_that(cure.fits_toolkit, cure.advice);
            }
            return if explanation.fixes.is_empty() {
                explanation.fix(KEEP_OUT)
            } else {
                explanation
            };
        }
        // Nothing is known of the arch, so each cause gets a fix, with its first arch as an example.
        let fix = |failure: &&Failure| match failure.cause {
            Cause::ArchLacksIt => Some(KEEP_OUT.to_owned()),
            Cause::LlvmLacksArch => Some(
                "use an LLVM that has the arch; `llc -mtriple=nvptx64 -mcpu=help` lists them"
                    .into(),
            ),
            _ => cures.if_built_for(failure.arch),
        };
        explanation.fixes(suspects.iter().filter_map(fix).unique())
    }

    /// The build's arch or, failing that, the plain, `f` and `a` archs of the user's GPU. The list
    /// is empty if neither is known.
    fn named_archs(&self) -> Vec<Arch> {
        match (self.arch, self.gpu) {
            (Some(arch), _) => vec![arch],
            (None, Some(gpu)) => {
                [gpu].into_iter().chain(self.explainer.table.specific_archs(gpu)).collect()
            }
            (None, None) => Vec::new(),
        }
    }

    /// Every arch that the build may have been for, the likeliest first.
    fn possible_archs(&self) -> Vec<Arch> {
        let table = self.explainer.table;
        let mut archs = self.named_archs();
        if self.arch.is_none() {
            let in_use =
                table.archs.iter().map(|info| info.arch).filter(|arch| *arch >= OLDEST_IN_USE);
            archs
                .extend(in_use.filter(|arch| self.gpu.is_none_or(|gpu| table.runs_on(*arch, gpu))));
        }
        archs.into_iter().unique().collect()
    }

    /// Every LLVM that the build may have used. An LLVM that lacks the intrinsic's name treats the
    /// call as one of an ordinary function, so it cannot have printed this error.
    fn possible_llvms(&self) -> Vec<u16> {
        if let Some(llvm) = self.llvm {
            return vec![llvm];
        }
        let has_name =
            |llvm: &u16| !matches!(measurement(self.intrinsic, *llvm), Err(Gap::LlvmLacksName));
        self.explainer.table.llvm.iter().copied().filter(has_name).collect()
    }

    /// The PTX versions that `llvm` may have written for `arch`. LLVM ignores a version that it does
    /// not have. If the log names no version, the oldest and the newest stand for all.
    fn possible_versions(&self, llvm: u16, arch: Arch) -> Vec<Option<PtxVersion>> {
        let measured = self.intrinsic.measured(llvm);
        let Some(tried) = measured.and_then(|measured| measured.tried.get(&arch)) else {
            return vec![None];
        };
        match self.explainer.build.ptx {
            Some(ptx) if self.has_ptx(llvm, ptx) => vec![Some(ptx.max(tried.oldest))],
            Some(_) => vec![Some(tried.oldest)],
            None => vec![Some(tried.oldest), tried.newest],
        }
    }

    /// Whether `llvm` selects the intrinsic even for the oldest arch at its oldest PTX version, which
    /// is the least that LLVM falls back to if it does not know the build's arch.
    fn works_by_default(&self, llvm: u16) -> bool {
        let table = self.explainer.table;
        let ptx = table.arch(OLDEST_IN_USE).and_then(|info| info.min_ptx);
        diagnose(table, self.intrinsic, llvm, OLDEST_IN_USE, ptx).is_ok()
    }

    fn has_ptx(&self, llvm: u16, ptx: PtxVersion) -> bool {
        self.explainer.table.llvm_lacks(llvm, Feature::Ptx(ptx)).is_none()
    }

    /// Diagnoses each possible build for one of `archs`. An item is `None` if LLVM selects the
    /// intrinsic in that build.
    fn outcomes(&self, archs: &[Arch]) -> Vec<Option<Failure>> {
        let mut outcomes = Vec::new();
        for (&arch, llvm) in archs.iter().cartesian_product(self.possible_llvms()) {
            for ptx in self.possible_versions(llvm, arch) {
                let fault = diagnose(self.explainer.table, self.intrinsic, llvm, arch, ptx).err();
                outcomes.push(fault.and_then(|fault| {
                    Some(Failure { llvm, arch, cause: self.cause_of(&fault, arch)?, fault })
                }));
            }
        }
        outcomes
    }

    /// Every possible build that fails. If the GPU is known, an LLVM is suspected of lacking only
    /// that GPU's archs, and not some older arch that also runs on it. An LLVM that lacks the arch
    /// fails only if its default arch lacks the intrinsic.
    fn failures(&self) -> Vec<Failure> {
        let named = self.named_archs();
        let is_plausible = |failure: &Failure| {
            let is_suspected = named.is_empty() || named.contains(&failure.arch);
            failure.cause != Cause::LlvmLacksArch
                || (is_suspected && !self.works_by_default(failure.llvm))
        };
        self.outcomes(&self.possible_archs()).into_iter().flatten().filter(is_plausible).collect()
    }

    /// Classifies a fault on `arch`. Returns `None` if only ptxas would complain, since LLVM then
    /// prints no "Cannot select".
    fn cause_of(&self, fault: &Fault, arch: Arch) -> Option<Cause> {
        Some(match fault {
            Fault::ArchRefused(Refuser::Ptxas) | Fault::PtxRefused { by: Refuser::Ptxas, .. } => {
                return None;
            }
            Fault::LlvmLacksArch => Cause::LlvmLacksArch,
            Fault::ArchRefused(Refuser::Llvm) if self.working(arch).is_empty() => {
                Cause::ArchLacksIt
            }
            Fault::ArchRefused(Refuser::Llvm) | Fault::NoMeasurement(Gap::LlvmLacksName) => {
                Cause::LlvmLacksIt
            }
            Fault::PtxRefused { have, works, .. } if *have < works.oldest => Cause::PtxTooLow,
            Fault::PtxRefused { .. } => Cause::PtxTooHigh,
            Fault::NoMeasurement(_) | Fault::ArchNotTried => Cause::Unknown,
        })
    }

    /// The pinned LLVM releases in which the intrinsic works on `arch`, at some PTX version.
    fn working(&self, arch: Arch) -> Vec<u16> {
        working_llvms(self.explainer.table, self.intrinsic, arch, None)
    }

    /// The pinned LLVM releases in which the intrinsic fails on `arch` because of `refuser`.
    fn refusing(&self, arch: Arch, refuser: Refuser) -> Vec<u16> {
        let table = self.explainer.table;
        let refuses = |llvm: &u16| {
            let diagnosis = diagnose(table, self.intrinsic, *llvm, arch, None);
            matches!(diagnosis, Err(Fault::ArchRefused(by)) if by == refuser)
        };
        table.llvm.iter().copied().filter(refuses).collect()
    }

    /// The cause in words, if the log and the flags leave only one.
    fn certain_cause(&self) -> Option<String> {
        let mut archs = self.named_archs();
        let named = *archs.first()?;
        archs.retain(|arch| !self.working(*arch).is_empty());
        if archs.is_empty() {
            let by_ptxas = self.refusing(named, Refuser::Ptxas);
            if !by_ptxas.is_empty() || !self.refusing(named, Refuser::Llvm).is_empty() {
                return Some(self.describe_lack(named, &by_ptxas));
            }
            archs.push(named);
        }
        if let Some(arch) = self.explainer.build.unknown_cpu {
            return Some(self.describe_fallback(Some(arch)));
        }
        let failures: Vec<Failure> = self.outcomes(&archs).into_iter().collect::<Option<_>>()?;
        if !failures.iter().map(|failure| failure.cause).all_equal() {
            return None;
        }
        Some(self.describe(failures.first()?, &failures))
    }

    /// Says that the arch or GPU `named` lacks the intrinsic. `by_ptxas` lists the LLVM releases
    /// that do select it there, but write PTX that ptxas rejects.
    fn describe_lack(&self, named: Arch, by_ptxas: &[u16]) -> String {
        let subject = match self.arch {
            Some(arch) => arch.to_string(),
            None => format!("GPU {}", named.spelled(Spelling::Capability)),
        };
        let lack = format!("{subject} lacks {}, which {}", self.intrinsic.name, self.works_on());
        if by_ptxas.is_empty() {
            return lack;
        }
        format!(
            "{lack}; LLVM {} can select it on {named}, but ptxas refuses the result",
            list(by_ptxas)
        )
    }

    /// A phrase such as "works on sm_80 or newer". It is about the build's LLVM, unless the
    /// intrinsic works only in other releases.
    fn works_on(&self) -> String {
        let working = self.intrinsic.llvms_where(|measured| !measured.gates.works.is_empty());
        let llvm = self.llvm.filter(|llvm| working.contains(llvm)).or(working.last().copied());
        let Some((llvm, measured)) =
            llvm.and_then(|llvm| Some((llvm, self.intrinsic.measured(llvm)?)))
        else {
            return "works on no arch".to_owned();
        };
        let archs = archs_in_words(&measured.gates.works, &measured.tried);
        match self.llvm {
            Some(used) if used != llvm => format!("works on {archs} with LLVM {llvm}"),
            _ => format!("works on {archs}"),
        }
    }

    /// Says that LLVM did not know `arch`, and so compiled for its default arch.
    fn describe_fallback(&self, arch: Option<Arch>) -> String {
        let llvm = self.llvm.map_or("this LLVM".to_owned(), |llvm| format!("LLVM {llvm}"));
        let arch = arch.map_or("the arch".to_owned(), |arch| arch.to_string());
        format!("{llvm} is too old for {arch}, and falls back to its default arch and PTX version")
    }

    /// Puts the cause of the failing build `first` into words. `all` lists every failing build, so
    /// that the sentence can name the other LLVM releases and archs that fail in the same way.
    fn describe(&self, first: &Failure, all: &[Failure]) -> String {
        let name = &self.intrinsic.name;
        let Failure { llvm, arch, .. } = *first;
        match (&first.fault, first.cause) {
            (Fault::NoMeasurement(gap), _) => describe_gap(self.intrinsic, llvm, gap).message,
            (Fault::ArchNotTried, _) => format!("{name} was not measured on {arch}"),
            (Fault::LlvmLacksArch, _) => {
                self.describe_fallback(self.arch.or(self.gpu).and(Some(arch)))
            }
            (Fault::ArchRefused(_), Cause::ArchLacksIt) => {
                format!("the build's arch lacks it: {name} {}", self.works_on())
            }
            (Fault::ArchRefused(_), cause) => {
                let alike = all.iter().filter(|other| other.cause == cause);
                let llvms =
                    alike.clone().filter(|other| other.arch == arch).map(|other| other.llvm);
                let llvms = llvms.dedup().collect_vec();
                let fails_in_all = |arch: &Arch| {
                    let refusing = self.refusing(*arch, Refuser::Llvm);
                    llvms.iter().all(|llvm| refusing.contains(llvm))
                };
                let archs = list(alike.map(|other| other.arch).unique().filter(fails_in_all));
                let is_too_old = self.working(arch).last() > llvms.last();
                let verb = if is_too_old { "is too old for" } else { "cannot select" };
                format!("LLVM {} {verb} {name} on {archs}", list(llvms))
            }
            (Fault::PtxRefused { have, works, .. }, _) => {
                let asked = match self.explainer.build.ptx {
                    Some(ptx) if self.has_ptx(llvm, ptx) => format!("the build asks for {ptx}"),
                    Some(ptx) => format!("LLVM {llvm} ignores {ptx}, which it does not have"),
                    None if *have < works.oldest => format!("LLVM's default for {arch} is {have}"),
                    None => "the build may ask for more".to_owned(),
                };
                match works.newest.filter(|newest| newest < have) {
                    Some(newest) => format!(
                        "the PTX version is too high: on {arch} it needs {newest} or older, and {asked}"
                    ),
                    None => {
                        format!(
                            "the PTX version is too low: it needs {}, and {asked}",
                            works.oldest
                        )
                    }
                }
            }
        }
    }
}
