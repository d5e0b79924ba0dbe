//! The fields of a record.
//!
//! `lay_out` walks the record's classes and body, and lists each declaration and `let` as an entry,
//! without evaluating any. `field` then works out one value from the entries with its name.

use super::index::Class;
use super::record::{Origin, RecordId};
use super::scope::{Binding, Env, Thunk};
use super::statement::Context;
use super::value::Value;
use super::{Evaluator, Result, invalid, unresolved};
use crate::tablegen::ast::{Assert, Call, Item, Let, Type};
use crate::tablegen::lex::Pos;
use crate::tablegen::symbol::Symbol;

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

impl Entry<'_> {
    pub fn declares(&self, name: Symbol) -> bool {
        self.name == name && matches!(self.kind, EntryKind::Declaration(_))
    }

    fn sets_only_some_bits(&self) -> bool {
        matches!(self.kind, EntryKind::Let(source) if !source.bits.is_empty())
    }
}

/// What is gathered while one record is laid out.
pub struct Layout<'a> {
    id: RecordId,
    entries: Vec<Entry<'a>>,
    /// Those of all its classes.
    pub arguments: Vec<&'a Thunk<'a>>,
    pub asserts: Vec<(&'a Assert<'a>, Env<'a>)>,
}

impl<'a> Layout<'a> {
    /// `env`, for an expression that comes after the entries so far.
    fn here(&self, env: Env<'a>) -> Env<'a> {
        Env { owner: Some(self.id), declared: self.entries.len() as u32, ..env }
    }
}

/// What a class, a `def` or a `defm` adds to a record, in this order. A later value replaces an
/// earlier one.
struct Layer<'a> {
    env: Env<'a>,
    parents: &'a [&'a Call<'a>],
    /// The `let` statements around it.
    lets: &'a [Entry<'a>],
    body: &'a [Item<'a>],
}

