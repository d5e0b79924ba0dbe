//! The minimum PTX version of an arch: LLVM's if a release states one, and else ptxas's.

use std::collections::BTreeMap;

use super::{Fact, Model};
use crate::diagnostic::{Diagnostic, list};
use crate::runtime::{Arch, ArchInfo, Feature, PtxVersion};

impl Model {
    /// That of the newest release that states one.
    pub fn stated_minimum(&self, arch: Arch) -> Option<PtxVersion> {
        self.releases.iter().rev().find_map(|release| release.minimums.get(&arch).copied())
    }

    /// That of `cuda.toml`.
    pub fn ptxas_minimum(&self, arch: Arch) -> Option<PtxVersion> {
        self.cuda.gpu(arch)?.min_ptx.map(Fact::value)
    }

    /// The larger of the arch's minimum and its floor.
    pub fn floored_ptx(&self, info: &ArchInfo) -> Option<PtxVersion> {
        let minimum = info.min_ptx?;
        match self.settings.ptx_floors.get(&info.arch) {
            Some((floor, _)) => Some(minimum.max(*floor)),
            None => Some(minimum),
        }
    }

    /// The one that our tables publish.
    pub(super) fn minimum(&self, arch: Arch, notes: &mut Vec<Diagnostic>) -> Option<PtxVersion> {
        if let Some(stated) = self.stated_minimum(arch) {
            self.warn_of_other_minimums(arch, stated, notes);
            self.warn_if_from_older_release(arch, stated, notes);
            return Some(stated);
        }
        if !self.in_llvm(Feature::Arch(arch)) {
            return self.ptxas_minimum(arch);
        }
        let Some(ptxas) = self.ptxas_minimum(arch) else {
            let message = format!(
                "the minimum PTX of {arch} is unknown: no release states one, nor does cuda.toml"
            );
            notes.push(Diagnostic::warning(message).about("no minimum", arch));
            return None;
        };
        // LLVM can only be asked for a version that it has: 6.0 for the 5.1 that ptxas takes for sm_70.
        let next_known = self.table.ptx.iter().find(|info| info.version >= ptxas);
        let usable = next_known.map_or(ptxas, |info| info.version);
        let message = format!(
            "LLVM's minimum PTX for {arch} is unknown: no release states one; \
             {usable} is used, after cuda.toml"
        );
        let subject = format!("{arch} ({usable})");
        notes.push(Diagnostic::warning(message).about("no minimum in LLVM", subject));
        Some(usable)
    }

    fn warn_if_from_older_release(
        &self,
        arch: Arch,
        used: PtxVersion,
        notes: &mut Vec<Diagnostic>,
    ) {
        let newest = self.releases.iter().rfind(|release| release.cpus.contains(&arch));
        let Some(newest) = newest.filter(|release| !release.minimums.contains_key(&arch)) else {
            return;
        };
        let name = &newest.name;
        let message =
            format!("{name} states no minimum PTX for {arch}; another release's {used} is used");
        let subject = format!("{arch} ({used})");
        notes.push(Diagnostic::warning(message).about("minimum of another release", subject));
    }

    fn warn_of_other_minimums(&self, arch: Arch, used: PtxVersion, notes: &mut Vec<Diagnostic>) {
        let mut last_to_state: BTreeMap<PtxVersion, &str> = BTreeMap::new();
        for release in &self.releases {
            if let Some(minimum) = release.minimums.get(&arch) {
                last_to_state.insert(*minimum, &release.name);
            }
        }
        if last_to_state.len() > 1 {
            let all = list(last_to_state.iter().map(|(ptx, name)| format!("{ptx} in {name}")));
            let subject = format!("{arch} ({all})");
            let message = format!(
                "the releases disagree on the minimum PTX of {subject}; \
                 the newest release's {used} is used"
            );
            notes.push(Diagnostic::warning(message).about("several minimums", subject));
        }
        if let Some(ptxas) = self.ptxas_minimum(arch)
            && ptxas > used
        {
            let message = format!(
                "LLVM's minimum PTX for {arch}, {used}, is used, \
                 though cuda.toml says that ptxas needs {ptxas}"
            );
            let subject = format!("{arch} ({used}, not {ptxas})");
            notes.push(Diagnostic::warning(message).about("minimum below ptxas's", subject));
        }
    }
}
