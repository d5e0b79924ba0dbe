//! Works out the change that a checkout of rust needs. It writes nothing.
//!
//! [`Checkout::open`] reads the files, [`Checkout::fit`] takes the settings that they show, and
//! [`Checkout::patch`] gives their new text and what is left to do by hand.

mod arms;
mod bootstrap;
mod dependent_files;
mod spec;
mod table_file;
mod task;
mod verdict;

use std::path::{Path, PathBuf};

use self::bootstrap::LLVM_CHECK_FILE;
use self::table_file::TableFile;
pub use self::task::Task;
use super::source::RustSource;
use super::{Asked, LLVM_UTIL_FILE, TABLES_FILE, warning_of_unknown_llvm};
use crate::model::Model;
use crate::support::diagnostic::{Diagnostic, Place, Result, list};
use crate::support::input::read_text;

const SPEC_FILE: &str = "compiler/rustc_target/src/spec/targets/nvptx64_nvidia_cuda.rs";
const OPTIONS_FILE: &str = "compiler/rustc_target/src/spec/mod.rs";

pub struct Checkout {
    root: PathBuf,
    tables: TableFile,
    llvm_util: Option<RustSource>,
    spec: Option<RustSource>,
    /// The oldest LLVM major that the checkout supports, with the place that says so.
    pub oldest_llvm: Option<(u16, Place)>,
}

pub struct Patch {
    /// The files that change.
    pub files: Vec<FileChange>,
    pub by_hand: Vec<Task>,
}

pub struct FileChange {
    pub path: PathBuf,
    pub old: String,
    pub new: String,
    /// A line for each change.
    pub summary: Vec<String>,
}

impl Checkout {
    pub fn open(root: &Path, notes: &mut Vec<Diagnostic>) -> Result<Checkout> {
        let path = root.join(TABLES_FILE);
        let Some(tables) = RustSource::read(&path)? else {
            let error = Diagnostic::error(format!("there is no {}", path.display()));
            return Err(error.help("name the root of a checkout of rust"));
        };
        let checkout = Checkout {
            root: root.to_owned(),
            tables: TableFile::read(tables)?,
            llvm_util: RustSource::read(&root.join(LLVM_UTIL_FILE))?,
            spec: RustSource::read(&root.join(SPEC_FILE))?,
            oldest_llvm: bootstrap::oldest(root, notes)?,
        };
        let others = [LLVM_UTIL_FILE, SPEC_FILE, LLVM_CHECK_FILE].into_iter();
        let missing = list(others.filter(|file| !root.join(file).exists()));
        if !missing.is_empty() {
            notes.push(Diagnostic::note(format!(
                "not checked, as the checkout lacks them: {missing}"
            )));
        }
        Ok(checkout)
    }

    /// Puts what the checkout shows in the place of the model's settings.
    pub fn fit(&self, model: &mut Model) {
        self.tables.fit(model);
        if let Some((oldest, _)) = self.oldest_llvm {
            model.settings.oldest_llvm = oldest;
        }
    }

    pub fn patch(
        mut self,
        model: &Model,
        asked: Asked,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Patch> {
        let mut patch = Patch { files: Vec::new(), by_hand: Vec::new() };
        let changes = self.tables.update(model, asked)?;
        let table = &self.tables.table;
        if !changes.is_empty() {
            let file = self.tables.change(self.root.join(TABLES_FILE), &changes)?;
            patch.files.push(file);
            table_file::warn_of_removals(&changes, notes);
        }
        patch.by_hand.extend(self.tables.tasks());
        let path = self.root.join(LLVM_UTIL_FILE);
        if let Some(source) = &self.llvm_util {
            notes.extend(warning_of_unknown_llvm(model));
            patch.files.extend(arms::patch(path, source, table, model, &mut patch.by_hand)?);
        } else if !changes.is_empty() {
            let task = Task::reminder(path.display(), "see that `to_llvm_features` has these arms");
            patch.by_hand.push(task.with_snippet(arms::snippet(table, model)));
        }
        patch.by_hand.extend(self.spec_tasks(model)?);
        let stale = dependent_files::stale(&self.root, table, model)?;
        let is_under_way = !patch.files.is_empty() || !stale.is_empty();
        patch.by_hand.extend(stale);
        if is_under_way {
            patch.by_hand.extend(dependent_files::not_judged(&self.root));
        }
        Ok(patch)
    }

    fn spec_tasks(&self, model: &Model) -> Result<Vec<Task>> {
        let Some(source) = &self.spec else { return Ok(Vec::new()) };
        let mut tasks = Vec::from_iter(spec::default_cpu(source, &self.tables.table));
        // An older rustc has no such field.
        let options = read_text(&self.root.join(OPTIONS_FILE))?;
        if options.is_none_or(|text| text.content.contains("unsupported_cpus")) {
            tasks.extend(spec::refused_cpus(source, model));
        }
        Ok(tasks)
    }
}
