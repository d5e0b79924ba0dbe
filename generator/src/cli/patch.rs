//! `patch`: updates NVPTX's features in a checkout of rust.

use std::path::PathBuf;

use clap::Args;

use super::{TableFlags, Verdict};
use crate::cli::project::{Project, noting};
use crate::llvm::extract::target::llvm_version;
use crate::model::Model;
use crate::rustc::known_majors;
use crate::rustc::patch::{Checkout, FileChange};
use crate::support::diagnostic::{Diagnostic, Result, list};
use crate::support::output::{sweep, unified_diff, write_all};
use crate::support::terminal::{print, shell_word};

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
        self.require_own_llvm(&model)?;
        let basis = basis(&checkout, &model);
        let patch = noting(|notes| checkout.patch(&model, self.table.asked(), notes))?;

        if !self.table.check {
            write(&patch.files)?;
        }
        for file in &patch.files {
            print(self.describe(file))?;
        }
        let is_stale = !patch.files.is_empty() || patch.by_hand.iter().any(|task| task.is_fault);
        if !is_stale {
            print(format_args!("{} is up to date\n", self.rust_checkout.display()))?;
        }
        print(basis)?;
        if !patch.by_hand.is_empty() {
            print("\nLeft to do by hand:\n")?;
        }
        for task in &patch.by_hand {
            print(format_args!("\n{task}"))?;
        }
        Ok(if self.table.check && is_stale { Verdict::No } else { Verdict::Fine })
    }

    /// Fails unless the LLVM that the checkout builds was read. Without it, nothing is up to date.
    fn require_own_llvm(&self, model: &Model) -> Result<()> {
        let folder = self.rust_checkout.join("src/llvm-project");
        let Some(own) = llvm_version(&folder)? else { return Ok(()) };
        let read = model.table.llvm;
        // `--llvm` may leave out an older release on purpose, and then gets a warning.
        let is_left_out = !self.table.llvm.is_empty() && read.last() > Some(&own.major);
        if read.contains(&own.major) || is_left_out {
            return Ok(());
        }
        let message = format!("{} is LLVM {}, which is not pinned", folder.display(), own.major);
        let tag = own.released();
        let from = shell_word(&folder.to_string_lossy());
        Err(Diagnostic::error(message).help(format!(
            "run `nvptx-featgen vendor {tag} --from {from}`, and add the tag to `llvm` in featgen.toml"
        )))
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

/// The LLVM versions that the arms were checked for.
fn basis(checkout: &Checkout, model: &Model) -> String {
    let oldest = model.settings.oldest_llvm;
    let origin = match &checkout.oldest_llvm {
        Some((stated, place)) if *stated == oldest => format!("by {place}"),
        _ => "by `--oldest-llvm` or featgen.toml".to_owned(),
    };
    let read = match known_majors(model) {
        [] => "none".to_owned(),
        majors => list(majors),
    };
    format!("The oldest LLVM is {oldest}, {origin}. Read from there on: {read}.\n")
}

fn write(files: &[FileChange]) -> Result<()> {
    let contents: Vec<(PathBuf, &[u8])> =
        files.iter().map(|file| (file.path.clone(), file.new.as_bytes())).collect();
    sweep(files.iter().map(|file| &file.path));
    write_all(&contents)
}
