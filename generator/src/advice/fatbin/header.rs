//! The headers of a fat binary and of its entries. NVIDIA does not publish their layout: it was
//! taken from what nvcc writes, and is checked against cuobjdump.

use std::io;

use super::{Span, damaged, number_at};

/// The first bytes of a fat binary: the magic number, version 1, and the size of its header.
pub const MAGIC: [u8; 8] = [0x50, 0xED, 0x55, 0xBA, 1, 0, 16, 0];
const FAT_HEADER_BYTES: u64 = 16;
const ENTRY_HEADER_BYTES: usize = 64;
const MAX_ENTRIES: usize = 4096;

pub const PTX: u16 = 1;
pub const CUBIN: u16 = 2;
pub const LTO: u16 = 8;
/// The kind of an entry that is a group: `nvcc --concat` compresses several entries as one.
const GROUP: u16 = 0x100;

pub const SPECIFIC: u64 = 0x10_0000;
pub const FAMILY: u64 = 0x20_0000;
const LZ4: u64 = 0x2000;
const ZSTD: u64 = 0x8000;

pub struct Headers<'f> {
    /// The whole fat binary's size.
    pub len: u64,
    pub entries: Vec<EntryHeader<'f>>,
}

#[derive(Clone, Copy)]
pub struct EntryHeader<'f> {
    pub kind: u16,
    pub arch: u32,
    pub flags: u64,
    /// The `.version` of a PTX entry: major and minor.
    pub version: (u16, u16),
    pub payload: Payload<'f>,
}

/// An entry's bytes: `len` of them from `offset`, once `stored` is unpacked.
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

/// Reads the fat binary at the start of `span`.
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

/// Adds the members of a group to `entries`. `list` is a count, a size, and the members' headers.
/// `joint` holds the payloads of all the members.
fn add_members<'f>(
    list: Span<'f>,
    joint: Payload<'f>,
    entries: &mut Vec<EntryHeader<'f>>,
) -> io::Result<()> {
    let count = u32::from_le_bytes(list.array()?);
    let mut rest = list.after(8)?;
    for _ in 0..count {
        let fields = Fields(rest.array()?);
        // In the field where an entry has its header's size, a member has its payload's offset.
        let payload = Payload { offset: fields.header_len(), len: fields.payload_len(), ..joint };
        add(fields.entry(payload), entries)?;
        rest = rest.after(member_len(&fields, rest)?)?;
    }
    Ok(())
}

/// The length of a member's header, which ends with its last string, padded to 8 bytes.
fn member_len(fields: &Fields, member: Span<'_>) -> io::Result<u64> {
    let end_of_string = |pair: &[u8]| number_at::<4>(pair, 0) + number_at::<4>(pair, 4) + 1;
    let mut end = end_of_string(&fields.0[32..]).max(ENTRY_HEADER_BYTES as u64);
    if fields.options_offset() != 0 {
        let pair: [u8; 8] = member.after(fields.options_offset())?.array()?;
        end = end.max(fields.options_offset() + 8).max(end_of_string(&pair));
    }
    Ok(end.next_multiple_of(8))
}

/// The fixed part of an entry's header.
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
