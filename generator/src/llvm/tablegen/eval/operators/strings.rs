//! The operators on strings.

use itertools::Itertools;
use regex_lite::{Regex, RegexBuilder};

use super::Applied;
use crate::llvm::tablegen::eval::value::Value;
use crate::llvm::tablegen::eval::{Evaluator, Result, invalid, unresolved};
use crate::llvm::tablegen::lex::Pos;
use crate::llvm::tablegen::operator::Operator;

impl<'a> Evaluator<'a> {
    pub fn on_strings(
        &mut self,
        operator: Operator,
        values: &[Value<'a>],
        pos: Pos,
    ) -> Applied<'a> {
        use Value::{Int, Record, String as Str};
        let result = match (operator, values) {
            (Operator::ToLower, [Str(text)]) => {
                Str(self.concat([&*text.to_ascii_lowercase()], pos)?)
            }
            (Operator::ToUpper, [Str(text)]) => {
                Str(self.concat([&*text.to_ascii_uppercase()], pos)?)
            }
            (Operator::StrConcat, [Str(_), _, ..]) => {
                let parts = self.each(values, |this, part| this.string(*part, pos))?;
                Str(self.concat(parts, pos)?)
            }
            (Operator::Subst, &[Record(from), Record(to), Record(of)]) => {
                Record(if of == from { to } else { of })
            }
            (Operator::Subst, [Str(""), Str(_), Str(_)]) => {
                return unresolved(pos, "`!subst` of an empty string never ends");
            }
            (Operator::Subst, &[Str(from), Str(to), Str(within)]) => {
                Str(self.concat(Itertools::intersperse(within.split(from), to), pos)?)
            }
            (Operator::Substr, &[Str(text), Int(start)]) => Str(tail(operator, text, start, pos)?),
            (Operator::Substr, &[Str(text), Int(start), Int(length)]) => {
                Str(head(tail(operator, text, start, pos)?, length, pos)?)
            }
            (Operator::Find, &[Str(text), Str(part)]) => Int(find(text, part, 0, pos)?),
            (Operator::Find, &[Str(text), Str(part), Int(start)]) => {
                Int(find(text, part, start, pos)?)
            }
            (Operator::Match, [Str(text), Str(pattern)]) => {
                self.budget.steps(text.len(), pos)?;
                Value::from(self.regex(pattern, pos)?.is_match(text))
            }
            _ => return Ok(None),
        };
        Ok(Some(result))
    }

    /// Compiles the pattern of `!match` or `!instances`. llvm-tblgen uses POSIX regular expressions
    /// and we use `regex_lite`, so a pattern that the two would read differently is an error.
    pub fn regex(&mut self, pattern: &str, pos: Pos) -> Result<Regex> {
        if escapes_a_letter(pattern) || escapes_in_a_bracket(pattern) || pattern.contains("(?") {
            return invalid(pos, "this pattern uses an escape or group that POSIX does not define");
        }
        self.budget.steps(64 + pattern.len(), pos)?;
        match RegexBuilder::new(pattern).dot_matches_new_line(true).size_limit(1 << 16).build() {
            Ok(regex) => Ok(regex),
            Err(error) => invalid(pos, format!("bad pattern: {error}")),
        }
    }
}

/// Returns `text` from the byte offset `start` to its end. If `start` is out of range, the error
/// names `operator`.
fn tail(operator: Operator, text: &str, start: i64, pos: Pos) -> Result<&str> {
    if let Ok(start) = usize::try_from(start)
        && let Some(tail) = text.get(start..)
    {
        return Ok(tail);
    }
    let length = text.len();
    unresolved(pos, format!("`{operator}` cannot start at byte {start} of a string of {length}"))
}

/// Returns the first `length` bytes of `text`, or all of it if it is shorter.
fn head(text: &str, length: i64, pos: Pos) -> Result<&str> {
    if let Ok(length) = usize::try_from(length)
        && let Some(head) = text.get(..length.min(text.len()))
    {
        return Ok(head);
    }
    unresolved(pos, format!("`!substr` cannot take {length} bytes here"))
}

fn find(text: &str, part: &str, start: i64, pos: Pos) -> Result<i64> {
    match tail(Operator::Find, text, start, pos)?.find(part) {
        Some(offset) => Ok(start + offset as i64),
        None => Ok(-1),
    }
}

/// Whether `pattern` has an escape such as `\d`. `regex_lite` reads that as a class of characters,
/// but in POSIX it is a plain `d`.
fn escapes_a_letter(pattern: &str) -> bool {
    let is_special = |c: char| c.is_alphanumeric() || c == '<' || c == '>';
    let mut escaped = pattern.split("\\\\").flat_map(|part| part.split('\\').skip(1));
    escaped.any(|after| after.starts_with(is_special))
}

/// Whether `pattern` has a backslash inside `[...]`. `regex_lite` reads that as an escape, but in
/// POSIX it is a literal backslash.
fn escapes_in_a_bracket(pattern: &str) -> bool {
    pattern.split('[').skip(1).any(|part| match part.split_once(']') {
        Some((inside, _)) => inside.contains('\\') && !part.contains("\\]"),
        None => false,
    })
}
