//! The first pass: registers classes, multiclasses and globals, and evaluates nothing.

use std::ops::Range;

use super::demand::{Progress, Unit};
use super::record::RecordId;
use super::scope::Thunk;
use super::statement::Context;
use super::{Evaluator, Result, invalid};
use crate::tablegen::Skipped;
use crate::tablegen::ast::{
    Block, Call, Def, Expr, ExprKind, Item, Role, Span, Statement, StatementKind, Template, Type,
};
use crate::tablegen::lex::Pos;
use crate::tablegen::symbol::Symbol;

#[derive(Clone, Copy)]
pub struct Class<'a> {
    pub template: &'a Template<'a, Item<'a>>,
    pub context: Context<'a>,
    /// Where it was first named; before `span` if it was declared ahead as `class X;`.
    pub declared: Pos,
    pub span: Span,
    /// One bit for each wanted class that it is or derives from.
    pub wanted: u32,
}

#[derive(Clone, Copy)]
pub struct Multiclass<'a> {
    pub template: &'a Template<'a, Statement<'a>>,
    pub context: Context<'a>,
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
        self.index_block(self.program.statements, &mut Context::default(), true)
    }

    fn list_templates(&mut self, block: Block<'a>) {
        for statement in block {
            match statement.kind {
                StatementKind::Class(class) => self.templates.push((class.name, statement.span)),
                StatementKind::Multiclass(multi) => {
                    self.templates.push((multi.name, statement.span))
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
        context: &mut Context<'a>,
        outermost: bool,
    ) -> Result<()> {
        for statement in block {
            let span = statement.span;
            match statement.kind {
                StatementKind::Class(template) => self.index_class(template, *context, span)?,
                StatementKind::Multiclass(template) => {
                    let multiclass = Multiclass { template, context: *context, span };
                    if self.multiclasses.insert(template.name, multiclass).is_some() {
                        return self.repeated(template.name, span.start);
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
                    context.env = self.defvar(context.env, name, expr)?
                }
                StatementKind::Let { lets, body, braced } => {
                    let mut inner = self.under_lets(*context, lets)?;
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
                    if let StatementKind::Def(Def {
                        name: Some(Expr { kind: ExprKind::Name(name), .. }),
                        ..
                    }) = kind
                        && self.local(*name, context.env, span.start)?.is_none()
                    {
                        self.define(*name, GlobalKind::Promised(self.units.len()), span)?;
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
        template: &'a Template<'a, Item<'a>>,
        context: Context<'a>,
        span: Span,
    ) -> Result<()> {
        let declared = match self.classes.get(&template.name) {
            None => span.start,
            Some(Class {
                template: Template { parameters: [], parents: [], body: [], .. },
                declared,
                ..
            }) => *declared,
            Some(_) => return self.repeated(template.name, span.start),
        };
        if let Some(parent) = template.parents.iter().find(|parent| parent.name == template.name) {
            return invalid(parent.span.start, "a class cannot derive from itself");
        }
        let own = self.wanted.iter().position(|(class, _)| *class == template.name);
        let wanted = own.map_or(0, |bit| 1 << bit) | self.wanted_bits(template.parents);
        self.classes.insert(template.name, Class { template, context, declared, span, wanted });
        Ok(())
    }

    pub fn wanted_bits(&self, parents: &[&'a Call<'a>]) -> u32 {
        let classes = parents.iter().filter_map(|parent| self.classes.get(&parent.name));
        classes.fold(0, |bits, class| bits | class.wanted)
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

    pub fn unknown<T>(&self, call: &Call<'a>, role: Role) -> Result<T> {
        let what = if role == Role::Multiclass { "multiclass" } else { "class" };
        invalid(call.span.start, format!("unknown {what} `{}`", self.text(call.name)))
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
                return self.unknown(used.call, used.role);
            }
            if !known && last.replace(used.statement) != Some(used.statement) {
                let unknown = self.text(used.name).to_owned();
                skipped.push(Skipped { place: self.stream.place(used.statement), unknown });
            }
        }
        Ok(skipped)
    }
}
