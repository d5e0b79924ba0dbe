//! The command `patch`, which updates the NVPTX target features in a checkout of rust.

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
/// The output starts with the CPUs that lose or gain a `cfg(target_feature)`. The oldest supported
/// arch, PTX version and LLVM, and the stability of each row, stay as the checkout has them unless
/// a flag changes them.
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
        // Settings that are inferred from the checkout override featgen.toml, and the flags
        // override both.
        checkout.fit(&mut model);
        self.table.apply(&mut model.settings);
        self.require_bundled_llvm(&model)?;
        let basis = basis(&checkout, &model);
        let patch = noting(|notes| checkout.patch(&model, self.table.asked(), notes))?;

        if !self.table.check {
            write(&patch.files)?;
        }
        if let Some(cfg) = &patch.cfg {
            print(format_args!("{cfg}\n"))?;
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

    /// Fails if the checkout's src/llvm-project is a major version of LLVM whose features were not
    /// read. We could not then tell whether rustc's table is up to date.
    fn require_bundled_llvm(&self, model: &Model) -> Result<()> {
        let folder = self.rust_checkout.join("src/llvm-project");
        let Some(bundled) = llvm_version(&folder)? else { return Ok(()) };
        let read = model.table.llvm;
        // A user may pass `--llvm` with only newer releases on purpose. That gets a warning later,
        // and is not an error.
        let is_left_out = !self.table.llvm.is_empty() && read.last() > Some(&bundled.major);
        if read.contains(&bundled.major) || is_left_out {
            return Ok(());
        }
        let message =
            format!("{} is LLVM {}, which is not pinned", folder.display(), bundled.major);
        let tag = bundled.released();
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

/// Returns the line of output that tells which LLVM versions the checkout was compared with, and
/// where the oldest of them was taken from.
fn basis(checkout: &Checkout, model: &Model) -> String {
    let oldest = model.settings.oldest_llvm;
    let stated_by = match &checkout.oldest_llvm {
        Some((stated, place)) if *stated == oldest => place.to_string(),
        _ => "`--oldest-llvm` or featgen.toml".to_owned(),
    };
    let compared = match known_majors(model) {
        [] => "None of the LLVM releases that were read is that new".to_owned(),
        majors => format!("The checkout was compared with LLVM {}", list(majors)),
    };
    format!("The oldest supported LLVM is {oldest}, according to {stated_by}.\n{compared}.\n")
}

fn write(files: &[FileChange]) -> Result<()> {
    let contents: Vec<(PathBuf, &[u8])> =
        files.iter().map(|file| (file.path.clone(), file.new.as_bytes())).collect();
    sweep(files.iter().map(|file| &file.path));
    write_all(&contents)
}
