//! Evaluates literals, names, pastes, slices and bit ranges.

use super::budget::fits;
use super::scope::Env;
use super::value::Value;
use super::{Evaluator, Result, unresolved};
use crate::tablegen::ast::{Expr, ExprKind, Range, Selection, Type};
use crate::tablegen::lex::Pos;

impl<'a> Evaluator<'a> {
    pub fn eval(&mut self, expr: &'a Expr<'a>, env: Env<'a>) -> Result<Value<'a>> {
        let pos = expr.span.start;
        self.descend(pos, |this| match expr.kind {
            ExprKind::Unset => Ok(Value::Unset),
            ExprKind::Int(number) => Ok(Value::Int(number)),
            ExprKind::Binary(digits) => {
                this.slice(digits.bytes().rev().map(|d| Some(d == b'1')), pos).map(Value::Bits)
            }
            ExprKind::String(text) => fits(text.len(), pos).map(|()| Value::String(text)),
            ExprKind::Name(name) => match this.local_value(name, env, pos)? {
                Some(value) => Ok(value),
                None => this.global(name, env, pos),
            },
            ExprKind::List(items) => {
                this.eval_all(items, env).and_then(|items| this.list(items, pos))
            }
            ExprKind::Bits(parts) => this.bits_literal(parts, env, pos),
            ExprKind::Dag(nodes) => this.dag_literal(nodes, env, pos),
            ExprKind::Instance(call) => this.instance(call, env).map(Value::Record),
            ExprKind::Operation(operation) => this.operation(operation, env, pos),
            ExprKind::Field(of, name) => match this.eval(of, env)? {
                Value::Record(id) => this.field(id, name, expr.span.end - 1),
                other => this.mismatch("a record", other, pos),
            },
            ExprKind::Slice(selection) => this.list_slice(selection, env, pos),
            ExprKind::BitRange(selection) => this.bit_range(selection, env, pos),
            ExprKind::Paste(parts) => this.paste(parts, env, false),
        })
    }

    pub fn eval_all(&mut self, exprs: &'a [Expr<'a>], env: Env<'a>) -> Result<Vec<Value<'a>>> {
        exprs.iter().map(|expr| self.eval(expr, env)).collect()
    }

    /// In a def's name and right of a string's `#`, a name that is not local is its own text.
    pub fn eval_as_name(&mut self, expr: &'a Expr<'a>, env: Env<'a>) -> Result<Value<'a>> {
        match expr.kind {
            ExprKind::Name(name) => Ok(self
                .local_value(name, env, expr.span.start)?
                .unwrap_or(Value::String(self.text(name)))),
            ExprKind::Paste(parts) => self.paste(parts, env, true),
            _ => self.eval(expr, env),
        }
    }

    fn paste(&mut self, parts: &'a [Expr<'a>], env: Env<'a>, as_name: bool) -> Result<Value<'a>> {
        let pos = parts[0].span.start;
        let first =
            if as_name { self.eval_as_name(&parts[0], env)? } else { self.eval(&parts[0], env)? };
        self.budget.steps(parts.len(), pos)?;
        if let Value::List(first) = first {
            let mut lists = vec![first];
            for part in &parts[1..] {
                lists
                    .push(self.eval(part, env).and_then(|list| self.items(list, part.span.start))?);
            }
            return self.list(lists.into_iter().flatten().copied(), pos);
        }
        let mut texts = vec![self.stringify(first, pos)?];
        for part in &parts[1..] {
            texts.push(
                self.eval_as_name(part, env)
                    .and_then(|value| self.stringify(value, part.span.start))?,
            );
        }
        self.concat(texts, pos).map(Value::String)
    }

    /// The items of a `foreach`, or the indexes of a slice. A range may count down.
    pub fn ranges(
        &mut self,
        ranges: &'a [Range<'a>],
        env: Env<'a>,
        pos: Pos,
    ) -> Result<&'a [Value<'a>]> {
        let mut all = Vec::new();
        for range in ranges {
            let first = self.eval(&range.first, env)?;
            match (first, range.last) {
                (Value::List(items), None) if ranges.len() == 1 => return Ok(items),
                (Value::List(items), None) => all.extend(items),
                (_, last) => {
                    let last = last.map_or(Ok(first), |last| self.eval(last, env))?;
                    let (first, last) = (self.int(first, pos)?, self.int(last, pos)?);
                    if first < 0 || last < 0 {
                        return unresolved(
                            range.first.span.start,
                            "a range or index cannot be negative",
                        );
                    }
                    let (count, step) = (first.abs_diff(last), (last - first).signum());
                    fits(usize::try_from(count).unwrap_or(usize::MAX), pos)?;
                    all.extend((0..=count.cast_signed()).map(|i| Value::Int(first + i * step)));
                }
            }
            fits(all.len(), pos)?;
        }
        self.slice(all, pos)
    }

