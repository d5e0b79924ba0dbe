//! Values, and their conversion to declared types.

use rustc_hash::FxHashSet;

use super::record::RecordId;
use super::{Evaluator, Result, invalid, unresolved};
use crate::llvm::tablegen::ast::Type;
use crate::llvm::tablegen::lex::Pos;

/// The operator or one argument of a dag, written `value` or `value:$label`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node<'a> {
    pub value: Value<'a>,
    pub label: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value<'a> {
    Unset,
    /// An `int` or a `bit`.
    Int(i64),
    /// A value of type `bits<N>`, with the least significant bit first. An unset bit, `?`, is
    /// `None`.
    Bits(&'a [Option<bool>]),
    String(&'a str),
    List(&'a [Value<'a>]),
    /// A dag. The first node is the operator, and the rest are its arguments.
    Dag(&'a [Node<'a>]),
    Record(RecordId),
}

impl Value<'_> {
    pub fn as_int(self) -> Option<i64> {
        match self {
            Value::Int(number) => Some(number),
            Value::Bits(bits) if bits.len() <= 64 => {
                let mut number = 0;
                for &bit in bits.iter().rev() {
                    number = (number << 1) | i64::from(bit?);
                }
                Some(number)
            }
            _ => None,
        }
    }

    pub fn from_bit(bit: Option<bool>) -> Self {
        bit.map_or(Value::Unset, Value::from)
    }

    /// The result of `!size`: the length of a string or list, or the number of a dag's arguments.
    /// It is `None` for other values.
    pub fn size(self) -> Option<usize> {
        match self {
            Value::String(text) => Some(text.len()),
            Value::List(items) => Some(items.len()),
            Value::Dag(nodes) => Some(nodes.len() - 1),
            _ => None,
        }
    }
}

impl From<bool> for Value<'_> {
    fn from(truth: bool) -> Self {
        Value::Int(truth.into())
    }
}

/// Why a conversion failed: `value` cannot be converted to `ty`. For a list, these are the
/// offending element and the element type.
pub struct Misfit<'a> {
    value: Value<'a>,
    ty: Type<'a>,
}

type Conversion<'a> = std::result::Result<Value<'a>, Misfit<'a>>;

/// A cache of long lists that are known to have a given element type. The key is the list's
/// address, its length and that type. Without the cache, a list that is passed as an argument in a
/// loop would be checked each time and exhaust the limit on steps.
pub type CheckedLists<'a> = FxHashSet<(*const Value<'a>, usize, Type<'a>)>;

/// The minimum length of a list that is cached in `CheckedLists`. Checking a shorter list again is
/// faster than looking it up.
const LONG_LIST: usize = 16;

impl<'a> Evaluator<'a> {
    pub fn describe(&self, value: Value<'a>) -> String {
        match value {
            Value::Unset => "unset (`?`)".to_owned(),
            Value::Int(number) => format!("the int {number}"),
            Value::Bits(bits) => format!("a bits<{}>", bits.len()),
            Value::String(text) => format!("the string \"{text:.60}\""),
            Value::List(_) => "a list".to_owned(),
            Value::Dag(_) => "a dag".to_owned(),
            Value::Record(id) => format!("the record `{:.60}`", self.records[id].name),
        }
    }

    fn type_name(&self, ty: Type<'a>) -> String {
        match ty {
            Type::Bit => "bit".to_owned(),
            Type::Bits(width) => format!("bits<{width}>"),
            Type::Int => "int".to_owned(),
            Type::String => "string".to_owned(),
            Type::Dag => "dag".to_owned(),
            Type::List(element) => format!("list<{}>", self.type_name(*element)),
            Type::Named(class) => self.text(class).to_owned(),
        }
    }

    /// Returns the error "expected `expected`, found ...". If `found` is unset, the error counts
    /// only if the value is used.
    pub fn mismatch<T>(&self, expected: &str, found: Value<'a>, pos: Pos) -> Result<T> {
        let message = format!("expected {expected}, found {}", self.describe(found));
        if found == Value::Unset { unresolved(pos, message) } else { invalid(pos, message) }
    }

    pub fn int(&self, value: Value<'a>, pos: Pos) -> Result<i64> {
        match value.as_int() {
            Some(number) => Ok(number),
            None => self.mismatch("an int", value, pos),
        }
    }

