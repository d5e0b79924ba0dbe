//! All that we know of rustc: what its NVPTX table should hold, how it is written, and how to
//! read, patch and check a real one.

pub mod patch;
mod rows;
mod settings;
pub mod snippets;
pub mod table;
mod verify;

pub use self::settings::{Baseline, Stability};
pub use self::verify::verify;
