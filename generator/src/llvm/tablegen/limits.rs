//! Limits on the size of the input and on the work of evaluating it. Input that exceeds one gets an
//! error, so that it cannot hang the program or exhaust its memory. `docs/reader.md` compares the
//! limits with what LLVM's targets need.

/// The most bytes in the top file and its includes together. A file that is included twice counts
/// twice.
pub const INPUT_BYTES: usize = 64 << 20;
pub const TOKENS: usize = 8_000_000;
pub const INCLUDE_DEPTH: usize = 64;
pub const INCLUDES: usize = 10_000;
/// How deeply brackets, operators and statements may be nested in the text.
pub const NESTING: u32 = 256;
/// How deeply the evaluator may recurse, through nested expressions, parent classes and
/// multiclasses.
pub const EVALUATION_DEPTH: u32 = 2_000;
/// The most steps that evaluation may take. A step is roughly one operator, one statement or one
/// iteration of a loop.
pub const STEPS: usize = 20_000_000;
/// The most bytes in one string, and the most elements in one list, dag or `bits` value.
pub const VALUE_SIZE: usize = 1 << 20;
/// The most bytes that all values and records of one evaluation may take together.
pub const MEMORY: usize = 256 << 20;
