//! Types that describe the GPU code in a binary as a list of cubins (machine code) and PTX, and
//! that print such a list in the notation of nvcc, CMake or PyTorch.

use crate::runtime::*;

/// The two forms in which a binary can contain GPU code: a cubin (machine code) or PTX (assembly
/// that the driver compiles at load time).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum CodeKind {
    /// A cubin, which is machine code for one GPU architecture. It displays as `cubin`.
    Cubin,
    /// PTX, which the driver compiles at load time. It displays as `ptx`.
    Ptx,
}

impl fmt::Display for CodeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            CodeKind::Cubin => pad(f, "cubin"),
            CodeKind::Ptx => pad(f, "ptx"),
        }
    }
}

/// One piece of GPU code in a binary: a cubin or PTX for one architecture. It displays in nvcc's
/// notation, which is `sm_80` for a cubin and `compute_80` for PTX.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Code {
    /// The arch that the code was compiled for.
    pub arch: Arch,
    /// Whether the code is a cubin or PTX.
    pub kind: CodeKind,
}

impl Code {
    /// Machine code for `arch`.
    pub const fn cubin(arch: Arch) -> Self {
        Code { arch, kind: CodeKind::Cubin }
    }

    /// PTX for `arch`.
    pub const fn ptx(arch: Arch) -> Self {
        Code { arch, kind: CodeKind::Ptx }
    }

    /// Formats this code in CMake's notation: `80-real` for a cubin, and `80-virtual` for PTX.
    /// Messages use this notation because it leaves no doubt about which of the two is meant.
    pub(crate) fn for_cmake(self) -> impl fmt::Display {
        let suffix = match self.kind {
            CodeKind::Cubin => "real",
            CodeKind::Ptx => "virtual",
        };
        show(move |f| write!(f, "{}-{suffix}", self.arch.spelled(Spelling::Cmake)))
    }

    /// Formats this code for use in the text of a message: `sm_80 cubin` or `sm_80 PTX`.
    pub(crate) fn in_words(self) -> impl fmt::Display {
        show(move |f| match self.kind {
            CodeKind::Cubin => write!(f, "{} cubin", self.arch),
            CodeKind::Ptx => write!(f, "{} PTX", self.arch),
        })
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            CodeKind::Cubin => pad(f, self.arch),
            CodeKind::Ptx => pad(f, self.arch.spelled(Spelling::Compute)),
        }
    }
}

/// One `-gencode arch=...,code=...` option of nvcc. `code` is the cubin or PTX that ends up in the
/// binary, and `source` is the virtual architecture (`arch=`) that the source is first compiled
/// for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct GencodeEntry {
    pub(crate) code: Code,
    pub(crate) source: Arch,
}

impl From<Code> for GencodeEntry {
    fn from(code: Code) -> Self {
        GencodeEntry { code, source: code.arch }
    }
}

/// The build tool in whose notation a [`CodeList`] is printed: nvcc, CMake or PyTorch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ListSpelling {
    /// Flags for nvcc: one flag such as `-gencode=arch=compute_80,code=sm_80` for each cubin or PTX
    /// in the list.
    Nvcc,
    /// A value for CMake's `CMAKE_CUDA_ARCHITECTURES`, such as `80-real;90`.
    Cmake,
    /// A value for PyTorch's `TORCH_CUDA_ARCH_LIST`, such as `8.0;9.0+PTX`. This notation cannot
    /// request PTX without a cubin, so each PTX entry also brings the cubin for its architecture.
    PyTorch,
}

/// The list of cubins and PTX in a binary, sorted and without duplicates. It displays in nvcc's
/// notation, such as `sm_80 sm_90 compute_90`. [`Table::parse_code`] parses a list from the
/// notation of nvcc, CMake or PyTorch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[must_use]
pub struct CodeList {
    /// Fixed-size storage, because this crate cannot allocate. The list's entries come first, in
    /// sorted order, and the unused slots after them are `None`.
    slots: [Option<GencodeEntry>; CodeList::CAPACITY],
}

