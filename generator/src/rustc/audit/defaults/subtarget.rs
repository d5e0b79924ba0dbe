//! The features that LLVM ends up with for a CPU and some `+` and `-` flags, and why each is on.
//! It follows `getFeatures` in llvm/lib/MC/MCSubtargetInfo.cpp.

use std::collections::{BTreeMap, VecDeque};

use crate::llvm::extract::target::Target;
use crate::support::graph::reachable;

/// What turned a feature on.
#[derive(Clone, Copy)]
pub enum Source<'t> {
    Cpu,
    /// A flag that LLVM's C++ adds.
    Triple,
    /// A flag that rustc passes.
    Spec,
    ImpliedBy(&'t str),
}

pub struct Subtarget<'t> {
    pub target: &'t Target,
    pub cpu: &'t str,
    pub on: BTreeMap<&'t str, Source<'t>>,
    /// Each feature that was on until a flag turned off one that it implies, with that other one.
    pub cleared_by: BTreeMap<&'t str, &'t str>,
}

impl<'t> Subtarget<'t> {
    /// `None` if the target has no such CPU.
    pub fn new(target: &'t Target, cpu: &str) -> Option<Subtarget<'t>> {
        let (cpu, row) = target.processors.get_key_value(cpu)?;
        let mut new = Subtarget { target, cpu, on: BTreeMap::new(), cleared_by: BTreeMap::new() };
        new.turn_on(row.features.iter().chain(&row.tuning).map(String::as_str), Source::Cpu);
        Some(new)
    }

    /// Turns on `names` and all that they imply. A name that the target lacks is ignored.
    pub fn turn_on<'n>(&mut self, names: impl IntoIterator<Item = &'n str>, source: Source<'t>) {
        let mut waiting: VecDeque<_> = names.into_iter().map(|name| (name, source)).collect();
        // Breadth first, so that each feature gets its most direct source.
        while let Some((name, source)) = waiting.pop_front() {
            let Some(row) = self.target.features.get(name) else { continue };
            if !self.on.contains_key(name) {
                self.on.insert(&row.name, source);
                let implied = row.implies.iter().map(String::as_str);
                waiting.extend(implied.map(|other| (other, Source::ImpliedBy(&row.name))));
            }
        }
    }

    /// Turns off `name` and every feature that implies it.
    pub fn turn_off(&mut self, name: &str) {
        let Some((&name, _)) = self.on.get_key_value(name) else { return };
        let implies = |feature: &str, other: &str| {
            self.target.features[feature].implies.iter().any(|implied| implied == other)
        };
        let implying =
            |&other: &&'t str| self.on.keys().copied().filter(move |own| implies(own, other));
        for feature in reachable([name], implying) {
            self.on.remove(feature);
            if feature != name {
                self.cleared_by.insert(feature, name);
            }
        }
    }
}
