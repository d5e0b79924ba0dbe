//! Decides which top-level statements have to run, and looks up records and global variables by
//! name.

use std::cmp::Ordering;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::clock::Time;
use super::index::{DefState, Global, Variable};
use super::record::RecordId;
use super::scope::{Env, Thunk};
use super::statement::Context;
use super::value::Value;
use super::{Cause, Evaluator, Fault, Result, invalid, unless_unresolved, unresolved};
use crate::llvm::tablegen::Wanted;
use crate::llvm::tablegen::ast::{Role, Span, Statement, StatementKind, Type, Use};
use crate::llvm::tablegen::lex::Pos;
use crate::llvm::tablegen::parse::{call_at, statement_at};
use crate::llvm::tablegen::symbol::{Symbol, Symbols};

/// The classes whose records the caller asked for (the *wanted* classes), and what is known about
/// where such records are created.
#[derive(Default)]
pub struct Demand<'a> {
    /// Each class that the caller asked for, with the object that receives its records.
    wanted: Vec<(Symbol, &'a dyn Wanted)>,
    /// The wanted classes, and every class or multiclass that uses one, directly or not. Only a
    /// statement that names one of these can create a wanted record.
    pub yielding: FxHashSet<Symbol>,
    /// The positions, in order, at which a value instantiates a class from `yielding`, as in
    /// `[Feature<"a">]`. Evaluating such a value creates an anonymous record as a side effect.
    inline_sites: Vec<Pos>,
    /// Those of `inline_sites` whose arguments refer to a parameter, field or local variable, as in
    /// `Feature<n>`.
    open_sites: Vec<Pos>,
    /// Pending values that contain one of `inline_sites`. They must be evaluated even if nothing
    /// reads them, because that creates records that the caller asked for.
    pub eager: Vec<&'a Thunk<'a>>,
    /// The progress of each search through the top-level statements.
    searches: FxHashMap<Sought, Search>,
}

/// Identifies one of the classes that the caller asked for, by its index in `Demand::wanted`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct WantedId(usize);

impl<'a> Demand<'a> {
    pub fn new(wanted: &[&'a dyn Wanted], symbols: &mut Symbols<'a>) -> Demand<'a> {
        let wanted = wanted.iter().map(|&wanted| (symbols.intern(wanted.class()), wanted));
        Demand { wanted: wanted.collect(), ..Demand::default() }
    }

    /// Returns the id of `class` if the caller asked for the records of exactly this class.
    pub fn wanted_as(&self, class: Symbol) -> Option<WantedId> {
        self.wanted.iter().position(|(wanted, _)| *wanted == class).map(WantedId)
    }

    /// The caller's object that receives the records of the class `id`.
    pub fn taker(&self, id: WantedId) -> &'a dyn Wanted {
        let (_, taker) = self.wanted[id.0];
        taker
    }

    /// Whether a value within `span` instantiates a class, as in `Feature<"a">`, in a way that can
    /// create a record that the caller asked for.
    pub fn has_inline_site(&self, span: Span) -> bool {
        first_within(&self.inline_sites, span).is_some()
    }

    /// The first position in `span` at which a value can create a requested record from arguments
    /// that are not constant, as in `Feature<n>`.
    pub fn first_open_site(&self, span: Span) -> Option<Pos> {
        first_within(&self.open_sites, span)
    }
}

fn first_within(sorted: &[Pos], span: Span) -> Option<Pos> {
    let next = sorted.partition_point(|pos| *pos < span.start);
    sorted.get(next).copied().filter(|pos| *pos < span.end)
}

/// A top-level statement that may create records, such as a `def`, `defm` or `foreach`. It is run
/// as a whole, at most once, when it is needed.
pub struct Unit<'a> {
    pub statement: &'a Statement<'a>,
    pub context: &'a Context<'a>,
    /// The classes and multiclasses that the statement names.
    pub uses: &'a [Use],
    /// Whether the statement is a single `def` with a literal name, so that the name of its record
    /// is known without running it.
    pub promised: bool,
    pub progress: Progress,
    pub records: Vec<RecordId>,
}

pub enum Progress {
    Waiting,
    Started,
    Failed(Box<Fault>),
}

