//! Reads rustc's feature tables, such as `X86_FEATURES` in `target_features.rs`, and determines the
//! LLVM back end that each belongs to.

use std::collections::BTreeSet;
use std::path::Path;

use itertools::Itertools;

use super::lists::{Listed, listed_features, match_on_arch, unread_lists};
use super::{Finding, Kind, Line, TableSummary};
use crate::rustc::declarations::{Declaration, declarations};
use crate::rustc::llvm_features::{ToLlvmFeatures, archs, unbraced};
use crate::rustc::mapping::{Arm, Mapping};
use crate::rustc::source::{RustSource, spelt};
use crate::rustc::stability::Access;
use crate::rustc::targets::{LlvmTarget, arch_named};
use crate::support::diagnostic::{Diagnostic, Result, list};
use crate::support::graph::reachable;

pub struct RustcTable {
    pub name: String,
    pub line: Line,
    pub target: &'static LlvmTarget,
    pub rows: Vec<RustcRow>,
    /// The features that methods such as `abi_required_features` mention for the architectures that
    /// use this table.
    pub listed: Vec<Listed>,
    /// How rustc's `to_llvm_features` translates this table's feature names to LLVM's. There are
    /// several mappings if the architectures that share the table take different arms of that
    /// function.
    pub mappings: Vec<Mapping>,
}

pub struct RustcRow {
    pub name: String,
    pub line: Line,
    pub access: Access,
    pub implies: Vec<String>,
}

impl RustcRow {
    /// Whether a user can enable the feature with `-Ctarget-feature`, on stable or on nightly Rust.
    pub fn is_open(&self) -> bool {
        matches!(self.access, Access::Stable | Access::Unstable)
    }
}

impl RustcTable {
    pub fn has_row(&self, name: &str) -> bool {
        self.row(name).is_some()
    }

    pub fn row(&self, name: &str) -> Option<&RustcRow> {
        self.rows.iter().find(|row| row.name == name)
    }

    /// Returns `feature` and every feature that it implies in this rustc table, directly or
    /// indirectly.
    pub fn implied_by<'t>(&'t self, feature: &'t str) -> BTreeSet<&'t str> {
        reachable([feature], |name| {
            self.row(name).into_iter().flat_map(|row| &row.implies).map(String::as_str)
        })
    }

    /// Returns `feature` and every feature that implies it in this rustc table, directly or
    /// indirectly.
    pub fn implying<'t>(&'t self, feature: &'t str) -> BTreeSet<&'t str> {
        reachable([feature], |&name| {
            let rows = self.rows.iter();
            let implying = rows.filter(move |row| row.implies.iter().any(|other| other == name));
            implying.map(|row| row.name.as_str())
        })
    }

    /// Returns a finding for each feature that implies itself, or implies a feature that is not in
    /// this table. These are mistakes regardless of the LLVM version.
    pub fn malformed_rows(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for row in &self.rows {
            for other in &row.implies {
                let message = if *other == row.name {
                    format!("`{other}` implies itself")
                } else if !self.has_row(other) {
                    format!("`{}` implies `{other}`, which the table lacks", row.name)
                } else {
                    continue;
                };
                let finding = Finding::new(Kind::Malformed, message, row.line.clone());
                findings.push(finding.in_table(&self.name).about(&row.name).and(other));
            }
        }
        findings
    }
}

#[derive(Default)]
pub struct Tables {
    pub summaries: Vec<TableSummary>,
    pub readable: Vec<RustcTable>,
    /// A finding for each table, row or match arm in rustc's source that could not be parsed, and
    /// so is not checked.
    pub findings: Vec<Finding>,
    /// Whether an arm of `rust_target_features`, which assigns tables to architectures, could not be
    /// parsed.
    has_unread_arch: bool,
}

impl Tables {
    /// Whether every feature table was read and its LLVM back end is known. If not, rustc may use a
    /// back end that the audit does not load.
    pub fn is_complete(&self) -> bool {
        !self.has_unread_arch && self.readable.len() == self.summaries.len()
    }

