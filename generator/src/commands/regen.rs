//! `regen`

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use clap::{Args, ValueEnum};

use super::{TableFlags, Verdict};
use crate::diagnostic::{Diagnostic, Result};
use crate::emit::{self, FACTS_PATH};
use crate::model::changes::Changes;
use crate::model::facts::Facts;
use crate::output::tree::Tree;
use crate::project::Project;
use crate::source::{Source, read_bytes};
use crate::terminal::{print, report};

/// Write every output, or check that they are up to date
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
        let command = self.command(&project)?;
        let model = self.table.model(&mut project)?;
        if model.clang().is_none() {
            report(&Diagnostic::warning(
                "clang's PTX version for each toolkit is unknown: none of these releases has its rows",
            ));
        }
        if !model.knows_oldest_llvm() {
            let oldest = model.settings.oldest_llvm;
            let warning = Diagnostic::warning(format!(
                "what LLVM {oldest} lacks is unknown, so rustc/to_llvm_features.rs may lack arms"
            ));
            report(&warning.help(
                "`oldest_llvm` in featgen.toml names a version that is not among these releases",
            ));
        }
        let outputs = emit::all(&model, &command)?;
        let folder = self.out.clone().unwrap_or_else(|| project.store.root.join("generated"));
        let tree = Tree::compare(&folder, &outputs)?;

        // A missing or broken file only means that there is nothing to compare with.
        let old = read_bytes(&folder.join(FACTS_PATH))?
            .and_then(|bytes| serde_json::from_slice::<Facts>(&bytes).ok());
        let changed = old.map(|old| (old, model.facts())).filter(|(old, new)| old != new);
        let summary = changed
            .map(|(old, new)| emit::changes::short(&Changes::between(&old, &new)))
            .unwrap_or_default();
        if self.table.check {
            return check(&tree, &summary, &self.with_paths(&command));
        }

        // A project's own `generated/` is ours, however broken its files are.
        let is_project = project.store.root.join("featgen.toml").exists();
        if self.out.is_some() || !(is_project || tree.has_any_of_ours()) {
            tree.refuse_foreign()?;
        }
        tree.write()?;
        for difference in &tree.differences {
            let verb = if difference.is_stray() { "removed" } else { "wrote" };
            print(format_args!("{verb} {}\n", difference.path.display()))?;
        }
        print(if tree.differences.is_empty() {
            format!("{} is up to date\n", folder.display())
        } else {
            summary
        })?;
        Ok(Verdict::Fine)
    }

    /// The command for the headers: the flags that change the result, and no local path.
    fn command(&self, project: &Project) -> Result<String> {
        let (flags, settings) = (&self.table, &project.settings);
        let mut tags =
            flags.llvm.iter().map(|source| project.tag(source)).collect::<Result<Vec<_>>>()?;
        tags.sort();
        tags.dedup();
        let mut command = "cargo xtask regen".to_owned();
        if !tags.iter().copied().eq(settings.llvm.iter().copied().map(Some)) {
            command.extend(
                tags.iter().map(|tag| {
                    tag.map_or(" --llvm PATH".to_owned(), |tag| format!(" --llvm {tag}"))
                }),
            );
        }
        command.extend(
            flags
                .baseline
                .filter(|given| *given != settings.baseline)
                .map(|given| format!(" --baseline {given}")),
        );
        let stability = flags
            .stability
            .filter(|given| *given != settings.stability)
            .and_then(|given| given.to_possible_value());
        command.extend(stability.map(|given| format!(" --stability {}", given.get_name())));
        Ok(command)
    }

    /// The command for this user to run: that of the headers, with the paths that they leave out.
    fn with_paths(&self, command: &str) -> String {
        let mut command = command.replace(" --llvm PATH", "");
        for source in &self.table.llvm {
            if let Source::Path(path) = source {
                command += &format!(" --llvm {}", shell_word(path));
            }
        }
        if let Some(out) = &self.out {
            command += &format!(" --out {}", shell_word(out));
        }
        command
    }
}

fn shell_word(path: &Path) -> String {
    let text = path.display().to_string();
    let is_plain = |c: char| c.is_alphanumeric() || "._-/:".contains(c) || c == MAIN_SEPARATOR;
    if text.chars().all(is_plain) { text } else { format!("'{}'", text.replace('\'', "'\\''")) }
}

fn check(tree: &Tree<'_>, summary: &str, command: &str) -> Result<Verdict> {
    if tree.differences.is_empty() {
        print("every output is up to date\n")?;
        return Ok(Verdict::Fine);
    }
    for difference in &tree.differences {
        print(format_args!(
            "{}: {}\n{}",
            difference.state(),
            difference.path.display(),
            difference.diff()
        ))?;
    }
    print(summary)?;
    report(
        &Diagnostic::error(format!("outputs out of date: {}", tree.differences.len()))
            .help(format!("run `{command}`")),
    );
    Ok(Verdict::No)
}
