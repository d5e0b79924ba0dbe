//! Formats the command-line flags that select an architecture and PTX version in rustc, llc, clang,
//! nvcc and CMake, and checks whether each tool would accept those flags.

use crate::runtime::*;

/// A compiler or build tool for which the flags that select a GPU architecture can be generated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tool {
    /// The Rust compiler, with flags such as `-Ctarget-cpu=sm_90a -Ctarget-feature=+ptx80`.
    Rustc,
    /// LLVM's llc, with flags such as `-mcpu=sm_90a -mattr=+ptx80`.
    Llc,
    /// clang compiling CUDA, with flags such as `--offload-arch=sm_90a --cuda-feature=+ptx80`.
    Clang,
    /// NVIDIA's nvcc, with one flag for the cubin, such as `-gencode=arch=compute_90a,code=sm_90a`,
    /// and a second `-gencode` flag for the PTX.
    Nvcc,
    /// CMake, with a flag such as `-DCMAKE_CUDA_ARCHITECTURES=90a`.
    Cmake,
}

/// One command-line argument that selects an architecture or a PTX version, such as `-mcpu=sm_90a`.
/// `Display` produces its text.
#[derive(Clone, Copy)]
pub(crate) enum Argument {
    Arch { flag: &'static str, arch: Arch, spelling: Spelling },
    Ptx { flag: &'static str, ptx: PtxVersion },
    Gencode(GencodeEntry),
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Argument::Arch { flag, arch, spelling } => {
                pad(f, format_args!("{flag}={}", arch.spelled(spelling)))
            }
            Argument::Ptx { flag, ptx } => pad(f, format_args!("{flag}=+{}", Feature::Ptx(ptx))),
            Argument::Gencode(GencodeEntry { code, source }) => {
                let source = source.virtual_arch();
                let code = if code.kind == CodeKind::Ptx { Code::ptx(source) } else { code };
                let source = source.spelled(Spelling::Compute);
                pad(f, format_args!("-gencode=arch={source},code={code}"))
            }
        }
    }
}

impl Arch {
    /// Returns the virtual architecture (`compute_NN`) that nvcc uses for this real architecture.
    /// It has the same number, except that `sm_21` uses `compute_20`, because `compute_21` does not
    /// exist.
    fn virtual_arch(self) -> Arch {
        if self.number == 21 { Arch::new(20, self.suffix) } else { self }
    }

    /// Returns the flags that make `tool` compile for this architecture and the PTX version `ptx`,
    /// separated by spaces. The flags for nvcc and CMake ignore `ptx`, because nvcc always emits
    /// its toolkit's newest PTX version. Use [`Table::check_flags`] to find out whether the flags
    /// would work.
    pub fn flags(self, tool: Tool, ptx: PtxVersion) -> impl fmt::Display {
        show(move |f| write_joined(f, self.arguments(tool, ptx), " "))
    }

    /// Returns the same flags as [`Arch::flags`], but as separate arguments for use with
    /// `Command::args`.
    pub fn arguments(self, tool: Tool, ptx: PtxVersion) -> impl Iterator<Item = impl fmt::Display> {
        let arch = |flag, spelling| Some(Argument::Arch { flag, arch: self, spelling });
        let ptx = |flag| Some(Argument::Ptx { flag, ptx });
        let gencode = |code: Code| Some(Argument::Gencode(code.into()));
        let arguments = match tool {
            Tool::Rustc => [arch("-Ctarget-cpu", Spelling::Sm), ptx("-Ctarget-feature")],
            Tool::Llc => [arch("-mcpu", Spelling::Sm), ptx("-mattr")],
            Tool::Clang => [arch("--offload-arch", Spelling::Sm), ptx("--cuda-feature")],
            Tool::Nvcc => [gencode(Code::cubin(self)), gencode(Code::ptx(self))],
            Tool::Cmake => [arch("-DCMAKE_CUDA_ARCHITECTURES", Spelling::Cmake), None],
        };
        arguments.into_iter().flatten()
    }
}

impl Table {
    /// Checks that `tool` would accept the flags that [`Arch::flags`] gives for `target`, and that
    /// the driver in `query` could load the result.
    ///
    /// The answer depends on the tool. A target that llc accepts may be older than the oldest
    /// architecture that rustc supports. nvcc rejects architectures that its toolkit no longer
    /// supports, and always emits its toolkit's newest PTX version.
    pub fn check_flags(
        &self,
        tool: Tool,
        target: &Target,
        query: &Query<'_>,
    ) -> Result<(), Reason> {
        if let Some(problem) = target.problems().next() {
            return Err(problem);
        }
        let why = match tool {
            Tool::Rustc => self.llvm_refuses(target, query).or(self.rustc_refuses(target)),
            Tool::Llc => self.llvm_refuses(target, query),
            // With `--offload-arch`, clang also runs ptxas for that GPU, so the CUDA toolkit must
            // support the architecture as well as LLVM.
            Tool::Clang => {
                let of_ptxas = self.toolkit_refuses(target, query).or(target.warning);
                self.llvm_refuses(target, query).or(of_ptxas)
            }
            Tool::Nvcc | Tool::Cmake => self.nvcc_refuses(target, query),
        };
        why.map(Reason).map_or(Ok(()), Err)
    }

    /// Returns the PTX version to pass to [`Arch::flags`] for `tool`. This is the target's PTX
    /// version, raised if LLVM's intrinsics for the required instructions need a newer one. For
    /// rustc, it is also raised to the oldest PTX version that rustc supports. Returns `None` if
    /// the version is unknown.
    pub fn ptx_for(&self, tool: Tool, target: &Target) -> Option<PtxVersion> {
        let ptx = target.llvm_ptx.or(target.ptx)?;
        match (tool, self.rustc_baseline) {
            (Tool::Rustc, Some((_, floor))) => Some(ptx.max(floor)),
            _ => Some(ptx),
        }
    }

    fn rustc_refuses(&self, target: &Target) -> Option<Why> {
        let (oldest, floor) = self.rustc_baseline?;
        if target.arch < oldest {
            return Some(Why::BelowRustcBaseline { oldest, floor });
        }
        let newest = target.max_ptx.filter(|newest| *newest < floor)?;
        Some(Why::BelowRustcFloor { floor, newest })
    }

    fn toolkit_refuses(&self, target: &Target, query: &Query<'_>) -> Option<Why> {
        let info = self.arch(target.arch)?;
        self.toolkit_lacks(query.cuda?, info, Subject::Arch(info.arch))
    }

    fn nvcc_refuses(&self, target: &Target, query: &Query<'_>) -> Option<Why> {
        if target.min_cuda.is_none() {
            return Some(Why::InNoToolkit { arch: target.arch, ptx: target.ptx });
        }
        if let Some(why) = self.toolkit_refuses(target, query) {
            return Some(why);
        }
        if let Some(why) =
            query.cuda.and_then(|cuda| self.nvcc_lacks_needs(target.arch, cuda, query))
        {
            return Some(why);
        }
        let cuda = query.cuda.or(self.arch(target.arch)?.min_cuda)?;
        self.driver_refuses(target.kind, cuda, query.driver?)
    }

    fn llvm_refuses(&self, target: &Target, query: &Query<'_>) -> Option<Why> {
        if target.min_llvm.is_none() {
            return Some(Why::InNoLlvm { arch: target.arch, ptx: target.ptx });
        }
        self.llvm_ptx(target, query).err()
    }
}
