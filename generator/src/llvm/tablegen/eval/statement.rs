//! Runs statements: loops, conditions, `let`, `def` and `defm`.

use super::clock::Time;
use super::fields::Assignment;
use super::record::CreatedBy;
use super::scope::{Binding, Env};
use super::value::Value;
use super::{Cause, Evaluator, Result, invalid};
use crate::llvm::tablegen::ast::{
    Assert, Block, Call, Def, Expr, Let, Range, Role, Span, Statement, StatementKind,
};
use crate::llvm::tablegen::lex::Pos;
use crate::llvm::tablegen::symbol::Symbol;

/// What a statement inherits from the statements that enclose it: variables, `let`s and `defm`s.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    pub env: Env<'a>,
    /// The assignments of the enclosing `let ... in` statements, outermost first.
    pub lets: &'a [Assignment<'a>],
    pub defm: Option<&'a Defm<'a>>,
    /// The index in `Index::units` of the top-level statement that contains this one.
    pub unit: usize,
    /// If set, the time at which the lists of `foreach` and the conditions of `if` are evaluated.
    /// llvm-tblgen expands a top-level `defm` completely before it adds any of its records, so
    /// those conditions do not see them.
    pub frozen: Option<Time>,
}

impl<'a> Context<'a> {
    /// The `defm` statements whose expansion led to this statement, innermost first.
    pub fn defms(self) -> impl Iterator<Item = &'a Defm<'a>> {
        std::iter::successors(self.defm, |defm| defm.context.defm)
    }
}

