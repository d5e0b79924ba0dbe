//! The preprocessor: `#define`, `#ifdef`, `#ifndef`, `#else` and `#endif`.

use nom::Parser;
use nom::character::complete::{char, multispace1, space0, space1};
use nom::multi::many0_count;
use nom::sequence::preceded;
use rustc_hash::FxHashSet;

use super::lexeme::{Error, Lexed, block_comment, fault, rest_of_line, word};

enum Directive<'a> {
    Define(&'a str),
    IfDefined(&'a str),
    IfUndefined(&'a str),
    Else,
    EndIf,
}

fn macro_name(input: &str) -> Lexed<'_, &str> {
    preceded(space0, word).parse(input).map_err(|_| fault(input, "expected a macro name"))
}

/// Parses the preprocessor directive at the start of `input`. Returns `None` if there is none, as
/// when a line starts with the paste operator `#`.
fn directive(input: &str) -> Lexed<'_, Option<Directive<'_>>> {
    let Ok((rest, keyword)) = preceded(char('#'), word).parse(input) else {
        return Ok((input, None));
    };
    if rest.starts_with(|c: char| !c.is_ascii_whitespace() && c != '/') {
        return Ok((input, None));
    }
    let (rest, directive) = match keyword {
        "define" => macro_name.map(Directive::Define).parse(rest)?,
        "ifdef" => macro_name.map(Directive::IfDefined).parse(rest)?,
        "ifndef" => macro_name.map(Directive::IfUndefined).parse(rest)?,
        "else" => (rest, Directive::Else),
        "endif" => (rest, Directive::EndIf),
        _ => return Ok((input, None)),
    };
    let (rest, _) = many0_count(space1.map(drop).or(block_comment)).parse(rest)?;
    match rest.as_bytes() {
        [] | [b'\r' | b'\n', ..] | [b'/', b'/', ..] => Ok((rest_of_line(rest), Some(directive))),
        _ => Err(fault(rest, "only a comment may follow a directive")),
    }
}

/// An `#ifdef` or `#ifndef` whose `#endif` has not been reached yet.
struct Condition<'a> {
    start: &'a str,
    outer_live: bool,
    holds: bool,
    in_else: bool,
}

/// The stack of `#ifdef` and `#ifndef` directives of one file whose `#endif` has not been reached
/// yet.
#[derive(Default)]
pub struct Conditions<'a>(Vec<Condition<'a>>);

impl<'a> Conditions<'a> {
    /// Whether the text at the current position is enabled, that is, not in a branch that the
    /// preprocessor skips.
    fn live(&self) -> bool {
        self.0.last().is_none_or(|open| open.outer_live && open.holds != open.in_else)
    }

    fn open(&mut self, start: &'a str, holds: bool) {
        let outer_live = self.live();
        self.0.push(Condition { start, outer_live, holds, in_else: false });
    }

    /// Processes the directive at the start of `input`, and skips any text that it disables.
    /// Returns the input from where lexing continues, or `None` if `input` does not start with a
    /// directive.
    pub fn obey(
        &mut self,
        mut input: &'a str,
        macros: &mut FxHashSet<&'a str>,
    ) -> Result<Option<&'a str>, nom::Err<Error<'a>>> {
        loop {
            let (rest, directive) = directive(input)?;
            let live = self.live();
            match directive {
                None if live => return Ok(None),
                None => {}
                Some(Directive::Define(name)) if live => _ = macros.insert(name),
                Some(Directive::Define(_)) => {}
                Some(Directive::IfDefined(name)) => self.open(input, macros.contains(name)),
                Some(Directive::IfUndefined(name)) => self.open(input, !macros.contains(name)),
                Some(Directive::Else) => match self.0.last_mut() {
                    Some(open) if !open.in_else => open.in_else = true,
                    _ => return Err(fault(input, "`#else` without an `#ifdef` of its own")),
                },
                Some(Directive::EndIf) => {
                    self.0.pop().ok_or(fault(input, "`#endif` without `#ifdef`"))?;
                }
            }
            if self.live() || rest.is_empty() {
                return Ok(Some(rest));
            }
            let mut line_start = many0_count(multispace1.map(drop).or(block_comment));
            (input, _) = line_start.parse(rest_of_line(rest))?;
        }
    }

    /// Checks, at the end of a file, that every `#ifdef` and `#ifndef` had its `#endif`.
    pub fn close(&self) -> Result<(), nom::Err<Error<'a>>> {
        match self.0.last() {
            Some(open) => Err(fault(open.start, "this has no `#endif`")),
            None => Ok(()),
        }
    }
}
