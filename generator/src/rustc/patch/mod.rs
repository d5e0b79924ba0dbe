//! Works out how a checkout of rust must change to match the LLVM releases that were read. This
//! module returns the new text of each file, and writes nothing itself.
//!
//! [`Checkout::open`] parses the files, [`Checkout::fit`] infers settings such as the oldest
//! supported arch from them, and [`Checkout::patch`] computes the edits and the tasks that are left
//! for a person.

mod arms;
mod bootstrap;
mod cfg;
mod dependent_files;
mod min_ptx;
mod shared_consts;
mod spec;
mod table_file;
mod task;
mod verdict;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use self::bootstrap::LLVM_CHECK_FILE;
pub use self::cfg::CfgChanges;
use self::cfg::CfgInputs;
use self::min_ptx::{MIN_PTX_FILE, Minimums, PtxChoice, Search};
use self::table_file::TableFile;
pub use self::task::Task;
use super::rows::supported_cpus;
use super::source::RustSource;
use super::{Asked, LLVM_UTIL_FILE, TABLES_FILE, warning_of_unknown_llvm};
use crate::model::Model;
use crate::support::diagnostic::{Diagnostic, Place, Result, Text, list};
use crate::support::input::read_text;

const SPEC_FILE: &str = "compiler/rustc_target/src/spec/targets/nvptx64_nvidia_cuda.rs";
const OPTIONS_FILE: &str = "compiler/rustc_target/src/spec/mod.rs";

/// The files of rustc that `patch` may edit, each with the way in which it is searched for a map
/// from CPUs to their minimum PTX version.
const EDITED_FILES: [(&str, Search); 3] = [
    (TABLES_FILE, Search::ByName),
    (LLVM_UTIL_FILE, Search::ByName),
    (MIN_PTX_FILE, Search::AllItems),
];

/// The parsed NVPTX-related files of a checkout of rust. Only the file with the feature tables is
/// required, so that a partial copy of the repository can be patched.
pub struct Checkout {
    root: PathBuf,
    tables: TableFile,
    llvm_util: Option<Rc<RustSource>>,
    /// rustc_codegen_ssa's target_features.rs, which enables a PTX version for some CPUs.
    codegen_features: Option<Rc<RustSource>>,
    /// The file that defines the target `nvptx64-nvidia-cuda`.
    spec: Option<RustSource>,
    /// The oldest major version of LLVM that the checkout supports, and the location of the check
    /// in rustc's bootstrap that says so.
    pub oldest_llvm: Option<(u16, Place)>,
}

/// Everything that has to happen to bring a checkout of rust up to date.
pub struct Patch {
    /// The files whose text changes. The list is empty if there is nothing to edit.
    pub files: Vec<FileChange>,
    /// How the edits change `cfg(target_feature)`. It is `None` if no file changes.
    pub cfg: Option<CfgChanges>,
    pub by_hand: Vec<Task>,
}

/// The whole text of one file, before and after our edits.
pub struct FileChange {
    pub path: PathBuf,
    pub old: String,
    pub new: String,
    /// One line for the user about each edit, such as "new rows: sm_88".
    pub summary: Vec<String>,
}

/// A Rust file that `patch` edits in several steps, each of which starts from the result of the
/// step before it.
pub(super) struct Draft {
    /// The text of the file as it is on disk.
    original: Arc<Text>,
    /// The file with all edits so far.
    source: Rc<RustSource>,
    /// One line for the user about each edit so far.
    summary: Vec<String>,
}

impl Draft {
    fn of(source: &Rc<RustSource>) -> Draft {
        Draft { original: source.text.clone(), source: source.clone(), summary: Vec::new() }
    }

