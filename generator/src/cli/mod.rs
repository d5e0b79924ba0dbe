//! Defines the command-line interface and dispatches to the subcommands. Each subcommand has a
//! module that declares its flags and runs it.

mod audit;
mod diff;
mod dump;
mod emit;
mod explain;
mod inspect;
mod instruction_names;
mod machine;
mod measure;
mod needs;
mod patch;
pub mod project;
mod query;
mod regen;
mod specs;
mod table_flags;
mod vendor;
mod verify;

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use self::table_flags::TableFlags;
use crate::cli::project::{DEFAULT_TIMEOUT, Project};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::terminal;

/// Derives rustc's NVPTX feature table and CUDA-to-PTX tables from LLVM's NVPTX.td.
#[derive(Parser)]
#[command(name = "nvptx-featgen", version, propagate_version = true, arg_required_else_help = true)]
#[command(
    after_help = "Exit codes: 0 fine; 1 the answer is no; 2 bad usage or input, or the work failed.

Example:
  nvptx-featgen query --arch sm_90a --cuda 12.4"
)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print the completions for a shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    completions: Option<Shell>,
    /// Download nothing: a tag that is not in vendor-td is an error
    #[arg(long, global = true)]
    offline: bool,
}

#[derive(Subcommand)]
enum Command {
    Regen(regen::Regen),
    Vendor(vendor::Vendor),
    Dump(dump::Dump),
    Query(query::Query),
    Inspect(inspect::Inspect),
    Explain(explain::Explain),
    Emit(emit::Emit),
    Needs(needs::Needs),
    Diff(diff::Diff),
    Patch(patch::Patch),
    Audit(audit::Audit),
    Verify(verify::Verify),
    Measure(measure::Measure),
}

/// The outcome of a command. The numeric value of each variant is the exit code of the process.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Fine = 0,
    /// The command ran correctly and its answer is negative. For example, a generated file is out
    /// of date, the requested versions are incompatible, or a tool disagrees with our tables.
    No = 1,
    /// The usage or the input was invalid, or the command could not finish its work.
    Failed = 2,
}

impl From<Verdict> for ExitCode {
    fn from(verdict: Verdict) -> ExitCode {
        ExitCode::from(verdict as u8)
    }
}

impl Cli {
    pub fn run(self, root: &Path) -> Result<Verdict> {
        let open = || -> Result<Project> {
            let mut project = Project::open(root)?;
            project.offline = self.offline;
            Ok(project)
        };
        let Some(command) = self.command else { return print_completions(self.completions) };
        match command {
            Command::Regen(regen) => regen.run(open()?),
            Command::Vendor(vendor) => vendor.run(open()?),
            Command::Dump(dump) => dump.run(),
            Command::Query(query) => query.run(&open()?),
            Command::Inspect(inspect) => inspect.run(&open()?),
            Command::Explain(explain) => explain.run(&open()?),
            Command::Emit(emit) => emit.run(&open()?),
            Command::Needs(needs) => needs.run(&open()?),
            Command::Diff(diff) => diff.run(&open()?),
            Command::Patch(patch) => patch.run(open()?),
            Command::Audit(audit) => audit.run(&open()?),
            Command::Verify(verify) => verify.run(&open()?),
            Command::Measure(measure) => measure.run(&open()?),
        }
    }
}

fn print_completions(shell: Option<Shell>) -> Result<Verdict> {
    let shell =
        shell.ok_or_else(|| Diagnostic::error("name a command").help("`--help` lists them"))?;
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
    terminal::print(String::from_utf8_lossy(&script))?;
    Ok(Verdict::Fine)
}

#[derive(Args)]
struct Timeout {
    /// How long a server or a program may take to answer
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

impl Timeout {
    fn duration(&self) -> Duration {
        Duration::from_secs(self.timeout)
    }
}
