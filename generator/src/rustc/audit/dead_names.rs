//! Finds names that `to_llvm_features` passes for a feature, and that LLVM still lists but no longer
//! turns on for the CPUs with that feature.
//!
//! rustc sets `cfg(target_feature)` only if LLVM has all the names of the feature enabled. For
//! example, LLVM 22 still accepts `evex512`, but no CPU has it. A rustc that requires it for
//! `avx512f` would not set that cfg for any `-Ctarget-cpu`.

use itertools::Itertools;

use super::defaults::Subtarget;
use super::tables::RustcRow;
use crate::llvm::extract::target::Target;
use crate::rustc::mapping::Passed;

/// A name that rustc requires for the feature `row`, and that no CPU with that feature turns on.
pub struct DeadName<'t> {
    pub row: &'t RustcRow,
    pub passed: &'t Passed<'t>,
    pub name: String,
    /// One of the CPUs that have the feature.
    pub processor: &'t str,
}

/// `passed` holds each feature of one of rustc's tables, with the names that rustc passes for it to
/// the back end `target`.
pub fn dead_names<'t>(
    passed: &'t [(&'t RustcRow, Passed<'t>)],
    target: &'t Target,
) -> Vec<DeadName<'t>> {
    let cpus = target.processors.keys().filter_map(|cpu| Subtarget::new(target, cpu)).collect_vec();
    let mut found = Vec::new();
    for (row, passed) in passed {
        let names = passed.all_names().into_iter();
        // A name that LLVM does not even list is reported as missing.
        for name in names.filter(|name| *name != row.name && target.features.contains_key(name)) {
            // A CPU has the feature if LLVM turns it on under rustc's own name, or turns on another
            // of the names that together are the feature.
            let signs = passed.parts().chain([row.name.as_str()]).filter(|sign| *sign != name);
            let signs = signs.collect_vec();
            let has_feature =
                |cpu: &&Subtarget<'_>| signs.iter().any(|sign| cpu.on.contains_key(sign));
            let with_feature = cpus.iter().filter(has_feature).collect_vec();
            if let Some(first) = with_feature.first()
                && !with_feature.iter().any(|cpu| cpu.on.contains_key(name.as_str()))
            {
                found.push(DeadName { row, passed, name, processor: first.cpu });
            }
        }
    }
    found
}
