//! Compares two LLVM releases, and formats the differences as the Markdown report that the `diff`
//! command prints.

pub mod changes;
pub mod intrinsics_page;
pub mod page;
pub mod target_changes;
pub mod target_page;
