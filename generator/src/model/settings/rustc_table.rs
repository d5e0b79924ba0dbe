//! The settings that shape rustc's NVPTX feature table. Each can be given in `featgen.toml` or by a
//! command-line flag.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::Deserialize;

use crate::runtime::{Arch, Feature, PtxVersion, Suffix};

/// The oldest arch and the oldest PTX version that rustc supports, such as sm_70 and PTX 7.0.
/// `None` means that rustc supports every feature that LLVM has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Baseline(pub Option<(Arch, PtxVersion)>);

impl Baseline {
    pub const DEFAULT: Baseline =
        Baseline(Some((Arch::new(70, Suffix::Plain), PtxVersion::new(70))));

    /// Returns `ptx`, or the oldest PTX version that rustc supports if that is newer. rustc never
    /// emits an older version than that, even for a CPU that would allow it.
    pub fn raise(self, ptx: PtxVersion) -> PtxVersion {
        self.0.map_or(ptx, |(_, floor)| ptx.max(floor))
    }

    /// Whether rustc supports `feature`, that is, whether it is no older than the baseline's arch
    /// or PTX version.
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

/// The `Stability` that rustc's table gives to the NVPTX features that rustc supports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Stability {
    /// Users of nightly Rust can enable the features and test them with `cfg`
    #[default]
    Unstable,
    /// The features are closed to users, with the variant `Forbidden` of older rustc releases
    Forbidden,
    /// The features are closed to users, with the variant `InternalOnly`
    InternalOnly,
    /// The features are closed to users, and all crates of a build must agree on them
    TargetModifier,
}

/// How rustc's table treats the archs and PTX versions that are older than the oldest that it
/// supports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum BelowBaseline {
    /// Features older than the baseline are left out of the table
    #[default]
    Omit,
    /// Features older than the baseline get a row that makes their use a hard error
    Unsupported,
}
