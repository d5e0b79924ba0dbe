//! The pieces that every spelling is read and written with.

use super::*;

/// A text that is no known spelling. It displays the spellings that would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParseError(pub(crate) &'static str);

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected {}", self.0)
    }
}

impl core::error::Error for ParseError {}

/// Digits and nothing else; `str::parse` would also take a sign.
pub(crate) fn digits<T: FromStr>(text: &str) -> Option<T> {
    if !text.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    text.parse().ok()
}

/// Whether `text` is one of `words`, in either case.
pub(crate) fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// What follows the first prefix that `text` has in either case, less stray spaces.
pub(crate) fn after<'t>(text: &'t str, prefixes: &[&str]) -> Option<&'t str> {
    prefixes.iter().find_map(|prefix| {
        let (head, rest) = text.split_at_checked(prefix.len())?;
        head.eq_ignore_ascii_case(prefix).then(|| rest.trim_start())
    })
}

/// What comes before the first suffix that `text` has in either case, less stray spaces.
pub(crate) fn before<'t>(text: &'t str, suffixes: &[&str]) -> Option<&'t str> {
    suffixes.iter().find_map(|suffix| {
        let start = text.len().checked_sub(suffix.len())?;
        let (rest, tail) = text.split_at_checked(start)?;
        tail.eq_ignore_ascii_case(suffix).then(|| rest.trim_end())
    })
}

/// 87 for `8.7` or `87`. One digit alone could mean either half, so it is refused.
pub(crate) fn tenths(text: &str) -> Option<u16> {
    let number = match text.split_once('.') {
        Some((major, minor)) if minor.len() == 1 => {
            let tens = digits::<u16>(major)?.checked_mul(10)?;
            tens.checked_add(digits(minor)?)?
        }
        _ => digits(text)?,
    };
    (number >= 10 && !text.starts_with('0')).then_some(number)
}

/// Displays what its closure writes.
pub(crate) struct Show<F>(pub(crate) F);

impl<F: Fn(&mut fmt::Formatter<'_>) -> fmt::Result> fmt::Display for Show<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0(f)
    }
}
