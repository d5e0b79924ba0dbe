//! Works out what a fat binary holds from its headers. Its toolkit, and whether it is empty, are
//! only in its payloads.

use std::io;

use itertools::Itertools;
use object::ReadCache;

use super::cubin::Cubin;
use super::header::{CUBIN, EntryHeader, FAMILY, LTO, PTX, Packing, Payload, SPECIFIC};
use super::{damaged, ptx};
use crate::advice::answer::{FatBinary, FatBinaryEntry};
use crate::runtime::{Arch, Code, CudaVersion, Image, PtxVersion, Suffix};

/// The size of the largest payload that is unpacked. A larger one is taken to hold kernels, built
/// by an unknown toolkit.
const MAX_UNPACKED_BYTES: u64 = 96 << 20;

pub fn read(headers: &[EntryHeader<'_>]) -> io::Result<FatBinary> {
    let mut toolkit = None;
    let mut is_relocatable = headers.iter().any(|header| header.kind == LTO);
    let mut is_empty = true;
    // The smallest cubin mostly settles the matter. But a kernel may exist for some archs only, so
    // an empty entry does not.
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

/// Reads the cubin in `payload`. `None` if the payload is too large to unpack.
fn cubin(payload: Payload<'_>) -> io::Result<Option<Cubin>> {
    if payload.packing == Packing::Plain {
        let span = payload.stored.part(payload.offset, payload.len)?;
        return Cubin::read(&ReadCache::new(span)).map(Some);
    }
    unpack(payload)?.map(|bytes| Cubin::read(&bytes[..])).transpose()
}

/// The bytes of `payload`, decompressed. `None` if the payload is too large to unpack.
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
