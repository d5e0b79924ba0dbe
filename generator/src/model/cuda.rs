//! Parses `cuda.toml` and checks it for consistency. The file holds the facts that LLVM's sources
//! lack, such as which CUDA toolkits and drivers support each architecture and PTX version.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;
use toml::Spanned;

use super::drivers::{Drivers, DriversTable};
use crate::runtime::{Arch, CudaVersion, DriverVersion, PtxVersion, Suffix};
use crate::support::diagnostic::{Place, Result, Text, list};
use crate::support::toml_file::{Keyed, from_toml, parse_at, parse_keys};

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fact<T> {
    Measured(T),
    Published(T),
}

impl<T> Fact<T> {
    pub fn value(self) -> T {
        let (Fact::Measured(value) | Fact::Published(value)) = self;
        value
    }

    pub fn source(&self) -> &'static str {
        match self {
            Fact::Measured(_) => "measured",
            Fact::Published(_) => "published",
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Toolkit {
    pub max_ptx: Fact<PtxVersion>,
    pub driver: Option<Fact<DriverVersion>>,
    pub windows: Option<Fact<DriverVersion>>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gpu {
    pub min_ptx: Option<Fact<PtxVersion>>,
    pub first: Option<Fact<CudaVersion>>,
    pub last: Option<Fact<CudaVersion>>,
}

impl Gpu {
    pub fn min_ptx(&self) -> Option<PtxVersion> {
        self.min_ptx.map(Fact::value)
    }

    pub fn first(&self) -> Option<CudaVersion> {
        self.first.map(Fact::value)
    }

    pub fn last(&self) -> Option<CudaVersion> {
        self.last.map(Fact::value)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CudaFile {
    #[serde(default)]
    families: Vec<Fact<Vec<Spanned<String>>>>,
    tegra: Option<Fact<Vec<Spanned<String>>>>,
    #[serde(default)]
    renames: Keyed<Fact<Arch>>,
    toolkits: Keyed<Toolkit>,
    drivers: Option<DriversTable>,
    archs: Keyed<Gpu>,
}

#[derive(Clone)]
pub struct Cuda {
    pub toolkits: BTreeMap<CudaVersion, (Toolkit, Place)>,
    pub archs: BTreeMap<Arch, (Gpu, Place)>,
    /// Maps each GPU that belongs to a family to the oldest GPU of that family, such as `sm_103` to
    /// `sm_100`. Code for an `f` architecture runs only within its family.
    pub family: BTreeMap<Arch, Arch>,
    pub tegra: BTreeSet<Arch>,
    pub renames: BTreeMap<Arch, Arch>,
    pub drivers: Drivers,
}

impl Cuda {
    pub fn parse(text: &Arc<Text>) -> Result<Cuda> {
        let file: CudaFile = from_toml(text)?;
        let mut cuda = Cuda {
            toolkits: parse_keys(file.toolkits, text)?,
            archs: parse_keys(file.archs, text)?,
            family: BTreeMap::new(),
            tegra: BTreeSet::new(),
            renames: BTreeMap::new(),
            drivers: Drivers::default(),
        };
        for family in file.families {
            cuda.add_family(&parse_archs(&family.value(), text)?)?;
        }
        let tegra = file.tegra.map(Fact::value).unwrap_or_default();
        for (gpu, place) in parse_archs(&tegra, text)? {
            cuda.plain_gpu(gpu, &place)?;
            cuda.tegra.insert(gpu);
        }
        cuda.check_ptx_rises()?;
        cuda.check_drivers_rise()?;
        for (arch, (gpu, place)) in &cuda.archs {
            cuda.check_arch(*arch, gpu, place)?;
        }
        for (old, (new, place)) in parse_keys(file.renames, text)? {
            cuda.add_rename(old, new.value(), &place)?;
        }
        cuda.drivers = Drivers::new(file.drivers, text, &cuda)?;
        Ok(cuda)
    }

    pub fn gpu(&self, arch: Arch) -> Option<Gpu> {
        self.archs.get(&arch).map(|(gpu, _)| *gpu)
    }

    pub(super) fn plain_gpu(&self, arch: Arch, place: &Place) -> Result<Gpu> {
        if arch.suffix != Suffix::Plain {
            return Err(place.error(format!("name the GPU here, {}, not {arch}", arch.plain())));
        }
        self.gpu(arch).ok_or_else(|| place.error(format!("{arch} is not in `[archs]`")))
    }

    fn add_family(&mut self, members: &[(Arch, Place)]) -> Result<()> {
        let Some(first) = members.iter().map(|(arch, _)| *arch).min() else {
            return Ok(());
        };
        for (member, place) in members {
            self.plain_gpu(*member, place)?;
            if self.family.insert(*member, first).is_some() {
                return Err(place.error(format!("{member} is listed in `families` twice")));
            }
        }
        Ok(())
    }

    fn add_rename(&mut self, old: Arch, new: Arch, place: &Place) -> Result<()> {
        let old_ends = self.plain_gpu(old, place)?.last();
        let new_starts = self.plain_gpu(new, place)?.first();
        if old_ends.is_none() || old_ends >= new_starts {
            return Err(place.error(format!(
                "to be renamed, {old} needs a `last` toolkit before the `first` of {new}"
            )));
        }
        self.renames.insert(old, new);
        Ok(())
    }

    fn check_ptx_rises(&self) -> Result<()> {
        for (older, newer) in self.toolkits.iter().tuple_windows() {
            let (older_version, (older_toolkit, _)) = older;
            let (version, (toolkit, place)) = newer;
            let older_ptx = older_toolkit.max_ptx.value();
            let ptx = toolkit.max_ptx.value();
            if ptx < older_ptx {
                return Err(place.error(format!(
                    "CUDA {version} has PTX {ptx}, but the older CUDA {older_version} has {older_ptx}"
                )));
            }
        }
        Ok(())
    }

    fn check_drivers_rise(&self) -> Result<()> {
        let mut previous: Option<(CudaVersion, DriverVersion)> = None;
        for (version, (toolkit, place)) in &self.toolkits {
            let Some(driver) = toolkit.driver.map(Fact::value) else { continue };
            if let Some((older_version, older_driver)) = previous
                && older_driver >= driver
            {
                return Err(place.error(format!(
                    "CUDA {version} has driver {driver}, but the older CUDA {older_version} has {older_driver}"
                )));
            }
            previous = Some((*version, driver));
        }
        Ok(())
    }

    fn check_arch(&self, arch: Arch, gpu: &Gpu, place: &Place) -> Result<()> {
        for version in [gpu.first(), gpu.last()].into_iter().flatten() {
            if !self.toolkits.contains_key(&version) {
                let message =
                    format!("{arch} refers to CUDA {version}, which is not in `[toolkits]`");
                let help = format!("the toolkits are {}", list(self.toolkits.keys()));
                return Err(place.error(message).help(help));
            }
        }
        let plain = self.plain_gpu(arch.plain(), place)?;
        let fault =
            self.fault_in_entry(gpu).or_else(|| self.fault_against_plain(arch, gpu, &plain));
        match fault {
            Some(fault) => Err(place.error(format!("{arch} {fault}"))),
            None => Ok(()),
        }
    }

    /// Checks one entry of `[archs]` in `cuda.toml`. Returns the text of an error if its last CUDA
    /// toolkit is older than its first, or if its first toolkit does not support its minimum PTX
    /// version.
    fn fault_in_entry(&self, gpu: &Gpu) -> Option<String> {
        let first = gpu.first()?;
        if gpu.last().is_some_and(|last| last < first) {
            return Some("has its `last` toolkit before its `first`".to_owned());
        }
        let needs = gpu.min_ptx()?;
        let (toolkit, _) = &self.toolkits[&first];
        let has = toolkit.max_ptx.value();
        if needs > has {
            return Some(format!(
                "needs PTX {needs}, but its first toolkit, {first}, ends at {has}"
            ));
        }
        None
    }

    /// Checks the `cuda.toml` entry of an architecture such as `sm_90a` (`entry`) against the entry
    /// of the same GPU without a suffix, `sm_90` (`plain`). Returns the text of an error if they
    /// conflict, for example if the variant is supported by an earlier toolkit than the GPU itself.
    fn fault_against_plain(&self, arch: Arch, entry: &Gpu, plain: &Gpu) -> Option<String> {
        let gpu = arch.plain();
        if entry.first().is_some() && entry.first() < plain.first() {
            return Some(format!("starts before {gpu}"));
        }
        if let (Some(minimum), Some(plain)) = (entry.min_ptx(), plain.min_ptx())
            && minimum < plain
        {
            return Some(format!("has the minimum PTX {minimum}, below the {plain} of {gpu}"));
        }
        if let Some(end) = plain.last()
            && entry.last().is_none_or(|last| last > end)
        {
            return Some(format!("ends after {gpu}"));
        }
        if arch.suffix == Suffix::F && !self.family.contains_key(&gpu) {
            return Some(format!("needs {gpu} in one of the `families`"));
        }
        None
    }
}

fn parse_archs(names: &[Spanned<String>], text: &Arc<Text>) -> Result<Vec<(Arch, Place)>> {
    names.iter().map(|name| parse_at(name, text)).collect()
}
