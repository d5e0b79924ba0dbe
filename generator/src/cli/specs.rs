//! The flags `--spec` and `--rustc`, with which `audit` and `diff --rust` are given rustc's target
//! specifications.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use itertools::Itertools;

use crate::rustc::audit::specs::{self, Spec};
use crate::support::diagnostic::Result;
use crate::support::input::require_text;
use crate::support::program::Program;
use crate::support::terminal;

#[derive(Args)]
#[group(id = "specs", multiple = true)]
pub struct SpecFlags {
    /// Take a target spec, or the map that `--print all-target-specs-json` gives; repeatable
    #[arg(long, value_name = "FILE.json", requires = "rust")]
    spec: Vec<PathBuf>,
    /// Take all the target specs of this rustc, which should be built from the checkout
    #[arg(long, value_name = "PATH", requires = "rust")]
    rustc: Option<PathBuf>,
}

impl SpecFlags {
    /// Whether the specifications are those of all of rustc's targets. Only `--rustc` promises that.
    pub fn lists_all_targets(&self) -> bool {
        self.rustc.is_some()
    }

    /// Loads the target specifications that `--spec` and `--rustc` name. Warns if that rustc has
    /// another version than the rust source tree at `checkout`.
    pub fn read(&self, checkout: &Path, timeout: Duration) -> Result<Vec<Spec>> {
        let mut all: Vec<Spec> = Vec::new();
        for path in self.spec.iter().unique() {
            all.extend(specs::parse(&require_text(path)?)?);
        }
        if let Some(path) = &self.rustc {
            let rustc = Program { path: path.clone(), timeout };
            let built = specs::version(&rustc)?;
            all.extend(specs::of_rustc(&rustc, &built)?);
            specs::warning_of_other_version(&rustc, &built, checkout)?
                .iter()
                .for_each(terminal::report);
        }
        Ok(all)
    }
}
