//! Checks every name and implication that rustc gives LLVM. It writes nothing.
//!
//! | Step | Modules |
//! |---|---|
//! | What rustc passes | `tables`, `lists`, `specs`, `in_code` |
//! | What each LLVM has | `llvm`, `lookup`, `renamed` |
//! | The findings | `check`, `implied`, `contradicted`, `finding` |
//! | Their arms | `advice`, `fix` |
//! | The accept file | `identity`, `coverage`, `accepted`, `bless` |
//! | Each target's default features | `defaults` |
//! | What differs between two LLVMs | `bump` |

mod accepted;
mod advice;
mod bless;
pub mod bump;
mod check;
mod contradicted;
mod coverage;
mod defaults;
mod finding;
mod fix;
mod identity;
mod implied;
mod in_code;
mod lists;
mod llvm;
mod lookup;
mod renamed;
pub mod specs;
mod tables;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Serialize;

pub use self::accepted::Accepted;
use self::check::Check;
pub use self::coverage::Coverage;
pub use self::defaults::DefaultsFile;
pub use self::finding::{Finding, Kind, Line};
use self::in_code::NameInCode;
pub use self::llvm::{Llvm, LlvmSource, Llvms};
use self::lookup::Lookup;
use self::specs::Spec;
use self::tables::{Tables, require};
use super::llvm_features::ToLlvmFeatures;
use super::mapping::Mapping;
use super::source::RustSource;
use super::targets::{LlvmTarget, NVPTX};
use super::{LLVM_UTIL_FILE, TABLES_FILE};
use crate::llvm::extract::target::Target;
use crate::support::diagnostic::Result;

/// The result of an audit. Its fields are the keys of `audit --json`.
#[derive(Serialize)]
pub struct Audit {
    /// The tags of the LLVMs, oldest first.
    pub releases: Vec<String>,
    pub tables: Vec<TableSummary>,
    pub findings: Vec<Finding>,
    /// How many target specs were checked.
    pub specs: usize,
    /// How many findings were left out as known.
    pub accepted: usize,
    /// The arms that `--fix` wrote.
    pub fixed: Vec<String>,
    /// Under `--defaults`, each target whose default features are unknown, with the reason.
    pub not_compared: Vec<String>,
}

/// One of rustc's tables. A part that could not be read is `None`, and has a finding.
#[derive(Clone, Serialize)]
pub struct TableSummary {
    pub table: String,
    pub target: Option<&'static str>,
    pub features: Option<usize>,
}

/// All that a checkout of rust and some target specs give LLVM.
pub struct Rustc<'s> {
    root: PathBuf,
    llvm_util: RustSource,
    tables: Tables,
    in_code: Vec<NameInCode>,
    specs: &'s [Spec],
}

impl<'s> Rustc<'s> {
    pub fn read(root: &Path, specs: &'s [Spec]) -> Result<Rustc<'s>> {
        let source = require(root, TABLES_FILE)?;
        let llvm_util = require(root, LLVM_UTIL_FILE)?;
        let tables = Tables::read(root, &source, &llvm_util)?;
        let in_code = in_code::read(root)?;
        Ok(Rustc { root: root.to_owned(), llvm_util, tables, in_code, specs })
    }

    /// Reads the targets that a table or a spec uses, in each LLVM. `pins` gives NVPTX in each pin.
    pub fn read_llvms(
        &self,
        sources: Vec<LlvmSource>,
        pins: impl FnOnce() -> Result<Vec<(u16, Target)>>,
    ) -> Result<Llvms> {
        let of_tables = self.tables.readable.iter().map(|table| table.target);
        let of_specs = self.specs.iter().filter_map(Spec::arch).map(|(_, target)| target);
        let wanted: Vec<&LlvmTarget> =
            of_tables.chain(of_specs).unique_by(|target| target.name).collect();
        let has_nvptx = wanted.iter().any(|target| target.name == NVPTX);
        Llvms::read(sources, &wanted, if has_nvptx { pins()? } else { Vec::new() })
    }

    pub fn audit(&self, llvms: &Llvms) -> Audit {
        let mut findings = self.tables.findings.clone();
        findings.extend(self.tables.readable.iter().flat_map(|table| table.malformed_rows()));
        let of_unknown_arch = self.specs.iter().filter(|spec| spec.arch().is_none());
        findings.extend(of_unknown_arch.map(Spec::unknown_arch));
        let oldest_first = llvms.audited.iter().sorted_by_key(|llvm| llvm.tag).collect_vec();
        for llvm in &oldest_first {
            findings.extend(self.findings_against(llvm, llvms));
        }
        Audit {
            releases: oldest_first.iter().map(|llvm| llvm.tag.to_string()).collect(),
            tables: self.tables.summaries.clone(),
            findings: findings.into_iter().unique().collect(),
            specs: self.specs.len(),
            accepted: 0,
            fixed: Vec::new(),
            not_compared: Vec::new(),
        }
    }

    fn findings_against(&self, llvm: &Llvm, all: &Llvms) -> Vec<Finding> {
        // If the function cannot be read, a finding of the tables says that nothing was checked.
        let Ok(function) = ToLlvmFeatures::read(&self.llvm_util) else { return Vec::new() };
        let mut findings: Vec<Finding> =
            llvm.lacked.iter().filter_map(|target| self.lack(llvm, target)).collect();
        findings.extend(self.table_findings(llvm, all));
        findings.extend(self.spec_findings(&function, llvm, all));
        findings.extend(self.in_code.iter().filter_map(|name| name.finding(llvm)));
        findings
    }

    /// The one finding for a back end that `llvm` lacks. It stands at the table, or at the first spec.
    fn lack(&self, llvm: &Llvm, target: &str) -> Option<Finding> {
        if let Some(table) = self.tables.readable.iter().find(|table| table.target.name == target) {
            return Some(llvm.lacks(target, &table.line).in_table(&table.name));
        }
        let is_for_it = |spec: &&Spec| spec.arch().is_some_and(|(_, own)| own.name == target);
        let spec = self.specs.iter().find(is_for_it)?;
        Some(llvm.lacks(target, &spec.line).in_spec(&spec.name))
    }

    fn table_findings(&self, llvm: &Llvm, all: &Llvms) -> Vec<Finding> {
        let mut findings = Vec::new();
        for table in &self.tables.readable {
            if let Some(lookup) = Lookup::new(table.target.name, llvm, all) {
                findings.extend(Check { table, lookup, rust: &self.root }.findings());
            }
        }
        findings
    }

    fn spec_findings(
        &self,
        function: &ToLlvmFeatures<'_>,
        llvm: &Llvm,
        all: &Llvms,
    ) -> Vec<Finding> {
        let with_arch = self.specs.iter().filter_map(|spec| Some((spec.arch()?, spec)));
        let by_arch = with_arch.sorted_by_key(|((arch, _), _)| *arch).collect_vec();
        let mut findings = Vec::new();
        for of_arch in by_arch.chunk_by(|((a, _), _), ((b, _), _)| a == b) {
            let ((arch, target), _) = of_arch[0];
            let mapping = Mapping::for_archs(&[arch], function, &self.llvm_util).remove(0);
            let Some(lookup) = Lookup::new(target.name, llvm, all) else { continue };
            findings.extend(of_arch.iter().flat_map(|(_, spec)| spec.findings(&mapping, &lookup)));
        }
        findings
    }
}
