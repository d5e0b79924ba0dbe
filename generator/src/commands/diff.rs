//! `diff`

use clap::Args;

use super::Verdict;
use crate::diagnostic::Result;
use crate::model::changes::Changes;
use crate::project::Project;
use crate::source::Source;
use crate::{emit, terminal};

/// Show what changed between two LLVM releases, as Markdown for a pull request
#[derive(Args)]
#[command(after_help = "Example:\n  nvptx-featgen diff 21 22")]
pub struct Diff {
    /// A tag, a .td file, or a checkout of llvm-project or rust
    old: Source,
    /// The same, for the newer side
    new: Source,
    /// Print JSON instead
    #[arg(long)]
    json: bool,
}

impl Diff {
    pub fn run(self, project: &Project) -> Result<Verdict> {
        let old = project.model(&[self.old])?;
        let new = project.model(&[self.new])?;
        let changes = Changes::between(&old.facts(), &new.facts());
        let report = if self.json {
            emit::json::pretty(&changes)
        } else {
            emit::changes::markdown(&changes, &old.releases[0].name, &new.releases[0].name)
        };
        terminal::print(report)?;
        Ok(Verdict::Fine)
    }
}
