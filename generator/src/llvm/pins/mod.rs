//! Creates and reads pins. A pin is the directory `vendor-td/TAG/`, which stores the NVPTX
//! features, processors and minimum PTX versions of one LLVM release, so that later runs need
//! neither LLVM nor a network.
//!
//! [`read`] loads a stored pin and checks that it is intact. [`NewPin`] builds a pin from LLVM's
//! source or tools, validates it, and writes it to disk.

mod compare;
mod extract_file;
mod new;
mod stored;

pub use self::new::NewPin;
pub use self::stored::read;
use crate::llvm::source::Tag;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::terminal::our_command;

const LOCAL_SOURCES: &str = "`--from CHECKOUT`, `--llc PATH` or `--clang PATH`";

/// Returns the hint for an error about the stored data of the LLVM release `tag` being missing or
/// damaged. The hint names the `vendor` command that recreates the data.
pub fn vendor_advice(tag: Tag) -> String {
    let command = our_command(format!("vendor {tag}"));
    if tag.is_snapshot() {
        return format!("run `{command}` with {LOCAL_SOURCES}");
    }
    format!("run `{command}`")
}

/// Returns the hint for the error that the LLVM release `tag` would have to be downloaded, but the
/// user passed `--offline`.
pub fn offline_advice(tag: Tag) -> String {
    format!("{} without `--offline`, or with {LOCAL_SOURCES}", vendor_advice(tag))
}

/// Fails if `tag` is a snapshot of LLVM's main branch, such as `llvmorg-24.0.0git`. A snapshot
/// cannot be downloaded, because llvm-project has no git tag of that name.
pub fn check_downloadable(tag: Tag) -> Result<()> {
    if tag.is_snapshot() {
        let message = format!("{tag} is a snapshot of LLVM's main branch, and is never downloaded");
        return Err(Diagnostic::error(message).help(vendor_advice(tag)));
    }
    Ok(())
}
