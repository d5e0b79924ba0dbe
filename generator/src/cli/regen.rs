//! The `regen` command, which writes all generated files, or with `--check` reports those that are
//! out of date.

use std::path::{Path, PathBuf};

use clap::Args;

use super::{TableFlags, Verdict};
use crate::cli::project::Project;
use crate::llvm::source::Source;
use crate::model::Model;
use crate::model::diff::changes::Changes;
use crate::model::diff::page;
use crate::model::facts::Facts;
use crate::outputs::{self, FACTS_PATH};
use crate::rustc;
use crate::support::diagnostic::{Diagnostic, Result, list};
use crate::support::input::read_bytes;
use crate::support::output::tree::Tree;
use crate::support::terminal::{our_command, print, report, shell_word};

/// Generate rustc's table, the crate, the JSON, the CMake module and the docs
#[derive(Args)]
#[command(after_help = "Example:\n  nvptx-featgen regen --llvm 21 --baseline none --out tables")]
pub struct Regen {
    #[command(flatten)]
    table: TableFlags,
    /// The folder of the outputs [default: generated]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Regen {
    pub fn run(self, mut project: Project) -> Result<Verdict> {
        let flags = self.table.effective(&project)?;
        self.table.configure(&mut project);
        let model = project.model(&self.table.llvm)?;
        warn_of_gaps(&model);
        let facts = model.facts();
        let intrinsics = project.measurements(&self.table.llvm)?;
        let outputs = outputs::all(&model, &facts, &project.products()?, &intrinsics, &flags)?;
        let folder = self.out.clone().unwrap_or_else(|| project.store.root.join("generated"));
        let tree = Tree::compare(&folder, &outputs)?;
        let summary = summary(&folder, &facts)?;
        if self.table.check {
            let verdict = check(&tree, &summary, &self.command(&flags))?;
            return Ok(verdict.max(check_constants(&model)));
        }

        // The default `generated/` directory may be overwritten even if its files have lost their
        // headers, as after a bad merge. It must be next to a `featgen.toml`, or still hold one
        // generated file.
        let is_project = project.store.root.join("featgen.toml").exists();
        let is_ours = self.out.is_none() && (is_project || tree.has_any_of_ours());
        if !is_ours {
            tree.refuse_foreign()?;
        }
        tree.write()?;
        for difference in &tree.differences {
            print(format_args!("wrote {}\n", difference.path.display()))?;
        }
        if tree.differences.is_empty() {
            print(format_args!("{} is up to date\n", folder.display()))?;
        }
        print(summary)?;
        Ok(Verdict::Fine)
    }

    /// Returns the command to suggest when `--check` finds outdated files. `flags` are the flags as
    /// they appear in the files' headers, which omit local paths, so the paths given to `--llvm`
    /// and `--out` are added back.
    fn command(&self, flags: &str) -> String {
        let mut command = our_command(format!("regen{}", flags.replace(" --llvm PATH", "")));
        for source in &self.table.llvm {
            if let Source::Path(path) = source {
                command += &format!(" --llvm {}", shell_word(&path.to_string_lossy()));
            }
        }
        if let Some(out) = &self.out {
            command += &format!(" --out {}", shell_word(&out.to_string_lossy()));
        }
        command
    }
}

fn warn_of_gaps(model: &Model) {
    if model.clang().is_none() {
        report(&Diagnostic::warning(
            "clang's PTX version for each toolkit is unknown: none of these releases has its rows",
        ));
    }
    if let Some(warning) = rustc::warning_of_unknown_llvm(model) {
        report(&warning);
    }
}

/// Summarizes how the `new` facts differ from those in the `nvptx-features.json` that a previous
/// run wrote to `folder`. Returns an empty string if nothing differs, or if that file is missing or
/// cannot be parsed.
fn summary(folder: &Path, new: &Facts) -> Result<String> {
    let stored = read_bytes(&folder.join(FACTS_PATH))?.unwrap_or_default();
    match serde_json::from_slice::<Facts>(&stored) {
        Ok(old) if old != *new => Ok(page::short(&Changes::between(&old, new, None))),
        _ => Ok(String::new()),
    }
}

fn check(tree: &Tree<'_>, summary: &str, command: &str) -> Result<Verdict> {
    if tree.differences.is_empty() {
        print("every output is up to date\n")?;
        return Ok(Verdict::Fine);
    }
    for difference in &tree.differences {
        let path = difference.path.display();
        print(format_args!("{}: {path}\n{}", difference.state(), difference.diff()))?;
    }
    print(summary)?;
    let error = Diagnostic::error(format!("outputs out of date: {}", tree.differences.len()));
    report(&error.help(format!("run `{command}`")));
    Ok(Verdict::No)
}

/// Fails `regen --check` if an entry of `instructions.toml` was added or edited but not measured
/// afterwards. The generated crate has no `Instruction` constant for such an entry, which would
/// break code that uses the constant.
fn check_constants(model: &Model) -> Verdict {
    let unmeasured = &model.instructions.unmeasured;
    let Some(first) = unmeasured.first() else { return Verdict::Fine };
    let names = list(unmeasured.iter().map(|entry| format!("Instruction::{}", entry.constant())));
    let error =
        first.place.error(format!("the crate lacks {names}, which breaks code that uses it"));
    report(&error.help(format!("run `{}`", our_command("measure --ptxas PATH --clang PATH"))));
    Verdict::No
}
