//! Prints the changes to `cfg(target_feature)`. Losses come first, because they can break code.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use super::{CfgChanges, Group};
use crate::llvm::extract::same_kind;
use crate::runtime::{Feature, Suffix};
use crate::support::diagnostic::list;

/// The smallest number of consecutive features that is printed as a range instead of a list.
const SHORTEST_RANGE: usize = 4;

impl Display for CfgChanges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_unknown {
            // A list that silently lacks a loss would be worse than none.
            return writeln!(
                f,
                "How `cfg(target_feature)` changes is unknown, as some of the code that decides \
                 it could not be read."
            );
        }
        self.write_section(f, &self.lost, "lose")?;
        self.write_section(f, &self.gained, "gain")?;
        if self.is_ptx_unknown {
            writeln!(f, "This leaves out `ptx*`, as the map of minimum PTX could not be read.")?;
        }
        Ok(())
    }
}

impl CfgChanges {
    fn write_section(&self, f: &mut impl fmt::Write, groups: &[Group], verb: &str) -> fmt::Result {
        if groups.is_empty() {
            return writeln!(f, "No CPU {verb}s a `cfg(target_feature)`.");
        }
        writeln!(f, "CPUs that {verb} a `cfg(target_feature)`:")?;
        for Group { cpus, features, only_with } in groups {
            let ending = if cpus.len() == 1 { "s" } else { "" };
            write!(f, "  {} {verb}{ending} {}", list(cpus), ranges(features, &self.all_features))?;
            if !only_with.is_empty() {
                write!(f, " (with LLVM {})", list(only_with))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

/// Formats the sorted `features` as in "sm_70 to sm_90, sm_90a, ptx70 to ptx78".
///
/// A range stands for every PTX version, or every arch without a suffix, that `all` has between its
/// two ends. An arch with the suffix `a` or `f` is never part of a range.
fn ranges(features: &[Feature], all: &BTreeSet<Feature>) -> String {
    let has_suffix =
        |feature: &Feature| feature.arch().is_some_and(|arch| arch.suffix != Suffix::Plain);
    let are_adjacent = |lower: &Feature, upper: &Feature| {
        let span = all.range(lower..=upper).filter(|feature| !has_suffix(feature));
        same_kind(*lower, *upper) && span.count() == 2
    };
    let plain: Vec<Feature> = features.iter().copied().filter(|name| !has_suffix(name)).collect();

    // Each part of the text is stored with its first feature, by which the parts are sorted.
    let mut parts: Vec<(Feature, String)> = Vec::new();
    let mut singles: Vec<Feature> = features.iter().copied().filter(has_suffix).collect();
    for run in plain.chunk_by(are_adjacent) {
        match run {
            [first, .., last] if run.len() >= SHORTEST_RANGE => {
                parts.push((*first, format!("{first} to {last}")));
            }
            _ => singles.extend(run),
        }
    }
    parts.extend(singles.into_iter().map(|feature| (feature, feature.to_string())));
    parts.sort();
    list(parts.into_iter().map(|(_, text)| text))
}
