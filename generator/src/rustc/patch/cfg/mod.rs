//! Works out which `cfg(target_feature = "...")` values each `-Ctarget-cpu` gains or loses through
//! a patch, by modelling what `rustc --print cfg` prints before and after it.

mod text;

use std::collections::{BTreeMap, BTreeSet};

use super::arms::nvptx_mapping;
use super::min_ptx::PtxChoice;
use super::table_file::TableFile;
use crate::llvm::extract::{Release, feature_named};
use crate::model::Model;
use crate::runtime::{Arch, Feature};
use crate::rustc::llvm_features::ToLlvmFeatures;
use crate::rustc::mapping::{Mapping, Outcome};
use crate::rustc::source::RustSource;
use crate::rustc::stability::Access;
use crate::support::graph::reachable;

/// The parts of one version of rustc's source that determine `cfg(target_feature)` for NVPTX.
pub struct CfgInputs<'c> {
    tables: &'c TableFile,
    /// The NVPTX arms of `to_llvm_features`. If the checkout lacks the function or we cannot parse
    /// it, this is `None`, and each feature is assumed to reach LLVM under its own name.
    mapping: Option<Mapping>,
    /// The code that enables a PTX feature for a CPU, from each file that may have some.
    ptx_choices: Vec<PtxChoice>,
    /// Whether the table has a stability, or `to_llvm_features` an arm, that we could not parse.
    is_partly_unread: bool,
}

impl<'c> CfgInputs<'c> {
    pub fn new(
        tables: &'c TableFile,
        llvm_util: Option<&RustSource>,
        ptx_choices: Vec<PtxChoice>,
    ) -> CfgInputs<'c> {
        let mapping = llvm_util.and_then(|source| {
            let function = ToLlvmFeatures::read(source).ok()?;
            Some(nvptx_mapping(&function, source))
        });
        let has_unread_arms = match &mapping {
            Some(mapping) => mapping.unread_arms().next().is_some(),
            None => llvm_util.is_some(),
        };
        let is_partly_unread = has_unread_arms
            || tables.table.rows().any(|row| tables.access(&row.name) == Some(Access::Unknown));
        CfgInputs { tables, mapping, ptx_choices, is_partly_unread }
    }

    /// Returns the values of `cfg(target_feature)` under `-Ctarget-cpu=<cpu>` with a nightly rustc
    /// that is linked against `llvm`.
    ///
    /// rustc asks LLVM for each row of its table whether the feature is enabled. It adds all that
    /// those rows imply in the table, and then leaves out the features that are closed to users.
    fn cfg(&self, cpu: Arch, llvm: &Llvm<'_>) -> BTreeSet<Feature> {
        let mut requested: Vec<Feature> = Vec::new();
        for version in self.ptx_choices.iter().flat_map(|choice| choice.versions_for(cpu)) {
            let names = self.llvm_names(&Feature::Ptx(version).to_string(), llvm.major);
            requested.extend(names.iter().filter_map(|name| feature_named(name)));
        }
        let enabled = llvm.enabled(cpu, requested);
        let is_enabled =
            |name: &String| feature_named(name).is_some_and(|feature| enabled.contains(&feature));

        let table = &self.tables.table;
        let direct = table.rows().map(|row| &row.name).filter(|name| {
            let names = self.llvm_names(name, llvm.major);
            !names.is_empty() && names.iter().all(is_enabled)
        });
        let mut names = reachable(direct, |name| {
            table.rows().find(|row| row.name == **name).map_or(&[][..], |row| &row.implies)
        });
        names.retain(|name| self.tables.access(name).is_some_and(Access::is_in_cfg));
        names.into_iter().filter_map(|name| feature_named(name)).collect()
    }

    /// Returns the LLVM features that rustc's feature `name` stands for with LLVM `major`. The list
    /// is empty if `to_llvm_features` hides the feature from that LLVM.
    fn llvm_names(&self, name: &str, major: u16) -> Vec<String> {
        match self.mapping.as_ref().map(|mapping| mapping.outcome(name, major)) {
            Some(Outcome::Passed(passed)) => passed.all_names(),
            Some(Outcome::Hidden { .. }) => Vec::new(),
            Some(Outcome::Unknown) | None => vec![name.to_owned()],
        }
    }
}

/// A release of LLVM that rustc can be linked against.
struct Llvm<'m> {
    major: u16,
    release: &'m Release,
}

