//! Adds and removes match arms in rustc's `to_llvm_features`, the function that translates the name
//! of a target feature into LLVM's name for it. This works for the features of any architecture.

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::edits::Edits;
use super::llvm_features::{Answer, ArchArm, NameArm, ToLlvmFeatures, binds_major};
use super::mapping::{Arm, Mapping};
use super::source::RustSource;
use crate::support::diagnostic::Result;

/// A match arm that is to be added to rustc's `to_llvm_features`. For a range of LLVM versions, it
/// either hides a feature from LLVM or passes another name in its place. It displays as Rust code,
/// such as `"sm_88" if major < 22 => None,`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct NewArm {
    pub feature: String,
    /// The oldest major version of LLVM that the arm applies to, or `None` if there is no lower
    /// bound.
    pub from: Option<u16>,
    /// The newest major version of LLVM that the arm applies to, or `None` if there is no upper
    /// bound.
    pub to: Option<u16>,
    /// The name that LLVM gets instead of `feature`. If this is `None`, LLVM gets no name at all.
    pub instead: Option<String>,
}

impl NewArm {
    /// Whether the arm has a condition on the LLVM version, such as `if major < 22`.
    pub fn has_guard(&self) -> bool {
        self.from.is_some() || self.to.is_some()
    }

    /// Returns the LLVM major versions that lie directly outside the arm's range and are not in
    /// `read`, the versions whose features we know. If there is one, that end of the range is only
    /// a guess: `if major < 22` cannot be trusted unless LLVM 22 was read.
    pub fn unread_bounds(&self, read: &[u16]) -> Vec<u16> {
        let before = self.from.map(|from| from.saturating_sub(1));
        let after = self.to.map(|to| to.saturating_add(1));
        before.into_iter().chain(after).filter(|major| !read.contains(major)).collect()
    }

    /// Whether both ends of the arm's version range are known to be right, because the LLVM major
    /// versions directly outside the range are in `read`, the versions whose features we know.
    pub fn is_bounded_by(&self, read: &[u16]) -> bool {
        self.unread_bounds(read).is_empty()
    }

    pub fn covers(&self, major: u16) -> bool {
        self.from.is_none_or(|from| from <= major) && self.to.is_none_or(|to| major <= to)
    }
}

impl fmt::Display for NewArm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.feature)?;
        match (self.from, self.to) {
            (None, None) => {}
            (None, Some(to)) => write!(f, " if major < {}", u32::from(to) + 1)?,
            (Some(from), None) => write!(f, " if major >= {from}")?,
            (Some(from), Some(to)) if from == to => write!(f, " if major == {from}")?,
            (Some(from), Some(to)) => write!(f, " if major >= {from} && major <= {to}")?,
        }
        match &self.instead {
            Some(other) => write!(f, " => Some(LLVMFeature::new({other:?})),"),
            None => write!(f, " => None,"),
        }
    }
}

impl Serialize for NewArm {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Collects additions and removals of arms in rustc's `to_llvm_features`, and applies them
/// together. The `Mapping` and `Arm` values that are given to its methods hold byte offsets, so
/// they must have been parsed from the same `source`.
pub struct ArmEdits<'s> {
    source: &'s RustSource,
    function: &'s ToLlvmFeatures<'s>,
    edits: Edits<'s>,
    /// The new arms for architectures that have no inner `match s` yet, so that one must be
    /// created. The key lists the variants of rustc's `Arch` that will share the new `match`.
    new_matches: BTreeMap<Vec<String>, Vec<NewArm>>,
    /// Whether a new arm tests `major`, the LLVM version, so the function must define that
    /// variable.
    needs_major: bool,
}

