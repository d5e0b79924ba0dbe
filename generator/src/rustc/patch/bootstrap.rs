//! Finds the oldest LLVM version that a checkout of rust supports, by reading the version check in
//! bootstrap, rustc's build system.

use std::path::Path;

use regex_lite::Regex;
use syn::Item;

use crate::rustc::source::{RustSource, spelt};
use crate::support::diagnostic::{Diagnostic, Place, Result};

pub const LLVM_CHECK_FILE: &str = "src/bootstrap/src/core/build_steps/llvm.rs";

/// Returns the oldest major version of LLVM that the checkout at `root` can be built with, and the
/// location of the function that checks it. Returns `None` if the file is missing. If the file
/// exists but has no check that we recognize, a warning is also added to `notes`.
pub fn oldest(root: &Path, notes: &mut Vec<Diagnostic>) -> Result<Option<(u16, Place)>> {
    let Some(source) = RustSource::read(&root.join(LLVM_CHECK_FILE))? else { return Ok(None) };
    let found = version_check(&source);
    if found.is_none() {
        let name = &source.text.name;
        let message =
            format!("{name} has no check that we can read, so its oldest LLVM is unknown");
        let help = "`--oldest-llvm`, or else `oldest_llvm` in featgen.toml, is used";
        notes.push(Diagnostic::warning(message).help(help));
    }
    Ok(found)
}

/// Returns the version in a comparison like `major >= 21`, and the location of its function. The
/// function must be named `check_llvm_version` or have a panic message like "need >=21". If there
/// is no such comparison, the version in the message is used. Comments are ignored.
fn version_check(source: &RustSource) -> Option<(u16, Place)> {
    let comparison = Regex::new(r"major>=(\d+)").expect("a valid pattern");
    let message = Regex::new(r"need>=(\d+)").expect("a valid pattern");
    source.syntax.items.iter().find_map(|item| {
        let Item::Fn(function) = item else { return None };
        let code = spelt(&function.block);
        if function.sig.ident != "check_llvm_version" && !message.is_match(&code) {
            return None;
        }
        let number = comparison.captures(&code).or_else(|| message.captures(&code))?;
        Some((number[1].parse().ok()?, source.place(&function.sig.ident)))
    })
}
