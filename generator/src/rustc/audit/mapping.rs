//! What `to_llvm_features` passes to LLVM for each feature of one arch.

use std::path::Path;

use itertools::Itertools;
use quote::ToTokens;
use syn::Pat;

use super::{Finding, Kind, Line};
use crate::diagnostic::{Result, list};
use crate::rustc::llvm_features::{
    Answer, ArchArm, Dependency, NameArm, ToLlvmFeatures, names, spelt,
};
use crate::rustc::source::RustSource;

/// The arms of one `match s`, in order.
pub struct Mapping {
    /// The variants of `Arch` that it is for.
    pub archs: Vec<String>,
    arms: Vec<Arm>,
}

struct Arm {
    /// `None` if it is for any name.
    names: Option<Vec<String>>,
    /// `None` if it could not be read. Then it takes all of its names, on every LLVM.
    meaning: Option<NameArm>,
    line: Line,
}

/// What rustc does with one feature, on one LLVM.
pub enum Outcome<'m> {
    Passed(Passed<'m>),
    Hidden {
        gate: &'m Line,
        /// What it would pass without such gates.
        otherwise: Option<Passed<'m>>,
    },
    Unknown,
}

pub struct Passed<'m> {
    pub name: &'m str,
    pub dependencies: &'m [Dependency],
    /// The arm that says so.
    pub line: &'m Line,
}

impl<'m> Passed<'m> {
    pub fn all_names(&self) -> Vec<String> {
        let dependencies = self.dependencies.iter().map(|dependency| dependency.name.clone());
        itertools::chain([self.name.to_owned()], dependencies).collect()
    }

    /// The names that make up the feature: it is on when all of these are.
    pub fn parts(&self) -> impl Iterator<Item = &'m str> {
        let tied = self.dependencies.iter().filter(|dependency| dependency.is_tied);
        itertools::chain([self.name], tied.map(|dependency| dependency.name.as_str()))
    }
}

/// Refuses a function that does more than to get `major` and match on the arch.
pub fn read_function(source: &RustSource) -> Result<ToLlvmFeatures<'_>> {
    let read = ToLlvmFeatures::read(source)?;
    for statement in read.function.block.stmts.iter().dropping_back(1) {
        let code = spelt(statement);
        if !(code.starts_with("let(major,") && code.ends_with(")=get_version();")) {
            let message = "cannot read this statement of `to_llvm_features`";
            return Err(source.error(statement, message));
        }
    }
    Ok(read)
}

impl Mapping {
    /// Archs that take the same arm of the outer `match` share a mapping.
    pub fn for_archs(
        archs: &[&str],
        function: &ToLlvmFeatures<'_>,
        source: &RustSource,
        rust: &Path,
    ) -> Vec<Mapping> {
        let line = |node: &dyn ToTokens| Line::of(&source.place(&node), rust);
        let mut mappings = Vec::new();
        let mut left: Vec<String> = archs.iter().map(ToString::to_string).collect();
        for outer in &function.arch_arms {
            let is_taken = |arch: &mut String| outer.archs.is_empty() || outer.archs.contains(arch);
            let archs: Vec<String> = left.extract_if(.., is_taken).collect();
            if !archs.is_empty() {
                mappings.push(Mapping { archs, arms: arms_of(outer, line) });
            }
        }
        if !left.is_empty() {
            let arms = vec![Arm::absent(line(&function.function.sig.ident))];
            mappings.push(Mapping { archs: left, arms });
        }
        mappings
    }

    pub fn outcome<'m>(&'m self, feature: &'m str, major: u16) -> Outcome<'m> {
        let mut taken = self.arms.iter().filter(|arm| arm.takes(feature, major));
        let Some(first) = taken.next() else { return Outcome::Unknown };
        if first.hides() {
            let next = taken.find(|arm| !arm.hides());
            let otherwise = next.and_then(|arm| arm.passed(feature));
            return Outcome::Hidden { gate: &first.line, otherwise };
        }
        first.passed(feature).map_or(Outcome::Unknown, Outcome::Passed)
    }

    pub fn unread_arms(&self) -> impl Iterator<Item = Finding> {
        self.arms.iter().filter(|arm| arm.meaning.is_none()).map(Arm::not_understood)
    }
}

fn arms_of(outer: &ArchArm<'_>, line: impl Fn(&dyn ToTokens) -> Line) -> Vec<Arm> {
    let Some(by_name) = outer.by_name else {
        let meaning = NameArm::read(outer.syntax);
        return vec![Arm { names: None, meaning, line: line(outer.syntax) }];
    };
    let mut arms: Vec<Arm> = by_name.arms.iter().map(|arm| Arm::read(arm, line(arm))).collect();
    if !arms.iter().any(Arm::takes_everything) {
        arms.push(Arm::absent(line(outer.syntax)));
    }
    arms
}

impl Arm {
    fn read(arm: &syn::Arm, line: Line) -> Arm {
        let names = names(arm);
        let has_known_pattern = names.is_some() || is_for_any_name(&arm.pat);
        let meaning = if has_known_pattern { NameArm::read(arm) } else { None };
        Arm { names, meaning, line }
    }

    /// Stands for the last arm of a `match` that lacks one.
    fn absent(line: Line) -> Arm {
        Arm { names: None, meaning: None, line }
    }

    fn takes(&self, feature: &str, major: u16) -> bool {
        self.names.as_ref().is_none_or(|names| names.iter().any(|name| name == feature))
            && self.meaning.as_ref().is_none_or(|meaning| meaning.applies(feature, major))
    }

    fn takes_everything(&self) -> bool {
        self.names.is_none() && self.meaning.as_ref().is_none_or(|meaning| meaning.guard.is_none())
    }

    fn hides(&self) -> bool {
        self.meaning.as_ref().is_some_and(|meaning| meaning.answer == Answer::Hidden)
    }

    fn passed<'m>(&'m self, feature: &'m str) -> Option<Passed<'m>> {
        let meaning = self.meaning.as_ref()?;
        let name = match &meaning.answer {
            Answer::Hidden => return None,
            Answer::SameName => feature,
            Answer::Named(name) => name,
        };
        Some(Passed { name, dependencies: &meaning.dependencies, line: &self.line })
    }

    fn not_understood(&self) -> Finding {
        let unchecked = match &self.names {
            Some(names) => list(names.iter().map(|name| format!("`{name}`"))),
            None => "the features that no earlier arm takes".to_owned(),
        };
        let message =
            format!("cannot read this arm of `to_llvm_features`; not checked: {unchecked}");
        let finding = Finding::new(Kind::NotUnderstood, message, self.line.clone());
        match self.names.as_deref() {
            Some([only]) => finding.about(only),
            _ => finding,
        }
    }
}

fn is_for_any_name(pattern: &Pat) -> bool {
    match pattern {
        Pat::Guard(guarded) => is_for_any_name(&guarded.pat),
        _ => matches!(spelt(pattern).as_str(), "s" | "_"),
    }
}
