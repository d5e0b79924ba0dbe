//! Writes the pages that `audit` and `diff --rust` print.

pub mod audit;
pub mod bump;
