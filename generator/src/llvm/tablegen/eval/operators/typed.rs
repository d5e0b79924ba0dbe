//! The operators that take a type in angle brackets, such as `!cast<T>`, `!isa<T>` and
//! `!exists<T>`.

use super::Applied;
use crate::llvm::tablegen::ast::Type;
use crate::llvm::tablegen::eval::value::Value;
use crate::llvm::tablegen::eval::{Evaluator, Result, invalid, unresolved};
use crate::llvm::tablegen::lex::Pos;
use crate::llvm::tablegen::operator::Operator;
use crate::llvm::tablegen::symbol::Symbol;

impl<'a> Evaluator<'a> {
    pub fn typed(
        &mut self,
        operator: Operator,
        ty: Type<'a>,
        values: &[Value<'a>],
        pos: Pos,
    ) -> Applied<'a> {
        if let Type::Named(class) = ty
            && !self.index.classes.contains_key(&class)
        {
            return invalid(pos, format!("unknown class `{}`", self.text(class)));
        }
        let result = match (operator, ty, values) {
            (Operator::Cast, _, &[value]) => self.cast(value, ty, pos)?,
            (Operator::Isa, _, &[Value::Unset]) => return Ok(None),
            (Operator::Isa, Type::Bit | Type::Bits(_), &[Value::Int(_)]) => Value::from(true),
            (Operator::Isa, _, &[value]) => Value::from(self.convert(value, ty, pos)?.is_ok()),
            (Operator::Exists, Type::Named(class), &[Value::String(name)]) => {
                Value::from(self.exists(name, class, pos)?)
            }
            (Operator::GetDagOp | Operator::GetOp, _, &[Value::Dag(nodes)]) => {
                self.coerce(nodes[0].value, ty, pos)?
            }
            (Operator::GetDagArg, _, &[Value::Dag(nodes), key]) => {
                let argument = nodes[self.node_index(nodes, key, pos)?];
                self.convert(argument.value, ty, pos)?.unwrap_or(Value::Unset)
            }
            _ => return Ok(None),
        };
        Ok(Some(result))
    }

    fn cast(&mut self, value: Value<'a>, ty: Type<'a>, pos: Pos) -> Result<Value<'a>> {
        match (value, ty) {
            (_, Type::String) => self.stringify(value, pos).map(Value::String),
            (Value::String(name), Type::Named(class)) => {
                let Some(id) = self.find(name, class, pos)? else {
                    let class = self.text(class);
                    let message =
                        format!("no `{class}` called `{name:.60}` is defined at this point");
                    return unresolved(pos, message);
                };
                self.coerce(Value::Record(id), ty, pos)
            }
            _ => self.coerce(value, ty, pos),
        }
    }

    fn exists(&mut self, name: &'a str, class: Symbol, pos: Pos) -> Result<bool> {
        let Some(id) = self.find(name, class, pos)? else {
            self.clock.count_miss();
            return Ok(false);
        };
        self.is_a(id, class)
    }
}