/// What a search is looking for, which decides the top-level statements that it runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sought {
    /// Runs the statements that can create a record of this class.
    Class(Symbol),
    /// Runs the statements whose record names are known only by running them, such as a `defm` or a
    /// `foreach`.
    ComputedNames,
}

/// The progress of a search through the top-level statements. A later search for the same thing
/// continues at `next_unit`.
struct Search {
    /// The class that is searched for, and every class and multiclass that uses it, directly or not.
    yielding: FxHashSet<Symbol>,
    next_unit: usize,
}

fn uses_any(uses: &[Use], names: &FxHashSet<Symbol>) -> bool {
    uses.iter().any(|used| names.contains(&used.name))
}

fn instantiates_inline(used: &Use, classes: &FxHashSet<Symbol>) -> bool {
    used.role == Role::Inline && classes.contains(&used.name)
}

impl<'a> Evaluator<'a> {
    /// Works out which classes and multiclasses can create a record that the caller asked for, and
    /// where values instantiate them.
    pub fn find_what_yields(&mut self) -> Result<()> {
        let wanted = self.demand.wanted.iter().map(|(class, _)| *class).collect();
        self.demand.yielding = self.users_of(wanted, 0)?;
        for used in &self.program.uses {
            if instantiates_inline(used, &self.demand.yielding) {
                self.demand.inline_sites.push(used.pos);
            }
        }
        Ok(())
    }

    /// Extends the set `names` with every class and multiclass that uses one of its members,
    /// directly or indirectly.
    fn users_of(&mut self, mut names: FxHashSet<Symbol>, pos: Pos) -> Result<FxHashSet<Symbol>> {
        // A class with a forward declaration can be used before its definition, so repeat until the
        // set stops growing.
        loop {
            self.budget.steps(self.index.templates.len(), pos)?;
            let before = names.len();
            for (name, uses) in &self.index.templates {
                if uses_any(uses, &names) {
                    names.insert(*name);
                }
            }
            if names.len() == before {
                return Ok(names);
            }
        }
    }

    /// Runs, in source order, every top-level `assert` and every statement that can create a record
    /// that the caller asked for.
    pub fn run_wanted(&mut self) -> Result<()> {
        self.run_constant_sites()?;
        self.force_eager()?;
        for unit in 0..self.index.units.len() {
            let Unit { statement, uses, .. } = self.index.units[unit];
            let is_assert = matches!(statement.kind, StatementKind::Assert(_));
            if is_assert || uses_any(uses, &self.demand.yielding) {
                self.run_unit(unit)?;
                self.at_time(Time::leaving(statement.span.end), Self::force_eager)?;
            }
        }
        Ok(())
    }

    /// Creates the requested records that values instantiate with constant arguments, as in
    /// `Feature<"a">`. llvm-tblgen creates those while it parses, even inside a class that is never
    /// used. Instantiations with other arguments are added to `Demand::open_sites`.
    fn run_constant_sites(&mut self) -> Result<()> {
        let mut constant = Vec::new();
        for pos in self.demand.inline_sites.clone() {
            let call = call_at(self.arena, &self.stream, pos);
            if self.names_in(call.span).iter().all(|name| self.is_constant(*name)) {
                constant.push(call);
            } else {
                self.demand.open_sites.push(pos);
            }
        }
        for call in constant {
            let instantiate = |this: &mut Self| this.instance(call, Env::default());
            unless_unresolved(self.at_time(Time::reaching(call.span.start), instantiate))?;
        }
        Ok(())
    }

    /// Whether `name` is a class or a global, and is nowhere declared as a local name that could
    /// hide it.
    fn is_constant(&self, name: Symbol) -> bool {
        !self.program.local_names.contains(&name)
            && (self.index.has_global(name) || self.index.classes.contains_key(&name))
    }

    fn force_eager(&mut self) -> Result<()> {
        while let Some(thunk) = self.demand.eager.pop() {
            self.force(thunk)?;
        }
        Ok(())
    }

