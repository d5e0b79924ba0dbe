//! Which feature includes which.
//!
//! `our_rule` gives the edges and `Order::close` closes them. If an LLVM release states
//! implications itself, `Order::overrule` then puts its answer in the place of ours.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;

use crate::llvm::extract::{Release, same_kind};
use crate::runtime::{Arch, Feature, Suffix};
use crate::support::diagnostic::{Diagnostic, list};

/// Each feature with the features that it directly includes, the highest first.
pub type Edges = BTreeMap<Feature, Vec<Feature>>;

/// A set of features, by their index in `Order::features`.
type Set = FixedBitSet;

/// The most features that one warning names.
const MOST_NAMED: usize = 8;

/// A strict partial order of features, held as its transitive closure.
pub struct Order {
    /// The features, sorted.
    features: Vec<Feature>,
    /// For each feature, all the others that it includes.
    below: Vec<Set>,
}

/// A step of the depth-first walk in `Order::close`.
enum Visit {
    Enter(usize),
    /// Closes this feature. Every feature that it includes is closed by now.
    Leave(usize),
}

/// The direct edges by our own rule. Plain archs form one chain, and so do PTX versions. `Nf`
/// includes `N` and the earlier `f` of its family. `Na` includes `Nf`, or `N` where there is none.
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
                let own_f = Feature::Arch(Arch::new(number, Suffix::F));
                if features.contains(&own_f) {
                    direct.push(own_f);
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
    /// The order by our rule, overruled by each release, oldest first, that states implications
    /// itself.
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

    /// The direct edges among the features that `keep` accepts. A path through features that are
    /// left out becomes one edge.
    pub fn edges(&self, keep: impl Fn(Feature) -> bool) -> Edges {
        let kept = self.set_where(keep);
        let mut edges = Edges::new();
        for index in kept.ones() {
            let direct = self.tops(&self.below[index] & &kept);
            edges.insert(self.features[index], direct);
        }
        edges
    }

    /// The direct edges among `features`, in a table of rustc's that has rows for `in_table`.
    ///
    /// Where the table has both names of a renamed GPU, no other GPU's arch implies the old name.
    /// LLVM makes the old name an alias of the new one, so sm_103 would turn on sm_110 by way of
    /// sm_101.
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

    /// The members of `set` that no other member includes, the highest first.
    fn tops(&self, mut set: Set) -> Vec<Feature> {
        let mut tops: Vec<usize> = Vec::new();
        while let Some(top) = set.maximum() {
            set.remove(top);
            set.difference_with(&self.below[top]);
            // A release may have a feature include one with a higher number.
            tops.retain(|earlier| !self.below[top].contains(*earlier));
            tops.push(top);
        }
        tops.into_iter().map(|top| self.features[top]).collect()
    }

    /// The transitive closure of `edges`. It keeps its own stack, as a chain may be too long for
    /// recursion.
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
                    order.below[index] = order.down_from(direct.into_iter().rev());
                }
            }
        }
        order
    }

    /// The indices of the features that the edges from the feature at `index` lead to.
    fn targets(&self, index: usize, edges: &Edges) -> Vec<usize> {
        let Some(direct) = edges.get(&self.features[index]) else { return Vec::new() };
        direct.iter().filter_map(|feature| self.index(*feature)).collect()
    }

    /// The features at the indices `tops`, and all the features that they include.
    fn down_from(&self, tops: impl Iterator<Item = usize>) -> Set {
        let mut set = self.empty_set();
        for top in tops {
            if !set.contains(top) {
                set.insert(top);
                set.union_with(&self.below[top]);
            }
        }
        set
    }

    /// The features whose order `release` decides. A release may state implications for archs and
    /// be silent on PTX versions, or the other way round.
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

    /// A phrase for each way in which `stated` differs from this order among `defined`, such as
    /// "sm_90 implies sm_100".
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

    /// The highest few features that are in `more` and not in `less`.
    fn name_difference(&self, more: &Set, less: &Set) -> String {
        let difference: Vec<usize> = more.difference(less).collect();
        let highest = difference.iter().rev().take(MOST_NAMED);
        let names = list(highest.map(|index| self.features[*index]));
        if difference.len() > MOST_NAMED { names + " and more" } else { names }
    }

    /// The release's order `stated`, with the features that are not `defined` in it put back one by
    /// one. Each keeps its edges of this order, except edges that would bring back what the release
    /// denies.
    fn overrule(&self, mut stated: Order, defined: Set) -> Order {
        let mut placed = defined.clone();
        for index in defined.zeroes() {
            let kept_below = &self.below[index] & &placed;
            let below = stated.down_from(kept_below.ones().rev());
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

    /// Places a feature that has no edges yet, and keeps the order closed.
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

    /// Our order over sm_70, sm_75, sm_80 and sm_90, and that of a release which lacks sm_75 and
    /// has sm_90 imply sm_70 alone.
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
