//! Scopes of local names, and thunks: expressions whose evaluation is delayed until their value is
//! needed.

use std::cell::Cell;

use itertools::Itertools;

use super::clock::Time;
use super::record::RecordId;
use super::value::Value;
use super::{Evaluator, Result, unless_unresolved, unresolved};
use crate::llvm::tablegen::ast::{Expr, ExprKind, Span, Type};
use crate::llvm::tablegen::lex::{Kind, Pos};
use crate::llvm::tablegen::symbol::Symbol;

/// The environment of an expression: the local names and the fields that it may refer to.
#[derive(Clone, Copy, Default)]
pub struct Env<'a> {
    pub scope: Option<&'a Scope<'a>>,
    /// The record in whose classes or body the expression appears, if any.
    pub owner: Option<RecordId>,
    /// How many of the declarations and `let`s of the record `owner` come before the expression. It
    /// sees only the fields that those declare.
    pub declared: u32,
}

impl Env<'_> {
    pub fn is_global(self) -> bool {
        self.scope.is_none()
    }
}

/// A linked list of local bindings, from the innermost to the outermost.
pub struct Scope<'a> {
    outer: Option<&'a Scope<'a>>,
    binding: Binding<'a>,
}

#[derive(Clone, Copy)]
pub enum Binding<'a> {
    /// A loop variable, the variable of an operator such as `!foreach`, or `NAME`.
    Value(Symbol, Value<'a>),
    Parameter(Symbol, &'a Thunk<'a>),
    Defvar {
        name: Symbol,
        thunk: &'a Thunk<'a>,
        mentions_name: bool,
    },
    /// Makes visible the fields that the record declares in its assignments from index `from` on.
    /// Each class starts at its own first assignment, so that it does not see the fields of the
    /// record's earlier parents.
    Fields {
        from: u32,
    },
}

/// An expression with its environment. It is evaluated on first use, and the value is then cached.
pub struct Thunk<'a> {
    pub expr: &'a Expr<'a>,
    pub env: Env<'a>,
    /// The type that the value is converted to, such as the declared type of a template parameter.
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

    /// Finds the innermost binding of `name` in `env`. Returns `None` if `name` is not a local name
    /// or a visible field.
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

    /// Returns the identifiers in `span`, except for field names after a dot. For `a.b # c`, these
    /// are `a` and `c`.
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

    /// Whether the code in `span` refers to `NAME`, directly or through a `defvar`. Inside a
    /// multiclass, `NAME` is prepended to the name of a `def` unless that name refers to it.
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

    /// Creates a thunk that evaluates `expr` in `env`, and converts the result to `ty` if that is
    /// given. If `expr` instantiates a class that the caller asked for, the thunk is queued, so
    /// that it runs even if nothing reads it.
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

    /// Wraps a `value` that is already computed in a thunk.
    pub fn known(&mut self, value: Value<'a>, pos: Pos) -> Result<&'a Thunk<'a>> {
        let span = Span { start: pos, end: pos };
        let expr = self.alloc(Expr { span, kind: ExprKind::Unset }, pos)?;
        let state = Cell::new(State::Done(value));
        self.alloc(Thunk { expr, env: Env::default(), ty: None, state }, pos)
    }

    /// Returns the value of `thunk`, evaluating it if it is not cached.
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
        // llvm-tblgen evaluates an expression in a record when it creates the record, and any other
        // expression where it is used.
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

    /// Evaluates `thunk` only to report undefined names and wrong types. Errors that matter only if
    /// the value is used are ignored.
    pub fn check(&mut self, thunk: &'a Thunk<'a>) -> Result<()> {
        unless_unresolved(self.force(thunk))
    }
}
