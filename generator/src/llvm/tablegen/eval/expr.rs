//! Evaluates expressions other than bang operators: literals, identifiers, pastes with `#`, list
//! slices and bit ranges.

use super::budget::fits;
use super::scope::{Binding, Env};
use super::value::{Node, Value};
use super::{Evaluator, Result, unresolved};
use crate::llvm::tablegen::ast::{Expr, ExprKind, Labelled, Range, Selection, Type};
use crate::llvm::tablegen::lex::Pos;

impl<'a> Evaluator<'a> {
    pub fn eval(&mut self, expr: &'a Expr<'a>, env: Env<'a>) -> Result<Value<'a>> {
        let pos = expr.span.start;
        self.descend(pos, |this| match expr.kind {
            ExprKind::Unset => Ok(Value::Unset),
            ExprKind::Int(number) => Ok(Value::Int(number)),
            ExprKind::Binary(digits) => {
                let bits = digits.bytes().rev().map(|digit| Some(digit == b'1'));
                this.slice(bits, pos).map(Value::Bits)
            }
            ExprKind::String(text) => {
                fits(text.len(), pos)?;
                Ok(Value::String(text))
            }
            ExprKind::Name(name) => match this.local_value(name, env, pos)? {
                Some(value) => Ok(value),
                None => this.global(name, env, pos),
            },
            ExprKind::List(items) => {
                let items = this.eval_all(items, env)?;
                this.list(items, pos)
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
            ExprKind::Paste(parts) => {
                let first = this.eval(&parts[0], env)?;
                this.paste(first, &parts[1..], env, pos)
            }
        })
    }

    pub fn eval_all(&mut self, exprs: &'a [Expr<'a>], env: Env<'a>) -> Result<Vec<Value<'a>>> {
        self.each(exprs, |this, expr| this.eval(expr, env))
    }

    /// Evaluates `expr` and returns its elements. If the value is not a list, the error is reported
    /// at `pos`.
    pub fn eval_list(
        &mut self,
        expr: &'a Expr<'a>,
        env: Env<'a>,
        pos: Pos,
    ) -> Result<&'a [Value<'a>]> {
        let list = self.eval(expr, env)?;
        self.items(list, pos)
    }

    /// Evaluates the name of a `def`, or the right operand of a string paste. In these places, an
    /// identifier that is not a local name stands for its own spelling: `"sm_" # a` is `"sm_a"`
    /// even if there is a global called `a`.
    pub fn eval_as_name(&mut self, expr: &'a Expr<'a>, env: Env<'a>) -> Result<Value<'a>> {
        let pos = expr.span.start;
        match expr.kind {
            ExprKind::Name(name) => {
                let local = self.local_value(name, env, pos)?;
                Ok(local.unwrap_or(Value::String(self.text(name))))
            }
            ExprKind::Paste(parts) => {
                let first = self.eval_as_name(&parts[0], env)?;
                self.paste(first, &parts[1..], env, pos)
            }
            _ => self.eval(expr, env),
        }
    }

    /// Evaluates `first # rest[0] # rest[1] ...`. If `first` is a list, this concatenates lists.
    /// Otherwise it converts each part to a string and concatenates those.
    fn paste(
        &mut self,
        first: Value<'a>,
        rest: &'a [Expr<'a>],
        env: Env<'a>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        self.budget.steps(1 + rest.len(), pos)?;
        if let Value::List(first) = first {
            let mut lists = vec![first];
            for part in rest {
                lists.push(self.eval_list(part, env, part.span.start)?);
            }
            return self.list(lists.into_iter().flatten().copied(), pos);
        }
        let mut texts = vec![self.stringify(first, pos)?];
        for part in rest {
            let value = self.eval_as_name(part, env)?;
            texts.push(self.stringify(value, part.span.start)?);
        }
        self.concat(texts, pos).map(Value::String)
    }

    fn dag_literal(
        &mut self,
        written: &'a [Labelled<'a>],
        env: Env<'a>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        let mut nodes = Vec::new();
        for node in written {
            let value = self.eval(&node.value, env)?;
            let label = node.label.map(|label| self.text(label));
            nodes.push(Node { value, label });
        }
        self.dag(nodes, pos)
    }

