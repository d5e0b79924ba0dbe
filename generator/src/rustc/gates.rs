//! The arms that `to_llvm_features` needs for features that a supported LLVM lacks or has renamed.

use super::arm_edits::NewArm;
use crate::model::Model;
use crate::runtime::Feature;
use crate::support::diagnostic::{Diagnostic, list};

/// The major versions that rustc supports and that were read.
pub fn known_majors(model: &Model) -> &'static [u16] {
    let majors = model.table.llvm;
    &majors[majors.partition_point(|major| *major < model.settings.oldest_llvm)..]
}

/// The LLVM majors that rustc supports and that we did not read, below the newest that we did.
pub fn unknown_majors(model: &Model) -> Vec<u16> {
    let oldest = model.settings.oldest_llvm;
    let known = known_majors(model);
    let newest = known.last().copied().unwrap_or(oldest);
    (oldest..=newest).filter(|major| !known.contains(major)).collect()
}

pub fn warning_of_unknown_llvm(model: &Model) -> Option<Diagnostic> {
    let unknown = list(unknown_majors(model));
    if unknown.is_empty() {
        return None;
    }
    let oldest = model.settings.oldest_llvm;
    let message =
        format!("what LLVM {unknown} lacks is unknown, so `to_llvm_features` may lack arms");
    let help = format!("rustc supports LLVM {oldest} and newer (`oldest_llvm`); pin a tag of each");
    Some(Diagnostic::warning(message).help(help))
}

/// What to pass to that LLVM for `feature`: itself, the arch that it is an alias of, or nothing.
/// Where a major version has several tags, the newest decides.
pub fn name_in(model: &Model, feature: Feature, major: u16) -> Option<Feature> {
    let mut releases = model.releases.iter();
    let release = releases.rfind(|release| release.tag.is_some_and(|tag| tag.major == major))?;
    if release.features.contains_key(&feature) {
        return Some(feature);
    }
    release.aliases.get(&feature.arch()?).copied().map(Feature::Arch)
}

/// The arms for `feature`: one for each run of releases that lack it, or have one other name for it.
pub fn gates(model: &Model, feature: Feature) -> Vec<NewArm> {
    let majors = known_majors(model);
    let name = |major: u16| name_in(model, feature, major);
    // A checkout of unknown version is taken to be newer than the tags, so it ends the last run.
    let mut untagged = model.releases.iter().filter(|release| release.tag.is_none());
    let comes_later = untagged.any(|release| release.features.contains_key(&feature));

    let mut gates: Vec<NewArm> = Vec::new();
    for run in majors.chunk_by(|a, b| name(*a) == name(*b)) {
        let instead = name(run[0]);
        if instead == Some(feature) {
            continue;
        }
        let is_first = run.first() == majors.first();
        let is_last = run.last() == majors.last() && !comes_later;
        // What an LLVM lacks, an older one lacks too. A rename holds only for the LLVMs that we read.
        let is_from_oldest =
            run[0] == model.settings.oldest_llvm || (instead.is_none() && !is_last);
        let from = if is_first && is_from_oldest { None } else { run.first().copied() };
        let to = if is_last { None } else { run.last().copied() };
        let instead = instead.map(|other| other.to_string());
        gates.push(NewArm { feature: feature.to_string(), from, to, instead });
    }
    gates
}
