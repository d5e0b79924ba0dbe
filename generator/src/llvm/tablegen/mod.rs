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

/// A callback that returns the file that an `include` directive names, or `None` if there is no
/// such file.
pub type Includes<'i> = &'i mut dyn FnMut(&str) -> Result<Option<Arc<Text>>>;

/// A substitute for an include that may be missing, such as LLVM's Target.td.
///
/// When one of `paths` is included and not found, `content` is read in its place. That happens only
/// once, even if several of `paths` are missing.
pub struct StandIn {
    pub paths: &'static [&'static str],
    pub content: &'static str,
}

/// A request for all records that derive from one class. Each record is converted to a `Row` by a
/// function of the caller.
///
/// A record is converted as soon as it is created, so its row comes after the rows of the records
/// that it refers to. Only the fields that the conversion reads are evaluated.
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

/// A [`RecordsOf`] with its row type erased, so that [`read`] can take requests for several classes
/// in one slice.
pub trait Wanted {
    fn class(&self) -> &'static str;
    fn add(&self, record: &mut Record<'_, '_>) -> Evaluated<()>;
}

impl<Row> Wanted for RecordsOf<Row> {
    fn class(&self) -> &'static str {
        self.class
    }

    fn add(&self, record: &mut Record<'_, '_>) -> Evaluated<()> {
        // Reading a field may create other records and call `add` for them, so `rows` must not be
        // borrowed until `to_row` has returned.
        let row = (self.to_row)(record)?;
        self.rows.borrow_mut().push(row);
        Ok(())
    }
}

/// The includes that [`read`] could not find, and the statements that it skipped as a result.
#[derive(Debug)]
pub struct Gaps {
    pub unread_includes: Vec<Unread>,
    /// The statements that name an unknown class. This is empty if every include was read, because
    /// an unknown class is then an error.
    pub skipped: Vec<Skipped>,
}

/// An included file that was not found, with the place of the first `include` that names it.
#[derive(Debug)]
pub struct Unread {
    pub path: String,
    pub place: Place,
}

/// A statement that was skipped because it names the undefined class or multiclass `unknown`, which
/// is presumably in an include that was not found.
#[derive(Debug)]
pub struct Skipped {
    pub place: Place,
    pub unknown: String,
}

/// Reads the TableGen file `root` with its includes, and fills each of `wanted` with its rows.
///
/// The reader recurses deeply. Call it on a thread from `support::threads`, whose stack is large
/// enough.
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
