//! The parser's foundation: a token stream as an input type for nom, the error type, and parsers
//! for single tokens and comma-separated lists.

use std::cell::{Cell, RefCell};
use std::iter::{Copied, Enumerate};
use std::slice::Iter;

use bumpalo::Bump;
use nom::error::{ErrorKind, ParseError};
use nom::{IResult, Needed, Parser};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::llvm::tablegen::ast::{Span, Use};
use crate::llvm::tablegen::lex::{Kind, Pos, Stream, Token};
use crate::llvm::tablegen::limits;
use crate::llvm::tablegen::symbol::Symbol;

pub struct Context<'s, 'a> {
    pub arena: &'a Bump,
    pub stream: &'s Stream<'a>,
    pub tokens: &'s [Token],
    pub notes: &'s Notes,
    /// A temporary arena for the trees of top-level statements that are checked and then discarded.
    /// If it is `None`, every tree is kept in `arena`.
    pub scratch: Option<&'s RefCell<Bump>>,
}

impl<'s, 'a> Context<'s, 'a> {
    pub fn new(arena: &'a Bump, stream: &'s Stream<'a>, notes: &'s Notes) -> Self {
        Context { arena, stream, tokens: &stream.tokens, notes, scratch: None }
    }
}

/// The mutable state of the parser: its current nesting, and the facts that it collects for
/// `Program`.
#[derive(Default)]
pub struct Notes {
    /// The current nesting depth of statements and values, which [`nested`] checks against the
    /// limit.
    pub depth: Cell<u32>,
    /// The first token of the innermost statement that is being parsed.
    pub statement: Cell<Pos>,
    pub uses: RefCell<Vec<Use>>,
    pub local_names: RefCell<FxHashSet<Symbol>>,
}

#[derive(Clone, Copy)]
pub struct Input<'s, 'a> {
    pub context: &'s Context<'s, 'a>,
    pub pos: Pos,
    end: Pos,
}

/// What the parser expected where it found a syntax error.
#[derive(Clone, Copy, Debug)]
pub enum Expected {
    Mark(u8),
    CommaOr(u8),
    Word(Symbol),
    Some(&'static str),
    LessNesting,
}

#[derive(Debug)]
pub struct Error {
    pub pos: Pos,
    pub expected: Expected,
}

pub type Parsed<'s, 'a, T> = IResult<Input<'s, 'a>, T, Error>;

impl<'s, 'a> Input<'s, 'a> {
    pub fn new(context: &'s Context<'s, 'a>, pos: Pos) -> Self {
        Input { context, pos, end: context.tokens.len() as Pos }
    }

    /// Returns the next token without consuming it. There always is one, because no parser consumes
    /// the final `Kind::End`.
    pub fn peek(self) -> Token {
        self.context.tokens[self.pos as usize]
    }

    pub fn at(self, mark: u8) -> bool {
        self.peek().kind == Kind::Mark(mark)
    }

    pub fn word(self) -> Option<Symbol> {
        let token = self.peek();
        if token.kind == Kind::Word { Some(token.symbol()) } else { None }
    }

    pub fn spelling(self) -> &'a str {
        self.context.stream.spelling(self.peek())
    }

    pub fn next(self) -> Self {
        Input { pos: self.pos + 1, ..self }
    }

    pub fn span_to(self, rest: Self) -> Span {
        Span { start: self.pos, end: rest.pos }
    }

    pub fn alloc<T>(self, node: T) -> &'a T {
        self.context.arena.alloc(node)
    }

    pub fn slice<T: Copy>(self, nodes: &[T]) -> &'a [T] {
        self.context.arena.alloc_slice_copy(nodes)
    }

    /// Allocates a slice that holds `first` followed by `later`.
    pub fn slice_after<T: Copy>(self, first: T, later: &[T]) -> &'a [T] {
        let node = |index: usize| if index == 0 { first } else { later[index - 1] };
        self.context.arena.alloc_slice_fill_with(1 + later.len(), node)
    }

    /// Records that `name` is declared as a parameter, field or local variable.
    pub fn declare_local(self, name: Symbol) {
        self.context.notes.local_names.borrow_mut().insert(name);
    }

    pub fn expected<T>(self, expected: Expected) -> Parsed<'s, 'a, T> {
        Err(nom::Err::Error(Error { pos: self.pos, expected }))
    }

    fn tokens(self) -> &'s [Token] {
        &self.context.tokens[self.pos as usize..self.end as usize]
    }
}

