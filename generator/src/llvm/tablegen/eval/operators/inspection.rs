//! The operators that inspect a single value: `!initialized`, `!size`, `!empty`, `!head`, `!tail`
//! and `!repr`.

use itertools::Itertools;

use super::Applied;
use crate::llvm::tablegen::eval::value::Value;
use crate::llvm::tablegen::eval::{Evaluator, Result, unresolved};
use crate::llvm::tablegen::lex::Pos;
use crate::llvm::tablegen::operator::Operator;

impl<'a> Evaluator<'a> {
    pub fn inspect(&mut self, operator: Operator, values: &[Value<'a>], pos: Pos) -> Applied<'a> {
        let &[value] = values else { return Ok(None) };
        Ok(match (operator, value) {
            (Operator::Initialized, _) => Some(Value::from(value != Value::Unset)),
            (Operator::Size, _) => value.size().map(|size| Value::Int(size as i64)),
            (Operator::Empty, _) => value.size().map(|size| Value::from(size == 0)),
            (Operator::Head | Operator::Tail, Value::List([])) => {
                return unresolved(pos, format!("`{operator}` of an empty list"));
            }
            (Operator::Head, Value::List([head, ..])) => Some(*head),
            (Operator::Tail, Value::List([_, tail @ ..])) => Some(Value::List(tail)),
            (Operator::Repr, _) => Some(Value::String(self.repr(value, pos)?)),
            _ => None,
        })
    }

    fn repr(&mut self, value: Value<'a>, pos: Pos) -> Result<&'a str> {
        match value {
            Value::Unset => Ok("?"),
            Value::Int(_) => self.stringify(value, pos),
            Value::String(text) => self.concat(["\"", text, "\""], pos),
            Value::List(items) => self.repr_between("[", items.iter().copied(), "]", pos),
            Value::Bits(bits) => {
                let highest_first = bits.iter().rev().copied().map(Value::from_bit);
                self.repr_between("{ ", highest_first, " }", pos)
            }
            Value::Dag(_) | Value::Record(_) => {
                unresolved(pos, "`!repr` of a record or dag is not supported")
            }
        }
    }

    fn repr_between(
        &mut self,
        open: &str,
        items: impl Iterator<Item = Value<'a>>,
        close: &str,
        pos: Pos,
    ) -> Result<&'a str> {
        let parts = self.each(items, |this, item| match item {
            Value::Record(id) => Ok(this.records[id].name),
            _ => this.descend(pos, |this| this.repr(item, pos)),
        })?;
        let inside = Itertools::intersperse(parts.into_iter(), ", ");
        self.concat(itertools::chain!([open], inside, [close]), pos)
    }
}
