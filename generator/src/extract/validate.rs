//! Checks a `Listing` and turns its names into archs and versions. Nothing is dropped in silence.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{ClangRows, Listing};
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::runtime::{Arch, Feature, PtxVersion};
use crate::source::{NVPTX_DIR, Tag};

#[derive(Clone, Debug)]
pub struct Release {
    /// The tag, or else the path that it was read from. Only for messages.
    pub name: String,
    pub tag: Option<Tag>,
    pub measured: bool,
    /// The hash of NVPTX.td.
    pub sha256: Option<String>,
    /// Each with the features of its own kind that the release says it implies.
    pub features: BTreeMap<Feature, Vec<Feature>>,
    pub cpus: BTreeSet<Arch>,
    /// A CPU name, and the arch that it stands for.
    pub aliases: BTreeMap<Arch, Arch>,
    pub minimums: BTreeMap<Arch, PtxVersion>,
    pub clang: ClangRows,
}

/// Only LLVM's own spelling counts: `sm90` would be another feature than `sm_90`.
fn feature_named(name: &str) -> Option<Feature> {
    name.parse().ok().filter(|feature: &Feature| feature.to_string() == name)
}

fn arch_named(name: &str) -> Option<Arch> {
    name.parse().ok().filter(|arch: &Arch| arch.to_string() == name)
}

/// What turning on a feature comes to.
#[derive(Clone, Default)]
struct Effect {
    /// Itself or, for a feature that is neither arch nor PTX, those that it implies.
    features: BTreeSet<Feature>,
    newest_ptx: Option<PtxVersion>,
}

fn joint_effect(names: &[String], effects: &HashMap<&str, Effect>) -> Effect {
    let parts = || names.iter().filter_map(|name| effects.get(name.as_str()));
    Effect {
        features: parts().flat_map(|part| &part.features).copied().collect(),
        newest_ptx: parts().filter_map(|part| part.newest_ptx).max(),
    }
}

impl Release {
    /// `path` names it if it has no tag.
    pub fn validate(listing: &Listing, path: &str, notes: &mut Vec<Diagnostic>) -> Result<Release> {
        let name = listing.tag.map_or_else(|| path.to_owned(), |tag| tag.to_string());
        let mut release = Release {
            name: name.clone(),
            tag: listing.tag,
            measured: listing.measured,
            sha256: listing.sums.0.get(&format!("{NVPTX_DIR}/NVPTX.td")).cloned(),
            features: BTreeMap::new(),
            cpus: BTreeSet::new(),
            aliases: BTreeMap::new(),
            minimums: BTreeMap::new(),
            clang: listing.clang.clone(),
        };
        if !listing.features.iter().any(|row| feature_named(&row.name).is_some()) {
            return Err(Diagnostic::error(format!(
                "{name} defines no features called `sm_*` or `ptx*`"
            ))
            .help("is this LLVM's NVPTX.td?"));
        }
        let mut warn = |place: Option<&Place>, message: String| {
            notes.push(Diagnostic::warning(format!("{name}: {message}")).at(place))
        };
        let effects = release.add_features(listing, &mut warn);
        release.add_processors(listing, &effects, &mut warn);
        release.add_minimums(listing, &mut warn);
        Ok(release)
    }

    pub fn archs(&self) -> impl Iterator<Item = Arch> {
        self.features.keys().filter_map(|feature| feature.arch())
    }

