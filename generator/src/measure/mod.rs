//! Runs ptxas and LLVM to find out which PTX instructions and NVVM intrinsics work on each arch and
//! PTX version. It also reads and writes the files in `vendor-td/` that store the results.

pub mod batch;
mod gates;
pub mod instructions;
pub mod intrinsics;
pub mod ir;
mod module;
mod outcome;
pub mod ptx_text;
pub mod ptxas;
mod search;
mod spans;

pub use self::gates::{ByArch, Gates, InLlvm, Intrinsic, Measured};
pub use self::module::{Module, faults};
pub use self::outcome::{Complaint, Outcome};
pub use self::spans::{archs_in_words, spans, spans_among};
