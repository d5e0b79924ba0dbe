//! Checks a `Listing` and turns its names into archs and versions. Nothing is dropped in silence.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::Display;

use super::{AliasRow, ClangRows, FeatureRow, Listing, ProcessorRow, TooOldPtx};
use crate::llvm::source::{Compiler, NVPTX_DIR, Tag};
use crate::runtime::{Arch, Feature, PtxVersion};
use crate::support::diagnostic::{Diagnostic, Place, Result};

/// The most features, processors or aliases of one release. LLVM 23 has 74 features. The order of
/// the features takes room that grows with the square of their number.
const MAX_ROWS: usize = 500;

#[derive(Clone, Debug)]
pub struct Release {
    /// The release's tag, or else the path that it was read from. Only for messages.
    pub name: String,
    pub tag: Option<Tag>,
    pub measured: Option<Compiler>,
    /// The hash of NVPTX.td.
    pub sha256: Option<String>,
    /// The git commit that a snapshot of LLVM's main branch was read at, if git knew it.
    pub commit: Option<String>,
    /// Each feature, with the features of its own kind that the release says it implies.
    pub features: BTreeMap<Feature, Vec<Feature>>,
    pub cpus: BTreeSet<Arch>,
    /// Each CPU name that is an alias, and the arch that it stands for.
    pub aliases: BTreeMap<Arch, Arch>,
    /// The CPUs that by default write another arch's name in the `.target` directive, each with
    /// that name. [`Release::knows_default_targets`] tells whether the map is complete.
    pub default_targets: BTreeMap<Arch, Arch>,
    pub minimums: BTreeMap<Arch, PtxVersion>,
    /// Whether a CPU turns on its minimum PTX feature, as sm_89 does `ptx78`. `None` is unknown,
    /// here and in `too_old_ptx`.
    pub cpu_turns_on_ptx: Option<bool>,
    pub too_old_ptx: Option<TooOldPtx>,
    pub clang: ClangRows,
}

/// The feature called `name`. Only LLVM's own spelling counts: `sm90` would be another feature than
/// `sm_90`.
pub fn feature_named(name: &str) -> Option<Feature> {
    name.parse().ok().filter(|feature: &Feature| feature.to_string() == name)
}

pub(super) fn arch_named(name: &str) -> Option<Arch> {
    name.parse().ok().filter(|arch: &Arch| arch.to_string() == name)
}

pub fn same_kind(a: Feature, b: Feature) -> bool {
    std::mem::discriminant(&a) == std::mem::discriminant(&b)
}

impl Release {
    /// The release as outputs name it: never by its path.
    pub fn title(&self) -> String {
        self.tag.map_or_else(|| "an LLVM of unknown version".to_owned(), |tag| tag.to_string())
    }

    /// Checks `listing` and makes a release of it. `path` names the release if it has no tag.
    pub fn validate(listing: &Listing, path: &str, notes: &mut Vec<Diagnostic>) -> Result<Release> {
        let name = listing.tag.map_or_else(|| path.to_owned(), |tag| tag.to_string());
        if !listing.features.iter().any(|row| feature_named(&row.name).is_some()) {
            let message = format!("{name} defines no features called `sm_*` or `ptx*`");
            return Err(Diagnostic::error(message).help("is this LLVM's NVPTX.td?"));
        }
        check_size(&name, "features", listing.features.iter().map(|row| &row.place))?;
        check_size(&name, "processors", listing.processors.iter().map(|row| &row.place))?;
        check_size(&name, "aliases", listing.aliases.iter().map(|row| &row.place))?;
        // The first measured extracts recorded neither the CPUs' PTX features nor `too_old_ptx`.
        // Later extracts record at least one of the two.
        let shows_cpu_features = listing.measured.is_none() || listing.too_old_ptx.is_some();
        let release = Release {
            name,
            tag: listing.tag,
            measured: listing.measured,
            sha256: listing.sums.0.get(&format!("{NVPTX_DIR}/NVPTX.td")).cloned(),
            commit: listing.commit.clone(),
            features: BTreeMap::new(),
            cpus: BTreeSet::new(),
            aliases: BTreeMap::new(),
            default_targets: listing.default_targets.clone(),
            minimums: BTreeMap::new(),
            cpu_turns_on_ptx: shows_cpu_features.then_some(false),
            too_old_ptx: listing.too_old_ptx,
            clang: listing.clang.clone(),
        };
        let mut validator =
            Validator { release, effects: HashMap::new(), cpu_names: HashSet::new(), notes };
        validator.add_listing(listing);
        Ok(validator.release)
    }