/// A `defm` that is being expanded. Its parent `classes`, and the `let`s that enclose it, are
/// applied to each record after the record's own body.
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
                self.clock.count_record();
                self.add_record(name, CreatedBy::Def(def, *context), statement.span)?;
            }
            StatementKind::Defm(defm) => {
                let is_top_level = self.index.units[context.unit].statement.span.start == pos;
                let frozen = if is_top_level { Some(self.clock.now()) } else { context.frozen };
                self.run_defm(defm, Context { frozen, ..*context }, pos)?;
            }
            StatementKind::Defvar(name, expr) => {
                context.env = self.defvar(context.env, name, expr)?;
            }
            StatementKind::Foreach(variable, ranges, body) => {
                self.run_foreach(variable, ranges, body, *context, statement.span)?;
            }
            StatementKind::If(condition, then, otherwise) => {
                let holds = self.decide(*context, |this| this.holds(condition, context.env))?;
                self.run_block(if holds { then } else { otherwise }, *context)?;
            }
            StatementKind::Let { lets, body, .. } => {
                let inner = self.under_lets(*context, lets)?;
                self.run_block(body, inner)?;
            }
            StatementKind::Defset(_, _, body) => self.run_block(body, *context)?,
            StatementKind::Assert(assert) => self.run_assert(assert, context.env)?,
            StatementKind::Dump => {}
            StatementKind::Skimmed(_) => unreachable!("a unit is parsed in full before it runs"),
            StatementKind::Class(_) | StatementKind::Multiclass(_) | StatementKind::Deftype(..) => {
                let message = "this cannot be declared inside a loop, condition or multiclass";
                return invalid(pos, message);
            }
        }
        Ok(())
    }

    fn run_foreach(
        &mut self,
        variable: Symbol,
        ranges: &'a [Range<'a>],
        body: Block<'a>,
        context: Context<'a>,
        span: Span,
    ) -> Result<()> {
        let pos = span.start;
        if let Some(Binding::Value(..)) = self.local(variable, context.env, pos)?
            && let Some(first) = body.first()
        {
            let body_span = Span { start: first.span.start, end: span.end };
            self.refuse_capture(variable, body_span, context.env)?;
        }
        self.loop_variables.insert(variable);
        let items = self.decide(context, |this| this.ranges(ranges, context.env, pos))?;
        for &item in items {
            self.budget.steps(1, pos)?;
            let env = self.bind(context.env, Binding::Value(variable, item), pos)?;
            self.run_block(body, Context { env, ..context })?;
        }
        Ok(())
    }

    fn run_assert(&mut self, assert: &'a Assert<'a>, env: Env<'a>) -> Result<()> {
        match self.holds(&assert.condition, env) {
            Ok(true) => Ok(()),
            Ok(false) => self.assertion_failed(assert, env),
            // The condition may refer to something in an include that was not found, so an assert
            // that cannot be evaluated is skipped.
            Err(fault) if fault.cause != Cause::Limit && !self.all_read() => Ok(()),
            Err(fault) => Err(fault),
        }
    }

    /// Runs `work`, which evaluates the condition of an `if` or the list of a `foreach`, at the
    /// time when llvm-tblgen would evaluate it.
    fn decide<T>(&mut self, context: Context<'a>, work: impl FnOnce(&mut Self) -> T) -> T {
        self.at_time(context.frozen.unwrap_or(self.clock.now()), work)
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

    /// Returns the context for the body of `let ... in`: `context`, with the assignments `lets`
    /// added.
    pub fn under_lets(&mut self, context: Context<'a>, lets: &'a [Let<'a>]) -> Result<Context<'a>> {
        let mut all = context.lets.to_vec();
        for source in lets {
            all.push(self.let_assignment(source, context.env)?);
        }
        Ok(Context { lets: self.slice(all, lets[0].pos)?, ..context })
    }

    /// Evaluates the name of a `def` or `defm`, including the prefix that an enclosing `defm` adds.
    /// Returns `None` if it is anonymous.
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

    fn run_defm(&mut self, defm: &'a Def<'a>, context: Context<'a>, pos: Pos) -> Result<()> {
        let name = match self.def_name(defm, context, pos)? {
            Some(name) => name,
            None => self.anonymous_name(context.defm.map_or("", |outer| outer.name), pos)?,
        };
        // A `defm` lists its multiclasses first and then its classes. The first parent is always a
        // multiclass.
        let is_multiclass = |parent: &Call<'a>| {
            self.index.class(parent).is_none() && self.index.multiclass(parent).is_some()
        };
        let later = defm.parents[1..].iter().take_while(|parent| is_multiclass(parent));
        let (multiclasses, classes) = defm.parents.split_at(1 + later.count());
        let defm = self.alloc(Defm { name, classes, context }, pos)?;
        for call in multiclasses {
            self.expand(call, context.env, defm)?;
        }
        Ok(())
    }

    /// Runs the body of the multiclass that `call` names, on behalf of `defm`. The arguments are
    /// evaluated in the scope `caller`.
    fn expand(&mut self, call: &'a Call<'a>, caller: Env<'a>, defm: &'a Defm<'a>) -> Result<()> {
        let pos = call.span.start;
        let Some(multiclass) = self.index.multiclass(call) else {
            // The multiclass is presumably in a missing include, and the statement is reported as
            // skipped. If the `defm` adds a class that the caller asked for, records would
            // certainly be lost, so that is an error.
            let classes = defm.classes.iter().map(|class| class.name);
            if self.index.wanted_ancestors(classes).is_empty() {
                return Ok(());
            }
            return self.unknown(call.name, pos, Role::Multiclass);
        };
        if pos < multiclass.span.end {
            let reason = "llvm-tblgen would expand only a part of it";
            return invalid(pos, format!("a multiclass cannot instantiate itself: {reason}"));
        }
        let template = self.multiclass_template(multiclass);
        let given = self.arguments(call, template.parameters, caller)?;
        if self.demand.yielding.contains(&call.name) {
            for argument in given.iter().flatten() {
                self.check(argument)?;
            }
        }
        let Context { env: outer, lets, .. } = *multiclass.context;
        let env = self.enter(outer, defm.name, template.parameters, &given, pos)?;
        for parent in template.parents {
            self.descend(pos, |this| this.expand(parent, env, defm))?;
        }
        self.run_block(template.body, Context { env, lets, defm: Some(defm), ..defm.context })
    }
}
