//! Computes the minimum PTX version of each architecture. LLVM releases and NVIDIA's assembler
//! ptxas can disagree about it, so the result is the oldest version that all of them accept.

use super::{Fact, Model};
use crate::llvm::extract::Release;
use crate::runtime::{Arch, ArchInfo, Feature, PtxVersion};
use crate::support::diagnostic::Diagnostic;

impl Model {
    /// Returns each LLVM release that specifies a minimum PTX version for `arch`, paired with that
    /// version. The oldest release comes first.
    pub fn stated_minimums(&self, arch: Arch) -> impl Iterator<Item = (&Release, PtxVersion)> {
        let releases = self.releases.iter();
        releases.filter_map(move |release| Some((release, *release.minimums.get(&arch)?)))
    }

    /// Returns the highest of the minimum PTX versions that the LLVM releases specify for `arch`.
    /// This is the oldest PTX version that satisfies all of them.
    pub fn stated_minimum(&self, arch: Arch) -> Option<PtxVersion> {
        self.stated_minimums(arch).map(|(_, minimum)| minimum).max()
    }

    /// Returns the oldest PTX version in which NVIDIA's assembler ptxas accepts `arch` as a target,
    /// as recorded in `cuda.toml`.
    pub fn ptxas_minimum(&self, arch: Arch) -> Option<PtxVersion> {
        self.cuda.gpu(arch)?.min_ptx.map(Fact::value)
    }

    /// Returns the PTX version that a build should request for an architecture. This is the
    /// architecture's minimum PTX version, or the version that the user configured for it in
    /// `[ptx_floors]` if that is higher.
    pub fn floored_ptx(&self, info: &ArchInfo) -> Option<PtxVersion> {
        let minimum = info.min_ptx?;
        match self.settings.ptx_floors.get(&info.arch) {
            Some((floor, _)) => Some(minimum.max(*floor)),
            None => Some(minimum),
        }
    }

    /// Computes the minimum PTX version that the generated tables give for `arch`: the higher of
    /// what the LLVM releases and ptxas require. Adds a warning to `notes` if LLVM has the
    /// architecture but its minimum had to be taken from elsewhere.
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

    /// Rounds `version` up to the next PTX version in the table, because LLVM has features for only
    /// some versions. For example, ptxas accepts `sm_70` from PTX 5.1, but LLVM has no `ptx51`, so
    /// the result is 6.0.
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

    /// Warns if an LLVM release makes `arch` an alias of another architecture whose minimum PTX
    /// version is higher than `used`, the minimum chosen for `arch`. The minimum is not raised in
    /// that case, because ptxas may accept the old name only in the older PTX versions.
    fn warn_if_alias_needs_more(&self, arch: Arch, used: PtxVersion, notes: &mut Vec<Diagnostic>) {
        for release in &self.releases {
            if let Some(real) = release.aliases.get(&arch)
                // If the release gives the alias a minimum PTX version of its own, no warning is
                // needed: the version that we publish is the highest that any release states.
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
