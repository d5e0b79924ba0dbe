//! Brackets, and the arms of a `switch`.

use super::Token;

/// A label and the statements up to the next one. Braces and semicolons are left out.
pub struct Arm<'t> {
    /// The words before the colon, such as `case` and `5`. All the words, if there is no colon.
    pub label: Vec<&'t str>,
    /// The words after the colon. Empty if the arm falls through.
    pub body: Vec<&'t str>,
    pub label_offset: usize,
    pub body_offset: usize,
    /// The offset of each of the arm's words, the colon too.
    offsets: Vec<usize>,
}

impl Arm<'_> {
    /// The offset of the word that follows the arm's first `words` words; `None` if it has no more.
    pub fn offset_after(&self, words: usize) -> Option<usize> {
        self.offsets.get(words).copied()
    }
}

/// Splits the inside of a `switch` before each of `openers` that is in no bracket. What stands
/// before the first opener is an arm too, so every token is in an arm.
pub fn arms<'t>(tokens: &[Token<'t>], openers: &[&str]) -> Vec<Arm<'t>> {
    let mut depth = 0;
    let parts = tokens.chunk_by(|before, token| {
        depth += nesting(before);
        depth > 0 || !openers.contains(&token.text)
    });
    parts.filter_map(arm).collect()
}

fn arm<'t>(tokens: &[Token<'t>]) -> Option<Arm<'t>> {
    let mut words = tokens.iter().filter(|token| !matches!(token.text, "{" | "}" | ";"));
    let offsets: Vec<usize> = words.clone().map(|token| token.offset).collect();
    let label_offset = *offsets.first()?;
    let label = words.by_ref().map(|token| token.text).take_while(|text| *text != ":").collect();
    let body_offset = words.clone().next().map_or(label_offset, |first| first.offset);
    let mut body: Vec<&str> = words.map(|token| token.text).collect();
    if matches!(body[..], ["[", "[", "fallthrough", "]", "]"] | ["LLVM_FALLTHROUGH"]) {
        body.clear();
    }
    Some(Arm { label, body, label_offset, body_offset, offsets })
}

fn nesting(token: &Token<'_>) -> isize {
    match token.text {
        "(" | "{" => 1,
        ")" | "}" => -1,
        _ => 0,
    }
}

/// The index of the partner of the bracket at `open`.
pub fn closing(tokens: &[Token<'_>], open: usize) -> Option<usize> {
    let mut depth = 0;
    (open..tokens.len()).find(|index| {
        depth += nesting(&tokens[*index]);
        depth <= 0
    })
}

/// The index of the innermost bracket that is still open just before `index`.
pub fn opening(tokens: &[Token<'_>], index: usize) -> Option<usize> {
    let mut depth = 0;
    tokens[..index].iter().rposition(|token| {
        depth += nesting(token);
        depth > 0
    })
}
