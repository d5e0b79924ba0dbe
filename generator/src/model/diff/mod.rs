//! Compares two LLVM releases, and writes the page that `diff` prints.

pub mod changes;
pub mod intrinsics_page;
pub mod page;
pub mod target_changes;
pub mod target_page;
