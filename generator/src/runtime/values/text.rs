//! String helpers for parsing and printing architecture names and version numbers. They do not
//! allocate, because this code must work in a `no_std` crate.

use crate::runtime::*;

/// The error returned when text cannot be parsed as an architecture, a version or a list of them.
/// Its message describes the formats that are accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ParseError {
    expected: &'static str,
    /// If the text was a list, the item that could not be parsed. It is quoted in the error
    /// message.
    item: Option<Excerpt>,
}

impl ParseError {
    pub(crate) const fn expected(expected: &'static str) -> Self {
        ParseError { expected, item: None }
    }

    pub(crate) fn at(self, item: &str) -> Self {
        ParseError { item: Some(Excerpt::new(item)), ..self }
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.item {
            Some(item) => pad(f, format_args!("at `{item}`: expected {}", self.expected)),
            None => pad(f, format_args!("expected {}", self.expected)),
        }
    }
}

impl core::error::Error for ParseError {}

/// A copy of up to the first 32 bytes of some user input, stored inline so that it can be shown
/// later without heap allocation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Excerpt {
    bytes: [u8; 32],
    length: u8,
}

impl Excerpt {
    pub(crate) fn new(text: &str) -> Self {
        let mut excerpt = Excerpt { bytes: [0; 32], length: 0 };
        for (slot, byte) in excerpt.bytes.iter_mut().zip(text.bytes()) {
            *slot = byte;
            excerpt.length += 1;
        }
        excerpt
    }

    fn as_str(&self) -> &str {
        let bytes = self.bytes.get(..self.length.into()).unwrap_or_default();
        // Truncating the text to the buffer's size may have split a multi-byte UTF-8 character, so
        // return only the valid prefix.
        bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid())
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Debug for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.as_str())
    }
}

/// Parses `text` as a number if it consists only of ASCII digits. Unlike `str::parse`, this rejects
/// a leading sign.
pub(crate) fn digits<T: FromStr>(text: &str) -> Option<T> {
    if !text.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    text.parse().ok()
}

/// Returns whether `text` equals one of `words`, ignoring ASCII case.
pub(crate) fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Strips the first of `prefixes` that `text` starts with, ignoring ASCII case, and any whitespace
/// that follows the prefix. Returns `None` if no prefix matches.
pub(crate) fn after<'t>(text: &'t str, prefixes: &[&str]) -> Option<&'t str> {
    prefixes.iter().find_map(|prefix| {
        let (head, rest) = text.split_at_checked(prefix.len())?;
        head.eq_ignore_ascii_case(prefix).then(|| rest.trim_start())
    })
}

/// Strips the first of `suffixes` that `text` ends with, ignoring ASCII case, and any whitespace
/// that precedes the suffix. Returns `None` if no suffix matches.
pub(crate) fn before<'t>(text: &'t str, suffixes: &[&str]) -> Option<&'t str> {
    suffixes.iter().find_map(|suffix| {
        let start = text.len().checked_sub(suffix.len())?;
        let (rest, tail) = text.split_at_checked(start)?;
        tail.eq_ignore_ascii_case(suffix).then(|| rest.trim_end())
    })
}

/// Combines a major and a minor version into one number: 8 and 7 give 87. Returns `None` unless
/// `major` is 1 to 99 and `minor` is a single digit.
pub(crate) const fn join_tenths(major: u32, minor: u32) -> Option<u16> {
    match (major, minor) {
        (1..=99, 0..=9) => Some((major * 10 + minor) as u16),
        _ => None,
    }
}

/// Parses a version that is written with or without a dot: both `8.7` and `87` give 87. A single
/// digit is rejected, because it could be either the major or the minor version.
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

/// Finds `label` in a tool's output, ignoring case, and returns the next word, skipping a colon if
/// there is one. For example, the label `release` in `release 12.4, V12` gives `12.4`.
pub(crate) fn labelled<'t>(output: &'t str, label: &str) -> Option<&'t str> {
    let mut tails = output.char_indices().filter_map(|(index, _)| output.get(index..));
    let rest = tails.find_map(|tail| after(tail, &[label]))?;
    let rest = after(rest, &[":"]).unwrap_or(rest);
    rest.split(|c: char| c.is_whitespace() || c == ',' || c == '|').next()
}

/// Removes a Linux package revision from the end of a version: `11.8.0-1` becomes `11.8.0`, and
/// `535.104.05-0ubuntu1` becomes `535.104.05`. Other text is returned unchanged.
pub(crate) fn without_package_revision(text: &str) -> &str {
    let Some((version, revision)) = text.split_once('-') else {
        return text;
    };
    // In a version range such as `12.4-12.6`, the part after the dash is not a package revision.
    // Leave such text unchanged, so that it fails to parse instead of being read as `12.4`.
    let number = revision.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    let is_range = version.split('.').next().is_some_and(|major| number.len() >= major.len());
    if number.is_empty() || is_range || !version.contains('.') {
        return text;
    }
    version
}

/// Writes `text` with the width, fill and alignment that `f` asks for.
pub(crate) fn pad(f: &mut fmt::Formatter<'_>, text: impl fmt::Display) -> fmt::Result {
    use fmt::Write;

    let mut length = CharCount(0);
    if f.width().is_some() {
        write!(length, "{text}")?;
    }
    let spare = f.width().unwrap_or(0).saturating_sub(length.0);
    let leading = match f.align() {
        Some(fmt::Alignment::Right) => spare,
        Some(fmt::Alignment::Center) => spare / 2,
        Some(fmt::Alignment::Left) | None => 0,
    };
    for _ in 0..leading {
        f.write_char(f.fill())?;
    }
    write!(f, "{text}")?;
    for _ in leading..spare {
        f.write_char(f.fill())?;
    }
    Ok(())
}

struct CharCount(usize);

impl fmt::Write for CharCount {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += text.chars().count();
        Ok(())
    }
}

/// Wraps the closure `write` in a value that implements `Display`. The value honours the width,
/// fill and alignment of the format string.
pub(crate) fn show(write: impl Fn(&mut fmt::Formatter<'_>) -> fmt::Result) -> impl fmt::Display {
    Show(write)
}

struct Show<F>(F);

impl<F: Fn(&mut fmt::Formatter<'_>) -> fmt::Result> fmt::Display for Show<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match f.width() {
            // This does not recurse forever: `pad` formats `self` again without a width, which
            // takes the other match arm.
            Some(_) => pad(f, self),
            None => self.0(f),
        }
    }
}

pub(crate) fn write_joined(
    f: &mut fmt::Formatter<'_>,
    items: impl Iterator<Item = impl fmt::Display>,
    separator: &str,
) -> fmt::Result {
    for (index, item) in items.enumerate() {
        if index > 0 {
            f.write_str(separator)?;
        }
        write!(f, "{item}")?;
    }
    Ok(())
}
