//! Evaluation on demand.
//!
//! 1. `index` registers every class and global without evaluating anything, and cuts the rest into
//!    units: top-level statements.
//! 2. `demand` runs the units that can yield a wanted record, and any other when a name is looked
//!    for in it.
//! 3. Running a unit (`statement`) only names its records (`record`). A record gets its `fields`
//!    when one is first asked for. Each value is a thunk (`scope`), evaluated on its first use.
//! 4. Each wanted record is shown to the caller through a `record_view`.
//!
//! Whatever the order of running, the `clock` keeps the order in which llvm-tblgen would work.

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

#[derive(Clone, Copy, Debug, PartialEq)]
enum Cause {
    /// The text is wrong wherever it stands, as with an unknown name or a wrong type.
    Invalid,
    /// The text is wrong only if its value is used. llvm-tblgen lets a later `let` replace such a
    /// value.
    Unresolved,
    Limit,
}

/// An error, at a token.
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

/// Drops an error that holds only if the value is used. This is for a value that may never be.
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

    /// What the text declares.
    index: Index<'a>,
    /// What the caller wants, and what must be run to get it.
    demand: Demand<'a>,
    /// The records that were made so far.
    records: Records<'a>,
    clock: Clock,
    budget: Budget,

    checked_lists: CheckedLists<'a>,
    /// The variables of the `foreach` statements that have run. The module `quirk` looks for their
    /// capture.
    loop_variables: FxHashSet<Symbol>,
}

pub fn evaluate<'a>(
    arena: &'a Bump,
    mut stream: Stream<'a>,
    program: &'a Program<'a>,
    wanted: &[&'a dyn Wanted],
) -> diagnostic::Result<Gaps> {
    let demand = Demand::new(wanted, &mut stream.symbols);
    let mut evaluator = Evaluator {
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
    };
    match evaluator.run() {
        Ok(skipped) => Ok(Gaps { unread_includes: evaluator.stream.unread, skipped }),
        Err(fault) => Err(evaluator.explain(&fault)),
    }
}

impl<'a> Evaluator<'a> {
    fn run(&mut self) -> Result<Vec<Skipped>> {
        self.index_program()?;
        let skipped = self.unknown_uses()?;
        self.run_wanted()?;
        Ok(skipped)
    }

    fn explain(&self, fault: &Fault) -> Diagnostic {
        let error = self.stream.place(fault.pos).error(fault.message.replace(UNNUMBERED, ""));
        if fault.cause == Cause::Limit || self.all_read() {
            return error;
        }
        let unread = diagnostic::list(self.stream.unread.iter().map(|include| &include.path));
        error.help(format!("these includes were not read: {unread}"))
    }

    fn all_read(&self) -> bool {
        self.stream.unread.is_empty()
    }

    fn text(&self, symbol: Symbol) -> &'a str {
        self.stream.symbols.text(symbol)
    }

    /// Applies `work` to the evaluator and each of `items`, and stops at the first error.
    fn each<T, U>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut work: impl FnMut(&mut Self, T) -> Result<U>,
    ) -> Result<Vec<U>> {
        items.into_iter().map(|item| work(self, item)).collect()
    }
}
