//! Reads the metadata of a cubin, which is an ELF file with machine code for one GPU architecture:
//! the architecture, the CUDA toolkit that built the file, and whether the code is relocatable or
//! empty.

use std::io;

use object::{Object, ObjectSection, ReadRef};

use super::{damaged, number_at};
use crate::runtime::{Arch, CudaVersion, Suffix};

const MACHINE_CUDA: u64 = 190;
const RELOCATABLE: u64 = 1;
/// The ELF ABI version (byte 8 of the header) at which the cubin format changed. From this version
/// on, the `sm_` number is in the second byte of `e_flags` instead of the first, and the CUDA
/// toolkit version is in a note section instead of `e_version`.
const NEW_ABI: u8 = 8;
const MAX_NOTE_BYTES: u64 = 1 << 20;

pub struct Cubin {
    pub arch: Arch,
    pub toolkit: Option<CudaVersion>,
    pub is_relocatable: bool,
    /// Whether the cubin has no function and no variable.
    pub is_empty: bool,
}

pub fn is_cubin(head: &[u8]) -> bool {
    head.starts_with(b"\x7fELF") && number_at::<2>(head, 18) == MACHINE_CUDA
}

impl Cubin {
    pub fn read<'d>(data: impl ReadRef<'d>) -> io::Result<Cubin> {
        let header = data.read_bytes_at(0, 52).ok().filter(|header| is_cubin(header));
        let header = header.ok_or_else(|| damaged("a cubin has no cubin's header"))?;
        let file = object::File::parse(data).map_err(damaged)?;
        let section = |name: &str| -> io::Result<&[u8]> {
            let small = file.section_by_name(name).filter(|found| found.size() <= MAX_NOTE_BYTES);
            small.map_or(Ok(&[]), |found| found.data().map_err(damaged))
        };
        let note = String::from_utf8_lossy(section(".note.nv.tkinfo")?);

        let flags = number_at::<4>(header, if file.is_64() { 48 } else { 36 });
        let (number, is_specific, toolkit) = if header[8] < NEW_ABI {
            (flags & 0xff, flags & 0x800 != 0, of_tenths(number_at::<4>(header, 20)))
        } else {
            let is_specific = marks_specific(section(".nv.compat")?).unwrap_or(flags & 8 != 0);
            (flags >> 8 & 0xff, is_specific, release_in(&note))
        };
        // The ELF flags do not distinguish a family architecture such as `sm_100f` from plain
        // `sm_100`. Look for the `f` name in the ptxas command line, which the cubin's note section
        // records.
        let suffix = match (is_specific, note.contains(&format!("sm_{number}f"))) {
            (true, _) => Suffix::A,
            (false, true) => Suffix::F,
            (false, false) => Suffix::Plain,
        };
        let mut names = file.sections().filter_map(|section| section.name().ok());
        Ok(Cubin {
            arch: Arch::new(number as u16, suffix),
            toolkit,
            is_relocatable: number_at::<2>(header, 16) == RELOCATABLE,
            is_empty: !names.any(holds_code_or_data),
        })
    }
}

fn holds_code_or_data(section: &str) -> bool {
    [".text.", ".nv.global", ".nv.constant"].iter().any(|start| section.starts_with(start))
}

/// Decodes the CUDA toolkit version that an older cubin stores in the ELF `e_version` field: 118
/// means CUDA 11.8. Returns `None` for a value that is not a CUDA version, such as the standard ELF
/// value 1.
fn of_tenths(number: u64) -> Option<CudaVersion> {
    let number = u8::try_from(number).ok().filter(|number| *number >= 10)?;
    Some(CudaVersion::new(number / 10, number % 10))
}

/// Finds the CUDA toolkit version in the text of a cubin's note section, which has phrases such as
/// `release 12.8,`. A linked cubin has a note from each tool that processed it, so this returns the
/// newest version.
fn release_in(note: &str) -> Option<CudaVersion> {
    let versions = note.split("release ").skip(1).filter_map(|rest| rest.split_once(','));
    versions.filter_map(|(version, _)| version.parse().ok()).max()
}

/// Returns whether a cubin's `.nv.compat` section says that the code is architecture-specific, as
/// for `sm_90a`. Attribute 9 holds that flag; returns `None` if the section has no such attribute.
///
/// Each record in the section is a format byte, an attribute byte and a 16-bit value. In format 4,
/// the value is the number of additional bytes that follow.
fn marks_specific(mut records: &[u8]) -> Option<bool> {
    const WITH_MORE_BYTES: u8 = 4;
    const SPECIFIC: u8 = 9;

    loop {
        let ([format, attribute, low, high], rest) = records.split_first_chunk()?;
        let value = u16::from_le_bytes([*low, *high]);
        if *attribute == SPECIFIC {
            return Some(value == 1);
        }
        records = if *format == WITH_MORE_BYTES { rest.get(value.into()..)? } else { rest };
    }
}