impl<'s> nom::Input for Input<'s, '_> {
    type Item = Token;
    type Iter = Copied<Iter<'s, Token>>;
    type IterIndices = Enumerate<Self::Iter>;

    fn input_len(&self) -> usize {
        (self.end - self.pos) as usize
    }

    fn take(&self, index: usize) -> Self {
        Input { end: self.pos + index as Pos, ..*self }
    }

    fn take_from(&self, index: usize) -> Self {
        Input { pos: self.pos + index as Pos, ..*self }
    }

    fn take_split(&self, index: usize) -> (Self, Self) {
        (self.take_from(index), self.take(index))
    }

    fn position<P: Fn(Token) -> bool>(&self, predicate: P) -> Option<usize> {
        self.iter_elements().position(predicate)
    }

    fn iter_elements(&self) -> Self::Iter {
        self.tokens().iter().copied()
    }

    fn iter_indices(&self) -> Self::IterIndices {
        self.iter_elements().enumerate()
    }

    fn slice_index(&self, count: usize) -> Result<usize, Needed> {
        if count <= self.input_len() { Ok(count) } else { Err(Needed::Unknown) }
    }
}

impl ParseError<Input<'_, '_>> for Error {
    fn from_error_kind(input: Input<'_, '_>, _: ErrorKind) -> Self {
        Error { pos: input.pos, expected: Expected::Some("something else") }
    }

    fn append(_: Input<'_, '_>, _: ErrorKind, other: Self) -> Self {
        other
    }
}

pub fn mark<'s, 'a: 's>(mark: u8) -> impl Fn(Input<'s, 'a>) -> Parsed<'s, 'a, ()> {
    move |input| {
        if input.at(mark) { Ok((input.next(), ())) } else { input.expected(Expected::Mark(mark)) }
    }
}

pub fn keyword<'s, 'a: 's>(word: Symbol) -> impl Fn(Input<'s, 'a>) -> Parsed<'s, 'a, ()> {
    move |input| match input.word() {
        Some(found) if found == word => Ok((input.next(), ())),
        _ => input.expected(Expected::Word(word)),
    }
}

pub fn name<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Symbol> {
    match input.word() {
        Some(word) if !word.is_reserved() => Ok((input.next(), word)),
        _ => input.expected(Expected::Some("a name")),
    }
}

/// Parses a comma-separated list of items, and the closing bracket `close`. The list may be empty.
/// A trailing comma is allowed before `]` and `)`.
pub fn until<'s, 'a: 's, T: Copy + 'a>(
    close: u8,
    mut item: impl Parser<Input<'s, 'a>, Output = T, Error = Error>,
) -> impl FnMut(Input<'s, 'a>) -> Parsed<'s, 'a, &'a [T]> {
    let allows_trailing_comma = matches!(close, b']' | b')');
    move |mut input| {
        let mut items = SmallVec::<[T; 8]>::new();
        loop {
            if input.at(close) && (items.is_empty() || allows_trailing_comma) {
                break;
            }
            let (rest, found) = item.parse(input)?;
            items.push(found);
            input = rest;
            if input.at(close) {
                break;
            }
            if !input.at(b',') {
                return input.expected(Expected::CommaOr(close));
            }
            input = input.next();
        }
        Ok((input.next(), input.slice(&items)))
    }
}

/// Runs a recursive `parser` one nesting level deeper. It fails at `limits::NESTING`, so that
/// deeply nested input cannot overflow the stack.
pub fn nested<'s, 'a, T>(
    input: Input<'s, 'a>,
    parser: impl FnOnce(Input<'s, 'a>) -> Parsed<'s, 'a, T>,
) -> Parsed<'s, 'a, T> {
    let depth = &input.context.notes.depth;
    if depth.get() >= limits::NESTING {
        return input.expected(Expected::LessNesting);
    }
    while_set(depth, depth.get() + 1, || parser(input))
}

/// Sets `cell` to `value` while `work` runs, and then restores the old value.
pub fn while_set<V: Copy, T>(cell: &Cell<V>, value: V, work: impl FnOnce() -> T) -> T {
    let outer = cell.replace(value);
    let result = work();
    cell.set(outer);
    result
}
