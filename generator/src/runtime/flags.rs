//! The flags that ask each tool for an arch.

use super::*;

/// A program that is told what to compile for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tool {
    /// `-Ctarget-cpu=sm_90a -Ctarget-feature=+ptx80`
    Rustc,
    /// `-mcpu=sm_90a -mattr=+ptx80`
    Llc,
    /// `--offload-arch=sm_90a --cuda-feature=+ptx80`
    Clang,
    /// `-gencode=arch=compute_90a,code=sm_90a`, and the same for the PTX
    Nvcc,
    /// `-DCMAKE_CUDA_ARCHITECTURES=90a`
    Cmake,
}

impl Arch {
    /// The flags that ask `tool` for this arch, between spaces. nvcc and CMake ignore `ptx`:
    /// they use their toolkit's newest.
    pub fn flags(self, tool: Tool, ptx: PtxVersion) -> impl fmt::Display {
        let ptx = Feature::Ptx(ptx);
        let compute = self.spelled(Spelling::Compute);
        Show(move |f: &mut fmt::Formatter<'_>| match tool {
            Tool::Rustc => write!(f, "-Ctarget-cpu={self} -Ctarget-feature=+{ptx}"),
            Tool::Llc => write!(f, "-mcpu={self} -mattr=+{ptx}"),
            Tool::Clang => write!(f, "--offload-arch={self} --cuda-feature=+{ptx}"),
            Tool::Nvcc => write!(
                f,
                "-gencode=arch={compute},code={self} -gencode=arch={compute},code={compute}"
            ),
            Tool::Cmake => {
                write!(f, "-DCMAKE_CUDA_ARCHITECTURES={}", self.spelled(Spelling::Cmake))
            }
        })
    }
}
