//! Brings a table up to date with the model. `regen` does so to an empty one, and `patch` to rustc's.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::rows;
use super::stability::{GuardConst, StabilityEnum};
use super::table::{NvptxRow, NvptxTable, Role};
use crate::llvm::extract::{feature_named, same_kind};
use crate::model::settings::BelowBaseline;
use crate::model::{Edges, Model};
use crate::runtime::Feature;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::graph::reachable;

/// Which settings a flag gave. Only such a setting overrules what an existing row says.
#[derive(Clone, Copy, Default)]
pub struct Asked {
    pub baseline: bool,
    pub stability: bool,
}

/// What an update did, in the table's order.
#[derive(Default)]
pub struct Changes {
    pub added: Vec<Feature>,
    pub removed: Vec<Feature>,
    /// The comments that went with the removed rows.
    pub removed_comments: Vec<String>,
    /// The rows that have another stability now.
    pub restabilised: Vec<String>,
    pub edges: Vec<EdgeChange>,
}

/// How the implications of a row that was there before have changed.
pub struct EdgeChange {
    pub row: String,
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        let same_rows = self.added.is_empty() && self.removed.is_empty();
        same_rows && self.restabilised.is_empty() && self.edges.is_empty()
    }

    fn note_difference(&mut self, old: &NvptxRow, new: &NvptxRow) {
        let only_in = |these: &NvptxRow, those: &NvptxRow| -> Vec<String> {
            these.implies.iter().filter(|name| !those.implies.contains(name)).cloned().collect()
        };
        if old.stability != new.stability {
            self.restabilised.push(old.name.clone());
        }
        if old.implies != new.implies {
            let added = only_in(new, old);
            let removed = only_in(old, new);
            self.edges.push(EdgeChange { row: old.name.clone(), added, removed });
        }
    }
}

pub fn update(
    table: &mut NvptxTable,
    model: &Model,
    stabilities: &StabilityEnum,
    asked: Asked,
) -> Result<Changes> {
    let old_rows: Vec<NvptxRow> = table.rows().cloned().collect();
    let plan = Plan::new(&old_rows, model, stabilities, asked)?;
    let mut changes = Changes::default();
    for old in &old_rows {
        if let Some(feature) = old.feature()
            && !plan.roles.contains_key(&feature)
        {
            changes.removed.push(feature);
            changes.removed_comments.extend(table.remove(&old.name));
            continue;
        }
        let new = plan.existing_row(old)?;
        if new.stability != old.stability || new.implies != old.implies {
            changes.note_difference(old, &new);
            table.replace(new);
        }
    }
    for (&feature, &role) in &plan.roles {
        if !plan.old.contains_key(feature.to_string().as_str()) {
            changes.added.push(feature);
            table.insert(feature, plan.new_row(feature, role)?);
        }
    }
    Ok(changes)
}

/// The consts that the guard rows of `table` name.
pub fn guard_consts(table: &NvptxTable) -> impl Iterator<Item = GuardConst> {
    let is_used = |guard: &GuardConst| table.rows().any(|row| row.stability == guard.name);
    GuardConst::ALL.into_iter().filter(is_used)
}

/// What the table should become.
struct Plan<'p> {
    model: &'p Model,
    stabilities: &'p StabilityEnum,
    asked: Asked,
    /// The rows that the table has now, by name.
    old: BTreeMap<&'p str, &'p NvptxRow>,
    /// The archs and PTX versions that are to have a row.
    roles: BTreeMap<Feature, Role>,
    /// The direct implications among the features that have an ordinary row and are in a release.
    edges: Edges,
}

