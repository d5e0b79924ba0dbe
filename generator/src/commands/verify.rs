//! `verify`

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::{Timeout, Verdict};
use crate::diagnostic::Result;
use crate::model::Model;
use crate::project::Project;
use crate::rustc;
use crate::source::Program;
use crate::terminal::{self, Progress};
use crate::verify::{self, Findings};

/// Hold our facts against real tools
#[derive(Args)]
#[command(group = ArgGroup::new("tools").required(true).multiple(true))]
#[command(
    after_help = "Example:\n  nvptx-featgen verify --llc llc-21 --ptxas /usr/local/cuda/bin/ptxas"
)]
pub struct Verify {
    /// An llc of a pinned major version
    #[arg(long, value_name = "PATH", group = "tools")]
    llc: Vec<PathBuf>,
    /// A ptxas; it needs no GPU
    #[arg(long, value_name = "PATH", group = "tools")]
    ptxas: Vec<PathBuf>,
    /// A rustc, stable or nightly; it needs no library for the target
    #[arg(long, value_name = "PATH", group = "tools")]
    rustc: Vec<PathBuf>,
    #[command(flatten)]
    timeout: Timeout,
}

type Check = fn(&Program, &Model) -> Result<Findings>;

impl Verify {
    pub fn run(self, project: &Project) -> Result<Verdict> {
        let model = project.model(&[])?;
        let tools: [(Vec<PathBuf>, Check); 3] =
            [(self.llc, verify::llc), (self.ptxas, verify::ptxas), (self.rustc, rustc::verify)];
        let mut verdict = Verdict::Fine;
        for (path, check) in tools
            .into_iter()
            .flat_map(|(paths, check)| paths.into_iter().map(move |path| (path, check)))
        {
            let (name, progress) =
                (path.display().to_string(), Progress::new(format!("running {}", path.display())));
            let result = check(&Program { path, timeout: self.timeout.duration() }, &model);
            drop(progress);
            verdict = verdict.max(match result {
                Ok(findings) => {
                    terminal::print(format_args!("{name}: {findings}"))?;
                    if findings.agree() { Verdict::Fine } else { Verdict::No }
                }
                Err(error) => {
                    terminal::report(&error);
                    terminal::print(format_args!("{name}: NOT VERIFIED\n"))?;
                    Verdict::Failed
                }
            });
        }
        Ok(verdict)
    }
}
