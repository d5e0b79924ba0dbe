//! Checks the target features and CPUs that rustc passes to LLVM against LLVM's own definitions. It
//! reports names that LLVM does not have, and implications between features on which the two
//! disagree. It also checks the targets' data layouts and stdarch's intrinsics. Nothing in this module writes a file.
//!
//! | Step | Modules |
//! |---|---|
//! | What rustc passes | `tables`, `lists`, `specs`, `in_code`, `stdarch` |
//! | What each LLVM has | `llvm`, `lookup`, `renamed` |
//! | The findings | `check`, `implied`, `contradicted`, `dead_names`, `layouts`, `intrinsics`, `finding` |
//! | Match arms for `to_llvm_features` that fix them | `advice`, `fix` |
//! | The file of accepted findings | `identity`, `coverage`, `accepted`, `bless` |
//! | Each target's default features | `defaults` |
//! | What differs between two LLVMs | `bump` |

mod accepted;
mod advice;
mod bless;
pub mod bump;
mod check;
mod contradicted;
mod coverage;
mod dead_names;
mod defaults;
mod finding;
mod fix;
mod identity;
mod implied;
mod in_code;
mod intrinsics;
mod layouts;
mod lists;
mod llvm;
mod lookup;
mod renamed;
pub mod specs;
mod stdarch;
mod tables;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Serialize, Serializer};

pub use self::accepted::Accepted;
use self::check::Check;
pub use self::coverage::Coverage;
pub use self::defaults::DefaultsFile;
pub use self::finding::{Finding, Kind, Line};
use self::in_code::NameInCode;
use self::intrinsics::StdarchSummary;
pub use self::llvm::{Llvm, LlvmSource, Llvms, version_of};
use self::lookup::Lookup;
use self::specs::Spec;
use self::stdarch::Stdarch;
use self::tables::{Tables, require};
use super::llvm_features::ToLlvmFeatures;
use super::mapping::Mapping;
use super::source::RustSource;
use super::targets::{LlvmTarget, NVPTX};
use super::{LLVM_UTIL_FILE, TABLES_FILE};
use crate::llvm::extract::target::Target;
use crate::support::diagnostic::{Result, list};
use crate::support::input::read_text;

/// The result of an audit. Its fields are the keys of `audit --json`.
#[derive(Serialize)]
pub struct Audit {
    /// The tags of the LLVM releases that rustc was checked against, oldest first.
    pub releases: Vec<String>,
    pub tables: Vec<TableSummary>,
    pub findings: Vec<Finding>,
    /// How many target specs were checked.
    pub specs: usize,
    /// Where the target specs came from, such as `rustc 1.99.1` or a file's name in backticks. A
    /// rustc of another version than the checkout is marked as such.
    pub specs_from: Vec<String>,
    /// How many of stdarch's intrinsics were checked. `None` if the checkout has no stdarch.
    pub stdarch: Option<StdarchSummary>,
    /// How many findings were left out because the file of `--accept` lists them.
    pub accepted: usize,
    /// The match arms that `--fix` added to rustc's function `to_llvm_features`, as source text.
    pub fixed: Vec<String>,
    /// The Rust targets whose default features could not be determined, each with the reason. It is
    /// filled only when `--defaults` is given.
    pub not_compared: Vec<String>,
    /// A sentence for each check that could not be made with the inputs that were given. Unlike a
    /// finding, this does not make the audit fail.
    pub not_checked: Vec<NotChecked>,
    /// The back ends that rustc uses and that one of the LLVMs lacks. Each is also a finding.
    pub back_ends_lacked: Vec<&'static str>,
}

/// One check that could not be made with the inputs that were given. The JSON has it as one
/// sentence, with every name.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum NotChecked {
    Sentence(String),
    /// A description, such as "Intrinsics that only `--llc` can settle", and the names that it
    /// applies to. There can be hundreds, so the Markdown report shortens the list.
    Names {
        what: String,
        names: Vec<String>,
    },
}

impl Serialize for NotChecked {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match self {
            NotChecked::Sentence(sentence) => serializer.serialize_str(sentence),
            NotChecked::Names { what, names } => {
                serializer.serialize_str(&format!("{what} ({}): {}.", names.len(), quoted(names)))
            }
        }
    }
}

/// Summarizes one of rustc's feature tables, such as `X86_FEATURES`: its LLVM back end and its
/// number of features. Either is `None` if it could not be read, and a finding then says why.
#[derive(Clone, Serialize)]
pub struct TableSummary {
    pub table: String,
    pub target: Option<&'static str>,
    pub features: Option<usize>,
}

/// The rustc side of an audit: every feature, CPU and intrinsic that rustc can pass to LLVM, as read
/// from a rust source tree and from target specifications.
pub struct Rustc<'s> {
    root: PathBuf,
    /// The version that the source tree states, such as `1.99.1`.
    version: Option<String>,
    llvm_util: RustSource,
    tables: Tables,
    in_code: Vec<NameInCode>,
    stdarch: Stdarch,
    specs: &'s [Spec],
}

