//! Types for NVIDIA driver versions, such as 550.54.15, with parsing from the forms in which users
//! and nvidia-smi write them.

use crate::runtime::*;

/// The labels that precede the driver's version number in the output of nvidia-smi. Drivers from
/// branch 610 on print `KMD Version`; older drivers print `Driver Version`.
const NUMBER_LABELS: [&str; 2] = ["Driver Version", "KMD Version"];
/// The labels that precede the driver's CUDA version in the output of nvidia-smi. Drivers from
/// branch 610 on print `CUDA UMD Version`; older drivers print `CUDA Version`.
pub(crate) const CUDA_LABELS: [&str; 2] = ["CUDA UMD Version", "CUDA Version"];

/// The version of an NVIDIA driver, such as 550.54.15. If only the first number is set, it stands
/// for a whole driver branch (release series), such as 550.
///
/// It can be parsed from `550.54.15`, `550`, `r550`, `535.104.05-0ubuntu1`, the Windows forms
/// `560.94` and `32.0.15.6094`, and the output of nvidia-smi.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DriverVersion {
    /// The first part of the version: 550 for 550.54.15.
    pub branch: u16,
    /// The second part of the version: 54 for 550.54.15.
    pub minor: Option<u16>,
    /// The third part of the version: 15 for 550.54.15.
    pub patch: Option<u16>,
}

impl DriverVersion {
    /// The driver version with these parts: 570.26 is `new(570, Some(26), None)`.
    pub const fn new(branch: u16, minor: Option<u16>, patch: Option<u16>) -> Self {
        DriverVersion { branch, minor, patch }
    }

    /// Returns whether this driver version is at least `other`. Only the parts that both versions
    /// have are compared, so the bare branch 550 counts as at least 550.54.15.
    pub const fn is_at_least(self, other: DriverVersion) -> bool {
        if self.branch != other.branch {
            return self.branch > other.branch;
        }
        match (self.minor, other.minor) {
            (Some(ours), Some(theirs)) if ours != theirs => return ours > theirs,
            _ => {}
        }
        match (self.patch, other.patch) {
            (Some(ours), Some(theirs)) => ours >= theirs,
            _ => true,
        }
    }

    pub(crate) const fn of_branch(branch: u16) -> Self {
        Self::new(branch, None, None)
    }

    fn parse(text: &str) -> Option<Self> {
        Self::parse_dotted(text).or_else(|| Self::parse_device_manager(text))
    }

    /// Parses a version as Windows' Device Manager shows it: the last five digits of `32.0.15.6094`
    /// are the driver 560.94.
    fn parse_device_manager(text: &str) -> Option<Self> {
        let mut parts = text.splitn(4, '.').map(digits::<u16>);
        let (Some(6..=99), Some(_), Some(high @ 11..=19), Some(low @ 0..=9999)) =
            (parts.next()?, parts.next()?, parts.next()?, parts.next()?)
        else {
            return None;
        };
        let branch = high % 10 * 100 + low / 100;
        Some(Self::new(branch, Some(low % 100), None))
    }

    fn parse_dotted(text: &str) -> Option<Self> {
        let text = after(text, &["r"]).unwrap_or(text);
        let text = without_package_revision(text);
        let mut parts = text.splitn(3, '.');
        // Require at least three digits for the first number. Otherwise a CUDA version such as
        // 12.4, which nvidia-smi prints next to the driver version, would be parsed as a driver
        // version.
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
        let text = show(|f| {
            write!(f, "{}", self.branch)?;
            for part in [self.minor, self.patch].into_iter().flatten() {
                write!(f, ".{part:02}")?;
            }
            Ok(())
        });
        pad(f, text)
    }
}

impl FromStr for DriverVersion {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let number = number_in_output(text).unwrap_or(text.trim());
        Self::parse(number)
            .ok_or(ParseError::expected("a driver version such as 550.54.15, 550 or r550"))
    }
}

