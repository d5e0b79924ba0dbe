//! Merges consecutive numbers that get the same answer into ranges, so that a table needs few rows.

use itertools::Itertools;

use super::search::Cell;

/// A half-open range of numbers. If `end` is `None`, it contains every number from `start` on.
#[derive(Clone, Copy, PartialEq)]
pub struct Range {
    pub start: u32,
    /// The first number after the range.
    pub end: Option<u32>,
}

impl Range {
    /// The range as two cells of a row, with an inclusive upper bound.
    pub fn first_and_last(self) -> [Cell; 2] {
        [Cell::Number(self.start), self.end.map_or(Cell::Newer, |end| Cell::Number(end - 1))]
    }

    /// The range as two cells of a row, with an exclusive upper bound.
    pub fn first_and_end(self) -> [Cell; 2] {
        [Cell::Number(self.start), self.end.map_or(Cell::Newer, Cell::Number)]
    }
}

/// Calls `answer_at` on each number of the sorted `axis`, and returns the maximal ranges over which
/// the answer is the same and not `None`. An answer is assumed to hold up to the next number of the
/// axis, and the last answer for all higher numbers.
pub fn steps<T: PartialEq>(axis: &[u32], answer_at: impl Fn(u32) -> Option<T>) -> Vec<(Range, T)> {
    let answers = axis.iter().map(|number| (*number, answer_at(*number)));
    let changes = answers.dedup_by(|a, b| a.1 == b.1).collect_vec();
    let ends = changes.iter().skip(1).map(|(start, _)| Some(*start)).chain([None]).collect_vec();
    let step = |((start, answer), end): ((u32, Option<T>), Option<u32>)| {
        Some((Range { start, end }, answer?))
    };
    changes.into_iter().zip(ends).filter_map(step).collect()
}

/// The two-dimensional form of `steps`: returns rectangles, as a range on each axis, over which the
/// answer is the same. Neighbouring numbers of `first` are merged if they have the same answer over
/// the same range of `second`.
pub fn blocks<T: PartialEq + Copy>(
    first: &[u32],
    second: &[u32],
    answer_at: impl Fn(u32, u32) -> Option<T>,
) -> Vec<(Range, Range, T)> {
    let mut blocks: Vec<(Range, Range, T)> = Vec::new();
    for (index, &start) in first.iter().enumerate() {
        let end = first.get(index + 1).copied();
        for (across, answer) in steps(second, |number| answer_at(start, number)) {
            let goes_on = |block: &&mut (Range, Range, T)| {
                block.0.end == Some(start) && (block.1, block.2) == (across, answer)
            };
            match blocks.iter_mut().find(goes_on) {
                Some(block) => block.0.end = end,
                None => blocks.push((Range { start, end }, across, answer)),
            }
        }
    }
    blocks
}
