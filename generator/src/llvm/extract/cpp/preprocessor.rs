//! Finds preprocessor directives that could change the meaning of a piece of C++ code. Directives
//! are only detected and never evaluated, because the result of an `#if` or `#include` depends on
//! headers and compiler flags that we do not have.

use std::collections::HashSet;
use std::ops::Range;

use super::Token;

/// Returns a preprocessor directive that could change the meaning of the code `tokens[table]`, if
/// there is one. That is a directive inside the code, an `#if` around the code, or an earlier
/// `#define` of a name that the code uses. A `#define` or `#undef` of a macro in `known` is
/// ignored, because the caller interprets those macros itself.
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
