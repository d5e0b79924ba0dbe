//! Explains the checks that PyTorch, JAX, Triton and other libraries make of the GPU and the toolkit.

use super::explanation::NO_FIX;
use super::{Explainer, Explanation, about_arch, about_gpu};
use crate::advice::answer::{Machine, Question, Request};
use crate::runtime::{Arch, Code, CodeKind, CodeList, CudaVersion, Spelling};

impl Explainer<'_> {
    /// Explains PyTorch's warning that it was not built for `gpu`. `list` is the list of archs that
    /// the warning prints, such as `sm_80 compute_90`. Returns `None` if the list cannot be parsed.
    pub(super) fn torch_lacks_among(&self, gpu: Arch, list: &str) -> Option<Explanation> {
        let list = list.replace("sm_", " sm_").replace("compute_", " compute_");
        Some(self.torch_lacks(gpu, self.table.parse_code(&list, None).ok()?, None))
    }

    /// Explains the newer form of PyTorch's warning that it was not built for `gpu`. `lines` is the
    /// part of the warning that lists its archs as `- 8.0 which supports hardware CC ...`, without
    /// white space. `cuda` is the toolkit that built PyTorch, if the warning names it.
    pub(super) fn torch_lacks_in_lines(
        &self,
        gpu: Arch,
        lines: &str,
        cuda: Option<CudaVersion>,
    ) -> Option<Explanation> {
        let mut holds = CodeList::new();
        for (end, _) in lines.match_indices("whichsupports") {
            let (_, arch) = lines[..end].rsplit_once('-')?;
            if !holds.insert(Code::cubin(arch.parse().ok()?)) {
                return None;
            }
        }
        Some(self.torch_lacks(gpu, holds, cuda))
    }

    fn torch_lacks(&self, gpu: Arch, holds: CodeList, cuda: Option<CudaVersion>) -> Explanation {
        if holds.is_empty() || holds.iter().any(|code| self.table.arch(code.arch).is_none()) {
            return self.torch_lacks_gpu(gpu);
        }
        let machine = Machine { gpus: vec![gpu], cuda, ..self.machine.clone() };
        let request =
            Request { question: Question::Binary(Box::new(holds)), machine, ..Request::default() };
        let capability = gpu.spelled(Spelling::Capability);
        let loaded = self.ask(&request).binary.and_then(|binary| binary.gpus.first()?.1);
        let cause = match (self.why_not(&request), loaded) {
            (Some(cause), _) => cause,
            (None, Some(code)) if code.kind == CodeKind::Ptx => format!(
                "this build has no cubin for GPU {capability}; only the {} loads, which the driver must compile",
                code.in_words()
            ),
            (None, _) => return torch_is_stricter(gpu, &request),
        };
        self.add_other_torch(Explanation::new(cause, &request), gpu)
    }

    /// Explains PyTorch's warning about `gpu` when the warning names only `newest`, the newest arch
    /// that PyTorch has a cubin for.
    pub(super) fn torch_ends_at(&self, gpu: Arch, newest: Arch) -> Explanation {
        let mut holds = CodeList::new();
        if holds.insert(Code::cubin(newest)) && self.table.cubin_runs_on(newest, gpu) {
            return torch_is_stricter(
                gpu,
                &Request { question: Question::Binary(Box::new(holds)), ..about_gpu(gpu) },
            );
        }
        self.torch_lacks_gpu(gpu)
    }

    /// Explains PyTorch's warning that it supports only the compute capabilities from `oldest` to
    /// `newest`, when the log lacks the line that names the GPU.
    pub(super) fn torch_has_range(&self, oldest: Arch, newest: Arch) -> Explanation {
        if let [gpu] = self.machine.gpus[..] {
            return self.torch_ends_at(gpu, newest);
        }
        let cause = format!(
            "this PyTorch has cubins from {oldest} to {newest}, and the GPU is outside them; \
             that is harmless if the cubin of {newest} loads on it{}",
            self.ask_for_gpu()
        );
        self.about_own_gpu(cause).fix("install a PyTorch that was built for your GPU")
    }

    pub(super) fn torch_lacks_gpu(&self, gpu: Arch) -> Explanation {
        let cause =
            format!("this PyTorch has no cubin for GPU {}", gpu.spelled(Spelling::Capability));
        self.add_other_torch(Explanation::new(cause, &about_gpu(gpu)), gpu)
    }

    fn add_other_torch(&self, all: Explanation, gpu: Arch) -> Explanation {
        let capability = gpu.spelled(Spelling::Capability);
        all.fix(format!("install a PyTorch that was built for {}", self.with_toolkits(gpu)))
            .fix(format!("build PyTorch with {capability} in TORCH_CUDA_ARCH_LIST"))
    }

    /// Explains PyTorch's "Unknown CUDA arch". `item` comes from `TORCH_CUDA_ARCH_LIST`, or is the
    /// compute capability of the GPU that PyTorch detected.
    pub(super) fn torch_refuses(&self, item: &str) -> Explanation {
        let Some(arch) = item.parse().ok().filter(|arch| self.table.arch(*arch).is_some()) else {
            return self.wrong_flags(&format!(
                "`{item}` is no arch for TORCH_CUDA_ARCH_LIST, whose items have `;` between them"
            ));
        };
        let right = arch.spelled(Spelling::Capability).to_string();
        if item.trim_end_matches("+PTX") != right {
            let cause = format!("`{item}` is misspelt for TORCH_CUDA_ARCH_LIST");
            return Explanation::new(cause, &about_arch(arch)).fix(format!("write {right}"));
        }
        let cause = format!("this PyTorch's own list of archs lacks {right}");
        Explanation::new(cause, &about_arch(arch))
            .fix(format!("install a PyTorch that was built for {}", self.with_toolkits(arch)))
            .fix("set TORCH_CUDA_ARCH_LIST to an older arch that it has, with `+PTX`")
    }

    /// Explains that a library was built with the toolkit `built`, but found the toolkit `found`
    /// when it ran.
    pub(super) fn other_toolkit_than_library(
        &self,
        found: CudaVersion,
        built: CudaVersion,
    ) -> Explanation {
        let cause = format!("the library was built with CUDA {built}, and finds CUDA {found}");
        let mut request = self.about_machine();
        request.machine.cuda = Some(built);
        Explanation::new(cause, &request)
            .fix_that(
                self.has_users_gpus(found),
                format!("install the library's build for CUDA {found}"),
            )
            .fix_that(
                self.has_users_gpus(built),
                format!(
                    "install CUDA {built}, and put it first in CUDA_HOME, PATH and the library path"
                ),
            )
    }

    /// Explains that a library's own check requires a GPU of at least the compute capability
    /// `least`.
    pub(super) fn library_needs_gpu(&self, least: Arch) -> Explanation {
        let capability = least.spelled(Spelling::Capability);
        let mut cause = format!("this part of the library is for GPU {capability} and newer only");
        if let Some(gpu) = self.machine.gpus.iter().find(|gpu| **gpu < least.plain()) {
            cause += &format!(", and the GPU is {}", gpu.spelled(Spelling::Capability));
        }
        Explanation::new(cause, &Request { machine: self.machine.clone(), ..about_arch(least) })
            .fix("turn that part off, or choose another data type or back end")
            .fix(format!("use a GPU of compute capability {capability} or newer"))
            .fix("use an older release of the library, if one supports older GPUs")
    }

    /// Explains that a library was built for the CPU alone.
    pub(super) fn library_lacks_cuda(&self) -> Explanation {
        let cause = "this build of the library has no GPU code, or none that goes with the other installed packages";
        self.about_own_gpu(cause).fix(self.build_for_the_gpu())
    }

    /// Explains that TensorRT built an engine on the GPU `built`, and was asked to load it on `gpu`.
    pub(super) fn engine_is_for_other_gpu(&self, gpu: Arch, built: Arch) -> Explanation {
        let cause = format!(
            "the engine holds machine code for GPU {}, and is loaded on GPU {}",
            built.spelled(Spelling::Capability),
            gpu.spelled(Spelling::Capability)
        );
        Explanation::new(cause, &about_gpu(gpu))
            .fix("delete the engine, and build it again on the GPU that runs it")
    }

    /// Explains that a library has a hard-coded list of CUDA versions, which does not include
    /// `cuda`.
    pub(super) fn library_lacks_toolkit(&self, cuda: CudaVersion) -> Explanation {
        let mut request = self.about_machine();
        request.machine.cuda = Some(cuda);
        Explanation::new(format!("the library's own table of toolkits lacks CUDA {cuda}"), &request)
            .fix("use a newer release of the library")
            .fix("give it the ptxas that it came with")
    }

    /// Explains that a library has a hard-coded list of the GPUs that it was built for, which does
    /// not include `gpu`.
    pub(super) fn library_lacks_gpu(&self, gpu: Arch) -> Explanation {
        let capability = gpu.spelled(Spelling::Capability);
        let cause = format!(
            "the library was not built for GPU {capability}; at best it has PTX for an older arch, which the driver must compile"
        );
        let fix = format!("install or make a build of it for {}", self.with_toolkits(gpu));
        Explanation::new(cause, &about_gpu(gpu)).fix(fix)
    }
}

fn torch_is_stricter(gpu: Arch, request: &Request) -> Explanation {
    let capability = gpu.spelled(Spelling::Capability);
    let cause = format!(
        "by the tables, a cubin of this build loads on GPU {capability}; PyTorch's check is stricter"
    );
    Explanation::new(cause, request).fix(NO_FIX)
}
