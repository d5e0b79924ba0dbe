//! Reads what one LLVM release defines about the NVPTX target.
//!
//! `source` locates the release's files and `tablegen` evaluates its `.td` files. `extract`
//! collects the NVPTX features, processors and minimum PTX versions from the result. `pins` stores
//! that data in `vendor-td/`, so that later runs do not need LLVM. `signatures` reads the types of
//! the intrinsics of all targets.

pub mod extract;
pub mod pins;
pub mod serde_text;
pub mod signatures;
pub mod source;
pub mod tablegen;