    /// Whether we know which `.target` each CPU writes by default. A GPU with two names may be
    /// written under either, and LLVM decides that in C++ that we do not read.
    pub fn knows_default_targets(&self) -> bool {
        self.measured.is_some() || self.aliases.is_empty()
    }

    pub fn archs(&self) -> impl Iterator<Item = Arch> {
        self.features.keys().filter_map(|feature| feature.arch())
    }

    /// Whether the release has `feature`, as a feature or, for an arch, as an alias.
    pub fn has(&self, feature: Feature) -> bool {
        let is_alias = feature.arch().is_some_and(|arch| self.aliases.contains_key(&arch));
        is_alias || self.features.contains_key(&feature)
    }
}

fn check_size<'l>(
    release: &str,
    what: &str,
    mut places: impl Iterator<Item = &'l Option<Place>>,
) -> Result<()> {
    let Some(place) = places.nth(MAX_ROWS) else { return Ok(()) };
    Err(Diagnostic::error(format!("{release} is over the limit of {MAX_ROWS} {what}")).at(place))
}

/// The archs and PTX versions that turning on a feature comes to.
#[derive(Clone, Default)]
struct Effect {
    /// The feature itself or, if it is neither an arch nor a PTX version, the archs and PTX
    /// versions that it implies.
    features: BTreeSet<Feature>,
    newest_ptx: Option<PtxVersion>,
}

/// Fills a release row by row, and warns of each row that it cannot take as it is.
struct Validator<'v> {
    release: Release,
    /// The effect of each feature so far, by its name.
    effects: HashMap<&'v str, Effect>,
    /// The names of the processors and aliases so far.
    cpu_names: HashSet<&'v str>,
    notes: &'v mut Vec<Diagnostic>,
}

impl<'v> Validator<'v> {
    fn add_listing(&mut self, listing: &'v Listing) {
        for row in &listing.features {
            self.add_feature(row);
        }
        for row in &listing.processors {
            self.add_processor(row);
        }
        for row in &listing.aliases {
            self.add_alias(row);
        }
        for row in &listing.features {
            if arch_named(&row.name).is_some() && self.cpu_names.insert(&row.name) {
                self.warn(&row.place, &row.name, "the arch {} has no processor");
            }
        }
        for (&arch, &ptx) in &listing.minimums {
            self.add_minimum(arch, ptx);
        }
        if self.release.minimums.is_empty() {
            self.notes.push(Diagnostic::warning(format!(
                "{}: no minimum PTX was found, neither among the processors' features nor in \
                 NVPTXSubtarget.cpp; its minimums are unknown",
                self.release.name
            )));
        }
    }

    /// Adds a warning at `place`. `subject` takes the place of the `{}` in `sentence`.
    fn warn(&mut self, place: &Option<Place>, subject: impl Display, sentence: &'static str) {
        let message = sentence.replacen("{}", &subject.to_string(), 1);
        let warning = Diagnostic::warning(format!("{}: {message}", self.release.name));
        self.notes.push(warning.at(place).about(sentence, subject));
    }

    fn joint_effect(&self, names: &[String]) -> Effect {
        let mut joint = Effect::default();
        for part in names.iter().filter_map(|name| self.effects.get(name.as_str())) {
            joint.features.extend(&part.features);
            joint.newest_ptx = joint.newest_ptx.max(part.newest_ptx);
        }
        joint
    }

