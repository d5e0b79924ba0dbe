//! The preprocessor: `#define`, `#ifdef`, `#ifndef`, `#else` and `#endif`.

use nom::Parser;
use nom::character::complete::{char, multispace1, space0, space1};
use nom::multi::many0_count;
use nom::sequence::preceded;
use rustc_hash::FxHashSet;

use super::lexeme::{Error, Lexed, block_comment, fault, rest_of_line, word};

enum Directive<'a> {
    Define(&'a str),
    If { name: &'a str, defined: bool },
    Else,
    EndIf,
}

/// `None` where the `#` is a paste operator.
fn directive(input: &str) -> Lexed<'_, Option<Directive<'_>>> {
    let Ok((rest, keyword)) = preceded(char('#'), word).parse(input) else {
        return Ok((input, None));
    };
    let name = || {
        let name = preceded(space0, word).parse(rest);
        name.map_err(|_| fault(rest, "expected a macro name"))
    };
    let (rest, directive) = match keyword {
        _ if rest.starts_with(|c: char| !c.is_ascii_whitespace() && c != '/') => {
            return Ok((input, None));
        }
        "define" => name().map(|(rest, name)| (rest, Directive::Define(name)))?,
        "ifdef" | "ifndef" => name()
            .map(|(rest, name)| (rest, Directive::If { name, defined: keyword == "ifdef" }))?,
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

struct Condition<'a> {
    start: &'a str,
    outer_live: bool,
    holds: bool,
    in_else: bool,
}

/// The conditions that are open in one file.
#[derive(Default)]
pub struct Conditions<'a>(Vec<Condition<'a>>);

impl<'a> Conditions<'a> {
    fn live(&self) -> bool {
        self.0.last().is_none_or(|open| open.outer_live && open.holds != open.in_else)
    }

    /// If `input` starts with a directive, obeys it and returns where live text resumes.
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
                Some(Directive::Define(name)) => macros.extend(live.then_some(name)),
                Some(Directive::If { name, defined }) => {
                    let holds = macros.contains(name) == defined;
                    self.0.push(Condition {
                        start: input,
                        outer_live: live,
                        holds,
                        in_else: false,
                    });
                }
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

    pub fn close(&self) -> Result<(), nom::Err<Error<'a>>> {
        self.0.last().map_or(Ok(()), |open| Err(fault(open.start, "this has no `#endif`")))
    }
}
