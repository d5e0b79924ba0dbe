//! Works out the arms that rustc's `to_llvm_features` needs for NVPTX. rustc can be built with
//! several versions of LLVM, so a feature needs an arm if one of them lacks it or has renamed it.

use super::arm_edits::NewArm;
use crate::model::Model;
use crate::runtime::Feature;
use crate::support::diagnostic::{Diagnostic, list};

/// Returns the major versions of LLVM that rustc supports and whose NVPTX features we have read, in
/// ascending order.
pub fn known_majors(model: &Model) -> &'static [u16] {
    let majors = model.table.llvm;
    &majors[majors.partition_point(|major| *major < model.settings.oldest_llvm)..]
}

/// Returns the major versions of LLVM that rustc supports but whose features we have not read. Only
/// versions up to the newest one that was read are listed.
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

/// Returns the name under which LLVM `major` knows `feature`. That is the feature itself or, if
/// this LLVM made the arch an alias, the arch that it stands for. Returns `None` if this LLVM lacks
/// the feature or was not read. If several releases of that major version were read, the newest
/// decides.
pub fn name_in(model: &Model, feature: Feature, major: u16) -> Option<Feature> {
    let mut releases = model.releases.iter();
    let release = releases.rfind(|release| release.tag.is_some_and(|tag| tag.major == major))?;
    if release.features.contains_key(&feature) {
        return Some(feature);
    }
    release.aliases.get(&feature.arch()?).copied().map(Feature::Arch)
}

/// Returns the arms that `to_llvm_features` needs for `feature`. There is one for each range of
/// consecutive LLVM versions that lack the feature, or that know it by the same other name. For
/// sm_88, which LLVM 22 added, the result is `"sm_88" if major < 22 => None`.
pub fn gates(model: &Model, feature: Feature) -> Vec<NewArm> {
    let majors = known_majors(model);
    let name = |major: u16| name_in(model, feature, major);
    // An LLVM source tree of unknown version is assumed to be newer than every tagged release. If
    // it has the feature, the last arm needs an upper bound.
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
        // If a feature is added later, we assume that all older LLVM versions lack it too, so its
        // arm needs no lower bound. A rename is only assumed for the versions that were read.
        let is_from_oldest =
            run[0] == model.settings.oldest_llvm || (instead.is_none() && !is_last);
        let from = if is_first && is_from_oldest { None } else { run.first().copied() };
        let to = if is_last { None } else { run.last().copied() };
        let instead = instead.map(|other| other.to_string());
        gates.push(NewArm { feature: feature.to_string(), from, to, instead });
    }
    gates
}
