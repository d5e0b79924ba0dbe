//! What a log states of the machine and the build. A fact counts only if the log gives it one value.

use itertools::Itertools;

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
    Ptx,
    Llvm,
    UnknownCpu,
}

const ROWS_OF_NVIDIA_SMI: &[&str] = &["|0", "|1", "|2", "|3", "|4", "|5", "|6", "|7", "|8", "|9"];

#[rustfmt::skip]
pub const STATED: &[Row<Fact>] = &[
    Row(&["Driver Version:", "KMD Version:"], "{number}[ CUDA[ UMD] Version: {version}]", Fact::Driver),
    Row(&["Cuda compilation tools, release", "CUDA compiler identification is NVIDIA"], "{version}", Fact::Toolkit),
    Row(&[", compute capability", "which is of cuda capability", "of compute capability (CC)", "ptxas does not support CC"], "[:] {version}", Fact::Capability),
    Row(&["with CUDA capability"], "{arch} is not compatible", Fact::Capability),
    Row(ROWS_OF_NVIDIA_SMI, "{listed}", Fact::GpuName),
    Row(&["GPU 0:", "GPU 1:", "GPU 2:", "GPU 3:", "GPU 4:", "GPU 5:", "GPU 6:", "GPU 7:"], "{quoted} (UUID", Fact::GpuName),
    Row(&["-mcpu=", "target-cpu", "offload-arch=", "gpu-arch="], "[=][\"=\"]{arch}", Fact::Arch),
    Row(&["+ptx"], "{number}", Fact::Ptx),
    Row(&["LLVM version", "clang version"], "[:] {version}", Fact::Llvm),
    Row(&["'sm_"], "{quoted}' is not a recognized processor", Fact::UnknownCpu),
];

/// The build that ran LLVM or clang.
pub struct Build {
    pub arch: Option<Arch>,
    pub ptx: Option<PtxVersion>,
    pub llvm: Option<u16>,
    /// An arch that LLVM said it does not know.
    pub unknown_cpu: Option<Arch>,
}

pub struct Stated(pub Vec<Hit<Fact>>);

impl Stated {
    /// `llvm` is what a flag tells, which comes before the log.
    pub fn build(&self, llvm: Option<u16>) -> Build {
        let major = |values: &Values| values.words(0).split('.').next()?.parse().ok();
        Build {
            arch: only(self.all(Fact::Arch, |values| values.at(0))).map(|(arch, _)| arch),
            ptx: only(self.all(Fact::Ptx, |values| values.at(0))).map(|(ptx, _)| ptx),
            llvm: llvm.or(only(self.all(Fact::Llvm, major)).map(|(major, _)| major)),
            unknown_cpu: self.all(Fact::UnknownCpu, |values| values.at(0)).pop().map(|own| own.0),
        }
    }

    /// Fills in what the flags left open, and returns a note for each such fact.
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

    /// Each GPU that the log names; `None` for a name that is not known.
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

    /// Each value that the log gives `fact`, with its line.
    fn all<V>(&self, fact: Fact, read: impl Fn(&Values) -> Option<V>) -> Vec<(V, usize)> {
        let hits = self.0.iter().filter(|hit| *hit.meaning == fact);
        hits.filter_map(|hit| Some((read(&hit.values)?, hit.line))).collect()
    }
}

/// The first of `all`, if they have one value.
fn only<V: PartialEq>(all: Vec<(V, usize)>) -> Option<(V, usize)> {
    let is_one = all.iter().map(|(value, _)| value).all_equal();
    all.into_iter().find(|_| is_one)
}
