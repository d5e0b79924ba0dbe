//! Explains messages of an LLVM, a clang or a rustc that lacks an arch, a PTX version or a builtin.

use super::explanation::NO_FIX;
use super::{Explainer, Explanation, about_arch, about_gpu};
use crate::advice::answer::Request;
use crate::runtime::{Arch, Feature, PtxVersion};
use crate::support::diagnostic::list;

impl Explainer<'_> {
    /// Returns the major versions of the pinned LLVM releases that have the arch or PTX version
    /// `feature`, and the `query` request that shows this to the user.
    fn llvms_with(&self, feature: Feature) -> (&'static [u16], Request) {
        match feature {
            Feature::Arch(arch) => {
                (self.table.arch(arch).map_or(&[], |info| info.llvm), about_arch(arch))
            }
            Feature::Ptx(ptx) => {
                let request = Request { ptx: Some(ptx), ..Request::default() };
                (self.table.ptx(ptx).map_or(&[], |info| info.llvm), request)
            }
        }
    }

    /// Explains that LLVM or clang did not recognise the CPU `name`. Returns `None` if the name
    /// does not look like an NVIDIA arch, since the message may then be about another back end.
    pub(super) fn unknown_cpu(&self, name: &str) -> Option<Explanation> {
        let is_arch = name.parse().is_ok_and(|arch| self.table.arch(arch).is_some());
        if !is_arch && !name.starts_with("sm_") {
            return None;
        }
        Some(match self.well_spelled(name) {
            Ok(arch) if name.starts_with("sm_") => self.llvm_lacks(Feature::Arch(arch)),
            Ok(arch) => {
                let cause = format!("`{name}` is misspelt for this tool: it is nvcc's name");
                Explanation::new(cause, &about_arch(arch)).fix(format!("write {arch}"))
            }
            Err(fault) => fault,
        })
    }

    pub(super) fn llvm_lacks(&self, feature: Feature) -> Explanation {
        const IGNORED: &str = "where that is only a warning, it goes on without";

        let (majors, mut request) = self.llvms_with(feature);
        let Some(first) = majors.first() else {
            let cause = format!("no LLVM in the tables has {feature}; {IGNORED} it");
            let fix = "name one that your LLVM has; `llc -mtriple=nvptx64 -mcpu=help` lists them";
            return Explanation::new(cause, &Request::default()).fix(fix);
        };
        let with = if self.table.llvm.ends_with(majors) {
            format!("LLVM {first} or newer")
        } else {
            format!("LLVM {}", list(majors))
        };
        let other = if majors == self.table.llvm { "much older" } else { "another" };
        let cause = format!(
            "of the LLVMs in the tables, {feature} is in {with}. This LLVM is {other}, or its target is not NVPTX; {IGNORED} {feature}"
        );
        let used =
            self.build.llvm.filter(|llvm| self.table.llvm.contains(llvm) && !majors.contains(llvm));
        request.llvm = used.or(self.table.llvm.iter().copied().rfind(|major| major < first));
        let fall_back = request.llvm.zip(feature.arch()).and_then(|(llvm, arch)| {
            let other = self.chosen(&Request { llvm: Some(llvm), ..about_gpu(arch) })?;
            Some(format!("with LLVM {llvm}, {}", self.fall_back(other, arch)))
        });
        Explanation::new(cause, &request)
            .fix(format!("use a compiler with {with}, and give the flag to the NVPTX target only"))
            .fixes(fall_back)
    }

    pub(super) fn rustc_lacks(&self, feature: Feature) -> Explanation {
        let (majors, request) = self.llvms_with(feature);
        let Some(first) = majors.first() else { return self.llvm_lacks(feature) };
        let cause = format!(
            "this rustc's table lacks {feature}, so `cfg(target_feature)` does not see it; \
             it still goes to LLVM, which has it in {}",
            list(majors)
        );
        let newer = format!(
            "use a rustc that has it, with LLVM {first} or newer; the query tells if rustc leaves it out"
        );
        Explanation::new(cause, &request).fix(newer).fix(format!("leave out `+{feature}`"))
    }

    /// Explains that rustc rejects `feature` because it is older than the oldest arch or PTX
    /// version that rustc supports. Returns `None` if our tables do not say so, since the message
    /// then has another cause.
    pub(super) fn below_rustcs_baseline(&self, feature: Feature) -> Option<Explanation> {
        let (oldest, floor) = self.table.rustc_baseline?;
        let least = match feature {
            Feature::Arch(arch) => Some(Feature::Arch(oldest)).filter(|_| arch < oldest)?,
            Feature::Ptx(ptx) => Some(Feature::Ptx(floor)).filter(|_| ptx < floor)?,
        };
        let cause =
            format!("{feature} is below rustc's baseline, which is {oldest} with PTX {floor}");
        let runs = self.machine.gpus.iter().all(|gpu| *gpu >= oldest);
        let explanation = Explanation::new(cause, &self.llvms_with(feature).1)
            .fixes(runs.then(|| format!("ask for {least} or newer")))
            .fix(format!("use an older rustc, which still has {feature}"));
        Some(explanation)
    }

    /// Explains that clang's builtin `__nvvm_BUILTIN` needs other target features. `gate` is the
    /// requirement as clang prints it, such as `(sm_80|sm_86),(ptx70|ptx71)`. Returns `None` if the
    /// build seems to meet it.
    pub(super) fn builtin_needs(&self, builtin: &str, gate: &str) -> Option<Explanation> {
        let features = gate.split(['(', ')', '|', ',']).filter_map(|name| name.parse().ok());
        let mut archs: Vec<Arch> = Vec::new();
        let mut versions: Vec<PtxVersion> = Vec::new();
        for feature in features {
            match feature {
                Feature::Arch(arch) => archs.push(arch),
                Feature::Ptx(ptx) => versions.push(ptx),
            }
        }
        let gpus = &self.machine.gpus;
        let runs = |arch: &&Arch| gpus.iter().all(|gpu| self.table.runs_on(**arch, *gpu));
        let range = versions.iter().min().zip(versions.iter().max());
        let mut needs: Vec<String> = Vec::new();
        let mut steps: Vec<String> = Vec::new();
        let mut request = self.about_machine();
        if !archs.is_empty() && self.build.arch.is_none_or(|arch| !archs.contains(&arch)) {
            needs.push(format!("one of {}", list(&archs)));
            let Some(arch) = archs.iter().filter(runs).min() else {
                let cause =
                    format!("__nvvm_{builtin} needs {}, and none runs on the GPU", needs[0]);
                return Some(
                    Explanation::new(cause, &request).fix("keep this code out of the build"),
                );
            };
            steps.push(format!("compile for {arch} or another of them"));
            request.question = about_arch(*arch).question;
        }
        if let Some((first, last)) = range
            && self.build.ptx.is_none_or(|ptx| !versions.contains(&ptx))
        {
            needs.push(format!("PTX {first} to {last}: this clang refuses it at a newer one too"));
            steps.push(format!(
                "pass `--cuda-feature=+{}` or another in that range",
                Feature::Ptx(*last)
            ));
        }
        needs.first()?;
        let cause = format!("__nvvm_{builtin} needs {}", needs.join(", and "));
        let explanation = Explanation::new(cause, &request).fix(steps.join(", and "));
        if archs.is_empty() {
            return Some(explanation);
        }
        Some(explanation.mended_by(archs))
    }

    pub(super) fn clang_lacks_libdevice(&self, arch: Arch) -> Explanation {
        if !self.may_build(arch) {
            return self.toolkit_lacks(arch);
        }
        let cause = "clang found no whole toolkit, or one that is too new for it to read";
        let mut request = about_arch(arch);
        request.machine.cuda = self.machine.cuda;
        let toolkits =
            self.toolkits_with(arch).map_or("a toolkit".to_owned(), |all| all.to_string());
        Explanation::new(cause, &request)
            .fix(format!("name the folder of {toolkits} with `--cuda-path`; it has nvvm/libdevice"))
            .fix("use a newer clang, or an older toolkit")
    }

    pub(super) fn toolkit_newer_than_clang(&self) -> Explanation {
        let cause = "this clang is older than the toolkit, so it writes an older PTX version than \
                     nvcc would, and lacks the toolkit's newest archs";
        Explanation::new(cause, &self.about_machine())
            .fix(format!(
                "{NO_FIX} if the build works; `-Wno-unknown-cuda-version` hides the warning"
            ))
            .fix("use a newer clang, or the toolkit that the message names")
    }
}
