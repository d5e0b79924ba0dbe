//! Folds the answers for numbers into rows of ranges that do not overlap.

use itertools::Itertools;

use super::search::Cell;

/// A range of numbers. With no `end`, it has all numbers from `start` on.
#[derive(Clone, Copy, PartialEq)]
pub struct Range {
    pub start: u32,
    /// The first number after the range.
    pub end: Option<u32>,
}

impl Range {
    /// The cells for the first and the last number.
    pub fn first_and_last(self) -> [Cell; 2] {
        [Cell::Number(self.start), self.end.map_or(Cell::Newer, |end| Cell::Number(end - 1))]
    }

    /// The cells for the first number and for `end`.
    pub fn first_and_end(self) -> [Cell; 2] {
        [Cell::Number(self.start), self.end.map_or(Cell::Newer, Cell::Number)]
    }
}

/// The ranges of `axis` that have one answer. Its values rise; each stands for all numbers up to
/// the next, and the last for all numbers above it.
pub fn steps<T: PartialEq>(axis: &[u32], answer_at: impl Fn(u32) -> Option<T>) -> Vec<(Range, T)> {
    let answers = axis.iter().map(|number| (*number, answer_at(*number)));
    let changes = answers.dedup_by(|a, b| a.1 == b.1).collect_vec();
    let ends = changes.iter().skip(1).map(|(start, _)| Some(*start)).chain([None]).collect_vec();
    let step = |((start, answer), end): ((u32, Option<T>), Option<u32>)| {
        Some((Range { start, end }, answer?))
    };
    changes.into_iter().zip(ends).filter_map(step).collect()
}

/// The same for two axes. Neighbours on the first share a row where they have the same step on the
/// second.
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
