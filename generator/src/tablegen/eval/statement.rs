//! Runs statements: loops, conditions, `let`, `def` and `defm`.

use super::record::{Entry, Origin, UNNUMBERED};
use super::scope::{Binding, Env};
use super::value::Value;
use super::{Cause, Evaluator, Result, Time, invalid};
use crate::tablegen::ast::{
    Assert, Block, Call, Def, Expr, Let, Role, Span, Statement, StatementKind,
};
use crate::tablegen::lex::Pos;

/// What the surroundings of a statement add to it.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    pub env: Env<'a>,
    /// The enclosing `let`s, outermost first.
    pub lets: &'a [Entry<'a>],
    pub defm: Option<&'a Defm<'a>>,
    pub unit: usize,
    /// A top-level `defm` decides all its loops and conditions before it adds any record.
    pub frozen: Option<Time>,
}

/// A `defm` that is being expanded. Its classes and `let`s go on each record after the body.
pub struct Defm<'a> {
    pub name: &'a str,
    pub classes: &'a [&'a Call<'a>],
    pub context: Context<'a>,
}

impl<'a> Evaluator<'a> {
    pub fn run_block(&mut self, block: Block<'a>, mut context: Context<'a>) -> Result<()> {
        for statement in block {
            self.descend(statement.span.start, |this| this.run_statement(statement, &mut context))?;
        }
        Ok(())
    }

    fn run_statement(
        &mut self,
        statement: &'a Statement<'a>,
        context: &mut Context<'a>,
    ) -> Result<()> {
        let pos = statement.span.start;
        match statement.kind {
            StatementKind::Def(def) => {
                let name = self.def_name(def, *context, pos)?;
                self.now.1 += 1;
                self.add_record(name, Origin::Def(def, *context), statement.span).map(drop)
            }
            StatementKind::Defm(defm) => {
                let top_level = self.units[context.unit].statement.span.start == pos;
                let frozen = if top_level { Some(self.now) } else { context.frozen };
                self.run_defm(defm, Context { frozen, ..*context }, pos)
            }
            StatementKind::Defvar(name, expr) => {
                self.defvar(context.env, name, expr).map(|env| context.env = env)
            }
            StatementKind::Foreach(variable, ranges, body) => {
                if let (Some(Binding::Value(..)), [first, ..]) =
                    (self.local(variable, context.env, pos)?, body)
                {
                    let span = Span { start: first.span.start, ..statement.span };
                    self.refuse_capture(variable, span, context.env)?;
                }
                self.loop_variables.insert(variable);
                for item in self.decide(*context, |this| this.ranges(ranges, context.env, pos))? {
                    self.budget.steps(1, pos)?;
                    let env = self.bind(context.env, Binding::Value(variable, *item), pos)?;
                    self.run_block(body, Context { env, ..*context })?;
                }
                Ok(())
            }
            StatementKind::If(condition, then, otherwise) => {
                let holds = self.decide(*context, |this| this.holds(condition, context.env))?;
                self.run_block(if holds { then } else { otherwise }, *context)
            }
            StatementKind::Let { lets, body, .. } => {
                let inner = self.under_lets(*context, lets)?;
                self.run_block(body, inner)
            }
            StatementKind::Defset(_, _, body) => self.run_block(body, *context),
            StatementKind::Assert(assert) => match self.holds(&assert.condition, context.env) {
                Ok(true) => Ok(()),
                Ok(false) => self.assertion_failed(assert, context.env),
                // Outside a record it may well be about something in a file that was not read.
                Err(fault) if fault.cause != Cause::Limit && !self.all_read() => Ok(()),
                Err(fault) => Err(fault),
            },
            StatementKind::Dump => Ok(()),
            StatementKind::Skimmed(_) => unreachable!("a unit is parsed in full before it runs"),
            StatementKind::Class(_) | StatementKind::Multiclass(_) | StatementKind::Deftype(..) => {
                invalid(pos, "this cannot be declared inside a loop, condition or multiclass")
            }
        }
    }

