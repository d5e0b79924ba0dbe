//! Reads the NVPTX data of an LLVM release from a local path, either a checkout or a single `.td`
//! file, without storing it in `vendor-td/`. Warns about any information that the path does not
//! provide, such as the LLVM version.

use std::path::Path;

use super::{Listing, Skips, from_upstream, read_records, seal};
use crate::llvm::source::{self, CLANG_CUDA, Upstream};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::input;

/// Reads the NVPTX data of the LLVM release at `path`, which is a checkout of llvm-project or rust,
/// or a single `.td` file.
pub fn from_path(path: &Path, notes: &mut Vec<Diagnostic>) -> Result<Listing> {
    if path.is_dir() { checkout(path, notes) } else { lone_file(path, notes) }
}

fn checkout(folder: &Path, notes: &mut Vec<Diagnostic>) -> Result<Listing> {
    let mut upstream = Upstream::unpinned(source::checkout_root(folder)?);
    let listing = from_upstream(&mut upstream, notes)?;
    let name = folder.display();
    if listing.tag.is_none() {
        let message = format!("{name}: its LLVM version is unknown: no CMake file states it");
        notes.push(Diagnostic::warning(message));
    }
    if !listing.sums.0.contains_key(CLANG_CUDA) {
        let message = format!("{name}: its clang's choices are unknown: it has no {CLANG_CUDA}");
        notes.push(Diagnostic::warning(message));
    }
    Ok(listing)
}

fn lone_file(path: &Path, notes: &mut Vec<Diagnostic>) -> Result<Listing> {
    let help = "a SOURCE is a tag (llvmorg-21.1.0, 21.1.0, 21), a .td file or a checkout";
    let text = input::require_text(path).map_err(|error| error.help(help))?;
    seal::check(&text)?;
    let no_folders: &[&Path] = &[];
    let mut siblings = |name: &str| source::include(path, no_folders, name);
    let listing = read_records(text, &mut siblings, Skips::Suspicious, notes)?;
    if listing.tag.is_none() {
        let unknown =
            "its LLVM version, clang's choices and any minimum PTX that is kept in C++ are unknown";
        let warning = Diagnostic::warning(format!("{} is a lone file: {unknown}", path.display()));
        notes.push(warning.help("a checkout tells them"));
    }
    Ok(listing)
}
