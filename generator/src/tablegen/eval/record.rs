//! Records: made with a name only, and given their fields when one is first asked for.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::index::{Class, Global, GlobalKind};
use super::scope::{Binding, Env, Thunk};
use super::statement::{Context, Defm};
use super::value::Value;
use super::{Evaluator, Result, Time, invalid, unresolved};
use crate::tablegen::ast::{Assert, Call, Declaration, Def, Item, Let, Role, Span, Type};
use crate::tablegen::lex::Pos;
use crate::tablegen::symbol::Symbol;

/// Marks the name of an anonymous record. llvm-tblgen numbers those across all records, which we
/// do not make, so such a name may be used to find a record but must not reach a result.
pub const UNNUMBERED: char = '\u{10FFFF}';

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordId(pub u32);

/// `Class<arguments>` in a value is one record however often it is written.
pub type InstanceKey<'a> = (Symbol, &'a [Option<(Value<'a>, bool)>]);

pub struct Record<'a> {
    pub name: &'a str,
    pub pos: Pos,
    pub time: Time,
    origin: Origin<'a>,
    /// Empty until it is built.
    entries: &'a [Entry<'a>],
}

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Def(&'a Def<'a>, Context<'a>),
    Inline(&'a Call<'a>, &'a [Option<&'a Thunk<'a>>]),
}

/// The declaration of a field, or a `let` of it. A record is the list of these, in order.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    name: Symbol,
    kind: EntryKind<'a>,
    value: Option<&'a Thunk<'a>>,
}

#[derive(Clone, Copy)]
enum EntryKind<'a> {
    Declaration(&'a Type<'a>),
    Let(&'a Let<'a>),
}

impl<'a> Record<'a> {
    /// The scopes of its `def` and of each `defm` around that.
    pub fn surroundings(&self) -> Vec<Env<'a>> {
        let Origin::Def(_, context) = self.origin else { return Vec::new() };
        [context.env].into_iter().chain(defms(context).map(|defm| defm.context.env)).collect()
    }

    /// Whether one of these entries declares the field.
    pub fn declares(&self, name: Symbol, entries: Range<u32>) -> bool {
        let entries =
            self.entries.get(entries.start as usize..entries.end as usize).unwrap_or_default();
        entries
            .iter()
            .any(|entry| entry.name == name && matches!(entry.kind, EntryKind::Declaration(_)))
    }
}

/// What is gathered while one record gets its fields.
struct Build<'a> {
    id: RecordId,
    entries: Vec<Entry<'a>>,
    arguments: Vec<&'a Thunk<'a>>,
    asserts: Vec<(&'a Assert<'a>, Env<'a>)>,
}

impl<'a> Build<'a> {
    fn here(&self, env: Env<'a>) -> Env<'a> {
        Env { owner: Some(self.id), declared: self.entries.len() as u32, ..env }
    }
}

fn defms<'a>(context: Context<'a>) -> impl Iterator<Item = &'a Defm<'a>> {
    std::iter::successors(context.defm, |defm| defm.context.defm)
}

impl<'a> Origin<'a> {
    fn parents(self) -> Vec<&'a Call<'a>> {
        match self {
            Origin::Def(def, context) => def
                .parents
                .iter()
                .chain(defms(context).flat_map(|defm| defm.classes))
                .copied()
                .collect(),
            Origin::Inline(call, _) => vec![call],
        }
    }
}

