//! `needs`: finds the archs and PTX versions that a file of PTX or of LLVM's IR can be built for.

mod tools;

use std::path::PathBuf;

use clap::Args;

use self::tools::Tools;
use super::{Timeout, Verdict, machine};
use crate::advice::answer::Report;
use crate::advice::needs::{Bench, Survey};
use crate::advice::print;
use crate::cli::project::Project;
use crate::measure::ir::{IrModule, is_bitcode, is_text_ir};
use crate::measure::ptx_text::PtxText;
use crate::measure::ptxas::Ptxas;
use crate::runtime::{Arch, Table};
use crate::support::diagnostic::{Diagnostic, Result, Text};
use crate::support::input::{decode, read_bytes};
use crate::support::terminal::{self, Progress};

/// Tell which archs and PTX versions a file of PTX or of LLVM's IR can be built for
#[derive(Args)]
#[command(after_help = "The file is built for each arch: PTX by ptxas, and IR by llc or clang \
and then ptxas. No GPU is needed, and the file is not changed.

Examples:
  nvptx-featgen needs kernel.ptx
  nvptx-featgen needs kernel.ll --llvm 21 --gpu A100,H100")]
pub struct Needs {
    /// PTX from any compiler, or LLVM's IR as text or bitcode
    #[arg(value_name = "FILE")]
    file: PathBuf,
    #[command(flatten)]
    tools: Tools,
    /// Answer no unless the file can be built for each of these GPUs: 8.6, H100, or a list
    #[arg(long, value_name = "LIST")]
    gpu: Vec<String>,
    /// Print JSON, with a row for each arch, instead of text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    timeout: Timeout,
}

impl Needs {
    pub fn run(self, project: &Project) -> Result<Verdict> {
        // The file may be a pipe, so it is read only once.
        let name = self.file.display();
        let missing = || Diagnostic::error(format!("cannot read {name}: no such file"));
        let bytes = read_bytes(&self.file)?.ok_or_else(missing)?;
        let text = decode(name, &bytes);

        let model = project.model_without_instructions(&[])?;
        let table = &model.table;
        let gpus = machine::gpus(&self.gpu, project, table, &mut Vec::new())?;
        let ending = self.file.extension().unwrap_or_default().to_ascii_lowercase();
        let is_named_like_ir = ending == "ll" || ending == "bc";
        let report = if is_named_like_ir || is_bitcode(&bytes) || is_text_ir(&text.content) {
            self.of_ir(&text.name, &bytes, &gpus, table)?
        } else {
            self.of_ptx(&text, &bytes, &gpus, table)?
        };

        let format = if self.json { print::answer::json } else { print::needs::text };
        terminal::print(format(&report))?;
        Ok(if report.is_ok() { Verdict::Fine } else { Verdict::No })
    }

    /// Answers for `bytes`, the LLVM IR in the file called `file_name`.
    fn of_ir(&self, file_name: &str, bytes: &[u8], gpus: &[Arch], table: &Table) -> Result<Report> {
        let timeout = self.timeout.duration();
        let progress = Progress::new(format!("compiling {file_name}"));
        let module = IrModule::new(file_name, bytes, self.tools.backend(timeout)?)?;
        let program = self.tools.ptxas(timeout)?;
        let ptxas = &Ptxas::examine(&program, table)?;
        let mut trials = ptxas.trials(table);
        module.narrow(&mut trials)?;
        let llvm = Some(module.llvm);
        let bench = Bench { file_name, module: &module, ptxas, llvm, trials, table };
        survey(bench, &progress)?.report(gpus)
    }

    /// Answers for a file of PTX. `text` is the decoded form of its `bytes`.
    fn of_ptx(&self, text: &Text, bytes: &[u8], gpus: &[Arch], table: &Table) -> Result<Report> {
        let file_name = &text.name;
        let module = PtxText::new(&text.content);
        if module.is_blank() {
            return Err(Diagnostic::error(format!("{file_name} holds no PTX code")));
        }
        let progress = Progress::new(format!("assembling {file_name}"));
        let program = self.tools.ptxas(self.timeout.duration())?;
        let ptxas = &Ptxas::examine(&program, table)?;
        let trials = ptxas.trials(table);
        let bench = Bench { file_name, module: &module, ptxas, llvm: None, trials, table };
        let survey = survey(bench, &progress)?;
        let mut report = survey.report(gpus)?;
        survey.check_as_saved(&module, bytes, &mut report)?;
        Ok(report)
    }
}

/// Builds the file of `bench` for each arch, and counts the finished archs in `progress`.
fn survey<'b>(bench: Bench<'b>, progress: &Progress) -> Result<Survey<'b>> {
    let all = bench.trials.len();
    bench.survey(&|done| progress.show(format_args!("for {done} of {all} archs")))
}
