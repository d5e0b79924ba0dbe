//! The parser, which turns tokens into a syntax tree. It looks ahead to choose between
//! alternatives, and so never has to backtrack.

mod input;
mod statement;
mod value;

use std::cell::RefCell;

use bumpalo::Bump;

use self::input::{Context, Error, Expected, Input, Notes};
use super::ast::{Call, Program, Role, Statement};
use super::lex::{Kind, Pos, Stream};
use super::limits;
use super::symbol::Symbol;
use crate::support::diagnostic::{Diagnostic, Result};

/// Checks the syntax of the whole stream and returns its top-level statements. For most of them
/// only the kind and the name are kept; `statement_at` gives the full tree when it is needed.
pub fn parse<'a>(arena: &'a Bump, stream: &Stream<'a>) -> Result<Program<'a>> {
    let scratch = RefCell::new(Bump::new());
    let notes = Notes::default();
    notes.local_names.borrow_mut().insert(Symbol::NAME);
    let context = Context { scratch: Some(&scratch), ..Context::new(arena, stream, &notes) };
    match statement::file(Input::new(&context, 0)) {
        Ok((_, statements)) => Ok(Program {
            statements,
            uses: notes.uses.take(),
            local_names: notes.local_names.take(),
        }),
        Err(nom::Err::Error(error) | nom::Err::Failure(error)) => Err(explain(&error, stream)),
        Err(nom::Err::Incomplete(_)) => unreachable!("no streaming parser is used"),
    }
}

const PARSED_BEFORE: &str = "`parse` has accepted these tokens";

/// Parses the statement that starts at `pos` a second time, and returns its full tree. [`parse`]
/// must have accepted the stream.
pub fn statement_at<'a>(arena: &'a Bump, stream: &Stream<'a>, pos: Pos) -> &'a Statement<'a> {
    let notes = Notes::default();
    let context = Context::new(arena, stream, &notes);
    let (_, statement) = statement::statement(Input::new(&context, pos)).expect(PARSED_BEFORE);
    arena.alloc(statement)
}

/// Parses the class instantiation, such as `Class<1>`, that starts at `pos`. [`parse`] must have
/// accepted the stream.
pub fn call_at<'a>(arena: &'a Bump, stream: &Stream<'a>, pos: Pos) -> &'a Call<'a> {
    let notes = Notes::default();
    let context = Context::new(arena, stream, &notes);
    let (_, call) = value::call(Role::Inline)(Input::new(&context, pos)).expect(PARSED_BEFORE);
    call
}

fn explain(error: &Error, stream: &Stream<'_>) -> Diagnostic {
    let token = stream.tokens[error.pos as usize];
    let found = match token.kind {
        Kind::End => "the end of the file".to_owned(),
        Kind::String => "a string".to_owned(),
        Kind::Code => "a code block".to_owned(),
        _ => format!("`{:.60}`", stream.spelling(token)),
    };
    stream.place(error.pos).error(match error.expected {
        Expected::Mark(mark) => format!("expected `{}`, found {found}", char::from(mark)),
        Expected::CommaOr(mark) => format!("expected `,` or `{}`, found {found}", char::from(mark)),
        Expected::Word(word) => format!("expected `{}`, found {found}", stream.symbols.text(word)),
        Expected::Some(what) => format!("expected {what}, found {found}"),
        Expected::LessNesting => format!("nesting is deeper than the limit of {}", limits::NESTING),
    })
}