    fn is_changed(&self) -> bool {
        self.source.text.content != self.original.content
    }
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
            llvm_util: RustSource::read(&root.join(LLVM_UTIL_FILE))?.map(Rc::new),
            codegen_features: RustSource::read(&root.join(MIN_PTX_FILE))?.map(Rc::new),
            spec: RustSource::read(&root.join(SPEC_FILE))?,
            oldest_llvm: bootstrap::oldest(root, notes)?,
        };
        let others = [LLVM_UTIL_FILE, SPEC_FILE, LLVM_CHECK_FILE, MIN_PTX_FILE].into_iter();
        let missing = list(others.filter(|file| !root.join(file).exists()));
        if !missing.is_empty() {
            notes.push(Diagnostic::note(format!(
                "not checked, as the checkout lacks them: {missing}"
            )));
        }
        Ok(checkout)
    }

    /// Overwrites the settings of `model` with those that can be inferred from the checkout: the
    /// baseline, whether there are guard rows, and the oldest supported LLVM.
    pub fn fit(&self, model: &mut Model) {
        self.tables.fit(model);
        if let Some((oldest, _)) = self.oldest_llvm {
            model.settings.oldest_llvm = oldest;
        }
    }

    /// Computes the edits that make the checkout agree with `model`. `asked` tells which settings
    /// came from the command line, as only those may override what existing rows say.
    pub fn patch(&self, model: &Model, asked: Asked, notes: &mut Vec<Diagnostic>) -> Result<Patch> {
        let mut by_hand: Vec<Task> = Vec::new();
        let mut draft = Draft::of(&self.tables.source);
        let tables = self.tables.updated(model, asked, &mut draft.summary, notes)?;
        draft.source = tables.source.clone();
        let table_changes = draft.is_changed();
        by_hand.extend(tables.tasks());

        let mut drafts = BTreeMap::from([(TABLES_FILE, draft)]);
        if let Some(source) = &self.codegen_features {
            drafts.insert(MIN_PTX_FILE, Draft::of(source));
        }
        if let Some(source) = &self.llvm_util {
            let draft = drafts.entry(LLVM_UTIL_FILE).or_insert(Draft::of(source));
            notes.extend(warning_of_unknown_llvm(model));
            arms::patch(draft, &tables.table, model, &mut by_hand)?;
        } else if table_changes {
            let path = self.root.join(LLVM_UTIL_FILE);
            let task = Task::reminder(path.display(), "see that `to_llvm_features` has these arms");
            by_hand.push(task.with_snippet(arms::snippet(&tables.table, model)));
        }

        let old_choices = ptx_choices(&drafts, model);
        let minimums = self.minimums(model);
        for (file, search) in EDITED_FILES {
            if let Some(draft) = drafts.get_mut(file) {
                min_ptx::patch(draft, search, &minimums, &mut by_hand)?;
            }
        }
        let new_choices = ptx_choices(&drafts, model);
        let has_ptx_map = new_choices.iter().any(PtxChoice::has_map);

        let files = self.file_changes(&drafts);
        by_hand.extend(self.spec_tasks(&tables, model)?);
        by_hand.extend(dependent_files::tasks(&self.root, &tables, model, has_ptx_map, &files)?);

        let mut cfg = None;
        if !files.is_empty() {
            let new_llvm_util = drafts.get(LLVM_UTIL_FILE).map(|draft| &*draft.source);
            let old = CfgInputs::new(&self.tables, self.llvm_util.as_deref(), old_choices);
            let new = CfgInputs::new(&tables, new_llvm_util, new_choices);
            cfg = Some(CfgChanges::between(&old, &new, model));
        }
        Ok(Patch { files, cfg, by_hand })
    }

    fn file_changes(&self, drafts: &BTreeMap<&str, Draft>) -> Vec<FileChange> {
        let mut files: Vec<FileChange> = Vec::new();
        for (file, _) in EDITED_FILES {
            if let Some(draft) = drafts.get(file).filter(|draft| draft.is_changed()) {
                files.push(FileChange {
                    path: self.root.join(file),
                    old: draft.original.content.clone(),
                    new: draft.source.text.content.clone(),
                    summary: draft.summary.clone(),
                });
            }
        }
        files
    }

    fn minimums<'m>(&self, model: &'m Model) -> Minimums<'m> {
        let in_spec = self.spec.as_ref().and_then(spec::default_cpu);
        let oldest = supported_cpus(model).map(|cpu| cpu.arch).min();
        Minimums { model, default_cpu: in_spec.or(oldest) }
    }

    fn spec_tasks(&self, tables: &TableFile, model: &Model) -> Result<Vec<Task>> {
        let Some(source) = &self.spec else { return Ok(Vec::new()) };
        let mut tasks = Vec::from_iter(spec::check_default_cpu(source, &tables.table));
        // In older releases of rustc, `TargetOptions` has no field `unsupported_cpus` to check.
        let options = read_text(&self.root.join(OPTIONS_FILE))?;
        if options.is_none_or(|text| text.content.contains("unsupported_cpus")) {
            tasks.extend(spec::check_unsupported_cpus(source, model));
        }
        Ok(tasks)
    }
}

/// Returns how each of the files in `drafts` chooses a PTX version for a CPU.
fn ptx_choices(drafts: &BTreeMap<&str, Draft>, model: &Model) -> Vec<PtxChoice> {
    let choice = |(file, search): (&str, Search)| {
        Some(PtxChoice::read(&drafts.get(file)?.source, search, model))
    };
    EDITED_FILES.into_iter().filter_map(choice).collect()
}
