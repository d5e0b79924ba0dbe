//! Just enough of a C++ lexer to read two tables without being fooled by comments and strings.

use std::sync::Arc;

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_until, take_while1};
use nom::character::complete::{anychar, char, multispace1, none_of};
use nom::combinator::recognize;
use nom::multi::many0_count;
use nom::{IResult, Parser};

use crate::diagnostic::{Result, Text};

/// A word, a literal, a whole preprocessor line, or one other character.
#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub text: &'t str,
    pub offset: usize,
}

/// Up to the end of the line, and on past any backslash that ends it.
fn logical_line(input: &str) -> IResult<&str, usize> {
    many0_count(alt((is_not("\\\n"), tag("\\\n"), tag("\\\r\n"), tag("\\")))).parse(input)
}

fn trivia(input: &str) -> IResult<&str, usize> {
    let block = recognize((tag("/*"), take_until("*/"), tag("*/")));
    many0_count(alt((multispace1, recognize((tag("//"), logical_line)), block))).parse(input)
}

fn token(input: &str) -> IResult<&str, &str> {
    let escape = || recognize((char('\\'), anychar));
    alt((
        take_while1(|c: char| c.is_ascii_alphanumeric() || c == '_'),
        recognize((char('"'), many0_count(is_not("\\\"\n").or(escape())), char('"'))),
        recognize((char('\''), escape().or(recognize(none_of("'\n"))), char('\''))),
        recognize((char('#'), logical_line)),
        recognize(none_of("\"")),
    ))
    .parse(input)
}

pub fn tokens(text: &Arc<Text>) -> Result<Vec<Token<'_>>> {
    let (mut tokens, mut rest) = (Vec::new(), text.content.as_str());
    loop {
        rest = trivia(rest).map_or(rest, |(rest, _)| rest);
        let offset = text.content.len() - rest.len();
        match token(rest) {
            _ if rest.is_empty() => return Ok(tokens),
            _ if tokens.len() >= crate::tablegen::limits::TOKENS => {
                return Err(text.place(offset).error("this file is over the limit on tokens"));
            }
            Ok((after, found)) if !rest.starts_with("/*") => {
                tokens.push(Token { text: found, offset });
                rest = after;
            }
            _ => return Err(text.place(offset).error("this string or comment is never closed")),
        }
    }
}

pub fn texts<'t>(tokens: &[Token<'t>]) -> Vec<&'t str> {
    tokens.iter().map(|token| token.text).collect()
}

/// What is inside the bracket that `tokens` starts with, and what follows its partner.
pub fn bracketed<'s, 't>(
    tokens: &'s [Token<'t>],
    open: &str,
    close: &str,
) -> Option<(&'s [Token<'t>], &'s [Token<'t>])> {
    let mut depth = 0_usize;
    tokens.first().filter(|first| first.text == open)?;
    let end = tokens.iter().position(|token| {
        depth = depth + usize::from(token.text == open) - usize::from(token.text == close);
        depth == 0
    })?;
    Some((&tokens[1..end], &tokens[end + 1..]))
}