impl<'s> ArmEdits<'s> {
    pub fn new(source: &'s RustSource, function: &'s ToLlvmFeatures<'s>) -> ArmEdits<'s> {
        let edits = Edits::new(source);
        ArmEdits { source, function, edits, new_matches: BTreeMap::new(), needs_major: false }
    }

    /// Inserts the arm `new` into the `match s` that `mapping` was parsed from. It goes above the
    /// first arm that names the same feature, matches any name, or for which `sorts_later` returns
    /// true.
    ///
    /// Fails if there is no safe place for the arm, for example because the `match` also serves
    /// other architectures. Nothing is edited then, and other arms can still be added.
    pub fn add(
        &mut self,
        mapping: &Mapping,
        new: &NewArm,
        sorts_later: impl Fn(&Arm) -> bool,
    ) -> Result<()> {
        let mut outer_arms = self.function.arch_arms.iter();
        let Some(outer) = outer_arms.find(|outer| outer.takes(&mapping.archs[0])) else {
            let name = &self.function.function.sig.ident;
            return Err(self.source.error(name, "`to_llvm_features` has no arm for this arch"));
        };
        let refusal = |message: &str| Err(self.source.error(outer.syntax, message));
        if outer.archs.is_empty() && passes_every_name(outer) {
            let names_it = |other: &ArchArm<'_>| other.archs.iter().any(|arch| mapping.has(arch));
            if outer_arms.any(names_it) {
                return refusal("this arm comes before the arch's own, which is never reached");
            }
            self.new_matches.entry(mapping.archs.clone()).or_default().push(new.clone());
        } else {
            if outer.archs.is_empty() || !outer.archs.iter().all(|arch| mapping.has(arch)) {
                return refusal("this arm is for other archs too");
            }
            let is_later =
                |arm: &&Arm| arm.names.is_none() || arm.names(&new.feature) || sorts_later(arm);
            let whole = self.source.range(outer.syntax);
            let Some(next) = mapping.arms.iter().find(is_later).filter(|arm| arm.range != whole)
            else {
                return refusal("this arm is no `match s` with an arm for any name");
            };
            self.edits.insert_above(next.range.start, &format!("{new}\n"));
        }
        self.needs_major |= new.has_guard();
        Ok(())
    }

    pub fn remove(&mut self, arm: &Arm) {
        self.edits.remove(arm.range.clone());
    }

    /// Applies the edits and returns the resulting file, parsed. Nothing is written to disk.
    pub fn apply(mut self) -> Result<RustSource> {
        for (archs, arms) in &self.new_matches {
            // rustc sorts the arms of the outer `match` by architecture name, with `_` last.
            let is_later = |outer: &&ArchArm<'_>| outer.archs.is_empty() || outer.archs > *archs;
            if let Some(next) = self.function.arch_arms.iter().find(is_later) {
                let start = self.source.range(next.syntax).start;
                self.edits.insert_above(start, &arch_arm(archs, arms));
            }
        }
        // rustc's maintainers delete `let (major, _, _)` when no arm uses it, so it may be absent.
        let statements = &self.function.function.block.stmts;
        if self.needs_major && !statements.iter().any(binds_major) {
            let start = self.source.range(&statements[0]).start;
            self.edits.insert_above(start, "let (major, _, _) = get_version();\n");
        }
        self.edits.apply()
    }
}

/// Whether the arm `outer` passes every feature name to LLVM unchanged, that is, its body is
/// `Some(LLVMFeature::new(s))`. An architecture can be split off from such an arm without changing
/// the result for its other features.
fn passes_every_name(outer: &ArchArm<'_>) -> bool {
    let meaning = NameArm::read(outer.syntax);
    meaning.is_some_and(|arm| arm.answer == Answer::SameName && arm.dependencies.is_empty())
}

/// Returns the code `Arch::A | Arch::B => match s { ... },` for `to_llvm_features`. The inner
/// `match` has the given `arms`, and then one that passes any other feature name on unchanged.
pub fn arch_arm(archs: &[impl fmt::Display], arms: &[NewArm]) -> String {
    let pattern = archs.iter().map(|arch| format!("Arch::{arch}")).join(" | ");
    let arms: String = arms.iter().map(|arm| format!("    {arm}\n")).collect();
    format!("{pattern} => match s {{\n{arms}    s => Some(LLVMFeature::new(s)),\n}},\n")
}
