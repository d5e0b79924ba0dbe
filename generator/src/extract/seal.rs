//! The seal of an extract: a comment with the hash of the rest of its text. It shows an edit or a
//! bad merge. It is no signature: anyone can compute it, or delete it.

use std::sync::Arc;

use itertools::Itertools;

use crate::diagnostic::{Result, Text};
use crate::source::sha256;

const START: &str = "// Seal:";

/// The line that seals `content`.
pub fn line_for(content: &str) -> String {
    format!("{START} {}\n", hash(content))
}

/// Text that has no seal passes.
pub fn check(text: &Arc<Text>) -> Result<()> {
    let starts_line = |offset: &usize| {
        let before = text.content[..*offset].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with(['\r', '\n'])
    };
    let mut offsets = text.content.match_indices(START).map(|(offset, _)| offset);
    let Some(offset) = offsets.find(starts_line) else { return Ok(()) };
    let stated = text.content[offset + START.len()..].split_whitespace().next();
    if stated.is_some_and(|stated| stated.eq_ignore_ascii_case(&hash(&text.content))) {
        return Ok(());
    }
    let message = "this extract was changed after `vendor` wrote it: it does not match its seal";
    Err(text.place(offset).error(message).help("restore it from git, or vendor the tag again"))
}

/// Of the words outside comment lines, so that line ends, indentation and comments do not count.
fn hash(content: &str) -> String {
    let lines = content.split(['\r', '\n']).filter(|line| !line.trim_start().starts_with("//"));
    let words = lines.flat_map(str::split_whitespace).join(" ");
    sha256(words.as_bytes())
}
