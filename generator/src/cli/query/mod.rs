//! The command `query`. This module turns its flags into a `Request`, and prints the answer.

mod pasted;
mod values;

use clap::Args;
use itertools::Itertools;

use self::values::FeatureList;
use super::machine::{Device, Toolkit, must_exist};
use super::{Verdict, instruction_names};
use crate::advice::answer::{self, ArchList, Question, Remark, Report, Request};
use crate::advice::print;
use crate::cli::project::Project;
use crate::measure::intrinsics::intrinsic_name;
use crate::runtime::{CudaVersion, FeatureFlag, PtxVersion, Table, llvm_major};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::terminal;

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
    /// The archs to compile for: sm_90a, 9.0a, compute_90, or a list. Each must meet the other
    /// flags
    #[arg(long, value_name = "LIST", value_parser = values::arch_list)]
    arch: Vec<ArchList>,
    /// The cubins and PTX that a binary holds, as nvcc, CMake, PyTorch, Bazel or cuobjdump writes them
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["arch", "ptx", "features", "llvm", "mix", "needs"])]
    code: Vec<String>,
    /// The instructions that the code uses, by name or opcode, and its NVVM intrinsics: wgmma,llvm.nvvm.elect.sync
    #[arg(long, value_name = "LIST")]
    needs: Vec<String>,
    /// A chosen PTX version: 8.7, 87 or ptx87
    #[arg(long, value_name = "V")]
    ptx: Option<PtxVersion>,
    /// rustc's or llc's feature list: +ptx80,+sm_90
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    features: Vec<FeatureList>,
    #[command(flatten)]
    toolkit: Toolkit,
    /// The LLVM that emits the PTX: 21, or the version line of llc or `rustc -vV`
    #[arg(long, value_name = "V", value_parser = llvm_major)]
    llvm: Option<u16>,
    #[command(flatten)]
    device: Device,
    /// The archs are crates linked into one module: find the least arch that includes them all
    #[arg(long, requires = "arch")]
    mix: bool,
    #[command(flatten)]
    format: ReportFormat,
}

impl Query {
    pub fn run(self, project: &Project) -> Result<Verdict> {
        let model = if self.needs.is_empty() {
            project.model_without_instructions(&[])?
        } else {
            project.model(&[])?
        };
        let table = &model.table;
        let features: Vec<FeatureFlag> =
            self.features.iter().flat_map(|list| list.0.clone()).collect();
        for arch in features.iter().filter_map(|flag| flag.feature.arch()) {
            must_exist(table, arch)?;
        }
        let items = instruction_names::items(&self.needs)?;
        let opcodes = items.iter().filter(|item| intrinsic_name(item).is_none());
        let names = items.iter().filter_map(|item| Some((intrinsic_name(item)?, None)));
        let (forms, unmeasured) = instruction_names::forms(&model, opcodes)?;
        let needs = instruction_names::request(project, forms, &names.collect_vec())?;
        let mut warnings: Vec<Remark> = Vec::new();
        let machine = self.device.machine(Some(&self.toolkit), project, table, &mut warnings)?;
        let question = self.question(table, machine.cuda, &mut warnings)?;

        let is_zstd = !self.code.is_empty() && pasted::asks_for_zstd(&self.code.join(" "));
        let request = Request {
            question,
            machine,
            ptx: self.ptx,
            features,
            llvm: self.llvm,
            is_zstd,
            unmeasured,
            ..needs
        };
        let mut report = answer::ask(table, &request);
        report.add_warnings(warnings);
        if let Some(binary) = &report.binary {
            report.add_problems(pasted::problems(table, &self.code.join(" "), binary));
        }
        self.format.print(report, project)
    }

    fn question(
        &self,
        table: &Table,
        cuda: Option<CudaVersion>,
        warnings: &mut Vec<Remark>,
    ) -> Result<Question> {
        if !self.code.is_empty() {
            let holds = pasted::code_list(table, &self.code.join(" "), cuda, warnings)?;
            for code in holds.iter() {
                must_exist(table, code.arch)?;
            }
            return Ok(Question::Binary(Box::new(holds)));
        }
        let list = ArchList {
            codes: self.arch.iter().flat_map(|list| list.codes.clone()).collect(),
            is_like_pytorch: self.arch.iter().any(|list| list.is_like_pytorch),
        };
        for code in &list.codes {
            must_exist(table, code.arch)?;
        }
        Ok(if self.mix {
            Question::Mix(list.codes.iter().map(|code| code.arch).collect())
        } else if list.codes.is_empty() {
            Question::Search
        } else {
            Question::Each(list)
        })
    }
}

/// How `query` prints its report.
#[derive(Args)]
pub struct ReportFormat {
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
}

impl ReportFormat {
    pub fn print(&self, mut report: Report, project: &Project) -> Result<Verdict> {
        answer::note_features_missing_in_rustc(&mut report, &project.released_rustc()?);
        if self.json {
            terminal::print(print::answer::json(&report))?;
        } else {
            for warning in &report.warnings {
                terminal::report(&Diagnostic::warning(&warning.message));
            }
            terminal::print(print::answer::text(&report))?;
        }
        Ok(if report.is_ok() { Verdict::Fine } else { Verdict::No })
    }
}
