//! Finds the preprocessor lines that could change a table. None is carried out: what a condition
//! or an include comes to depends on files and flags that we do not have.

use std::collections::HashSet;
use std::ops::Range;

use super::Token;

/// A preprocessor line that could make `tokens[table]` mean something else than it says. The caller
/// answers for the macros in `known`, so their `#define` and `#undef` do not count.
pub fn interference<'t>(
    tokens: &[Token<'t>],
    table: Range<usize>,
    known: &[&str],
) -> Option<Token<'t>> {
    let used: HashSet<&str> = tokens[table.clone()].iter().map(|token| token.text).collect();
    let mut open_conditions: Vec<Token<'t>> = Vec::new();
    for (index, token) in tokens[..table.end].iter().enumerate() {
        let Some(words) = token.directive() else { continue };
        match words[..] {
            ["define" | "undef", name, ..] if known.contains(&name) => {}
            _ if table.contains(&index) => return Some(*token),
            ["define", name, ..] if used.contains(name) => return Some(*token),
            ["if" | "ifdef" | "ifndef", ..] => open_conditions.push(*token),
            ["endif", ..] => _ = open_conditions.pop(),
            _ => {}
        }
    }
    open_conditions.pop()
}