impl CodeList {
    /// The maximum number of entries in a list. It is enough for both a cubin and PTX for every
    /// known architecture.
    pub const CAPACITY: usize = 192;

    /// A list with no entries.
    pub const fn new() -> Self {
        CodeList { slots: [None; Self::CAPACITY] }
    }

    /// Adds `code` to the list, unless it is already there. Returns `false` only if `code` could
    /// not be added because the list is full.
    #[must_use]
    pub fn insert(&mut self, code: Code) -> bool {
        self.insert_entry(code.into())
    }

    pub(crate) fn insert_entry(&mut self, entry: GencodeEntry) -> bool {
        if self.contains(entry.code) {
            return true;
        }
        let Some(free) = self.slots.iter_mut().find(|slot| slot.is_none()) else {
            return false;
        };
        *free = Some(entry);
        self.slots.sort_unstable_by_key(|slot| (slot.is_none(), *slot));
        true
    }

    /// Iterates over the list in order of architecture, oldest first. For the same architecture,
    /// the cubin comes before the PTX.
    pub fn iter(&self) -> impl Iterator<Item = Code> + '_ {
        self.entries().map(|entry| entry.code)
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = GencodeEntry> + '_ {
        self.slots.iter().map_while(|slot| *slot)
    }

    /// Whether `code` is an entry of the list.
    pub fn contains(&self, code: Code) -> bool {
        self.iter().any(|entry| entry == code)
    }

    /// Whether the list has no entry.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    pub(crate) fn filtered(&self, keep: impl Fn(GencodeEntry) -> bool) -> CodeList {
        let mut list = CodeList::new();
        for (slot, entry) in list.slots.iter_mut().zip(self.entries().filter(|entry| keep(*entry)))
        {
            *slot = Some(entry);
        }
        list
    }

    /// Returns one nvcc `-gencode` flag for each entry of the list, as separate arguments for use
    /// with `Command::args`.
    pub fn nvcc_arguments(&self) -> impl Iterator<Item = impl fmt::Display> + '_ {
        self.entries().map(Argument::Gencode)
    }

    /// Formats the list in the notation of the tool `spelling`, such as `80-real;90` for CMake.
    pub fn spelled(&self, spelling: ListSpelling) -> impl fmt::Display + '_ {
        show(move |f| match spelling {
            ListSpelling::Nvcc => write_joined(f, self.nvcc_arguments(), " "),
            ListSpelling::Cmake => {
                write_joined(f, self.one_for_each_arch().map(|code| self.cmake_item(code)), ";")
            }
            ListSpelling::PyTorch => {
                write_joined(f, self.one_for_each_arch().map(pytorch_item), ";")
            }
        })
    }

    /// Iterates over the list, yielding only one entry for each architecture. If the list has both
    /// a cubin and PTX for an architecture, the PTX entry is yielded.
    fn one_for_each_arch(&self) -> impl Iterator<Item = Code> + '_ {
        self.iter()
            .filter(|code| code.kind == CodeKind::Ptx || !self.contains(Code::ptx(code.arch)))
    }

    fn cmake_item(&self, code: Code) -> impl fmt::Display {
        let has_both = code.kind == CodeKind::Ptx && self.contains(Code::cubin(code.arch));
        show(move |f| {
            if has_both {
                write!(f, "{}", code.arch.spelled(Spelling::Cmake))
            } else {
                write!(f, "{}", code.for_cmake())
            }
        })
    }
}

fn pytorch_item(code: Code) -> impl fmt::Display {
    let capability = code.arch.spelled(Spelling::Capability);
    show(move |f| match code.kind {
        CodeKind::Cubin => write!(f, "{capability}"),
        CodeKind::Ptx => write!(f, "{capability}+PTX"),
    })
}

impl Default for CodeList {
    fn default() -> Self {
        CodeList::new()
    }
}

impl fmt::Debug for CodeList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.entries()).finish()
    }
}

impl fmt::Display for CodeList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        pad(f, show(|f| write_joined(f, self.iter(), " ")))
    }
}
