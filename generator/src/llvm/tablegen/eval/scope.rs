//! Local names, and the thunks that put off evaluation until a value is asked for.

use std::cell::Cell;

use itertools::Itertools;

use super::clock::Time;
use super::record::RecordId;
use super::value::Value;
use super::{Evaluator, Result, unless_unresolved, unresolved};
use crate::llvm::tablegen::ast::{Expr, ExprKind, Span, Type};
use crate::llvm::tablegen::lex::{Kind, Pos};
use crate::llvm::tablegen::symbol::Symbol;

/// What an expression can see, besides the globals.
#[derive(Clone, Copy, Default)]
pub struct Env<'a> {
    pub scope: Option<&'a Scope<'a>>,
    /// The record that the expression is part of.
    pub owner: Option<RecordId>,
    /// How many assignments of the record `owner` come before the expression.
    pub declared: u32,
}

impl Env<'_> {
    pub fn is_global(self) -> bool {
        self.scope.is_none()
    }
}

pub struct Scope<'a> {
    outer: Option<&'a Scope<'a>>,
    binding: Binding<'a>,
}

#[derive(Clone, Copy)]
pub enum Binding<'a> {
    Value(Symbol, Value<'a>),
    Parameter(Symbol, &'a Thunk<'a>),
    Defvar {
        name: Symbol,
        thunk: &'a Thunk<'a>,
        mentions_name: bool,
    },
    /// The fields that the record declares from the assignment at index `from` on. So a class sees
    /// no field of a sibling class.
    Fields {
        from: u32,
    },
}

pub struct Thunk<'a> {
    pub expr: &'a Expr<'a>,
    pub env: Env<'a>,
    /// The type to convert the value to.
    ty: Option<&'a Type<'a>>,
    state: Cell<State<'a>>,
}

#[derive(Clone, Copy)]
enum State<'a> {
    Waiting,
    Running,
    Done(Value<'a>),
}

impl<'a> Evaluator<'a> {
    pub fn bind(&mut self, env: Env<'a>, binding: Binding<'a>, pos: Pos) -> Result<Env<'a>> {
        let scope = self.alloc(Scope { outer: env.scope, binding }, pos)?;
        Ok(Env { scope: Some(scope), ..env })
    }

    pub fn defvar(&mut self, env: Env<'a>, name: Symbol, expr: &'a Expr<'a>) -> Result<Env<'a>> {
        let thunk = self.thunk(expr, env, None)?;
        let mentions_name = env.owner.is_none() && self.mentions_name(expr.span, env)?;
        self.bind(env, Binding::Defvar { name, thunk, mentions_name }, expr.span.start)
    }

    /// The innermost binding of `name`.
    pub fn local(&mut self, name: Symbol, env: Env<'a>, pos: Pos) -> Result<Option<Binding<'a>>> {
        let mut found = None;
        let mut scopes_tried = 0;
        for scope in std::iter::successors(env.scope, |scope| scope.outer) {
            scopes_tried += 1;
            if self.binds(scope.binding, name, env) {
                found = Some(scope.binding);
                break;
            }
        }
        self.budget.steps((scopes_tried + env.declared as usize / 2) / 16, pos)?;
        Ok(found)
    }

    fn binds(&self, binding: Binding<'a>, name: Symbol, env: Env<'a>) -> bool {
        match binding {
            Binding::Value(bound, _)
            | Binding::Parameter(bound, _)
            | Binding::Defvar { name: bound, .. } => bound == name,
            Binding::Fields { from } => {
                let Some(owner) = env.owner else { return false };
                let visible =
                    self.records[owner].assignments.get(from as usize..env.declared as usize);
                visible.unwrap_or_default().iter().any(|assignment| assignment.declares(name))
            }
        }
    }

    pub fn local_value(
        &mut self,
        name: Symbol,
        env: Env<'a>,
        pos: Pos,
    ) -> Result<Option<Value<'a>>> {
        let Some(binding) = self.local(name, env, pos)? else { return Ok(None) };
        let value = match binding {
            Binding::Value(_, value) => value,
            Binding::Parameter(_, thunk) | Binding::Defvar { thunk, .. } => self.force(thunk)?,
            Binding::Fields { .. } => {
                let owner = env.owner.expect("only a record's expressions see fields");
                self.refuse_captured_field(owner, name, pos)?;
                self.field(owner, name, pos)?
            }
        };
        Ok(Some(value))
    }

    /// The names in a span, less those after a dot.
    pub fn names_in(&self, span: Span) -> Vec<Symbol> {
        let tokens = &self.stream.tokens[span.start as usize - 1..span.end as usize];
        let mut names = Vec::new();
        for (before, token) in tokens.iter().tuple_windows() {
            let is_name = token.kind == Kind::Word && !token.symbol().is_reserved();
            if is_name && before.kind != Kind::Mark(b'.') {
                names.push(token.symbol());
            }
        }
        names
    }

    /// Whether the span mentions `NAME`, even through a `defvar`. In a multiclass, a def's name
    /// gets `NAME` in front unless it does.
    pub fn mentions_name(&mut self, span: Span, env: Env<'a>) -> Result<bool> {
        self.budget.steps(span.len() / 16, span.start)?;
        for name in self.names_in(span) {
            let local = self.local(name, env, span.start)?;
            let by_defvar = matches!(local, Some(Binding::Defvar { mentions_name: true, .. }));
            if name == Symbol::NAME || by_defvar {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn thunk(
        &mut self,
        expr: &'a Expr<'a>,
        env: Env<'a>,
        ty: Option<&'a Type<'a>>,
    ) -> Result<&'a Thunk<'a>> {
        let state = Cell::new(State::Waiting);
        let thunk = self.alloc(Thunk { expr, env, ty, state }, expr.span.start)?;
        if self.demand.has_inline_site(expr.span) {
            self.demand.eager.push(thunk);
        }
        Ok(thunk)
    }

    /// A thunk that already has its `value`.
    pub fn known(&mut self, value: Value<'a>, pos: Pos) -> Result<&'a Thunk<'a>> {
        let span = Span { start: pos, end: pos };
        let expr = self.alloc(Expr { span, kind: ExprKind::Unset }, pos)?;
        let state = Cell::new(State::Done(value));
        self.alloc(Thunk { expr, env: Env::default(), ty: None, state }, pos)
    }

    pub fn force(&mut self, thunk: &'a Thunk<'a>) -> Result<Value<'a>> {
        let pos = thunk.expr.span.start;
        match thunk.state.get() {
            State::Done(value) => return Ok(value),
            State::Running => return unresolved(pos, "this value depends on itself"),
            State::Waiting => thunk.state.set(State::Running),
        }
        let evaluate = |this: &mut Self| {
            let value = this.eval(thunk.expr, thunk.env)?;
            match thunk.ty {
                Some(ty) => this.coerce(value, *ty, pos),
                None => Ok(value),
            }
        };
        let misses_before = self.clock.misses();
        // A record's values are settled when it is made; any other value where it is used.
        let result = match thunk.env.owner {
            Some(owner) => self.when_made(owner, evaluate),
            None => self.at_time(self.clock.now().max(Time::reaching(pos)), evaluate),
        };
        let is_final = self.clock.misses() == misses_before;
        thunk.state.set(match result {
            Ok(value) if is_final => State::Done(value),
            _ => State::Waiting,
        });
        result
    }

    /// Checks the names and the type of a value that may never be used.
    pub fn check(&mut self, thunk: &'a Thunk<'a>) -> Result<()> {
        unless_unresolved(self.force(thunk))
    }
}