impl<'p> Plan<'p> {
    fn new(
        old_rows: &'p [NvptxRow],
        model: &'p Model,
        stabilities: &'p StabilityEnum,
        asked: Asked,
    ) -> Result<Plan<'p>> {
        let old = old_rows.iter().map(|row| (row.name.as_str(), row)).collect();
        let mut plan =
            Plan { model, stabilities, asked, old, roles: BTreeMap::new(), edges: Edges::new() };
        let in_llvm = model.releases.iter().flat_map(|release| release.features.keys().copied());
        for feature in in_llvm.chain(old_rows.iter().filter_map(NvptxRow::feature)) {
            if let Some(role) = plan.role(feature) {
                plan.roles.insert(feature, role);
            }
        }
        let in_table: BTreeSet<Feature> = plan.roles.keys().copied().collect();
        let mut ordered = in_table.clone();
        ordered.retain(|feature| {
            plan.roles[feature] != Role::Guard && model.is_llvm_feature(*feature)
        });
        if ordered.is_empty() {
            let baseline = model.settings.baseline;
            let message = format!("the baseline {baseline} leaves no feature for rustc's table");
            return Err(Diagnostic::error(message).at(&model.settings.baseline_place));
        }
        plan.edges = rows::implications(model, &ordered, &in_table);
        Ok(plan)
    }

    /// The role of the row for `feature`. `None` if the feature is to have no row.
    fn role(&self, feature: Feature) -> Option<Role> {
        let settings = &self.model.settings;
        let by_settings = match settings.below_baseline {
            _ if settings.baseline.keeps(feature) => Some(Role::Ordinary),
            BelowBaseline::Unsupported => Some(Role::Guard),
            BelowBaseline::Omit => None,
        };
        match self.old.get(feature.to_string().as_str()) {
            _ if self.asked.baseline => by_settings,
            // `--below-baseline omit` may still take a guard away.
            Some(old) if old.role == Role::Guard => by_settings.and(Some(Role::Guard)),
            Some(old) => Some(old.role),
            None => by_settings,
        }
    }

    /// Whether `name` is to have a row that other rows may imply.
    fn is_ordinary(&self, name: &str) -> bool {
        match feature_named(name) {
            Some(feature) => self.roles.get(&feature) == Some(&Role::Ordinary),
            None => self.old.contains_key(name),
        }
    }

    fn our_implications(&self, name: &str) -> Option<Vec<String>> {
        let implied = self.edges.get(&feature_named(name)?)?;
        Some(implied.iter().map(ToString::to_string).collect())
    }

    fn new_row(&self, feature: Feature, role: Role) -> Result<NvptxRow> {
        let name = feature.to_string();
        let implies = self.our_implications(&name).unwrap_or_default();
        Ok(NvptxRow { name, stability: self.new_stability(feature, role)?, implies, role })
    }

    fn existing_row(&self, old: &NvptxRow) -> Result<NvptxRow> {
        let mut new = old.clone();
        if let Some(feature) = old.feature() {
            new.role = self.roles[&feature];
            let is_asked = self.asked.stability && new.role == Role::Ordinary;
            if is_asked || new.role != old.role {
                new.stability = self.new_stability(feature, new.role)?;
            }
        }
        let implies = match new.role {
            Role::Guard => Vec::new(),
            Role::Ordinary => self.corrected_implications(old),
        };
        if implies.iter().sorted().ne(old.implies.iter().sorted()) {
            new.implies = implies;
        }
        Ok(new)
    }

    /// The stability of a new row: that of most rows of the same kind and role, but never `Stable`.
    fn new_stability(&self, feature: Feature, role: Role) -> Result<String> {
        let is_peer = |row: &&&NvptxRow| {
            let is_stable = row.stability.rsplit("::").next() == Some("Stable");
            !is_stable
                && row.role == role
                && row.feature().is_some_and(|own| same_kind(own, feature))
        };
        let counts = self.old.values().filter(is_peer).counts_by(|row| &row.stability);
        let usual = counts.into_iter().max_by_key(|(code, count)| (*count, *code));
        match (usual, role) {
            (Some((code, _)), Role::Guard) => Ok(code.clone()),
            (None, Role::Guard) => Ok(GuardConst::of(feature).name.to_owned()),
            (Some((code, _)), Role::Ordinary) if !self.asked.stability => Ok(code.clone()),
            (_, Role::Ordinary) => self.stabilities.write(self.model.settings.stability, feature),
        }
    }

    /// What the row `old` should imply. An edge to or from a row that no release has is someone
    /// else's knowledge, and stays.
    fn corrected_implications(&self, old: &NvptxRow) -> Vec<String> {
        let mut implies = old.implies.clone();
        implies.retain(|name| self.is_ordinary(name));
        let Some(ours) = self.our_implications(&old.name) else { return implies };
        implies.retain(|name| self.our_implications(name).is_none());
        let reached = self.reached_from(&implies);
        implies.extend(ours.into_iter().filter(|name| !reached.contains(name)));
        implies.sort_by_key(|name| Reverse(feature_named(name)));
        implies
    }

    /// The ordinary rows `start`, and all the ordinary rows that they imply.
    fn reached_from(&self, start: &[String]) -> BTreeSet<String> {
        reachable(start.to_vec(), |name| {
            let theirs = || self.old[name.as_str()].implies.clone();
            let implied = self.our_implications(name).unwrap_or_else(theirs);
            implied.into_iter().filter(|name| self.is_ordinary(name))
        })
    }
}
