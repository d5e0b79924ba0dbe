//! Driver versions, and their spellings.

use super::*;

/// An NVIDIA driver, or a whole branch of them. It parses from `550.54.15`, `550` and `r550`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DriverVersion {
    /// 550 for 550.54.15.
    pub branch: u16,
    /// 54 for 550.54.15.
    pub minor: Option<u16>,
    /// 15 for 550.54.15.
    pub patch: Option<u16>,
}

impl DriverVersion {
    /// 570.26 is `new(570, Some(26), None)`.
    pub const fn new(branch: u16, minor: Option<u16>, patch: Option<u16>) -> Self {
        DriverVersion { branch, minor, patch }
    }

    /// Compares the parts that both have, so the branch 550 is as new as any driver in it.
    pub const fn is_at_least(self, other: DriverVersion) -> bool {
        if self.branch != other.branch {
            return self.branch > other.branch;
        }
        match (self.minor, other.minor) {
            (Some(own), Some(theirs)) if own != theirs => return own > theirs,
            _ => {}
        }
        match (self.patch, other.patch) {
            (Some(own), Some(theirs)) => own >= theirs,
            _ => true,
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let text = after(text, &["r"]).unwrap_or(text);
        let mut parts = text.splitn(3, '.');
        // A CUDA version, which nvidia-smi prints beside the driver's, must not pass for one.
        let branch = digits(parts.next()?).filter(|branch| (100..5000).contains(branch))?;
        let mut version = Self::new(branch, None, None);
        if let Some(minor) = parts.next() {
            version.minor = Some(digits(minor)?);
        }
        if let Some(patch) = parts.next() {
            version.patch = Some(digits(patch)?);
        }
        Some(version)
    }
}

impl fmt::Display for DriverVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.branch)?;
        for part in [self.minor, self.patch].into_iter().flatten() {
            write!(f, ".{part:02}")?;
        }
        Ok(())
    }
}

impl FromStr for DriverVersion {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse(text.trim())
            .ok_or(ParseError("a driver version such as 550.54.15, 550 or r550"))
    }
}
