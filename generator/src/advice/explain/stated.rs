//! Reads facts about the user's machine and build from a log, such as the driver version in the
//! output of nvidia-smi, or `-mcpu=sm_90` in a command line. If the log gives two different values
//! for a fact, the fact is treated as unknown.

use itertools::Itertools;

use super::bundled::Tool;
use super::finder::{Hit, Row, Values};
use crate::advice::answer::{Kind, Machine, Remark};
use crate::model::gpus::Products;
use crate::runtime::{Arch, CudaVersion, Driver, Limit, PtxVersion, Spelling};

#[derive(Clone, Copy, PartialEq)]
pub enum Fact {
    Driver,
    Toolkit,
    Capability,
    GpuName,
    Arch,
    /// The value of nvcc's `-arch`.
    ArchFlag,
    Ptx,
    Llvm,
    UnknownCpu,
    /// The back end of LLVM that was selecting instructions when it crashed, such as `X86`.
    BackEnd,
    /// The log shows a compiler's preprocessor or a package's build script at work.
    Compiling,
    /// The log comes from a tool that brings its own CUDA compiler.
    Tool(Tool),
}

/// How a GPU's line in the table of nvidia-smi starts, once white space is removed.
const ROWS_OF_NVIDIA_SMI: &[&str] = &["|0", "|1", "|2", "|3", "|4", "|5", "|6", "|7", "|8", "|9"];

#[rustfmt::skip]
pub const STATED: &[Row<Fact>] = &[
    Row(&["Driver Version:", "KMD Version:"], "{number}[ CUDA[ UMD] Version: {version}]", Fact::Driver),
    Row(&["Cuda compilation tools, release", "CUDA compiler identification is NVIDIA"], "{version}", Fact::Toolkit),
    Row(&[", compute capability", "which is of cuda capability", "of compute capability (CC)", "ptxas does not support CC"], "[:] {version}", Fact::Capability),
    Row(&["with CUDA capability"], "{arch} is not compatible", Fact::Capability),
    Row(ROWS_OF_NVIDIA_SMI, "{listed}", Fact::GpuName),
    Row(&["GPU 0:", "GPU 1:", "GPU 2:", "GPU 3:", "GPU 4:", "GPU 5:", "GPU 6:", "GPU 7:"], "{quoted} (UUID", Fact::GpuName),
    Row(&["-mcpu", "target-cpu", "offload-arch=", "gpu-arch="], "[=][\"=\"]{arch}", Fact::Arch),
    Row(&["-arch", "--gpu-architecture"], "[=]{arch}", Fact::ArchFlag),
    Row(&["+ptx"], "{number}", Fact::Ptx),
    Row(&["LLVM version", "clang version"], "[:] {version}", Fact::Llvm),
    Row(&["'sm_"], "{quoted}' is not a recognized processor", Fact::UnknownCpu),
    Row(&["Running pass '"], "{quoted} DAG->DAG", Fact::BackEnd),
    Row(&["#error", "setup.py", "Building wheel", "static assertion failed"], "", Fact::Compiling),
    Row(&["triton/", "triton.runtime", "triton.compiler", "PTXASError", "Triton PTX codegen"], "", Fact::Tool(Tool::Triton)),
    Row(&["mojo:", "MODULAR_NVPTX"], "", Fact::Tool(Tool::Mojo)),
    Row(&["jaxlib", "XlaRuntimeError", "JaxRuntimeError", "xla/", "tensorflow/", "ptxas does not support CC"], "", Fact::Tool(Tool::Xla)),
    Row(&["CUDA.jl", ".julia/", "┌ Error:", "┌ Warning:"], "", Fact::Tool(Tool::Julia)),
    Row(&["clang: error: ptxas", "clang++: error: ptxas"], "", Fact::Tool(Tool::Clang)),
    Row(&["gpu=cc", "NVC++-", "NVFORTRAN-"], "", Fact::Tool(Tool::Nvhpc)),
];

/// The tools that the build ran, and their settings. Each is `None` if it is unknown.
#[derive(Default)]
pub struct Build {
    pub arch: Option<Arch>,
    /// The archs that the log's command lines give to nvcc's `-arch`.
    pub arch_flags: Vec<Arch>,
    pub ptx: Option<PtxVersion>,
    pub llvm: Option<u16>,
    /// The arch in LLVM's warning "'sm_121' is not a recognized processor", if the log has that
    /// warning.
    pub unknown_cpu: Option<Arch>,
    /// Whether the log shows that LLVM was compiling for another target than NVPTX.
    pub is_for_other_target: bool,
    /// Whether the log is of a build, and not of a program that runs.
    pub is_compiling: bool,
    /// The tools in the log that bring their own CUDA compiler.
    pub tools: Vec<Tool>,
}

