//! Types for NVPTX target features, such as `sm_90` and `ptx80`, as they are written in rustc's
//! `-Ctarget-feature` and llc's `-mattr`.

use crate::runtime::*;

/// A target feature of LLVM's NVPTX back end: either an architecture or a PTX version. It is
/// printed and parsed in LLVM's notation, `sm_90a` or `ptx87`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Feature {
    /// An architecture, such as `sm_90a`.
    Arch(Arch),
    /// A PTX version, such as `ptx87`.
    Ptx(PtxVersion),
}

impl Feature {
    pub(crate) fn arch(self) -> Option<Arch> {
        match self {
            Feature::Arch(arch) => Some(arch),
            Feature::Ptx(_) => None,
        }
    }

    pub(crate) fn ptx(self) -> Option<PtxVersion> {
        match self {
            Feature::Arch(_) => None,
            Feature::Ptx(version) => Some(version),
        }
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Feature::Arch(arch) => pad(f, arch),
            Feature::Ptx(version) => pad(f, format_args!("ptx{}", version.number())),
        }
    }
}

impl FromStr for Feature {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text.trim();
        // Require the `ptx` or `sm` prefix. A bare number such as `80` is ambiguous between `sm_80`
        // and PTX 8.0.
        let feature = if after(text, &["ptx"]).is_some() {
            text.parse().map(Feature::Ptx).ok()
        } else if after(text, &["sm"]).is_some() {
            text.parse().map(Feature::Arch).ok()
        } else {
            None
        };
        feature.ok_or(ParseError::expected("a feature such as sm_90 or ptx80"))
    }
}

/// One item of `-Ctarget-feature` or `-mattr`, which turns a feature on (`+ptx80`) or off
/// (`-sm_90`). An item without a sign is parsed as `+`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FeatureFlag {
    /// The feature that is turned on or off.
    pub feature: Feature,
    /// `true` if the flag turns the feature on (`+`), and `false` if it turns the feature off
    /// (`-`).
    pub enabled: bool,
}

impl fmt::Display for FeatureFlag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.enabled { '+' } else { '-' };
        pad(f, format_args!("{sign}{}", self.feature))
    }
}

impl FromStr for FeatureFlag {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text.trim();
        let feature = text.strip_prefix(['+', '-']).unwrap_or(text).parse()?;
        Ok(FeatureFlag { feature, enabled: !text.starts_with('-') })
    }
}