    pub fn read(rust: &Path, source: &RustSource, llvm_util: &RustSource) -> Result<Tables> {
        let mut reader = Reader { rust, source, tables: Tables::default() };
        let all = declarations(source);
        if !all.iter().any(Declaration::is_table) {
            return Err(Diagnostic::error(format!("{} has no feature table", source.text.name)));
        }
        let uses = reader.uses(&all);
        let function = reader.function(llvm_util);
        for declared in &all {
            let users = uses.iter().filter(|used| *declared.name == used.table);
            let archs: Vec<&str> = users.map(|used| used.arch.as_str()).collect();
            if archs.is_empty() && !declared.is_table() {
                continue;
            }
            let Some(mut table) = reader.table(declared, &archs, &all) else { continue };
            let Some(function) = &function else { continue };
            table.mappings = Mapping::for_archs(&archs, function, llvm_util);
            table.listed = listed_features(source, &all, &archs, rust);
            let unread = table.mappings.iter().flat_map(Mapping::unread_arms);
            let unread = unread.map(|arm| unread_arm(arm, rust));
            reader.tables.findings.extend(unread.map(|finding| finding.in_table(&table.name)));
            reader.tables.readable.push(table);
        }
        reader.tables.findings.extend(unread_lists(source, rust));
        Ok(reader.tables)
    }
}

pub fn require(rust: &Path, file: &str) -> Result<RustSource> {
    RustSource::read(&rust.join(file))?.ok_or_else(|| {
        Diagnostic::error(format!("{} has no {file}", rust.display()))
            .help("name the root of a checkout of rust")
    })
}

fn unread_arm(arm: &Arm, rust: &Path) -> Finding {
    let unchecked = match &arm.names {
        Some(names) => list(names.iter().map(|name| format!("`{name}`"))),
        None => "the features that no earlier arm takes".to_owned(),
    };
    let message = format!("cannot read this arm of `to_llvm_features`; not checked: {unchecked}");
    let finding = Finding::new(Kind::NotUnderstood, message, Line::of(&arm.place, rust));
    match arm.names.as_deref() {
        Some([only]) => finding.about(only),
        _ => finding,
    }
}

/// Records that an architecture uses a feature table. It comes from an arm of rustc's
/// `rust_target_features`, such as `Arch::Arm => ARM_FEATURES`.
struct Use {
    arch: String,
    table: String,
}

struct Reader<'s> {
    rust: &'s Path,
    /// rustc's `target_features.rs`, which defines the feature tables.
    source: &'s RustSource,
    tables: Tables,
}

