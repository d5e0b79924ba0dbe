//! The bang operators that are plain functions of ints, strings and lists.

use std::cmp::Ordering;

use regex_lite::{Regex, RegexBuilder};
use rustc_hash::FxHashSet;

use super::value::Value;
use super::{Evaluator, Result, invalid, unresolved};
use crate::tablegen::lex::Pos;

impl<'a> Evaluator<'a> {
    /// `None` if the operands are not of the kinds that it takes.
    pub fn function(
        &mut self,
        name: &str,
        values: &[Value<'a>],
        pos: Pos,
    ) -> Result<Option<Value<'a>>> {
        let size = |value: &Value<'a>| match value {
            Value::String(text) => Some(text.len()),
            Value::List(items) => Some(items.len()),
            Value::Dag(nodes) => Some(nodes.len() - 1),
            _ => None,
        };
        Ok(match (name, values) {
            ("initialized", [value]) => Some((*value != Value::Unset).into()),
            ("size", [value]) => size(value).map(|size| Value::Int(size as i64)),
            ("empty", [value]) => size(value).map(|size| (size == 0).into()),
            ("head" | "tail", [Value::List([])]) => {
                return unresolved(pos, format!("`!{name}` of an empty list"));
            }
            ("head", [Value::List([head, ..])]) => Some(*head),
            ("tail", [Value::List([_, tail @ ..])]) => Some(Value::List(tail)),
            ("subst", &[Value::Record(from), to @ Value::Record(_), Value::Record(of)]) => {
                Some(if of == from { to } else { Value::Record(of) })
            }
            ("repr", &[value]) => Some(Value::String(self.repr(value, pos)?)),
            _ => {
                // Each of the rest may walk over all of its operands.
                self.budget.steps(values.iter().filter_map(size).sum::<usize>() / 16, pos)?;
                let families = [
                    Self::comparison,
                    Self::arithmetic,
                    Self::on_strings,
                    Self::on_lists,
                    Self::on_dags,
                ];
                let mut results = families
                    .iter()
                    .filter_map(|family| family(self, name, values, pos).transpose());
                results.next().transpose()?
            }
        })
    }

    fn comparison(
        &mut self,
        name: &str,
        values: &[Value<'a>],
        _: Pos,
    ) -> Result<Option<Value<'a>>> {
        let test = match name {
            "eq" => Ordering::is_eq,
            "ne" => Ordering::is_ne,
            "lt" => Ordering::is_lt,
            "le" => Ordering::is_le,
            "gt" => Ordering::is_gt,
            "ge" => Ordering::is_ge,
            _ => return Ok(None),
        };
        let order = match values {
            [Value::String(a), Value::String(b)] => Some(a.cmp(b)),
            [Value::Record(a), Value::Record(b)] if matches!(name, "eq" | "ne") => {
                Some(a.0.cmp(&b.0))
            }
            [a, b] => a.as_int().zip(b.as_int()).map(|(a, b)| a.cmp(&b)),
            _ => None,
        };
        Ok(order.map(|order| test(order).into()))
    }

    fn arithmetic(
        &mut self,
        name: &str,
        values: &[Value<'a>],
        pos: Pos,
    ) -> Result<Option<Value<'a>>> {
        let Some(numbers) = values.iter().map(|value| value.as_int()).collect::<Option<Vec<i64>>>()
        else {
            return Ok(None);
        };
        let shift = |by: i64| u32::try_from(by).unwrap_or(u32::MAX);
        let step: &dyn Fn(i64, i64) -> Option<i64> = match (name, &numbers[..]) {
            ("not", [number]) => return Ok(Some((*number == 0).into())),
            ("logtwo", [number]) => {
                return match number.checked_ilog2() {
                    Some(log) => Ok(Some(Value::Int(log.into()))),
                    None => {
                        unresolved(pos, format!("`!logtwo` of {number}, which is not positive"))
                    }
                };
            }
            ("div", [_, 0]) => return unresolved(pos, "division by zero"),
            ("add", [_, _, ..]) => &i64::checked_add,
            ("mul", [_, _, ..]) => &i64::checked_mul,
            ("xor", [_, _, ..]) => &|a, b| Some(a ^ b),
            ("sub", [_, _]) => &i64::checked_sub,
            ("div", [_, _]) => &i64::checked_div,
            ("shl", [_, _]) => &|a, by| a.checked_shl(shift(by)),
            ("sra", [_, _]) => &|a, by| a.checked_shr(shift(by)),
            ("srl", [_, _]) => {
                &|a, by| a.cast_unsigned().checked_shr(shift(by)).map(u64::cast_signed)
            }
            _ => return Ok(None),
        };
        match numbers[1..].iter().try_fold(numbers[0], |a, b| step(a, *b)) {
            Some(result) => Ok(Some(Value::Int(result))),
            None => unresolved(pos, format!("`!{name}` overflows 64 bits")),
        }
    }

    fn on_strings(
        &mut self,
        name: &str,
        values: &[Value<'a>],
        pos: Pos,
    ) -> Result<Option<Value<'a>>> {
        use Value::{Int, String as Str};
        let [Str(text), rest @ ..] = values else { return Ok(None) };
        let from =
            |start: i64| match usize::try_from(start).ok().and_then(|start| text.get(start..)) {
                Some(tail) => Ok(tail),
                None => unresolved(
                    pos,
                    format!("`!{name}` cannot start at byte {start} of a string of {}", text.len()),
                ),
            };
        let find = |part: &str, start: i64| {
            Ok(Some(Int(from(start)?.find(part).map_or(-1, |at| at as i64 + start))))
        };
        let result = match (name, rest) {
            ("tolower", []) => self.concat([&*text.to_ascii_lowercase()], pos)?,
            ("toupper", []) => self.concat([&*text.to_ascii_uppercase()], pos)?,
            ("strconcat", [_, ..]) => {
                let parts = values
                    .iter()
                    .map(|part| self.string(*part, pos))
                    .collect::<Result<Vec<_>>>()?;
                self.concat(parts, pos)?
            }
            ("subst", [Str(_), Str(_)]) if text.is_empty() => {
                return unresolved(pos, "`!subst` of an empty string never ends");
            }
            ("subst", [Str(to), Str(within)]) => {
                self.concat(within.split(text).flat_map(|part| [*to, part]).skip(1), pos)?
            }
            ("substr", [Int(start)]) => from(*start)?,
            ("substr", [Int(start), Int(length)]) => {
                let tail = from(*start)?;
                match usize::try_from(*length)
                    .ok()
                    .and_then(|length| tail.get(..length.min(tail.len())))
                {
                    Some(part) => part,
                    None => {
                        return unresolved(
                            pos,
                            format!("`!substr` cannot take {length} bytes here"),
                        );
                    }
                }
            }
            ("find", [Str(part)]) => return find(part, 0),
            ("find", [Str(part), Int(start)]) => return find(part, *start),
            ("match", [Str(pattern)]) => {
                self.budget.steps(text.len(), pos)?;
                return Ok(Some(self.regex(pattern, pos)?.is_match(text).into()));
            }
            _ => return Ok(None),
        };
        Ok(Some(Str(result)))
    }

    fn on_lists(
        &mut self,
        name: &str,
        values: &[Value<'a>],
        pos: Pos,
    ) -> Result<Option<Value<'a>>> {
        use Value::{Int, List};
        let count = |start: i64, end: i64, step: i64| {
            let numbers = std::iter::successors(Some(start), move |n| n.checked_add(step));
            numbers.take_while(move |n| if step > 0 { *n < end } else { *n > end }).map(Int)
        };
        let result = match (name, values) {
            ("range", &[List(items)]) => self.list(count(0, items.len() as i64, 1), pos),
            ("range", &[Int(end)]) => self.list(count(0, end, 1), pos),
            ("range", &[Int(start), Int(end)]) => self.list(count(start, end, 1), pos),
            ("range", &[Int(_), Int(_), Int(0)]) => {
                unresolved(pos, "the step of `!range` cannot be 0")
            }
            ("range", &[Int(start), Int(end), Int(step)]) => {
                self.list(count(start, end, step), pos)
            }
            ("listsplat", &[item, Int(times @ 0..)]) => self.list((0..times).map(|_| item), pos),
            ("listconcat", [_, _, ..]) => self.flatten(values, pos),
            ("listflatten", &[List(lists @ [List(_), ..])]) => self.flatten(lists, pos),
            ("listflatten", &[flat @ List(_)]) => Ok(flat),
            ("listremove", &[List(items), List(unwanted)]) => {
                self.weigh(List(items), pos).and_then(|()| self.weigh(List(unwanted), pos))?;
                // Only what `!eq` can compare is ever removed.
                let key = |item: &Value<'a>| match item {
                    Value::String(_) | Value::Record(_) => Some(*item),
                    _ => item.as_int().map(Int),
                };
                let unwanted: FxHashSet<Value<'a>> = unwanted.iter().filter_map(key).collect();
                self.list(
                    items
                        .iter()
                        .filter(|item| key(item).is_none_or(|key| !unwanted.contains(&key)))
                        .copied(),
                    pos,
                )
            }
            ("interleave", &[List(items), Value::String(separator)]) => {
                self.budget.steps(items.len(), pos)?;
                let parts = items
                    .iter()
                    .map(|item| self.stringify(*item, pos))
                    .collect::<Result<Vec<_>>>()?;
                self.concat(parts.into_iter().flat_map(|part| [separator, part]).skip(1), pos)
                    .map(Value::String)
            }
            _ => return Ok(None),
        };
        result.map(Some)
    }

    fn flatten(&mut self, lists: &[Value<'a>], pos: Pos) -> Result<Value<'a>> {
        let lists = lists.iter().map(|list| self.items(*list, pos)).collect::<Result<Vec<_>>>()?;
        self.list(lists.into_iter().flatten().copied(), pos)
    }

    pub fn regex(&mut self, pattern: &str, pos: Pos) -> Result<Regex> {
        // LLVM reads POSIX patterns, where `\d` is a `d` and `(?` is an error.
        let letter_escape = pattern
            .split("\\\\")
            .flat_map(|part| part.split('\\').skip(1))
            .any(|after| after.starts_with(|c: char| c.is_alphanumeric() || c == '<' || c == '>'));
        // In a POSIX bracket, a backslash stands for itself.
        let in_bracket = pattern.split('[').skip(1).any(|part| {
            part.split(']').next().is_some_and(|inside| inside.contains('\\'))
                && part.contains(']')
                && !part.contains("\\]")
        });
        if letter_escape || in_bracket || pattern.contains("(?") {
            return invalid(pos, "this pattern uses an escape or group that POSIX does not define");
        }
        self.budget.steps(64 + pattern.len(), pos)?;
        let regex =
            RegexBuilder::new(pattern).dot_matches_new_line(true).size_limit(1 << 16).build();
        regex.or_else(|error| invalid(pos, format!("bad pattern: {error}")))
    }

    fn repr(&mut self, value: Value<'a>, pos: Pos) -> Result<&'a str> {
        let joined = |this: &mut Self,
                      open: &str,
                      items: &mut dyn Iterator<Item = Value<'a>>,
                      close: &str| {
            let parts = items.map(|item| match item {
                Value::Record(id) => Ok(this.record(id).name),
                _ => this.descend(pos, |this| this.repr(item, pos)),
            });
            let parts = parts.collect::<Result<Vec<_>>>()?;
            let inside = parts.into_iter().flat_map(|part| [", ", part]).skip(1);
            this.concat([open].into_iter().chain(inside).chain([close]), pos)
        };
        match value {
            Value::Unset => Ok("?"),
            Value::Int(_) => self.stringify(value, pos),
            Value::String(text) => self.concat(["\"", text, "\""], pos),
            Value::List(items) => joined(self, "[", &mut items.iter().copied(), "]"),
            Value::Bits(bits) => joined(
                self,
                "{ ",
                &mut bits.iter().rev().map(|bit| bit.map_or(Value::Unset, Value::from)),
                " }",
            ),
            Value::Dag(_) | Value::Record(_) => {
                unresolved(pos, "`!repr` of a record or dag is not supported")
            }
        }
    }
}
