//! The evaluator. It is lazy: it runs only the statements, and computes only the fields, that the
//! caller's request depends on.
//!
//! 1. `index` registers every class, multiclass and global name without evaluating anything. Each
//!    top-level statement that may create records becomes a *unit*, which is run as a whole or not
//!    at all.
//! 2. `demand` runs the units that can create a *wanted* record, which is a record of a class that
//!    the caller asked for. It runs other units when a name that they may define is looked up.
//! 3. Running a unit (`statement`) creates records that have a name and no fields yet (`record`). A
//!    record gets its `fields` when one of them is first read. Each value is a thunk (`scope`),
//!    which is evaluated on first use.
//! 4. The caller reads each wanted record through a `record_view`.
//!
//! Units therefore run out of source order. The `clock` tracks when llvm-tblgen would have run
//! each, so that no statement sees a record that is defined after it.

mod budget;
mod call;
mod clock;
mod demand;
mod expr;
mod fields;
mod index;
mod operators;
mod quirk;
mod record;
mod record_view;
mod scope;
mod statement;
#[cfg(test)]
mod tests;
mod value;

use bumpalo::Bump;
use rustc_hash::FxHashSet;

use self::budget::Budget;
use self::clock::Clock;
use self::demand::Demand;
use self::index::Index;
use self::record::{Records, UNNUMBERED};
pub use self::record_view::Record;
use self::value::CheckedLists;
use super::ast::Program;
use super::lex::{Pos, Stream};
use super::symbol::Symbol;
use super::{Gaps, Skipped, Wanted};
use crate::support::diagnostic::{self, Diagnostic};

/// The kind of an evaluation error, which decides whether the error may be ignored.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Cause {
    /// The expression is an error even if its value is never used, as with an undefined name or a
    /// wrong type.
    Invalid,
    /// The expression has no value, as with a `!cast` to a record that does not exist. That is an
    /// error only if the value is used, because llvm-tblgen allows a later `let` to replace it.
    Unresolved,
    /// One of the reader's `limits` was exceeded. This is never ignored.
    Limit,
}

/// An evaluation error, with the position of the token that it is reported at.
#[derive(Clone, Debug)]
pub struct Fault {
    cause: Cause,
    pos: Pos,
    message: String,
}

pub type Result<T> = std::result::Result<T, Box<Fault>>;

fn fault<T>(cause: Cause, pos: Pos, message: impl Into<String>) -> Result<T> {
    Err(Box::new(Fault { cause, pos, message: message.into() }))
}

fn invalid<T>(pos: Pos, message: impl Into<String>) -> Result<T> {
    fault(Cause::Invalid, pos, message)
}

fn unresolved<T>(pos: Pos, message: impl Into<String>) -> Result<T> {
    fault(Cause::Unresolved, pos, message)
}

/// Turns an error of the kind `Cause::Unresolved` into success, and passes any other error on. Use
/// it to check a value that might never be used.
fn unless_unresolved<T>(result: Result<T>) -> Result<()> {
    match result {
        Err(fault) if fault.cause != Cause::Unresolved => Err(fault),
        _ => Ok(()),
    }
}

struct Evaluator<'a> {
    arena: &'a Bump,
    stream: Stream<'a>,
    program: &'a Program<'a>,

    /// The classes, multiclasses, global names and top-level statements of the file.
    index: Index<'a>,
    /// The classes that the caller asked for, and the state of the searches for their records.
    demand: Demand<'a>,
    /// The records that have been created so far.
    records: Records<'a>,
    clock: Clock,
    budget: Budget,

    checked_lists: CheckedLists<'a>,
    /// The variable names of the `foreach` statements that have run. The module `quirk` refuses an
    /// inner variable that llvm-tblgen would confuse with one of these.
    loop_variables: FxHashSet<Symbol>,
}

/// Evaluates as much of `program` as is needed to give each of `wanted` its records. Returns what
/// was left out because of missing includes.
pub fn evaluate<'a>(
    arena: &'a Bump,
    stream: Stream<'a>,
    program: &'a Program<'a>,
    wanted: &[&'a dyn Wanted],
) -> diagnostic::Result<Gaps> {
    let mut evaluator = Evaluator::new(arena, stream, program, wanted);
    match evaluator.run() {
        Ok(skipped) => Ok(Gaps { unread_includes: evaluator.stream.unread, skipped }),
        Err(fault) => Err(evaluator.explain(&fault)),
    }
}

impl<'a> Evaluator<'a> {
    fn new(
        arena: &'a Bump,
        mut stream: Stream<'a>,
        program: &'a Program<'a>,
        wanted: &[&'a dyn Wanted],
    ) -> Self {
        let demand = Demand::new(wanted, &mut stream.symbols);
        Evaluator {
            arena,
            stream,
            program,
            index: Index::default(),
            demand,
            records: Records::default(),
            clock: Clock::default(),
            budget: Budget::default(),
            checked_lists: CheckedLists::default(),
            loop_variables: FxHashSet::default(),
        }
    }

    fn run(&mut self) -> Result<Vec<Skipped>> {
        self.index_program()?;
        let skipped = self.unknown_uses()?;
        self.run_wanted()?;
        Ok(skipped)
    }

    /// Converts `fault` to a diagnostic. If some includes were not found, it names them, since they
    /// may be the cause.
    fn explain(&self, fault: &Fault) -> Diagnostic {
        let error = self.stream.place(fault.pos).error(fault.message.replace(UNNUMBERED, ""));
        if fault.cause == Cause::Limit || self.all_read() {
            return error;
        }
        let unread = diagnostic::list(self.stream.unread.iter().map(|include| &include.path));
        error.help(format!("these includes were not read: {unread}"))
    }

    /// Whether every included file was found.
    fn all_read(&self) -> bool {
        self.stream.unread.is_empty()
    }

    fn text(&self, symbol: Symbol) -> &'a str {
        self.stream.symbols.text(symbol)
    }

    /// Maps `items` with `work`, which also receives the evaluator, and stops at the first error.
    fn each<T, U>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut work: impl FnMut(&mut Self, T) -> Result<U>,
    ) -> Result<Vec<U>> {
        items.into_iter().map(|item| work(self, item)).collect()
    }
}
