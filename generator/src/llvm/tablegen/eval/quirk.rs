//! Detects constructs that llvm-tblgen evaluates in a surprising way, and reports them as errors.
//!
//! llvm-tblgen substitutes variables by name, without regard to scope, and it folds some operators
//! before their operands are known. Evaluating such code by the ordinary rules would give values
//! that differ from LLVM's.

use super::record::RecordId;
use super::scope::{Binding, Env, Thunk};
use super::value::Value;
use super::{Evaluator, Result, unresolved};
use crate::llvm::tablegen::ast::{Expr, ExprKind, Span};
use crate::llvm::tablegen::lex::Pos;
use crate::llvm::tablegen::operator::Operator;
use crate::llvm::tablegen::symbol::Symbol;

/// Whether `carries` is looking at the original expression, or at the value of a parameter or
/// `defvar` that the expression refers to.
#[derive(Clone, Copy, PartialEq)]
enum Reached {
    Directly,
    /// The expression is the value of a parameter or a `defvar`.
    Indirectly,
}

impl<'a> Evaluator<'a> {
    /// Whether the code in `span` depends on an outer loop variable called `name` through a
    /// parameter or a `defvar`. For example, after `foreach i = ... in { defvar o = i; ... }`, the
    /// expression `o` depends on `i` in this way.
    fn carries(&mut self, span: Span, env: Env<'a>, name: Symbol, how: Reached) -> Result<bool> {
        self.budget.steps(span.len() / 16, span.start)?;
        for used in self.names_in(span) {
            // In the original expression, `name` itself means the new inner variable, which hides
            // any outer one.
            if how == Reached::Directly && used == name {
                continue;
            }
            let carried = match self.local(used, env, span.start)? {
                Some(Binding::Value(bound, _)) => how == Reached::Indirectly && bound == name,
                Some(Binding::Parameter(_, thunk) | Binding::Defvar { thunk, .. }) => {
                    self.thunk_carries(thunk, name, span.start)?
                }
                Some(Binding::Fields { .. }) | None => false,
            };
            if carried {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn thunk_carries(&mut self, thunk: &Thunk<'a>, name: Symbol, pos: Pos) -> Result<bool> {
        if thunk.env.is_global() {
            return Ok(false);
        }
        self.descend(pos, |this| {
            this.carries(thunk.expr.span, thunk.env, name, Reached::Indirectly)
        })
    }

    /// Checks a new variable `name`, of a `foreach` or of an operator such as `!foreach`, whose
    /// scope is `body`. It fails if `body` also depends indirectly on an outer loop variable of the
    /// same name, because llvm-tblgen would substitute the inner value for both.
    pub fn refuse_capture(&mut self, name: Symbol, body: Span, env: Env<'a>) -> Result<()> {
        if self.loop_variables.contains(&name)
            && self.carries(body, env, name, Reached::Directly)?
        {
            let message = format!(
                "llvm-tblgen confuses this `{}` with the variable of an outer `foreach`; rename one",
                self.text(name)
            );
            return unresolved(body.start, message);
        }
        Ok(())
    }

    /// Checks an identifier `name` that refers to a field of the record `owner`. It fails if a
    /// `foreach` around the record has a variable of the same name, because llvm-tblgen would use
    /// the loop variable in place of the field.
    pub fn refuse_captured_field(&mut self, owner: RecordId, name: Symbol, pos: Pos) -> Result<()> {
        for env in self.records[owner].created_by.surroundings() {
            if let Some(Binding::Value(..)) = self.local(name, env, pos)? {
                let message = format!(
                    "llvm-tblgen confuses the field `{}` with the variable of a `foreach`; rename one",
                    self.text(name)
                );
                return unresolved(pos, message);
            }
        }
        Ok(())
    }

    /// Whether `expr` depends on a parameter, field or loop variable, whose value llvm-tblgen does
    /// not know yet when it parses `expr`.
    fn is_open(&mut self, expr: &Expr<'a>, env: Env<'a>) -> Result<bool> {
        for name in self.names_in(expr.span) {
            let open = match self.local(name, env, expr.span.start)? {
                Some(Binding::Defvar { thunk, .. }) => {
                    self.descend(expr.span.start, |this| this.is_open(thunk.expr, thunk.env))?
                }
                other => other.is_some(),
            };
            if open {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Fails if our `result` of an operator differs from what llvm-tblgen would compute by folding
    /// it too early.
    ///
    /// llvm-tblgen folds `!subst(a, b, c)` of three variables, and `!listremove` of list literals
    /// that contain a variable, before the variables have values. It then finds nothing to replace
    /// or remove. `operands` are the operator's expressions, and `values` their values.
    pub fn refuse_early_fold(
        &mut self,
        operator: Operator,
        operands: &'a [Expr<'a>],
        values: &[Value<'a>],
        result: Value<'a>,
        env: Env<'a>,
    ) -> Result<()> {
        let is_early = match (operator, values, result) {
            (Operator::Subst, [_, _, within], _) if *within != result => {
                self.are_all_open_names(operands, env)?
            }
            (Operator::ListRemove, [Value::List(all), _], Value::List(kept))
                if kept.len() < all.len() =>
            {
                self.are_open_only_inside_lists(operands, env)?
            }
            _ => false,
        };
        if is_early {
            let message = format!(
                "llvm-tblgen folds this `{operator}` before its variables have values, \
                 and so changes nothing"
            );
            return unresolved(operands[0].span.start, message);
        }
        Ok(())
    }

    fn open_operands(&mut self, all: &'a [Expr<'a>], env: Env<'a>) -> Result<Vec<ExprKind<'a>>> {
        let mut open = Vec::new();
        for operand in all {
            if self.is_open(operand, env)? {
                open.push(operand.kind);
            }
        }
        Ok(open)
    }

    fn are_all_open_names(&mut self, operands: &'a [Expr<'a>], env: Env<'a>) -> Result<bool> {
        let open = self.open_operands(operands, env)?;
        let are_names = open.iter().all(|kind| matches!(kind, ExprKind::Name(_)));
        Ok(open.len() == operands.len() && are_names)
    }

    fn are_open_only_inside_lists(
        &mut self,
        operands: &'a [Expr<'a>],
        env: Env<'a>,
    ) -> Result<bool> {
        let open = self.open_operands(operands, env)?;
        let are_lists = open.iter().all(|kind| matches!(kind, ExprKind::List(_)));
        Ok(!open.is_empty() && are_lists)
    }
}
