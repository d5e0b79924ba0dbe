//! Evaluates rustc's `to_llvm_features` without running it: given an architecture, a feature and an
//! LLVM version, it tells which names rustc passes to LLVM. The commands `patch` and `audit` both
//! use this module, so they cannot disagree about what an arm does.

use std::ops::Range;

use syn::spanned::Spanned;

use super::llvm_features::{
    Answer, ArchArm, Dependency, NameArm, ToLlvmFeatures, is_for_any_name, names,
};
use super::source::RustSource;
use crate::support::diagnostic::Place;

/// The part of rustc's `to_llvm_features` that handles one group of architectures: the arms that a
/// feature name is matched against, in source order. There is always an arm that matches every
/// name.
pub struct Mapping {
    /// The names of the variants of rustc's `enum Arch` that share these arms.
    pub archs: Vec<String>,
    pub arms: Vec<Arm>,
}

/// A match arm of rustc's `to_llvm_features` that handles some feature names.
pub struct Arm {
    /// The feature names in the arm's pattern, or `None` if the pattern matches any name.
    pub names: Option<Vec<String>>,
    /// The arm's guard and result, or `None` if they could not be parsed. An arm that could not be
    /// parsed is assumed to apply with every LLVM version.
    pub meaning: Option<NameArm>,
    pub place: Place,
    /// The byte range of the arm in its file, including the comma after it.
    pub range: Range<usize>,
}

/// The result of rustc's `to_llvm_features` for one feature and one LLVM version.
pub enum Outcome<'m> {
    Passed(Passed<'m>),
    /// `arm` returns `None`, so rustc passes nothing to LLVM for the feature.
    Hidden {
        arm: &'m Arm,
        /// What rustc would pass to LLVM if the arms that return `None` were deleted, if that is
        /// known.
        otherwise: Option<Passed<'m>>,
    },
    /// The result is unknown, because the arm that matches the feature could not be parsed.
    Unknown,
}

/// The LLVM features that rustc passes to LLVM for one Rust target feature.
pub struct Passed<'m> {
    pub name: &'m str,
    pub dependencies: &'m [Dependency],
    /// The arm of `to_llvm_features` that returns these names.
    pub arm: &'m Arm,
}

impl<'m> Passed<'m> {
    /// Returns the LLVM features that together are equivalent to the Rust feature: the main name,
    /// and each dependency that rustc both enables and disables with it.
    pub fn parts(&self) -> impl Iterator<Item = &'m str> {
        let tied = self.dependencies.iter().filter(|dependency| dependency.is_tied);
        itertools::chain([self.name], tied.map(|dependency| dependency.name.as_str()))
    }

    pub fn all_names(&self) -> Vec<String> {
        let dependencies = self.dependencies.iter().map(|dependency| dependency.name.clone());
        itertools::chain([self.name.to_owned()], dependencies).collect()
    }
}

impl Mapping {
    /// Returns the mappings for `archs`, which are names of variants of rustc's `enum Arch`.
    /// Architectures that are handled by the same arm of the outer `match` share one mapping.
    pub fn for_archs(
        archs: &[&str],
        function: &ToLlvmFeatures<'_>,
        source: &RustSource,
    ) -> Vec<Mapping> {
        let mut mappings = Vec::new();
        let mut left: Vec<String> = archs.iter().map(ToString::to_string).collect();
        for outer in &function.arch_arms {
            let archs: Vec<String> = left.extract_if(.., |arch| outer.takes(arch)).collect();
            if !archs.is_empty() {
                mappings.push(Mapping { archs, arms: arms_of(outer, source) });
            }
        }
        if !left.is_empty() {
            let arms = vec![Arm::unread(&function.function.sig.ident, source)];
            mappings.push(Mapping { archs: left, arms });
        }
        mappings
    }

    pub fn has(&self, arch: &str) -> bool {
        self.archs.iter().any(|listed| listed == arch)
    }

    pub fn outcome<'m>(&'m self, feature: &'m str, major: u16) -> Outcome<'m> {
        let mut takers = self.arms.iter().filter(|arm| arm.takes(feature, major));
        let Some(first) = takers.next() else { return Outcome::Unknown };
        if first.hides() {
            let next = takers.find(|arm| !arm.hides());
            let otherwise = next.and_then(|arm| arm.passed(feature));
            return Outcome::Hidden { arm: first, otherwise };
        }
        first.passed(feature).map_or(Outcome::Unknown, Outcome::Passed)
    }

    pub fn unread_arms(&self) -> impl Iterator<Item = &Arm> {
        self.arms.iter().filter(|arm| arm.meaning.is_none())
    }
}

fn arms_of(outer: &ArchArm<'_>, source: &RustSource) -> Vec<Arm> {
    let Some(by_name) = outer.by_name else {
        let meaning = NameArm::read(outer.syntax);
        return vec![Arm { meaning, ..Arm::unread(outer.syntax, source) }];
    };
    let mut arms: Vec<Arm> = by_name.arms.iter().map(|arm| Arm::read(arm, source)).collect();
    if !arms.iter().any(Arm::takes_everything) {
        arms.push(Arm::unread(outer.syntax, source));
    }
    arms
}

impl Arm {
    fn read(syntax: &syn::Arm, source: &RustSource) -> Arm {
        let names = names(syntax);
        let has_known_pattern = names.is_some() || is_for_any_name(&syntax.pat);
        let meaning = if has_known_pattern { NameArm::read(syntax) } else { None };
        Arm { names, meaning, ..Arm::unread(syntax, source) }
    }

    /// Returns a placeholder arm, located at `node`, that matches every feature and whose result is
    /// unknown. It is used for code that we cannot parse, and where a catch-all arm is missing.
    fn unread(node: &impl Spanned, source: &RustSource) -> Arm {
        Arm { names: None, meaning: None, place: source.place(node), range: source.range(node) }
    }

    /// Whether the arm's pattern has `feature` as a string literal. A catch-all pattern does not
    /// count.
    pub fn names(&self, feature: &str) -> bool {
        self.names.iter().flatten().any(|name| name == feature)
    }

    /// Whether the arm's pattern and guard both match `feature` with LLVM version `major`. Earlier
    /// arms, which might match first, are not considered.
    pub fn takes(&self, feature: &str, major: u16) -> bool {
        let matches = self.names.is_none() || self.names(feature);
        matches && self.meaning.as_ref().is_none_or(|meaning| meaning.applies(feature, major))
    }

    fn takes_everything(&self) -> bool {
        self.names.is_none() && self.meaning.as_ref().is_none_or(|meaning| meaning.guard.is_none())
    }

    pub fn hides(&self) -> bool {
        self.meaning.as_ref().is_some_and(|meaning| meaning.answer == Answer::Hidden)
    }

    fn passed<'m>(&'m self, feature: &'m str) -> Option<Passed<'m>> {
        let meaning = self.meaning.as_ref()?;
        let name = match &meaning.answer {
            Answer::Hidden => return None,
            Answer::SameName => feature,
            Answer::Named(name) => name,
        };
        Some(Passed { name, dependencies: &meaning.dependencies, arm: self })
    }
}
