//! Edits rustc's NVPTX feature table so that its rows and implications agree with the LLVM releases
//! that were read. `patch` applies this to the table of a checkout. `regen` applies it to an empty
//! table, so the two commands cannot disagree.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::roles::Role;
use super::rows;
use super::stability::{SharedConst, StabilityEnum};
use super::table::{NvptxRow, NvptxTable};
use crate::llvm::extract::{feature_named, same_kind};
use crate::model::settings::BelowBaseline;
use crate::model::{Edges, Model};
use crate::runtime::Feature;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::graph::reachable;

/// Records whether `--baseline` and `--stability` were given on the command line. Only then do they
/// change rows that already exist. The same settings from featgen.toml affect only new rows.
#[derive(Clone, Copy, Default)]
pub struct Asked {
    pub baseline: bool,
    pub stability: bool,
}

/// The differences between the feature table before and after an update. Each list is in the order
/// of the table's rows.
#[derive(Default)]
pub struct Changes {
    pub added: Vec<Feature>,
    pub removed: Vec<Feature>,
    /// The comments that were deleted because they belonged to removed rows.
    pub removed_comments: Vec<String>,
    /// The names of the existing rows whose stability was changed.
    pub restabilised: Vec<String>,
    pub edges: Vec<EdgeChange>,
}

/// The features that were added to and removed from the list of implied features in one existing
/// row.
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

/// Adds, removes and corrects rows of `table` until it agrees with `model`, and returns what
/// changed. `stabilities` is the checkout's `enum Stability`, which determines how a new stability
/// is written.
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

/// The decisions about the updated feature table: which features get a row, and what each implies.
/// They are all made from the old rows, before any row is edited.
struct Plan<'p> {
    model: &'p Model,
    stabilities: &'p StabilityEnum,
    asked: Asked,
    /// The rows of the table before the update, by feature name.
    old: BTreeMap<&'p str, &'p NvptxRow>,
    /// Every arch and PTX version that has a row in the updated table, and whether that row is for
    /// a supported feature or only guards against an unsupported one.
    roles: BTreeMap<Feature, Role>,
    /// The features that each supported feature directly implies. Features that none of the LLVM
    /// releases has are left out, because we know nothing about them.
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

    /// Decides whether `feature` gets an ordinary row, a guard row that makes its use an error, or
    /// no row (`None`). An existing row keeps its role unless `--baseline` was given.
    fn role(&self, feature: Feature) -> Option<Role> {
        let settings = &self.model.settings;
        let by_settings = match settings.below_baseline {
            _ if settings.baseline.keeps(feature) => Some(Role::Ordinary),
            BelowBaseline::Unsupported => Some(Role::Guard),
            BelowBaseline::Omit => None,
        };
        match self.old.get(feature.to_string().as_str()) {
            _ if self.asked.baseline => by_settings,
            // An existing guard row stays one, unless `--below-baseline omit` removes it.
            Some(old) if old.role == Role::Guard => by_settings.and(Some(Role::Guard)),
            Some(old) => Some(old.role),
            None => by_settings,
        }
    }

    /// Whether the updated table lists `name` as a supported feature, which other rows may imply.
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
            // A row that becomes a guard must not look like a supported row to the next run. That
            // would happen in a table that gives all of its rows the same stability.
            if new.role == Role::Guard && old.role != Role::Guard && new.stability == old.stability
            {
                new.stability = SharedConst::guard_for(feature).name.to_owned();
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

    /// Returns the stability, as Rust code, for a row of `feature` that is new or changes its role.
    /// It follows the existing rows, unless there are none or `--stability` was given.
    fn new_stability(&self, feature: Feature, role: Role) -> Result<String> {
        match (self.usual_stability(feature, role), role) {
            (Some(code), Role::Guard) => Ok(code.to_owned()),
            (None, Role::Guard) => Ok(SharedConst::guard_for(feature).name.to_owned()),
            (Some(code), Role::Ordinary) if !self.asked.stability => Ok(code.to_owned()),
            (_, Role::Ordinary) => self.stabilities.write(self.model.settings.stability),
        }
    }

    /// Returns the most common stability among the existing rows that have `role` and are of the
    /// same kind as `feature`: archs, or PTX versions. Stabilized rows are not counted, because
    /// stabilizing a feature is a decision of Rust's language team.
    fn usual_stability(&self, feature: Feature, role: Role) -> Option<&'p str> {
        let mut peers: Vec<&'p NvptxRow> = self.old.values().copied().collect();
        peers.retain(|row| row.feature().is_some_and(|other| same_kind(other, feature)));
        peers.retain(|row| row.role == role && !is_stabilized(&row.stability));
        let counts = peers.into_iter().counts_by(|row| row.stability.as_str());
        counts.into_iter().max_by_key(|(code, count)| (*count, *code)).map(|(code, _)| code)
    }

    /// Returns the features that the existing row `old` should imply after the update. An
    /// implication to or from a feature that none of the LLVM releases has is kept, because we
    /// cannot judge it and someone wrote it on purpose.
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

    /// Returns the features in `start` together with every supported feature that they imply,
    /// directly or indirectly, in the updated table.
    fn reached_from(&self, start: &[String]) -> BTreeSet<String> {
        reachable(start.to_vec(), |name| {
            let theirs = || self.old[name.as_str()].implies.clone();
            let implied = self.our_implications(name).unwrap_or_else(theirs);
            implied.into_iter().filter(|name| self.is_ordinary(name))
        })
    }
}

/// Whether the Rust expression `stability` is `Stable` or `CfgStableToggleUnstable(...)`, both of
/// which expose a feature on the stable channel.
fn is_stabilized(stability: &str) -> bool {
    stability.rsplit("::").next() == Some("Stable") || stability.contains("CfgStable")
}
