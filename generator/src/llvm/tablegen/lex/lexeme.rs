//! The nom parsers for a single token, and for the whitespace and comments between tokens.

use std::borrow::Cow;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_until};
use nom::character::complete::{char, one_of};
use nom::combinator::{opt, recognize};
use nom::error::{ErrorKind, ParseError};
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::Kind;

#[derive(Debug)]
pub struct Error<'a> {
    /// The input from the position of the error to the end of the file.
    pub rest: &'a str,
    pub message: &'static str,
}

impl<'a> ParseError<&'a str> for Error<'a> {
    fn from_error_kind(rest: &'a str, _: ErrorKind) -> Self {
        Error { rest, message: "unexpected character" }
    }

    fn append(_: &'a str, _: ErrorKind, other: Self) -> Self {
        other
    }
}

pub type Lexed<'a, T> = IResult<&'a str, T, Error<'a>>;

pub fn fault<'a>(rest: &'a str, message: &'static str) -> nom::Err<Error<'a>> {
    nom::Err::Failure(Error { rest, message })
}

pub struct Lexeme<'a> {
    pub kind: Kind,
    pub text: &'a str,
}

/// Splits off the leading bytes of `input` for which `keep` is true, and returns the rest and those
/// bytes. It is faster than nom's `take_while` because it does not decode UTF-8. `keep` must give
/// the same answer for all non-ASCII bytes, or a character could be split.
#[inline]
fn take_while(input: &str, keep: impl Fn(u8) -> bool) -> (&str, &str) {
    let length = input.bytes().position(|b| !keep(b)).unwrap_or(input.len());
    let (run, rest) = input.split_at(length);
    (rest, run)
}

fn take_while1<'a>(keep: impl Fn(u8) -> bool) -> impl Fn(&'a str) -> Lexed<'a, &'a str> {
    move |input| match take_while(input, &keep) {
        (_, "") => Err(nom::Err::Error(Error::from_error_kind(input, ErrorKind::TakeWhile1))),
        found => Ok(found),
    }
}

/// For each byte, whether it can be part of an identifier. About half of all input is identifiers,
/// and a table lookup is faster than three comparisons.
const IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

#[inline]
pub fn word(input: &str) -> Lexed<'_, &str> {
    take_while1(|b| IN_WORD[usize::from(b)])(input)
}

/// Skips the rest of the current line, and returns the input from the line break on.
pub fn rest_of_line(input: &str) -> &str {
    let (rest, _) = take_while(input, |b| b != b'\n' && b != b'\r');
    rest
}

/// Skips a `/* ... */` comment. In TableGen, such comments may be nested.
pub fn block_comment(input: &str) -> Lexed<'_, ()> {
    let (mut rest, _) = tag("/*")(input)?;
    let mut depth = 1_usize;
    while depth > 0 {
        (rest, _) = take_while(rest, |b| b != b'*' && b != b'/');
        (rest, depth) = match rest.as_bytes() {
            [] => return Err(fault(input, "this comment is never closed")),
            [b'*', b'/', ..] => (&rest[2..], depth - 1),
            [b'/', b'*', ..] => (&rest[2..], depth + 1),
            _ => (&rest[1..], depth),
        };
    }
    Ok((rest, ()))
}

/// Skips whitespace and comments. The result is true if it skipped a line break outside a block
/// comment.
#[inline(always)]
pub fn trivia(input: &str) -> Lexed<'_, bool> {
    let mut rest = input.as_bytes();
    let mut new_line = false;
    let text = |rest: &[u8]| &input[input.len() - rest.len()..];
    loop {
        rest = match rest {
            [b' ' | b'\t', after @ ..] => after,
            [b'\n' | b'\r', after @ ..] => {
                new_line = true;
                after
            }
            [b'/', b'/', ..] => rest_of_line(text(rest)).as_bytes(),
            [b'/', b'*', ..] => block_comment(text(rest))?.0.as_bytes(),
            _ => return Ok((text(rest), new_line)),
        };
    }
}

