//! The oldest LLVM that a checkout of rust supports, by the check in its bootstrap.

use std::path::Path;

use regex_lite::Regex;
use syn::Item;

use crate::rustc::source::{RustSource, spelt};
use crate::support::diagnostic::{Diagnostic, Place, Result};

pub const LLVM_CHECK_FILE: &str = "src/bootstrap/src/core/build_steps/llvm.rs";

/// The oldest major version that bootstrap takes, and the function that says so.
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

/// Finds the check `major >= 21`, in the function whose panic says "need >=21", outside comments.
fn version_check(source: &RustSource) -> Option<(u16, Place)> {
    let [comparison, message] =
        [r"major>=(\d+)", r"need>=(\d+)"].map(|text| Regex::new(text).expect("a valid pattern"));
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
