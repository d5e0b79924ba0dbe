//! Finds cases where rustc says that feature A implies feature B, but LLVM defines a processor that
//! has A without B. rustc deliberately has more implications than LLVM, so an extra one is reported
//! only if such a processor exists.

use std::collections::BTreeSet;

use super::tables::RustcRow;
use crate::llvm::extract::target::Target;
use crate::rustc::mapping::Passed;

/// A disagreement between rustc and LLVM. In rustc, the feature `row` directly implies the feature
/// `other`, but LLVM's CPU `processor` has `row` without `other`.
pub struct Contradiction<'t> {
    pub row: &'t RustcRow,
    pub other: &'t str,
    pub processor: &'t str,
}

pub fn contradictions<'t>(
    passed: &[(&'t RustcRow, Passed<'t>)],
    target: &'t Target,
) -> Vec<Contradiction<'t>> {
    let processors = target.processors.iter();
    let processors: Vec<(&String, BTreeSet<&str>)> =
        processors.map(|(name, row)| (name, target.turned_on(&row.features))).collect();
    let mut found = Vec::new();
    for (row, names) in passed {
        for (other, other_names) in
            passed.iter().filter(|(other, _)| row.implies.contains(&other.name))
        {
            if !other_names.parts().all(|part| target.features.contains_key(part)) {
                continue;
            }
            let contradicts = |(_, has): &&(&String, BTreeSet<&str>)| {
                names.parts().all(|part| has.contains(part))
                    && !other_names.parts().all(|part| has.contains(part))
            };
            if let Some((processor, _)) = processors.iter().find(contradicts) {
                found.push(Contradiction { row, other: &other.name, processor });
            }
        }
    }
    found
}
