//! Checks that the floors and the baseline name archs and PTX versions that exist.

use super::Model;
use crate::diagnostic::{Diagnostic, Result, list};
use crate::runtime::{Arch, Feature, PtxVersion};

impl Model {
    pub(super) fn check_settings(&self) -> Result<()> {
        for (arch, (ptx, place)) in &self.settings.ptx_floors {
            self.check_exists("floor", *arch, *ptx).map_err(|error| error.at(place))?;
        }
        if let Some((arch, ptx)) = self.settings.baseline.0 {
            let place = self.settings.baseline_place.as_ref();
            self.check_exists("baseline", arch, ptx).map_err(|error| error.at(place))?;
        }
        Ok(())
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