    /// Runs the top-level statement `Index::units[index]`, unless it has been started before. If it
    /// failed then, the same error is returned again.
    pub fn run_unit(&mut self, index: usize) -> Result<()> {
        let unit = &mut self.index.units[index];
        match &unit.progress {
            Progress::Waiting => unit.progress = Progress::Started,
            Progress::Started => return Ok(()),
            Progress::Failed(fault) => return Err(fault.clone()),
        }
        let span = unit.statement.span;
        let context = Context { unit: index, ..*unit.context };
        let block = std::slice::from_ref(statement_at(self.arena, &self.stream, span.start));
        let result = self.at_time(Time::reaching(span.end), |this| this.run_block(block, context));
        if let Err(fault) = &result {
            self.index.units[index].progress = Progress::Failed(fault.clone());
        }
        result
    }

    /// Runs the top-level statements that come before the current time and that match `sought`. If
    /// `until` is given, it stops as soon as a record of that name is known.
    fn search(&mut self, sought: Sought, until: Option<Symbol>, pos: Pos) -> Result<()> {
        self.start_search(sought, pos)?;
        while until.is_none_or(|name| !self.index.defs.contains_key(&name)) {
            let search = &self.demand.searches[&sought];
            let index = search.next_unit;
            let Some(unit) = self.index.units.get(index) else { break };
            if unit.statement.span.end >= self.clock.now().pos {
                break;
            }
            let needed = match sought {
                Sought::Class(_) => uses_any(unit.uses, &search.yielding),
                Sought::ComputedNames => !unit.promised,
            };
            if needed && let Err(fault) = self.run_unit(index) {
                // A later statement may still define the name. If none does, the caller reports the
                // name as undefined.
                let can_go_on = sought == Sought::ComputedNames && fault.cause != Cause::Limit;
                if !can_go_on {
                    return Err(fault);
                }
            }
            self.budget.steps(1, pos)?;
            // Running the statement may have continued this same search, so never move `next_unit`
            // back.
            let search = self.demand.searches.get_mut(&sought).expect("the search was started");
            search.next_unit = search.next_unit.max(index + 1);
        }
        Ok(())
    }

    fn start_search(&mut self, sought: Sought, pos: Pos) -> Result<()> {
        if self.demand.searches.contains_key(&sought) {
            return Ok(());
        }
        let classes = match sought {
            Sought::Class(class) => FxHashSet::from_iter([class]),
            Sought::ComputedNames => FxHashSet::default(),
        };
        let yielding = self.users_of(classes, pos)?;
        self.demand.searches.insert(sought, Search { yielding, next_unit: 0 });
        Ok(())
    }

    /// The value of the identifier `name` at `pos`, where no parameter, field or local variable has
    /// that name. It means a record if one is defined by then, and otherwise a global variable.
    pub fn global(&mut self, name: Symbol, env: Env<'a>, pos: Pos) -> Result<Value<'a>> {
        let variable = self.index.variables.get(&name).cloned();
        if variable.is_none() {
            self.search(Sought::ComputedNames, Some(name), pos)?;
        }
        let def = self.index.defs.get(&name).copied();
        match (def, variable) {
            (Some(def), _) if def.visible <= pos => self.record_of(def.meaning).map(Value::Record),
            (_, Some(variable)) if variable.visible <= pos => {
                let value = self.variable(name, variable, pos)?;
                if let Value::Record(held) = value
                    && let Some(id) = self.hiding_record(name, held, pos)?
                {
                    return Ok(Value::Record(id));
                }
                Ok(value)
            }
            // The body of a `def` may name the record that it defines.
            (Some(Global { meaning: DefState::Created(id), .. }), _) if env.owner == Some(id) => {
                Ok(Value::Record(id))
            }
            (None, None) => invalid(pos, format!("`{}` is not defined", self.text(name))),
            _ => {
                let name = self.text(name);
                invalid(pos, format!("`{name}` is used before its definition is complete"))
            }
        }
    }

    /// Looks for a record that a `defm` or a loop before `pos` creates under `name`, and that thus
    /// hides the global variable `name`, whose value is the record `held`.
    ///
    /// Running every such statement would be slow. Only those run that can create a record which
    /// shares a class with `held`, since any other record would hardly be valid in its place.
    fn hiding_record(
        &mut self,
        name: Symbol,
        held: RecordId,
        pos: Pos,
    ) -> Result<Option<RecordId>> {
        for class in self.root_classes(held)? {
            self.search(Sought::Class(class), Some(name), pos)?;
        }
        match self.index.defs.get(&name).copied() {
            Some(def) if def.visible <= pos => self.record_of(def.meaning).map(Some),
            _ => Ok(None),
        }
    }

    /// The record of a `def`. If its statement has not run yet, it runs now.
    fn record_of(&mut self, def: DefState) -> Result<RecordId> {
        match def {
            DefState::Created(id) => Ok(id),
            DefState::Promised(unit) => {
                self.run_unit(unit)?;
                Ok(self.index.units[unit].records[0])
            }
        }
    }

    /// The value of the global variable `name`. It is evaluated on its first use.
    fn variable(
        &mut self,
        name: Symbol,
        variable: Global<Variable<'a>>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        match variable.meaning {
            Variable::Value(thunk) => self.force(thunk),
            Variable::Set(units, ty) => {
                let set = self.defset(units, *ty, pos)?;
                let meaning = Variable::Value(self.known(set, pos)?);
                self.index.variables.insert(name, Global { visible: variable.visible, meaning });
                Ok(set)
            }
        }
    }

