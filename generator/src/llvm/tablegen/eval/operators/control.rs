//! The operators that control the evaluation of their operands: those that skip some, such as `!if`
//! and `!and`, and those that bind a variable, such as `!foreach`.

use super::Applied;
use crate::llvm::tablegen::ast::{Expr, ExprKind, Operation, Type};
use crate::llvm::tablegen::eval::clock::Time;
use crate::llvm::tablegen::eval::scope::{Binding, Env};
use crate::llvm::tablegen::eval::value::{Node, Value};
use crate::llvm::tablegen::eval::{Evaluator, Result, invalid};
use crate::llvm::tablegen::lex::Pos;
use crate::llvm::tablegen::operator::Operator;

impl<'a> Evaluator<'a> {
    /// Evaluates `operation` if its operator is one of this module. Returns `None` for any other
    /// operator, or if the number of operands is wrong.
    pub fn control(
        &mut self,
        operator: Operator,
        operation: &'a Operation<'a>,
        env: Env<'a>,
        pos: Pos,
    ) -> Applied<'a> {
        self.refuse_captures(operator, operation.arguments, env)?;
        let result = match (operator, operation.arguments) {
            (Operator::If, [condition, then, otherwise]) => {
                let branch = if self.holds(condition, env)? { then } else { otherwise };
                self.eval(branch, env)?
            }
            (Operator::Cond, clauses) => self.cond(clauses, env, pos)?,
            (Operator::Switch, [key, clauses @ .., default]) => {
                self.switch(key, clauses, default, env)?
            }
            (Operator::And, operands @ [_, _, ..]) => {
                self.bitwise(operands, 0, |a, b| a & b, env)?
            }
            (Operator::Or, operands @ [_, _, ..]) => {
                self.bitwise(operands, !0, |a, b| a | b, env)?
            }
            (Operator::Foreach, [variable, over, body]) => {
                let over = self.eval(over, env)?;
                self.foreach(variable, over, body, env, pos)?
            }
            (Operator::Filter, [variable, over, condition]) => {
                let mut kept = Vec::new();
                for &item in self.eval_list(over, env, pos)? {
                    let env = self.with(variable, item, env)?;
                    if self.holds(condition, env)? {
                        kept.push(item);
                    }
                }
                self.list(kept, pos)?
            }
            (Operator::Foldl, [start, over, total, variable, body]) => {
                let mut so_far = self.eval(start, env)?;
                for &item in self.eval_list(over, env, pos)? {
                    let env = self.with(total, so_far, env)?;
                    let env = self.with(variable, item, env)?;
                    so_far = self.eval(body, env)?;
                }
                so_far
            }
            (Operator::Sort, [variable, over, key]) => {
                let items = self.eval_list(over, env, pos)?;
                self.sort(variable, items, key, env, pos)?
            }
            (Operator::Instances, [] | [_]) => self.instances(operation, env, pos)?,
            _ => return Ok(None),
        };
        Ok(Some(result))
    }

    /// Fails if `operator` binds a variable that llvm-tblgen would confuse with the variable of an
    /// enclosing `foreach`.
    fn refuse_captures(
        &mut self,
        operator: Operator,
        operands: &'a [Expr<'a>],
        env: Env<'a>,
    ) -> Result<()> {
        let (variables, body) = match (operator, operands) {
            (Operator::Foreach | Operator::Filter | Operator::Sort, [variables @ .., _, body]) => {
                (variables, body)
            }
            (Operator::Foldl, [_, _, variables @ .., body]) => (variables, body),
            _ => return Ok(()),
        };
        for variable in variables {
            if let ExprKind::Name(variable) = variable.kind {
                self.refuse_capture(variable, body.span, env)?;
            }
        }
        Ok(())
    }

    /// Returns `env` extended with a binding of the identifier `variable` to `value`.
    fn with(&mut self, variable: &Expr<'a>, value: Value<'a>, env: Env<'a>) -> Result<Env<'a>> {
        let pos = variable.span.start;
        match variable.kind {
            ExprKind::Name(name) => self.bind(env, Binding::Value(name, value), pos),
            _ => invalid(pos, "expected the name of a variable"),
        }
    }

    /// Evaluates `!sort(variable, items, key)`. The sort is stable: items with equal keys keep
    /// their order.
    fn sort(
        &mut self,
        variable: &'a Expr<'a>,
        items: &'a [Value<'a>],
        key: &'a Expr<'a>,
        env: Env<'a>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        // Sorting compares each key about log2(n) times, which counts towards the limit on steps.
        let comparisons = items.len().checked_ilog2().unwrap_or(0) as usize;
        let mut by_text = Vec::new();
        let mut by_number = Vec::new();
        for &item in items {
            let env = self.with(variable, item, env)?;
            let value = self.eval(key, env)?;
            match (value, value.as_int()) {
                (Value::String(text), _) => by_text.push((text, item)),
                (_, Some(number)) => by_number.push((number, item)),
                _ => return self.mismatch("a string or an int to sort by", value, key.span.start),
            }
            self.budget.steps(comparisons * (16 + value.size().unwrap_or(0)) / 64, pos)?;
        }
        if !by_text.is_empty() && !by_number.is_empty() {
            return invalid(key.span.start, "the keys of this `!sort` mix strings and ints");
        }
        if by_number.is_empty() {
            return self.list(in_order_of_keys(by_text), pos);
        }
        self.list(in_order_of_keys(by_number), pos)
    }

    /// Evaluates `!and` or `!or` by folding the operands with `combine`. `decided` is the result
    /// that no further operand can change: 0 for `!and`, and all ones for `!or`. As in llvm-tblgen,
    /// the remaining operands are skipped once it is reached.
    fn bitwise(
        &mut self,
        operands: &'a [Expr<'a>],
        decided: i64,
        combine: fn(i64, i64) -> i64,
        env: Env<'a>,
    ) -> Result<Value<'a>> {
        let mut result = !decided;
        for operand in operands {
            if result == decided {
                break;
            }
            let value = self.eval(operand, env)?;
            result = combine(result, self.int(value, operand.span.start)?);
        }
        Ok(Value::Int(result))
    }

    /// Evaluates `!foreach(variable, over, body)`. If `over` is a dag, `body` is applied to its
    /// operator and to each argument, recursing into nested dags.
    fn foreach(
        &mut self,
        variable: &'a Expr<'a>,
        over: Value<'a>,
        body: &'a Expr<'a>,
        env: Env<'a>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        let map = |this: &mut Self, item: Value<'a>| {
            let env = this.with(variable, item, env)?;
            this.eval(body, env)
        };
        let Value::Dag(nodes) = over else {
            let items = self.items(over, pos)?;
            let mapped = self.each(items.iter().copied(), map)?;
            return self.list(mapped, pos);
        };
        let mut mapped = Vec::new();
        for node in nodes {
            let value = match node.value {
                inner @ Value::Dag(_) => {
                    self.descend(pos, |this| this.foreach(variable, inner, body, env, pos))?
                }
                leaf => map(self, leaf)?,
            };
            mapped.push(Node { value, ..*node });
        }
        self.dag(mapped, pos)
    }

    fn instances(
        &mut self,
        operation: &'a Operation<'a>,
        env: Env<'a>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        let Some(Type::Named(class)) = operation.ty else {
            return invalid(pos, "expected a class, as in `!instances<Class>()`");
        };
        let operand = operation.arguments.first();
        let pattern = match operand {
            Some(operand) => self.eval(operand, env)?,
            None => Value::String(""),
        };
        let regex = self.regex(self.string(pattern, pos)?, pos)?;

        // Outside a record, llvm-tblgen evaluates `!instances` as soon as it parses it, unless the
        // pattern is computed. In a loop or multiclass, it then does not see the records that the
        // loop or multiclass creates.
        let is_literal = operand.is_none_or(|operand| matches!(operand.kind, ExprKind::String(_)));
        let while_parsing = env.owner.is_none() && is_literal;
        let time = if while_parsing { Time::reaching(pos + 1) } else { self.clock.now() };
        let mut found = self.at_time(time, |this| this.instances_of(class, pos))?;
        found.retain(|&id| Some(id) != env.owner && regex.is_match(self.records[id].name));
        self.list(found.into_iter().map(Value::Record), pos)
    }
}

fn in_order_of_keys<K: Ord + Copy, T>(mut keyed: Vec<(K, T)>) -> impl Iterator<Item = T> {
    keyed.sort_by_key(|(key, _)| *key);
    keyed.into_iter().map(|(_, item)| item)
}
