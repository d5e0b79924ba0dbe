//! Works out the match arm to add to rustc's `to_llvm_features` when some LLVM versions lack a
//! feature, such as `"sm_110" if major < 22 => None`. If the LLVM versions that were read do not
//! determine the arm, it says why and does not guess.

use std::fmt;

use itertools::Itertools;

use crate::llvm::extract::target::Target;
use crate::rustc::arm_edits::NewArm;
use crate::support::diagnostic::list;

/// The definitions of one LLVM back end, such as X86, in several LLVM releases. Each is paired with
/// the release's major version, and the oldest comes first.
pub type History<'l> = [(u16, &'l Target)];

/// The reason why no match arm for `to_llvm_features` can be proposed for a feature that LLVM
/// lacks.
pub enum Doubt {
    /// None of the LLVM releases has the feature. Its name may be misspelt, and an arm would hide
    /// that.
    InNoLlvm,
    /// Two releases with the same major version disagree on whether the feature exists. An arm can
    /// only test the major version.
    TagsDiffer,
    /// LLVM has a feature with a similar name, so the missing one may have been renamed or split.
    SimilarName,
    /// LLVM has a CPU of this name but no such feature. The CPU may be an alias of another, which
    /// the output of llc does not show.
    MayBeAlias,
    /// The arm's version condition depends on whether these LLVM major versions have the feature,
    /// and they were not read.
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

/// What one LLVM release defines under a given name: a feature, a CPU, an alias or nothing.
#[derive(Clone, Copy, PartialEq)]
enum Status<'l> {
    Feature,
    /// The name is an alias of the given CPU, which is also a feature. For example, `sm_101` is an
    /// alias of `sm_110`.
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

    /// Returns the status of `name` in one LLVM major version, whose releases are `tags`. It counts
    /// as a feature only if every one of those releases has it.
    fn in_major(name: &str, tags: &History<'l>) -> Status<'l> {
        let mut all = tags.iter().map(|(_, target)| Status::of(name, target));
        all.find(|status| *status != Status::Feature).unwrap_or(Status::Feature)
    }
}

/// Proposes a match arm for rustc's `feature`, which rustc passes as `name` and which LLVM version
/// `major` lacks. The arm also covers the adjacent versions in `history` in which `name` is
/// likewise absent, or is an alias of the same feature.
///
/// `has_similar_name` tells whether a release has a feature that may be `name` renamed. In that
/// case no arm is proposed.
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
    let run = runs.find(|run| run.iter().any(|(version, _)| *version == major));
    let run = run.expect("the history has the audited LLVM");
    let (first, status) = run[0];
    let (last, _) = run[run.len() - 1];

    let mut in_run = history.iter().filter(|(version, _)| (first..=last).contains(version));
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