    /// As a feature or, for an arch, as an alias.
    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains_key(&feature)
            || matches!(feature, Feature::Arch(arch) if self.aliases.contains_key(&arch))
    }

    fn add_features<'l>(
        &mut self,
        listing: &'l Listing,
        warn: Warn<'_>,
    ) -> HashMap<&'l str, Effect> {
        let mut effects = HashMap::new();
        for row in &listing.features {
            let (name, place) = (row.name.as_str(), row.place.as_ref());
            if effects.contains_key(name) {
                warn(place, format!("the feature name {name:?} is repeated; the first one counts"));
                continue;
            }
            let mut effect = joint_effect(&row.implies, &effects);
            if let Some(feature) = feature_named(name) {
                let implied = std::mem::replace(&mut effect.features, BTreeSet::from([feature]));
                let (own_kind, other): (Vec<_>, Vec<_>) =
                    implied.into_iter().partition(|other| same_kind(*other, feature));
                for other in other {
                    warn(
                        place,
                        format!(
                            "{feature} implies {other}, but the tables have no edge between an arch and a PTX version"
                        ),
                    );
                }
                self.features.insert(feature, own_kind);
                if let Feature::Ptx(version) = feature {
                    effect.newest_ptx = effect.newest_ptx.max(Some(version));
                }
            } else {
                warn(
                    place,
                    format!(
                        "the feature {name:?} is neither an arch (`sm_90a`) nor a PTX version (`ptx80`); it is in no table"
                    ),
                );
            }
            effects.insert(name, effect);
        }
        effects
    }

    fn add_processors(
        &mut self,
        listing: &Listing,
        effects: &HashMap<&str, Effect>,
        warn: Warn<'_>,
    ) {
        let mut seen = HashSet::new();
        for row in &listing.processors {
            let (name, place, effect) =
                (&row.name, row.place.as_ref(), joint_effect(&row.features, effects));
            match arch_named(name).filter(|arch| self.has(Feature::Arch(*arch))) {
                _ if !seen.insert(name) => warn(
                    place,
                    format!("the processor name {name:?} is repeated; the first one counts"),
                ),
                None => warn(
                    place,
                    format!(
                        "the processor {name:?} has no arch feature of that name; it is in no table"
                    ),
                ),
                Some(arch) => {
                    if !effect.features.contains(&Feature::Arch(arch)) {
                        warn(
                            place,
                            format!("the processor {arch} does not list the feature {arch}"),
                        );
                    }
                    self.cpus.insert(arch);
                    self.minimums.extend(effect.newest_ptx.map(|ptx| (arch, ptx)));
                }
            }
        }
        for row in &listing.aliases {
            let (name, target, place) = (&row.name, &row.alias_of, row.place.as_ref());
            match (arch_named(name), arch_named(target).filter(|target| self.cpus.contains(target)))
            {
                _ if !seen.insert(name) => warn(
                    place,
                    format!(
                        "the processor name {name:?} is repeated by an alias; the first one counts"
                    ),
                ),
                (Some(alias), Some(target)) => _ = self.aliases.insert(alias, target),
                _ => warn(
                    place,
                    format!(
                        "the alias {name:?} of {target:?} is not from an arch name to a processor; it is in no table"
                    ),
                ),
            }
        }
        for row in &listing.features {
            if let Some(arch) = arch_named(&row.name).filter(|_| seen.insert(&row.name)) {
                warn(row.place.as_ref(), format!("the arch {arch} has no processor"));
            }
        }
    }

    fn add_minimums(&mut self, listing: &Listing, warn: Warn<'_>) {
        for (&arch, &ptx) in &listing.minimums {
            if !self.has(Feature::Arch(arch)) {
                warn(
                    None,
                    format!("a minimum PTX is stated for {arch}, which is no arch of this release"),
                );
                continue;
            }
            if !self.has(Feature::Ptx(ptx)) {
                warn(
                    None,
                    format!(
                        "the minimum PTX of {arch} is {ptx}, which is no feature of this release"
                    ),
                );
            }
            self.minimums
                .entry(arch)
                .and_modify(|listed| *listed = ptx.max(*listed))
                .or_insert(ptx);
        }
        if self.minimums.is_empty() {
            warn(None, "no minimum PTX was found, neither among the processors' features nor in NVPTXSubtarget.cpp; its minimums are unknown".to_owned());
        }
    }
}

type Warn<'w> = &'w mut dyn FnMut(Option<&Place>, String);

pub fn same_kind(a: Feature, b: Feature) -> bool {
    std::mem::discriminant(&a) == std::mem::discriminant(&b)
}
