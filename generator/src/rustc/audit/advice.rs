//! The arm of `to_llvm_features` that mends a missing name, where the LLVMs that were read settle it.

use std::fmt;

use itertools::Itertools;

use crate::llvm::extract::target::Target;
use crate::rustc::arm_edits::NewArm;
use crate::support::diagnostic::list;

/// One target in each LLVM that is known, with that LLVM's major version. Oldest first.
pub type History<'l> = [(u16, &'l Target)];

/// Why any arm would be a guess.
pub enum Doubt {
    /// No LLVM has the name, so an arm could hide a typo.
    InNoLlvm,
    /// Only some tags of a major version have the name, and a guard cannot tell them apart.
    TagsDiffer,
    /// The feature may have been renamed, or split in two.
    SimilarName,
    /// The name is still a CPU's, and an llc does not tell what it is an alias of.
    MayBeAlias,
    /// The guard ends next to these major versions, which were not read.
    Unread(Vec<u16>),
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Doubt::InNoLlvm => f.write_str(
                "no LLVM that was read has the name, so it is misspelt, \
                 or another LLVM is needed to tell",
            ),
            Doubt::TagsDiffer => f.write_str("the LLVMs that differ have one major version"),
            Doubt::SimilarName => f.write_str("a similar name is only a hint"),
            Doubt::MayBeAlias => {
                f.write_str("it is still a CPU, and only a checkout tells what it is an alias of")
            }
            Doubt::Unread(majors) => {
                write!(f, "another LLVM is needed to tell, namely {}", list(majors))
            }
        }
    }
}

/// What a name is in one LLVM.
#[derive(Clone, Copy, PartialEq)]
enum Status<'l> {
    Feature,
    /// A CPU's alias, as sm_101 is of sm_110, where that CPU is a feature too.
    AliasOf(&'l str),
    OnlyCpu,
    Absent,
}

impl<'l> Status<'l> {
    fn of(name: &str, target: &'l Target) -> Status<'l> {
        if target.features.contains_key(name) {
            Status::Feature
        } else if let Some(real) = target.feature_behind_alias(name) {
            Status::AliasOf(real)
        } else if target.processors.contains_key(name) {
            Status::OnlyCpu
        } else {
            Status::Absent
        }
    }

    /// Of several tags of one major version, one that lacks the feature decides.
    fn in_major(name: &str, tags: &History<'l>) -> Status<'l> {
        let mut all = tags.iter().map(|(_, target)| Status::of(name, target));
        all.find(|status| *status != Status::Feature).unwrap_or(Status::Feature)
    }
}

/// The arm for rustc's `feature` in the run of majors around `major` that lack `name` in one way.
pub fn arm(
    feature: &str,
    name: &str,
    major: u16,
    history: &History<'_>,
    has_similar_name: impl Fn(&Target) -> bool,
) -> Result<NewArm, Doubt> {
    let by_major = history.chunk_by(|(a, _), (b, _)| a == b);
    let statuses = by_major.map(|tags| (tags[0].0, Status::in_major(name, tags))).collect_vec();
    if statuses.iter().all(|(_, status)| *status != Status::Feature) {
        let is_in_a_tag = history.iter().any(|(_, target)| target.features.contains_key(name));
        return Err(if is_in_a_tag { Doubt::TagsDiffer } else { Doubt::InNoLlvm });
    }
    let mut runs = statuses.chunk_by(|(_, a), (_, b)| a == b);
    let run = runs.find(|run| run.iter().any(|(own, _)| *own == major));
    let run = run.expect("the history has the audited LLVM");
    let (first, status) = run[0];
    let (last, _) = run[run.len() - 1];

    let mut in_run = history.iter().filter(|(own, _)| (first..=last).contains(own));
    let instead = match status {
        Status::AliasOf(real) => Some(real.to_owned()),
        Status::OnlyCpu => return Err(Doubt::MayBeAlias),
        _ if in_run.any(|(_, target)| has_similar_name(target)) => return Err(Doubt::SimilarName),
        _ => None,
    };
    let read = statuses.iter().map(|(major, _)| *major).collect_vec();
    let arm = NewArm {
        feature: feature.to_owned(),
        from: Some(first).filter(|first| read.first() != Some(first)),
        to: Some(last).filter(|last| read.last() != Some(last)),
        instead,
    };
    let unread = arm.unread_bounds(&read);
    if unread.is_empty() { Ok(arm) } else { Err(Doubt::Unread(unread)) }
}