impl<'m> Llvm<'m> {
    /// Returns the newest release that was read of each major version that rustc supports, or of
    /// every major version if rustc supports none of them. A release whose version is unknown
    /// counts as the major version after the newest known one.
    fn all(model: &'m Model) -> Vec<Llvm<'m>> {
        let oldest = model.settings.oldest_llvm;
        let next = model.table.llvm.last().map_or(oldest, |newest| newest.saturating_add(1));
        let mut by_major: BTreeMap<u16, &Release> = BTreeMap::new();
        for release in &model.releases {
            by_major.insert(release.tag.map_or(next, |tag| tag.major), release);
        }
        if by_major.keys().any(|major| *major >= oldest) {
            by_major.retain(|major, _| *major >= oldest);
        }
        by_major.into_iter().map(|(major, release)| Llvm { major, release }).collect()
    }

    fn has_cpu(&self, cpu: Arch) -> bool {
        self.release.cpus.contains(&cpu) || self.release.aliases.contains_key(&cpu)
    }

    /// Returns the subtarget features that this LLVM enables for `-mcpu=<cpu>` together with a
    /// `-mattr` that turns on the features in `requested`.
    fn enabled(&self, cpu: Arch, mut requested: Vec<Feature>) -> BTreeSet<Feature> {
        let release = self.release;
        let cpu = release.aliases.get(&cpu).copied().unwrap_or(cpu);
        requested.push(Feature::Arch(cpu));
        if release.cpu_turns_on_ptx == Some(true) {
            requested.extend(release.minimums.get(&cpu).copied().map(Feature::Ptx));
        }
        requested.retain(|feature| release.features.contains_key(feature));
        reachable(requested, |feature| release.features.get(feature).cloned().unwrap_or_default())
    }
}

/// How a patch changes `cfg(target_feature)` for the users of each CPU. It displays as the first
/// section of the output of `patch`.
pub struct CfgChanges {
    lost: Vec<Group>,
    gained: Vec<Group>,
    /// The archs and PTX versions that have a row before or after the patch. A list of features is
    /// printed as a range only if it skips none of these.
    all_features: BTreeSet<Feature>,
    /// Whether the lists cannot be trusted, because a stability or an arm of `to_llvm_features`
    /// could not be parsed.
    is_unknown: bool,
    /// Whether the lists cover only the `sm_*` values, because rustc's map from CPUs to PTX
    /// versions could not be parsed.
    is_ptx_unknown: bool,
}

/// Some CPUs that all lose, or all gain, the same values of `cfg(target_feature)`.
struct Group {
    cpus: Vec<Arch>,
    features: Vec<Feature>,
    /// The major versions of LLVM with which the change happens. The list is empty if it happens
    /// with every supported LLVM that has these CPUs.
    only_with: Vec<u16>,
}

impl CfgChanges {
    pub fn between(old: &CfgInputs<'_>, new: &CfgInputs<'_>, model: &Model) -> CfgChanges {
        let llvms = Llvm::all(model);
        let is_ptx_unknown = new.ptx_choices.iter().any(|choice| choice.unreadable.is_some());
        let mut lost: Vec<Group> = Vec::new();
        let mut gained: Vec<Group> = Vec::new();
        for cpu in model.table.archs.iter().map(|info| info.arch) {
            let mut losses: BTreeMap<u16, BTreeSet<Feature>> = BTreeMap::new();
            let mut gains: BTreeMap<u16, BTreeSet<Feature>> = BTreeMap::new();
            for llvm in llvms.iter().filter(|llvm| llvm.has_cpu(cpu)) {
                let mut before = old.cfg(cpu, llvm);
                let mut after = new.cfg(cpu, llvm);
                if is_ptx_unknown {
                    before.retain(|feature| feature.arch().is_some());
                    after.retain(|feature| feature.arch().is_some());
                }
                losses.insert(llvm.major, &before - &after);
                gains.insert(llvm.major, &after - &before);
            }
            add_to_groups(&mut lost, cpu, &losses);
            add_to_groups(&mut gained, cpu, &gains);
        }
        for groups in [&mut lost, &mut gained] {
            groups.sort_by(|a, b| a.only_with.cmp(&b.only_with));
        }
        let rows = old.tables.table.rows().chain(new.tables.table.rows());
        let all_features = rows.filter_map(|row| row.feature()).collect();
        let is_unknown = old.is_partly_unread || new.is_partly_unread;
        CfgChanges { lost, gained, all_features, is_unknown, is_ptx_unknown }
    }
}

/// Adds `cpu` to the groups that describe its changes, and creates those that do not exist yet.
/// `changes` holds the changed features for each major version of LLVM that has the CPU.
fn add_to_groups(groups: &mut Vec<Group>, cpu: Arch, changes: &BTreeMap<u16, BTreeSet<Feature>>) {
    let mut features_by_majors: BTreeMap<Vec<u16>, Vec<Feature>> = BTreeMap::new();
    for feature in BTreeSet::from_iter(changes.values().flatten()) {
        let mut majors: Vec<u16> = changes.keys().copied().collect();
        majors.retain(|major| changes[major].contains(feature));
        if majors.len() == changes.len() {
            majors.clear();
        }
        features_by_majors.entry(majors).or_default().push(*feature);
    }
    for (only_with, features) in features_by_majors {
        let is_same =
            |group: &&mut Group| group.features == features && group.only_with == only_with;
        match groups.iter_mut().find(is_same) {
            Some(group) => group.cpus.push(cpu),
            None => groups.push(Group { cpus: vec![cpu], features, only_with }),
        }
    }
}
