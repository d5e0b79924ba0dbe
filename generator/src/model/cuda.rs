//! `cuda.toml`: the facts that LLVM does not have, checked against one another.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use crate::diagnostic::{Place, Result, Text, list};
use crate::runtime::{Arch, CudaVersion, DriverVersion, PtxVersion, Suffix};
use crate::toml_file::{Keyed, from_toml, parse_at, parse_keys};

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
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gpu {
    pub min_ptx: Option<Fact<PtxVersion>>,
    pub first: Option<Fact<CudaVersion>>,
    pub last: Option<Fact<CudaVersion>>,
}

impl Gpu {
    pub fn range(&self) -> (Option<CudaVersion>, Option<CudaVersion>) {
        (self.first.map(Fact::value), self.last.map(Fact::value))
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
    archs: Keyed<Gpu>,
}

#[derive(Clone)]
pub struct Cuda {
    pub toolkits: BTreeMap<CudaVersion, (Toolkit, Place)>,
    pub archs: BTreeMap<Arch, (Gpu, Place)>,
    /// From a GPU to the first of its family.
    pub family: BTreeMap<Arch, Arch>,
    pub tegra: BTreeSet<Arch>,
    pub renames: BTreeMap<Arch, Arch>,
}

impl Cuda {
    pub fn parse(text: &Arc<Text>) -> Result<Cuda> {
        let file: CudaFile = from_toml(text)?;
        let (toolkits, archs) = (parse_keys(file.toolkits, text)?, parse_keys(file.archs, text)?);
        let mut cuda = Cuda {
            toolkits,
            archs,
            family: BTreeMap::new(),
            tegra: BTreeSet::new(),
            renames: BTreeMap::new(),
        };
        let located = |archs: Vec<Spanned<String>>| -> Result<Vec<(Arch, Place)>> {
            archs.iter().map(|arch| parse_at(arch, text)).collect()
        };
        for family in file.families {
            let members = located(family.value())?;
            for (member, place) in &members {
                cuda.plain_gpu(*member, place)?;
                let first = members.iter().map(|(arch, _)| *arch).fold(*member, Arch::min);
                if cuda.family.insert(*member, first).is_some() {
                    return Err(place.error(format!("{member} is listed in `families` twice")));
                }
            }
        }
        for (gpu, place) in located(file.tegra.map(Fact::value).unwrap_or_default())? {
            cuda.plain_gpu(gpu, &place)?;
            cuda.tegra.insert(gpu);
        }
        cuda.check_toolkits()?;
        cuda.archs
            .iter()
            .try_for_each(|(arch, (gpu, place))| cuda.check_arch(*arch, gpu, place))?;
        for (old, (new, place)) in parse_keys(file.renames, text)? {
            let new = new.value();
            match (cuda.plain_gpu(old, &place)?.range(), cuda.plain_gpu(new, &place)?.range()) {
                ((_, Some(last)), (Some(first), _)) if last < first => {
                    _ = cuda.renames.insert(old, new)
                }
                _ => {
                    return Err(place.error(format!(
                        "to be renamed, {old} needs a `last` toolkit before the `first` of {new}"
                    )));
                }
            }
        }
        Ok(cuda)
    }

    pub fn gpu(&self, arch: Arch) -> Option<Gpu> {
        self.archs.get(&arch).map(|(gpu, _)| *gpu)
    }

    fn plain_gpu(&self, arch: Arch, place: &Place) -> Result<Gpu> {
        if arch.suffix != Suffix::Plain {
            return Err(place.error(format!("name the GPU here, {}, not {arch}", arch.plain())));
        }
        self.gpu(arch).ok_or_else(|| place.error(format!("{arch} is not in `[archs]`")))
    }

    fn check_toolkits(&self) -> Result<()> {
        let (mut newest_ptx, mut newest_driver) = (None, None);
        for (version, (toolkit, place)) in &self.toolkits {
            let ptx = toolkit.max_ptx.value();
            if let Some((older, more)) =
                newest_ptx.replace((version, ptx)).filter(|(_, more)| *more > ptx)
            {
                return Err(place.error(format!(
                    "CUDA {version} has PTX {ptx}, but the older CUDA {older} has {more}"
                )));
            }
            if let Some(driver) = toolkit.driver.map(Fact::value)
                && let Some((older, later)) =
                    newest_driver.replace((version, driver)).filter(|(_, later)| *later >= driver)
            {
                return Err(place.error(format!(
                    "CUDA {version} has driver {driver}, but the older CUDA {older} has {later}"
                )));
            }
        }
        Ok(())
    }

    fn check_arch(&self, arch: Arch, gpu: &Gpu, place: &Place) -> Result<()> {
        let (first, last) = gpu.range();
        if let Some(unknown) =
            first.into_iter().chain(last).find(|version| !self.toolkits.contains_key(version))
        {
            let error = place
                .error(format!("{arch} refers to CUDA {unknown}, which is not in `[toolkits]`"));
            return Err(error.help(format!("the toolkits are {}", list(self.toolkits.keys()))));
        }
        let (plain_first, plain_last) = self.plain_gpu(arch.plain(), place)?.range();
        let newest_ptx = first.map(|first| self.toolkits[&first].0.max_ptx.value());
        let fault = match (first, gpu.min_ptx.map(Fact::value).zip(newest_ptx)) {
            _ if last.is_some() && last < first => {
                "has its `last` toolkit before its `first`".to_owned()
            }
            (Some(first), Some((needs, has))) if needs > has => {
                format!("needs PTX {needs}, but its first toolkit, {first}, ends at {has}")
            }
            (Some(_), _) if first < plain_first => format!("starts before {}", arch.plain()),
            _ if plain_last.is_some() && (last.is_none() || last > plain_last) => {
                format!("ends after {}", arch.plain())
            }
            _ if arch.suffix == Suffix::F && !self.family.contains_key(&arch.plain()) => {
                format!("needs {} in one of the `families`", arch.plain())
            }
            _ => return Ok(()),
        };
        Err(place.error(format!("{arch} {fault}")))
    }
}
