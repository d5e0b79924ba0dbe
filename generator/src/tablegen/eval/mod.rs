//! Evaluation on demand.
//!
//! `index` first registers every class and global without evaluating anything, and cuts the rest
//! into units: top-level statements. `demand` runs the units that can yield a wanted record, and
//! any other when a name is looked for in it. Running a unit only names its records; their fields
//! are thunks. Whatever the order of running, a record carries the `Time` at which llvm-tblgen
//! would have made it, and no earlier statement sees it.

mod budget;
mod dag;
mod demand;
mod door;
mod expr;
mod function;
mod index;
mod operator;
mod quirk;
mod record;
mod scope;
mod statement;
mod value;

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

use self::budget::Budget;
use self::demand::{Search, Unit};
pub use self::door::Record;
use self::index::{Class, Global, Multiclass};
use self::record::{InstanceKey, RecordId, UNNUMBERED};
use self::scope::Thunk;
use self::value::Value;
use super::ast::{Program, Span, Statement, Type};
use super::lex::{Pos, Stream};
use super::symbol::Symbol;
use super::{Gaps, Skipped, Wanted};

/// The end of a top-level statement, then a count of the records that it has made so far.
type Time = (Pos, u32);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Cause {
    /// Wrong wherever it stands: an unknown name, a wrong type.
    Invalid,
    /// Wrong only if the value is used. llvm-tblgen lets a later `let` replace such a value.
    Unresolved,
    Limit,
}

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

struct Evaluator<'a> {
    arena: &'a Bump,
    stream: Stream<'a>,
    program: &'a Program<'a>,
    wanted: Vec<(Symbol, &'a dyn Wanted)>,
    budget: Budget,

    classes: FxHashMap<Symbol, Class<'a>>,
    multiclasses: FxHashMap<Symbol, Multiclass<'a>>,
    aliases: FxHashMap<Symbol, Type<'a>>,
    globals: FxHashMap<Symbol, Global<'a>>,
    /// The classes and multiclasses in the order of the text.
    templates: Vec<(Symbol, Span)>,
    /// Those that were needed, parsed in full.
    trees: FxHashMap<Pos, &'a Statement<'a>>,
    units: Vec<Unit<'a>>,

    /// The classes and multiclasses whose use can yield a wanted record.
    yielding: FxHashSet<Symbol>,
    /// Where one of them is instantiated inside a value, which makes a record on the side.
    inline_sites: Vec<Pos>,
    /// Thunks around such a site. They must be forced though nobody asks for them.
    eager: Vec<&'a Thunk<'a>>,
    searches: FxHashMap<Option<Symbol>, Search>,

    records: Vec<record::Record<'a>>,

    instances: FxHashMap<InstanceKey<'a>, RecordId>,
    /// Long lists that were found to have a type, by address and length.
    checked_lists: FxHashSet<(*const Value<'a>, usize, Type<'a>)>,
    /// The variables of the `foreach` statements that have run.
    loop_variables: FxHashSet<Symbol>,
    now: Time,
    /// Counts the times that `!exists` said no, an answer that may change later.
    misses: usize,
    anonymous: usize,
}

pub fn evaluate<'a>(
    arena: &'a Bump,
    mut stream: Stream<'a>,
    program: &'a Program<'a>,
    wanted: &[&'a dyn Wanted],
) -> crate::diagnostic::Result<Gaps> {
    let mut evaluator = Evaluator {
        wanted: wanted
            .iter()
            .map(|wanted| (stream.symbols.intern(wanted.class()), *wanted))
            .collect(),
        arena,
        stream,
        program,
        budget: Budget::default(),
        classes: FxHashMap::default(),
        multiclasses: FxHashMap::default(),
        aliases: FxHashMap::default(),
        globals: FxHashMap::default(),
        templates: Vec::new(),
        trees: FxHashMap::default(),
        units: Vec::new(),
        yielding: FxHashSet::default(),
        inline_sites: Vec::new(),
        eager: Vec::new(),
        searches: FxHashMap::default(),
        records: Vec::new(),

        instances: FxHashMap::default(),
        checked_lists: FxHashSet::default(),
        loop_variables: FxHashSet::default(),
        now: (0, 0),
        misses: 0,
        anonymous: 0,
    };
    match evaluator.run() {
        Ok(skipped) => Ok(Gaps { unread_includes: evaluator.stream.unread, skipped }),
        Err(fault) => {
            let error =
                evaluator.stream.place(fault.pos).error(fault.message.replace(UNNUMBERED, ""));
            if fault.cause == Cause::Limit || evaluator.all_read() {
                return Err(error);
            }
            let unread = crate::diagnostic::list(&evaluator.stream.unread);
            Err(error.help(format!("these includes were not read: {unread}")))
        }
    }
}

impl<'a> Evaluator<'a> {
    fn run(&mut self) -> Result<Vec<Skipped>> {
        self.index()?;
        let skipped = self.unknown_uses()?;
        self.run_wanted()?;
        Ok(skipped)
    }

    fn all_read(&self) -> bool {
        self.stream.unread.is_empty()
    }

    fn text(&self, symbol: Symbol) -> &'a str {
        self.stream.symbols.text(symbol)
    }
}