    pub fn string(&self, value: Value<'a>, pos: Pos) -> Result<&'a str> {
        match value {
            Value::String(text) => Ok(text),
            _ => self.mismatch("a string", value, pos),
        }
    }

    pub fn items(&self, value: Value<'a>, pos: Pos) -> Result<&'a [Value<'a>]> {
        match value {
            Value::List(items) => Ok(items),
            _ => self.mismatch("a list", value, pos),
        }
    }

    /// Converts a value to a string, as the paste operator `#` and `!cast<string>` do. A number
    /// gives its decimal digits, and a record gives its name.
    pub fn stringify(&mut self, value: Value<'a>, pos: Pos) -> Result<&'a str> {
        if let Some(number) = value.as_int() {
            return self.concat([&*number.to_string()], pos);
        }
        match value {
            Value::Record(id) => Ok(self.records[id].name),
            _ => self.string(value, pos),
        }
    }

    /// If `ty` is an alias that a `deftype` defines, returns the type that it stands for. Otherwise
    /// returns `ty`.
    pub fn resolve(&self, ty: Type<'a>) -> Type<'a> {
        match ty {
            Type::Named(name) => self.index.aliases.get(&name).copied().unwrap_or(ty),
            _ => ty,
        }
    }

    /// Converts `value` to the type `ty`, or returns a type error at `pos`.
    pub fn coerce(&mut self, value: Value<'a>, ty: Type<'a>, pos: Pos) -> Result<Value<'a>> {
        match self.convert(value, ty, pos)? {
            Ok(converted) => Ok(converted),
            Err(Misfit { value, ty }) => {
                self.mismatch(&format!("type `{}`", self.type_name(ty)), value, pos)
            }
        }
    }

    /// Tries to convert `value` to the type `ty`. A type mismatch is returned as the inner `Err`,
    /// for operators such as `!isa` that only test the type. The outer `Err` is for failures such
    /// as an exceeded limit.
    pub fn convert(&mut self, value: Value<'a>, ty: Type<'a>, pos: Pos) -> Result<Conversion<'a>> {
        let misfit = Err(Misfit { value, ty });
        Ok(match (value, self.resolve(ty)) {
            (Value::Unset, Type::Bits(width)) => {
                Ok(Value::Bits(self.slice(vec![None; width], pos)?))
            }
            (Value::Unset, _)
            | (Value::Int(_), Type::Int)
            | (Value::Int(0 | 1), Type::Bit)
            | (Value::String(_), Type::String)
            | (Value::Dag(_), Type::Dag) => Ok(value),
            (Value::Bits(bits), Type::Bits(width)) if bits.len() == width => Ok(value),
            (Value::Bits([bit]), Type::Bit) => Ok(Value::from_bit(*bit)),
            (Value::Bits(_), Type::Int) => value.as_int().map_or(misfit, |n| Ok(Value::Int(n))),
            (Value::Int(number), Type::Bits(width)) if fits_in_bits(number, width) => {
                let bits = (0..width).map(|i| Some(i < 64 && (number >> i) & 1 == 1));
                Ok(Value::Bits(self.slice(bits, pos)?))
            }
            (Value::Record(id), Type::Named(class)) if self.is_a(id, class)? => Ok(value),
            (Value::List(items), Type::List(element)) => {
                self.descend(pos, |this| this.convert_list(items, *element, pos))?
            }
            _ => misfit,
        })
    }

    fn convert_list(
        &mut self,
        items: &'a [Value<'a>],
        ty: Type<'a>,
        pos: Pos,
    ) -> Result<Conversion<'a>> {
        let key = (items.as_ptr(), items.len(), ty);
        let is_long = items.len() >= LONG_LIST;
        if is_long && self.checked_lists.contains(&key) {
            return Ok(Ok(Value::List(items)));
        }
        self.budget.steps(items.len(), pos)?;
        let mut converted = Vec::with_capacity(items.len());
        let mut changed = false;
        for item in items {
            match self.convert(*item, ty, pos)? {
                Ok(value) => {
                    changed |= !identical(value, *item);
                    converted.push(value);
                }
                misfit => return Ok(misfit),
            }
        }
        if changed {
            return self.list(converted, pos).map(Ok);
        }
        if is_long {
            self.checked_lists.insert(key);
        }
        Ok(Ok(Value::List(items)))
    }

    /// Counts the evaluation steps of visiting every part of `value`. Call it before hashing or
    /// comparing a value: a list may contain the same sublist many times, so a value that takes
    /// little memory can take very long to visit.
    pub fn weigh(&mut self, value: Value<'a>, pos: Pos) -> Result<()> {
        self.descend(pos, |this| match value {
            Value::String(text) => this.budget.steps(text.len() / 64, pos),
            Value::Bits(bits) => this.budget.steps(bits.len() / 8, pos),
            Value::List(items) => items.iter().try_for_each(|item| this.weigh(*item, pos)),
            Value::Dag(nodes) => nodes.iter().try_for_each(|node| this.weigh(node.value, pos)),
            _ => Ok(()),
        })
    }
}

/// Whether `number` fits in `width` bits, as a signed or as an unsigned number.
fn fits_in_bits(number: i64, width: usize) -> bool {
    width >= 64 || number >> width == 0 || (width > 0 && number >> (width - 1) == -1)
}

/// Whether a type conversion left the value `original` unchanged. A list is compared by its
/// address. Any other value can only have changed by becoming another variant, such as an int that
/// became bits.
fn identical(converted: Value<'_>, original: Value<'_>) -> bool {
    match (converted, original) {
        (Value::List(a), Value::List(b)) => std::ptr::addr_eq(a.as_ptr(), b.as_ptr()),
        _ => std::mem::discriminant(&converted) == std::mem::discriminant(&original),
    }
}
