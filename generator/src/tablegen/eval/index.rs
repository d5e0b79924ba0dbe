//! The first pass: registers classes, multiclasses and globals, and evaluates nothing.

use std::ops::Range;

use itertools::Itertools;

use super::demand::{Progress, Unit};
use super::record::RecordId;
use super::scope::Thunk;
use super::statement::Context;
use super::{Evaluator, Result, invalid};
use crate::tablegen::Skipped;
use crate::tablegen::ast::{
    Block, Call, Heading, Item, Role, Span, Statement, StatementKind, Template, Type,
};
use crate::tablegen::lex::Pos;
use crate::tablegen::parse::statement_at;
use crate::tablegen::symbol::Symbol;

#[derive(Clone, Copy)]
pub struct Class<'a> {
    pub context: &'a Context<'a>,
    is_bare: bool,
    /// Where it was first named; before `span` if it was declared ahead as `class X;`.
    pub declared: Pos,
    pub span: Span,
    /// The wanted classes that it is or derives from, as indexes into the caller's list.
    pub wanted: &'a [usize],
}

#[derive(Clone, Copy)]
pub struct Multiclass<'a> {
    pub context: &'a Context<'a>,
    pub span: Span,
}

#[derive(Clone)]
pub struct Global<'a> {
    /// A bare name finds it from here on.
    pub visible: Pos,
    pub kind: GlobalKind<'a>,
}

#[derive(Clone)]
pub enum GlobalKind<'a> {
    Variable(&'a Thunk<'a>),
    /// A `def` with a plain name, in a unit that has not run.
    Promised(usize),
    Record(RecordId),
    /// A `defset`: the records of these units.
    Set(Range<usize>, &'a Type<'a>),
}

impl<'a> Evaluator<'a> {
    pub fn index(&mut self) -> Result<()> {
        // Thunks made while indexing must already know the inline sites.
        self.list_templates(self.program.statements);
        self.units.reserve(self.program.statements.len());
        self.globals.reserve(self.program.statements.len());
        let roots = self.wanted.iter().map(|(class, _)| *class).collect();
        self.yielding = self.users_of(roots, 0)?;
        let inline = self.program.uses.iter().filter(|used| used.role == Role::Inline);
        let sites = inline.filter(|used| self.yielding.contains(&used.name));
        self.inline_sites = sites.map(|used| used.pos).collect();
        self.index_block(self.program.statements, &mut &*self.arena.alloc(Context::default()), true)
    }

    fn list_templates(&mut self, block: Block<'a>) {
        for statement in block {
            match statement.kind {
                StatementKind::Skimmed(Heading::Class { name, .. } | Heading::Multiclass(name)) => {
                    self.templates.push((name, statement.span))
                }
                StatementKind::Let { body, .. } | StatementKind::Defset(_, _, body) => {
                    self.list_templates(body)
                }
                _ => {}
            }
        }
    }

    fn index_block(
        &mut self,
        block: Block<'a>,
        context: &mut &'a Context<'a>,
        outermost: bool,
    ) -> Result<()> {
        for statement in block {
            let span = statement.span;
            match statement.kind {
                StatementKind::Skimmed(Heading::Class { name, is_bare }) => {
                    self.index_class(name, is_bare, context, span)?
                }
                StatementKind::Skimmed(Heading::Multiclass(name)) => {
                    let multiclass = Multiclass { context, span };
                    if self.multiclasses.insert(name, multiclass).is_some() {
                        return self.repeated(name, span.start);
                    }
                }
                StatementKind::Deftype(name, ty) => {
                    if self.aliases.insert(name, self.resolve(*ty)).is_some() {
                        return self.repeated(name, span.start);
                    }
                }
                StatementKind::Defvar(name, expr) if outermost => {
                    let thunk = self.thunk(expr, context.env, None)?;
                    self.define(name, GlobalKind::Variable(thunk), span)?;
                }
                StatementKind::Defvar(name, expr) => {
                    let env = self.defvar(context.env, name, expr)?;
                    *context = self.arena.alloc(Context { env, ..**context });
                }
                StatementKind::Let { lets, body, braced } => {
                    let mut inner = &*self.arena.alloc(self.under_lets(**context, lets)?);
                    self.index_block(body, &mut inner, outermost && !braced)?;
                }
                StatementKind::Defset(name, ty, body) => {
                    let first = self.units.len();
                    self.index_block(body, context, outermost)?;
                    self.define(name, GlobalKind::Set(first..self.units.len(), ty), span)?;
                }
                StatementKind::Dump => {}
                kind => {
                    let mut promised = false;
                    if let StatementKind::Skimmed(Heading::Def(name)) = kind
                        && self.local(name, context.env, span.start)?.is_none()
                    {
                        self.define(name, GlobalKind::Promised(self.units.len()), span)?;
                        promised = true;
                    }
                    let (context, progress) = (*context, Progress::Waiting);
                    self.units.push(Unit {
                        statement,
                        context,
                        promised,
                        progress,
                        records: Vec::new(),
                    });
                }
            }
        }
        Ok(())
    }