    /// Runs the statements inside a `defset`, and returns their records as a list of the type `ty`.
    fn defset(&mut self, units: Range<usize>, ty: Type<'a>, pos: Pos) -> Result<Value<'a>> {
        let mut members = Vec::new();
        for unit in units {
            self.run_unit(unit)?;
            members.extend(self.index.units[unit].records.iter().copied().map(Value::Record));
        }
        let set = self.list(members, pos)?;
        self.coerce(set, ty, pos)
    }

    /// Looks up the record called `name`, as `!cast` and `!exists` do, among the records that exist
    /// at the current time. Only statements that can create a record of `class` are run for this,
    /// so a record of another class may be missed.
    pub fn find(&mut self, name: &'a str, class: Symbol, pos: Pos) -> Result<Option<RecordId>> {
        self.budget.steps(name.len() / 64, pos)?;
        let name = self.stream.symbols.intern(name);
        if !self.index.defs.contains_key(&name) {
            self.search(Sought::Class(class), Some(name), pos)?;
        }
        if let Some(def) = self.index.defs.get(&name)
            && let DefState::Promised(unit) = def.meaning
            && def.visible < self.clock.now().pos
        {
            self.run_unit(unit)?;
        }
        match self.index.defs.get(&name).map(|def| def.meaning) {
            Some(DefState::Created(id)) if self.exists_now(id) => Ok(Some(id)),
            _ => Ok(None),
        }
    }

    fn exists_now(&self, id: RecordId) -> bool {
        self.records[id].time <= self.clock.now()
    }

    /// Implements `!instances`: returns the records of `class` that exist at the current time,
    /// sorted by name.
    pub fn instances_of(&mut self, class: Symbol, pos: Pos) -> Result<Vec<RecordId>> {
        self.search(Sought::Class(class), None, pos)?;
        let yielding = &self.demand.searches[&Sought::Class(class)].yielding;
        let earlier = self.program.uses_in(Span { start: 0, end: self.clock.now().pos });
        if !self.demand.yielding.contains(&class)
            && earlier.iter().any(|used| instantiates_inline(used, yielding))
        {
            let class = self.text(class);
            let reason = "some are made inside values that are not evaluated";
            return unresolved(pos, format!("cannot list every `{class}`: {reason}"));
        }
        let all = self.records.ids();
        self.budget.steps(all.len() + earlier.len() / 16, pos)?;
        let mut found = Vec::new();
        for id in all {
            if self.exists_now(id) && self.is_a(id, class)? {
                found.push(id);
            }
        }
        found.sort_by(|a, b| by_name(self.records[*a].name, self.records[*b].name));
        Ok(found)
    }
}

/// Compares record names as llvm-tblgen does. A run of digits compares first by its length, so `R9`
/// comes before `R10`.
fn by_name(a: &str, b: &str) -> Ordering {
    fn key(name: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        runs.map(|run| {
            let kind = if run[0].is_ascii_digit() { b'0' } else { run[0] };
            (kind, run.len(), run)
        })
    }
    key(a).cmp(key(b))
}
