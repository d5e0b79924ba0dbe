//! `audit`

use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;

use super::Verdict;
use crate::diagnostic::Result;
use crate::source::Checkout;
use crate::{emit, rustc, terminal};

/// Check all of rustc's feature tables against LLVM, and report as Markdown for a pull request
#[derive(Args)]
#[command(
    after_help = "It changes no file. It exits with 1 if rustc passes a name that LLVM lacks,
or if a part of rustc could not be read.

Example:
  nvptx-featgen audit ~/rust --llvm ~/llvm-21 --llvm ~/llvm-22"
)]
pub struct Audit {
    /// A checkout of rust
    #[arg(value_name = "RUST_CHECKOUT")]
    rust: PathBuf,
    /// A checkout of llvm-project; repeat it for several [default: RUST_CHECKOUT/src/llvm-project]
    #[arg(long, value_name = "CHECKOUT")]
    llvm: Vec<PathBuf>,
    /// Print JSON instead
    #[arg(long)]
    json: bool,
}

impl Audit {
    pub fn run(self) -> Result<Verdict> {
        let audit = rustc::audit::audit(&self.rust, self.checkouts()?)?;
        let report =
            if self.json { emit::json::pretty(&audit) } else { emit::audit::markdown(&audit) };
        terminal::print(report)?;
        let fails = audit.findings.iter().any(|finding| finding.kind.fails_the_audit());
        Ok(if fails { Verdict::No } else { Verdict::Fine })
    }

    fn checkouts(&self) -> Result<Vec<Checkout>> {
        if !self.llvm.is_empty() {
            return self.llvm.iter().unique().map(|folder| Checkout::open(folder)).collect();
        }
        let help = "run `git submodule update --init src/llvm-project` in the checkout of rust, \
                    or name an LLVM with `--llvm`";
        let own = Checkout::open(&self.rust.join("src/llvm-project"));
        Ok(vec![own.map_err(|error| error.help(help))?])
    }
}
