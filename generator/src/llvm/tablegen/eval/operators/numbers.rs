//! The comparison and arithmetic operators. A result that overflows 64 bits is an error.

use super::Applied;
use crate::llvm::tablegen::eval::unresolved;
use crate::llvm::tablegen::eval::value::Value;
use crate::llvm::tablegen::lex::Pos;
use crate::llvm::tablegen::operator::Operator;

pub fn compare<'a>(operator: Operator, values: &[Value<'a>]) -> Option<Value<'a>> {
    let is_equality = matches!(operator, Operator::Eq | Operator::Ne);
    let order = match values {
        [Value::String(a), Value::String(b)] => a.cmp(b),
        [Value::Record(a), Value::Record(b)] if is_equality => a.cmp(b),
        [a, b] => a.as_int()?.cmp(&b.as_int()?),
        _ => return None,
    };
    let holds = match operator {
        Operator::Eq => order.is_eq(),
        Operator::Ne => order.is_ne(),
        Operator::Lt => order.is_lt(),
        Operator::Le => order.is_le(),
        Operator::Gt => order.is_gt(),
        Operator::Ge => order.is_ge(),
        _ => return None,
    };
    Some(Value::from(holds))
}

pub fn calculate<'a>(operator: Operator, values: &[Value<'a>], pos: Pos) -> Applied<'a> {
    let numbers: Option<Vec<i64>> = values.iter().map(|value| value.as_int()).collect();
    let Some(numbers) = numbers else { return Ok(None) };
    let shift = |by: i64| u32::try_from(by).unwrap_or(u32::MAX);
    let result = match (operator, &numbers[..]) {
        (Operator::Not, &[a]) => Some(i64::from(a == 0)),
        (Operator::LogTwo, &[a @ ..=0]) => {
            return unresolved(pos, format!("`!logtwo` of {a}, which is not positive"));
        }
        (Operator::LogTwo, &[a]) => Some(i64::from(a.ilog2())),
        (Operator::Add, [_, _, ..]) => numbers.into_iter().try_fold(0, i64::checked_add),
        (Operator::Mul, [_, _, ..]) => numbers.into_iter().try_fold(1, i64::checked_mul),
        (Operator::Xor, [_, _, ..]) => numbers.into_iter().reduce(|a, b| a ^ b),
        (Operator::Sub, &[a, b]) => a.checked_sub(b),
        (Operator::Div, [_, 0]) => return unresolved(pos, "division by zero"),
        (Operator::Div, &[a, b]) => a.checked_div(b),
        (Operator::Shl, &[a, by]) => a.checked_shl(shift(by)),
        (Operator::Sra, &[a, by]) => a.checked_shr(shift(by)),
        (Operator::Srl, &[a, by]) => a.cast_unsigned().checked_shr(shift(by)).map(u64::cast_signed),
        _ => return Ok(None),
    };
    match result {
        Some(result) => Ok(Some(Value::Int(result))),
        None => unresolved(pos, format!("`{operator}` overflows 64 bits")),
    }
}
