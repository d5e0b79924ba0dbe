//! A minimal C++ parser for two `switch` statements in LLVM's source: the minimum PTX version of
//! each architecture, and the PTX version that clang selects for each CUDA toolkit. It also detects
//! preprocessor directives that could change the meaning of those statements.

mod lex;
mod preprocessor;
mod switch;
#[cfg(test)]
mod tests;

pub use self::lex::{Token, texts, tokens};
pub use self::preprocessor::interference;
pub use self::switch::{Arm, arms, closing, opening};
use crate::runtime::PtxVersion;

/// Parses a C++ number as a PTX version: `78` is PTX 7.8. A leading zero is refused, as it would
/// make the number octal.
pub fn ptx_number(digits: &str) -> Option<PtxVersion> {
    let is_decimal = !digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit());
    digits.parse().ok().filter(|_| is_decimal)
}

/// Returns the last component of the qualified C++ name that the tokens `words` spell, such as `C`
/// for `A::B::C`. Returns `None` if the tokens do not have the form of a name.
pub fn unqualified<'t>(words: &[&'t str]) -> Option<&'t str> {
    let (name, scopes) = words.split_last()?;
    scopes.chunks(2).all(|scope| matches!(scope, [_, "::"])).then_some(name)
}
