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
use crate::support::diagnostic::{Diagnostic, Result};

const LOCAL_SOURCES: &str = "`--from CHECKOUT`, `--llc PATH` or `--clang PATH`";

/// The help text for a pin that is missing or damaged.
pub fn vendor_advice(tag: Tag) -> String {
    if tag.is_snapshot() {
        return format!("run `cargo xtask vendor {tag}` with {LOCAL_SOURCES}");
    }
    format!("run `cargo xtask vendor {tag}`")
}

/// The help text for a pin that needs a download, where `--offline` forbids one.
pub fn offline_advice(tag: Tag) -> String {
    format!("{} without `--offline`, or with {LOCAL_SOURCES}", vendor_advice(tag))
}

/// Fails if `tag` is a snapshot of LLVM's main branch. No server has a tag of that name.
pub fn check_downloadable(tag: Tag) -> Result<()> {
    if tag.is_snapshot() {
        let message = format!("{tag} is a snapshot of LLVM's main branch, and is never downloaded");
        return Err(Diagnostic::error(message).help(vendor_advice(tag)));
    }
    Ok(())
}
