//! `!cond` and `!switch`, which return the value of the first clause whose condition is true.

use crate::llvm::tablegen::ast::{Expr, Span};
use crate::llvm::tablegen::eval::scope::Env;
use crate::llvm::tablegen::eval::value::Value;
use crate::llvm::tablegen::eval::{Evaluator, Result, unresolved};
use crate::llvm::tablegen::lex::Pos;
use crate::llvm::tablegen::operator::Operator;

impl<'a> Evaluator<'a> {
    pub fn cond(&mut self, clauses: &'a [Expr<'a>], env: Env<'a>, pos: Pos) -> Result<Value<'a>> {
        let (pairs, _) = clauses.as_chunks();
        for (index, [condition, value]) in pairs.iter().enumerate() {
            if self.holds(condition, env)? {
                self.refuse_later_sites(&clauses[2 * index + 2..])?;
                return self.eval(value, env);
            }
            self.pass_over(value, env)?;
        }
        unresolved(pos, "no condition of this `!cond` is true")
    }

    /// Evaluates `!switch(key, case: value, ..., default)`. `clauses` holds the cases and values in
    /// turn. Like llvm-tblgen, it treats this as a `!cond` that compares `key` with each case.
    pub fn switch(
        &mut self,
        key: &'a Expr<'a>,
        clauses: &'a [Expr<'a>],
        default: &'a Expr<'a>,
        env: Env<'a>,
    ) -> Result<Value<'a>> {
        let key = self.eval(key, env)?;
        let (pairs, _) = clauses.as_chunks();
        for (index, [case, value]) in pairs.iter().enumerate() {
            if self.is_case(key, case, env)? {
                self.refuse_later_sites(&clauses[2 * index + 2..])?;
                self.refuse_later_sites(std::slice::from_ref(default))?;
                return self.eval(value, env);
            }
            self.pass_over(value, env)?;
        }
        self.eval(default, env)
    }

    fn is_case(&mut self, key: Value<'a>, case: &'a Expr<'a>, env: Env<'a>) -> Result<bool> {
        let pos = case.span.start;
        let operands = [key, self.eval(case, env)?];
        match self.untyped(Operator::Eq, &operands, pos)? {
            Some(equal) => Ok(equal == Value::from(true)),
            None => self.wrong_operands(Operator::Switch, &operands, pos),
        }
    }

    /// Handles the `value` of a clause whose condition is false. llvm-tblgen still creates the
    /// records that it instantiates, such as `Feature<n>`, so the value is queued for evaluation if
    /// it has any that the caller asked for.
    fn pass_over(&mut self, value: &'a Expr<'a>, env: Env<'a>) -> Result<()> {
        if self.demand.has_inline_site(value.span) {
            self.thunk(value, env, None)?;
        }
        Ok(())
    }

    /// Fails if the clauses `later`, which follow the selected one, instantiate a requested class
    /// with a variable, as in `Feature<n>`. llvm-tblgen 23 creates that record and 24 does not, and
    /// a `.td` file does not say which version it is for.
    fn refuse_later_sites(&self, later: &[Expr<'a>]) -> Result<()> {
        let Some(first) = later.first() else { return Ok(()) };
        let last = later.last().unwrap_or(first);
        match self.demand.first_open_site(Span { start: first.span.start, end: last.span.end }) {
            Some(site) => unresolved(
                site,
                "llvm-tblgen 23 makes this record though an earlier clause holds, \
                 and llvm-tblgen 24 does not; use `!if` or a `def`",
            ),
            None => Ok(()),
        }
    }
}
