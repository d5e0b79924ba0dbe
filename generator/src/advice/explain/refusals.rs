//! The general rule for an error that no pattern knows. Each library says "not built for this GPU"
//! in its own words, so the rule looks only at the archs and toolkits that the error names. It
//! gives an explanation if the tables show a conflict among them, and otherwise none.

use itertools::Itertools;

use super::mentions::{Role, Thing};
use super::passages::Passage;
use super::reading::Reading;
use super::wording::Wording;
use super::{Explained, Explainer, Explanation, about_arch, about_gpu};
use crate::advice::answer::{Machine, Question, Request};
use crate::runtime::{Arch, Code, CodeList, CudaVersion, Spelling, Suffix};
use crate::support::diagnostic::list;

/// Programs that were built with this toolkit are still in use. If it lacks an arch because the arch
/// is newer, then the age of a build can explain why it refuses that arch.
const OLDEST_IN_USE: CudaVersion = CudaVersion::new(11, 7);

impl Explainer<'_> {
    /// Explains those of `passages` that the tables can explain.
    pub(super) fn refusals(&self, passages: &[Passage]) -> Vec<Explained> {
        let mut explained: Vec<Explained> = Vec::new();
        let mut explained_until = 0;
        for Passage { lines, text, reading } in passages {
            // A later line of an error may look like an error of its own.
            if *lines.start() <= explained_until {
                continue;
            }
            let explanation = self.refusal(reading).or_else(|| self.version_conflict(reading));
            let Some(explanation) = explanation else { continue };
            explained_until = *lines.end();
            if explained.iter().all(|earlier| earlier.explanation.cause != explanation.cause) {
                explained.push(Explained {
                    line: *lines.start(),
                    message: text.clone(),
                    explanation,
                });
            }
        }
        explained
    }

    /// Explains one passage. The GPU is the one that the passage names, or else each of the user's.
    fn refusal(&self, reading: &Reading) -> Option<Explanation> {
        let subject = reading.subject();
        let archs = subject.map_or(self.machine.gpus.clone(), |arch| vec![arch]);
        let Some(floor) = reading.archs(&[Role::Floor]).into_iter().min() else {
            return archs.iter().find_map(|arch| self.conflict(reading, *arch, None));
        };
        if archs.is_empty() && reading.wording.is_failure {
            let fix = format!("if your GPU is one already, compile for {floor} and newer only");
            return Some(self.library_needs_gpu(floor).fix(fix));
        }
        let conflict = archs.iter().find_map(|arch| self.conflict(reading, *arch, Some(floor)));
        // The GPU is new enough, but a build checks its own list of archs, and not the GPU.
        if conflict.is_none() && self.build.is_compiling && reading.is_only_demand() {
            return Some(self.needs_arch("this code", floor));
        }
        conflict
    }

    /// Finds what keeps the program from running on the GPU of `arch`. `floor` is the oldest arch that
    /// the passage asks for.
    fn conflict(&self, reading: &Reading, arch: Arch, floor: Option<Arch>) -> Option<Explanation> {
        let gpu = arch.plain();
        let wording = &reading.wording;
        let named_toolkit = self.toolkit_in(reading, arch);
        let machine = Machine { gpus: vec![gpu], ..self.machine.clone() };
        let on_gpu = Explainer { machine: &machine, ..*self };

        if let Some(cuda) = named_toolkit.filter(|cuda| self.lacks(*cuda, arch))
            && wording.is_failure
        {
            return Some(on_gpu.toolkit_lacks_gpu_of(arch, cuda));
        }
        if let Some(floor) = floor.filter(|floor| gpu < floor.plain()) {
            return Some(on_gpu.library_needs_gpu(floor));
        }
        if wording.says_too_new && reading.subject().is_some() {
            return Some(self.release_lacks(arch, "a newer release"));
        }
        let mut archs_of_code = reading.archs_of_code();
        // No newer GPU can meet a demand for an arch such as sm_90a.
        archs_of_code.extend(floor.filter(|floor| floor.suffix != Suffix::Plain));
        if !archs_of_code.is_empty() {
            return on_gpu.built_for_others(&archs_of_code, gpu).filter(|_| wording.is_failure);
        }
        if reading.archs(&[Role::Missing]).contains(&arch) && named_toolkit.is_none() {
            return Some(self.library_lacks_gpu(arch));
        }
        // What is left rests on one arch alone. Beside another, its role would be a guess.
        if reading.subject().is_none() || floor.is_some() || !reading.names_only(arch) {
            return None;
        }
        on_gpu.refusal_of_one_arch(reading, arch, named_toolkit)
    }

    /// Explains a passage that names `arch` and no other. `named_toolkit` is the toolkit that it says
    /// is in use.
    fn refusal_of_one_arch(
        &self,
        reading: &Reading,
        arch: Arch,
        named_toolkit: Option<CudaVersion>,
    ) -> Option<Explanation> {
        let wording = &reading.wording;
        if wording.says_not_built && named_toolkit.is_none() {
            return Some(self.library_lacks_gpu(arch));
        }
        let asks_for_toolkit = !reading.toolkits(&[Role::Floor]).is_empty();
        let blames_arch = wording.says_too_old || wording.says_unknown || wording.blames_release;
        let is_refused = wording.refuses_what_it_names && !wording.is_about_a_feature;
        let is_about_the_arch = asks_for_toolkit || blames_arch || is_refused;
        if !wording.is_failure || !is_about_the_arch {
            return None;
        }
        match named_toolkit.or(self.machine.cuda).filter(|cuda| self.lacks(*cuda, arch)) {
            Some(cuda) => Some(self.toolkit_lacks_gpu_of(arch, cuda)),
            None if wording.says_unknown => self.program_is_older_than(arch),
            None if named_toolkit.is_some() || wording.is_about_the_driver => None,
            None => self.refused_for_its_age(wording, arch),
        }
    }

    /// Whether the tables know that the toolkit `cuda` lacks `arch`.
    fn lacks(&self, cuda: CudaVersion, arch: Arch) -> bool {
        self.toolkits_with(arch).is_some_and(|toolkits| !toolkits.contains(cuda))
    }

    /// Explains that a program refuses `arch` as a whole, although no toolkit is known to lack it.
    /// Returns `None` unless the error blames the GPU's age or the program's release, or the arch is
    /// so new or so old that some toolkit in use lacks it.
    fn refused_for_its_age(&self, wording: &Wording, arch: Arch) -> Option<Explanation> {
        let info = self.table.arch(arch)?;
        let is_recent = info.min_cuda? > OLDEST_IN_USE;
        let is_dropped = !is_recent && info.max_cuda.is_some();
        let may_be_toolkit = self.machine.cuda.is_none();
        if wording.says_too_old || (is_dropped && (may_be_toolkit || wording.blames_release)) {
            return Some(self.release_lacks(arch, "an older release"));
        }
        if is_recent && may_be_toolkit {
            return self.program_is_older_than(arch);
        }
        let other = if is_recent { "a newer release" } else { "another release" };
        wording.blames_release.then(|| self.release_lacks(arch, other))
    }

    /// Explains that this release of a program does not support `arch`. `other` is the release to
    /// look for, such as "an older release".
    fn release_lacks(&self, arch: Arch, other: &str) -> Explanation {
        let capability = arch.plain().spelled(Spelling::Capability);
        let mut cause = format!("this release of the program does not support GPU {capability}");
        if let Some(last) = self.table.arch(arch).and_then(|info| info.max_cuda) {
            cause += &format!(", and no toolkit after CUDA {last} does");
        }
        Explanation::new(cause, &about_gpu(arch))
            .fix(format!("install {other}, one for {}", self.with_toolkits(arch)))
            .fix("build it for that arch, if its source supports it")
    }

    /// The toolkit that the passage says is in use, if it names exactly one. For a bare major version
    /// such as "CUDA 12", it is a release that has `arch`, if there is one.
    fn toolkit_in(&self, reading: &Reading, arch: Arch) -> Option<CudaVersion> {
        let in_use = reading.things(&[Role::Named, Role::Present, Role::Built]);
        let toolkits = in_use.filter_map(|thing| match thing {
            Thing::Toolkit(cuda) => Some(cuda),
            Thing::MajorToolkit(major) => {
                let all = self.table.cuda.iter().map(|toolkit| toolkit.version);
                let releases = all.filter(|cuda| cuda.major == major);
                releases.min_by_key(|cuda| !self.table.toolkit_has(*cuda, arch))
            }
            Thing::Arch(_) | Thing::Product(_) | Thing::Driver(_) => None,
        });
        toolkits.unique().exactly_one().ok()
    }

    /// Explains that a program cannot use the GPU of `arch`, because its toolkit `cuda` lacks `arch`.
    fn toolkit_lacks_gpu_of(&self, arch: Arch, cuda: CudaVersion) -> Explanation {
        let mut request = about_arch(arch);
        request.machine.cuda = Some(cuda);
        let cause = self.why_not(&request).unwrap_or(format!("CUDA {cuda} lacks {arch}"));
        let all = Explanation::new(cause, &request)
            .fix(format!("install or make a build for {}", self.with_toolkits(arch)));
        let nearest = self
            .table
            .arch(arch)
            .and_then(|info| info.max_cuda.filter(|last| *last < cuda).or(info.min_cuda));
        nearest.into_iter().fold(all, |all, nearest| self.add_toolkit_setting(all, nearest))
    }

    /// Explains that the code was built only for the archs `built`, and not for `gpu`. Returns `None`
    /// if that cannot be the cause, because one of them suits the GPU and they are not all older.
    fn built_for_others(&self, built: &[Arch], gpu: Arch) -> Option<Explanation> {
        let all_are_older = built.iter().all(|arch| arch.plain() < gpu);
        let one_loads = built.iter().any(|arch| self.table.cubin_runs_on(*arch, gpu));
        if one_loads && !all_are_older {
            return None;
        }
        let mut cubins = CodeList::new();
        if !built.iter().all(|arch| cubins.insert(Code::cubin(*arch))) {
            return None;
        }
        let request = Request {
            question: Question::Binary(Box::new(cubins)),
            machine: Machine { gpus: vec![gpu], ..Machine::default() },
            ..Request::default()
        };
        let capability = gpu.spelled(Spelling::Capability);
        let cause = format!("the code is only for {}, and the GPU is {capability}", list(built));
        if built.iter().all(|arch| arch.suffix != Suffix::Plain) {
            let gpus = built.iter().map(|arch| arch.plain().spelled(Spelling::Capability));
            let cause = format!("{cause}, which lacks the instructions that only those archs have");
            return Some(
                Explanation::new(cause, &request)
                    .fix(format!("choose a kernel, back end or release that was written for {gpu}"))
                    .fix(format!(
                        "use a GPU of compute capability {}",
                        gpus.map(|gpu| gpu.to_string()).unique().join(" or ")
                    )),
            );
        }
        if built.iter().all(|arch| arch.plain() > gpu) {
            let fix = format!(
                "build it for {}, if its source supports that GPU",
                self.with_toolkits(gpu)
            );
            let newer = built.iter().min()?.spelled(Spelling::Capability);
            return Some(
                Explanation::new(cause, &request)
                    .fix(fix)
                    .fix(format!("use a GPU of compute capability {newer}")),
            );
        }
        let fix = format!("build it for {}: {}", self.with_toolkits(gpu), self.flags_for(gpu));
        let install = format!("install a release that was built for {gpu}");
        Some(Explanation::new(cause, &request).fix(fix).fix(install))
    }

    /// Explains that a program refuses `arch` by the toolkit that the arch needs. Returns `None` if
    /// the tables do not know that toolkit.
    fn program_is_older_than(&self, arch: Arch) -> Option<Explanation> {
        let first = self.table.arch(arch)?.min_cuda?;
        let mut request = about_arch(arch);
        let older =
            self.table.cuda.iter().map(|toolkit| toolkit.version).rfind(|cuda| *cuda < first);
        request.machine.cuda = older;
        let cause = format!(
            "the program refuses {arch}, which needs CUDA {first}, so a release from before that toolkit cannot support it"
        );
        let fix = format!("install or make a newer build, for {}", self.with_toolkits(arch));
        Some(Explanation::new(cause, &request).fix(fix))
    }
}