    fn add_feature(&mut self, row: &'v FeatureRow) {
        let quoted = format!("{:?}", row.name);
        if self.effects.contains_key(row.name.as_str()) {
            self.warn(&row.place, quoted, "the feature name {} is repeated; the first one counts");
            return;
        }
        let implied = self.joint_effect(&row.implies);
        let Some(feature) = feature_named(&row.name) else {
            let sentence = "the feature {} is neither an arch (`sm_90a`) nor a PTX version \
                            (`ptx80`); it is in no table";
            self.warn(&row.place, quoted, sentence);
            self.effects.insert(&row.name, implied);
            return;
        };
        let mut edges: Vec<Feature> = Vec::new();
        for other in implied.features {
            if same_kind(other, feature) {
                edges.push(other);
            } else {
                let sentence = "{}, but the tables have no edge between an arch and a PTX version";
                self.warn(&row.place, format!("{feature} implies {other}"), sentence);
            }
        }
        self.release.features.insert(feature, edges);
        let newest_ptx = match feature {
            Feature::Ptx(own) => implied.newest_ptx.max(Some(own)),
            Feature::Arch(_) => implied.newest_ptx,
        };
        self.effects.insert(&row.name, Effect { features: BTreeSet::from([feature]), newest_ptx });
    }

    fn add_processor(&mut self, row: &'v ProcessorRow) {
        let quoted = format!("{:?}", row.name);
        if !self.cpu_names.insert(&row.name) {
            self.warn(
                &row.place,
                quoted,
                "the processor name {} is repeated; the first one counts",
            );
            return;
        }
        let arch = arch_named(&row.name).filter(|arch| self.release.has(Feature::Arch(*arch)));
        let Some(arch) = arch else {
            let sentence = "the processor {} has no arch feature of that name; it is in no table";
            self.warn(&row.place, quoted, sentence);
            return;
        };
        let effect = self.joint_effect(&row.features);
        if !effect.features.contains(&Feature::Arch(arch)) {
            self.warn(&row.place, arch, "the processor {} does not list the feature of that name");
        }
        self.release.cpus.insert(arch);
        if let Some(ptx) = effect.newest_ptx {
            self.release.minimums.insert(arch, ptx);
            self.release.cpu_turns_on_ptx = Some(true);
            // Of the PTX features that are on, LLVM takes the newest.
            self.release.too_old_ptx.get_or_insert(TooOldPtx::Raised);
        }
    }

    fn add_alias(&mut self, row: &'v AliasRow) {
        let quoted = format!("{:?}", row.name);
        if !self.cpu_names.insert(&row.name) {
            let sentence = "the processor name {} is repeated by an alias; the first one counts";
            self.warn(&row.place, quoted, sentence);
            return;
        }
        let target = arch_named(&row.alias_of).filter(|target| self.release.cpus.contains(target));
        let (Some(alias), Some(target)) = (arch_named(&row.name), target) else {
            let sentence =
                "the alias {} is not from an arch name to a processor; it is in no table";
            self.warn(&row.place, format!("{quoted} of {:?}", row.alias_of), sentence);
            return;
        };
        self.release.aliases.insert(alias, target);
    }

    fn add_minimum(&mut self, arch: Arch, ptx: PtxVersion) {
        if !self.release.has(Feature::Arch(arch)) {
            let sentence = "a minimum PTX is stated for {}, which is no arch of this release";
            self.warn(&None, arch, sentence);
            return;
        }
        if !self.release.has(Feature::Ptx(ptx)) {
            let sentence = "the minimum PTX of {}, which is no feature of this release";
            self.warn(&None, format!("{arch} is {ptx}"), sentence);
        }
        let minimum = self.release.minimums.entry(arch).or_insert(ptx);
        *minimum = ptx.max(*minimum);
    }
}
