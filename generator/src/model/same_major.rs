//! Warns when two LLVM releases with the same major version, such as 21.1.0 and 21.1.8, have
//! different NVPTX features. The generated tables identify LLVM by major version only, so they
//! cannot express such a difference.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::llvm::extract::Release;
use crate::runtime::Feature;
use crate::support::diagnostic::{Diagnostic, list};

/// Adds a warning to `notes` for each LLVM major version whose releases do not all have the same
/// features. `releases` must be sorted by version.
pub fn warn_of_differences(releases: &[Release], notes: &mut Vec<Diagnostic>) {
    let by_major = releases.iter().chunk_by(|release| release.tag.map(|tag| tag.major));
    for (major, group) in &by_major {
        let Some(major) = major else { continue };
        let gaps = gaps(&group.collect_vec());
        if !gaps.is_empty() {
            let message = format!(
                "the tags of LLVM {major} differ: {}. \
                 Every table and answer counts LLVM {major} as having what any of them has",
                gaps.join("; ")
            );
            let help = "for one tag's own answers, pin no other tag of its major version";
            notes.push(Diagnostic::warning(message).help(help));
        }
    }
}

/// Describes the features that each of `releases` lacks but another of them has. Returns a phrase
/// of the form "RELEASE lacks sm_88, ptx90" for each release that lacks any.
fn gaps(releases: &[&Release]) -> Vec<String> {
    let mut all: BTreeSet<Feature> = BTreeSet::new();
    for release in releases {
        all.extend(release.features.keys());
        all.extend(release.aliases.keys().copied().map(Feature::Arch));
    }
    let mut gaps = Vec::new();
    for release in releases {
        let lacking = list(all.iter().filter(|feature| !release.has(**feature)));
        if !lacking.is_empty() {
            gaps.push(format!("{} lacks {lacking}", release.name));
        }
    }
    gaps
}
