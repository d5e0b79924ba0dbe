//! What changed in any LLVM target between two checkouts.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use crate::llvm::extract::target::Target;

/// The changes of all targets. The fields are the keys of `diff --target all --json`.
#[derive(Serialize)]
pub struct AllTargetChanges {
    pub targets_added: Vec<String>,
    pub targets_removed: Vec<String>,
    /// The changes of each target that both sides have.
    pub targets: Vec<TargetChanges>,
}

/// The changes of one target. The fields are the keys of `diff --target --json`.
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

/// A feature or processor whose own list of features changed what it turns on. A feature or
/// processor that only inherits a change does not count, so that each change shows once.
#[derive(Serialize)]
pub struct Relisted {
    pub name: String,
    /// The features that are now in its list, and that it did not turn on before.
    pub gained: Vec<String>,
    /// The features that were in its list, and that it does not turn on now.
    pub lost: Vec<String>,
}

/// The features or the processors of one side, each with the features that it lists.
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

    /// The features that `name` lists on this side, and does not turn on on the `other` side.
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
