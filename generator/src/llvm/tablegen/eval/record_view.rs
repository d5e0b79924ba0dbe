//! The interface through which the reader's caller gets the name, place and fields of a record.

use std::fmt::Display;
use std::str::FromStr;

use super::record::{RecordId, UNNUMBERED};
use super::value::Value;
use super::{Evaluator, Result, invalid};
use crate::llvm::tablegen::lex::Pos;
use crate::support::diagnostic::Place;

/// A record that is passed to the reader's caller. Its fields are evaluated as they are read.
pub struct Record<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    id: RecordId,
    /// The class that the caller asked for, and below it the position of the record of that class.
    /// Errors are reported at that record, even when this view is of another record in one of its
    /// lists.
    asked_class: &'static str,
    asked_pos: Pos,
}

impl<'e, 'a> Record<'e, 'a> {
    pub(super) fn new(evaluator: &'e mut Evaluator<'a>, id: RecordId, class: &'static str) -> Self {
        let asked_pos = evaluator.records[id].pos;
        Record { evaluator, id, asked_class: class, asked_pos }
    }

    /// The name of the record, or `None` if it is anonymous.
    pub fn name(&self) -> Option<&str> {
        let name = self.evaluator.records[self.id].name;
        if name.contains(UNNUMBERED) { None } else { Some(name) }
    }

    pub fn place(&self) -> Place {
        self.evaluator.stream.place(self.evaluator.records[self.id].pos)
    }

    /// Returns an error with `message`, located at the record that the caller asked for.
    pub fn refuse<T>(&self, message: impl Into<String>) -> Result<T> {
        invalid(self.asked_pos, message)
    }

    pub fn has(&mut self, field: &'static str) -> Result<bool> {
        let field = self.evaluator.stream.symbols.intern(field);
        Ok(self.evaluator.assignments(self.id)?.iter().any(|assignment| assignment.declares(field)))
    }

    pub fn string(&mut self, field: &'static str) -> Result<String> {
        let value = self.value(field)?;
        let Value::String(text) = value else {
            let found = self.evaluator.describe(value);
            return self.refuse(format!("`{field}` must be a string, but is {found}"));
        };
        if text.contains(UNNUMBERED) {
            return self.refuse(format!(
                "`{field}` holds the name of an anonymous record, \
                 whose number depends on every record before it; name the def"
            ));
        }
        self.evaluator.budget.spend(size_of::<String>() + text.len(), self.asked_pos)?;
        Ok(text.to_owned())
    }

    /// Reads the string field `field` and parses it as a `T`.
    pub fn parse<T: FromStr<Err: Display>>(&mut self, field: &'static str) -> Result<T> {
        match self.string(field)?.parse() {
            Ok(parsed) => Ok(parsed),
            Err(error) => self.refuse(T::Err::to_string(&error)),
        }
    }

    /// Reads `field`, which must be a list of records, and converts each record with `read`.
    pub fn list<T>(
        &mut self,
        field: &'static str,
        read: impl Fn(&mut Record<'_, '_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let class = self.asked_class;
        let Value::List(items) = self.value(field)? else {
            return self.refuse(format!("`{field}` of this {class} is not set to a list"));
        };
        let mut list = Vec::new();
        for &item in items {
            let Value::Record(id) = item else {
                let found = self.evaluator.describe(item);
                return self.refuse(format!("`{field}` of this {class} holds {found}"));
            };
            list.push(read(&mut Record { evaluator: self.evaluator, id, ..*self })?);
        }
        Ok(list)
    }

    /// Reads the integer field `field`. Returns `None` if it is unset or is not an integer.
    pub fn integer(&mut self, field: &'static str) -> Result<Option<i64>> {
        Ok(self.value(field)?.as_int())
    }

    /// Reads `field`, which must be a list of integers.
    pub fn integers(&mut self, field: &'static str) -> Result<Vec<i64>> {
        if let Value::List(items) = self.value(field)?
            && let Some(integers) = items.iter().map(|item| item.as_int()).collect()
        {
            return Ok(integers);
        }
        self.refuse(format!("`{field}` must be a list of integers"))
    }

    fn value(&mut self, field: &'static str) -> Result<Value<'a>> {
        let field = self.evaluator.stream.symbols.intern(field);
        self.evaluator.field(self.id, field, self.asked_pos)
    }
}
