//! Checks that two settings in `featgen.toml` name architectures and PTX versions that exist:
//! `[ptx_floors]` (the lowest PTX version to request for an architecture) and the baseline (the
//! oldest architecture and PTX version that rustc supports).

use super::Model;
use crate::runtime::{Arch, Feature, PtxVersion};
use crate::support::diagnostic::{Diagnostic, Result, list};

impl Model {
    pub(super) fn check_settings(&self, notes: &mut Vec<Diagnostic>) -> Result<()> {
        for (arch, (ptx, place)) in &self.settings.ptx_floors {
            self.check_exists("floor", *arch, *ptx).map_err(|error| error.at(place))?;
        }
        if let Some((arch, ptx)) = self.settings.baseline.0 {
            let place = self.settings.baseline_place.as_ref();
            self.check_exists("baseline", arch, ptx).map_err(|error| error.at(place))?;
        }
        self.warn_of_floors_in_no_llvm(notes);
        Ok(())
    }

    /// Warns if a PTX version configured in `[ptx_floors]` is unknown to every loaded LLVM release.
    /// This can happen because a CUDA toolkit may support a newer PTX version than LLVM does.
    fn warn_of_floors_in_no_llvm(&self, notes: &mut Vec<Diagnostic>) {
        let mut floors = Vec::new();
        let mut first_place = None;
        for (arch, (ptx, place)) in &self.settings.ptx_floors {
            if self.in_llvm(Feature::Arch(*arch)) && !self.in_llvm(Feature::Ptx(*ptx)) {
                floors.push(format!("{} for {arch}", Feature::Ptx(*ptx)));
                first_place.get_or_insert(place);
            }
        }
        if !floors.is_empty() {
            let message = format!("no LLVM among these releases has the floor {}", list(floors));
            let help = "CMake would pass it to a clang that does not know it; \
                        choose another in `[ptx_floors]`";
            notes.push(Diagnostic::warning(message).at(first_place).help(help));
        }
    }

    fn check_exists(&self, setting: &str, arch: Arch, ptx: PtxVersion) -> Result<()> {
        if self.table.arch(arch).is_none() {
            let choices = list(self.table.archs.iter().map(|info| info.arch));
            return Err(unknown(setting, Feature::Arch(arch), &choices));
        }
        if self.table.ptx(ptx).is_none() {
            let choices = list(self.table.ptx.iter().map(|info| Feature::Ptx(info.version)));
            return Err(unknown(setting, Feature::Ptx(ptx), &choices));
        }
        Ok(())
    }
}

fn unknown(setting: &str, feature: Feature, choices: &str) -> Diagnostic {
    Diagnostic::error(format!("the {setting} names {feature}, which no release or toolkit has"))
        .help(format!("the choices are {choices}"))
}
