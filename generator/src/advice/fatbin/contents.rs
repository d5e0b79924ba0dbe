//! Summarises a fat binary (nvcc's container of cubins and PTX) as a list of the code that it
//! holds.
//!
//! The entry headers give each entry's kind and architecture. To learn which CUDA toolkit built the
//! code, and whether it has any functions or variables, this module also reads the entries'
//! contents.

use std::io;

use itertools::Itertools;
use object::ReadCache;

use super::cubin::Cubin;
use super::header::{CUBIN, EntryHeader, FAMILY, LTO, PTX, Packing, Payload, SPECIFIC};
use super::{damaged, ptx};
use crate::advice::answer::{FatBinary, FatBinaryEntry};
use crate::runtime::{Arch, Code, CudaVersion, Image, PtxVersion, Suffix};

/// The size limit for decompressing one entry of a fat binary into memory. A larger entry is not
/// read: it is assumed to contain kernels, and its CUDA toolkit version stays unknown.
const MAX_UNPACKED_BYTES: u64 = 96 << 20;

pub fn read(headers: &[EntryHeader<'_>]) -> io::Result<FatBinary> {
    let mut toolkit = None;
    let mut is_relocatable = headers.iter().any(|header| header.kind == LTO);
    let mut is_empty = true;
    // Read the entries until one contains a function or a variable. Cubins come first, smallest
    // first, because a small cubin is cheap to read and also names the CUDA toolkit. An empty entry
    // does not end the search, because a kernel may be compiled for only some architectures.
    for header in headers.iter().sorted_by_key(|header| (header.kind != CUBIN, header.payload.len))
    {
        is_empty = match header.kind {
            CUBIN => cubin(header.payload)?.is_some_and(|cubin| {
                toolkit = cubin.toolkit;
                is_relocatable = cubin.is_relocatable;
                cubin.is_empty
            }),
            PTX => unpack(header.payload)?.is_some_and(|text| ptx::is_empty(&text)),
            _ => false,
        };
        if !is_empty {
            break;
        }
    }
    let entries = headers.iter().map(|header| entry(header, toolkit)).sorted().collect();
    Ok(FatBinary { entries, is_relocatable, is_empty, ..FatBinary::default() })
}

fn entry(header: &EntryHeader<'_>, toolkit: Option<CudaVersion>) -> FatBinaryEntry {
    let unknown = FatBinaryEntry::Unknown { kind: header.kind, arch: header.arch };
    let Ok(number) = u16::try_from(header.arch) else { return unknown };
    let suffix = match header.flags {
        flags if flags & SPECIFIC != 0 => Suffix::A,
        flags if flags & FAMILY != 0 => Suffix::F,
        _ => Suffix::Plain,
    };
    let arch = Arch::new(number, suffix);
    let is_zstd = header.payload.packing == Packing::Zstd;
    match (header.kind, header.version) {
        (CUBIN, _) => {
            FatBinaryEntry::Image(Image { code: Code::cubin(arch), toolkit, ptx: None, is_zstd })
        }
        (PTX, (major @ 1..100, minor @ 0..10)) => {
            let ptx = Some(PtxVersion::new(major * 10 + minor));
            FatBinaryEntry::Image(Image { code: Code::ptx(arch), toolkit: None, ptx, is_zstd })
        }
        (LTO, _) => FatBinaryEntry::Lto(arch),
        _ => unknown,
    }
}

/// Parses the cubin (GPU machine code in an ELF file) that one entry of a fat binary holds. Returns
/// `None` if the entry is compressed and larger than `MAX_UNPACKED_BYTES`.
fn cubin(payload: Payload<'_>) -> io::Result<Option<Cubin>> {
    if payload.packing == Packing::Plain {
        let span = payload.stored.part(payload.offset, payload.len)?;
        return Cubin::read(&ReadCache::new(span)).map(Some);
    }
    unpack(payload)?.map(|bytes| Cubin::read(&bytes[..])).transpose()
}

/// Returns the contents of one entry of a fat binary, decompressed if necessary. Returns `None` if
/// the entry is larger than `MAX_UNPACKED_BYTES`.
fn unpack(payload: Payload<'_>) -> io::Result<Option<Vec<u8>>> {
    if payload.unpacked_len.max(payload.stored.len) > MAX_UNPACKED_BYTES {
        return Ok(None);
    }
    let stored = payload.stored.head(MAX_UNPACKED_BYTES)?;
    let room = payload.unpacked_len as usize;
    let mut bytes = match payload.packing {
        Packing::Plain => stored,
        Packing::Lz4 => lz4_flex::decompress(&stored, room).map_err(damaged)?,
        Packing::Zstd => zstd::bulk::decompress(&stored, room).map_err(damaged)?,
    };
    if payload.offset.saturating_add(payload.len) > bytes.len() as u64 {
        return Err(damaged("an entry is shorter than its header says"));
    }
    bytes.drain(..payload.offset as usize);
    bytes.truncate(payload.len as usize);
    Ok(Some(bytes))
}
