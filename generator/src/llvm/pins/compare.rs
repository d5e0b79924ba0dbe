//! Checks that newly gathered data about an LLVM release agrees with the data that is already
//! stored for the same tag. This is needed if the stored data was obtained by running llc or clang,
//! because then there are no hashes of source files to show that both describe the same release.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use crate::llvm::extract::Release;
use crate::runtime::Feature;
use crate::support::diagnostic::{Diagnostic, Result, list};

/// Fails if `new` contradicts `pinned`, the data that is already stored for the same LLVM release,
/// for example by having different features or a different minimum PTX version. Information that
/// only one of the two has, such as feature implications or the PTX versions that clang selects, is
/// not a contradiction.
pub fn check(pinned: &Release, new: &Release, notes: &mut Vec<Diagnostic>) -> Result<()> {
    let mut found: Vec<String> = Vec::new();
    let features = |release: &Release| release.features.keys().copied().collect();
    let aliases = |release: &Release| release.aliases.keys().copied().collect();
    compare_sets::<Feature>("features", &features(pinned), &features(new), &mut found);
    compare_sets("CPUs", &pinned.cpus, &new.cpus, &mut found);
    compare_sets("aliases", &aliases(pinned), &aliases(new), &mut found);
    compare_values("the target of the alias", &pinned.aliases, &new.aliases, &mut found);
    compare_values("the minimum PTX of", &pinned.minimums, &new.minimums, &mut found);
    compare_values("clang's PTX for CUDA", &pinned.clang.rows, &new.clang.rows, &mut found);
    if let (Some(old), Some(new)) = (pinned.too_old_ptx, new.too_old_ptx)
        && old != new
    {
        found.push(format!("too old a PTX version is {}, not {}", new.name(), old.name()));
    }

    let tag = &pinned.name;
    if !found.is_empty() {
        let message = format!("these facts contradict the pin of {tag}:\n{}", found.join("\n"));
        let help = "use that very release; if the pin itself is wrong, delete the tag's folder \
                    and vendor it again with `--vendor-dir vendor-td`";
        return Err(Diagnostic::error(message).help(help));
    }
    if !pinned.clang.rows.is_empty() && new.clang.rows.is_empty() {
        let message = format!("the old pin of {tag} had clang's choices, and the new one has none");
        notes.push(Diagnostic::warning(message).help("`vendor TAG --clang PATH` measures them"));
    }
    Ok(())
}

fn compare_sets<T: Ord + Display>(
    what: &str,
    pinned: &BTreeSet<T>,
    new: &BTreeSet<T>,
    found: &mut Vec<String>,
) {
    if !pinned.is_subset(new) {
        found.push(format!("{what} that only the pin has: {}", list(pinned.difference(new))));
    }
    if !new.is_subset(pinned) {
        found.push(format!("{what} that the pin lacks: {}", list(new.difference(pinned))));
    }
}

fn compare_values<K: Ord + Display, V: PartialEq + Display>(
    what: &str,
    pinned: &BTreeMap<K, V>,
    new: &BTreeMap<K, V>,
    found: &mut Vec<String>,
) {
    for (key, old) in pinned {
        if let Some(value) = new.get(key)
            && value != old
        {
            found.push(format!("{what} {key} is {value}, not {old}"));
        }
    }
}
