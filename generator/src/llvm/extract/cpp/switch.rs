//! Matches brackets in a list of C++ tokens, and splits the body of a `switch` statement into its
//! cases.

use super::Token;

/// One case of a C++ `switch`: a label and the statements up to the next label. Braces and
/// semicolons are omitted from its tokens.
pub struct Arm<'t> {
    /// The tokens of the label, before the colon, such as `case` and `5`. If the case has no colon,
    /// as with a macro call that expands to a case, this holds all of its tokens.
    pub label: Vec<&'t str>,
    /// The tokens of the statements after the label's colon. Empty if the case only falls through
    /// to the next case.
    pub body: Vec<&'t str>,
    pub label_offset: usize,
    pub body_offset: usize,
    /// The byte offset in the source file of each token of this case: the label, the colon and the
    /// body.
    offsets: Vec<usize>,
}

impl Arm<'_> {
    /// Returns the byte offset in the source file of the token that follows the first `words`
    /// tokens of this case, or `None` if the case has no more tokens.
    pub fn offset_after(&self, words: usize) -> Option<usize> {
        self.offsets.get(words).copied()
    }
}

/// Splits the body of a `switch` into its cases. A new case starts at each token in `openers`, such
/// as `case` or `default`, that is not inside parentheses or braces. Any code before the first such
/// token is returned as a case too, so that no code is overlooked.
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

/// Returns the index of the `)` or `}` that closes the bracket at index `open`, or `None` if the
/// bracket is never closed.
pub fn closing(tokens: &[Token<'_>], open: usize) -> Option<usize> {
    let mut depth = 0;
    (open..tokens.len()).find(|index| {
        depth += nesting(&tokens[*index]);
        depth <= 0
    })
}

/// Returns the index of the innermost `(` or `{` that is still unclosed just before the token at
/// `index`, or `None` if there is none.
pub fn opening(tokens: &[Token<'_>], index: usize) -> Option<usize> {
    let mut depth = 0;
    tokens[..index].iter().rposition(|token| {
        depth += nesting(token);
        depth > 0
    })
}
