//! The GPU code that was found in files.

use std::collections::BTreeMap;

use crate::runtime::{Arch, CudaVersion, Image};

/// The files with GPU code that were found under one path of the command line.
#[derive(Default)]
pub struct Found {
    pub path: String,
    pub files: Vec<CodeFile>,
    /// For each file that could not be read, its name and the cause.
    pub unreadable: Vec<String>,
    /// Each file within the path that may stand for GPU code and was left out, with the cause.
    pub not_read: Vec<(String, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FatBinaryEntry {
    Image(Image),
    /// LTO code: input for a linker, which no driver loads.
    Lto(Arch),
    /// An entry that is not understood, with the numbers of its header.
    Unknown {
        kind: u16,
        arch: u32,
    },
}

/// The contents of one fat binary. A cubin or PTX file counts as a fat binary of one entry.
#[derive(Default)]
pub struct FatBinary {
    /// The entries, sorted.
    pub entries: Vec<FatBinaryEntry>,
    pub is_relocatable: bool,
    /// Whether this is relocatable code in a linked file, which keeps it though no driver uses it.
    pub is_leftover: bool,
    /// Whether the file around the fat binary is code for an x86 processor.
    pub is_for_x86: bool,
    /// Whether the fat binary has no kernel and no variable.
    pub is_empty: bool,
}

pub struct CodeFile {
    /// The file's path. For a member of a zip, the zip's path and the member's name.
    pub path: String,
    pub groups: Vec<Group>,
    pub is_for_x86: bool,
}

/// The fat binaries of one file that hold the same entries.
#[derive(Default)]
pub struct Group {
    pub entries: Vec<FatBinaryEntry>,
    pub is_relocatable: bool,
    is_leftover: bool,
    pub count: usize,
    /// How many of the `count` fat binaries are empty.
    pub empty: usize,
}

impl CodeFile {
    /// Groups the fat binaries of the file at `path`. `None` if they are all empty.
    pub fn new(path: &str, binaries: Vec<FatBinary>) -> Option<CodeFile> {
        let is_for_x86 = binaries.iter().any(|binary| binary.is_for_x86);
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
        has_code.then(|| CodeFile { path: path.to_owned(), groups, is_for_x86 })
    }

    /// The groups that must load.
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
