//! What changed between two sets of facts, and which of that breaks users.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::facts::{ArchRow, Facts};
use super::{Edges, Order};
use crate::diagnostic::list;
use crate::runtime::{Arch, CudaVersion, Feature, PtxVersion};

#[derive(Default, Serialize)]
pub struct Changes {
    pub archs_added: Vec<Feature>,
    pub archs_removed: Vec<Feature>,
    pub ptx_added: Vec<Feature>,
    pub ptx_removed: Vec<Feature>,
    /// The minimum PTX of each added arch.
    pub new_minimums: BTreeMap<Feature, Option<PtxVersion>>,
    pub minimums_changed: Vec<Change<Option<PtxVersion>>>,
    /// Archs whose minimum one side states and the other does not.
    pub minimums_unknown: Vec<Change<Option<PtxVersion>>>,
    pub aliases_changed: Vec<Change<Option<Arch>>>,
    pub implications_changed: Vec<Change<Vec<Feature>>>,
    /// Only where both sides have clang's rows.
    pub clang_changed: Vec<Change<Option<PtxVersion>, CudaVersion>>,
    /// One sentence for each change that can break a build that worked.
    pub breaking: Vec<String>,
}

#[derive(Serialize)]
pub struct Change<T, N = Feature> {
    pub name: N,
    pub old: T,
    pub new: T,
}

fn edges(facts: &Facts) -> Edges {
    let archs = facts.archs.iter().map(|row| (Feature::Arch(row.name), &row.implies));
    let all = archs.chain(facts.ptx.iter().map(|row| (row.name, &row.implies)));
    all.filter_map(|(feature, implies)| Some((feature, implies.clone()?))).collect()
}

fn by_name(facts: &Facts) -> BTreeMap<Feature, &ArchRow> {
    facts.archs.iter().map(|row| (Feature::Arch(row.name), row)).collect()
}

fn stated_minimum(row: &ArchRow) -> Option<PtxVersion> {
    row.min_ptx.filter(|_| row.min_ptx_source.as_deref() == Some("llvm"))
}

impl Changes {
    pub fn between(old: &Facts, new: &Facts) -> Changes {
        let (old_edges, new_edges) = (edges(old), edges(new));
        let only_in = |these: &Edges, those: &Edges| -> (Vec<Feature>, Vec<Feature>) {
            these
                .keys()
                .filter(|feature| !those.contains_key(feature))
                .partition(|feature| matches!(feature, Feature::Arch(_)))
        };
        let mut changes = Changes::default();
        (changes.archs_added, changes.ptx_added) = only_in(&new_edges, &old_edges);
        (changes.archs_removed, changes.ptx_removed) = only_in(&old_edges, &new_edges);
        changes.compare_archs(&by_name(old), &by_name(new));
        changes.breaking.extend(
            changes
                .ptx_removed
                .iter()
                .map(|ptx| format!("{ptx} is gone: `+{ptx}` no longer works.")),
        );
        changes.compare_implications(&old_edges, &new_edges);
        for (before, row) in new
            .cuda
            .iter()
            .filter_map(|row| Some((old.cuda.iter().find(|o| o.version == row.version)?, row)))
        {
            if before.clang_ptx.zip(row.clang_ptx).is_some_and(|(old, new)| old != new) {
                changes.clang_changed.push(Change {
                    name: row.version,
                    old: before.clang_ptx,
                    new: row.clang_ptx,
                });
            }
        }
        changes
    }

    fn compare_archs(
        &mut self,
        old: &BTreeMap<Feature, &ArchRow>,
        new: &BTreeMap<Feature, &ArchRow>,
    ) {
        self.new_minimums =
            self.archs_added.iter().map(|name| (*name, stated_minimum(new[name]))).collect();
        for name in old.keys().chain(new.keys()).copied().collect::<BTreeSet<_>>() {
            let [was, is] = [old, new].map(|side| {
                side.get(&name)
                    .copied()
                    .filter(|row| row.implies.is_some() || row.alias_of.is_some())
            });
            let [old_alias, alias] = [was, is].map(|row| row?.alias_of);
            let [was_feature, is_feature] =
                [was, is].map(|row| row.is_some_and(|row| row.implies.is_some()));
            if old_alias != alias {
                self.aliases_changed.push(Change { name, old: old_alias, new: alias });
            }
            self.breaking.extend(match (old_alias, alias) {
                _ if was.is_some() && is.is_none() => Some(format!("{name} is gone: `-Ctarget-cpu={name}` no longer works.")),
                (None, Some(target)) if was_feature => {
                    Some(format!("{name} is now only an alias of {target}: `-Ctarget-cpu={name}` works, but the feature `{name}` is gone."))
                }
                (Some(before), Some(target)) if before != target => Some(format!("{name} now stands for {target}, not {before}.")),
                _ => None,
            });
            let [old, new] = [was, is].map(|row| stated_minimum(row?));
            match old.zip(new) {
                _ if old == new => {}
                None if was_feature && is_feature => {
                    self.minimums_unknown.push(Change { name, old, new })
                }
                None => {}
                Some((before, needs)) => {
                    self.minimums_changed.push(Change { name, old, new });
                    self.breaking.extend(
                        (needs > before)
                            .then(|| format!("{name} now needs PTX {needs}, not {before}.")),
                    );
                }
            }
        }
    }

    fn compare_implications(&mut self, old: &Edges, new: &Edges) {
        // Any implication that is lost between features of both sides shows in a direct edge among them.
        let (common, order) = (
            Order::from_edges(old).edges(|feature| new.contains_key(&feature)),
            Order::from_edges(new),
        );
        for (&name, implied) in &common {
            if old[&name] != new[&name] {
                self.implications_changed.push(Change {
                    name,
                    old: old[&name].clone(),
                    new: new[&name].clone(),
                });
            }
            let lost = list(implied.iter().filter(|other| !order.includes(name, **other)));
            if !lost.is_empty() {
                self.breaking.push(format!("{name} no longer implies {lost}: code under that `cfg(target_feature)` is left out."));
            }
        }
    }
}
