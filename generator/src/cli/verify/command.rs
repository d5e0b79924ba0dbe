//! Declares the flags of the `verify` command, and compares our tables with each tool that the user
//! names, such as `--llc PATH` or `--ptxas PATH`.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};

use crate::cli::project::Project;
use crate::cli::verify::{self, Findings};
use crate::cli::{Timeout, Verdict};
use crate::model::Model;
use crate::support::diagnostic::Result;
use crate::support::program::Program;
use crate::support::terminal::{self, Progress};

/// Check the tables against real compilers and assemblers
#[derive(Args)]
#[command(group = ArgGroup::new("tools").required(true).multiple(true))]
#[command(
    after_help = "Example:\n  nvptx-featgen verify --llc llc-21 --ptxas /usr/local/cuda/bin/ptxas"
)]
pub struct Verify {
    /// An llc whose major version is listed in featgen.toml
    #[arg(long, value_name = "PATH", group = "tools")]
    llc: Vec<PathBuf>,
    /// A clang whose major version is listed in featgen.toml; it needs no CUDA toolkit
    #[arg(long, value_name = "PATH", group = "tools")]
    clang: Vec<PathBuf>,
    /// A ptxas; it needs no GPU
    #[arg(long, value_name = "PATH", group = "tools")]
    ptxas: Vec<PathBuf>,
    /// An nvcc; it needs a host compiler, but no GPU and no CUDA headers
    #[arg(long, value_name = "PATH", group = "tools")]
    nvcc: Vec<PathBuf>,
    /// A rustc, stable or nightly; it needs no library for the target
    #[arg(long, value_name = "PATH", group = "tools")]
    rustc: Vec<PathBuf>,
    #[command(flatten)]
    timeout: Timeout,
}

/// A function that compares the model with one kind of tool, such as llc or ptxas.
type Check<'c> = &'c dyn Fn(&Program, &Model) -> Result<Findings>;

impl Verify {
    pub fn run(self, project: &Project) -> Result<Verdict> {
        let model = project.model(&[])?;
        let tools: &[(&[PathBuf], Check<'_>)] = &[
            (&self.llc, &verify::llc),
            (&self.clang, &verify::clang),
            (&self.ptxas, &verify::ptxas),
            (&self.nvcc, &verify::nvcc),
            (&self.rustc, &|rustc, model| verify::rustc(rustc, model, &project.released_rustc()?)),
        ];
        let mut verdict = Verdict::Fine;
        for (paths, check) in tools {
            for path in *paths {
                verdict = verdict.max(self.check_one(path, *check, &model)?);
            }
        }
        Ok(verdict)
    }

    /// Compares our tables with the tool at `path` and prints the result. If the check cannot be
    /// completed, this prints the error and returns `Verdict::Failed` instead of `Err`, so that the
    /// remaining tools are still checked.
    fn check_one(&self, path: &Path, check: Check<'_>, model: &Model) -> Result<Verdict> {
        let name = path.display();
        let program = Program { path: path.to_owned(), timeout: self.timeout.duration() };
        let progress = Progress::new(format!("running {name}"));
        let result = check(&program, model);
        drop(progress);
        match result {
            Ok(findings) => {
                terminal::print(format_args!("{name}: {findings}"))?;
                Ok(if findings.agree() { Verdict::Fine } else { Verdict::No })
            }
            Err(error) => {
                terminal::report(&error);
                terminal::print(format_args!("{name}: NOT VERIFIED\n"))?;
                Ok(Verdict::Failed)
            }
        }
    }
}
