//! Reads and rewrites the file of rustc that holds `NVPTX_FEATURES`,
//! compiler/rustc_target/src/target_features.rs.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use super::{Task, shared_consts};
use crate::llvm::extract::feature_named;
use crate::model::Model;
use crate::model::settings::{Baseline, BelowBaseline};
use crate::runtime::Feature;
use crate::rustc::Asked;
use crate::rustc::declarations::declarations;
use crate::rustc::edits::Edits;
use crate::rustc::roles::Role;
use crate::rustc::source::RustSource;
use crate::rustc::stability::{Access, StabilityEnum};
use crate::rustc::table::{NvptxRow, NvptxTable};
use crate::rustc::update::{Changes, EdgeChange, update};
use crate::support::diagnostic::{Diagnostic, Place, Result, list};

/// rustc's file of feature tables, with its NVPTX table located and parsed.
pub struct TableFile {
    pub source: Rc<RustSource>,
    pub table: NvptxTable,
    /// The byte offset at which the item `const NVPTX_FEATURES` starts.
    item_start: usize,
    /// The byte range of the table's array, including its `[` and `]`.
    brackets: Range<usize>,
    /// For each row, by feature name: what its stability allows, and where that is written.
    stabilities: BTreeMap<String, (Access, Place)>,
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
        let mut stabilities = BTreeMap::new();
        for row in declared.rows(&source)? {
            let access = Access::of(row.stability, &all);
            stabilities.insert(row.name, (access, source.place(row.stability)));
        }
        Ok(TableFile {
            table: NvptxTable::read(&source, declared, &all)?,
            item_start: source.range(declared.item).start,
            brackets: source.range(declared.array(&source)?),
            stabilities,
            source: Rc::new(source),
        })
    }

    /// Returns whether users may use the feature `name`, or `None` if the table has no row for it.
    pub fn access(&self, name: &str) -> Option<Access> {
        self.stabilities.get(name).map(|(access, _)| *access)
    }

    /// Overwrites two settings of `model` with what the existing table shows. The baseline becomes
    /// the oldest arch and PTX version that the table supports, and older features get guard rows
    /// only if the table already has some. An empty table changes neither setting.
    pub fn fit(&self, model: &mut Model) {
        let with_role = |role: Role| self.table.rows().filter(move |row| row.role == role);
        let guards: Vec<Feature> = with_role(Role::Guard).filter_map(NvptxRow::feature).collect();
        // A feature that is only implied counts too, because its row may have been deleted by
        // accident.
        let names = with_role(Role::Ordinary).flat_map(|row| row.implies.iter().chain([&row.name]));
        let mut supported: Vec<Feature> = names.filter_map(|name| feature_named(name)).collect();
        supported.retain(|feature| model.in_llvm(*feature) && !guards.contains(feature));
        let oldest_arch = supported.iter().filter_map(|feature| feature.arch()).min();
        let oldest_ptx = supported.iter().filter_map(|feature| feature.ptx()).min();

        let settings = &mut model.settings;
        if let Some(arch) = oldest_arch
            && let Some(ptx) = oldest_ptx
        {
            settings.baseline = Baseline(Some((arch.plain(), ptx)));
            settings.baseline_place = None;
        }
        if guards.iter().any(|guard| !settings.baseline.keeps(*guard)) {
            settings.below_baseline = BelowBaseline::Unsupported;
        } else if !supported.is_empty() {
            settings.below_baseline = BelowBaseline::Omit;
        }
    }

    /// Returns the file as it should be according to `model`, and adds a line to `summary` for each
    /// change. Warnings about rows and comments that are dropped go to `notes`.
    pub fn updated(
        &self,
        model: &Model,
        asked: Asked,
        summary: &mut Vec<String>,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<TableFile> {
        let stability_enum = StabilityEnum::read(&self.source).unwrap_or_default();
        let mut table = self.table.clone();
        let changes = update(&mut table, model, &stability_enum, asked)?;
        summary.extend(describe(&changes));

        let mut edits = Edits::new(&self.source);
        let consts = shared_consts::Consts::new(&self.source, &table, &stability_enum);
        if !changes.is_empty() {
            edits.replace_with_comments(self.brackets.clone(), &table.to_string());
            consts.declare_missing(self.item_start, &mut edits, summary)?;
            consts.remove_unused(&self.table, &mut edits, summary);
        }
        if asked.stability {
            consts.correct(model.settings.stability, &mut edits, summary)?;
        }
        warn_of_removals(&changes, notes);
        TableFile::read(edits.apply()?)
    }

    /// Lists the problems of this file that a person has to fix: a stability that we cannot read,
    /// or a const that no row uses.
    pub fn tasks(&self) -> Vec<Task> {
        let mut tasks = Vec::from_iter(shared_consts::unused(&self.source, &self.table));
        for row in self.table.rows() {
            let name = &row.name;
            if let (Access::Unknown, place) = &self.stabilities[name] {
                tasks.push(Task::fault(place, format!("we cannot read the stability of {name}")));
            }
        }
        tasks
    }
}

fn describe(changes: &Changes) -> Vec<String> {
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

fn warn_of_removals(changes: &Changes, notes: &mut Vec<Diagnostic>) {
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
