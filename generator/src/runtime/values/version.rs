//! Types and parsers for PTX versions (8.7), CUDA toolkit versions (12.4) and LLVM major versions
//! (21).

use crate::runtime::*;

/// A version of the PTX instruction set. It displays as `8.7`, and can be parsed from `8.7`, `87`,
/// `ptx87` and `+ptx87`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PtxVersion(u16);

impl PtxVersion {
    /// The version with this number: PTX 8.7 is `new(87)`, as in LLVM's `ptx87`.
    pub const fn new(number: u16) -> Self {
        PtxVersion(number)
    }

    /// Creates the PTX version `major.minor`: 8 and 7 give PTX 8.7. Returns `None` unless `major`
    /// is 1 to 99 and `minor` is 0 to 9.
    pub const fn from_parts(major: u32, minor: u32) -> Option<Self> {
        match join_tenths(major, minor) {
            Some(number) => Some(PtxVersion(number)),
            None => None,
        }
    }

    /// The version as one number: 87 for PTX 8.7.
    pub const fn number(self) -> u16 {
        self.0
    }
}

impl fmt::Display for PtxVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        pad(f, format_args!("{}.{}", self.0 / 10, self.0 % 10))
    }
}

impl FromStr for PtxVersion {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text.trim();
        let number = tenths(after(text, &["+ptx", "ptx"]).unwrap_or(text));
        number.map(PtxVersion).ok_or(ParseError::expected("a PTX version such as 8.7, 87 or ptx87"))
    }
}

/// The version of a CUDA toolkit, without its patch level. It displays as `12.4`, and can be parsed
/// from `12.4`, `12.4.1`, `V12.4.131`, `12.4 Update 1`, `12.4.1-1`, `12040`, `cu124` and the output
/// of `nvcc --version`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CudaVersion {
    /// The major version: 12 for CUDA 12.4.
    pub major: u8,
    /// The minor version: 4 for CUDA 12.4.
    pub minor: u8,
}

impl CudaVersion {
    /// The version `major.minor`: CUDA 12.4 is `new(12, 4)`.
    pub const fn new(major: u8, minor: u8) -> Self {
        CudaVersion { major, minor }
    }

    /// Decodes a value of `CUDA_VERSION` or `cuDriverGetVersion`: 12080 is CUDA 12.8. `None` if the
    /// number cannot be a version.
    pub const fn from_number(number: u32) -> Option<Self> {
        let major = number / 1000;
        let minor = number % 1000 / 10;
        let last_digit = number % 10;
        if major == 0 || major > 65 || minor >= 50 || last_digit != 0 {
            return None;
        }
        Some(Self::new(major as u8, minor as u8))
    }

    pub(crate) const fn key(self) -> u16 {
        u16::from_be_bytes([self.major, self.minor])
    }

    fn parse(text: &str) -> Option<Self> {
        if let Some(release) = labelled(text, "release ") {
            return Self::parse_dotted(release);
        }
        if let Some(build) = labelled(text, "Build cuda_") {
            let (release, _) = build.split_once(".r")?;
            return Self::parse_dotted(release);
        }
        let text = after(text, &["cuda-", "cuda"]).unwrap_or(text);
        // In a Python wheel's version, such as PyTorch's `2.11.0+cu128`, the CUDA version is in the
        // part after the `+`.
        let local = text.rsplit('+').next().unwrap_or(text);
        if let Some(tag) = after(local, &["cu"]) {
            return Self::parse_wheel_tag(tag);
        }
        match digits(text) {
            Some(number) => Self::from_number(number),
            None => Self::parse_dotted(without_package_revision(text)),
        }
    }

    /// Parses the digits of the CUDA tag of a Python wheel: `92` (from `cu92`) is CUDA 9.2, and
    /// `124` is CUDA 12.4. The `12` of a package name such as `nvidia-cublas-cu12` is rejected,
    /// because it means any CUDA 12.x.
    fn parse_wheel_tag(tag: &str) -> Option<Self> {
        let major_length = if tag.len() > 2 { 2 } else { 1 };
        let (major, minor) = tag.split_at_checked(major_length)?;
        let major = digits(major).filter(|major| *major >= 7)?;
        Some(Self::new(major, digits(minor)?))
    }

    /// Parses a CUDA version that is written with dots, such as `12.4`, `V12.4.131` or
    /// `12.4 Update 1`. The patch or update number is discarded.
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
        pad(f, format_args!("{}.{}", self.major, self.minor))
    }
}

impl FromStr for CudaVersion {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        if CUDA_LABELS.iter().any(|label| labelled(text, label).is_some()) {
            return Err(ParseError::expected(
                "a toolkit, as `nvcc --version` prints it; nvidia-smi's CUDA Version is the driver's",
            ));
        }
        let expected = "a CUDA version with its minor number, such as 12.4, 12040 or cu124";
        Self::parse(text.trim()).ok_or(ParseError::expected(expected))
    }
}

/// Parses the major version of LLVM from `text`, for use with [`Query::llvm`]. It accepts `21`,
/// `21.1.0`, `llvmorg-21.1.0`, `22.0.0git`, and the output of `llc --version`, `clang --version`
/// and `rustc -vV`.
pub fn llvm_major(text: &str) -> Result<u16, ParseError> {
    let error = ParseError::expected(
        "an LLVM version such as 21 or 21.1.0, or what `llc --version` or `rustc -vV` prints",
    );
    // Reject Apple's clang, because its version numbers do not correspond to LLVM's.
    if labelled(text, "Apple clang").or(labelled(text, "Apple LLVM")).is_some() {
        return Err(error);
    }
    let text = text.trim();
    let version = labelled(text, "LLVM version")
        .or(labelled(text, "clang version"))
        .or(after(text, &["llvmorg-", "llvm-", "llvm", "v"]))
        .unwrap_or(text);

    // Ignore everything after a `-` or `+`. It marks a release candidate (`21.1.0-rc1`) or a Linux
    // distribution's build.
    let version = version.split(['-', '+']).next().unwrap_or(version);
    let version = before(version, &["git"]).unwrap_or(version);
    let mut parts = version.splitn(3, '.').map(digits::<u16>);
    let major = parts.next().flatten().ok_or(error)?;
    if parts.any(|part| part.is_none()) {
        return Err(error);
    }
    Ok(major)
}
