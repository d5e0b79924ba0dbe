//! Computes which NVPTX target features imply which others. A feature "includes" another if it has
//! all of the other's instructions: `sm_90` includes `sm_80`, and `ptx80` includes `ptx78`.
//!
//! `our_rule` derives the direct implications from the features' names, and `Order::close` computes
//! their transitive closure. If an LLVM release declares implications in NVPTX.td that differ,
//! `Order::overrule` makes LLVM's take precedence.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;

use crate::llvm::extract::{Release, same_kind};
use crate::runtime::{Arch, Feature, Suffix};
use crate::support::diagnostic::{Diagnostic, list};

/// A graph of implications: maps each feature to the features that it implies directly, newest
/// first. For example, `sm_100a` maps to `[sm_100f]`.
pub type Edges = BTreeMap<Feature, Vec<Feature>>;

/// A set of features as a bit set. Bit `i` stands for the feature at index `i` of
/// `Order::features`.
type Set = FixedBitSet;

/// The maximum number of features that a warning lists by name before it says "and more".
const MOST_NAMED: usize = 8;

/// The "implies" relation between target features, such as `sm_90` implies `sm_80`. It is a strict
/// partial order, stored as its transitive closure so that any pair can be tested directly.
pub struct Order {
    /// All the features in the relation, sorted. Bit sets refer to a feature by its index here.
    features: Vec<Feature>,
    /// `below[i]` is the set of all features that `features[i]` implies, directly or indirectly,
    /// not counting itself.
    below: Vec<Set>,
}

/// An entry on the explicit stack of the depth-first search that computes the transitive closure in
/// `Order::close`.
enum Visit {
    Enter(usize),
    /// The post-order step for the feature with this index: compute the set of all features that it
    /// implies. The sets of the features that it implies directly are complete by now.
    Leave(usize),
}

/// Derives the direct implications between `features` from their names, without consulting LLVM.
/// `family` maps each GPU to the first GPU of its family.
///
/// Each PTX version implies the previous one, and so does each architecture without a suffix. An
/// `f` architecture implies its plain form and the previous `f` architecture of its family:
/// `sm_103f` implies `sm_103` and `sm_100f`. An `a` architecture implies its `f` form if that
/// exists, and otherwise its plain form: `sm_100a` implies `sm_100f`, and `sm_90a` implies `sm_90`.
fn our_rule(features: &BTreeSet<Feature>, family: &BTreeMap<Arch, Arch>) -> Edges {
    let mut last_ptx: Option<Feature> = None;
    let mut last_plain: Option<Feature> = None;
    let mut last_in_family: BTreeMap<Arch, Feature> = BTreeMap::new();
    let mut edges = Edges::new();
    for &feature in features {
        let mut direct: Vec<Feature> = Vec::new();
        match feature {
            Feature::Ptx(_) => {
                direct.extend(last_ptx);
                last_ptx = Some(feature);
            }
            Feature::Arch(Arch { suffix: Suffix::Plain, .. }) => {
                direct.extend(last_plain);
                last_plain = Some(feature);
            }
            Feature::Arch(arch @ Arch { suffix: Suffix::F, .. }) => {
                direct.extend(last_plain);
                if let Some(first) = family.get(&arch.plain()) {
                    direct.extend(last_in_family.get(first));
                    last_in_family.insert(*first, feature);
                }
            }
            Feature::Arch(Arch { suffix: Suffix::A, number }) => {
                let family_variant = Feature::Arch(Arch::new(number, Suffix::F));
                if features.contains(&family_variant) {
                    direct.push(family_variant);
                } else {
                    direct.extend(last_plain);
                }
            }
        }
        edges.insert(feature, direct);
    }
    edges
}

impl Order {
    /// Builds the implication order of `features`. It starts from the default order that follows
    /// from their names (`our_rule`). Then each LLVM release that declares implications in
    /// NVPTX.td, oldest first, overrides the order where it differs, with a warning in `notes`.
    pub fn derive(
        features: &BTreeSet<Feature>,
        family: &BTreeMap<Arch, Arch>,
        releases: &[Release],
        notes: &mut Vec<Diagnostic>,
    ) -> Order {
        let mut order = Order::from_edges(&our_rule(features, family));
        for release in releases {
            let defined = order.defined_by(release);
            if defined.is_clear() {
                continue;
            }
            let stated = Order::close(order.features.clone(), &release.features);
            let disagreements = order.disagreements(&stated, &defined);
            for disagreement in &disagreements {
                let claim = format!("{}: {disagreement}", release.name);
                let message =
                    format!("{claim}, which disagrees with our order; LLVM's word is used");
                notes.push(Diagnostic::warning(message).about("order", claim));
            }
            if !disagreements.is_empty() {
                order = order.overrule(stated, defined);
            }
        }
        order
    }

