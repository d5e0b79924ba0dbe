//! NVIDIA's containers of GPU code: fat binaries, cubins and PTX. Nothing that is read is run.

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

/// How many bytes of a file are searched for fat binaries at a time.
const WINDOW_BYTES: u64 = 256 << 10;

pub fn damaged(cause: impl Display) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("it is damaged or cut short: {cause}"))
}

/// The little-endian number of `N` bytes at `offset`; 0 past the end.
pub fn number_at<const N: usize>(bytes: &[u8], offset: usize) -> u64 {
    let field = bytes.get(offset..offset + N).unwrap_or_default();
    field.iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte))
}

/// The fat binaries that fill `span`, with nothing but zeros between them.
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

/// The well-formed fat binaries among the other data in `span`. The magic number alone may be
/// chance.
pub fn search(span: Span<'_>) -> io::Result<Vec<FatBinary>> {
    let finder = memmem::Finder::new(&MAGIC);
    let mut found = Vec::new();
    // The end of the last fat binary found.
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
