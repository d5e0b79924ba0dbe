//! Splits C++ source into tokens. Comments are skipped and each string literal is a single token,
//! so text inside them is never mistaken for code.

use std::sync::Arc;

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_until, take_while_m_n, take_while1};
use nom::character::complete::{anychar, char, line_ending, multispace1, none_of, space0};
use nom::combinator::{not, opt, recognize};
use nom::multi::{many0, many0_count};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use crate::llvm::tablegen::limits::TOKENS;
use crate::support::diagnostic::{Result, Text};

/// One C++ token: an identifier or number, a string or character literal, an entire preprocessor
/// directive, `::`, or any other single character.
#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub text: &'t str,
    pub offset: usize,
}

impl<'t> Token<'t> {
    /// If this token is a preprocessor directive, returns the tokens after its `#`, such as
    /// `["define", "X", "1"]`. Returns `None` for any other token.
    pub fn directive(&self) -> Option<Vec<&'t str>> {
        let line = self.text.strip_prefix('#')?;
        let (_, words) = many0(preceded(trivia, word)).parse(line).ok()?;
        Some(words)
    }
}

pub fn tokens(text: &Arc<Text>) -> Result<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut rest = text.content.as_str();
    loop {
        rest = trivia(rest).map_or(rest, |(after, _)| after);
        if rest.is_empty() {
            return Ok(tokens);
        }
        let offset = text.content.len() - rest.len();
        if tokens.len() >= TOKENS {
            let message = format!("this file is over the limit of {TOKENS} tokens");
            return Err(text.place(offset).error(message));
        }
        let Ok((after, found)) = directive.or(word).parse(rest) else {
            return Err(text.place(offset).error("this string or comment is never closed"));
        };
        tokens.push(Token { text: found, offset });
        rest = after;
    }
}

pub fn texts<'t>(tokens: &[Token<'t>]) -> Vec<&'t str> {
    tokens.iter().map(|token| token.text).collect()
}

/// Parses a line continuation, which is a backslash at the end of a line. Like C++ compilers, this
/// allows spaces between the backslash and the line break.
fn splice(input: &str) -> IResult<&str, &str> {
    recognize((char('\\'), space0, line_ending.or(tag("\r")))).parse(input)
}

fn comment(input: &str) -> IResult<&str, &str> {
    let rest_of_line = many0_count(alt((is_not("\\\r\n"), splice, tag("\\"))));
    let line = recognize((tag("//"), rest_of_line));
    let block = recognize((tag("/*"), take_until("*/"), tag("*/")));
    line.or(block).parse(input)
}

fn trivia(input: &str) -> IResult<&str, usize> {
    many0_count(alt((multispace1, splice, comment))).parse(input)
}

/// Parses a preprocessor directive, from its `#` to the end of the line. The directive extends over
/// several lines if it contains a backslash continuation or a multi-line comment.
fn directive(input: &str) -> IResult<&str, &str> {
    let part = alt((splice, comment, preceded(not(line_break), word)));
    recognize((char('#'), many0_count(part))).parse(input)
}

fn line_break(input: &str) -> IResult<&str, char> {
    char('\n').or(char('\r')).parse(input)
}

fn word(input: &str) -> IResult<&str, &str> {
    if let Ok((rest, delimiter)) = raw_string_start(input) {
        let end = format!("){delimiter}\"");
        let (rest, _) = (take_until(end.as_str()), tag(end.as_str())).parse(rest)?;
        return Ok((rest, &input[..input.len() - rest.len()]));
    }
    let escape = || splice.or(recognize((char('\\'), anychar)));
    alt((
        take_while1(|c: char| c.is_ascii_alphanumeric() || c == '_'),
        recognize((char('"'), many0_count(is_not("\\\"\n").or(escape())), char('"'))),
        recognize((char('\''), escape().or(recognize(none_of("'\n"))), char('\''))),
        tag("::"),
        preceded(not(tag("/*")), recognize(none_of("\""))),
    ))
    .parse(input)
}

/// Parses `R"delimiter(`, the start of a raw string, and returns the delimiter.
fn raw_string_start(input: &str) -> IResult<&str, &str> {
    let encoding = opt(alt((tag("u8"), tag("u"), tag("U"), tag("L"))));
    let delimiter = take_while_m_n(0, 16, |c: char| c != '(');
    delimited((encoding, tag("R\"")), delimiter, char('(')).parse(input)
}
