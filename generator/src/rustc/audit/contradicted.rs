//! The implications of rustc's that one of LLVM's own processors contradicts. rustc implies more
//! than LLVM on purpose, so only such a processor shows a mistake.

use std::collections::BTreeSet;

use super::tables::RustcRow;
use crate::llvm::extract::target::Target;
use crate::rustc::mapping::Passed;

/// `row` directly implies `other`, and `processor` has only the first.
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
