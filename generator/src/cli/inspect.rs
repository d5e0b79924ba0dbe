//! The `inspect` command, which reports on which GPUs and drivers the CUDA code in a wheel, library
//! or other file can be loaded.

use std::path::PathBuf;

use clap::Args;

use super::Verdict;
use super::machine::Device;
use crate::cli::project::Project;
use crate::support::diagnostic::{Diagnostic, Result};

/// Tell on which GPUs and drivers a wheel or library runs
#[derive(Args)]
#[command(after_help = "Examples:
  nvptx-featgen inspect torchao-0.12.0-*.whl
  nvptx-featgen inspect dist/*.whl --gpu 8.0,9.0,12.0 --driver 570.26
  nvptx-featgen inspect .venv --native

It needs no CUDA toolkit, and runs nothing that it reads.")]
#[cfg_attr(not(feature = "inspect"), allow(dead_code))]
pub struct Inspect {
    /// A wheel, zip, tarball, library, program, object, fat binary, cubin or PTX file, or a folder of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    device: Device,
    /// Read only the files whose whole path matches, such as '*cuda128*'; * matches / too
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
}

impl Inspect {
    #[cfg(feature = "inspect")]
    pub fn run(self, project: &Project) -> Result<Verdict> {
        use crate::advice::{answer, inspect, print};
        use crate::support::terminal;

        let only = inspect::Selection::new(&self.only)?;
        let table = project.model_without_instructions(&[])?.table;
        let mut warnings = Vec::new();
        let machine = self.device.machine(None, project, &table, &mut warnings)?;
        let found = self.paths.iter().map(|path| inspect::find(path, &only)).collect();
        let native = answer::Processor::native().filter(|_| self.device.is_this_machine());
        let mut report = answer::check_files(&table, found, &machine, native);
        report.warnings.extend(warnings);
        report.is_selection = !self.only.is_empty();

        if self.json {
            terminal::print_json(&print::files::json(&report))?;
        } else {
            let named = self.device.named_gpus(project, &table)?;
            let packages = answer::packages(&table, &report, named, &machine, native);
            terminal::print(print::files::text(&report, &packages))?;
            for warning in &report.warnings {
                terminal::report(&Diagnostic::warning(&warning.message));
            }
        }
        for error in &report.errors {
            terminal::report(&Diagnostic::error(&error.message));
        }
        if !report.errors.is_empty() {
            return Ok(Verdict::Failed);
        }
        Ok(if report.is_ok() { Verdict::Fine } else { Verdict::No })
    }

    #[cfg(not(feature = "inspect"))]
    pub fn run(self, _: &Project) -> Result<Verdict> {
        let cause = crate::support::diagnostic::MissingFeature("inspect");
        Err(Diagnostic::error(cause.to_string()).caused_by(cause))
    }
}
