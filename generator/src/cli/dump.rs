//! `dump`: prints the features and processors of a TableGen target.

use std::path::PathBuf;

use clap::Args;

use super::Verdict;
use crate::cli::project::noting;
use crate::llvm::extract::{Skips, read_records};
use crate::llvm::source;
use crate::outputs::json;
use crate::support::diagnostic::Result;
use crate::support::input;
use crate::support::terminal;

/// Print the features and processors of any LLVM target as JSON
#[derive(Args)]
#[command(after_help = "Example:\n  nvptx-featgen dump llvm/lib/Target/X86/X86.td")]
pub struct Dump {
    /// The target's top .td file
    file: PathBuf,
    /// Also look for includes in DIR. The include folders of the checkout that FILE is in are
    /// searched anyway
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
}

impl Dump {
    pub fn run(self) -> Result<Verdict> {
        let root = input::require_text(&self.file)?;
        let mut folders = self.include;
        folders.extend(source::include_folders_around(&self.file));
        let mut includes = |name: &str| source::include(&self.file, &folders, name);
        let listing = noting(|notes| read_records(root, &mut includes, Skips::All, notes))?;
        terminal::print(json::dump(&listing))?;
        Ok(Verdict::Fine)
    }
}
