//! Parses the header of a fat binary (nvcc's container of cubins and PTX) and the header of each
//! entry in it. NVIDIA does not publish this layout. It was worked out from nvcc's output, and the
//! results are checked against cuobjdump.

use std::io;

use super::{Span, damaged, number_at};

/// The eight bytes that every fat binary starts with: a 4-byte magic number, the format version
/// (1), and the size of the header (16 bytes).
pub const MAGIC: [u8; 8] = [0x50, 0xED, 0x55, 0xBA, 1, 0, 16, 0];
const FAT_HEADER_BYTES: u64 = 16;
const ENTRY_HEADER_BYTES: usize = 64;
const MAX_ENTRIES: usize = 4096;

pub const PTX: u16 = 1;
pub const CUBIN: u16 = 2;
pub const LTO: u16 = 8;
/// The value of an entry's `kind` field that marks a group of entries. `nvcc --concat` creates such
/// a group by compressing several cubins or PTX modules together.
const GROUP: u16 = 0x100;

pub const SPECIFIC: u64 = 0x10_0000;
pub const FAMILY: u64 = 0x20_0000;
const LZ4: u64 = 0x2000;
const ZSTD: u64 = 0x8000;

pub struct Headers<'f> {
    /// The size of the whole fat binary in bytes, including its header and all entries.
    pub len: u64,
    pub entries: Vec<EntryHeader<'f>>,
}

#[derive(Clone, Copy)]
pub struct EntryHeader<'f> {
    pub kind: u16,
    pub arch: u32,
    pub flags: u64,
    /// For a PTX entry, the PTX ISA version as (major, minor): `(8, 4)` for `.version 8.4`.
    pub version: (u16, u16),
    pub payload: Payload<'f>,
}

/// The location of the contents of one fat binary entry. To get the contents, decompress the file
/// range `stored` as `packing` says, then take `len` bytes starting at `offset`. The offset is
/// nonzero only when several entries were compressed together.
#[derive(Clone, Copy)]
pub struct Payload<'f> {
    pub stored: Span<'f>,
    pub packing: Packing,
    pub unpacked_len: u64,
    pub offset: u64,
    pub len: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    Plain,
    Lz4,
    Zstd,
}

/// Parses the headers of the fat binary that begins at the first byte of `span`. The contents of
/// its entries are not read.
pub fn read(span: Span<'_>) -> io::Result<Headers<'_>> {
    let header: [u8; FAT_HEADER_BYTES as usize] = span.array()?;
    if !header.starts_with(&MAGIC) {
        let offset = span.offset_in_file();
        return Err(damaged(format!("expected a fat binary at offset {offset}")));
    }
    let mut rest = span.part(FAT_HEADER_BYTES, number_at::<8>(&header, 8))?;
    let len = FAT_HEADER_BYTES + rest.len;
    let mut entries = Vec::new();
    while rest.len > 0 {
        let fields = Fields(rest.array()?);
        if fields.header_len() < ENTRY_HEADER_BYTES as u64 {
            return Err(damaged("an entry's header is too short"));
        }
        let stored = rest.part(fields.header_len(), fields.payload_len())?;
        let payload = fields.payload(stored)?;
        if fields.kind() == GROUP {
            let list = rest.part(0, fields.header_len())?.after(fields.options_offset())?;
            add_members(list, payload, &mut entries)?;
        } else {
            add(fields.entry(payload), &mut entries)?;
        }
        rest = rest.after(fields.header_len() + stored.len)?;
    }
    Ok(Headers { len, entries })
}

fn add<'f>(entry: EntryHeader<'f>, entries: &mut Vec<EntryHeader<'f>>) -> io::Result<()> {
    if entries.len() == MAX_ENTRIES {
        let message = format!("a fat binary has more than the limit of {MAX_ENTRIES} entries");
        return Err(io::Error::other(message));
    }
    entries.push(entry);
    Ok(())
}

/// Appends to `entries` each member of a group, which is a set of fat binary entries that nvcc
/// compressed together. `list` holds the number of members, a size field, and then the members'
/// headers. `joint` is the compressed data that all the members share.
fn add_members<'f>(
    list: Span<'f>,
    joint: Payload<'f>,
    entries: &mut Vec<EntryHeader<'f>>,
) -> io::Result<()> {
    let count = u32::from_le_bytes(list.array()?);
    let mut rest = list.after(8)?;
    for _ in 0..count {
        let fields = Fields(rest.array()?);
        // In the header of a group member, the field that normally holds the header's length holds
        // the offset of the member's contents in the group's decompressed data instead.
        let payload = Payload { offset: fields.header_len(), len: fields.payload_len(), ..joint };
        add(fields.entry(payload), entries)?;
        rest = rest.after(member_len(&fields, rest)?)?;
    }
    Ok(())
}

/// Computes the length in bytes of the header of one member of a group of fat binary entries. The
/// length is not stored: the header ends after the last string that it points to, padded to a
/// multiple of 8 bytes.
fn member_len(fields: &Fields, member: Span<'_>) -> io::Result<u64> {
    let end_of_string = |pair: &[u8]| number_at::<4>(pair, 0) + number_at::<4>(pair, 4) + 1;
    let mut end = end_of_string(&fields.0[32..]).max(ENTRY_HEADER_BYTES as u64);
    if fields.options_offset() != 0 {
        let pair: [u8; 8] = member.after(fields.options_offset())?.array()?;
        end = end.max(fields.options_offset() + 8).max(end_of_string(&pair));
    }
    Ok(end.next_multiple_of(8))
}

/// The first 64 bytes of the header of a fat binary entry. They hold the fields at fixed offsets,
/// such as the entry's kind, architecture and size; strings of variable length may follow.
struct Fields([u8; ENTRY_HEADER_BYTES]);

impl Fields {
    fn kind(&self) -> u16 {
        number_at::<2>(&self.0, 0) as u16
    }

    fn header_len(&self) -> u64 {
        number_at::<4>(&self.0, 4)
    }

    fn payload_len(&self) -> u64 {
        number_at::<8>(&self.0, 8)
    }

    fn options_offset(&self) -> u64 {
        number_at::<4>(&self.0, 20)
    }

    fn flags(&self) -> u64 {
        number_at::<8>(&self.0, 40)
    }

    fn entry<'f>(&self, payload: Payload<'f>) -> EntryHeader<'f> {
        let minor = number_at::<2>(&self.0, 24) as u16;
        let major = number_at::<2>(&self.0, 26) as u16;
        let arch = number_at::<4>(&self.0, 28) as u32;
        EntryHeader {
            kind: self.kind(),
            arch,
            flags: self.flags(),
            version: (major, minor),
            payload,
        }
    }

    fn payload<'f>(&self, stored: Span<'f>) -> io::Result<Payload<'f>> {
        let packing = match self.flags() {
            flags if flags & ZSTD != 0 => Packing::Zstd,
            flags if flags & LZ4 != 0 => Packing::Lz4,
            _ => Packing::Plain,
        };
        let (stored, len) = match packing {
            Packing::Plain => (stored, stored.len),
            _ => (stored.part(0, number_at::<4>(&self.0, 16))?, number_at::<8>(&self.0, 56)),
        };
        Ok(Payload { stored, packing, unpacked_len: len, offset: 0, len })
    }
}
