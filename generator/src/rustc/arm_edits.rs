//! Adds arms to `to_llvm_features`, for any arch, and removes them.

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::edits::Edits;
use super::llvm_features::{Answer, ArchArm, NameArm, ToLlvmFeatures, binds_major};
use super::mapping::{Arm, Mapping};
use super::source::RustSource;
use crate::support::diagnostic::Result;

/// An arm that hides a feature from some releases of LLVM, or passes them another name. It
/// displays as code, with its comma.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct NewArm {
    pub feature: String,
    /// The first major version that the arm is for; `None` from the oldest on.
    pub from: Option<u16>,
    /// The last major version; `None` up to the newest and beyond.
    pub to: Option<u16>,
    /// The name to pass to LLVM in the feature's place, if any.
    pub instead: Option<String>,
}

impl NewArm {
    /// Whether the arm's code uses the variable `major`.
    pub fn has_guard(&self) -> bool {
        self.from.is_some() || self.to.is_some()
    }

    /// The major versions just outside the guard that are not among `read`. Each makes its end of
    /// the guard a guess.
    pub fn unread_bounds(&self, read: &[u16]) -> Vec<u16> {
        let before = self.from.map(|from| from.saturating_sub(1));
        let after = self.to.map(|to| to.saturating_add(1));
        before.into_iter().chain(after).filter(|major| !read.contains(major)).collect()
    }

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

/// Every mapping and arm that is passed in must have been read from the same `source`.
pub struct ArmEdits<'s> {
    source: &'s RustSource,
    function: &'s ToLlvmFeatures<'s>,
    edits: Edits<'s>,
    /// The arms for archs that have no `match s` yet.
    new_matches: BTreeMap<Vec<String>, Vec<NewArm>>,
    /// Whether a new arm uses the variable `major`.
    needs_major: bool,
}

impl<'s> ArmEdits<'s> {
    pub fn new(source: &'s RustSource, function: &'s ToLlvmFeatures<'s>) -> ArmEdits<'s> {
        let edits = Edits::new(source);
        ArmEdits { source, function, edits, new_matches: BTreeMap::new(), needs_major: false }
    }

    /// Puts `new` above the first arm that names its feature, is for any name, or `sorts_later`.
    ///
    /// An error says why the arm has no place: it would change another arch too, say. Nothing is
    /// edited then, and other arms can still be added.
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

    /// The new file, parsed again. Nothing is written.
    pub fn apply(mut self) -> Result<RustSource> {
        for (archs, arms) in &self.new_matches {
            // rustc keeps the archs in alphabetical order, with `_` last.
            let is_later = |outer: &&ArchArm<'_>| outer.archs.is_empty() || outer.archs > *archs;
            if let Some(next) = self.function.arch_arms.iter().find(is_later) {
                let start = self.source.range(next.syntax).start;
                self.edits.insert_above(start, &arch_arm(archs, arms));
            }
        }
        // rustc drops the variable whenever no arm needs it.
        let statements = &self.function.function.block.stmts;
        if self.needs_major && !statements.iter().any(binds_major) {
            let start = self.source.range(&statements[0]).start;
            self.edits.insert_above(start, "let (major, _, _) = get_version();\n");
        }
        self.edits.apply()
    }
}

/// Whether the body of `outer` is `Some(LLVMFeature::new(s))`, with which a new `match s` ends too.
fn passes_every_name(outer: &ArchArm<'_>) -> bool {
    let meaning = NameArm::read(outer.syntax);
    meaning.is_some_and(|arm| arm.answer == Answer::SameName && arm.dependencies.is_empty())
}

/// The code of an arm of the outer `match`.
pub fn arch_arm(archs: &[impl fmt::Display], arms: &[NewArm]) -> String {
    let pattern = archs.iter().map(|arch| format!("Arch::{arch}")).join(" | ");
    let arms: String = arms.iter().map(|arm| format!("    {arm}\n")).collect();
    format!("{pattern} => match s {{\n{arms}    s => Some(LLVMFeature::new(s)),\n}},\n")
}
