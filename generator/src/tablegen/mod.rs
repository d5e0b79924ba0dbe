//! A TableGen reader that parses everything and evaluates only what the wanted records need.

mod ast;
mod eval;
mod lex;
pub mod limits;
mod parse;
mod symbol;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use bumpalo::Bump;
use typed_arena::Arena;

use crate::diagnostic::{Place, Result, Text};

/// Finds the file that an `include` names; `None` if there is none.
pub type Includes<'i> = &'i mut dyn FnMut(&str) -> Result<Option<Arc<Text>>>;

/// A class whose instances are wanted, and the fields to read from them.
pub struct Wanted {
    pub class: &'static str,
    /// String fields. Each has a list of names, of which the first that exists is read.
    pub texts: &'static [&'static [&'static str]],
    /// A list of records, and the string field to read from each of them.
    pub links: Option<(&'static str, &'static str)>,
}

#[derive(Debug)]
pub struct Record {
    pub class: &'static str,
    pub texts: Vec<String>,
    pub links: Vec<String>,
    pub place: Place,
}

/// A statement that names a class or multiclass that was not read.
#[derive(Debug)]
pub struct Skipped {
    pub place: Place,
    pub unknown: String,
}

#[derive(Debug)]
pub struct Reading {
    /// Each comes after the records that it links to.
    pub records: Vec<Record>,
    pub unread_includes: Vec<String>,
    /// Empty unless an include is unread: with all of them read, an unknown class is an error.
    pub skipped: Vec<Skipped>,
}

/// Needs a stack of `limits::STACK`.
pub fn read(root: Arc<Text>, includes: Includes<'_>, wanted: &'static [Wanted]) -> Result<Reading> {
    let (texts, arena) = (Arena::new(), Bump::new());
    let stream = lex::lex(&texts, root, includes)?;
    let program = parse::parse(&arena, &stream)?;
    eval::evaluate(&arena, stream, &program, wanted)
}
