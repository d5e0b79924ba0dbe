//! The seal of an extract: a comment with the hash of the rest of its text. It shows an edit or a
//! bad merge. It is no signature: anyone can compute it, or delete it.

use std::sync::Arc;

use itertools::Itertools;
use regex_lite::Regex;

use crate::llvm::source::sha256;
use crate::support::diagnostic::{Result, Text};

/// The line that seals `content`.
pub fn line_for(content: &str) -> String {
    format!("// Seal: {}\n", hash(content))
}

/// Fails if `text` does not match its seal. Text that has no seal passes.
pub fn check(text: &Arc<Text>) -> Result<()> {
    // A formatter may move the blanks of a comment.
    let seal = Regex::new(r"(?i)(?:^|[\r\n])[ \t]*(//+[ \t]*seal[ \t]*:)[ \t]*(\S*)");
    let Some(parts) = seal.expect("a valid pattern").captures(&text.content) else { return Ok(()) };
    let offset = parts.get(1).map_or(0, |start| start.start());
    if parts[2].eq_ignore_ascii_case(&hash(&text.content)) {
        return Ok(());
    }
    let message = "this extract was changed after `vendor` wrote it: it does not match its seal";
    Err(text.place(offset).error(message).help("restore it from git, or vendor the tag again"))
}

/// The hash of the words outside comment lines, so that line ends, indentation and comments do not
/// count.
fn hash(content: &str) -> String {
    let lines = content.split(['\r', '\n']).filter(|line| !line.trim_start().starts_with("//"));
    let words = lines.flat_map(str::split_whitespace).join(" ");
    sha256(words.as_bytes())
}