    fn decide<T>(&mut self, context: Context<'a>, work: impl FnOnce(&mut Self) -> T) -> T {
        let now = self.now;
        self.now = context.frozen.unwrap_or(now);
        let result = work(self);
        self.now = now;
        result
    }

    pub fn holds(&mut self, condition: &'a Expr<'a>, env: Env<'a>) -> Result<bool> {
        let value = self.eval(condition, env)?;
        Ok(self.int(value, condition.span.start)? != 0)
    }

    pub fn assertion_failed(&mut self, assert: &'a Assert<'a>, env: Env<'a>) -> Result<()> {
        let message = self.eval(&assert.message, env)?;
        let message = self.string(message, assert.message.span.start)?;
        invalid(assert.condition.span.start, format!("assertion failed: {message:.500}"))
    }

    pub fn under_lets(&mut self, context: Context<'a>, lets: &'a [Let<'a>]) -> Result<Context<'a>> {
        let mut all = context.lets.to_vec();
        for source in lets {
            all.push(self.let_entry(source, context.env)?);
        }
        Ok(Context { lets: self.slice(all, lets[0].pos)?, ..context })
    }

    /// `None` for an anonymous one.
    fn def_name(
        &mut self,
        def: &'a Def<'a>,
        context: Context<'a>,
        pos: Pos,
    ) -> Result<Option<&'a str>> {
        let Some(expr) = &def.name else { return Ok(None) };
        let name = match self.eval_as_name(expr, context.env)? {
            Value::Unset => return Ok(None),
            value => self.string(value, pos)?,
        };
        match context.defm {
            Some(defm) if !self.mentions_name(expr.span, context.env)? => {
                self.concat([defm.name, name], pos).map(Some)
            }
            _ => Ok(Some(name)),
        }
    }

    pub fn anonymous_name(&mut self, prefix: &str, pos: Pos) -> Result<&'a str> {
        self.anonymous += 1;
        self.concat([prefix, &format!("anonymous_{}{UNNUMBERED}", self.anonymous)], pos)
    }

    fn run_defm(&mut self, defm: &'a Def<'a>, context: Context<'a>, pos: Pos) -> Result<()> {
        let name = match self.def_name(defm, context, pos)? {
            Some(name) => name,
            None => self.anonymous_name(context.defm.map_or("", |outer| outer.name), pos)?,
        };
        // From the first later parent that is no multiclass, all are classes.
        let later = defm.parents[1..]
            .iter()
            .take_while(|p| self.class(p).is_none() && self.multiclass(p).is_some());
        let (multiclasses, classes) = defm.parents.split_at(1 + later.count());
        let defm = self.alloc(Defm { name, classes, context }, pos)?;
        multiclasses.iter().try_for_each(|call| self.expand(call, context.env, defm))
    }

    fn expand(&mut self, call: &'a Call<'a>, caller: Env<'a>, defm: &'a Defm<'a>) -> Result<()> {
        let Some(multiclass) = self.multiclass(call) else {
            // It is listed as skipped, which is not enough if its records are known to be wanted.
            let wanted =
                !self.wanted_ancestors(defm.classes.iter().map(|class| class.name)).is_empty();
            return if wanted {
                self.unknown(call.name, call.span.start, Role::Multiclass)
            } else {
                Ok(())
            };
        };
        let (template, pos) = (self.multiclass_template(multiclass), call.span.start);
        if pos < multiclass.span.end {
            return invalid(
                pos,
                "a multiclass cannot instantiate itself: llvm-tblgen would expand only a part of it",
            );
        }
        let given = self.arguments(call, template.parameters, caller)?;
        if self.yielding.contains(&call.name) {
            given.iter().flatten().try_for_each(|thunk| self.check(thunk))?;
        }
        let env =
            self.enter(multiclass.context.env, defm.name, template.parameters, &given, pos)?;
        for parent in template.parents {
            self.descend(pos, |this| this.expand(parent, env, defm))?;
        }
        let lets = multiclass.context.lets;
        self.run_block(template.body, Context { env, lets, defm: Some(defm), ..defm.context })
    }
}
