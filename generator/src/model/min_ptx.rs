//! The minimum PTX version of an arch: the oldest that every release of LLVM and ptxas all take.

use super::{Fact, Model};
use crate::llvm::extract::Release;
use crate::runtime::{Arch, ArchInfo, Feature, PtxVersion};
use crate::support::diagnostic::Diagnostic;

impl Model {
    /// Each release that states a minimum for `arch`, with that minimum. Oldest first.
    pub fn stated_minimums(&self, arch: Arch) -> impl Iterator<Item = (&Release, PtxVersion)> {
        let releases = self.releases.iter();
        releases.filter_map(move |release| Some((release, *release.minimums.get(&arch)?)))
    }

    /// The highest minimum PTX that any release states for `arch`, which every release takes.
    pub fn stated_minimum(&self, arch: Arch) -> Option<PtxVersion> {
        self.stated_minimums(arch).map(|(_, minimum)| minimum).max()
    }

    /// The minimum PTX that ptxas takes for `arch`, as `cuda.toml` has it.
    pub fn ptxas_minimum(&self, arch: Arch) -> Option<PtxVersion> {
        self.cuda.gpu(arch)?.min_ptx.map(Fact::value)
    }

    /// The larger of the arch's minimum PTX and its floor.
    pub fn floored_ptx(&self, info: &ArchInfo) -> Option<PtxVersion> {
        let minimum = info.min_ptx?;
        match self.settings.ptx_floors.get(&info.arch) {
            Some((floor, _)) => Some(minimum.max(*floor)),
            None => Some(minimum),
        }
    }

    /// The minimum PTX that our tables publish for `arch`.
    pub(super) fn minimum(&self, arch: Arch, notes: &mut Vec<Diagnostic>) -> Option<PtxVersion> {
        if let Some(stated) = self.stated_minimum(arch) {
            let ptxas = self.ptxas_minimum(arch).filter(|ptxas| *ptxas > stated);
            let used = ptxas.map_or(stated, |ptxas| self.next_known(ptxas));
            self.warn_if_from_older_release(arch, used, notes);
            self.warn_if_alias_needs_more(arch, used, notes);
            return Some(used);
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
        let usable = self.next_known(ptxas);
        let message = format!(
            "LLVM's minimum PTX for {arch} is unknown: no release states one; \
             {usable} is used, after cuda.toml"
        );
        let subject = format!("{arch} ({usable})");
        notes.push(Diagnostic::warning(message).about("no minimum in LLVM", subject));
        Some(usable)
    }

    /// The first PTX version of the table from `version` on. LLVM can only be asked for a version
    /// that it has: 6.0 for the 5.1 that ptxas takes for sm_70.
    fn next_known(&self, version: PtxVersion) -> PtxVersion {
        let next = self.table.ptx.iter().find(|info| info.version >= version);
        next.map_or(version, |info| info.version)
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

    /// Warns if a release makes `arch` an alias of an arch that needs a newer PTX than `used`. The
    /// minimum is not raised for this: ptxas may take the old name only at the older versions.
    fn warn_if_alias_needs_more(&self, arch: Arch, used: PtxVersion, notes: &mut Vec<Diagnostic>) {
        for release in &self.releases {
            if let Some(real) = release.aliases.get(&arch)
                // A release may give the alias a minimum of its own, which `used` then meets.
                && !release.minimums.contains_key(&arch)
                && let Some(needed) = release.minimums.get(real)
                && *needed > used
            {
                let name = &release.name;
                let message =
                    format!("{name} takes {arch} for {real}, which needs PTX {needed}, not {used}");
                let subject = format!("{arch} ({needed} in {name})");
                notes.push(Diagnostic::warning(message).about("alias needs more", subject));
            }
        }
    }
}
