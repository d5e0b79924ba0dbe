//! Writes and checks the seal of a generated `extract.td`, the file that stores the NVPTX data of
//! one LLVM release. The seal is a `// Seal: HASH` comment with a checksum of the file's records.
//! It detects accidental edits and bad merges, but not tampering, because anyone can recompute or
//! delete it.

use std::sync::Arc;

use itertools::Itertools;
use regex_lite::Regex;

use crate::llvm::source::sha256;
use crate::support::diagnostic::{Result, Text};

/// Returns the comment line `// Seal: HASH` that holds the checksum of `content`.
pub fn line_for(content: &str) -> String {
    format!("// Seal: {}\n", hash(content))
}

/// Fails if `text` has a `// Seal: HASH` comment whose checksum does not match the text. Text
/// without such a comment passes.
pub fn check(text: &Arc<Text>) -> Result<()> {
    // The pattern allows any spacing in the `// Seal:` comment, because a code formatter may have
    // changed the spacing.
    let seal = Regex::new(r"(?i)(?:^|[\r\n])[ \t]*(//+[ \t]*seal[ \t]*:)[ \t]*(\S*)");
    let Some(parts) = seal.expect("a valid pattern").captures(&text.content) else { return Ok(()) };
    let offset = parts.get(1).map_or(0, |start| start.start());
    if parts[2].eq_ignore_ascii_case(&hash(&text.content)) {
        return Ok(());
    }
    let message = "this extract was changed after `vendor` wrote it: it does not match its seal";
    Err(text.place(offset).error(message).help("restore it from git, or vendor the tag again"))
}

/// Computes the SHA-256 checksum of `content`, ignoring lines that are `//` comments and all
/// differences in whitespace. Changing line endings, indentation or comment lines therefore does
/// not change the checksum.
fn hash(content: &str) -> String {
    let lines = content.split(['\r', '\n']).filter(|line| !line.trim_start().starts_with("//"));
    let words = lines.flat_map(str::split_whitespace).join(" ");
    sha256(words.as_bytes())
}
