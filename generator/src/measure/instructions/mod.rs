//! Finds out from ptxas and LLVM which archs and PTX versions have an instruction.
//!
//! `entries` parses the list of instructions, `measure` measures them, and `record` stores the
//! results.

mod entries;
mod measure;
mod record;

pub use self::entries::{InstructionEntry, constant_for, parse_entries};
pub use self::measure::Bench;
pub use self::record::{Record, Tools, parse_support, spell_support};
