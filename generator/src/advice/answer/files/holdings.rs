//! The data that `inspect` collects about the cubins and PTX in files, before it decides where they
//! load.

use std::collections::BTreeMap;
use std::fmt;

use crate::runtime::{Arch, CudaVersion, Image};

/// The files with GPU code that were found under one path of the command line.
#[derive(Default)]
pub struct Found {
    pub path: String,
    pub files: Vec<CodeFile>,
    /// An error message for each file that could not be read, with the file's name and the cause.
    pub unreadable: Vec<String>,
    /// The files under `path` that were skipped although they might contain GPU code. Each item is
    /// a file's path, and the reason for skipping it.
    pub not_read: Vec<(String, String)>,
    /// Like `not_read`, for the archives that `--only` does not select, but inside which one of its
    /// patterns might have matched.
    pub excluded: Vec<(String, String)>,
}

impl Found {
    /// Returns the length of each list, with which [`Found::truncate`] can undo later additions.
    pub fn lengths(&self) -> [usize; 4] {
        [self.files.len(), self.unreadable.len(), self.not_read.len(), self.excluded.len()]
    }

    pub fn truncate(&mut self, [files, unreadable, not_read, excluded]: [usize; 4]) {
        self.files.truncate(files);
        self.unreadable.truncate(unreadable);
        self.not_read.truncate(not_read);
        self.excluded.truncate(excluded);
    }
}

/// A family of host CPUs for which CUDA exists.
#[derive(Clone, Copy, PartialEq)]
pub enum Processor {
    X86,
    Arm,
    Power,
}

impl Processor {
    /// The processor that this program is running on.
    pub fn native() -> Option<Processor> {
        match std::env::consts::ARCH {
            "x86" | "x86_64" => Some(Processor::X86),
            "arm" | "aarch64" => Some(Processor::Arm),
            "powerpc64" => Some(Processor::Power),
            _ => None,
        }
    }
}

impl fmt::Display for Processor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Processor::X86 => "x86",
            Processor::Arm => "Arm",
            Processor::Power => "POWER",
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FatBinaryEntry {
    Image(Image),
    /// Intermediate code for link-time optimization. Only a linker reads it; a driver cannot load
    /// it.
    Lto(Arch),
    /// An entry of a kind that we cannot decode, with the raw kind and arch numbers from its
    /// header.
    Unknown {
        kind: u16,
        arch: u32,
    },
}

/// The contents of one fat binary. A cubin or PTX file counts as a fat binary of one entry.
#[derive(Default)]
pub struct FatBinary {
    /// The cubins, PTX modules and other entries of the fat binary, sorted.
    pub entries: Vec<FatBinaryEntry>,
    /// Whether the code was compiled with `nvcc -dc`, and so must be linked before it can load.
    pub is_relocatable: bool,
    /// Whether this is a copy of unlinked (`nvcc -dc`) code that a linked library has kept. The
    /// driver never loads such a copy, so `inspect` ignores it.
    pub is_leftover: bool,
    /// The host CPU of the library or program that contains the fat binary.
    pub processor: Option<Processor>,
    /// Whether the fat binary has no kernel and no variable.
    pub is_empty: bool,
}

pub struct CodeFile {
    /// The file's path. For a file inside a zip archive, such as a wheel, it is the archive's path
    /// followed by the member's name.
    pub path: String,
    pub groups: Vec<Group>,
    /// The host CPU that the file is for. `None` for a file such as a cubin, which any host can use.
    pub processor: Option<Processor>,
}

/// A set of fat binaries in one file that have the same entries. A library has one fat binary for
/// each source file, and most are built for the same archs, so they are checked together.
#[derive(Default)]
pub struct Group {
    pub entries: Vec<FatBinaryEntry>,
    pub is_relocatable: bool,
    is_leftover: bool,
    pub count: usize,
    /// How many of the `count` fat binaries have no kernel and no variable.
    pub empty: usize,
}

impl CodeFile {
    /// Groups `binaries`, the fat binaries of the file at `path`, by their entries. Returns `None`
    /// if none of them has a kernel or a variable. `of_wheel` is the host CPU of the wheel that
    /// contains the file, which counts if the file has no host code itself.
    pub fn new(
        path: &str,
        binaries: Vec<FatBinary>,
        of_wheel: Option<Processor>,
    ) -> Option<CodeFile> {
        let processor = binaries.iter().find_map(|binary| binary.processor).or(of_wheel);
        let mut groups: BTreeMap<(bool, bool, Vec<FatBinaryEntry>), Group> = BTreeMap::new();
        for FatBinary { entries, is_relocatable, is_leftover, is_empty, .. } in binaries {
            let group = groups.entry((is_relocatable, is_leftover, entries.clone()));
            let blank = Group { entries, is_relocatable, is_leftover, ..Group::default() };
            let group = group.or_insert(blank);
            group.count += 1;
            group.empty += usize::from(is_empty);
        }
        let groups: Vec<Group> = groups.into_values().collect();
        let has_code = groups.iter().any(Group::has_code);
        has_code.then(|| CodeFile { path: path.to_owned(), groups, processor })
    }

    /// The groups that decide whether the file loads. Empty fat binaries, and leftover copies of
    /// unlinked code, are skipped.
    pub fn counted(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(|group| group.has_code() && !group.is_leftover)
    }
}

impl Group {
    pub fn with_code(&self) -> usize {
        self.count - self.empty
    }

    fn has_code(&self) -> bool {
        self.with_code() > 0
    }

    pub fn toolkit(&self) -> Option<CudaVersion> {
        self.images().find_map(|image| image.toolkit)
    }

    pub fn images(&self) -> impl Iterator<Item = Image> {
        self.entries.iter().filter_map(|entry| match entry {
            FatBinaryEntry::Image(image) => Some(*image),
            _ => None,
        })
    }
}
