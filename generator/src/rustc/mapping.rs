//! Evaluates `to_llvm_features`: what rustc passes to one LLVM for one feature of one arch.
//! `patch` and `audit` both ask here, so they cannot disagree on what an arm does.

use std::ops::Range;

use syn::spanned::Spanned;

use super::llvm_features::{
    Answer, ArchArm, Dependency, NameArm, ToLlvmFeatures, is_for_any_name, names,
};
use super::source::RustSource;
use crate::support::diagnostic::Place;

/// The arms that the features of some archs go through, in order. The last takes every feature.
pub struct Mapping {
    /// The variants of `Arch` that the mapping is for.
    pub archs: Vec<String>,
    pub arms: Vec<Arm>,
}

pub struct Arm {
    /// The features that the arm's pattern names. `None` if it is for any name.
    pub names: Option<Vec<String>>,
    /// What the arm does. `None` if it could not be read: it then takes its names on every LLVM.
    pub meaning: Option<NameArm>,
    pub place: Place,
    /// The arm's bytes, with its comma.
    pub range: Range<usize>,
}

/// What rustc does with one feature, on one LLVM.
pub enum Outcome<'m> {
    Passed(Passed<'m>),
    Hidden {
        arm: &'m Arm,
        /// What rustc would pass without the arms that hide the feature.
        otherwise: Option<Passed<'m>>,
    },
    /// The arm that takes the feature could not be read.
    Unknown,
}

pub struct Passed<'m> {
    pub name: &'m str,
    pub dependencies: &'m [Dependency],
    /// The arm that says so.
    pub arm: &'m Arm,
}

impl<'m> Passed<'m> {
    /// The names that make up the feature: it is on when all of these are.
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
    /// The mappings of `archs`. Archs that take the same arm of the outer `match` share one.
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
        self.archs.iter().any(|own| own == arch)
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

    /// An arm that takes every feature and has no known answer. It also stands for a missing one.
    fn unread(node: &impl Spanned, source: &RustSource) -> Arm {
        Arm { names: None, meaning: None, place: source.place(node), range: source.range(node) }
    }

    /// Whether the arm's pattern spells out `feature`.
    pub fn names(&self, feature: &str) -> bool {
        self.names.iter().flatten().any(|name| name == feature)
    }

    /// Whether the arm answers for `feature` on that LLVM, if no earlier arm does.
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
