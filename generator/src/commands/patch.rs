//! `patch`

use std::path::PathBuf;

use clap::Args;

use super::{TableFlags, Verdict};
use crate::diagnostic::Result;
use crate::output::{sweep, unified_diff, write_all};
use crate::project::{Project, noting};
use crate::rustc::patch::{Checkout, FileChange};
use crate::terminal::print;

/// Update the NVPTX features in a checkout of rust, and list what is left to do by hand
///
/// The checkout's own baseline, guard rows, stabilities and oldest LLVM are kept unless a flag says otherwise.
#[derive(Args)]
#[command(after_help = "Example:\n  nvptx-featgen patch ../rust --check")]
pub struct Patch {
    /// The root of a checkout of rust
    rust_checkout: PathBuf,
    #[command(flatten)]
    table: TableFlags,
}

impl Patch {
    pub fn run(self, mut project: Project) -> Result<Verdict> {
        let checkout = noting(|notes| Checkout::open(&self.rust_checkout, notes))?;
        self.table.configure(&mut project);
        let mut model = project.model_without_instructions(&self.table.llvm)?;
        // The checkout overrules featgen.toml, and the flags overrule both.
        checkout.fit(&mut model);
        self.table.apply(&mut model.settings);
        let patch = noting(|notes| checkout.patch(&model, self.table.asked(), notes))?;

        if !self.table.check {
            write(&patch.files)?;
        }
        for file in &patch.files {
            print(self.describe(file))?;
        }
        if patch.files.is_empty() {
            print(format_args!("{} is up to date\n", self.rust_checkout.display()))?;
        }
        if !patch.by_hand.is_empty() {
            print("\nLeft to do by hand:\n")?;
        }
        for task in &patch.by_hand {
            print(format_args!("\n{task}"))?;
        }
        let is_stale = self.table.check && !patch.files.is_empty();
        Ok(if is_stale { Verdict::No } else { Verdict::Fine })
    }

    fn describe(&self, file: &FileChange) -> String {
        let name = file.path.display();
        let summary: String = file.summary.iter().map(|line| format!("  {line}\n")).collect();
        if self.table.check {
            let diff = unified_diff(&file.path, &file.old, &file.new);
            return format!("stale: {name}\n{summary}{diff}");
        }
        format!("patched {name}\n{summary}")
    }
}

fn write(files: &[FileChange]) -> Result<()> {
    let contents: Vec<(PathBuf, &[u8])> =
        files.iter().map(|file| (file.path.clone(), file.new.as_bytes())).collect();
    sweep(files.iter().map(|file| &file.path));
    write_all(&contents)
}
