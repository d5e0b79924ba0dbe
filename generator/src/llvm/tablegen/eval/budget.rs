//! Enforces the limits on evaluation steps, recursion depth, memory and the size of a value. Every
//! new value is allocated through this module, so that its memory is counted.

use super::value::{Node, Value};
use super::{Cause, Evaluator, Result, fault};
use crate::llvm::tablegen::lex::Pos;
use crate::llvm::tablegen::limits;

#[derive(Default)]
pub struct Budget {
    steps: usize,
    bytes: usize,
    depth: u32,
}

fn over_limit<T>(pos: Pos, message: String) -> Result<T> {
    fault(Cause::Limit, pos, message)
}

impl Budget {
    /// Adds `count` to the number of evaluation steps, and fails once that exceeds the limit. A
    /// step is about the work of one operator, so code that merely scans a list counts one step for
    /// several items.
    pub fn steps(&mut self, count: usize, pos: Pos) -> Result<()> {
        self.steps += count;
        if self.steps > limits::STEPS {
            let limit = limits::STEPS;
            return over_limit(pos, format!("evaluation is over the limit of {limit} steps"));
        }
        Ok(())
    }

    /// Adds `bytes` to the memory in use, and fails once that exceeds the limit.
    pub fn spend(&mut self, bytes: usize, pos: Pos) -> Result<()> {
        self.bytes += bytes;
        if self.bytes > limits::MEMORY {
            let limit = limits::MEMORY >> 20;
            return over_limit(
                pos,
                format!("values and records are over the limit of {limit} MiB"),
            );
        }
        Ok(())
    }
}

/// Fails if a string of `size` bytes, or a list of `size` elements, would exceed the limit on the
/// size of a value. Call it before building the value.
pub fn fits(size: usize, pos: Pos) -> Result<()> {
    if size > limits::VALUE_SIZE {
        let limit = limits::VALUE_SIZE;
        let message = format!("this value is over the limit of {limit} bytes or elements");
        return over_limit(pos, message);
    }
    Ok(())
}

impl<'a> Evaluator<'a> {
    /// Runs `work` one recursion level deeper, and counts one step. It fails at the depth limit.
    /// All recursion in the evaluator goes through here, so that no input can overflow the stack.
    pub fn descend<T>(&mut self, pos: Pos, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.budget.steps(1, pos)?;
        if self.budget.depth >= limits::EVALUATION_DEPTH {
            let message = format!(
                "evaluation is deeper than the limit of {}; does something instantiate itself?",
                limits::EVALUATION_DEPTH
            );
            return over_limit(pos, message);
        }
        self.budget.depth += 1;
        let result = work(self);
        self.budget.depth -= 1;
        result
    }

    pub fn alloc<T>(&mut self, value: T, pos: Pos) -> Result<&'a T> {
        self.budget.spend(size_of::<T>(), pos)?;
        Ok(self.arena.alloc(value))
    }

    /// Copies `items` into the arena. It fails as soon as there are more than the limit on the size
    /// of a value, so the iterator may be arbitrarily long.
    pub fn slice<T: Copy>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        pos: Pos,
    ) -> Result<&'a [T]> {
        let items: Vec<T> = items.into_iter().take(limits::VALUE_SIZE + 1).collect();
        fits(items.len(), pos)?;
        self.budget.spend(size_of_val(&items[..]), pos)?;
        Ok(self.arena.alloc_slice_copy(&items))
    }

    pub fn list(
        &mut self,
        items: impl IntoIterator<Item = Value<'a>>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        self.slice(items, pos).map(Value::List)
    }

    pub fn dag(
        &mut self,
        nodes: impl IntoIterator<Item = Node<'a>>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        self.slice(nodes, pos).map(Value::Dag)
    }

    pub fn concat<'p>(
        &mut self,
        parts: impl IntoIterator<Item = &'p str>,
        pos: Pos,
    ) -> Result<&'a str> {
        let mut text = String::new();
        for part in parts {
            fits(text.len() + part.len(), pos)?;
            text.push_str(part);
        }
        self.budget.spend(text.len(), pos)?;
        Ok(self.arena.alloc_str(&text))
    }
}
