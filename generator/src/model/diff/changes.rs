//! Computes how NVPTX support differs between an old and a new LLVM release, and which of the
//! differences can break users' builds.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use crate::llvm::extract::TooOldPtx;
use crate::measure::intrinsics::IntrinsicChanges;
use crate::model::facts::{ArchRow, Facts, ReleaseRow};
use crate::model::{Edges, Order};
use crate::runtime::{Arch, CudaVersion, Feature, PtxVersion};
use crate::support::diagnostic::list;

#[derive(Default, Serialize)]
pub struct Changes {
    pub archs_added: Vec<Feature>,
    pub archs_removed: Vec<Feature>,
    pub ptx_added: Vec<Feature>,
    pub ptx_removed: Vec<Feature>,
    /// The minimum PTX version of each architecture that the new LLVM release adds. The value is
    /// `None` if the release does not specify one.
    pub new_minimums: BTreeMap<Feature, Option<PtxVersion>>,
    pub minimums_changed: Vec<Change<Option<PtxVersion>>>,
    /// The architectures for which only one of the two compared LLVM releases specifies a minimum
    /// PTX version, so that it is unknown whether the minimum changed.
    pub minimums_unknown: Vec<Change<Option<PtxVersion>>>,
    pub aliases_changed: Vec<Change<Option<Arch>>>,
    /// The CPUs for which the two LLVM releases by default write different architectures in the PTX
    /// `.target` directive.
    pub default_targets_changed: Vec<Change<Arch>>,
    pub implications_changed: Vec<Change<Vec<Feature>>>,
    /// The CUDA toolkits for which the old and the new clang select different PTX versions. A
    /// toolkit is listed only if the PTX version is known for both releases.
    pub clang_changed: Vec<Change<Option<PtxVersion>, CudaVersion>>,
    /// Describes each harmless change in how LLVM handles PTX versions, such as a fatal error that
    /// no longer occurs. Each entry is a sentence for the report.
    pub behaviour_changed: Vec<String>,
    /// Describes each change that can break a build that worked with the old LLVM release. Each
    /// entry is a sentence for the report.
    pub breaking: Vec<String>,
    /// Describes each aspect of LLVM that may also have changed but was not compared, because we
    /// lack that information for one or both releases. Each entry is a sentence for the report.
    pub not_compared: Vec<String>,
    /// The changes to NVVM intrinsics. `None` unless results of the `measure` command are stored
    /// for both LLVM releases.
    #[serde(flatten)]
    pub intrinsics: Option<IntrinsicChanges>,
}

#[derive(Serialize)]
pub struct Change<T, N = Feature> {
    pub name: N,
    pub old: T,
    pub new: T,
}

/// How one of the two compared LLVM releases defines an architecture: as a target feature, as an
/// alias or not at all, and with which minimum PTX version.
#[derive(Clone, Copy, Default)]
struct ArchInLlvm {
    is_feature: bool,
    alias_of: Option<Arch>,
    minimum: Option<PtxVersion>,
}

impl ArchInLlvm {
    fn of(row: &ArchRow) -> ArchInLlvm {
        ArchInLlvm {
            is_feature: row.implies.is_some(),
            alias_of: row.alias_of,
            minimum: row.llvm_min_ptx.values().next_back().copied(),
        }
    }

    fn exists(self) -> bool {
        self.is_feature || self.alias_of.is_some()
    }
}

fn archs(facts: &Facts) -> BTreeMap<Feature, ArchInLlvm> {
    facts.archs.iter().map(|row| (Feature::Arch(row.name), ArchInLlvm::of(row))).collect()
}

/// Maps each LLVM target feature in `facts` to the features that it would directly imply in rustc's
/// feature table.
fn edges(facts: &Facts) -> Edges {
    let archs = facts.archs.iter().map(|row| (Feature::Arch(row.name), &row.implies));
    let ptx = facts.ptx.iter().map(|row| (row.name, &row.implies));
    let all = archs.chain(ptx).filter_map(|(feature, implies)| Some((feature, implies.clone()?)));
    let in_llvm: Edges = all.collect();
    let renames = facts.archs.iter().filter_map(|row| Some((row.name, row.renamed_to?))).collect();
    let features = in_llvm.keys().copied().collect();
    Order::from_edges(&in_llvm).edges_for_rustc(&features, &features, &renames)
}

