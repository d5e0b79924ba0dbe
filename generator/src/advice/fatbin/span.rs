//! `Span` is a byte range of an open file that is read only on demand. CUDA libraries can be too
//! large to load into memory whole.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use super::damaged;

#[derive(Clone, Copy)]
pub struct Span<'f> {
    file: &'f File,
    start: u64,
    pub len: u64,
    /// The current read position for `Read` and `Seek`, in bytes from the start of the span.
    position: u64,
}

impl<'f> Span<'f> {
    pub fn whole(file: &'f File) -> io::Result<Span<'f>> {
        Ok(Span { file, start: 0, len: file.metadata()?.len(), position: 0 })
    }

    pub fn part(self, offset: u64, len: u64) -> io::Result<Span<'f>> {
        if offset.checked_add(len).is_none_or(|end| end > self.len) {
            let at = self.start.saturating_add(offset);
            return Err(damaged(format!("the {len} bytes at offset {at} run past the end")));
        }
        Ok(Span { file: self.file, start: self.start + offset, len, position: 0 })
    }

    /// The part of the span that follows its first `offset` bytes.
    pub fn after(self, offset: u64) -> io::Result<Span<'f>> {
        self.part(offset, self.len.saturating_sub(offset))
    }

    /// Reads at most `most` bytes from the start of the span.
    pub fn head(self, most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.len.min(most) as usize];
        Span { position: 0, ..self }.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    pub fn array<const N: usize>(self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.part(0, N as u64)?.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    pub fn offset_in_file(self) -> u64 {
        self.start
    }
}

impl Read for Span<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.seek(SeekFrom::Start(self.start + self.position))?;
        let count = self.file.take(self.len.saturating_sub(self.position)).read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Span<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.len.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        let inside = position.filter(|position| *position <= self.len);
        self.position = inside.ok_or_else(|| damaged("an offset lies outside the file"))?;
        Ok(self.position)
    }
}