    /// Expands ranges such as `1...3, 7` into their values, for a `foreach` or for the indexes of a
    /// slice. A range may count down, as in `3...1`. An entry that is a list contributes its
    /// elements.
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
                _ => all.extend(self.count_from(first, range, env, pos)?),
            }
            fits(all.len(), pos)?;
        }
        self.slice(all, pos)
    }

    /// Returns the integers of `range`, including both ends. `first` is the start of the range,
    /// which the caller has already evaluated.
    fn count_from(
        &mut self,
        first: Value<'a>,
        range: &'a Range<'a>,
        env: Env<'a>,
        pos: Pos,
    ) -> Result<impl Iterator<Item = Value<'a>> + use<'a>> {
        let last = match range.last {
            Some(last) => self.eval(last, env)?,
            None => first,
        };
        let first = self.int(first, pos)?;
        let last = self.int(last, pos)?;
        if first < 0 || last < 0 {
            return unresolved(range.first.span.start, "a range or index cannot be negative");
        }
        let distance = (last - first).abs();
        let step = (last - first).signum();
        fits(usize::try_from(distance).unwrap_or(usize::MAX), pos)?;
        Ok((0..=distance).map(move |count| Value::Int(first + count * step)))
    }

    /// Expands `ranges` into indexes, and checks that each is less than `size`.
    fn indexes(
        &mut self,
        ranges: &'a [Range<'a>],
        size: usize,
        env: Env<'a>,
        pos: Pos,
    ) -> Result<Vec<usize>> {
        let indexes = self.ranges(ranges, env, pos)?;
        self.each(indexes, |this, index| {
            let index = this.int(*index, pos)?;
            match usize::try_from(index) {
                Ok(index) if index < size => Ok(index),
                _ => unresolved(pos, format!("index {index} is out of range: the size is {size}")),
            }
        })
    }

    fn list_slice(
        &mut self,
        selection: &'a Selection<'a>,
        env: Env<'a>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        let items = self.eval_list(&selection.of, env, pos)?;
        let indexes = self.indexes(selection.ranges, items.len(), env, pos)?;
        // `list[1]` is a single element, whereas `list[1...1]`, `list[1,]` and `list[[1]]` are
        // lists.
        if let [Range { first, last: None }] = selection.ranges
            && let [index] = indexes[..]
            && !selection.trailing_comma
            && !matches!(self.eval(first, env)?, Value::List(_))
        {
            return Ok(items[index]);
        }
        self.list(indexes.iter().map(|index| items[*index]), pos)
    }

    fn bits(&mut self, value: Value<'a>, width: usize, pos: Pos) -> Result<&'a [Option<bool>]> {
        match self.coerce(value, Type::Bits(width), pos)? {
            Value::Bits(bits) => Ok(bits),
            other => self.mismatch("bits", other, pos),
        }
    }

    /// Converts `value` to bits. A value of a `bits` type keeps its width, and any other value is
    /// converted to `width` bits.
    fn as_bits(&mut self, value: Value<'a>, width: usize, pos: Pos) -> Result<&'a [Option<bool>]> {
        match value {
            Value::Bits(bits) => Ok(bits),
            other => self.bits(other, width, pos),
        }
    }

    fn bits_literal(&mut self, parts: &'a [Expr<'a>], env: Env<'a>, pos: Pos) -> Result<Value<'a>> {
        let parts = self.each(parts, |this, part| {
            let value = this.eval(part, env)?;
            this.as_bits(value, 1, part.span.start)
        })?;
        self.slice(parts.into_iter().rev().flatten().copied(), pos).map(Value::Bits)
    }

    fn bit_range(
        &mut self,
        selection: &'a Selection<'a>,
        env: Env<'a>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        let whole = match (selection.of.kind, env.owner) {
            // The other bits of the field may depend on the selected ones, so leave them unevaluated.
            (ExprKind::Name(name), Some(owner))
                if matches!(self.local(name, env, pos)?, Some(Binding::Fields { .. })) =>
            {
                self.refuse_captured_field(owner, name, pos)?;
                let needed = self.ranges(selection.ranges, env, pos)?;
                self.partial_field(owner, name, Some(needed), pos)?
            }
            _ => self.eval(&selection.of, env)?,
        };
        let bits = self.as_bits(whole, 64, pos)?;
        let indexes = self.indexes(selection.ranges, bits.len(), env, pos)?;
        self.slice(indexes.iter().rev().map(|index| bits[*index]), pos).map(Value::Bits)
    }

    /// Implements `let Field{ranges} = new`: returns the field's bits `old`, with those that
    /// `ranges` selects replaced by `new`.
    pub fn replace_bits(
        &mut self,
        old: &'a [Option<bool>],
        ranges: &'a [Range<'a>],
        new: Value<'a>,
        env: Env<'a>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        let indexes = self.indexes(ranges, old.len(), env, pos)?;
        let new = self.bits(new, indexes.len(), pos)?;
        let mut bits = old.to_vec();
        for (index, bit) in indexes.iter().rev().zip(new) {
            bits[*index] = *bit;
        }
        self.slice(bits, pos).map(Value::Bits)
    }
}
