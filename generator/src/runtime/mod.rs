//! The logic that works on a `Table` of facts: parsing and printing architecture names and
//! versions, deciding which code runs on which GPU, and choosing what to compile for.
//!
//! This code is used twice. The `query` command calls it, and its source text is copied into the
//! generated crate `nvptx-features`, together with the tables. It must therefore use only `core`
//! and build with that crate's minimum Rust version, and every `pub` item here is public API of
//! that crate.
//!
//! Each file is copied from the line after `use crate::runtime::*;`, and must be listed in
//! `outputs/rust_crate.rs`.

// This module is also copied into the generated crate. Some items are used only there, and so are
// dead code in the generator.
#![allow(dead_code)]

/// The value types (architectures, and PTX, CUDA and driver versions), with their parsing and
/// printing.
mod values {
    pub mod arch;
    pub mod driver;
    pub mod feature;
    pub mod text;
    pub mod version;
}

/// The `Table` of facts, and the lookups that need nothing else, such as whether one architecture
/// includes another.
mod facts {
    pub mod fallback;
    pub mod instruction;
    pub mod order;
    pub mod table;
}

/// Chooses an architecture and PTX version that satisfy the constraints of a `Query`, such as a
/// given GPU, CUDA toolkit or driver.
mod resolver {
    pub mod check;
    pub mod flags;
    pub mod limits;
    pub mod needs;
    pub mod pick;
    pub mod query;
    pub mod target;
    pub mod warnings;
}

/// Describes the cubins and PTX that a compiled binary contains, and decides on which GPUs and
/// drivers they load.
mod binary {
    pub mod code;
    pub mod image;
    pub mod load;
    pub mod parse;
}

/// The errors and warnings that explain why a query cannot be satisfied, and the text of their
/// messages.
mod reasons {
    pub mod kind;
    pub mod reason;
    pub mod sentence;
}

use core::fmt;
use core::str::FromStr;

pub use self::binary::code::*;
pub(crate) use self::binary::image::*;
pub(crate) use self::binary::load::preference;
pub use self::facts::instruction::*;
pub use self::facts::table::*;
pub(crate) use self::reasons::kind::*;
pub use self::reasons::reason::*;
pub(crate) use self::resolver::check::*;
pub use self::resolver::flags::*;
pub(crate) use self::resolver::needs::*;
pub(crate) use self::resolver::pick::*;
pub use self::resolver::query::*;
pub use self::resolver::target::*;
pub use self::values::arch::*;
pub use self::values::driver::*;
pub use self::values::feature::*;
pub use self::values::text::*;
pub use self::values::version::*;
