//! The command `emit`, which writes, checks or updates a small file of lookup functions.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use itertools::Itertools;

use super::machine::must_exist;
use super::{Verdict, instruction_names};
use crate::cli::project::Project;
use crate::model::Model;
use crate::outputs::lookups::{self, Contents, Header, Language, Saved, without_leading_dash};
use crate::runtime::Instruction;
use crate::support::diagnostic::{Diagnostic, Result, Text, list};
use crate::support::input::read_text_keeping_bom;
use crate::support::output::{replace, unified_diff};
use crate::support::terminal::{our_command, print, report, shell_word};

/// Write a small file with only the tables that you name, in Rust, Python, C or CMake
#[derive(Args)]
#[command(group = ArgGroup::new("task").args(["functions", "check", "update"]).required(true).multiple(true))]
#[command(
    after_help = "In the file, `cuda` is 12040 for 12.4, `gpu` is 89 for 8.9, `ptx` is 84 for 8.4,
and an `arch` is a string such as \"sm_90a\". In CMake, a version is written 12.4.

Examples:
  nvptx-featgen emit max_ptx best_arch --llvm 21 --min-arch 70 --out nvptx_tables.py
  nvptx-featgen emit has min_ptx_for --needs wgmma,cp.async --out nvptx_tables.h
  nvptx-featgen emit --check --out nvptx_tables.py"
)]
pub struct Emit {
    #[command(flatten)]
    contents: Contents,
    /// The file, whose ending tells the language: .rs, .py, .h, .hpp, .cuh or .cmake
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Write nothing, and exit with 1 if the file is stale
    #[arg(long)]
    check: bool,
    /// Remake the file as its header says, and show the rows that changed
    #[arg(long, conflicts_with_all = ["check", "functions", "needs", "llvm", "min_arch", "min_cuda"])]
    update: bool,
}

impl Emit {
    pub fn run(self, project: &Project) -> Result<Verdict> {
        let language = Language::of(&self.out)?;
        let name = self.out.display();
        let file = read_text_keeping_bom(&self.out)?
            .filter(|file| !file.content.trim_start_matches('\u{feff}').is_empty());
        let header = file.as_deref().map(Header::read).transpose()?;
        let contents = match &header {
            _ if !self.contents.functions.is_empty() => &self.contents,
            Some(header) => &header.contents,
            None => {
                let error = Diagnostic::error(format!("{name} is missing or empty"));
                let example = self.command("max_ptx");
                return Err(
                    error.help(format!("name its functions to write it, as in `{example}`"))
                );
            }
        };
        let model = project.model(&[])?;
        let part = Text::new(name.to_string(), self.generate(&model, contents)?);
        warn_of_unknown_llvm(&model, contents);
        let new = Saved::new(&part, Header::read(&part)?, language, "");
        let saved = file.as_ref().zip(header).map(|(file, header)| {
            let reference = if header.contents.arguments() == new.header.contents.arguments() {
                part.content.clone()
            } else {
                // The header may name an instruction that is gone, which must not stop this run.
                self.generate(&model, &header.contents).unwrap_or_default()
            };
            Saved::new(file, header, language, &reference)
        });

        if let Some(saved) = &saved {
            if !saved.differs_from(&new) {
                print(format_args!("{name} is up to date\n"))?;
                return Ok(Verdict::Fine);
            }
            if let Some(why) = saved.header.newer_than(&model.table) {
                let error =
                    Diagnostic::error(format!("{name} has newer facts than this program: {why}"));
                return Err(
                    error.help("use a newer nvptx-featgen; to go back, delete the file first")
                );
            }
        }
        let text = match &saved {
            Some(saved) => saved.with_part(&part.content),
            None => part.content.clone(),
        };
        if self.check {
            let old = file.as_ref().map_or("", |file| &file.content);
            let diff = unified_diff(&self.out, old, &text);
            let advice = self.advice(saved.as_ref(), &new);
            print(format_args!("stale: {name}\n{diff}{advice}\n"))?;
            return Ok(Verdict::No);
        }
        if let Some(error) = saved.as_ref().and_then(Saved::refusal) {
            return Err(error);
        }
        replace(&self.out, &text)?;
        print(format_args!("wrote {name}: {} lines\n", text.lines().count()))?;
        if let Some(saved) = &saved {
            self.tell_changes(saved, &new)?;
        }
        Ok(Verdict::Fine)
    }

    /// Returns the generated part of a file with `contents`.
    fn generate(&self, model: &Model, contents: &Contents) -> Result<String> {
        let needs = self.checked_needs(model, contents)?;
        lookups::file(&model.table, contents, &needs, &self.out)
    }

    /// The shell command that runs `emit` with `arguments` on this file.
    fn command(&self, arguments: &str) -> String {
        let path = shell_word(&without_leading_dash(&self.out.to_string_lossy()));
        our_command(format!("emit {arguments} --out {path}"))
    }

    /// The last line of a failed `--check`, which says how to turn the file `saved` into `new`.
    fn advice(&self, saved: Option<&Saved>, new: &Saved) -> String {
        let arguments = new.header.contents.arguments();
        let has_same_arguments =
            saved.is_some_and(|saved| saved.header.contents.arguments() == arguments);
        let command = self.command(if has_same_arguments { "--update" } else { &arguments });
        match saved.and_then(|saved| saved.foreign.as_ref()) {
            Some(place) => format!(
                "move your text at {place} out of the generated part, and then run `{command}`"
            ),
            None => format!("run `{command}`"),
        }
    }

    /// Reports how the file `new` differs from the old one, `saved`. It warns of functions and
    /// instructions that were dropped, and under `--update` prints the changed rows.
    fn tell_changes(&self, saved: &Saved, new: &Saved) -> Result<()> {
        let dropped = saved.header.contents.dropped_in(&new.header.contents);
        if !dropped.is_empty() {
            report(&Diagnostic::warning(format!(
                "{} no longer has {}",
                self.out.display(),
                list(dropped)
            )));
        }
        if !self.update {
            return Ok(());
        }
        if saved.header.is_of_first_release() {
            report(&Diagnostic::note(
                "the file had an older layout, so rows differ even where answers do not",
            ));
        }
        print(lookups::summary(&saved.body, &new.body))
    }

    /// Validates the arguments in `contents`, and returns the instructions that `--needs` names.
    fn checked_needs(&self, model: &Model, contents: &Contents) -> Result<Vec<Instruction>> {
        if contents.functions.iter().any(|function| function.takes_instructions())
            == contents.needs.is_empty()
        {
            let error = Diagnostic::error(
                "`--needs` and the functions `has` and `min_ptx_for` go together",
            );
            let example = self.command("has --needs wgmma,cp.async");
            return Err(error.help(format!("for example: `{example}`")));
        }
        if let Some(arch) = contents.min_arch {
            must_exist(&model.table, arch)?;
        }
        let items = instruction_names::items(&contents.needs)?;
        let (forms, unmeasured) = instruction_names::forms(model, &items)?;
        if let Some(problem) = unmeasured.first() {
            return Err(Diagnostic::error(&problem.message).help("`has` knows only measured forms"));
        }
        Ok(forms.iter().map(|form| form.instruction).unique().collect())
    }
}

fn warn_of_unknown_llvm(model: &Model, contents: &Contents) {
    if let Some((asked, newest)) = contents.llvm.zip(model.table.llvm.last())
        && asked > *newest
    {
        report(&Diagnostic::warning(format!(
            "LLVM {asked} is newer than the tables, and counts as LLVM {newest}"
        )));
    }
}
