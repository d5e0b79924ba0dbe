//! `query`: its flags, and which question they ask.

mod archs;
mod code;
mod native;
mod values;

use clap::Args;

use self::values::{ArchList, FeatureList, GpuName, must_exist};
use super::Verdict;
use crate::diagnostic::{Diagnostic, Result};
use crate::emit::answer::{Answer, Remark};
use crate::project::Project;
use crate::runtime::{self, Arch, CudaVersion, Driver, FeatureFlag, PtxVersion, Table, llvm_major};
use crate::{emit, terminal};

/// Tell what to compile for, and whether a binary will load on a GPU and driver
#[derive(Args)]
#[command(after_help = "Examples:
  nvptx-featgen query --arch sm_90a --cuda 12.4
  nvptx-featgen query --gpu 12.0 --driver 570.26 --llvm 21
  nvptx-featgen query --gpu 12.0 --needs mma.block_scale
  nvptx-featgen query --code '75-real;80-real;90' --gpu 8.9
  nvptx-featgen query --code '7.5;8.0;9.0+PTX' --native

What is said of drivers and of loading is published by NVIDIA. It was not measured on a GPU.")]
pub struct Query {
    /// What to compile for: sm_90a, 9.0a, compute_90, or a list. Each must meet the other flags
    #[arg(long, value_name = "LIST")]
    arch: Vec<ArchList>,
    /// The cubins and PTX that a binary holds, as nvcc, CMake or PyTorch writes them
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["arch", "ptx", "features", "llvm", "mix", "needs"])]
    code: Vec<String>,
    /// The instructions that the code uses: wgmma,cp.async
    #[arg(long, value_name = "LIST")]
    needs: Vec<String>,
    /// A chosen PTX version: 8.7, 87 or ptx87
    #[arg(long, value_name = "V")]
    ptx: Option<PtxVersion>,
    /// rustc's or llc's feature list: +ptx80,+sm_90
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    features: Vec<FeatureList>,
    /// The toolkit that assembles the PTX, or that builds --code: 12.4, or nvcc's version line
    #[arg(long, value_name = "V")]
    cuda: Option<CudaVersion>,
    /// The driver that loads the code: 550.54.15, or the CUDA Version that nvidia-smi shows
    #[arg(long, value_name = "V")]
    driver: Option<Driver>,
    /// The LLVM that emits the PTX: 21, or the version line of llc or `rustc -vV`
    #[arg(long, value_name = "V", value_parser = llvm_major)]
    llvm: Option<u16>,
    /// The compute capability of the device, such as 8.6. On its own, the best arch for it is picked
    #[arg(long, value_name = "CC")]
    gpu: Option<GpuName>,
    /// Take the GPU, driver and toolkit from nvidia-smi and nvcc, unless a flag gives them
    #[arg(long)]
    native: bool,
    /// The archs are crates linked into one module: find the least arch that includes them all
    #[arg(long, requires = "arch")]
    mix: bool,
    /// Print JSON instead
    #[arg(long)]
    json: bool,
}

/// What the code is built with and must run on, as the flags give it or `--native` finds it.
struct Machine {
    /// The distinct GPUs, oldest first.
    gpus: Vec<Arch>,
    driver: Option<Driver>,
    cuda: Option<CudaVersion>,
}

impl Query {
    pub fn run(self, project: &Project) -> Result<Verdict> {
        let model = project.model(&[])?;
        let table = &model.table;
        let features: Vec<FeatureFlag> =
            self.features.iter().flat_map(|list| list.0.clone()).collect();
        for arch in features.iter().filter_map(|flag| flag.feature.arch()) {
            must_exist(table, arch)?;
        }
        let needs = values::instructions(table, &self.needs)?;
        let gpu = self.gpu.as_ref().map(|name| name.checked(table)).transpose()?;
        let mut machine =
            Machine { gpus: Vec::from_iter(gpu), driver: self.driver, cuda: self.cuda };
        let mut warnings: Vec<Remark> = Vec::new();
        if self.native {
            native::complete(&mut machine, &mut warnings)?;
        }

        let query = runtime::Query::default()
            .ptx(self.ptx)
            .features(&features)
            .needs(&needs)
            .cuda(machine.cuda)
            .installed_driver(machine.driver)
            .llvm(self.llvm)
            .gpu(machine.gpus.first().copied());
        let mut answer = self.answer(table, &query)?;
        for gpu in machine.gpus.iter().skip(1) {
            let other = self.answer(table, &query.gpu(*gpu))?;
            answer.add_problems(other.problems);
            answer.add_warnings(other.warnings);
        }
        answer.add_warnings(warnings);
        answer.has_needs = !needs.is_empty();

        if self.json {
            terminal::print(emit::answer::json(&answer))?;
        } else {
            for warning in &answer.warnings {
                terminal::report(&Diagnostic::warning(&warning.message));
            }
            terminal::print(emit::answer::text(&answer, &query, &model))?;
        }
        Ok(if answer.problems.is_empty() { Verdict::Fine } else { Verdict::No })
    }

    fn answer(&self, table: &Table, query: &runtime::Query<'_>) -> Result<Answer> {
        if !self.code.is_empty() {
            return code::check(table, &self.code.join(" "), query);
        }
        let list = ArchList::joined(&self.arch);
        for code in &list.codes {
            must_exist(table, code.arch)?;
        }
        let mut answer = if self.mix {
            archs::check_mix(table, &list, query)
        } else if list.codes.is_empty() {
            archs::search(table, query)
        } else {
            archs::check_each(table, &list, query)
        };
        archs::add_remarks(&mut answer, table, query);
        Ok(answer)
    }
}
