//! Asks ptxas and LLVM which instructions and intrinsics work on each arch and PTX version.

pub mod batch;
mod gates;
pub mod instructions;
pub mod intrinsics;
mod outcome;
pub mod ptx_text;
pub mod ptxas;
mod search;
mod spans;

pub use self::gates::{ByArch, Gates, InLlvm, Intrinsic, Measured};
pub use self::outcome::{Complaint, Outcome};
pub use self::spans::{archs_in_words, spans, spans_among};