    fn index_class(
        &mut self,
        name: Symbol,
        is_bare: bool,
        context: &'a Context<'a>,
        span: Span,
    ) -> Result<()> {
        let declared = match self.classes.get(&name) {
            None => span.start,
            Some(Class { is_bare: true, declared, .. }) => *declared,
            Some(_) => return self.repeated(name, span.start),
        };
        let parents = self.uses_in(span).iter().filter(|used| used.role == Role::Parent);
        if let Some(parent) = parents.clone().find(|parent| parent.name == name) {
            return invalid(parent.pos, "a class cannot derive from itself");
        }
        let mut wanted = self.wanted_ancestors(parents.map(|parent| parent.name));
        wanted.extend(self.wanted.iter().position(|(class, _)| *class == name));
        let wanted = self.arena.alloc_slice_copy(&wanted);
        self.classes.insert(name, Class { context, is_bare, declared, span, wanted });
        Ok(())
    }

    pub fn wanted_ancestors(&self, parents: impl Iterator<Item = Symbol>) -> Vec<usize> {
        let classes = parents.filter_map(|parent| self.classes.get(&parent));
        classes.flat_map(|class| class.wanted).copied().sorted().dedup().collect()
    }

    fn define(&mut self, name: Symbol, kind: GlobalKind<'a>, span: Span) -> Result<()> {
        match self.globals.insert(name, Global { visible: span.end, kind }) {
            Some(_) => self.repeated(name, span.start),
            None => Ok(()),
        }
    }

    pub fn repeated<T>(&self, name: Symbol, pos: Pos) -> Result<T> {
        invalid(pos, format!("`{:.60}` is already defined", self.text(name)))
    }

    pub fn class(&self, call: &Call<'a>) -> Option<Class<'a>> {
        self.classes.get(&call.name).filter(|class| class.declared < call.span.start).copied()
    }

    pub fn multiclass(&self, call: &Call<'a>) -> Option<Multiclass<'a>> {
        self.multiclasses
            .get(&call.name)
            .filter(|multi| multi.span.start < call.span.start)
            .copied()
    }

    /// The whole tree of a top-level statement.
    fn tree(&mut self, span: Span) -> StatementKind<'a> {
        self.trees
            .entry(span.start)
            .or_insert_with(|| statement_at(self.arena, &self.stream, span.start))
            .kind
    }

    pub fn class_template(&mut self, class: Class<'a>) -> &'a Template<'a, Item<'a>> {
        let StatementKind::Class(template) = self.tree(class.span) else {
            unreachable!("indexed as a class")
        };
        template
    }

    pub fn multiclass_template(
        &mut self,
        multiclass: Multiclass<'a>,
    ) -> &'a Template<'a, Statement<'a>> {
        let StatementKind::Multiclass(template) = self.tree(multiclass.span) else {
            unreachable!("indexed as a multiclass")
        };
        template
    }

    pub fn unknown<T>(&self, name: Symbol, pos: Pos, role: Role) -> Result<T> {
        let what = if role == Role::Multiclass { "multiclass" } else { "class" };
        invalid(pos, format!("unknown {what} `{}`", self.text(name)))
    }

    /// Checks every use, needed or not: a misspelt parent would hide a wanted record.
    pub fn unknown_uses(&self) -> Result<Vec<Skipped>> {
        let mut skipped = Vec::new();
        let mut last = None;
        for used in &self.program.uses {
            let class =
                || self.classes.get(&used.name).is_some_and(|class| class.declared < used.pos);
            let multiclass = || {
                self.multiclasses.get(&used.name).is_some_and(|multi| multi.span.start < used.pos)
            };
            let known = match used.role {
                Role::Parent | Role::Inline => class(),
                Role::Multiclass => multiclass(),
                Role::Either => class() || multiclass(),
            };
            if !known && self.all_read() {
                return self.unknown(used.name, used.pos, used.role);
            }
            if !known && last.replace(used.statement) != Some(used.statement) {
                let unknown = self.text(used.name).to_owned();
                skipped.push(Skipped { place: self.stream.place(used.statement), unknown });
            }
        }
        Ok(skipped)
    }
}
