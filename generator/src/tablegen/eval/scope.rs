//! Local names, and the thunks that put off evaluation until a value is asked for.

use std::cell::Cell;

use super::record::RecordId;
use super::value::Value;
use super::{Cause, Evaluator, Result, invalid, unresolved};
use crate::tablegen::ast::{Call, Declaration, Expr, ExprKind, Span, Type};
use crate::tablegen::lex::{Kind, Pos};
use crate::tablegen::symbol::Symbol;

/// What an expression can see, besides the globals.
#[derive(Clone, Copy, Default)]
pub struct Env<'a> {
    pub scope: Option<&'a Scope<'a>>,
    /// The record that the expression is part of.
    pub owner: Option<RecordId>,
    /// How many of the owner's entries come before the expression.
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
    /// The owner's fields from this entry on: a class sees no field of a sibling class.
    Fields {
        from: u32,
    },
}

pub struct Thunk<'a> {
    pub expr: &'a Expr<'a>,
    pub env: Env<'a>,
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
        Ok(Env { scope: Some(self.alloc(Scope { outer: env.scope, binding }, pos)?), ..env })
    }

    pub fn defvar(&mut self, env: Env<'a>, name: Symbol, expr: &'a Expr<'a>) -> Result<Env<'a>> {
        let thunk = self.thunk(expr, env, None)?;
        let mentions_name = env.owner.is_none() && self.mentions_name(expr.span, env)?;
        self.bind(env, Binding::Defvar { name, thunk, mentions_name }, expr.span.start)
    }

    pub fn local(&mut self, name: Symbol, env: Env<'a>, pos: Pos) -> Result<Option<Binding<'a>>> {
        let mut hops = 0;
        let scopes = std::iter::successors(env.scope, |scope| scope.outer).inspect(|_| hops += 1);
        let found = scopes.map(|scope| scope.binding).find(|binding| match *binding {
            Binding::Value(bound, _) | Binding::Parameter(bound, _) => bound == name,
            Binding::Defvar { name: bound, .. } => bound == name,
            Binding::Fields { from } => {
                env.owner.is_some_and(|owner| self.record(owner).declares(name, from..env.declared))
            }
        });
        self.budget.steps((hops + env.declared as usize / 2) / 16, pos)?;
        Ok(found)
    }

    pub fn local_value(
        &mut self,
        name: Symbol,
        env: Env<'a>,
        pos: Pos,
    ) -> Result<Option<Value<'a>>> {
        match self.local(name, env, pos)? {
            Some(Binding::Value(_, value)) => Ok(Some(value)),
            Some(Binding::Parameter(_, thunk) | Binding::Defvar { thunk, .. }) => {
                self.force(thunk).map(Some)
            }
            Some(Binding::Fields { .. }) => {
                let field = |id: RecordId| {
                    self.refuse_captured_field(id, name, pos)?;
                    self.field(id, name, pos)
                };
                env.owner.map(field).transpose()
            }
            None => Ok(None),
        }
    }

    /// The names in a span, less those after a dot.
    pub fn names_in(&self, span: Span) -> Vec<Symbol> {
        let tokens = &self.stream.tokens[span.start as usize - 1..span.end as usize];
        let names = tokens
            .windows(2)
            .filter(|pair| pair[1].kind == Kind::Word && pair[0].kind != Kind::Mark(b'.'));
        names.map(|pair| pair[1].symbol()).filter(|name| !name.is_reserved()).collect()
    }

    /// In a multiclass, a def's name gets `NAME` in front unless it mentions it, even by a `defvar`.
    pub fn mentions_name(&mut self, span: Span, env: Env<'a>) -> Result<bool> {
        self.budget.steps((span.end - span.start) as usize / 16, span.start)?;
        for name in self.names_in(span) {
            let local = self.local(name, env, span.start)?;
            if name == Symbol::NAME
                || matches!(local, Some(Binding::Defvar { mentions_name: true, .. }))
            {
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
        let thunk =
            self.alloc(Thunk { expr, env, ty, state: Cell::new(State::Waiting) }, expr.span.start)?;
        if self.has_inline_site(expr.span) {
            self.eager.push(thunk);
        }
        Ok(thunk)
    }

    /// A thunk with nothing left to do.
    pub fn known(&mut self, value: Value<'a>, pos: Pos) -> Result<&'a Thunk<'a>> {
        let expr =
            self.alloc(Expr { span: Span { start: pos, end: pos }, kind: ExprKind::Unset }, pos)?;
        self.alloc(
            Thunk { expr, env: Env::default(), ty: None, state: Cell::new(State::Done(value)) },
            pos,
        )
    }

    pub fn force(&mut self, thunk: &'a Thunk<'a>) -> Result<Value<'a>> {
        let pos = thunk.expr.span.start;
        match thunk.state.get() {
            State::Done(value) => return Ok(value),
            State::Running => return unresolved(pos, "this value depends on itself"),
            State::Waiting => thunk.state.set(State::Running),
        }
        // A record's values are settled when it is made; any other value where it is used.
        let time = thunk.env.owner.map_or(self.now.max((pos, 0)), |owner| self.record(owner).time);
        let (outer, misses) = (std::mem::replace(&mut self.now, time), self.misses);
        let result = self.eval(thunk.expr, thunk.env).and_then(|value| match thunk.ty {
            Some(ty) => self.coerce(value, *ty, pos),
            None => Ok(value),
        });
        self.now = outer;
        if thunk.env.owner.is_some() {
            self.misses = misses;
        }
        thunk.state.set(match result {
            Ok(value) if self.misses == misses => State::Done(value),
            _ => State::Waiting,
        });
        result
    }

    /// Checks the names and the type of a value that may never be used.
    pub fn check(&mut self, thunk: &'a Thunk<'a>) -> Result<()> {
        match self.force(thunk) {
            Err(fault) if fault.cause != Cause::Unresolved => Err(fault),
            _ => Ok(()),
        }
    }

    /// Pairs a call's arguments with the parameters, as thunks in the caller's scope.
    pub fn arguments(
        &mut self,
        call: &'a Call<'a>,
        parameters: &'a [Declaration<'a>],
        caller: Env<'a>,
    ) -> Result<Vec<Option<&'a Thunk<'a>>>> {
        let callee = self.text(call.name);
        self.budget.steps(parameters.len(), call.span.start)?;
        let mut given = vec![None; parameters.len()];
        for (position, (label, expr)) in call.arguments.iter().enumerate() {
            let pos = expr.span.start;
            let index = match *label {
                None if position < parameters.len() => position,
                None => {
                    return invalid(
                        pos,
                        format!("too many arguments: `{callee}` takes {}", parameters.len()),
                    );
                }
                Some(label) => match parameters.iter().position(|p| p.name == label) {
                    Some(index) => index,
                    None => {
                        return invalid(
                            pos,
                            format!("`{callee}` has no parameter `{}`", self.text(label)),
                        );
                    }
                },
            };
            if given[index]
                .replace(self.thunk(expr, caller, Some(&parameters[index].ty))?)
                .is_some()
            {
                return invalid(
                    pos,
                    format!("`{}` is given twice", self.text(parameters[index].name)),
                );
            }
        }
        // A default of `?` is none.
        let required = |p: &Declaration<'a>| {
            p.value.is_none_or(|default| matches!(default.kind, ExprKind::Unset))
        };
        match parameters.iter().zip(&given).find(|(p, given)| given.is_none() && required(p)) {
            Some((missing, _)) => invalid(
                call.span.start,
                format!("`{callee}` needs an argument for `{}`", self.text(missing.name)),
            ),
            None => Ok(given),
        }
    }

    /// The scope inside a class or multiclass. A default sees `NAME` and the earlier parameters.
    pub fn enter(
        &mut self,
        outer: Env<'a>,
        name: &'a str,
        parameters: &'a [Declaration<'a>],
        given: &[Option<&'a Thunk<'a>>],
        pos: Pos,
    ) -> Result<Env<'a>> {
        let mut env = self.bind(outer, Binding::Value(Symbol::NAME, Value::String(name)), pos)?;
        for (parameter, given) in parameters.iter().zip(given) {
            let thunk = match (*given, parameter.value) {
                (Some(thunk), _) => thunk,
                (None, Some(default)) => self.thunk(default, env, Some(&parameter.ty))?,
                (None, None) => unreachable!("`arguments` refuses a missing argument"),
            };
            env = self.bind(env, Binding::Parameter(parameter.name, thunk), pos)?;
        }
        Ok(env)
    }
}
