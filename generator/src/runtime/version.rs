//! PTX and CUDA versions, and their spellings.

use super::*;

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
        if let Some(tag) = after(text, &["+cu", "cu"]) {
            return Self::parse_wheel_tag(tag);
        }
        match digits::<u16>(text) {
            Some(number) => Self::from_macro(number),
            None => Self::parse_dotted(text),
        }
    }

    /// The digits of `cu92` or `cu124`. The `cu12` in a package name is a whole series.
    fn parse_wheel_tag(tag: &str) -> Option<Self> {
        let major_length = if tag.len() > 2 { 2 } else { 1 };
        let (major, minor) = tag.split_at_checked(major_length)?;
        let major = digits(major).filter(|major| *major >= 7)?;
        Some(Self::new(major, digits(minor)?))
    }

    /// The value of `CUDA_VERSION`: 12040.
    fn from_macro(number: u16) -> Option<Self> {
        let major = u8::try_from(number / 1000).ok()?;
        let minor = u8::try_from(number % 1000 / 10).ok()?;
        if major == 0 || minor >= 50 || number % 10 > 0 {
            return None;
        }
        Some(Self::new(major, minor))
    }

    /// `12.4`, `V12.4.131` or `12.4 Update 1`.
    fn parse_dotted(text: &str) -> Option<Self> {
        let mut text = after(text, &["v"]).unwrap_or(text);
        if let Some((version, update)) = text.split_once(char::is_whitespace) {
            let update = after(update.trim_start(), &["update"])?;
            digits::<u8>(update)?;
            text = version;
        }
        let mut parts = text.splitn(3, '.');
        let major = digits(parts.next()?)?;
        let minor = digits(parts.next()?)?;
        if let Some(patch) = parts.next() {
            digits::<u32>(patch)?;
        }
        Some(Self::new(major, minor))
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
