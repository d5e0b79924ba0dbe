//! Loads the stored NVPTX data of an LLVM release from `vendor-td/TAG/extract.td`, and reports an
//! error if that file is truncated, was edited, or belongs to a different release.

use super::vendor_advice;
use crate::llvm::extract::{self, Listing, Skips, seal};
use crate::llvm::source::{Store, Tag};
use crate::support::diagnostic::{Diagnostic, Result};

/// Loads the stored NVPTX data of the LLVM release `tag` from its `extract.td`, and checks that the
/// file is intact. Returns `None` if no such file is stored for the tag.
pub fn read(store: &Store, tag: Tag, notes: &mut Vec<Diagnostic>) -> Result<Option<Listing>> {
    let Some(text) = store.extract(tag)? else { return Ok(None) };
    let damaged =
        |fault: &str| Diagnostic::error(format!("{} {fault}", text.name)).help(vendor_advice(tag));

    let mut no_includes = |_: &str| Ok(None);
    let listing = extract::read_records(text.clone(), &mut no_includes, Skips::All, notes)?;
    let Some(stated) = listing.tag else {
        return Err(damaged("is cut short: its last record, which names the tag, is missing"));
    };
    // Skip the checksum for the copy that is embedded in this program. Users do not edit that copy,
    // and `regen --check` has verified the files that it was built from.
    if !store.is_embedded(tag)? {
        seal::check(&text)?;
    }
    if stated != tag {
        return Err(damaged(&format!("is the extract of {stated}")));
    }
    if listing.sums != store.sums(tag)? {
        return Err(damaged("names other hashes than the SHA256SUMS beside it"));
    }
    Ok(Some(listing))
}
