//! Which feature includes which: our rule, and the say that a release has over it.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;

use crate::diagnostic::{Diagnostic, list};
use crate::extract::{Release, same_kind};
use crate::runtime::{Arch, Feature, Suffix};

/// Each feature with those that it directly includes, the highest first.
pub type Edges = BTreeMap<Feature, Vec<Feature>>;

/// A strict partial order, held as its transitive closure.
pub struct Order {
    features: Vec<Feature>,
    below: Vec<FixedBitSet>,
}

/// Plain archs form one chain, and so do PTX versions. `Nf` includes `N` and the earlier `f` of its
/// family. `Na` includes `Nf`, or `N` where there is none.
fn rule(features: &BTreeSet<Feature>, family: &BTreeMap<Arch, Arch>) -> Edges {
    let (mut last_ptx, mut last_plain, mut last_in_family) = (None, None, BTreeMap::new());
    let edges = features.iter().map(|&feature| {
        let direct = match feature {
            Feature::Ptx(_) => [last_ptx.replace(feature), None],
            Feature::Arch(arch) => match arch.suffix {
                Suffix::Plain => [last_plain.replace(feature), None],
                Suffix::F => [
                    last_plain,
                    family
                        .get(&arch.plain())
                        .and_then(|first| last_in_family.insert(*first, feature)),
                ],
                Suffix::A => [
                    features
                        .get(&Feature::Arch(Arch::new(arch.number, Suffix::F)))
                        .copied()
                        .or(last_plain),
                    None,
                ],
            },
        };
        (feature, direct.into_iter().flatten().collect())
    });
    edges.collect()
}

impl Order {
    /// Our rule, overruled by each release, oldest first, that states implications itself.
    pub fn derive(
        features: &BTreeSet<Feature>,
        family: &BTreeMap<Arch, Arch>,
        releases: &[Release],
        notes: &mut Vec<Diagnostic>,
    ) -> Order {
        let mut order = Order::close(features.iter().copied().collect(), &rule(features, family));
        for release in releases {
            // A release may state implications for one kind of feature and be silent on the other.
            let mut stating: Vec<Feature> = release
                .features
                .iter()
                .filter(|(_, implied)| !implied.is_empty())
                .map(|(f, _)| *f)
                .collect();
            stating.dedup_by(|a, b| same_kind(*a, *b));
            if !stating.is_empty() {
                let defined = order.set(|f| {
                    release.features.contains_key(&f)
                        && stating.iter().any(|kind| same_kind(*kind, f))
                });
                order.overrule(release, &defined, notes);
            }
        }
        order
    }

    pub fn from_edges(edges: &Edges) -> Order {
        Order::close(edges.keys().copied().collect(), edges)
    }

    fn close(features: Vec<Feature>, edges: &Edges) -> Order {
        let count = features.len();
        let mut order = Order { features, below: vec![FixedBitSet::with_capacity(count); count] };
        let mut seen = FixedBitSet::with_capacity(count);
        // Depth first: a feature is closed on its second visit, after all that it includes.
        let mut stack: Vec<(usize, bool)> = (0..count).rev().map(|index| (index, false)).collect();
        while let Some((index, returning)) = stack.pop() {
            let direct = edges.get(&order.features[index]).into_iter().flatten();
            let direct: Vec<usize> = direct.filter_map(|feature| order.index(*feature)).collect();
            if returning {
                order.below[index] = order.down_from(direct.into_iter().rev());
            } else if !seen.put(index) {
                stack.push((index, true));
                stack.extend(
                    direct.into_iter().filter(|next| !seen[*next]).map(|next| (next, false)),
                );
            }
        }
        order
    }

    /// These features and all that they include.
    fn down_from(&self, tops: impl Iterator<Item = usize>) -> FixedBitSet {
        let mut set = FixedBitSet::with_capacity(self.features.len());
        for top in tops {
            if !set.put(top) {
                set.union_with(&self.below[top]);
            }
        }
        set
    }

    fn index(&self, feature: Feature) -> Option<usize> {
        self.features.binary_search(&feature).ok()
    }

    fn set(&self, keep: impl Fn(Feature) -> bool) -> FixedBitSet {
        let mut set = FixedBitSet::with_capacity(self.features.len());
        set.extend((0..self.features.len()).filter(|index| keep(self.features[*index])));
        set
    }

    fn overrule(&mut self, release: &Release, defined: &FixedBitSet, notes: &mut Vec<Diagnostic>) {
        let mut stated = Order::close(self.features.clone(), &release.features);
        let mut agrees = true;
        for index in defined.ones() {
            let (mut ours, theirs) = (self.below[index].clone(), &stated.below[index]);
            ours.intersect_with(defined);
            for (verb, more, less) in
                [("implies", theirs, &ours), ("does not imply", &ours, theirs)]
            {
                let mut difference = more.clone();
                difference.difference_with(less);
                if !difference.is_clear() {
                    agrees = false;
                    let (name, feature) = (&release.name, self.features[index]);
                    let (shown, count) =
                        (difference.ones().rev().take(8), difference.count_ones(..));
                    let others = list(shown.map(|other| self.features[other]))
                        + if count > 8 { " and more" } else { "" };
                    notes.push(Diagnostic::warning(format!("{name}: {feature} {verb} {others}, which disagrees with our order; LLVM's word is used")));
                }
            }
        }
        if agrees {
            return;
        }
        // The rest keep their old edges, except those that would bring back what the release denies.
        let mut placed = defined.clone();
        for index in defined.zeroes() {
            let below =
                stated.down_from(self.below[index].ones().rev().filter(|other| placed[*other]));
            let mut above = FixedBitSet::with_capacity(self.features.len());
            above.extend(placed.ones().filter(|other| {
                self.below[*other][index] && below.is_subset(&stated.below[*other])
            }));
            for other in placed.ones() {
                if above[other] || !stated.below[other].is_disjoint(&above) {
                    stated.below[other].insert(index);
                }
            }
            stated.below[index] = below;
            placed.insert(index);
        }
        *self = stated;
    }

    pub fn includes(&self, feature: Feature, other: Feature) -> bool {
        self.index(feature).zip(self.index(other)).is_some_and(|(a, b)| a == b || self.below[a][b])
    }

    /// The direct edges among the kept features, with those left out bridged.
    pub fn edges(&self, keep: impl Fn(Feature) -> bool) -> Edges {
        let kept = self.set(keep);
        let edges = kept.ones().map(|index| {
            let (mut rest, mut tops) = (self.below[index].clone(), Vec::new());
            rest.intersect_with(&kept);
            while let Some(top) = rest.maximum() {
                rest.difference_with(&self.below[top]);
                rest.remove(top);
                tops.retain(|other| !self.below[top][*other]);
                tops.push(top);
            }
            (self.features[index], tops.into_iter().map(|top| self.features[top]).collect())
        });
        edges.collect()
    }
}
