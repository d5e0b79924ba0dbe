//! Limits how many bytes may be decompressed from one file on disk, including all archives nested
//! in it. This protects `inspect` from zip bombs.

use std::cell::Cell;
use std::io::{self, ErrorKind, Read};

use crate::advice::fatbin::damaged;

pub const MAX_MEMBER_BYTES: u64 = 8 << 30;
/// The maximum compression ratio. The total number of bytes decompressed from a file may be at most
/// this multiple of the file's size, plus `RATIO_ALLOWANCE`.
const MAX_RATIO: u64 = 200;
/// The number of bytes that may be decompressed from any file in addition to `MAX_RATIO` times its
/// size. A small, legitimate archive can have a very high compression ratio.
const RATIO_ALLOWANCE: u64 = 64 << 20;

/// The remaining budget of bytes that may be decompressed from one file on disk.
pub struct Room(Cell<u64>);

impl Room {
    pub fn for_file(len: u64) -> Room {
        Room(Cell::new(len.saturating_mul(MAX_RATIO).saturating_add(RATIO_ALLOWANCE)))
    }

    /// Returns an error if an archive member whose uncompressed size is `len` bytes exceeds either
    /// the size limit for one member or the remaining decompression budget.
    pub fn check(&self, len: u64) -> io::Result<()> {
        let limit = if len > MAX_MEMBER_BYTES {
            format!("{} GiB for one member", MAX_MEMBER_BYTES >> 30)
        } else if len > self.0.get() {
            ratio()
        } else {
            return Ok(());
        };
        Err(past_limit(format!("its {len} bytes go past the limit of {limit}")))
    }

    /// Wraps the reader `unpacked` so that every byte read is subtracted from this decompression
    /// budget. Reading fails once the budget is used up.
    pub fn counting<R: Read>(&self, unpacked: R) -> Counted<'_, R> {
        Counted { room: self, unpacked }
    }
}

/// Builds the error for input that may be valid, but is past one of `inspect`'s limits.
pub fn past_limit(message: String) -> io::Error {
    io::Error::new(ErrorKind::FileTooLarge, message)
}

fn ratio() -> String {
    format!("{MAX_RATIO} times the size of the zip or tarball")
}

pub struct Counted<'r, R> {
    room: &'r Room,
    unpacked: R,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.unpacked.read(buffer).map_err(|error| match error.kind() {
            ErrorKind::FileTooLarge => error,
            _ => damaged(error),
        })?;
        let past = || past_limit(format!("it unpacks past the limit of {}", ratio()));
        self.room.0.set(self.room.0.get().checked_sub(count as u64).ok_or_else(past)?);
        Ok(count)
    }
}

/// The most bytes of headers that one member of a tar may have, with its long name and PAX records.
const MAX_HEADER_BYTES: u64 = 32 << 20;

/// Limits the headers of each member of a tar, which the `tar` crate reads into memory whatever size
/// they claim. It holds the offset in the tar beyond which nothing may be read yet.
pub struct HeaderAllowance(Cell<u64>);

impl HeaderAllowance {
    pub fn new() -> HeaderAllowance {
        HeaderAllowance(Cell::new(MAX_HEADER_BYTES))
    }

    /// Allows the data of `member` to be read, and the headers of the member that follows it.
    pub fn renew_after(&self, member: &tar::Entry<'_, impl Read>) -> io::Result<()> {
        let header = member.header();
        // The size of a sparse member includes its holes, which are not stored.
        let stored =
            if header.entry_type().is_gnu_sparse() { header.entry_size()? } else { member.size() };
        let end = member.raw_file_position().saturating_add(stored);
        self.0.set(end.saturating_add(MAX_HEADER_BYTES));
        Ok(())
    }

    /// Wraps the reader of the whole `tar`, so that reading past the allowance is an error.
    pub fn guarding<R: Read>(&self, tar: R) -> Guarded<'_, R> {
        Guarded { allowance: self, offset: 0, tar }
    }
}

pub struct Guarded<'a, R> {
    allowance: &'a HeaderAllowance,
    offset: u64,
    tar: R,
}

impl<R: Read> Read for Guarded<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.offset > self.allowance.0.get() {
            let limit = MAX_HEADER_BYTES >> 20;
            return Err(past_limit(format!("a member's headers go past the limit of {limit} MiB")));
        }
        let count = self.tar.read(buffer)?;
        self.offset += count as u64;
        Ok(count)
    }
}
