//! The command `explain`, which explains the errors in the log of a build or of a program.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Args;

use super::Verdict;
use super::machine::{Device, Toolkit};
use crate::advice::answer::{Kind, Remark, measured_forms};
use crate::advice::explain::{Explainer, Log, MOST_HITS};
use crate::advice::print;
use crate::cli::project::Project;
use crate::runtime::llvm_major;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::terminal;

/// Find the errors of archs, PTX versions and drivers in a log, and tell their causes and fixes
#[derive(Args)]
#[command(after_help = "Examples:
  make 2>&1 | nvptx-featgen explain
  nvptx-featgen explain build.log --cuda 12.4

Exit codes: 0 it explained a message; 1 it knew none.")]
pub struct Explain {
    /// The log [default: standard input]
    file: Option<PathBuf>,
    #[command(flatten)]
    toolkit: Toolkit,
    #[command(flatten)]
    device: Device,
    /// The LLVM that the build ran: 21, or the version line of llc or `rustc -vV`
    #[arg(long, value_name = "V", value_parser = llvm_major)]
    llvm: Option<u16>,
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
}

impl Explain {
    pub fn run(self, project: &Project) -> Result<Verdict> {
        let model = project.model(&[])?;
        let table = &model.table;
        let mut warnings = Vec::new();
        let mut machine =
            self.device.machine(Some(&self.toolkit), project, table, &mut warnings)?;
        let log = self.log()?;
        if log.is_cut {
            let message =
                format!("of one kind of message, only the first {MOST_HITS} that differ were read");
            warnings.push(Remark::new(Kind::TooMany, message));
        }
        let notes = log.stated.complete(&mut machine, &project.products()?);
        let intrinsics = match &log.intrinsics()[..] {
            [] => BTreeMap::new(),
            names => project.intrinsics()?.find(names)?,
        };
        let explainer = Explainer {
            table,
            forms: &measured_forms(&model),
            machine: &machine,
            build: &log.stated.build(self.llvm),
            intrinsics: &intrinsics,
        };
        let all = explainer.explain(&log);
        let clues = if all.is_empty() { explainer.clues(&log.named) } else { Vec::new() };

        if self.json {
            terminal::print(print::explained::json(&all, &clues, &notes, &warnings))?;
        } else {
            for note in &notes {
                terminal::report(&Diagnostic::note(&note.message));
            }
            for warning in &warnings {
                terminal::report(&Diagnostic::warning(&warning.message));
            }
            terminal::print(print::explained::text(&all, &clues))?;
        }
        if !all.is_empty() {
            return Ok(Verdict::Fine);
        }
        let mut note = Diagnostic::note("the log has no message that `explain` knows");
        if log.is_empty {
            note = note.help("it is empty; compilers write to stderr, so a pipe needs `2>&1`");
        }
        terminal::report(&note);
        Ok(Verdict::No)
    }

    fn log(&self) -> Result<Log> {
        if let Some(path) = self.file.as_ref().filter(|path| path.as_os_str() != "-") {
            let log = File::open(path).and_then(Log::read);
            return log.context(format_args!("cannot read {}", path.display()));
        }
        if io::stdin().is_terminal() {
            terminal::report(&Diagnostic::note("paste the log, and end it with Ctrl-D"));
        }
        Log::read(io::stdin()).context("cannot read standard input")
    }
}