impl Reader<'_> {
    /// Converts an error from parsing the rustc file `source` into a finding that something was not
    /// checked. If the error has no position, the finding points at the file's first line.
    fn finding(&self, error: Diagnostic, source: &RustSource) -> Finding {
        let place = error.place.unwrap_or_else(|| source.text.place(0));
        let line = Line::of(&place, self.rust);
        Finding::new(
            Kind::NotUnderstood,
            error.message.replace(&source.text.name, &line.file),
            line,
        )
    }

    fn not_understood(&mut self, table: &str, error: Diagnostic) {
        let finding = self.finding(error, self.source).in_table(table);
        self.tables.findings.push(finding);
    }

    /// Reads the `match` in rustc's `rust_target_features` to learn which feature table each
    /// architecture uses. `all` holds the constants and statics of the file. An arm that cannot be
    /// parsed is recorded as a finding.
    fn uses(&mut self, all: &[Declaration<'_>]) -> Vec<Use> {
        let mut uses = Vec::new();
        // No finding is needed here if the `match` is missing. Each table is reported later,
        // because its architecture is unknown.
        let Some(by_arch) = match_on_arch(self.source, "rust_target_features") else { return uses };
        for arm in &by_arch.arms {
            let table = spelt(unbraced(&arm.body));
            if table == "&[]" {
                continue;
            }
            let is_declared = all.iter().any(|declared| *declared.name == table);
            match archs(&arm.pat) {
                Some(archs) if is_declared && !archs.is_empty() && arm.attrs.is_empty() => {
                    uses.extend(archs.into_iter().map(|arch| Use { arch, table: table.clone() }));
                }
                _ => {
                    let message = "this arm of `rust_target_features` is not like \
                                   `Arch::Arm => ARM_FEATURES`, with a table of this file";
                    let finding = self.finding(self.source.error(arm, message), self.source);
                    self.tables.findings.push(finding);
                    self.tables.has_unread_arch = true;
                }
            }
        }
        uses
    }

    fn function<'u>(&mut self, llvm_util: &'u RustSource) -> Option<ToLlvmFeatures<'u>> {
        match ToLlvmFeatures::read(llvm_util) {
            Ok(function) => Some(function),
            Err(error) => {
                let mut finding = self.finding(error, llvm_util);
                finding.message += ", so no table was checked";
                self.tables.findings.push(finding);
                None
            }
        }
    }

    /// Parses the feature table `declared`, which the architectures `archs` use. The caller fills
    /// in `listed` and `mappings`. If the table cannot be parsed or its LLVM back end is unknown,
    /// this records a finding and returns `None`.
    fn table(
        &mut self,
        declared: &Declaration<'_>,
        archs: &[&str],
        all: &[Declaration<'_>],
    ) -> Option<RustcTable> {
        let name = declared.name.to_string();
        let target = target_of(archs).map_err(|message| self.source.error(declared.name, message));
        let rows = self.rows(declared, all);
        self.tables.summaries.push(TableSummary {
            table: name.clone(),
            target: target.as_ref().ok().map(|target| target.name),
            features: rows.as_ref().ok().map(Vec::len),
        });
        match (target, rows) {
            (Ok(target), Ok(rows)) => {
                let line = Line::of(&self.source.place(declared.name), self.rust);
                Some(RustcTable {
                    name,
                    line,
                    target,
                    rows,
                    listed: Vec::new(),
                    mappings: Vec::new(),
                })
            }
            (Err(error), _) | (_, Err(error)) => {
                self.not_understood(&name, error);
                None
            }
        }
    }

    fn rows(
        &mut self,
        declared: &Declaration<'_>,
        all: &[Declaration<'_>],
    ) -> Result<Vec<RustcRow>> {
        let mut rows = Vec::new();
        for row in declared.rows(self.source)? {
            let line = Line::of(&self.source.text.place(row.range.start), self.rust);
            let access = Access::of(row.stability, all);
            if access == Access::Unknown {
                let message = format!(
                    "cannot read the stability of `{}`, so its implications were not checked",
                    row.name
                );
                let finding = Finding::new(Kind::NotUnderstood, message, line.clone());
                let finding = finding.in_table(&declared.name.to_string()).about(&row.name);
                self.tables.findings.push(finding);
            }
            rows.push(RustcRow { name: row.name, line, access, implies: row.implies });
        }
        Ok(rows)
    }
}

/// Returns the LLVM back end that all of `archs` share. They are variants of rustc's enum `Arch`,
/// such as `X86` and `X86_64`. If there is not exactly one such back end, the error is a message
/// that says why.
fn target_of(archs: &[&str]) -> std::result::Result<&'static LlvmTarget, String> {
    let mut targets = Vec::new();
    for arch in archs {
        match arch_named(arch) {
            Some((_, target)) => targets.push(target),
            None => return Err(format!("the LLVM target of `Arch::{arch}` is unknown")),
        }
    }
    match targets.into_iter().unique_by(|target| target.name).at_most_one() {
        Ok(Some(target)) => Ok(target),
        Ok(None) => Err("cannot find the arch of this table in `rust_target_features`".to_owned()),
        Err(_) => Err("the archs of this table belong to several LLVM targets".to_owned()),
    }
}
