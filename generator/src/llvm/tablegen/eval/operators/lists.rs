//! The operators on lists.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Applied;
use crate::llvm::tablegen::eval::value::Value;
use crate::llvm::tablegen::eval::{Evaluator, Result, unresolved};
use crate::llvm::tablegen::lex::Pos;
use crate::llvm::tablegen::operator::Operator;

impl<'a> Evaluator<'a> {
    pub fn on_lists(&mut self, operator: Operator, values: &[Value<'a>], pos: Pos) -> Applied<'a> {
        use Value::{Int, List};
        let result = match (operator, values) {
            (Operator::Range, &[List(items)]) => self.range(0, items.len() as i64, 1, pos)?,
            (Operator::Range, &[Int(end)]) => self.range(0, end, 1, pos)?,
            (Operator::Range, &[Int(start), Int(end)]) => self.range(start, end, 1, pos)?,
            (Operator::Range, &[Int(start), Int(end), Int(step)]) => {
                self.range(start, end, step, pos)?
            }
            (Operator::ListSplat, &[item, Int(times @ 0..)]) => {
                self.list((0..times).map(|_| item), pos)?
            }
            (Operator::ListConcat, [_, _, ..]) => self.flatten(values, pos)?,
            (Operator::ListFlatten, &[List(lists @ [List(_), ..])]) => self.flatten(lists, pos)?,
            (Operator::ListFlatten, &[flat @ List(_)]) => flat,
            (Operator::ListRemove, &[List(items), List(unwanted)]) => {
                self.remove(items, unwanted, pos)?
            }
            (Operator::Interleave, &[List(items), Value::String(separator)]) => {
                self.budget.steps(items.len(), pos)?;
                let parts = self.each(items, |this, item| this.stringify(*item, pos))?;
                let parts = Itertools::intersperse(parts.into_iter(), separator);
                Value::String(self.concat(parts, pos)?)
            }
            _ => return Ok(None),
        };
        Ok(Some(result))
    }

    fn range(&mut self, start: i64, end: i64, step: i64, pos: Pos) -> Result<Value<'a>> {
        if step == 0 {
            return unresolved(pos, "the step of `!range` cannot be 0");
        }
        let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
        let is_before_end = |number: &i64| if step > 0 { *number < end } else { *number > end };
        self.list(numbers.take_while(is_before_end).map(Value::Int), pos)
    }

    fn flatten(&mut self, lists: &[Value<'a>], pos: Pos) -> Result<Value<'a>> {
        let lists = self.each(lists, |this, list| this.items(*list, pos))?;
        self.list(lists.into_iter().flatten().copied(), pos)
    }

    fn remove(
        &mut self,
        items: &'a [Value<'a>],
        unwanted: &'a [Value<'a>],
        pos: Pos,
    ) -> Result<Value<'a>> {
        self.weigh(Value::List(items), pos)?;
        self.weigh(Value::List(unwanted), pos)?;
        let unwanted: FxHashSet<Value<'a>> = unwanted.iter().filter_map(comparable).collect();
        let stays = |item: &Value<'a>| comparable(item).is_none_or(|key| !unwanted.contains(&key));
        self.list(items.iter().copied().filter(stays), pos)
    }
}

/// Returns a key by which `!listremove` compares `item`, so that an int equals bits of the same
/// value. It is `None` for values that `!eq` cannot compare, such as lists, and `!listremove` never
/// removes those.
fn comparable<'a>(item: &Value<'a>) -> Option<Value<'a>> {
    match item {
        Value::String(_) | Value::Record(_) => Some(*item),
        _ => item.as_int().map(Value::Int),
    }
}
