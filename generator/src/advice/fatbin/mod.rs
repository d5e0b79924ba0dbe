//! Parsers for NVIDIA's file formats for GPU code: cubins (machine code), PTX (assembly text), and
//! fat binaries (containers that bundle both). The code in these files is only read, never
//! executed.

mod contents;
pub mod cubin;
mod header;
pub mod ptx;
mod span;

use std::fmt::Display;
use std::io::{self, ErrorKind};

use memchr::memmem;

pub use self::header::MAGIC;
pub use self::span::Span;
use crate::advice::answer::FatBinary;

/// The size of the chunks in which a file is read while it is scanned for the magic number of a fat
/// binary.
const WINDOW_BYTES: u64 = 256 << 10;

pub fn damaged(cause: impl Display) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("it is damaged or cut short: {cause}"))
}

/// Reads an unsigned little-endian integer of `N` bytes at `offset`. Returns 0 if the integer would
/// extend past the end of `bytes`.
pub fn number_at<const N: usize>(bytes: &[u8], offset: usize) -> u64 {
    let field = bytes.get(offset..offset + N).unwrap_or_default();
    field.iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte))
}

/// Parses `span` as a sequence of fat binaries, such as the `.nv_fatbin` section of a library. Zero
/// bytes between them are skipped as padding; any other data is an error.
pub fn read_all(mut span: Span<'_>) -> io::Result<Vec<FatBinary>> {
    const PADDING_AT_ONCE: u64 = 4096;

    let mut all = Vec::new();
    while span.len > 0 {
        let zeros = span.head(PADDING_AT_ONCE)?.iter().take_while(|byte| **byte == 0).count();
        if zeros > 0 {
            span = span.after(zeros as u64)?;
            continue;
        }
        let headers = header::read(span)?;
        all.push(contents::read(&headers.entries)?);
        span = span.after(headers.len)?;
    }
    Ok(all)
}

/// Scans arbitrary data, such as a library's `.rodata` section, for embedded fat binaries. The
/// magic number can occur by chance, so a match is skipped unless valid headers follow it.
pub fn search(span: Span<'_>) -> io::Result<Vec<FatBinary>> {
    let finder = memmem::Finder::new(&MAGIC);
    let mut found = Vec::new();
    // The offset just past the last fat binary that was found. Matches before this offset lie
    // inside that fat binary and are skipped.
    let mut done: u64 = 0;
    let mut start: u64 = 0;
    while start < span.len {
        let window = span.after(start)?.head(WINDOW_BYTES + MAGIC.len() as u64 - 1)?;
        for offset in finder.find_iter(&window).map(|index| start + index as u64) {
            if offset < done {
                continue;
            }
            match header::read(span.after(offset)?) {
                Ok(headers) if headers.entries.is_empty() => {}
                Ok(headers) => {
                    found.push(contents::read(&headers.entries)?);
                    done = offset + headers.len;
                }
                Err(error) if error.kind() == ErrorKind::InvalidData => {}
                Err(error) => return Err(error),
            }
        }
        start = done.max(start + WINDOW_BYTES);
    }
    Ok(found)
}
