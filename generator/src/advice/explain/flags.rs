//! Explains messages about flags that are misspelt, or that do not go together.

use itertools::Itertools;

use super::explanation::gencode;
use super::{Explainer, Explanation, about_arch};
use crate::advice::answer::{ArchList, Question, Request};
use crate::runtime::{Arch, Code, Spelling, Suffix};
use crate::support::terminal::shell_word;

const TAKE_THE_FLAGS: &str = "take the flags that the query prints for your tool";

impl Explainer<'_> {
    /// Parses `name` as strictly as nvcc, ptxas and clang do, which accept only forms such as
    /// `sm_90` and `compute_90`. If they would reject it, the error explains the misspelling.
    pub(super) fn well_spelled(&self, name: &str) -> Result<Arch, Explanation> {
        let squeezed = name.replace(' ', "");
        let is_spelled = |arch: &Arch| {
            let number = arch.spelled(Spelling::Cmake);
            ["sm", "compute", "lto"].iter().any(|kind| squeezed == format!("{kind}_{number}"))
        };
        // A space inside the name usually comes from a wrapped line. But `sm_8 6` could also be two
        // items, so a name with a space is accepted only if it is a known arch.
        let is_known = |arch: &Arch| self.table.arch(*arch).is_some() || squeezed == name;
        if let Some(arch) = squeezed.parse().ok().filter(is_spelled).filter(is_known) {
            return Ok(arch);
        }
        let is_virtual = name.starts_with("compute");
        let rest = name.trim_start_matches("compute").trim_start_matches("sm");
        let Some(archs) = self.archs_in(rest.trim_start_matches('_')) else {
            return Err(self.no_arch(name));
        };
        let spelling = if is_virtual { Spelling::Compute } else { Spelling::Sm };
        let (fault, fix) = match archs[..] {
            [arch] => (fault_in(name), format!("write {}", arch.spelled(spelling))),
            _ => (
                "a flag takes one arch",
                format!("write {}", archs.iter().map(|arch| gencode(*arch)).join(" ")),
            ),
        };
        let cause = format!("`{name}` is misspelt for this tool: {fault}");
        Err(Explanation::new(cause, &about_archs(&archs)).fix(fix))
    }

    /// Parses a list of archs in any tool's spelling. Returns `None` if it is empty, cannot be
    /// parsed, or has an arch that does not exist.
    fn archs_in(&self, list: &str) -> Option<Vec<Arch>> {
        let codes = self.table.parse_code(list, None).ok()?;
        let archs = codes.iter().map(|code| code.arch).unique().collect_vec();
        let exist = archs.iter().all(|arch| self.table.arch(*arch).is_some());
        (exist && !archs.is_empty()).then_some(archs)
    }

    /// Explains that a tool was given `name` for an arch, although it is no arch in any spelling.
    fn no_arch(&self, name: &str) -> Explanation {
        if is_complaint_of_detection(name) {
            return self.no_gpu_detected(&format!(
                "the build looked for a GPU and found none, and took the complaint for the arch `{name}`"
            ));
        }
        let mut cause = format!("`{name}` is no arch");
        let fix = match self.arch_for_users_gpus() {
            Some(arch) => format!("write {}", arch.spelled(Spelling::Compute)),
            None => "give the build a number, such as 86 for compute_86".to_owned(),
        };
        if name.ends_with('_') {
            cause += ": the number is empty, as when a build looks for a GPU and finds none";
            return Explanation::new(cause, &self.about_machine()).fix(fix);
        }
        let Some(keyword) =
            ["native", "all", "all-major"].into_iter().find(|keyword| name.ends_with(keyword))
        else {
            return self.about_own_gpu(cause).fix(fix);
        };
        cause += &format!(": nvcc takes `{keyword}` only as `-arch={keyword}`, and ");
        let (fault, other) = if name == keyword {
            ("this one is too old for that", "use a newer toolkit".to_owned())
        } else {
            let fix = format!(
                "pass `-arch={keyword}`; CMake does so for `{keyword}` from version 3.24 on"
            );
            ("the build put it where a number goes", fix)
        };
        self.about_own_gpu(cause + fault).fix(fix).fix(other)
    }

    /// Explains that the build tried to detect the GPU on a machine that shows none. `what` says how
    /// the log reveals that. Neither the fixes nor the command rely on detecting the GPU.
    pub(super) fn no_gpu_detected(&self, what: &str) -> Explanation {
        let cause = format!("{what}; a build in a container or on a login node often sees no GPU");
        let name_it = match self.machine.gpus[..] {
            [] => "name the arch in place of `native`, as in `-DCMAKE_CUDA_ARCHITECTURES=86` or \
                   `-arch=sm_86`; `nvidia-smi --query-gpu=compute_cap --format=csv` prints the \
                   number on the machine that has the GPU"
                .to_owned(),
            ref gpus => format!(
                "name the arch in place of `native`: `-DCMAKE_CUDA_ARCHITECTURES={}`, or {}",
                shell_word(&gpus.iter().map(|gpu| gpu.spelled(Spelling::Cmake)).join(";")),
                gpus.iter().map(|gpu| gencode(*gpu)).join(" ")
            ),
        };
        Explanation::new(cause, &self.about_machine())
            .fix(name_it)
            .fix("build where the GPU is visible, as in `docker run --gpus all`")
    }

    /// The arch that `query` recommends for the user's GPUs. `None` if no GPU is known, or no
    /// single arch serves them all.
    fn arch_for_users_gpus(&self) -> Option<Arch> {
        self.chosen(&self.about_machine()).filter(|_| !self.machine.gpus.is_empty())
    }

    /// An explanation with `cause` and no fixes yet. Its suggested command queries the user's GPUs,
    /// or uses `--native` to detect them if none is known.
    pub(super) fn about_own_gpu(&self, cause: impl Into<String>) -> Explanation {
        let mut explanation = Explanation::new(cause, &self.about_machine());
        if self.machine.gpus.is_empty() {
            explanation.query += " --native";
        }
        explanation
    }

    /// Explains a mistake in the flags that does not depend on the arch. The fix is to copy the
    /// flags that `query` prints.
    pub(super) fn wrong_flags(&self, cause: &str) -> Explanation {
        self.about_own_gpu(cause).fix(TAKE_THE_FLAGS)
    }

    pub(super) fn cmake_refuses(&self, list: &str) -> Explanation {
        if is_complaint_of_detection(list) {
            return self.no_arch(list);
        }
        let Some(archs) = self.archs_in(list) else {
            return self.wrong_flags(&format!("`{list}` is no list of archs to this CMake"));
        };
        let right = archs.iter().map(|arch| arch.spelled(Spelling::Cmake)).join(";");
        if right == list.replace(' ', "") {
            let cause = format!("this CMake is too old for the suffix in `{list}`");
            return Explanation::new(cause, &about_archs(&archs)).fix("use a newer CMake");
        }
        let cause =
            format!("`{list}` is misspelt for CMake, which takes numbers with `;` between them");
        Explanation::new(cause, &about_archs(&archs)).fix(format!("write \"{right}\""))
    }

    pub(super) fn cmake_has_no_arch(&self) -> Explanation {
        let number =
            self.arch_for_users_gpus().map(|arch| arch.spelled(Spelling::Cmake).to_string());
        let fix =
            format!("pass `-DCMAKE_CUDA_ARCHITECTURES={}`", number.as_deref().unwrap_or("NUMBER"));
        let cause = "CMake was given no arch, and found none by itself";
        Explanation::new(cause, &self.about_machine()).fix(fix)
    }

    /// Explains that PTX for the virtual arch `source` cannot be assembled for the real arch
    /// `real`. `real` is `None` if the message does not name it.
    pub(super) fn cannot_compile(&self, source: Arch, real: Option<Arch>) -> Explanation {
        let reach = match source.suffix {
            Suffix::Plain => format!("{source} and newer GPUs"),
            Suffix::F => "its own GPU and the later ones of its family".to_owned(),
            Suffix::A => format!("{source} itself"),
        };
        let ptx = source.spelled(Spelling::Compute);
        let cause = format!("PTX for {ptx} is compiled only for {reach}");
        let mut request = about_arch(source);
        let gpus = real.map_or(self.machine.gpus.clone(), |real| vec![real.plain()]);
        let mut fixes: Vec<String> = Vec::new();
        if self.machine.gpus.is_empty()
            || self.machine.gpus.iter().any(|gpu| self.table.runs_on(source, *gpu))
        {
            fixes.push(format!("compile it for {source}: {}", self.gencode_for_gpus(source)));
        }
        match real.or(gpus.first().copied()).filter(|other| self.table.arch(*other).is_some()) {
            Some(other) => fixes.push(format!("make the PTX for {other} too: {}", gencode(other))),
            None => fixes.push("make the PTX for the arch that it is compiled for".to_owned()),
        }
        request.machine.gpus = gpus;
        Explanation::new(cause, &request).fixes(fixes)
    }

    pub(super) fn same_cubin_twice(&self, plain: Arch) -> Explanation {
        let family = Arch::new(plain.number, Suffix::F);
        let cause = format!("nvcc refuses the cubins of {plain} and {family} in one binary");
        let mut request = Request::default();
        if let Ok(both) = self.table.parse_code(&format!("{} {family}", plain.plain()), None) {
            request.question = Question::Binary(Box::new(both));
        }
        let ptx = plain.spelled(Spelling::Compute);
        Explanation::new(cause, &request)
            .fix(format!("keep the cubin of {family}, and of {plain} only PTX: `code={ptx}`"))
    }
}

/// Whether the supposed arch `name` is what a program that detects GPUs prints when it finds none,
/// as in `compute_No CUDA devices found.`
fn is_complaint_of_detection(name: &str) -> bool {
    let name = name.to_lowercase().replace(' ', "");
    ["nocuda", "nodevice", "nogpu", "notfound", "failed"].iter().any(|words| name.contains(words))
}

/// Says why nvcc and clang reject `name`, which is a valid arch in the spelling of another tool,
/// such as `8.6+PTX` or `86-real`.
fn fault_in(name: &str) -> &'static str {
    if name.to_lowercase().ends_with("ptx") {
        "`+PTX` is only for TORCH_CUDA_ARCH_LIST"
    } else if name.ends_with("-real") || name.ends_with("-virtual") {
        "`-real` and `-virtual` are only for CMake's CUDA_ARCHITECTURES"
    } else if name.contains('.') {
        "an arch's name has no dot"
    } else {
        "an arch's name is `sm_` or `compute_`, and then its number"
    }
}

fn about_archs(archs: &[Arch]) -> Request {
    let codes = archs.iter().copied().map(Code::ptx).collect();
    Request {
        question: Question::Each(ArchList { codes, is_like_pytorch: false }),
        ..Request::default()
    }
}
