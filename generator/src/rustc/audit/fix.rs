//! llvm_util.rs with the arms that need no guess.

use itertools::Itertools;

use super::{Finding, Rustc};
use crate::rustc::LLVM_UTIL_FILE;
use crate::rustc::arm_edits::ArmEdits;
use crate::rustc::llvm_features::ToLlvmFeatures;
use crate::rustc::mapping::Outcome;
use crate::rustc::patch::FileChange;
use crate::support::diagnostic::{Diagnostic, Result};

impl Rustc<'_> {
    /// The file with the arms of `findings`, which its summary lists. `None` if there are none.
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
            let own = findings.iter().filter(|finding| finding.table.as_ref() == Some(&table.name));
            let arms = own.filter_map(|finding| Some((finding.arm.as_ref()?, finding)));
            let arms = arms.unique_by(|(arm, _)| *arm).collect_vec();
            for (mapping, (arm, finding)) in table.mappings.iter().cartesian_product(arms) {
                // Another arch of the same table may have an arm already.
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
}
