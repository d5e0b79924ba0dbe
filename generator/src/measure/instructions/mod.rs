//! Which archs and PTX versions have an instruction, as ptxas and LLVM tell.
//!
//! `search` finds the versions at which a tool takes some code. `kernel` does that for a PTX file
//! on every arch, which is the command `needs`. `measure` does it for each of our `entries`, and
//! the result is kept as a `record`.

mod entries;
mod kernel;
mod measure;
mod record;

pub use self::entries::{InstructionEntry, constant_for, parse_entries};
pub use self::kernel::{Kernel, faults};
pub use self::measure::Bench;
pub use self::record::{Record, Tools, parse_support, spell_support};
