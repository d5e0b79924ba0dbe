//! Tokens to a syntax tree. One token of look-ahead decides everything, so no parser backtracks.

mod input;
mod statement;
mod value;

use std::cell::{Cell, RefCell};

use bumpalo::Bump;
use rustc_hash::FxHashSet;

use self::input::{Context, Expected, Input};
use super::ast::Program;
use super::lex::{Kind, Stream};
use super::limits;
use super::symbol::Symbol;
use crate::diagnostic::Result;

pub fn parse<'a>(arena: &'a Bump, stream: &Stream<'a>) -> Result<Program<'a>> {
    let context = Context {
        arena,
        stream,
        tokens: &stream.tokens,
        depth: Cell::new(0),
        statement: Cell::new(0),
        uses: RefCell::default(),
        local_names: RefCell::new(FxHashSet::from_iter([Symbol::NAME])),
    };
    let error = match statement::file(Input::new(&context)) {
        Ok((_, statements)) => {
            let uses = context.uses.into_inner();
            return Ok(Program { statements, uses, local_names: context.local_names.into_inner() });
        }
        Err(nom::Err::Error(error) | nom::Err::Failure(error)) => error,
        Err(nom::Err::Incomplete(_)) => unreachable!("no streaming parser is used"),
    };
    let token = stream.tokens[error.pos as usize];
    let found = match token.kind {
        Kind::End => "the end of the file".to_owned(),
        Kind::String => "a string".to_owned(),
        Kind::Code => "a code block".to_owned(),
        _ => format!("`{:.60}`", stream.spelling(token)),
    };
    Err(stream.place(error.pos).error(match error.expected {
        Expected::Mark(mark) => format!("expected `{}`, found {found}", char::from(mark)),
        Expected::CommaOr(mark) => format!("expected `,` or `{}`, found {found}", char::from(mark)),
        Expected::Word(word) => format!("expected `{}`, found {found}", stream.symbols.text(word)),
        Expected::Some(what) => format!("expected {what}, found {found}"),
        Expected::LessNesting => format!("nesting is deeper than the limit of {}", limits::NESTING),
    }))
}