fn number_in_output(output: &str) -> Option<&str> {
    NUMBER_LABELS.iter().find_map(|label| labelled(output, label))
}

fn cuda_in_output(output: &str) -> Option<&str> {
    CUDA_LABELS.iter().find_map(|label| labelled(output, label))
}

/// An installed NVIDIA driver, identified by its version number (550.54.15), by the "CUDA Version"
/// that nvidia-smi shows for it (12.4), or by both.
///
/// It can be parsed from everything that [`DriverVersion`] accepts, and also from `12.4` and
/// `12040`. It displays as the text that it was parsed from, but that text is ignored in
/// comparisons.
#[derive(Clone, Copy, Debug)]
pub struct Driver {
    number: Option<DriverVersion>,
    cuda: Option<CudaVersion>,
    typed: Option<Excerpt>,
}

impl Driver {
    /// Returns the driver's version number, such as 550.54.15. Returns `None` if the driver is
    /// known only by its CUDA version.
    pub const fn number(self) -> Option<DriverVersion> {
        self.number
    }

    /// Returns the "CUDA Version" that the driver reports, if it was given. Lookups prefer it to
    /// the driver's version number, because it is also reliable on Jetson boards, whose drivers are
    /// numbered differently.
    pub const fn cuda(self) -> Option<CudaVersion> {
        self.cuda
    }

    pub(crate) const fn of_number(number: DriverVersion) -> Self {
        Driver { number: Some(number), cuda: None, typed: None }
    }

    /// Builds a `Driver` from the text of its version number and the text of its CUDA version.
    /// Either may be absent or unparsable (nvidia-smi can print `N/A`). Returns `None` if neither
    /// can be parsed.
    fn parse(number_text: Option<&str>, cuda_text: Option<&str>) -> Option<Self> {
        let number = number_text.and_then(DriverVersion::parse);
        let cuda = cuda_text.and_then(|text| text.parse::<CudaVersion>().ok());
        // Reject implausibly high CUDA versions. They are release numbers of Jetson Linux, such as
        // 36.4, which have the same format.
        let cuda = cuda.filter(|cuda| cuda.major < 20);
        let typed = if number.is_some() { number_text? } else { cuda.and(cuda_text)? };
        Some(Driver { number, cuda, typed: Some(Excerpt::new(typed)) })
    }
}

impl From<DriverVersion> for Driver {
    fn from(number: DriverVersion) -> Self {
        Driver::of_number(number)
    }
}

/// Creates a `Driver` that is known only by the CUDA version that it reports, in nvidia-smi or
/// through `cuDriverGetVersion`.
impl From<CudaVersion> for Driver {
    fn from(cuda: CudaVersion) -> Self {
        Driver { number: None, cuda: Some(cuda), typed: None }
    }
}

impl PartialEq for Driver {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number && self.cuda == other.cuda
    }
}

impl Eq for Driver {}

impl core::hash::Hash for Driver {
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        self.number.hash(state);
        self.cuda.hash(state);
    }
}

impl fmt::Display for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Driver { typed: Some(typed), .. } => pad(f, typed),
            Driver { number: Some(number), .. } => pad(f, number),
            Driver { cuda: Some(cuda), .. } => pad(f, cuda),
            _ => Ok(()),
        }
    }
}

impl FromStr for Driver {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text.trim();
        let driver = match (number_in_output(text), cuda_in_output(text)) {
            // Reject the output of `nvcc --version`. Its "release 12.4" is the version of the CUDA
            // toolkit, which says nothing about the installed driver.
            (None, None) if labelled(text, "release ").is_some() => None,
            (None, None) => Self::parse(Some(text), Some(text)),
            (number, cuda) => Self::parse(number, cuda),
        };
        driver.ok_or(ParseError::expected(
            "a driver such as 550.54.15 or r550, or the CUDA Version that nvidia-smi shows, such as 12.4",
        ))
    }
}
