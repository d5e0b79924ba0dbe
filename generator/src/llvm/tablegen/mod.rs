//! A TableGen reader that parses everything and evaluates only what the caller asks for.
//!
//! ```text
//! let names = RecordsOf::new("Processor", |record| record.string("Name"));
//! tablegen::read(root, &mut includes, &stand_in, &[&names])?;
//! names.into_rows()
//! ```

mod ast;
mod eval;
mod lex;
pub mod limits;
mod operator;
mod parse;
mod symbol;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::sync::Arc;

use bumpalo::Bump;
use typed_arena::Arena;

pub use self::eval::{Record, Result as Evaluated};
use crate::support::diagnostic::{Place, Result, Text};

/// Finds the file that an `include` names; `None` if there is none.
pub type Includes<'i> = &'i mut dyn FnMut(&str) -> Result<Option<Arc<Text>>>;

/// Text to read, once, in place of the first of `paths` that is included and not found.
pub struct StandIn {
    pub paths: &'static [&'static str],
    pub content: &'static str,
}

/// Asks for the records of a class, and keeps one row for each.
///
/// A record is turned into its row as soon as it is made, so each row comes after the rows of the
/// records that it refers to, and only the fields that a row needs are ever evaluated.
pub struct RecordsOf<Row> {
    class: &'static str,
    to_row: fn(&mut Record<'_, '_>) -> Evaluated<Row>,
    rows: RefCell<Vec<Row>>,
}

impl<Row> RecordsOf<Row> {
    pub fn new(class: &'static str, to_row: fn(&mut Record<'_, '_>) -> Evaluated<Row>) -> Self {
        RecordsOf { class, to_row, rows: RefCell::default() }
    }

    pub fn into_rows(self) -> Vec<Row> {
        self.rows.into_inner()
    }
}

/// A [`RecordsOf`], whatever the type of its rows.
pub trait Wanted {
    fn class(&self) -> &'static str;
    fn add(&self, record: &mut Record<'_, '_>) -> Evaluated<()>;
}

impl<Row> Wanted for RecordsOf<Row> {
    fn class(&self) -> &'static str {
        self.class
    }

    fn add(&self, record: &mut Record<'_, '_>) -> Evaluated<()> {
        // Reading a field may make other records, which come here first.
        let row = (self.to_row)(record)?;
        self.rows.borrow_mut().push(row);
        Ok(())
    }
}

/// The includes and statements that `read` had to leave out.
#[derive(Debug)]
pub struct Gaps {
    pub unread_includes: Vec<Unread>,
    /// The skipped statements. There are none if every include was read: an unknown class is then
    /// an error.
    pub skipped: Vec<Skipped>,
}

/// The first `include` of a file that was not found.
#[derive(Debug)]
pub struct Unread {
    pub path: String,
    pub place: Place,
}

/// A statement that names a class or multiclass that was not read.
#[derive(Debug)]
pub struct Skipped {
    pub place: Place,
    pub unknown: String,
}

/// Reads the file `root`, and fills each of `wanted` with its rows. Call it on a thread of the
/// module `threads`, whose stack is deep enough.
pub fn read(
    root: Arc<Text>,
    includes: Includes<'_>,
    stand_in: &StandIn,
    wanted: &[&dyn Wanted],
) -> Result<Gaps> {
    let texts = Arena::new();
    let arena = Bump::new();
    let stream = lex::lex(&texts, root, includes, stand_in)?;
    let program = parse::parse(&arena, &stream)?;
    eval::evaluate(&arena, stream, &program, wanted)
}
