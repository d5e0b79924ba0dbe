//! Decides which top-level statements to run, and finds records by name.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use super::index::{Global, GlobalKind};
use super::record::RecordId;
use super::scope::Env;
use super::statement::Context;
use super::value::Value;
use super::{Cause, Evaluator, Fault, Result, invalid, unresolved};
use crate::tablegen::ast::{Role, Span, Statement, StatementKind, Use};
use crate::tablegen::lex::Pos;
use crate::tablegen::parse::{call_at, statement_at};
use crate::tablegen::symbol::Symbol;

/// A top-level statement that may make records.
pub struct Unit<'a> {
    pub statement: &'a Statement<'a>,
    pub context: &'a Context<'a>,
    /// It is one `def`, whose name is known without running it.
    pub promised: bool,
    pub progress: Progress,
    pub records: Vec<RecordId>,
}

pub enum Progress {
    Waiting,
    Started,
    Failed(Box<Fault>),
}

/// How far the units have been run in search of the records of one class, or of any.
pub struct Search {
    yielding: FxHashSet<Symbol>,
    next_unit: usize,
}

impl<'a> Evaluator<'a> {
    pub fn uses_in(&self, span: Span) -> &'a [Use] {
        let uses = &self.program.uses;
        let from = &uses[uses.partition_point(|used| used.pos < span.start)..];
        &from[..from.iter().take_while(|used| used.pos < span.end).count()]
    }

    fn uses_any(&self, span: Span, names: &FxHashSet<Symbol>) -> bool {
        self.uses_in(span).iter().any(|used| names.contains(&used.name))
    }

    /// `names`, and every class and multiclass that uses one of them, directly or not.
    pub fn users_of(
        &mut self,
        mut names: FxHashSet<Symbol>,
        pos: Pos,
    ) -> Result<FxHashSet<Symbol>> {
        // A class that was declared ahead can be used before its body, so one pass may not do.
        loop {
            self.budget.steps(self.templates.len(), pos)?;
            let before = names.len();
            for (name, span) in &self.templates {
                if self.uses_any(*span, &names) {
                    names.insert(*name);
                }
            }
            if names.len() == before {
                return Ok(names);
            }
        }
    }

    pub fn has_inline_site(&self, span: Span) -> bool {
        let next = self.inline_sites.partition_point(|site| *site < span.start);
        self.inline_sites.get(next).is_some_and(|site| *site < span.end)
    }

    pub fn run_wanted(&mut self) -> Result<()> {
        self.run_constant_sites()?;
        self.force_eager()?;
        for index in 0..self.units.len() {
            let statement = self.units[index].statement;
            if matches!(statement.kind, StatementKind::Assert(_))
                || self.uses_any(statement.span, &self.yielding)
            {
                self.run_unit(index)?;
                self.now = (statement.span.end, u32::MAX);
                self.force_eager()?;
            }
        }
        Ok(())
    }

    /// llvm-tblgen makes `Class<constants>` as it parses, even in a class that nobody uses.
    fn run_constant_sites(&mut self) -> Result<()> {
        for pos in self.inline_sites.clone() {
            let call = call_at(self.arena, &self.stream, pos);
            let constant = |name: &Symbol| {
                !self.program.local_names.contains(name)
                    && (self.globals.contains_key(name) || self.classes.contains_key(name))
            };
            if self.names_in(call.span).iter().all(constant) {
                self.now = (pos, 0);
                match self.instance(call, Env::default()) {
                    Err(fault) if fault.cause != Cause::Unresolved => return Err(fault),
                    _ => {}
                }
            }
        }
        self.now = (0, 0);
        Ok(())
    }

    fn force_eager(&mut self) -> Result<()> {
        while let Some(thunk) = self.eager.pop() {
            self.force(thunk)?;
        }
        Ok(())
    }

    fn run_unit(&mut self, index: usize) -> Result<()> {
        let unit = &mut self.units[index];
        match &unit.progress {
            Progress::Waiting => unit.progress = Progress::Started,
            Progress::Started => return Ok(()),
            Progress::Failed(fault) => return Err(fault.clone()),
        }
        let (statement, context) = (unit.statement, Context { unit: index, ..*unit.context });
        let outer = std::mem::replace(&mut self.now, (statement.span.end, 0));
        let whole = statement_at(self.arena, &self.stream, statement.span.start);
        let result = self.run_block(std::slice::from_ref(whole), context);
        self.now = outer;
        result.inspect_err(|fault| self.units[index].progress = Progress::Failed(fault.clone()))
    }

    /// Runs the earlier units that can yield a record of `class`. With no class, it runs those
    /// that compute their names, until `name` turns up.
    fn search(&mut self, class: Option<Symbol>, name: Option<Symbol>, pos: Pos) -> Result<()> {
        if !self.searches.contains_key(&class) {
            let yielding = self.users_of(class.into_iter().collect(), pos)?;
            self.searches.insert(class, Search { yielding, next_unit: 0 });
        }
        while name.is_none_or(|name| !self.globals.contains_key(&name)) {
            let search = &self.searches[&class];
            let index = search.next_unit;
            let Some(unit) =
                self.units.get(index).filter(|unit| unit.statement.span.end < self.now.0)
            else {
                break;
            };
            let needed = match class {
                Some(_) => self.uses_any(unit.statement.span, &search.yielding),
                None => !unit.promised,
            };
            match if needed { self.run_unit(index) } else { Ok(()) } {
                // The name may be in a later unit; if it is not, its absence is the error.
                Err(fault) if class.is_some() || fault.cause == Cause::Limit => return Err(fault),
                _ => self.budget.steps(1, pos)?,
            }
            self.searches.entry(class).and_modify(|s| s.next_unit = s.next_unit.max(index + 1));
        }
        Ok(())
    }

    /// The value of a bare name that is not local.
    pub fn global(&mut self, name: Symbol, env: Env<'a>, pos: Pos) -> Result<Value<'a>> {
        self.search(None, Some(name), pos)?;
        match self.globals.get(&name).cloned() {
            Some(Global { kind: GlobalKind::Record(id), .. }) if env.owner == Some(id) => {
                Ok(Value::Record(id))
            }
            Some(Global { visible, kind }) if visible <= pos => match kind {
                GlobalKind::Variable(thunk) => self.force(thunk),
                GlobalKind::Record(id) => Ok(Value::Record(id)),
                GlobalKind::Promised(unit) => {
                    self.run_unit(unit).map(|()| Value::Record(self.units[unit].records[0]))
                }
                GlobalKind::Set(units, ty) => {
                    let mut members = Vec::new();
                    for unit in units {
                        self.run_unit(unit)?;
                        members.extend(self.units[unit].records.iter().copied().map(Value::Record));
                    }
                    let set = self.list(members, pos).and_then(|set| self.coerce(set, *ty, pos))?;
                    let thunk = self.known(set, pos)?;
                    self.globals
                        .insert(name, Global { visible, kind: GlobalKind::Variable(thunk) });
                    Ok(set)
                }
            },
            Some(_) => invalid(
                pos,
                format!("`{}` is used before its definition is complete", self.text(name)),
            ),
            None => invalid(pos, format!("`{}` is not defined", self.text(name))),
        }
    }

    /// The record called `name` at this time. One that is no `class` may go unfound.
    pub fn find(&mut self, name: &'a str, class: Symbol, pos: Pos) -> Result<Option<RecordId>> {
        self.budget.steps(name.len() / 64, pos)?;
        let name = self.stream.symbols.intern(name);
        if !self.globals.contains_key(&name) {
            self.search(Some(class), Some(name), pos)?;
        }
        if let Some(Global { visible, kind: GlobalKind::Promised(unit) }) = self.globals.get(&name)
            && *visible < self.now.0
        {
            self.run_unit(*unit)?;
        }
        Ok(match self.globals.get(&name) {
            Some(Global { kind: GlobalKind::Record(id), .. })
                if self.record(*id).time <= self.now =>
            {
                Some(*id)
            }
            _ => None,
        })
    }

    /// The records of `class` at this time, by name.
    pub fn instances_of(&mut self, class: Symbol, pos: Pos) -> Result<Vec<RecordId>> {
        self.search(Some(class), None, pos)?;
        let yielding = &self.searches[&Some(class)].yielding;
        let earlier = self.uses_in(Span { start: 0, end: self.now.0 });
        if !self.yielding.contains(&class)
            && earlier.iter().any(|used| used.role == Role::Inline && yielding.contains(&used.name))
        {
            let class = self.text(class);
            return unresolved(
                pos,
                format!(
                    "cannot list every `{class}`: some are made inside values that are not evaluated"
                ),
            );
        }
        self.budget.steps(self.records.len() + earlier.len() / 16, pos)?;
        let mut found = Vec::new();
        for id in (0..self.records.len() as u32).map(RecordId) {
            if self.record(id).time <= self.now && self.is_a(id, class)? {
                found.push(id);
            }
        }
        found.sort_by(|a, b| by_name(self.record(*a).name, self.record(*b).name));
        Ok(found)
    }
}

/// LLVM's order of names: of two runs of digits, the longer is the greater.
fn by_name(a: &str, b: &str) -> Ordering {
    fn key(name: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { b'0' } else { run[0] }, run.len(), run))
    }
    key(a).cmp(key(b))
}
