//! Reads a sparse member of a tar in the PAX format, which stores only the parts of a file that are
//! not holes. The `tar` crate expands the older GNU form itself, but not this one.
//!
//! GNU tar has three versions. 0.0 and 0.1 list the stored parts in the member's PAX records, and
//! 1.0, which bsdtar writes too, lists them at the start of the member's data.

use std::io::{self, Read};
use std::vec;

use crate::advice::fatbin::damaged;

/// The most stored parts that one sparse member may have.
const MAX_PARTS: u64 = 1 << 20;
const BLOCK_BYTES: u64 = 512;

/// What the PAX records of a member say about its holes.
#[derive(Default)]
pub struct Sparse {
    /// The file's real name. The member's header then has a made-up one.
    pub name: Option<String>,
    /// The length of the file, including its holes.
    pub len: u64,
    /// The offset and the length of each stored part, in turn.
    map: Vec<u64>,
    is_map_in_data: bool,
}

fn number(text: &[u8]) -> io::Result<u64> {
    let parsed = str::from_utf8(text).ok().and_then(|text| text.parse().ok());
    parsed.ok_or_else(|| damaged("the map of a sparse file has something that is no number"))
}

impl Sparse {
    /// Returns `None` if `member` is not sparse.
    pub fn of(member: &mut tar::Entry<'_, impl Read>) -> io::Result<Option<Sparse>> {
        let mut found: Option<Sparse> = None;
        for record in member.pax_extensions()?.into_iter().flatten().flatten() {
            let Some(key) = record.key_bytes().strip_prefix(b"GNU.sparse.") else { continue };
            let value = record.value_bytes();
            let sparse = found.get_or_insert_default();
            match key {
                b"name" => sparse.name = Some(String::from_utf8_lossy(value).into_owned()),
                b"size" | b"realsize" => sparse.len = number(value)?,
                b"major" => sparse.is_map_in_data = number(value)? > 0,
                b"offset" | b"numbytes" | b"map" => {
                    for text in value.split(|byte| *byte == b',') {
                        sparse.map.push(number(text)?);
                    }
                }
                _ => {}
            }
        }
        Ok(found)
    }

    /// Returns a reader of the whole file, given the member's data in `stored`.
    pub fn expand<R: Read>(self, mut stored: R) -> io::Result<Expanded<R>> {
        let map = if self.is_map_in_data { read_map(&mut stored)? } else { self.map };
        let mut runs = Vec::new();
        let mut end: u64 = 0;
        let disordered = || damaged("the parts of a sparse file overlap or lie outside it");
        for part in map.chunks(2).chain([&[self.len, 0][..]]) {
            let &[offset, len] = part else { return Err(disordered()) };
            runs.push(Run { zeros: offset.checked_sub(end).ok_or_else(disordered)?, stored: len });
            end = offset.checked_add(len).ok_or_else(disordered)?;
        }
        Ok(Expanded { stored, runs: runs.into_iter(), run: Run { zeros: 0, stored: 0 } })
    }
}

/// Reads the map of version 1.0: the number of parts, and then each part's offset and length, with
/// one decimal number on each line. The map is padded to a whole block.
fn read_map(stored: &mut impl Read) -> io::Result<Vec<u64>> {
    const MAX_DIGITS: usize = 20;

    let mut consumed: u64 = 0;
    let mut next_number = || {
        let mut line = Vec::new();
        let mut byte = [0];
        while line.len() <= MAX_DIGITS {
            stored.read_exact(&mut byte)?;
            consumed += 1;
            if byte == *b"\n" {
                break;
            }
            line.extend(byte);
        }
        number(&line)
    };
    let parts = next_number()?;
    if parts > MAX_PARTS {
        return Err(io::Error::other(format!("it has more than the limit of {MAX_PARTS} parts")));
    }
    let map = (0..2 * parts).map(|_| next_number()).collect::<io::Result<_>>()?;
    let padding = consumed.next_multiple_of(BLOCK_BYTES) - consumed;
    io::copy(&mut stored.take(padding), &mut io::sink())?;
    Ok(map)
}

/// A hole of `zeros` bytes, and the number of `stored` bytes that follow it.
struct Run {
    zeros: u64,
    stored: u64,
}

/// A sparse file's contents, with its holes filled with zeros.
pub struct Expanded<R> {
    stored: R,
    /// What is left of the run that is being read.
    run: Run,
    runs: vec::IntoIter<Run>,
}

impl<R: Read> Read for Expanded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.run.zeros == 0 && self.run.stored == 0 {
            let Some(next) = self.runs.next() else { return Ok(0) };
            self.run = next;
        }
        if self.run.zeros > 0 {
            let count = io::repeat(0).take(self.run.zeros).read(buffer)?;
            self.run.zeros -= count as u64;
            return Ok(count);
        }
        let count = self.stored.by_ref().take(self.run.stored).read(buffer)?;
        self.run.stored -= count as u64;
        Ok(count)
    }
}
