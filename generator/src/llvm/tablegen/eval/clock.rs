//! Tracks when llvm-tblgen would do each piece of work.
//!
//! llvm-tblgen runs statements in source order, and operators such as `!cast` and `!exists` see
//! only the records that exist by then. We run statements on demand, in any order. So each record
//! is stamped with the time at which llvm-tblgen would create it, and is hidden from anything
//! earlier.

use super::Evaluator;
use super::record::RecordId;
use crate::llvm::tablegen::lex::Pos;

/// A moment in llvm-tblgen's processing of the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time {
    /// The token up to which llvm-tblgen has parsed. It runs a top-level statement once it has
    /// parsed to the statement's end.
    pub pos: Pos,
    /// How many records the statement that ends at `pos` has created so far. This orders the
    /// records of one loop or `defm`.
    records_made: u32,
}

impl Time {
    /// The moment when llvm-tblgen has parsed up to `pos`, before a statement that ends there
    /// creates any record.
    pub fn reaching(pos: Pos) -> Time {
        Time { pos, records_made: 0 }
    }

    /// The moment after the statement that ends at `pos` has created all its records.
    pub fn leaving(pos: Pos) -> Time {
        Time { pos, records_made: u32::MAX }
    }
}

#[derive(Default)]
pub struct Clock {
    now: Time,
    /// How often `!exists` has returned false. The same expression may be true at a later time, so
    /// a value is not cached if this number grew while it was computed.
    misses: usize,
}

impl Clock {
    pub fn now(&self) -> Time {
        self.now
    }

    pub fn count_record(&mut self) {
        self.now.records_made += 1;
    }

    pub fn misses(&self) -> usize {
        self.misses
    }

    pub fn count_miss(&mut self) {
        self.misses += 1;
    }
}

impl Evaluator<'_> {
    /// Runs `work` with the clock set to `time`, and then restores the clock.
    pub fn at_time<T>(&mut self, time: Time, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.clock.now, time);
        let result = work(self);
        self.clock.now = outer;
        result
    }

    /// Runs `work` with the clock set to the time at which the record `id` was created. llvm-tblgen
    /// fixes a record's values at that time, so an `!exists` that is false in `work` stays false,
    /// and does not prevent caching.
    pub fn when_made<T>(&mut self, id: RecordId, work: impl FnOnce(&mut Self) -> T) -> T {
        let misses = self.clock.misses;
        let result = self.at_time(self.records[id].time, work);
        self.clock.misses = misses;
        result
    }
}