    pub fn from_edges(edges: &Edges) -> Order {
        Order::close(edges.keys().copied().collect(), edges)
    }

    pub fn includes(&self, feature: Feature, other: Feature) -> bool {
        match (self.index(feature), self.index(other)) {
            (Some(upper), Some(lower)) => upper == lower || self.below[upper].contains(lower),
            _ => false,
        }
    }

    /// Returns the direct implications (the transitive reduction) among the features for which
    /// `keep` is true. If A implies B and B implies C, and B is not kept, then A implies C
    /// directly.
    pub fn edges(&self, keep: impl Fn(Feature) -> bool) -> Edges {
        let kept = self.set_where(keep);
        let mut edges = Edges::new();
        for index in kept.ones() {
            let direct = self.tops(&self.below[index] & &kept);
            edges.insert(self.features[index], direct);
        }
        edges
    }

    /// Returns the direct implications among `features` for rustc's target feature table.
    /// `in_table` is the set of all features in that table, and `renames` maps the old name of each
    /// renamed GPU to its new name.
    ///
    /// If the table has both names of a renamed GPU, no architecture of another GPU implies the old
    /// name. For example, LLVM makes `sm_101` an alias of `sm_110`, so if `sm_103` implied
    /// `sm_101`, it would wrongly enable `sm_110`.
    pub fn edges_for_rustc(
        &self,
        features: &BTreeSet<Feature>,
        in_table: &BTreeSet<Feature>,
        renames: &BTreeMap<Arch, Arch>,
    ) -> Edges {
        let is_old_name = |feature: Feature| {
            let new = feature.arch().and_then(|arch| renames.get(&arch.plain()));
            new.is_some_and(|new| in_table.contains(&Feature::Arch(*new)))
        };
        let mut edges = self.edges(|feature| features.contains(&feature));
        edges.extend(self.edges(|feature| features.contains(&feature) && !is_old_name(feature)));
        edges
    }

    /// Returns the maximal elements of `set`, which are the features that no other feature in the
    /// set implies. The newest comes first.
    fn tops(&self, mut set: Set) -> Vec<Feature> {
        let mut tops: Vec<usize> = Vec::new();
        while let Some(top) = set.maximum() {
            set.remove(top);
            set.difference_with(&self.below[top]);
            // An LLVM release may declare that a feature implies one with a higher number. So `top`
            // may imply a feature that was collected earlier, which is then not maximal.
            tops.retain(|earlier| !self.below[top].contains(*earlier));
            tops.push(top);
        }
        tops.into_iter().map(|top| self.features[top]).collect()
    }

    /// Builds an `Order` by computing the transitive closure of the direct implications `edges`.
    /// The depth-first search uses an explicit stack, because recursion could overflow on a long
    /// chain of features.
    fn close(features: Vec<Feature>, edges: &Edges) -> Order {
        let count = features.len();
        let mut order = Order { features, below: vec![Set::with_capacity(count); count] };
        let mut entered = order.empty_set();
        let mut stack: Vec<Visit> = (0..count).rev().map(Visit::Enter).collect();
        while let Some(visit) = stack.pop() {
            match visit {
                Visit::Enter(index) if entered.contains(index) => {}
                Visit::Enter(index) => {
                    entered.insert(index);
                    stack.push(Visit::Leave(index));
                    stack.extend(order.targets(index, edges).into_iter().map(Visit::Enter));
                }
                Visit::Leave(index) => {
                    let direct = order.targets(index, edges);
                    order.below[index] = order.dfamily_variantrom(direct.into_iter().rev());
                }
            }
        }
        order
    }

    /// Returns the indices of the features that the feature at `index` implies directly, according
    /// to `edges`.
    fn targets(&self, index: usize, edges: &Edges) -> Vec<usize> {
        let Some(direct) = edges.get(&self.features[index]) else { return Vec::new() };
        direct.iter().filter_map(|feature| self.index(*feature)).collect()
    }

    /// Returns the set of the features at the indices `tops`, together with every feature that they
    /// imply.
    fn dfamily_variantrom(&self, tops: impl Iterator<Item = usize>) -> Set {
        let mut set = self.empty_set();
        for top in tops {
            if !set.contains(top) {
                set.insert(top);
                set.union_with(&self.below[top]);
            }
        }
        set
    }

    /// Returns the features whose implications the LLVM `release` defines. Architectures and PTX
    /// versions are considered separately: if the release declares an implication for any
    /// architecture, all its architectures are in the result, and likewise for PTX versions.
    fn defined_by(&self, release: &Release) -> Set {
        let mut kinds: Vec<Feature> = Vec::new();
        for (feature, implied) in &release.features {
            if !implied.is_empty() {
                kinds.push(*feature);
            }
        }
        kinds.dedup_by(|a, b| same_kind(*a, *b));
        self.set_where(|feature| {
            let is_stated = kinds.iter().any(|kind| same_kind(*kind, feature));
            is_stated && release.features.contains_key(&feature)
        })
    }

