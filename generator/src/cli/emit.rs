//! The command `emit`, which writes, checks or updates a small file of lookup functions.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use itertools::Itertools;

use super::machine::must_exist;
use super::{Verdict, instruction_names};
use crate::cli::project::Project;
use crate::model::Model;
use crate::outputs::lookups::{self, Contents, Language, Saved};
use crate::runtime::Instruction;
use crate::support::diagnostic::{Diagnostic, Result, list};
use crate::support::input::read_text_to_rewrite;
use crate::support::output::{replace, unified_diff};
use crate::support::terminal::{print, report, shell_word};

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
        Language::of(&self.out)?;
        let name = self.out.display();
        let file = read_text_to_rewrite(&self.out)?.filter(|file| !file.content.is_empty());
        let saved = file.as_ref().map(Saved::read).transpose()?;
        let contents = match &saved {
            _ if !self.contents.functions.is_empty() => &self.contents,
            Some(saved) => &saved.contents,
            None => {
                let error = Diagnostic::error(format!("{name} is missing or empty"));
                return Err(error.help("name its functions to write it"));
            }
        };
        let model = project.model(&[])?;
        let needs = checked_needs(&model, contents)?;
        let text = lookups::file(&model.table, contents, &needs, &self.out)?;

        if let Some(saved) = &saved {
            if !saved.differs_from(&text) {
                print(format_args!("{name} is up to date\n"))?;
                return Ok(Verdict::Fine);
            }
            if let Some(why) = saved.newer_than(&model.table) {
                let error =
                    Diagnostic::error(format!("{name} has newer facts than this program: {why}"));
                return Err(
                    error.help("use a newer nvptx-featgen; to go back, delete the file first")
                );
            }
        }
        let (notice, old) = saved.as_ref().map_or(("", ""), |saved| (&saved.notice, &saved.text));
        let new = format!("{notice}{text}");
        if self.check {
            let diff = unified_diff(&self.out, &format!("{notice}{old}"), &new);
            let path = shell_word(&self.out.to_string_lossy());
            print(format_args!(
                "stale: {name}\n{diff}run `nvptx-featgen emit --update --out {path}`\n"
            ))?;
            return Ok(Verdict::No);
        }
        // Keep CRLF line ends if the file has them, as git may have converted it on checkout.
        let is_crlf = file.is_some_and(|file| file.content.contains("\r\n"));
        replace(&self.out, &new.replace('\n', if is_crlf { "\r\n" } else { "\n" }))?;
        print(format_args!("wrote {name}: {} lines\n", new.lines().count()))?;
        if let Some(saved) = &saved {
            let needs = needs.iter().map(ToString::to_string).collect();
            self.tell_changes(saved, &Contents { needs, ..contents.clone() }, &text)?;
        }
        Ok(Verdict::Fine)
    }

    /// Reports how the new file differs from the old one, `saved`. It warns of functions and
    /// instructions that were dropped, and under `--update` prints the changed rows. `contents` and
    /// `text` describe the new file.
    fn tell_changes(&self, saved: &Saved, contents: &Contents, text: &str) -> Result<()> {
        let dropped = saved.contents.dropped_in(contents);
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
        if !saved.has_todays_layout() {
            report(&Diagnostic::note(
                "the file had an older layout, so rows differ even where answers do not",
            ));
        }
        match lookups::changed_rows(&saved.text, text) {
            rows if rows.is_empty() => print("no answer changed\n"),
            rows => print(rows),
        }
    }
}

/// Validates the arguments in `contents`, and returns the instructions that `--needs` names.
fn checked_needs(model: &Model, contents: &Contents) -> Result<Vec<Instruction>> {
    if contents.functions.iter().any(|function| function.takes_instructions())
        == contents.needs.is_empty()
    {
        let error =
            Diagnostic::error("`--needs` and the functions `has` and `min_ptx_for` go together");
        return Err(error.help("for example: `emit has --needs wgmma,cp.async`"));
    }
    if let Some(arch) = contents.min_arch {
        must_exist(&model.table, arch)?;
    }
    if let Some((asked, newest)) = contents.llvm.zip(model.table.llvm.last())
        && asked > *newest
    {
        report(&Diagnostic::warning(format!(
            "LLVM {asked} is newer than the tables, and counts as LLVM {newest}"
        )));
    }
    let items = instruction_names::items(&contents.needs)?;
    let (forms, unmeasured) = instruction_names::forms(model, &items)?;
    if let Some(problem) = unmeasured.first() {
        return Err(Diagnostic::error(&problem.message).help("`has` knows only measured forms"));
    }
    Ok(forms.iter().map(|form| form.instruction).unique().collect())
}
