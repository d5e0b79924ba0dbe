//! Computes how the features and processors of any LLVM target, such as X86 or AArch64, differ
//! between two LLVM checkouts.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use crate::llvm::extract::target::Target;

/// The differences in all targets between two LLVM checkouts. The field names are the JSON keys in
/// the output of `diff --target all --json`.
#[derive(Serialize)]
pub struct AllTargetChanges {
    pub targets_added: Vec<String>,
    pub targets_removed: Vec<String>,
    /// The differences in each target that exists in both LLVM checkouts.
    pub targets: Vec<TargetChanges>,
}

/// The differences in one target, such as X86, between two LLVM checkouts. The field names are the
/// JSON keys in the output of `diff --target NAME --json`.
#[derive(Serialize)]
pub struct TargetChanges {
    pub target: String,
    pub features_added: Vec<String>,
    pub features_removed: Vec<String>,
    pub implications_changed: Vec<Relisted>,
    pub processors_added: Vec<String>,
    pub processors_removed: Vec<String>,
    pub processors_changed: Vec<Relisted>,
}

/// A feature or processor that enables different features in the new LLVM because its definition
/// lists different features. One that changes only indirectly, through a feature that it lists, is
/// not included. This way each change is reported once, where it was made.
#[derive(Serialize)]
pub struct Relisted {
    pub name: String,
    /// The features that the new definition lists directly, and that the old definition did not
    /// enable either directly or indirectly.
    pub gained: Vec<String>,
    /// The features that the old definition listed directly, and that the new definition does not
    /// enable either directly or indirectly.
    pub lost: Vec<String>,
}

/// Either all features or all processors of a target in one of the two compared LLVM checkouts.
/// Each is mapped to the features that its definition lists directly.
struct Side<'t> {
    target: &'t Target,
    lists: BTreeMap<&'t String, &'t Vec<String>>,
}

impl TargetChanges {
    pub fn between(target: &str, old: &Target, new: &Target) -> TargetChanges {
        let old_features = Side::features(old);
        let new_features = Side::features(new);
        let old_processors = Side::processors(old);
        let new_processors = Side::processors(new);
        TargetChanges {
            target: target.to_owned(),
            features_added: new_features.names_not_in(&old_features),
            features_removed: old_features.names_not_in(&new_features),
            implications_changed: relisted(&old_features, &new_features),
            processors_added: new_processors.names_not_in(&old_processors),
            processors_removed: old_processors.names_not_in(&new_processors),
            processors_changed: relisted(&old_processors, &new_processors),
        }
    }
}

impl<'t> Side<'t> {
    fn features(target: &'t Target) -> Side<'t> {
        let lists = target.features.iter().map(|(name, feature)| (name, &feature.implies));
        Side { target, lists: lists.collect() }
    }

    fn processors(target: &'t Target) -> Side<'t> {
        let lists = target.processors.iter().map(|(name, processor)| (name, &processor.features));
        Side { target, lists: lists.collect() }
    }

    fn names_not_in(&self, other: &Side<'_>) -> Vec<String> {
        let names = self.lists.keys().copied();
        names.filter(|name| !other.lists.contains_key(name)).cloned().collect()
    }

    /// Returns the features that the feature or processor `name` lists directly in this LLVM
    /// checkout, but does not enable, even indirectly, in the `other` checkout.
    fn listed_beyond(&self, other: &Side<'_>, name: &String) -> Vec<String> {
        let turned_on = other.target.turned_on(other.lists[name]);
        let beyond = self.lists[name].iter().filter(|listed| !turned_on.contains(listed.as_str()));
        beyond.sorted().dedup().cloned().collect()
    }
}

fn relisted(old: &Side<'_>, new: &Side<'_>) -> Vec<Relisted> {
    let mut changes = Vec::new();
    for &name in old.lists.keys().filter(|name| new.lists.contains_key(*name)) {
        let gained = new.listed_beyond(old, name);
        let lost = old.listed_beyond(new, name);
        if !gained.is_empty() || !lost.is_empty() {
            changes.push(Relisted { name: name.clone(), gained, lost });
        }
    }
    changes
}
