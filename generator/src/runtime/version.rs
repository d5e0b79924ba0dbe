//! PTX, CUDA and driver versions, and their spellings.

use super::*;

/// A text that is no known spelling. It displays the spellings that would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParseError(pub(crate) &'static str);

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected {}", self.0)
    }
}

impl core::error::Error for ParseError {}

/// Digits and nothing else; `str::parse` would also take a sign.
pub(crate) fn digits<T: FromStr>(text: &str) -> Option<T> {
    text.bytes().all(|b| b.is_ascii_digit()).then(|| text.parse().ok()).flatten()
}

/// What follows the first prefix that `text` has in either case, less stray spaces.
pub(crate) fn after<'t>(text: &'t str, prefixes: &[&str]) -> Option<&'t str> {
    prefixes.iter().find_map(|prefix| {
        let (head, rest) = text.split_at_checked(prefix.len())?;
        head.eq_ignore_ascii_case(prefix).then(|| rest.trim_start())
    })
}

/// What comes before the first suffix that `text` has in either case, less stray spaces.
pub(crate) fn before<'t>(text: &'t str, suffixes: &[&str]) -> Option<&'t str> {
    suffixes.iter().find_map(|suffix| {
        let (rest, tail) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
        tail.eq_ignore_ascii_case(suffix).then(|| rest.trim_end())
    })
}

/// 87 for `8.7` or `87`. One digit alone could mean either half, so it is refused.
pub(crate) fn tenths(text: &str) -> Option<u16> {
    let number = match text.split_once('.') {
        Some((major, minor)) if minor.len() == 1 => {
            digits::<u16>(major)?.checked_mul(10)?.checked_add(digits(minor)?)?
        }
        _ => digits(text)?,
    };
    (number >= 10 && !text.starts_with('0')).then_some(number)
}

/// A version of the PTX instruction set. It displays as `8.7`, and parses from that, `87`,
/// `ptx87` and `+ptx87`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PtxVersion(u16);

impl PtxVersion {
    /// PTX 8.7 is `new(87)`, as in LLVM's `ptx87`.
    pub const fn new(number: u16) -> Self {
        PtxVersion(number)
    }

    /// 87 for PTX 8.7.
    pub const fn number(self) -> u16 {
        self.0
    }
}

impl fmt::Display for PtxVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0 / 10, self.0 % 10)
    }
}

impl FromStr for PtxVersion {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text.trim();
        let number = tenths(after(text, &["+ptx", "ptx"]).unwrap_or(text));
        number.map(PtxVersion).ok_or(ParseError("a PTX version such as 8.7, 87 or ptx87"))
    }
}

/// A CUDA toolkit. It displays as `12.4`, and parses from that, `12.4.1`, `V12.4.131`,
/// `12.4 Update 1`, `12040` and `cu124`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CudaVersion {
    /// 12 for CUDA 12.4.
    pub major: u8,
    /// 4 for CUDA 12.4.
    pub minor: u8,
}

impl CudaVersion {
    /// CUDA 12.4 is `new(12, 4)`.
    pub const fn new(major: u8, minor: u8) -> Self {
        CudaVersion { major, minor }
    }

    pub(crate) const fn key(self) -> u16 {
        u16::from_be_bytes([self.major, self.minor])
    }

    fn parse(text: &str) -> Option<Self> {
        let text = after(text, &["cuda-", "cuda"]).unwrap_or(text);
        if let Some(packed) = after(text, &["+cu", "cu"]) {
            // `cu92` and `cu124` are toolkits; the `cu12` in a package name is a whole series.
            let (major, minor) = packed.split_at_checked(packed.len().saturating_sub(1).min(2))?;
            return Some(Self::new(digits(major).filter(|major| *major >= 7)?, digits(minor)?));
        }
        if let Some(number @ 1000..) = digits::<u16>(text) {
            let minor = (number % 10 == 0 && number % 1000 < 500).then_some(number % 1000 / 10)?;
            return Some(Self::new((number / 1000).try_into().ok()?, minor.try_into().ok()?));
        }
        let text = after(text, &["v"]).unwrap_or(text);
        let (version, update) = text.split_once(char::is_whitespace).unwrap_or((text, "update 0"));
        digits::<u8>(after(update.trim_start(), &["update"])?)?;
        let mut parts = version.splitn(3, '.');
        let version = Self::new(digits(parts.next()?)?, digits(parts.next()?)?);
        parts.all(|patch| digits::<u32>(patch).is_some()).then_some(version)
    }
}

impl fmt::Display for CudaVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl FromStr for CudaVersion {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse(text.trim())
            .ok_or(ParseError("a CUDA version with its minor number, such as 12.4, 12040 or cu124"))
    }
}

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
        match (self.minor, other.minor, self.patch, other.patch) {
            _ if self.branch != other.branch => self.branch > other.branch,
            (Some(own), Some(theirs), ..) if own != theirs => own > theirs,
            (.., Some(own), Some(theirs)) => own >= theirs,
            _ => true,
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let mut parts = after(text, &["r"]).unwrap_or(text).splitn(3, '.');
        // A CUDA version, which nvidia-smi prints beside the driver's, must not pass for one.
        let branch = digits(parts.next()?).filter(|branch| (100..5000).contains(branch))?;
        let mut part = || parts.next().map_or(Some(None), |part| digits(part).map(Some));
        Some(Self::new(branch, part()?, part()?))
    }
}

impl fmt::Display for DriverVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.branch)?;
        self.minor.into_iter().chain(self.patch).try_for_each(|part| write!(f, ".{part:02}"))
    }
}

impl FromStr for DriverVersion {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse(text.trim())
            .ok_or(ParseError("a driver version such as 550.54.15, 550 or r550"))
    }
}