#[inline(always)]
pub fn lexeme(input: &str) -> Lexed<'_, Lexeme<'_>> {
    let (kind, (rest, text)) = match input.as_bytes() {
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Kind::Word, word(input)?),
        [b'0'..=b'9', ..] if starts_a_word(input) => (Kind::Word, word(input)?),
        [b'0'..=b'9', ..] | [b'-' | b'+', b'0'..=b'9', ..] => (Kind::Number, number(input)?),
        [b'"', ..] => (Kind::String, recognize(string).parse(input)?),
        [b'[', b'{', ..] => (Kind::Code, code(input)?),
        [b'$', ..] => (Kind::Label, preceded(char('$'), word).parse(input)?),
        [b'!', ..] => (Kind::Operator, preceded(char('!'), word).parse(input)?),
        [b'.', b'.', b'.', ..] => (Kind::Ellipsis, tag("...")(input)?),
        [mark, ..] if is_mark(*mark) => (Kind::Mark(*mark), (&input[1..], &input[..1])),
        _ => return Err(fault(input, "unexpected character")),
    };
    Ok((rest, Lexeme { kind, text }))
}

fn is_mark(byte: u8) -> bool {
    matches!(byte, b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>')
        || matches!(byte, b',' | b';' | b':' | b'.' | b'=' | b'?' | b'#' | b'+' | b'-')
}

/// Whether the digits at the start of `input` begin an identifier, such as `2ndGen`, and not a
/// number. As in llvm-tblgen, digits are a number if they are followed by `x` and a hex digit, or
/// by `b` and a binary digit.
fn starts_a_word(input: &str) -> bool {
    let (after_digits, _) = take_while(input, |b| b.is_ascii_digit());
    match after_digits.as_bytes() {
        [b'x', next, ..] if next.is_ascii_hexdigit() => false,
        [b'b', b'0' | b'1', ..] | [] => false,
        [next, ..] => next.is_ascii_alphabetic() || *next == b'_',
    }
}

fn number(input: &str) -> Lexed<'_, &str> {
    alt((
        recognize((tag("0x"), take_while1(|b| b.is_ascii_hexdigit()))),
        recognize((tag("0b"), take_while1(|b| b == b'0' || b == b'1'))),
        recognize((opt(one_of("+-")), take_while1(|b| b.is_ascii_digit()))),
    ))
    .parse(input)
}

/// The value of a number token, or `None` if it does not fit in 64 bits. A number without a minus
/// sign is read as unsigned, so `0xFFFFFFFFFFFFFFFF` gives -1.
pub fn number_value(text: &str) -> Option<i64> {
    let (digits, radix) = match text.as_bytes() {
        [b'-', ..] => return text.parse().ok(),
        [b'0', b'x', ..] => (&text[2..], 16),
        [b'0', b'b', ..] => (&text[2..], 2),
        _ => (text, 10),
    };
    u64::from_str_radix(digits, radix).ok().map(u64::cast_signed)
}

fn string(input: &str) -> Lexed<'_, ()> {
    let (mut rest, _) = char('"')(input)?;
    loop {
        (rest, _) = take_while(rest, |b| !matches!(b, b'"' | b'\\' | b'\n' | b'\r'));
        match rest.as_bytes() {
            [b'"', ..] => return Ok((&rest[1..], ())),
            [b'\\', b'\\' | b'\'' | b'"' | b't' | b'n', ..] => rest = &rest[2..],
            [b'\\', ..] => return Err(fault(rest, r#"the escapes are \\, \', \", \t and \n"#)),
            _ => return Err(fault(input, "this string is not closed on its line")),
        }
    }
}

/// Returns the text of a string literal, without its quotes and with its escape sequences replaced.
pub fn unescape(token: &str) -> Cow<'_, str> {
    let inside = &token[1..token.len() - 1];
    if !inside.bytes().any(|b| b == b'\\') {
        return Cow::Borrowed(inside);
    }
    let mut text = String::new();
    let mut chars = inside.chars();
    while let Some(next) = chars.next() {
        if next != '\\' {
            text.push(next);
            continue;
        }
        match chars.next() {
            Some('t') => text.push('\t'),
            Some('n') => text.push('\n'),
            itself => text.extend(itself),
        }
    }
    Cow::Owned(text)
}

fn code(input: &str) -> Lexed<'_, &str> {
    recognize((tag("[{"), take_until("}]"), tag("}]")))
        .parse(input)
        .map_err(|_: nom::Err<Error<'_>>| fault(input, "this code block is never closed"))
}

pub fn include_path(input: &str) -> Lexed<'_, Cow<'_, str>> {
    let (start, _) = trivia(input)?;
    if !start.starts_with('"') {
        return Err(fault(start, "expected a file name in quotes after `include`"));
    }
    recognize(string).map(unescape).parse(start)
}
