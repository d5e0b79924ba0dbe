//! Validates the raw data that was read about an LLVM release (a `Listing`) and converts it to a
//! `Release`, in which names such as `sm_90` and `ptx80` are typed architectures and PTX versions.
//! Every entry that cannot be converted is reported with a warning.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::Display;

use super::{AliasRow, ClangRows, FeatureRow, Listing, ProcessorRow, TooOldPtx};
use crate::llvm::source::{Compiler, NVPTX_DIR, Tag};
use crate::runtime::{Arch, Feature, PtxVersion};
use crate::support::diagnostic::{Diagnostic, Place, Result};

/// The maximum number of features, of processors and of aliases that one LLVM release may define.
/// For comparison, LLVM 23 has 74 features. The limit exists because the memory needed for the
/// implications between features grows quadratically with their number.
const MAX_ROWS: usize = 500;

/// The validated NVPTX data of one LLVM release: its features, CPUs, aliases and minimum PTX
/// versions.
#[derive(Clone, Debug)]
pub struct Release {
    /// The name by which diagnostics refer to this LLVM release: its tag or, if the tag is unknown,
    /// the path that it was read from.
    pub name: String,
    pub tag: Option<Tag>,
    pub measured: Option<Compiler>,
    /// The SHA-256 hash of the release's `NVPTX.td`, if it was recorded.
    pub sha256: Option<String>,
    /// For a snapshot of LLVM's main branch, the git commit that it was read from. `None` for a
    /// tagged release, or if the commit could not be determined.
    pub commit: Option<String>,
    /// Maps each target feature to the features that LLVM declares it to imply. Only implications
    /// between two architectures or between two PTX versions are kept.
    pub features: BTreeMap<Feature, Vec<Feature>>,
    pub cpus: BTreeSet<Arch>,
    /// Maps each CPU name that is an alias to the architecture that it stands for, such as sm_101
    /// to sm_110.
    pub aliases: BTreeMap<Arch, Arch>,
    /// Maps a CPU to the architecture that LLVM by default writes for it in the PTX `.target`
    /// directive, for the CPUs where the two differ. Only running llc or clang shows this, so the
    /// map is empty for a release that was read from source.
    pub default_targets: BTreeMap<Arch, Arch>,
    pub minimums: BTreeMap<Arch, PtxVersion>,
    /// Whether selecting a CPU also enables the feature of its minimum PTX version, as
    /// `-mcpu=sm_89` enables `ptx78` up to LLVM 21. `None` if this is unknown.
    pub cpu_turns_on_ptx: Option<bool>,
    /// What LLVM does when the requested PTX version is below the CPU's minimum. `None` if this is
    /// unknown.
    pub too_old_ptx: Option<TooOldPtx>,
    pub clang: ClangRows,
}

/// Parses `name` as an architecture or PTX feature. Only LLVM's exact spelling is accepted, such as
/// `sm_90` or `ptx80`. A variant such as `sm90` gives `None`, because LLVM would treat it as a
/// different feature.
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
    /// Returns the name of this LLVM release for use in generated files and reports: its tag, or
    /// "an LLVM of unknown version". The local path that the release was read from is never used.
    pub fn title(&self) -> String {
        self.tag.map_or_else(|| "an LLVM of unknown version".to_owned(), |tag| tag.to_string())
    }

    /// Validates `listing`, the raw data that was read about an LLVM release, and converts it to a
    /// `Release`. If the release's tag is unknown, `path` is used as its name in diagnostics.
    pub fn validate(listing: &Listing, path: &str, notes: &mut Vec<Diagnostic>) -> Result<Release> {
        let name = listing.tag.map_or_else(|| path.to_owned(), |tag| tag.to_string());
        if !listing.features.iter().any(|row| feature_named(&row.name).is_some()) {
            let message = format!("{name} defines no features called `sm_*` or `ptx*`");
            return Err(Diagnostic::error(message).help("is this LLVM's NVPTX.td?"));
        }
        check_size(&name, "features", listing.features.iter().map(|row| &row.place))?;
        check_size(&name, "processors", listing.processors.iter().map(|row| &row.place))?;
        check_size(&name, "aliases", listing.aliases.iter().map(|row| &row.place))?;
        // When older versions of this program stored a release by running llc or clang, they
        // recorded neither the PTX features that CPUs enable nor `too_old_ptx`. Newer versions
        // record at least one of the two. So in the older data, a CPU without a PTX feature means
        // "unknown" and not "enables none".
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

    pub fn archs(&self) -> impl Iterator<Item = Arch> {
        self.features.keys().filter_map(|feature| feature.arch())
    }

    /// Returns whether this LLVM release defines `feature` as a target feature. An architecture
    /// that the release defines only as a CPU alias counts too.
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

/// The architectures and PTX versions that are enabled as a result of enabling an LLVM target
/// feature.
#[derive(Clone, Default)]
struct Effect {
    /// For a feature that is an architecture or a PTX version, this holds just that feature. For
    /// any other feature, it holds the architectures and PTX versions that the feature implies.
    features: BTreeSet<Feature>,
    newest_ptx: Option<PtxVersion>,
}

/// Builds a `Release` from the raw features, processors and aliases of an LLVM release, one entry
/// at a time. It adds a warning for each entry that is repeated, inconsistent or not representable.
struct Validator<'v> {
    release: Release,
    /// Maps the name of each feature processed so far to the architectures and PTX versions that
    /// the feature enables.
    effects: HashMap<&'v str, Effect>,
    /// The names of the processors and CPU aliases processed so far, which are used to detect
    /// repeated names.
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

    /// Adds a warning at the source location `place`. The message is `sentence` with its `{}`
    /// replaced by `subject`.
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
            Feature::Ptx(version) => implied.newest_ptx.max(Some(version)),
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
            // If several PTX features are enabled, LLVM uses the newest. This CPU enables the
            // feature of its minimum PTX version, so a request for an older version is silently
            // raised to that minimum.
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
