//! Where llvm-tblgen does not do what the text seems to say.
//!
//! It substitutes variables by name, and folds some operators before their operands have values.
//! Evaluating such text as it reads would give a table that LLVM does not have, so it is refused.

use super::record::RecordId;
use super::scope::{Binding, Env};
use super::value::Value;
use super::{Evaluator, Result, unresolved};
use crate::tablegen::ast::{Expr, ExprKind, Span};
use crate::tablegen::lex::Pos;
use crate::tablegen::symbol::Symbol;

impl<'a> Evaluator<'a> {
    /// Whether a parameter or `defvar` that the span names was made from the loop variable `name`.
    fn carries(&mut self, span: Span, env: Env<'a>, name: Symbol, indirect: bool) -> Result<bool> {
        self.budget.steps((span.end - span.start) as usize / 16, span.start)?;
        for used in self.names_in(span) {
            let carried = match self.local(used, env, span.start)? {
                Some(Binding::Value(bound, _)) => indirect && bound == name,
                Some(Binding::Parameter(_, thunk) | Binding::Defvar { thunk, .. })
                    if !thunk.env.is_global() =>
                {
                    self.descend(span.start, |this| {
                        this.carries(thunk.expr.span, thunk.env, name, true)
                    })?
                }
                _ => false,
            };
            if carried {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// To be called where `name` is bound anew over `body`.
    pub fn refuse_capture(&mut self, name: Symbol, body: Span, env: Env<'a>) -> Result<()> {
        if self.loop_variables.contains(&name) && self.carries(body, env, name, false)? {
            let name = self.text(name);
            return unresolved(
                body.start,
                format!(
                    "llvm-tblgen confuses this `{name}` with the variable of an outer `foreach`; rename one"
                ),
            );
        }
        Ok(())
    }

    /// To be called where a bare name is a field of `owner`.
    pub fn refuse_captured_field(&mut self, owner: RecordId, name: Symbol, pos: Pos) -> Result<()> {
        for env in self.record(owner).surroundings() {
            if let Some(Binding::Value(..)) = self.local(name, env, pos)? {
                let name = self.text(name);
                return unresolved(
                    pos,
                    format!(
                        "llvm-tblgen confuses the field `{name}` with the variable of a `foreach`; rename one"
                    ),
                );
            }
        }
        Ok(())
    }

    /// Whether it names something that has no value yet when llvm-tblgen parses it.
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

    /// `!subst` of three variables, and `!listremove` of lists that are written out and hold one,
    /// are folded too early to do anything.
    pub fn refuse_early_fold(
        &mut self,
        operator: &str,
        operands: &'a [Expr<'a>],
        values: &[Value<'a>],
        result: Value<'a>,
        env: Env<'a>,
    ) -> Result<()> {
        let is_early: fn(&Expr<'a>, bool) -> bool = match (operator, values, result) {
            ("subst", [_, _, within], _) if *within != result => {
                |operand, open| open && matches!(operand.kind, ExprKind::Name(_))
            }
            ("listremove", [Value::List(all), _], Value::List(kept)) if kept.len() < all.len() => {
                |operand, open| !open || matches!(operand.kind, ExprKind::List(_))
            }
            _ => return Ok(()),
        };
        let open = operands
            .iter()
            .map(|operand| self.is_open(operand, env))
            .collect::<Result<Vec<bool>>>()?;
        if open.contains(&true)
            && operands.iter().zip(open).all(|(operand, open)| is_early(operand, open))
        {
            return unresolved(
                operands[0].span.start,
                format!(
                    "llvm-tblgen folds this `!{operator}` before its variables have values, and so changes nothing"
                ),
            );
        }
        Ok(())
    }
}
