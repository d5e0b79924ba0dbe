//! Pins: the facts of one LLVM tag, kept in `vendor-td/TAG/`.
//!
//! [`read`] opens a stored pin and checks it. [`NewPin`] makes one, checks it, and stores it.

mod compare;
mod extract_file;
mod new;
mod stored;

pub use self::new::NewPin;
pub use self::stored::read;
use crate::llvm::source::Tag;

/// The help text for a pin that is missing or damaged.
pub fn vendor_advice(tag: Tag) -> String {
    format!("run `cargo xtask vendor {tag}`")
}

/// The help text for a pin that needs a download, where `--offline` forbids one.
pub fn offline_advice(tag: Tag) -> String {
    format!(
        "{} without `--offline`, or with `--from CHECKOUT`, `--llc PATH` or `--clang PATH`",
        vendor_advice(tag)
    )
}