impl<'a> Evaluator<'a> {
    /// The record's entries. It is laid out now, if it has not been.
    pub fn entries(&mut self, id: RecordId) -> Result<&'a [Entry<'a>]> {
        if self.records[id].entries.is_empty() {
            self.lay_out(id)?;
        }
        Ok(self.records[id].entries)
    }

    /// It evaluates nothing, so nothing can see the record half laid out.
    pub fn lay_out(&mut self, id: RecordId) -> Result<Layout<'a>> {
        let mut layout =
            Layout { id, entries: Vec::new(), arguments: Vec::new(), asserts: Vec::new() };
        match self.records[id].origin {
            Origin::Inline(call, given) => {
                let class = self.require_class(call)?;
                self.add_class(&mut layout, class, given, call.span.start)?;
            }
            Origin::Def(def, context) => {
                let Context { env, lets, .. } = context;
                let own = Layer { env, parents: def.parents, lets, body: def.body };
                self.add_layer(&mut layout, own)?;
                for defm in context.defms() {
                    let Context { env, lets, .. } = defm.context;
                    let outer = Layer { env, parents: defm.classes, lets, body: &[] };
                    self.add_layer(&mut layout, outer)?;
                }
            }
        }
        let pos = self.records[id].pos;
        self.records[id].entries = self.slice(layout.entries.iter().copied(), pos)?;
        Ok(layout)
    }

    fn add_class(
        &mut self,
        layout: &mut Layout<'a>,
        class: Class<'a>,
        given: &[Option<&'a Thunk<'a>>],
        pos: Pos,
    ) -> Result<()> {
        let template = self.class_template(class);
        let name = self.records[layout.id].name;
        let outer = layout.here(class.context.env);
        let layer = Layer {
            env: self.enter(outer, name, template.parameters, given, pos)?,
            parents: template.parents,
            lets: class.context.lets,
            body: template.body,
        };
        self.descend(pos, |this| this.add_layer(layout, layer))
    }

    fn add_layer(&mut self, layout: &mut Layout<'a>, layer: Layer<'a>) -> Result<()> {
        let pos = self.records[layout.id].pos;
        let own_fields = Binding::Fields { from: layout.entries.len() as u32 };
        let env = self.bind(layer.env, own_fields, pos)?;
        self.add_parents(layout, layer.parents, env)?;
        for entry in layer.lets {
            self.add_entry(layout, *entry, pos)?;
        }
        self.add_body(layout, layer.body, env)
    }

    fn add_parents(
        &mut self,
        layout: &mut Layout<'a>,
        parents: &'a [&'a Call<'a>],
        env: Env<'a>,
    ) -> Result<()> {
        for (index, call) in parents.iter().enumerate() {
            let pos = call.span.start;
            let class = self.require_class(call)?;
            if self.derives(parents[..index].to_vec(), call.name, pos)? {
                return invalid(pos, format!("this is already a `{}`", self.text(call.name)));
            }
            // A class that was only declared so far has nothing to give.
            if class.span.start < pos {
                let parameters = self.class_template(class).parameters;
                let given = self.arguments(call, parameters, layout.here(env))?;
                layout.arguments.extend(given.iter().flatten());
                self.add_class(layout, class, &given, pos)?;
            }
        }
        Ok(())
    }

    fn add_body(
        &mut self,
        layout: &mut Layout<'a>,
        body: &'a [Item<'a>],
        mut env: Env<'a>,
    ) -> Result<()> {
        for item in body {
            let here = layout.here(env);
            match item {
                Item::Field(field) => {
                    let value = field.value.map(|expr| self.thunk(expr, here, None)).transpose()?;
                    let kind = EntryKind::Declaration(&field.ty);
                    self.add_entry(layout, Entry { name: field.name, kind, value }, field.pos)?;
                }
                Item::Let(source) => {
                    let entry = self.let_entry(source, here)?;
                    self.add_entry(layout, entry, source.pos)?;
                }
                Item::Defvar(name, expr) => env = self.defvar(here, *name, expr)?,
                Item::Assert(assert) => {
                    let kept = (*assert, here);
                    self.budget.spend(size_of_val(&kept), assert.condition.span.start)?;
                    layout.asserts.push(kept);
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

    fn add_entry(&mut self, layout: &mut Layout<'a>, entry: Entry<'a>, pos: Pos) -> Result<()> {
        self.budget.steps(layout.entries.len() / 32, pos)?;
        if let EntryKind::Let(source) = entry.kind
            && layout.entries.iter().all(|earlier| earlier.name != entry.name)
        {
            return self.no_field(layout.id, entry.name, source.pos);
        }
        layout.entries.push(entry);
        Ok(())
    }

    fn no_field<T>(&self, id: RecordId, name: Symbol, pos: Pos) -> Result<T> {
        let record = self.describe(Value::Record(id));
        invalid(pos, format!("{record} has no field `{}`", self.text(name)))
    }

    pub fn field(&mut self, id: RecordId, name: Symbol, pos: Pos) -> Result<Value<'a>> {
        let entries = self.entries(id)?;
        self.budget.steps(entries.len() / 32, pos)?;
        let own: Vec<&Entry<'a>> = entries.iter().filter(|entry| entry.name == name).collect();
        let Some(EntryKind::Declaration(ty)) = own.first().map(|entry| entry.kind) else {
            return self.no_field(id, name, pos);
        };
        // An entry that sets the whole field leaves nothing of those before it.
        let last_whole = own.iter().rposition(|entry| !entry.sets_only_some_bits()).unwrap_or(0);
        self.when_made(id, |this| {
            let mut value = Value::Unset;
            for entry in &own[last_whole..] {
                value = this.assign(value, *ty, entry, pos)?;
            }
            Ok(value)
        })
    }

    /// The value of a field after `entry`, where it was `old` before.
    fn assign(
        &mut self,
        old: Value<'a>,
        ty: Type<'a>,
        entry: &Entry<'a>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        let Some(thunk) = entry.value else { return self.coerce(Value::Unset, ty, pos) };
        let new = self.force(thunk)?;
        let pos = thunk.expr.span.start;
        let EntryKind::Let(source) = entry.kind else { return self.coerce(new, ty, pos) };
        if let Some(mode) = source.mode {
            return unresolved(source.pos, format!("`let {}` is not supported", self.text(mode)));
        }
        if source.bits.is_empty() {
            return self.coerce(new, ty, pos);
        }
        match old {
            Value::Bits(old) => self.replace_bits(old, source.bits, new, thunk.env, pos),
            _ => self.mismatch("a field of bits", old, pos),
        }
    }
}
