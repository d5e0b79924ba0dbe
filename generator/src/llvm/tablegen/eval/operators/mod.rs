//! Evaluates the bang operators. Each family of operators has its own module.
//!
//! The operators in `control` and `clauses` evaluate their own operands, since they may skip some.
//! The other modules receive the values of all operands, and return `None` if their number or types
//! are wrong for the operator.

mod clauses;
mod control;
mod dags;
mod inspection;
mod lists;
mod numbers;
mod strings;
mod typed;

use super::scope::Env;
use super::value::Value;
use super::{Evaluator, Result, invalid, unresolved};
use crate::llvm::tablegen::ast::Operation;
use crate::llvm::tablegen::lex::Pos;
use crate::llvm::tablegen::operator::{Family, Operator};
use crate::support::diagnostic::list;

/// The result of applying an operator. It is `Ok(None)` if the operator does not accept that number
/// or those types of operands.
type Applied<'a> = Result<Option<Value<'a>>>;

impl<'a> Evaluator<'a> {
    pub fn operation(
        &mut self,
        operation: &'a Operation<'a>,
        env: Env<'a>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        let Some(operator) = operation.operator else {
            return unresolved(pos, format!("unknown operator `!{}`", self.text(operation.name)));
        };
        if let Some(result) = self.control(operator, operation, env, pos)? {
            return Ok(result);
        }
        let values = self.eval_all(operation.arguments, env)?;
        let applied = match operation.ty {
            Some(ty) => self.typed(operator, self.resolve(ty), &values, pos)?,
            None => self.untyped(operator, &values, pos)?,
        };
        let Some(result) = applied else { return self.wrong_operands(operator, &values, pos) };
        self.refuse_early_fold(operator, operation.arguments, &values, result, env)?;
        Ok(result)
    }

    /// Applies an operator that is written without a `<type>`, such as `!add`, to operands that
    /// have been evaluated.
    pub fn untyped(&mut self, operator: Operator, values: &[Value<'a>], pos: Pos) -> Applied<'a> {
        if operator.family() != Family::Inspection {
            // These operators may visit every element of their operands, so count steps in
            // proportion.
            let size: usize = values.iter().filter_map(|value| value.size()).sum();
            self.budget.steps(size / 16, pos)?;
        }
        match operator.family() {
            Family::Inspection => self.inspect(operator, values, pos),
            Family::Comparison => Ok(numbers::compare(operator, values)),
            Family::Arithmetic => numbers::calculate(operator, values, pos),
            Family::Strings => self.on_strings(operator, values, pos),
            Family::Lists => self.on_lists(operator, values, pos),
            Family::Dags => self.on_dags(operator, values, pos),
            Family::Control | Family::Typed => Ok(None),
        }
    }

    pub fn wrong_operands<T>(
        &self,
        operator: Operator,
        values: &[Value<'a>],
        pos: Pos,
    ) -> Result<T> {
        let operands = list(values.iter().take(5).map(|value| self.describe(*value)));
        let message = format!("`{operator}` cannot be applied to ({operands})");
        if values.contains(&Value::Unset) {
            return unresolved(pos, message);
        }
        invalid(pos, message)
    }
}
