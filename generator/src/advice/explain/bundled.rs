//! Names the settings with which tools such as Triton choose their CUDA compiler. These tools bring
//! their own ptxas, so installing another toolkit, or changing `PATH`, does not help their users.

use super::{Explainer, Explanation};
use crate::runtime::{Arch, CudaVersion, Spelling};

/// A tool that brings its own ptxas, or that looks for one in its own way.
#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Triton,
    Mojo,
    /// The compiler of JAX and TensorFlow.
    Xla,
    /// Julia's CUDA.jl.
    Julia,
    Clang,
    /// The compilers of NVIDIA's HPC SDK, such as nvc++.
    Nvhpc,
}

impl Tool {
    /// The fix that makes this tool run the ptxas of `toolkits`, such as "CUDA 12.8 or newer".
    fn choose_ptxas(self, toolkits: &str) -> String {
        match self {
            Tool::Triton => format!(
                "Triton brings its own ptxas: set TRITON_PTXAS_PATH, and for sm_100 and newer also \
                 TRITON_PTXAS_BLACKWELL_PATH, to the ptxas of {toolkits}"
            ),
            Tool::Mojo => format!(
                "Mojo brings its own ptxas: set MODULAR_NVPTX_COMPILER_PATH to the ptxas of {toolkits}"
            ),
            Tool::Xla => format!(
                "XLA chooses its own ptxas: set `XLA_FLAGS=--xla_gpu_cuda_data_dir=DIR`, where DIR \
                 has the bin/ptxas of {toolkits}"
            ),
            Tool::Julia => format!(
                "CUDA.jl brings its own toolkit: choose {toolkits} with `CUDA.set_runtime_version!`, \
                 and restart Julia"
            ),
            Tool::Nvhpc => format!("set NVHPC_CUDA_HOME to the folder of {toolkits}"),
            Tool::Clang => format!("give clang the ptxas of {toolkits} with `--ptxas-path=`"),
        }
    }
}

impl Explainer<'_> {
    /// Adds, before the other fixes of `all`, the setting that chooses the ptxas of `toolkits` in
    /// each tool that the log shows.
    pub(super) fn add_ptxas_settings(&self, all: Explanation, toolkits: &str) -> Explanation {
        let tools = self.build.tools.iter().rev();
        tools.fold(all, |all, tool| all.fix_first(tool.choose_ptxas(toolkits)))
    }

    /// Explains that NVIDIA's HPC SDK has no toolkit for the driver. `driver` is the driver's CUDA
    /// version, or `None` if the SDK found no driver.
    pub(super) fn hpc_sdk_lacks_toolkit(&self, driver: Option<CudaVersion>) -> Explanation {
        let choose = "name an installed toolkit, with NVHPC_CUDA_HOME or `-gpu=cudaX.Y`";
        let cause = "the HPC SDK chooses its toolkit by the driver, and";
        let mut request = self.about_machine();
        let Some(cuda) = driver else {
            return Explanation::new(format!("{cause} this machine has no driver"), &request)
                .fix(choose)
                .fix("build on a machine that has the GPU");
        };
        request.machine.driver = Some(cuda.into());
        Explanation::new(format!("{cause} has none for a driver of CUDA {cuda}"), &request)
            .fix(format!("{choose}; it must be CUDA {cuda} or older to run here"))
            .fix("update the driver to one for the SDK's toolkit")
    }

    /// The flags that build for `arch`, in backticks, for the compiler that the log shows.
    pub(super) fn flags_for(&self, arch: Arch) -> String {
        let number = arch.spelled(Spelling::Cmake);
        if self.build.tools.contains(&Tool::Nvhpc) {
            return format!("`-gpu=cc{number}`");
        }
        format!("{}, or `-DCMAKE_CUDA_ARCHITECTURES={number}`", self.gencode_for_gpus(arch))
    }

    /// Adds, before the other fixes of `all`, the call that makes CUDA.jl use the toolkit `cuda`, if
    /// the log is Julia's.
    pub(super) fn add_toolkit_setting(&self, all: Explanation, cuda: CudaVersion) -> Explanation {
        if !self.build.tools.contains(&Tool::Julia) {
            return all;
        }
        all.fix_first(format!("run `CUDA.set_runtime_version!(v\"{cuda}\")`, and restart Julia"))
    }
}
