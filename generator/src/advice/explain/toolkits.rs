//! Explains messages of a toolkit that is too old or too new for an arch or a PTX version.

use itertools::Itertools;

use super::explanation::{NO_FIX, gencode};
use super::{Explainer, Explanation, about_arch, about_gpu};
use crate::advice::answer::Request;
use crate::runtime::{Arch, CudaVersion, Feature, PtxVersion, Spelling};

const FIND_THE_TOOLKIT: &str =
    "find that one: see PATH, CUDA_HOME, and any ptxas or NVRTC that a package brings";

impl Explainer<'_> {
    /// Explains that the code has `.version wanted`, and that ptxas supports PTX only up to `have`.
    pub(super) fn ptxas_too_old(&self, wanted: PtxVersion, have: PtxVersion) -> Explanation {
        let is_future = self.table.ptx.last().is_none_or(|newest| newest.version < wanted);
        if wanted <= have || (self.table.ptx(wanted).is_none() && !is_future) {
            let cause = format!("there is no PTX {wanted}, and this ptxas goes up to {have}");
            let fix = "write a `.version` that exists, such as the oldest that the arch has";
            return Explanation::new(cause, &self.about_machine()).fix(fix);
        }
        let toolkits = self.toolkits_up_to(have);
        let mut request = Request { ptx: Some(wanted), ..Request::default() };
        request.machine.cuda = toolkits.last().copied();
        let needed = self.toolkits_from(wanted);
        let installed = match &toolkits[..] {
            [] => "an unknown toolkit".to_owned(),
            _ => format!("CUDA {}", toolkits.iter().join(" or ")),
        };
        let cause = format!(
            "the code is PTX {wanted}, which needs {needed}, and this ptxas is of {installed}"
        );
        let newer = format!("use the ptxas of {needed}; an older one may come first in PATH");
        let older = format!(
            "make PTX {have}: compile with {installed}, or give LLVM `+{}`",
            Feature::Ptx(have)
        );
        let all = Explanation::new(cause, &request).fix_that(self.may_take(wanted), newer);
        self.add_ptxas_settings(all.fix(older), &needed)
    }

    /// Explains that nvcc, ptxas or NVRTC rejected the arch `name`. Either the name is misspelt, or
    /// the toolkit does not support that arch.
    pub(super) fn toolkit_refuses(&self, name: &str) -> Explanation {
        self.well_spelled(name).map_or_else(|fault| fault, |arch| self.toolkit_lacks(arch))
    }

    /// Explains that ptxas rejected the arch `name`. It differs from `toolkit_refuses` in that the
    /// ptxas may be one that a tool such as Triton brings.
    pub(super) fn ptxas_refuses(&self, name: &str) -> Explanation {
        self.well_spelled(name).map_or_else(|fault| fault, |arch| self.ptxas_lacks_arch(arch))
    }

    pub(super) fn ptxas_lacks_arch(&self, arch: Arch) -> Explanation {
        let all = self.toolkit_lacks(arch);
        match self.toolkits_with(arch) {
            Some(toolkits) => self.add_ptxas_settings(all, &toolkits.to_string()),
            None => all,
        }
    }

    /// Explains that ptxas is too old for an arch that the message does not name.
    pub(super) fn ptxas_lacks_gpu(&self) -> Explanation {
        match self.machine.gpus[..] {
            [gpu] => self.ptxas_lacks_arch(gpu),
            _ => self.add_ptxas_settings(self.toolkit_lacks_gpu(), "a CUDA that has your GPU"),
        }
    }

    /// Explains nvcc's "Unsupported gpu architecture". Besides the causes of `toolkit_refuses`,
    /// nvcc prints this for a `-gencode` whose `code=` is older than its `arch=`.
    pub(super) fn nvcc_refuses(&self, name: &str) -> Explanation {
        let mut explanation = self.toolkit_refuses(name);
        if let Ok(arch) = self.well_spelled(name)
            && name.starts_with("sm_")
            && self.table.arch(arch).is_some()
            && self.may_build(arch)
            && !self.build.arch_flags.contains(&arch)
        {
            explanation.cause +=
                &format!(". Or a `-gencode` has `code={arch}` with a newer `arch=`");
            let fix = format!(
                "if a `-gencode` is the cause, give it the same arch twice: {}",
                gencode(arch)
            );
            explanation = explanation.fix(fix);
        }
        explanation
    }

    pub(super) fn toolkit_lacks(&self, arch: Arch) -> Explanation {
        let Some((info, toolkits)) = self.table.arch(arch).zip(self.toolkits_with(arch)) else {
            let cause = format!("no toolkit in the tables has {arch}");
            let fix = "name an arch that exists; the query lists them";
            return Explanation::new(cause, &Request::default()).fix(fix);
        };
        let mut request = about_arch(arch);
        request.machine.cuda = self.machine.cuda;
        let cause = match (self.machine.cuda, self.why_not(&request)) {
            (Some(_), Some(cause)) => cause,
            (Some(cuda), None) => {
                let cause =
                    format!("CUDA {cuda} has {arch}, so the build ran another toolkit's compiler");
                return Explanation::new(cause, &request).fix(FIND_THE_TOOLKIT);
            }
            (None, _) => {
                let side = match info.max_cuda {
                    Some(_) => "a newer one, which dropped it, or an older one",
                    None => "older",
                };
                format!(
                    "{arch} is in {toolkits}, so this toolkit is {side}; run again with --cuda for an exact answer"
                )
            }
        };
        self.add_fixes_for_missing(Explanation::new(cause, &request), arch, &toolkits.to_string())
    }

    /// Adds to `all` the fixes for a toolkit that lacks `arch`: use another toolkit, use the arch's
    /// new name or an older arch, or drop the arch. `toolkits` names the toolkits that have it, in
    /// words.
    fn add_fixes_for_missing(
        &self,
        mut all: Explanation,
        arch: Arch,
        toolkits: &str,
    ) -> Explanation {
        let gpus = &self.machine.gpus;
        let builds_for_all = |cuda: CudaVersion| {
            let has =
                |gpu: &Arch| self.table.toolkit_has(cuda, *gpu) || self.table.arch(*gpu).is_none();
            self.table.toolkit_has(cuda, arch) && gpus.iter().all(has)
        };
        if let Some(first) = self.table.cuda.iter().find(|toolkit| builds_for_all(toolkit.version))
        {
            let fix = format!("use {toolkits}{}", self.driver_for(first.version));
            all = all.fix_that(self.machine.cuda.is_none(), fix);
        }
        let new_name = self.table.arch(arch).and_then(|info| info.renamed_to);
        if let Some(new) = new_name {
            let fix = format!("write its new name: {}", self.with_toolkits(new));
            all = all.fix_that(self.may_build(new), fix);
        }
        let is_for_gpu =
            |gpu: &Arch| [Some(arch), new_name].iter().flatten().any(|name| name.plain() == *gpu);
        let is_needed = gpus.iter().any(is_for_gpu);
        let last = self.table.arch(arch).and_then(|info| info.max_cuda);
        if !is_needed && !gpus.is_empty() {
            let yours = self.users_archs();
            let fix = format!(
                "leave {arch} out of the build's list, as it is for another GPU, and build for {yours}"
            );
            // Nobody should go back to an old toolkit for an arch that none of their GPUs needs.
            return if last.is_some() { all.fix_first(fix) } else { all.fix(fix) };
        }
        if let Some(cuda) = self.machine.cuda
            && let Some(other) = self.table.best_arch(arch.plain(), cuda)
            && Some(other) != new_name
        {
            let ptx = other.spelled(Spelling::Compute);
            let gpu = arch.plain().spelled(Spelling::Capability);
            all = all
                .fix(format!("keep CUDA {cuda} and build PTX for {ptx}, which runs on GPU {gpu}"));
        }
        let old_name = self.table.archs.iter().find(|info| info.renamed_to == Some(arch));
        if let Some(old) = old_name.map(|info| info.arch).filter(|old| self.may_build(*old)) {
            let gpu = old.plain().spelled(Spelling::Capability);
            all = all.fix(format!(
                "if the GPU's driver still calls it {gpu}, write its old name: {}",
                self.with_toolkits(old)
            ));
        }
        if is_needed {
            return all;
        }
        let is_dropped = last.is_some_and(|last| self.machine.cuda > Some(last));
        let fix = format!("leave {arch} out of the build's list, if no GPU of yours needs it");
        all.fix_that(is_dropped, fix)
    }

    /// The clause ", and the driver X or newer", for a fix that recommends the toolkit `cuda`. It
    /// is empty unless the user's driver is known to be too old for that toolkit's cubins.
    pub(super) fn driver_for(&self, cuda: CudaVersion) -> String {
        let branch = self.users_branch();
        match (branch, self.table.cuda(cuda).and_then(|toolkit| toolkit.cubin_driver)) {
            (Some(branch), Some(needed)) if branch.branch < needed.branch => {
                format!(", and the driver {needed} or newer")
            }
            _ => String::new(),
        }
    }

    /// Explains that a run-time compiler such as NVRTC rejected an arch without naming it. The arch
    /// is usually that of the user's GPU.
    pub(super) fn toolkit_lacks_gpu(&self) -> Explanation {
        if let [gpu] = self.machine.gpus[..] {
            return self.toolkit_lacks(gpu);
        }
        let cause = format!(
            "this compiler's toolkit lacks the arch that it was given, which is mostly the GPU's own{}",
            self.ask_for_gpu()
        );
        let fix = "install a build of the library for a CUDA that has your GPU; the query names it";
        self.about_own_gpu(cause).fix(fix)
    }

    /// Explains that NVRTC or libNVVM rejected some option, when the log does not say which.
    pub(super) fn perhaps_toolkit_lacks_gpu(&self) -> Explanation {
        let mut all = self.toolkit_lacks_gpu().symptom();
        all.cause = format!("the compiler refused an option; if that is the arch, {}", all.cause);
        all
    }

    /// Explains clang's error that the CUDA installation that it found does not support `arch`.
    /// `cuda` is that installation's version, if the message names it.
    pub(super) fn clang_finds_no_toolkit(
        &self,
        arch: Arch,
        cuda: Option<CudaVersion>,
    ) -> Explanation {
        if let Some(cuda) = cuda.filter(|cuda| self.table.toolkit_has(*cuda, arch)) {
            let mut request = about_arch(arch);
            request.machine.cuda = Some(cuda);
            let cause = format!("CUDA {cuda} has {arch}, and this clang does not know that");
            return Explanation::new(cause, &request).fix("pass `--no-cuda-version-check`");
        }
        self.with_toolkit(cuda, |explainer| explainer.toolkit_lacks(arch))
    }

    pub(super) fn ptx_lacks_arch(&self, ptx: PtxVersion, arch: Arch) -> Explanation {
        let request = Request { ptx: Some(ptx), ..about_arch(arch) };
        let cause = self.why_not(&request).unwrap_or_else(|| {
            format!("this tool wants a newer PTX for {arch} than the tables do")
        });
        let mut all = Explanation::new(cause, &request);
        let first = self.table.arch(arch).and_then(|info| info.min_ptx);
        if let Some(first) = first.filter(|first| *first > ptx) {
            all = self.add_newer_ptx(all, first);
        }
        let other = self.chosen(&Request { ptx: Some(ptx), ..about_gpu(arch) });
        all.fixes(other.map(|other| format!("keep PTX {ptx} and {}", self.fall_back(other, arch))))
    }

    pub(super) fn add_newer_ptx(&self, all: Explanation, ptx: PtxVersion) -> Explanation {
        let toolkits = self.toolkits_from(ptx);
        let fix = format!("ask for PTX {ptx} (`+{}`), which takes {toolkits}", Feature::Ptx(ptx));
        all.fix_that(self.may_take(ptx), fix)
    }

    pub(super) fn deprecated_archs(&self) -> Explanation {
        let cause = "this toolkit still builds these archs, and a later one drops them";
        let needs_them =
            |gpu: &Arch| self.table.arch(*gpu).is_some_and(|info| info.max_cuda.is_some());
        let fix = "leave the old archs out of the list; with no `-arch`, nvcc takes an old one";
        Explanation::new(cause, &self.about_machine())
            .fix(format!("{NO_FIX}; `-Wno-deprecated-gpu-targets` hides the warning"))
            .fixes((!self.machine.gpus.iter().any(needs_them)).then(|| fix.to_owned()))
    }

    /// Explains that nvlink was given an object file from an incompatible toolkit. `newer` is the
    /// object's toolkit, if the message says that it is newer than nvlink.
    pub(super) fn mixed_toolkits(&self, newer: Option<CudaVersion>) -> Explanation {
        let cause = "the objects and this nvlink are of toolkits that do not go together";
        let link = newer.map(|cuda| format!("link with the nvcc of CUDA {cuda} or newer"));
        let fix = "build all objects and libraries again, with the toolkit that links them";
        Explanation::new(cause, &self.about_machine()).fixes(link).fix(fix)
    }

    pub(super) fn object_lacks_arch(&self, arch: Arch) -> Explanation {
        let cause = format!("the link is for {arch}, and this object has no code for it");
        let fix = "give the compile and the link the same `-arch` or `-gencode` flags";
        let query = format!(
            "nvptx-featgen inspect FILE --gpu {}",
            arch.plain().spelled(Spelling::Capability)
        );
        Explanation::new(cause, &Request::default()).fix(fix).backed_by(query)
    }
}