/// Every place in a log that states a fact about the machine or the build.
pub struct Stated(pub Vec<Hit<Fact>>);

impl Stated {
    /// The compiler settings that the log states. `llvm` is the value of our `--llvm` flag, which
    /// overrides any version in the log.
    pub fn build(&self, llvm: Option<u16>) -> Build {
        let major = |values: &Values| values.words(0).split('.').next()?.parse().ok();
        let back_ends = self.all(Fact::BackEnd, |values| Some(values.name(0)));
        let tools = self.0.iter().filter_map(|hit| match hit.meaning {
            Fact::Tool(tool) => Some(*tool),
            _ => None,
        });
        Build {
            is_for_other_target: !back_ends.is_empty()
                && back_ends.iter().all(|(name, _)| name != "NVPTX"),
            is_compiling: self.0.iter().any(|hit| *hit.meaning == Fact::Compiling),
            tools: tools.collect(),
            arch: only(self.all(Fact::Arch, |values| values.at(0))).map(|(arch, _)| arch),
            arch_flags: self
                .all(Fact::ArchFlag, |values| values.at(0))
                .into_iter()
                .map(|(arch, _)| arch)
                .collect(),
            ptx: only(self.all(Fact::Ptx, |values| values.at(0))).map(|(ptx, _)| ptx),
            llvm: llvm.or(only(self.all(Fact::Llvm, major)).map(|(major, _)| major)),
            unknown_cpu: self
                .all(Fact::UnknownCpu, |values| values.at(0))
                .pop()
                .map(|(arch, _)| arch),
        }
    }

    /// Sets the GPU, the driver and the toolkit of `machine` from the log, where the user's flags
    /// did not set them. Returns a note for each value taken, with its line number.
    pub fn complete(&self, machine: &mut Machine, products: &Products) -> Vec<Remark> {
        let mut notes: Vec<Remark> = Vec::new();
        let mut note = |fact: String, line: usize| {
            notes.push(Remark::new(Kind::FromLog, format!("taken from line {line}: {fact}")));
        };
        if machine.gpus.is_empty()
            && let Some((Some(gpu), line)) = only(self.gpus(products))
        {
            machine.gpus.push(gpu);
            note(format!("GPU {}", gpu.spelled(Spelling::Capability)), line);
        }
        if machine.driver.is_none()
            && let Some((driver, line)) = self.driver()
        {
            machine.driver = Some(driver);
            note(Limit::Driver(driver).to_string(), line);
        }
        let toolkits = self.all(Fact::Toolkit, |values| values.at::<CudaVersion>(0));
        if machine.cuda.is_none()
            && let Some((cuda, line)) = only(toolkits)
        {
            machine.cuda = Some(cuda);
            note(format!("the nvcc of CUDA {cuda}"), line);
        }
        notes
    }

    /// Each GPU that the log mentions, with its line number. The GPU is `None` if we do not know
    /// the product name.
    fn gpus(&self, products: &Products) -> Vec<(Option<Arch>, usize)> {
        let mut all = self.all(Fact::Capability, |values| values.at(0).map(Some));
        all.extend(self.all(Fact::GpuName, |values| Some(products.gpu_of(values.words(0)))));
        all
    }

    fn driver(&self) -> Option<(Driver, usize)> {
        let all = self.all(Fact::Driver, |values| {
            let text =
                format!("Driver Version: {} CUDA Version: {}", values.name(0), values.name(1));
            text.parse().ok().filter(|driver: &Driver| driver.number().is_some())
        });
        let is_one = all.iter().map(|(driver, _)| driver.number()).all_equal();
        all.into_iter().find(|_| is_one)
    }

    /// Parses each occurrence of `fact` in the log with `read`, and returns the values with their
    /// line numbers.
    fn all<V>(&self, fact: Fact, read: impl Fn(&Values) -> Option<V>) -> Vec<(V, usize)> {
        let hits = self.0.iter().filter(|hit| *hit.meaning == fact);
        hits.filter_map(|hit| Some((read(&hit.values)?, hit.line))).collect()
    }
}

/// Takes values paired with line numbers. Returns the first pair if all the values are equal, and
/// `None` if they differ or there are none.
fn only<V: PartialEq>(all: Vec<(V, usize)>) -> Option<(V, usize)> {
    let is_one = all.iter().map(|(value, _)| value).all_equal();
    all.into_iter().find(|_| is_one)
}
