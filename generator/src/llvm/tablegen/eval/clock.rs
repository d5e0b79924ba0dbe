//! The order in which llvm-tblgen would work. Each record carries the time at which llvm-tblgen
//! would have made it, and no earlier statement sees it, in whatever order we run them.

use super::Evaluator;
use super::record::RecordId;
use crate::llvm::tablegen::lex::Pos;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time {
    /// How far llvm-tblgen has read. It runs a top-level statement when it reaches its end.
    pub pos: Pos,
    /// How many records the statement that ends at `pos` has made so far.
    records_made: u32,
}

impl Time {
    pub fn reaching(pos: Pos) -> Time {
        Time { pos, records_made: 0 }
    }

    /// The time after all the records of the statement that ends at `pos`.
    pub fn leaving(pos: Pos) -> Time {
        Time { pos, records_made: u32::MAX }
    }
}

#[derive(Default)]
pub struct Clock {
    now: Time,
    /// Counts the times that `!exists` said no, an answer that may change later.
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
    /// Sets the clock to `time` while `work` runs.
    pub fn at_time<T>(&mut self, time: Time, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.clock.now, time);
        let result = work(self);
        self.clock.now = outer;
        result
    }

    /// Does `work` at the time when a record was made. The record's values are settled then, so a
    /// "no" from `!exists` among them is final, and is not counted as a miss.
    pub fn when_made<T>(&mut self, id: RecordId, work: impl FnOnce(&mut Self) -> T) -> T {
        let misses = self.clock.misses;
        let result = self.at_time(self.records[id].time, work);
        self.clock.misses = misses;
        result
    }
}
