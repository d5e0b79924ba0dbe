//! The `Arch` type for GPU architectures such as `sm_90a`, with parsing and printing in the
//! notations that LLVM, nvcc, CMake and PyTorch use.

use crate::runtime::*;

/// The letter at the end of an [`Arch`]'s name, if any, as in `sm_100`, `sm_100a` and `sm_100f`. It
/// determines on which GPUs the PTX for that architecture runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Suffix {
    /// No suffix, as in `sm_90`. The PTX runs on every GPU with this compute capability or a higher
    /// one.
    Plain,
    /// The suffix `a` (architecture-specific), as in `sm_90a`. The code runs only on GPUs with
    /// exactly this compute capability.
    A,
    /// The suffix `f` (family-specific), as in `sm_100f`. The code runs on this GPU and on later
    /// GPUs of the same family, such as `sm_103`.
    F,
}

/// A GPU architecture that code is compiled for, such as `sm_90a`. An architecture without a suffix
/// (a "plain" one) also identifies a GPU: compute capability 9.0 is `sm_90`.
///
/// It can be parsed from `sm_90a`, `SM90a`, `compute_90a`, `lto_90a`, `90a`, `9.0a`, `90a-real`,
/// `90a-virtual` and `9.0a+PTX`. Parsing does not check that the architecture exists; use
/// [`Table::arch`] for that.
///
/// `Ord` is meant only for sorting. To test compatibility, use [`Table::includes`] and
/// [`Table::runs_on`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Arch {
    /// The arch's number: 90 for `sm_90a`.
    pub number: u16,
    /// The arch's suffix: [`Suffix::A`] for `sm_90a`.
    pub suffix: Suffix,
}

/// A notation for printing an [`Arch`]. Different tools write the same architecture differently,
/// such as `sm_90a`, `90a` or `9.0a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Spelling {
    /// The form `sm_90a`, which rustc, llc and clang use, as does nvcc for real architectures
    /// (machine code).
    Sm,
    /// The form `compute_90a`, which nvcc uses for virtual architectures (PTX).
    Compute,
    /// The form `90a`, which CMake uses in `CUDA_ARCHITECTURES`.
    Cmake,
    /// The form `9.0a`, which is how a compute capability is written.
    Capability,
}

impl Arch {
    /// The arch with this number and suffix: `sm_90a` is `new(90, Suffix::A)`.
    pub const fn new(number: u16, suffix: Suffix) -> Self {
        Arch { number, suffix }
    }

    /// Converts a compute capability, as CUDA reports it, to an architecture without a suffix:
    /// major 8 and minor 6 give `sm_86`. Returns `None` unless `major` is 1 to 99 and `minor` is 0
    /// to 9.
    pub const fn from_capability(major: u32, minor: u32) -> Option<Self> {
        match join_tenths(major, minor) {
            Some(number) => Some(Arch::new(number, Suffix::Plain)),
            None => None,
        }
    }

    /// The major version of the compute capability: 8 for `sm_86`.
    pub(crate) const fn major(self) -> u16 {
        self.number / 10
    }

    /// The arch with the same number and no suffix: `sm_90` for `sm_90a`.
    pub const fn plain(self) -> Self {
        Arch::new(self.number, Suffix::Plain)
    }

    pub(crate) const fn key(self) -> u32 {
        self.number as u32 * 4 + self.suffix as u32
    }

    /// Parses a list of architectures that are separated by `;`, `,` or whitespace, such as
    /// `80;90a`. Yields one result for each item.
    pub fn parse_list(text: &str) -> impl Iterator<Item = Result<Arch, ParseError>> + '_ {
        Self::list_items(text).map(str::parse)
    }

    pub(crate) fn list_items(text: &str) -> impl Iterator<Item = &str> {
        let items = text.split(|c: char| c == ';' || c == ',' || c.is_whitespace());
        // A space next to the plus sign, as in `7.0 + PTX`, makes `+` and `PTX` separate items.
        // Skip those items, because they are not architectures.
        let is_stray = |item: &str| is_one_of(item, &["+ptx", "ptx", "+", ""]);
        items.filter(move |item| !is_stray(item))
    }

    /// Returns the architecture's name in the notation `spelling`. For example, `sm_90a` in
    /// [`Spelling::Compute`] displays as `compute_90a`.
    pub fn spelled(self, spelling: Spelling) -> impl fmt::Display {
        let number = self.number;
        let suffix = match self.suffix {
            Suffix::Plain => "",
            Suffix::A => "a",
            Suffix::F => "f",
        };
        show(move |f| match spelling {
            Spelling::Sm => write!(f, "sm_{number}{suffix}"),
            Spelling::Compute => write!(f, "compute_{number}{suffix}"),
            Spelling::Cmake => write!(f, "{number}{suffix}"),
            Spelling::Capability => write!(f, "{}.{}{suffix}", number / 10, number % 10),
        })
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spelled(Spelling::Sm).fmt(f)
    }
}

impl FromStr for Arch {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text.trim();
        let text = after(text, &["+sm_", "sm_", "sm", "compute_", "lto_"]).unwrap_or(text);
        let text = before(text, &["+ptx", "+ ptx", "-real", "-virtual"]).unwrap_or(text);
        let (number, suffix) = if let Some(number) = before(text, &["a"]) {
            (number, Suffix::A)
        } else if let Some(number) = before(text, &["f"]) {
            (number, Suffix::F)
        } else {
            (text, Suffix::Plain)
        };
        let arch = tenths(number).map(|number| Arch::new(number, suffix));
        arch.ok_or(ParseError::expected("an architecture such as sm_90a, compute_90, 90 or 9.0"))
    }
}