/// Returns the features that are in `these` but not in `those`, as two lists: first the
/// architectures, and second the PTX versions.
fn only_in(these: &Edges, those: &Edges) -> (Vec<Feature>, Vec<Feature>) {
    let only = these.keys().filter(|feature| !those.contains_key(feature));
    only.partition(|feature| feature.arch().is_some())
}

/// Returns whether `facts` record the `.target` directive that LLVM writes for every CPU. For a GPU
/// with two names, such as sm_101 and sm_110, we cannot tell that from LLVM's source. So a release
/// that has aliases qualifies only if its data came from running llc or clang.
fn knows_default_targets(facts: &Facts) -> bool {
    let has_aliases = facts.archs.iter().any(|row| row.alias_of.is_some());
    !has_aliases || facts.releases.last().is_some_and(|newest| newest.measured)
}

type IsKnown = fn(&Facts) -> bool;

/// The kinds of information that may be missing for an LLVM release, depending on whether its data
/// came from source code, llc or clang. Each entry is a description for the report's "Not compared"
/// section, and a function that tests whether the information is present.
const MAY_BE_UNKNOWN: [(&str, IsKnown); 6] = [
    ("The minimum PTX versions", |facts| archs(facts).values().any(|arch| arch.minimum.is_some())),
    ("The implications that LLVM states itself, which no tool shows", |facts| {
        facts.releases.iter().all(|release| !release.measured)
    }),
    ("The `.target` of a GPU with two names, which only a tool shows", knows_default_targets),
    ("What a PTX version below the CPU's minimum does", |facts| {
        facts.releases.iter().all(|release| release.too_old_ptx.is_some())
    }),
    ("Whether a CPU turns on its PTX feature", |facts| {
        facts.releases.iter().all(|release| release.cpu_turns_on_ptx.is_some())
    }),
    ("clang's PTX version for each toolkit", |facts| {
        facts.releases.iter().any(|release| release.clang)
    }),
];

impl Changes {
    pub fn between(old: &Facts, new: &Facts, intrinsics: Option<IntrinsicChanges>) -> Changes {
        let old_edges = edges(old);
        let new_edges = edges(new);
        let (archs_added, ptx_added) = only_in(&new_edges, &old_edges);
        let (archs_removed, ptx_removed) = only_in(&old_edges, &new_edges);
        let mut changes = Changes {
            archs_added,
            archs_removed,
            ptx_added,
            ptx_removed,
            intrinsics,
            ..Changes::default()
        };
        changes.compare_archs(&archs(old), &archs(new));
        for ptx in &changes.ptx_removed {
            changes.breaking.push(format!("{ptx} is gone: `+{ptx}` no longer works."));
        }
        if knows_default_targets(old) && knows_default_targets(new) {
            changes.compare_default_targets(old, new);
        }
        changes.compare_implications(&old_edges, &new_edges);
        changes.compare_clang(old, new);
        if let (Some(before), Some(after)) = (old.releases.last(), new.releases.last()) {
            changes.compare_behaviour(before, after);
        }
        changes.list_not_compared(old, new);
        changes
    }

    fn compare_archs(
        &mut self,
        old: &BTreeMap<Feature, ArchInLlvm>,
        new: &BTreeMap<Feature, ArchInLlvm>,
    ) {
        for name in &self.archs_added {
            self.new_minimums.insert(*name, new[name].minimum);
        }
        for name in old.keys().merge(new.keys()).dedup() {
            let was = old.get(name).copied().unwrap_or_default();
            let is = new.get(name).copied().unwrap_or_default();
            self.compare_meaning(*name, was, is);
            self.compare_minimum(*name, was, is);
        }
    }

    fn compare_meaning(&mut self, name: Feature, was: ArchInLlvm, is: ArchInLlvm) {
        if was.alias_of != is.alias_of {
            self.aliases_changed.push(Change { name, old: was.alias_of, new: is.alias_of });
        }
        if was.exists() && !is.exists() {
            self.breaking.push(format!("{name} is gone: `-Ctarget-cpu={name}` no longer works."));
        }
        match (was.alias_of, is.alias_of) {
            (None, Some(target)) if was.is_feature => self.breaking.push(format!(
                "{name} is now only an alias of {target}: `-Ctarget-cpu={name}` still works, but \
                 the feature `{name}` is gone."
            )),
            (Some(before), Some(target)) if before != target => {
                self.breaking.push(format!("{name} now stands for {target}, not {before}."));
            }
            _ => {}
        }
    }

