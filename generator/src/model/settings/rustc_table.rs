//! The choices about rustc's table that `featgen.toml` and the flags make.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::Deserialize;

use crate::runtime::{Arch, Feature, PtxVersion, Suffix};

/// The arch and PTX version at which rustc's table starts; `None` keeps everything.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Baseline(pub Option<(Arch, PtxVersion)>);

impl Baseline {
    pub const DEFAULT: Baseline =
        Baseline(Some((Arch::new(70, Suffix::Plain), PtxVersion::new(70))));

    /// `ptx`, or the baseline's version if that is newer. rustc knows no PTX feature below its
    /// baseline, and never emits such a version.
    pub fn raise(self, ptx: PtxVersion) -> PtxVersion {
        self.0.map_or(ptx, |(_, floor)| ptx.max(floor))
    }

    pub fn keeps(self, feature: Feature) -> bool {
        self.0.is_none_or(|(oldest_arch, oldest_ptx)| match feature {
            Feature::Arch(arch) => arch >= oldest_arch,
            Feature::Ptx(ptx) => ptx >= oldest_ptx,
        })
    }
}

impl FromStr for Baseline {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Baseline, Self::Err> {
        if text.trim().eq_ignore_ascii_case("none") {
            return Ok(Baseline(None));
        }
        let parts = text.split([',', ';', ' ']).filter(|part| !part.is_empty());
        let features: Vec<Option<Feature>> =
            parts.map(|part| part.trim_start_matches('+').parse().ok()).collect();
        match features[..] {
            [Some(Feature::Arch(arch)), Some(Feature::Ptx(ptx))]
            | [Some(Feature::Ptx(ptx)), Some(Feature::Arch(arch))]
                if arch == arch.plain() =>
            {
                Ok(Baseline(Some((arch, ptx))))
            }
            _ => Err("expected a plain arch and a PTX feature, as in `sm_70,ptx70`, or `none`"),
        }
    }
}

impl Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some((arch, ptx)) => write!(f, "{arch},{}", Feature::Ptx(ptx)),
            None => write!(f, "none"),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Stability {
    #[default]
    Unstable,
    Forbidden,
    InternalOnly,
}

/// What becomes of the features below the baseline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum BelowBaseline {
    /// The features below the baseline have no rows
    #[default]
    Omit,
    /// The features below the baseline have guard rows, which make their use a hard error
    Unsupported,
}
