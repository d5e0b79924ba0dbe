//! The limits on what is unpacked from one file on disk, with all that is nested in it.

use std::cell::Cell;
use std::io::{self, Read};

use crate::advice::fatbin::damaged;

pub const MAX_MEMBER_BYTES: u64 = 8 << 30;
/// All that is unpacked is at most this many times the file's size, plus `RATIO_ALLOWANCE`.
const MAX_RATIO: u64 = 200;
/// The bytes that may be unpacked beyond `MAX_RATIO`, as small files pack well.
const RATIO_ALLOWANCE: u64 = 64 << 20;

/// How many more bytes may be unpacked.
pub struct Room(Cell<u64>);

impl Room {
    pub fn for_file(len: u64) -> Room {
        Room(Cell::new(len.saturating_mul(MAX_RATIO).saturating_add(RATIO_ALLOWANCE)))
    }

    /// Refuses a member of `len` bytes that could not be unpacked within the limits.
    pub fn check(&self, len: u64) -> io::Result<()> {
        let limit = if len > MAX_MEMBER_BYTES {
            format!("{} GiB for one member", MAX_MEMBER_BYTES >> 30)
        } else if len > self.0.get() {
            ratio()
        } else {
            return Ok(());
        };
        Err(io::Error::other(format!("its {len} bytes go past the limit of {limit}")))
    }

    /// `unpacked`, with each byte that is read taken from this room.
    pub fn counting<R: Read>(&self, unpacked: R) -> Counted<'_, R> {
        Counted { room: self, unpacked }
    }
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
        let count = self.unpacked.read(buffer).map_err(damaged)?;
        let past = || io::Error::other(format!("it unpacks past the limit of {}", ratio()));
        self.room.0.set(self.room.0.get().checked_sub(count as u64).ok_or_else(past)?);
        Ok(count)
    }
}