    fn compare_minimum(&mut self, name: Feature, was: ArchInLlvm, is: ArchInLlvm) {
        if was.minimum == is.minimum {
            return;
        }
        let change = Change { name, old: was.minimum, new: is.minimum };
        if let (Some(before), Some(needs)) = (was.minimum, is.minimum) {
            self.minimums_changed.push(change);
            if needs > before {
                self.breaking.push(format!("{name} now needs PTX {needs}, not {before}."));
            }
        } else if was.is_feature && is.is_feature {
            self.minimums_unknown.push(change);
        }
    }

    fn compare_default_targets(&mut self, old: &Facts, new: &Facts) {
        let is_cpu = |row: &&ArchRow| row.implies.is_some();
        for row in new.archs.iter().filter(is_cpu) {
            let cpu = row.name;
            let Some(old_row) = old.archs.iter().filter(is_cpu).find(|old| old.name == cpu) else {
                continue;
            };
            let before = old_row.default_target.unwrap_or(cpu);
            let after = row.default_target.unwrap_or(cpu);
            if before != after {
                let name = Feature::Arch(cpu);
                self.default_targets_changed.push(Change { name, old: before, new: after });
                self.breaking.push(format!(
                    "`-mcpu={cpu}` now writes `.target {after}` by default, not `.target {before}`."
                ));
            }
        }
    }

    fn compare_implications(&mut self, old: &Edges, new: &Edges) {
        // Restrict the old implications to the features that both releases have. It is enough to
        // check the direct implications among those features: if an indirect implication was lost,
        // then a direct one along its path was lost too.
        let common = Order::from_edges(old).edges(|feature| new.contains_key(&feature));
        let new_order = Order::from_edges(new);
        for (&name, implied) in &common {
            if old[&name] != new[&name] {
                let change = Change { name, old: old[&name].clone(), new: new[&name].clone() };
                self.implications_changed.push(change);
            }
            let lost = list(implied.iter().filter(|other| !new_order.includes(name, **other)));
            if !lost.is_empty() {
                self.breaking.push(format!(
                    "{name} no longer implies {lost}: code under that `cfg(target_feature)` is left out."
                ));
            }
        }
    }

    fn compare_behaviour(&mut self, old: &ReleaseRow, new: &ReleaseRow) {
        let too_old = "A PTX version below the CPU's minimum, such as `+ptx70` for sm_89,";
        match (old.too_old_ptx, new.too_old_ptx) {
            (Some(TooOldPtx::Raised), Some(TooOldPtx::Fatal)) => self
                .breaking
                .push(format!("{too_old} is now a fatal error; it was raised to the minimum.")),
            (Some(TooOldPtx::Fatal), Some(TooOldPtx::Raised)) => self
                .behaviour_changed
                .push(format!("{too_old} is now raised to the minimum; it was a fatal error.")),
            _ => {}
        }
        let feature = "the feature of its minimum PTX version, such as `ptx78` for sm_89";
        match (old.cpu_turns_on_ptx, new.cpu_turns_on_ptx) {
            (Some(true), Some(false)) => self.breaking.push(format!(
                "A CPU no longer turns on {feature}: code under that `cfg(target_feature)` is left out."
            )),
            (Some(false), Some(true)) => {
                self.behaviour_changed.push(format!("A CPU now turns on {feature}."));
            }
            _ => {}
        }
    }

    fn list_not_compared(&mut self, old: &Facts, new: &Facts) {
        for (what, is_known) in MAY_BE_UNKNOWN {
            let sides = match (is_known(old), is_known(new)) {
                (true, true) => continue,
                (false, true) => "the old side",
                (true, false) => "the new side",
                (false, false) => "both sides",
            };
            self.not_compared.push(format!("{what}: unknown on {sides}."));
        }
        let rest = match self.intrinsics {
            Some(_) => "Instructions, and the code that is generated.",
            None => "Instructions, intrinsics and the code that is generated.",
        };
        self.not_compared.push(rest.to_owned());
    }

    fn compare_clang(&mut self, old: &Facts, new: &Facts) {
        for row in &new.cuda {
            let before = old.cuda.iter().find(|before| before.version == row.version);
            let old = before.and_then(|before| before.clang_ptx);
            let new = row.clang_ptx;
            if old.is_some() && new.is_some() && old != new {
                self.clang_changed.push(Change { name: row.version, old, new });
            }
        }
    }
}
