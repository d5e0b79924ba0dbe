//! What the reader refuses to go beyond. `docs/reader.md` compares these with LLVM's needs.

/// Bytes of text in one reading, includes and repeats counted.
pub const INPUT_BYTES: usize = 64 << 20;
pub const TOKENS: usize = 8_000_000;
pub const INCLUDE_DEPTH: usize = 64;
pub const INCLUDES: usize = 10_000;
/// The depth of brackets, operators and statements inside one another.
pub const NESTING: u32 = 256;
/// The depth of values, classes and multiclasses that wait for one another.
pub const EVALUATION_DEPTH: u32 = 2_000;
/// Operators evaluated, statements run and loop rounds.
pub const STEPS: usize = 20_000_000;
/// Bytes in one string, or elements in one list, dag or `bits`.
pub const VALUE_SIZE: usize = 1 << 20;
/// Bytes of values and records made in one reading.
pub const MEMORY: usize = 256 << 20;
