//! Implements `audit --fix`, which adds match arms to `to_llvm_features` in rustc's `llvm_util.rs`
//! so that rustc stops passing features that an LLVM version lacks.

use itertools::Itertools;

use super::tables::{Tables, require};
use super::{Finding, Rustc, in_code};
use crate::rustc::arm_edits::ArmEdits;
use crate::rustc::llvm_features::ToLlvmFeatures;
use crate::rustc::mapping::Outcome;
use crate::rustc::patch::FileChange;
use crate::rustc::source::RustSource;
use crate::rustc::{LLVM_UTIL_FILE, TABLES_FILE};
use crate::support::diagnostic::{Diagnostic, Result, Text};

impl Rustc<'_> {
    /// Computes the new text of rustc's `llvm_util.rs`, with the match arm that each of `findings`
    /// proposes added to `to_llvm_features`. Returns `None` if no arm is added. An arm that cannot
    /// be inserted becomes a warning in `notes`.
    pub fn fix(
        &self,
        findings: &[Finding],
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Option<FileChange>> {
        let source = &self.llvm_util;
        let Ok(function) = ToLlvmFeatures::read(source) else { return Ok(None) };
        let mut edits = ArmEdits::new(source, &function);
        let mut summary: Vec<String> = Vec::new();
        for table in &self.tables.readable {
            let of_table =
                findings.iter().filter(|finding| finding.table.as_ref() == Some(&table.name));
            let arms = of_table.filter_map(|finding| Some((finding.arm.as_ref()?, finding)));
            let arms = arms.unique_by(|(arm, _)| *arm).collect_vec();
            for (mapping, (arm, finding)) in table.mappings.iter().cartesian_product(arms) {
                // Architectures that share a table can have separate arms. Skip one that does not
                // pass the missing name.
                let outcome = mapping.outcome(&arm.feature, finding.llvm.unwrap_or_default());
                let Outcome::Passed(passed) = outcome else { continue };
                if finding.llvm_name.as_deref() != Some(passed.name) {
                    continue;
                }
                match edits.add(mapping, arm, |_| false) {
                    Ok(()) => summary.push(arm.to_string()),
                    Err(error) => {
                        let message = format!("`{arm}` was not written: {}", error.message);
                        notes.push(Diagnostic::warning(message).at(error.place.as_ref()));
                    }
                }
            }
        }
        if summary.is_empty() {
            return Ok(None);
        }
        let old = source.text.content.clone();
        let new = edits.apply()?.text.content.clone();
        Ok(Some(FileChange { path: self.root.join(LLVM_UTIL_FILE), old, new, summary }))
    }

    /// Returns this rustc as it will be once `change`, the result of [`Rustc::fix`], is written. It
    /// lets the fixed source be audited before any file has changed.
    pub fn after_fix(self, change: &FileChange) -> Result<Self> {
        let text = Text::new(change.path.display().to_string(), change.new.as_str());
        let llvm_util = RustSource::parse(text)?;
        let tables = Tables::read(&self.root, &require(&self.root, TABLES_FILE)?, &llvm_util)?;
        let in_code = in_code::read(&self.root, &llvm_util)?;
        Ok(Rustc { llvm_util, tables, in_code, ..self })
    }
}
