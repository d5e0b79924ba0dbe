//! target_features.rs: what its NVPTX table shows of the checkout, and the file with a new table.

use std::ops::Range;
use std::path::PathBuf;

use super::{FileChange, Task};
use crate::llvm::extract::feature_named;
use crate::model::Model;
use crate::model::settings::{Baseline, BelowBaseline};
use crate::runtime::Feature;
use crate::rustc::Asked;
use crate::rustc::declarations::declarations;
use crate::rustc::edits::Edits;
use crate::rustc::source::RustSource;
use crate::rustc::stability::{Access, GuardConst, StabilityEnum};
use crate::rustc::table::{NvptxRow, NvptxTable, Role};
use crate::rustc::update::{Changes, EdgeChange, guard_consts, update};
use crate::support::diagnostic::{Diagnostic, Place, Result, list};

pub struct TableFile {
    source: RustSource,
    pub table: NvptxTable,
    stabilities: StabilityEnum,
    /// Where the table's item starts.
    item_start: usize,
    /// The bytes of the table's `[...]`.
    brackets: Range<usize>,
    /// The names of the file's consts.
    consts: Vec<String>,
    /// The rows whose stability we cannot read.
    unreadable: Vec<(NvptxRow, Place)>,
}

impl TableFile {
    pub fn read(source: RustSource) -> Result<TableFile> {
        let all = declarations(&source);
        let mut named = all.iter().filter(|declared| declared.name == "NVPTX_FEATURES");
        let Some(declared) = named.next() else {
            let name = &source.text.name;
            return Err(Diagnostic::error(format!("{name} has no table `NVPTX_FEATURES`")));
        };
        if let Some(second) = named.next() {
            let message = "a second table `NVPTX_FEATURES`; there must be one";
            return Err(source.error(second.name, message));
        }
        let table = NvptxTable::read(&source, declared, &all)?;
        let mut unreadable: Vec<(NvptxRow, Place)> = Vec::new();
        for (row, syntax) in table.rows().zip(declared.rows(&source)?) {
            if Access::of(syntax.stability, &all) == Access::Unknown {
                unreadable.push((row.clone(), source.place(syntax.stability)));
            }
        }
        Ok(TableFile {
            table,
            unreadable,
            stabilities: StabilityEnum::read(&source).unwrap_or_default(),
            item_start: source.range(declared.item).start,
            brackets: source.range(declared.array(&source)?),
            consts: all.iter().map(|declared| declared.name.to_string()).collect(),
            source,
        })
    }

    /// Gives `model` the settings that the table shows, unless it is empty. The baseline is where
    /// the ordinary rows start.
    pub fn fit(&self, model: &mut Model) {
        let ordinary = self.table.rows().filter(|row| row.role == Role::Ordinary);
        // A name that is implied counts too: its row may have been lost.
        let names = ordinary.flat_map(|row| row.implies.iter().chain([&row.name]));
        let is_guard = |name: &&String| {
            self.table.rows().any(|row| row.name == **name && row.role == Role::Guard)
        };
        let features = names.filter(|name| !is_guard(name)).filter_map(|name| feature_named(name));
        let known: Vec<Feature> = features.filter(|feature| model.in_llvm(*feature)).collect();
        let oldest_arch = known.iter().filter_map(|feature| feature.arch()).min();
        let oldest_ptx = known.iter().filter(|feature| feature.arch().is_none()).min();

        let settings = &mut model.settings;
        if let (Some(arch), Some(Feature::Ptx(ptx))) = (oldest_arch, oldest_ptx) {
            settings.baseline = Baseline(Some((arch.plain(), *ptx)));
            settings.baseline_place = None;
        }
        if self.table.rows().any(|row| row.role == Role::Guard) {
            settings.below_baseline = BelowBaseline::Unsupported;
        } else if !known.is_empty() {
            settings.below_baseline = BelowBaseline::Omit;
        }
    }

    pub fn update(&mut self, model: &Model, asked: Asked) -> Result<Changes> {
        update(&mut self.table, model, &self.stabilities, asked)
    }

    /// The file with the updated table, and with the consts that its guard rows need.
    pub fn change(&self, path: PathBuf, changes: &Changes) -> Result<FileChange> {
        let mut edits = Edits::new(&self.source);
        let mut summary = summary(changes);
        for guard in guard_consts(&self.table).filter(|guard| !self.declares(*guard)) {
            edits.insert_above(self.item_start, &(self.stabilities.declare(guard)? + "\n"));
            summary.push(format!("new const: {}", guard.name));
        }
        edits.replace(self.brackets.clone(), &self.table.to_string());
        let new = edits.apply()?.text.content.clone();
        Ok(FileChange { path, old: self.source.text.content.clone(), new, summary })
    }

    fn declares(&self, guard: GuardConst) -> bool {
        self.consts.iter().any(|name| name == guard.name)
    }

    /// What is left to do in the updated table.
    pub fn tasks(&self) -> Vec<Task> {
        let mut tasks = Vec::from_iter(self.unused_consts());
        for (old, place) in &self.unreadable {
            let name = &old.name;
            if self.table.rows().any(|row| row.name == *name && row.stability == old.stability) {
                tasks.push(Task::fault(place, format!("we cannot read the stability of {name}")));
            }
        }
        tasks
    }

    /// The task to remove a guard's const that no row uses, as rustc denies dead code.
    fn unused_consts(&self) -> Option<Task> {
        let used: Vec<&str> = guard_consts(&self.table).map(|guard| guard.name).collect();
        let declared = GuardConst::ALL.into_iter().filter(|guard| self.declares(*guard));
        let unused = list(declared.map(|guard| guard.name).filter(|name| !used.contains(name)));
        if unused.is_empty() {
            return None;
        }
        Some(Task::reminder(
            &self.source.text.name,
            format!("remove what no row uses now: {unused}"),
        ))
    }
}

fn summary(changes: &Changes) -> Vec<String> {
    let lists = [
        ("new rows", list(&changes.added)),
        ("removed rows", list(&changes.removed)),
        ("another stability", list(&changes.restabilised)),
    ];
    let filled = lists.into_iter().filter(|(_, names)| !names.is_empty());
    let mut lines: Vec<String> = filled.map(|(what, names)| format!("{what}: {names}")).collect();
    for EdgeChange { row, added, removed } in &changes.edges {
        if !added.is_empty() {
            lines.push(format!("new edge: {row} -> {}", list(added)));
        }
        if !removed.is_empty() {
            lines.push(format!("removed edge: {row} -> {}", list(removed)));
        }
    }
    lines
}

pub fn warn_of_removals(changes: &Changes, notes: &mut Vec<Diagnostic>) {
    if !changes.removed.is_empty() {
        let message = format!("the new table drops the rows of {}", list(&changes.removed));
        let help =
            "they are below the baseline; `--below-baseline unsupported` keeps them as errors";
        notes.push(Diagnostic::warning(message).help(help));
    }
    if !changes.removed_comments.is_empty() {
        let comments = changes.removed_comments.join("\n");
        notes.push(Diagnostic::warning(format!("these comments go with their rows:\n{comments}")));
    }
}
