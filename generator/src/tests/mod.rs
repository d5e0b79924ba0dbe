//! Unit tests that span several modules. Most of them build the full table of facts from the LLVM
//! and CUDA data in `vendor-td/`.

mod cannot_select;
mod layers;
#[cfg(feature = "inspect")]
mod no_stays_no;
mod runtime;