    fn indexes(
        &mut self,
        ranges: &'a [Range<'a>],
        size: usize,
        env: Env<'a>,
        pos: Pos,
    ) -> Result<Vec<usize>> {
        let indexes = self.ranges(ranges, env, pos)?.iter().map(|index| {
            let index = self.int(*index, pos)?;
            match usize::try_from(index) {
                Ok(index) if index < size => Ok(index),
                _ => unresolved(pos, format!("index {index} is out of range: the size is {size}")),
            }
        });
        indexes.collect()
    }

    fn list_slice(
        &mut self,
        selection: &'a Selection<'a>,
        env: Env<'a>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        let items = self.eval(&selection.of, env).and_then(|list| self.items(list, pos))?;
        let indexes = self.indexes(selection.ranges, items.len(), env, pos)?;
        match (selection.ranges, &indexes[..]) {
            ([Range { first, last: None }], [index])
                if !selection.trailing_comma
                    && !matches!(self.eval(first, env)?, Value::List(_)) =>
            {
                Ok(items[*index])
            }
            _ => self.list(indexes.iter().map(|index| items[*index]), pos),
        }
    }

    fn bits(&mut self, value: Value<'a>, width: usize, pos: Pos) -> Result<&'a [Option<bool>]> {
        match self.coerce(value, Type::Bits(width), pos)? {
            Value::Bits(bits) => Ok(bits),
            other => self.mismatch("bits", other, pos),
        }
    }

    /// Bits as they are, and anything else as `width` of them.
    fn own_bits(
        &mut self,
        expr: &'a Expr<'a>,
        width: usize,
        env: Env<'a>,
    ) -> Result<&'a [Option<bool>]> {
        match self.eval(expr, env)? {
            Value::Bits(bits) => Ok(bits),
            other => self.bits(other, width, expr.span.start),
        }
    }

    fn bits_literal(&mut self, parts: &'a [Expr<'a>], env: Env<'a>, pos: Pos) -> Result<Value<'a>> {
        let parts =
            parts.iter().map(|part| self.own_bits(part, 1, env)).collect::<Result<Vec<_>>>()?;
        self.slice(parts.into_iter().rev().flatten().copied(), pos).map(Value::Bits)
    }

    fn bit_range(
        &mut self,
        selection: &'a Selection<'a>,
        env: Env<'a>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        let bits = self.own_bits(&selection.of, 64, env)?;
        let indexes = self.indexes(selection.ranges, bits.len(), env, pos)?;
        self.slice(indexes.iter().rev().map(|index| bits[*index]), pos).map(Value::Bits)
    }

    /// `let Field{ranges} = new`
    pub fn replace_bits(
        &mut self,
        old: &'a [Option<bool>],
        ranges: &'a [Range<'a>],
        new: Value<'a>,
        env: Env<'a>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        let indexes = self.indexes(ranges, old.len(), env, pos)?;
        let mut bits = old.to_vec();
        for (index, bit) in indexes.iter().rev().zip(self.bits(new, indexes.len(), pos)?) {
            bits[*index] = *bit;
        }
        self.slice(bits, pos).map(Value::Bits)
    }
}
