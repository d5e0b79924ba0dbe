//! `needs`: finds the archs and PTX versions that a file of PTX or of LLVM's IR can be built for.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use itertools::Itertools;

use super::query::ReportFormat;
use super::{Timeout, Verdict, instruction_names};
use crate::advice::answer::{self, Report, Request, Survey, forms_in, measured_forms, quote};
use crate::advice::ir_text::{IrText, is_ir};
use crate::cli::project::Project;
use crate::measure::Complaint;
use crate::measure::instructions::{Kernel, faults};
use crate::measure::intrinsics::intrinsic_name;
use crate::measure::ptx_text::PtxText;
use crate::measure::ptxas::Ptxas;
use crate::runtime::llvm_major;
use crate::support::diagnostic::{Diagnostic, Result, Text};
use crate::support::input::{read_bytes, require_text};
use crate::support::program::Program;
use crate::support::terminal::Progress;

/// Tell which archs and PTX versions a file of PTX or of LLVM's IR could be built for
#[derive(Args)]
#[command(after_help = "ptxas assembles PTX under other `.target` and `.version` lines. \
The file itself is not changed. IR is looked up in the tables, and needs no tool.

Examples:
  nvptx-featgen needs kernel.ptx --ptxas /usr/local/cuda/bin/ptxas
  nvptx-featgen needs kernel.ll --llvm 21")]
pub struct Needs {
    /// PTX from any compiler, or LLVM's text IR
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// For PTX, the ptxas to ask; it needs no GPU, and the newer it is, the more archs it knows
    #[arg(long, value_name = "PATH")]
    ptxas: Option<PathBuf>,
    /// For IR, the LLVM that compiles it [default: the newest pinned one that has its intrinsics]
    #[arg(long, value_name = "V", value_parser = llvm_major)]
    llvm: Option<u16>,
    #[command(flatten)]
    format: ReportFormat,
    #[command(flatten)]
    timeout: Timeout,
}

impl Needs {
    pub fn run(self, project: &Project) -> Result<Verdict> {
        let text = require_text(&self.file)?;
        let ending = self.file.extension().unwrap_or_default();
        if ending.eq_ignore_ascii_case("bc") || text.content.starts_with("BC\u{fffd}") {
            let error = Diagnostic::error(format!("{} is bitcode", text.name));
            return Err(error.help("`llvm-dis` turns it into text IR"));
        }
        if ending.eq_ignore_ascii_case("ll") || is_ir(&text.content) {
            return self.format.print(self.of_ir(&text, project)?, project);
        }
        self.format.print(self.of_ptx(&text, project)?, project)
    }

    /// Answers for a file of LLVM IR, by looking up its intrinsics and inline assembly in our
    /// tables.
    fn of_ir(&self, text: &Arc<Text>, project: &Project) -> Result<Report> {
        let file = IrText::new(&text.content);
        if !file.has_function {
            return Err(Diagnostic::error(format!("{} defines no function of IR", text.name)));
        }
        if let Some(triple) = file.triple.filter(|triple| !triple.starts_with("nvptx")) {
            return Err(Diagnostic::error(format!("{} is for {triple:?}, not NVPTX", text.name)));
        }
        let model = project.model(&[])?;
        let (forms, not_judged) = forms_in(&file, &measured_forms(&model));
        let placed = |(offset, name)| Some((intrinsic_name(name)?, Some(text.place(offset))));
        let names = file.calls.iter().copied().filter_map(placed).collect_vec();
        let needs = instruction_names::request(project, forms, &names)?;
        let mut report = answer::ask(&model.table, &Request { llvm: self.llvm, ..needs });
        report.add_warnings(not_judged);
        Ok(report)
    }

    /// Answers for a file of PTX, by assembling it with ptxas for each arch and PTX version.
    fn of_ptx(&self, text: &Text, project: &Project) -> Result<Report> {
        let Some(path) = self.ptxas.clone().filter(|_| self.llvm.is_none()) else {
            let message = format!("{} is no IR, so it takes --ptxas and no --llvm", text.name);
            return Err(Diagnostic::error(message));
        };
        let kernel = Kernel(PtxText::new(&text.content));
        if kernel.0.is_blank() {
            return Err(Diagnostic::error(format!("{} holds no PTX code", text.name)));
        }
        let model = project.model_without_instructions(&[])?;
        let table = &model.table;

        let progress = Progress::new(format!("assembling {}", text.name));
        let program = Program { path, timeout: self.timeout.duration() };
        let ptxas = Ptxas::examine(&program, table)?;
        let trials = ptxas.trials(table);
        if trials.is_empty() {
            return Err(program.error("assembles for none of the archs in the tables"));
        }
        let outcomes = kernel.survey(&ptxas, &trials, |done| {
            progress.show(format_args!("for {done} of {} archs", trials.len()));
        })?;
        drop(progress);

        let faults = faults(&outcomes);
        if !faults.is_empty() {
            return Err(faulty_file(text, &ptxas, &faults));
        }
        let saved = read_bytes(&self.file)?.unwrap_or_default();
        let survey = Survey {
            file_name: &text.name,
            file: &kernel.0,
            cuda: ptxas.cuda,
            gpus: ptxas.gpus.iter().copied().collect(),
            errors_as_saved: ptxas.errors(&saved, kernel.trial_for_its_target(&trials))?,
            outcomes: trials.iter().map(|trial| trial.arch).zip(outcomes).collect(),
        };
        Ok(survey.report(table))
    }
}

/// The error for a PTX file in which ptxas finds the same `faults` on every arch and PTX version.
fn faulty_file(text: &Text, ptxas: &Ptxas<'_>, faults: &[Complaint]) -> Diagnostic {
    let cuda = ptxas.cuda;
    let errors = quote(&text.name, faults);
    Diagnostic::error(format!("ptxas refuses {} whatever the arch and version:{errors}", text.name))
        .help(format!(
            "mend the file; or, if it uses what came after CUDA {cuda}, name a newer ptxas"
        ))
}