    /// Compares this order with `stated`, the implications that an LLVM release declares, for the
    /// features in `defined`. Returns a description of each difference from LLVM's side, such as
    /// "sm_90 does not imply sm_80".
    fn disagreements(&self, stated: &Order, defined: &Set) -> Vec<String> {
        let mut found = Vec::new();
        for index in defined.ones() {
            let feature = self.features[index];
            let ours = &self.below[index] & defined;
            let theirs = &stated.below[index];
            if !theirs.is_subset(&ours) {
                found.push(format!("{feature} implies {}", self.name_difference(theirs, &ours)));
            }
            if !ours.is_subset(theirs) {
                let denied = self.name_difference(&ours, theirs);
                found.push(format!("{feature} does not imply {denied}"));
            }
        }
        found
    }

    /// Formats the features that are in `more` but not in `less` as a list for a warning. Only the
    /// newest `MOST_NAMED` are listed.
    fn name_difference(&self, more: &Set, less: &Set) -> String {
        let difference: Vec<usize> = more.difference(less).collect();
        let highest = difference.iter().rev().take(MOST_NAMED);
        let names = list(highest.map(|index| self.features[*index]));
        if difference.len() > MOST_NAMED { names + " and more" } else { names }
    }

    /// Merges this order into `stated`, the implications that an LLVM release declares, and lets
    /// LLVM win where they conflict.
    ///
    /// The features in `defined` keep exactly LLVM's implications among themselves. Every other
    /// feature is inserted with its implications from this order, except those that would, by
    /// transitivity, add an implication that LLVM does not have.
    fn overrule(&self, mut stated: Order, defined: Set) -> Order {
        let mut placed = defined.clone();
        for index in defined.zeroes() {
            let kept_below = &self.below[index] & &placed;
            let below = stated.dfamily_variantrom(kept_below.ones().rev());
            let mut above = self.empty_set();
            for other in placed.ones() {
                let was_above = self.below[other].contains(index);
                if was_above && below.is_subset(&stated.below[other]) {
                    above.insert(other);
                }
            }
            stated.put_between(index, below, &above);
            placed.insert(index);
        }
        stated
    }

    /// Inserts the feature at `index`, which has no implications yet, so that it implies the
    /// features in `below` and is implied by those in `above`. Every feature that implies one in
    /// `above` is updated too, so that the relation stays transitive.
    fn put_between(&mut self, index: usize, below: Set, above: &Set) {
        for (other, included) in self.below.iter_mut().enumerate() {
            if above.contains(other) || !included.is_disjoint(above) {
                included.insert(index);
            }
        }
        self.below[index] = below;
    }

    fn index(&self, feature: Feature) -> Option<usize> {
        self.features.binary_search(&feature).ok()
    }

    fn empty_set(&self) -> Set {
        Set::with_capacity(self.features.len())
    }

    fn set_where(&self, keep: impl Fn(Feature) -> bool) -> Set {
        let mut set = self.empty_set();
        for (index, feature) in self.features.iter().enumerate() {
            set.set(index, keep(*feature));
        }
        set
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn feature(name: &str) -> Feature {
        name.parse().unwrap()
    }

    /// Returns a test fixture: the default order of `sm_70`, `sm_75`, `sm_80` and `sm_90`; the
    /// order of an imaginary LLVM release that has no `sm_75` and in which `sm_90` implies only
    /// `sm_70`; and the set of features which that release defines.
    fn ours_and_theirs() -> (Order, Order, Set) {
        let features = BTreeSet::from(["sm_70", "sm_75", "sm_80", "sm_90"].map(feature));
        let ours = Order::from_edges(&our_rule(&features, &BTreeMap::new()));
        let edges = Edges::from([
            (feature("sm_80"), vec![feature("sm_70")]),
            (feature("sm_90"), vec![feature("sm_70")]),
        ]);
        let theirs = Order::close(ours.features.clone(), &edges);
        let defined = ours.set_where(|other| other != feature("sm_75"));
        (ours, theirs, defined)
    }

    #[test]
    fn a_disagreement_names_the_edge() {
        let (ours, theirs, defined) = ours_and_theirs();
        assert_eq!(ours.disagreements(&theirs, &defined), ["sm_90 does not imply sm_80"]);
    }

    #[test]
    fn a_feature_that_the_release_lacks_keeps_its_place() {
        let (ours, theirs, defined) = ours_and_theirs();
        let edges = ours.overrule(theirs, defined).edges(|_| true);
        assert_eq!(edges[&feature("sm_75")], [feature("sm_70")]);
        assert_eq!(edges[&feature("sm_80")], [feature("sm_75")]);
        assert_eq!(edges[&feature("sm_90")], [feature("sm_75")]);
    }
}
