//! Simulates how LLVM computes the enabled features from a CPU and a list of `+feature` and
//! `-feature` flags, and records why each feature is enabled. It mirrors `getFeatures` in
//! `llvm/lib/MC/MCSubtargetInfo.cpp`.

use std::collections::{BTreeMap, VecDeque};

use crate::llvm::extract::target::Target;
use crate::support::graph::reachable;

/// The reason why a feature is enabled in a simulated LLVM subtarget.
#[derive(Clone, Copy)]
pub enum Source<'t> {
    Cpu,
    /// LLVM's C++ code enables the feature, for example because of the target triple.
    Triple,
    /// rustc passes the feature, because the Rust target's specification asks for it.
    Spec,
    ImpliedBy(&'t str),
}

pub struct Subtarget<'t> {
    pub target: &'t Target,
    pub cpu: &'t str,
    pub on: BTreeMap<&'t str, Source<'t>>,
    /// Maps each feature that was disabled as a side effect to the feature whose `-` flag caused
    /// that. For example, `-sse2` also disables `avx`, because `avx` implies `sse2`.
    pub cleared_by: BTreeMap<&'t str, &'t str>,
}

impl<'t> Subtarget<'t> {
    /// Creates a subtarget with the features of `cpu` enabled. Returns `None` if the LLVM back end
    /// `target` has no such CPU.
    pub fn new(target: &'t Target, cpu: &str) -> Option<Subtarget<'t>> {
        let (cpu, row) = target.processors.get_key_value(cpu)?;
        let mut new = Subtarget { target, cpu, on: BTreeMap::new(), cleared_by: BTreeMap::new() };
        new.turn_on(row.features.iter().chain(&row.tuning).map(String::as_str), Source::Cpu);
        Some(new)
    }

    /// Enables the features `names` and everything that they imply, and records `source` as the
    /// reason for `names`. A name that the back end does not have is ignored, as it is in LLVM.
    pub fn turn_on<'n>(&mut self, names: impl IntoIterator<Item = &'n str>, source: Source<'t>) {
        let mut waiting: VecDeque<_> = names.into_iter().map(|name| (name, source)).collect();
        // The search is breadth-first, so that the reason recorded for each feature is the most
        // direct one.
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
        let implying = |&other: &&'t str| {
            self.on.keys().copied().filter(move |feature| implies(feature, other))
        };
        for feature in reachable([name], implying) {
            self.on.remove(feature);
            if feature != name {
                self.cleared_by.insert(feature, name);
            }
        }
    }
}