impl<'s> Rustc<'s> {
    pub fn read(root: &Path, specs: &'s [Spec]) -> Result<Rustc<'s>> {
        let source = require(root, TABLES_FILE)?;
        let llvm_util = require(root, LLVM_UTIL_FILE)?;
        let tables = Tables::read(root, &source, &llvm_util)?;
        let in_code = in_code::read(root, &llvm_util)?;
        let stdarch = Stdarch::read(root)?;
        let version = read_text(&root.join("src/version"))?;
        let version = version.map(|text| text.content.trim().to_owned());
        Ok(Rustc { root: root.to_owned(), version, llvm_util, tables, in_code, stdarch, specs })
    }

    /// Loads, from each LLVM in `sources`, the back ends that rustc's feature tables and target
    /// specifications use. If NVPTX is one of them, `pins` is called to get its definition in each
    /// LLVM release that is stored in `vendor-td/`, with the major version.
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
        Llvms::read(self, sources, &wanted, if has_nvptx { pins()? } else { Vec::new() })
    }

    pub fn audit(&self, llvms: &Llvms) -> Audit {
        let mut findings = self.tables.findings.clone();
        findings.extend(self.tables.readable.iter().flat_map(|table| table.malformed_rows()));
        let of_unknown_arch = self.specs.iter().filter(|spec| spec.arch().is_none());
        findings.extend(of_unknown_arch.map(Spec::unknown_arch));
        let oldest_first = llvms.audited.iter().sorted_by_key(|llvm| llvm.tag).collect_vec();
        let unreadable = self.stdarch.unreadable().into_iter();
        let mut not_checked = unreadable.map(NotChecked::Sentence).collect_vec();
        for llvm in &oldest_first {
            findings.extend(self.findings_against(llvm, llvms));
            findings.extend(self.stdarch.findings(llvm, llvms));
            not_checked.extend(self.stdarch.left_open(llvm, llvms));
            not_checked.extend(
                layouts::not_compared(self.specs, llvm).into_iter().map(NotChecked::Sentence),
            );
            if !llvm.knows_implications() {
                let tag = llvm.tag;
                not_checked.push(NotChecked::Sentence(format!(
                    "Implications and dead names in {tag} were not checked, because they are read \
                     from its source. Nor were the types of intrinsics that its llc upgrades. \
                     Pass `--llvm CHECKOUT`, with a checkout of that release."
                )));
            }
        }
        let lacked = llvms.audited.iter().flat_map(Llvm::lacked_by_either);
        Audit {
            releases: oldest_first.iter().map(|llvm| llvm.tag.to_string()).collect(),
            tables: self.tables.summaries.clone(),
            findings: findings.into_iter().unique().collect(),
            specs: self.specs.len(),
            specs_from: self.specs.iter().map(|spec| self.origin_of(spec)).unique().collect(),
            stdarch: self.stdarch.summary(llvms),
            accepted: 0,
            fixed: Vec::new(),
            not_compared: Vec::new(),
            not_checked: not_checked.into_iter().unique().collect(),
            back_ends_lacked: lacked.sorted().dedup().collect(),
        }
    }

    /// Says where `spec` came from, and whether that is the rustc of this source tree.
    fn origin_of(&self, spec: &Spec) -> String {
        match (&spec.rustc_version, &self.version) {
            (None, _) => format!("`{}`", spec.line.file),
            (Some(built), Some(stated)) if built == stated => format!("rustc {built}"),
            (Some(built), Some(stated)) => format!("rustc {built} (not the checkout's {stated})"),
            (Some(built), None) => format!("rustc {built} (the checkout's version is unknown)"),
        }
    }

    /// Returns the findings about features, CPUs and data layouts in `llvm`, which is one of `all`.
    fn findings_against(&self, llvm: &Llvm, all: &Llvms) -> Vec<Finding> {
        // If `to_llvm_features` cannot be parsed, `self.tables` already has a finding which says
        // that nothing was checked.
        let Ok(function) = ToLlvmFeatures::read(&self.llvm_util) else { return Vec::new() };
        let mut findings: Vec<Finding> =
            llvm.lacked_by_either().filter_map(|target| self.lack(llvm, target)).collect();
        findings.extend(self.table_findings(llvm, all));
        findings.extend(self.spec_findings(&function, llvm, all));
        findings.extend(self.in_code.iter().filter_map(|name| name.finding(llvm, &self.tables)));
        findings.extend(self.specs.iter().filter_map(|spec| layouts::finding(spec, llvm)));
        findings
    }

    /// Builds the finding that `llvm` does not have the back end `target` at all. It points at
    /// rustc's feature table for that back end or, if there is none, at the first target
    /// specification that uses it.
    fn lack(&self, llvm: &Llvm, target: &str) -> Option<Finding> {
        if let Some(table) = self.tables.readable.iter().find(|table| table.target.name == target) {
            return Some(llvm.lacks(target, &table.line).in_table(&table.name));
        }
        let is_for_it =
            |spec: &&Spec| spec.arch().is_some_and(|(_, back_end)| back_end.name == target);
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

/// Joins `names` with commas, each in backticks, for a message.
fn quoted(names: impl IntoIterator<Item = impl Display>) -> String {
    list(names.into_iter().map(|name| format!("`{name}`")))
}
