//! Reads one LLVM release.
//!
//! `source` finds its files, `tablegen` evaluates them, and `extract` picks out the facts about
//! NVPTX. `pins` stores those facts in `vendor-td/`, so that later runs need no LLVM.

pub mod extract;
pub mod pins;
pub mod serde_text;
pub mod source;
pub mod tablegen;