impl<'a> Evaluator<'a> {
    pub fn record(&self, id: RecordId) -> &Record<'a> {
        &self.records[id.0 as usize]
    }

    pub fn is_a(&mut self, id: RecordId, class: Symbol) -> Result<bool> {
        self.derives(self.record(id).origin.parents(), class, self.record(id).pos)
    }

    fn derives(
        &mut self,
        mut calls: Vec<&'a Call<'a>>,
        ancestor: Symbol,
        pos: Pos,
    ) -> Result<bool> {
        let mut seen = FxHashSet::default();
        while let Some(call) = calls.pop() {
            if call.name == ancestor {
                return Ok(true);
            }
            self.budget.steps(1, pos)?;
            if let Some(&class) = self.classes.get(&call.name)
                && seen.insert(call.name)
            {
                calls.extend(self.class_template(class).parents);
            }
        }
        Ok(false)
    }

    pub fn add_record(
        &mut self,
        name: Option<&'a str>,
        origin: Origin<'a>,
        span: Span,
    ) -> Result<RecordId> {
        let (id, pos) = (RecordId(self.records.len() as u32), span.start);
        // Twice its size, for the tables that it is entered in.
        self.budget.spend(2 * size_of::<Record<'a>>(), pos)?;
        let name = name.map_or_else(|| self.anonymous_name("", pos), Ok)?;
        self.records.push(Record { name, pos, time: self.now, origin, entries: &[] });

        let symbol = self.stream.symbols.intern(name);
        let unit = match origin {
            Origin::Def(_, context) => Some(context.unit),
            Origin::Inline(..) => None,
        };
        if self
            .globals
            .get(&symbol)
            .is_some_and(|old| !matches!(old.kind, GlobalKind::Promised(by) if Some(by) == unit))
        {
            // The later of the two is at fault, whichever ran first.
            let later = match self.globals[&symbol].kind {
                GlobalKind::Promised(by) => self.units[by].statement.span.start,
                GlobalKind::Record(other) => self.record(other).pos,
                _ => pos,
            };
            return self.repeated(symbol, pos.max(later));
        }
        self.globals.insert(symbol, Global { visible: self.now.0, kind: GlobalKind::Record(id) });
        if let Some(unit) = unit {
            self.units[unit].records.push(id);
        }

        let parents = origin.parents();
        self.budget.steps(parents.len(), pos)?;
        let wanted = self.wanted_ancestors(parents.iter().map(|parent| parent.name));
        if !wanted.is_empty() {
            self.finish(id, &wanted)?;
        } else if self.has_inline_site(span)
            || parents.iter().any(|p| self.yielding.contains(&p.name))
        {
            self.build(id)?;
        }
        Ok(id)
    }

    pub fn instance(&mut self, call: &'a Call<'a>, env: Env<'a>) -> Result<RecordId> {
        let pos = call.span.start;
        let Some(class) = self.class(call) else {
            return self.unknown(call.name, call.span.start, Role::Inline);
        };
        let parameters = self.class_template(class).parameters;
        let given = self.arguments(call, parameters, env)?;
        let positional = call.arguments.iter().take_while(|(label, _)| label.is_none()).count();
        let mut values = Vec::new();
        for (index, thunk) in given.iter().enumerate() {
            let value = thunk.map(|thunk| self.force(thunk)).transpose()?;
            self.weigh(value.unwrap_or(Value::Unset), pos)?;
            values.push(value.map(|value| (value, index < positional)));
        }
        let key = (call.name, self.slice(values, pos)?);
        if let Some(id) = self.instances.get(&key) {
            return Ok(*id);
        }
        // The record sees the values, and nothing of the scope that they came from.
        let known =
            key.1.iter().map(|given| given.map(|(value, _)| self.known(value, pos)).transpose());
        let known = known.collect::<Result<Vec<_>>>()?;
        let origin = Origin::Inline(call, self.slice(known, pos)?);
        self.instances.insert(key, RecordId(self.records.len() as u32));
        self.add_record(None, origin, call.span)
    }

    /// Checks a wanted record and copies it out.
    fn finish(&mut self, id: RecordId, wanted: &[usize]) -> Result<()> {
        let build = self.lay_out(id)?;
        build.arguments.iter().try_for_each(|thunk| self.check(thunk))?;
        for (assert, env) in build.asserts {
            if !self.holds(&assert.condition, env)? {
                self.assertion_failed(assert, env)?;
            }
        }
        for &index in wanted {
            let asker = self.wanted[index].1;
            asker.add(&mut super::Record::new(self, id, asker.class()))?;
        }
        Ok(())
    }

    pub fn build(&mut self, id: RecordId) -> Result<&'a [Entry<'a>]> {
        if self.record(id).entries.is_empty() {
            self.lay_out(id)?;
        }
        Ok(self.record(id).entries)
    }

    /// Enters the fields. It evaluates nothing, so nothing can see the record half built.
    fn lay_out(&mut self, id: RecordId) -> Result<Build<'a>> {
        let mut build =
            Build { id, entries: Vec::new(), arguments: Vec::new(), asserts: Vec::new() };
        match self.record(id).origin {
            Origin::Inline(call, given) => match self.class(call) {
                Some(class) => self.apply_class(&mut build, class, given, call.span.start),
                None => self.unknown(call.name, call.span.start, Role::Inline),
            },
            Origin::Def(def, context) => self
                .apply(&mut build, context.env, def.parents, context.lets, def.body)
                .and_then(|()| {
                    defms(context).try_for_each(|defm| {
                        self.apply(
                            &mut build,
                            defm.context.env,
                            defm.classes,
                            defm.context.lets,
                            &[],
                        )
                    })
                }),
        }?;
        let pos = self.record(id).pos;
        self.records[id.0 as usize].entries = self.slice(build.entries.iter().copied(), pos)?;
        Ok(build)
    }

    fn apply_class(
        &mut self,
        build: &mut Build<'a>,
        class: Class<'a>,
        given: &[Option<&'a Thunk<'a>>],
        pos: Pos,
    ) -> Result<()> {
        let (template, name) = (self.class_template(class), self.record(build.id).name);
        let env =
            self.enter(build.here(class.context.env), name, template.parameters, given, pos)?;
        self.descend(pos, |this| {
            this.apply(build, env, template.parents, class.context.lets, template.body)
        })
    }

    /// Parents, then the enclosing `let`s, then the body: a later value replaces an earlier one.
    fn apply(
        &mut self,
        build: &mut Build<'a>,
        env: Env<'a>,
        parents: &'a [&'a Call<'a>],
        lets: &'a [Entry<'a>],
        body: &'a [Item<'a>],
    ) -> Result<()> {
        let (from, at) = (build.entries.len() as u32, self.record(build.id).pos);
        let mut env = self.bind(env, Binding::Fields { from }, at)?;
        for (index, call) in parents.iter().enumerate() {
            let pos = call.span.start;
            let Some(class) = self.class(call) else {
                return self.unknown(call.name, call.span.start, Role::Parent);
            };
            if self.derives(parents[..index].to_vec(), call.name, pos)? {
                return invalid(pos, format!("this is already a `{}`", self.text(call.name)));
            }
            // A class that was only declared so far has nothing to give.
            if class.span.start < pos {
                let parameters = self.class_template(class).parameters;
                let given = self.arguments(call, parameters, build.here(env))?;
                build.arguments.extend(given.iter().flatten());
                self.apply_class(build, class, &given, pos)?;
            }
        }
        lets.iter().try_for_each(|entry| self.enter_field(build, *entry, at))?;
        for item in body {
            match item {
                Item::Field(Declaration { pos, name, ty, value }) => {
                    let value =
                        value.map(|expr| self.thunk(expr, build.here(env), None)).transpose()?;
                    self.enter_field(
                        build,
                        Entry { name: *name, kind: EntryKind::Declaration(ty), value },
                        *pos,
                    )?;
                }
                Item::Let(source) => {
                    let entry = self.let_entry(source, build.here(env))?;
                    self.enter_field(build, entry, source.pos)?;
                }
                Item::Defvar(name, expr) => env = self.defvar(build.here(env), *name, expr)?,
                Item::Assert(assert) => {
                    self.budget
                        .spend(size_of::<(&Assert<'a>, Env<'a>)>(), assert.condition.span.start)?;
                    build.asserts.push((assert, build.here(env)));
                }
                Item::Dump => {}
            }
        }
        Ok(())
    }

    pub fn let_entry(&mut self, source: &'a Let<'a>, env: Env<'a>) -> Result<Entry<'a>> {
        let value = Some(self.thunk(source.value, env, None)?);
        Ok(Entry { name: source.name, kind: EntryKind::Let(source), value })
    }

    fn enter_field(&mut self, build: &mut Build<'a>, entry: Entry<'a>, pos: Pos) -> Result<()> {
        self.budget.steps(build.entries.len() / 32, pos)?;
        if let EntryKind::Let(source) = entry.kind
            && build.entries.iter().all(|earlier| earlier.name != entry.name)
        {
            return self.no_field(build.id, entry.name, source.pos);
        }
        build.entries.push(entry);
        Ok(())
    }

    fn no_field<T>(&self, id: RecordId, name: Symbol, pos: Pos) -> Result<T> {
        let record = self.describe(Value::Record(id));
        invalid(pos, format!("{record} has no field `{}`", self.text(name)))
    }

    pub fn field(&mut self, id: RecordId, name: Symbol, pos: Pos) -> Result<Value<'a>> {
        let entries = self.build(id)?;
        self.budget.steps(entries.len() / 32, pos)?;
        let own = || entries.iter().filter(move |entry| entry.name == name);
        let Some(Entry { kind: EntryKind::Declaration(ty), .. }) = own().next() else {
            return self.no_field(id, name, pos);
        };
        // Only a `let` of some bits leaves anything of the entries before it.
        let partial =
            |entry: &&Entry<'a>| matches!(entry.kind, EntryKind::Let(Let { bits: [_, ..], .. }));
        let replaced = own().count() - own().rev().take_while(partial).count() - 1;
        let time = self.record(id).time;
        let (outer, misses) = (std::mem::replace(&mut self.now, time), self.misses);
        let value = own()
            .skip(replaced)
            .try_fold(Value::Unset, |old, entry| self.assign(old, **ty, entry, pos));
        (self.now, self.misses) = (outer, misses);
        value
    }

    fn assign(
        &mut self,
        old: Value<'a>,
        ty: Type<'a>,
        entry: &Entry<'a>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        let Some(thunk) = entry.value else { return self.coerce(Value::Unset, ty, pos) };
        let (new, pos) = (self.force(thunk)?, thunk.expr.span.start);
        match (entry.kind, old) {
            (EntryKind::Let(Let { mode: Some(mode), pos, .. }), _) => {
                unresolved(*pos, format!("`let {}` is not supported", self.text(*mode)))
            }
            (EntryKind::Declaration(_) | EntryKind::Let(Let { bits: [], .. }), _) => {
                self.coerce(new, ty, pos)
            }
            (EntryKind::Let(source), Value::Bits(old)) => {
                self.replace_bits(old, source.bits, new, thunk.env, pos)
            }
            _ => self.mismatch("a field of bits", old, pos),
        }
    }
}
