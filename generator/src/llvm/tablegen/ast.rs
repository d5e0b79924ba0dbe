//! The syntax tree. It lives in an arena, so every node is `Copy` and none is dropped.

use rustc_hash::FxHashSet;

use super::lex::Pos;
use super::operator::Operator;
use super::symbol::Symbol;

/// The tokens from `start` up to, and without, `end`.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub start: Pos,
    pub end: Pos,
}

impl Span {
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }
}

pub struct Program<'a> {
    pub statements: &'a [Statement<'a>],
    /// Every use of a class or multiclass, in the order of the text. The uses tell which records a
    /// statement can make, without running it.
    pub uses: Vec<Use>,
    /// Every name that is somewhere a parameter, field or local variable.
    pub local_names: FxHashSet<Symbol>,
}

impl Program<'_> {
    pub fn uses_in(&self, span: Span) -> &[Use] {
        let first = self.uses.partition_point(|used| used.pos < span.start);
        let later = &self.uses[first..];
        let count = later.iter().take_while(|used| used.pos < span.end).count();
        &later[..count]
    }
}

/// A class or multiclass, named as a parent or instantiated in a value.
#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub pos: Pos,
    pub name: Symbol,
    pub role: Role,
    /// Where the innermost statement around the use starts.
    pub statement: Pos,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Parent,
    Inline,
    Multiclass,
    /// A later parent of a `defm`: a class or a multiclass.
    Either,
}

#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    pub span: Span,
    pub kind: StatementKind<'a>,
}

pub type Block<'a> = &'a [Statement<'a>];

#[derive(Clone, Copy, Debug)]
pub enum StatementKind<'a> {
    Class(&'a Template<'a, Item<'a>>),
    Multiclass(&'a Template<'a, Statement<'a>>),
    Def(&'a Def<'a>),
    Defm(&'a Def<'a>),
    Defvar(Symbol, &'a Expr<'a>),
    Defset(Symbol, &'a Type<'a>, Block<'a>),
    Deftype(Symbol, &'a Type<'a>),
    Foreach(Symbol, &'a [Range<'a>], Block<'a>),
    If(&'a Expr<'a>, Block<'a>, Block<'a>),
    Let {
        lets: &'a [Let<'a>],
        body: Block<'a>,
        braced: bool,
    },
    Assert(&'a Assert<'a>),
    Dump,
    /// A top-level statement whose tree was not kept. Few trees are ever needed, and to parse those
    /// again is much cheaper than to fill memory with all of them.
    Skimmed(Heading),
}

/// What the index needs to know of a skimmed statement.
#[derive(Clone, Copy, Debug)]
pub enum Heading {
    /// A class. It `is_bare` if it is only `class X;`, which may declare it ahead of its
    /// definition.
    Class {
        name: Symbol,
        is_bare: bool,
    },
    Multiclass(Symbol),
    /// A `def` whose name is one word.
    Def(Symbol),
    Other,
}

/// A class or multiclass.
#[derive(Clone, Copy, Debug)]
pub struct Template<'a, T> {
    pub name: Symbol,
    pub parameters: &'a [Declaration<'a>],
    pub parents: &'a [&'a Call<'a>],
    pub body: &'a [T],
}

/// A `def`, or a `defm`, which has no body.
#[derive(Clone, Copy, Debug)]
pub struct Def<'a> {
    pub name: Option<Expr<'a>>,
    pub parents: &'a [&'a Call<'a>],
    pub body: &'a [Item<'a>],
}

#[derive(Clone, Copy, Debug)]
pub enum Item<'a> {
    Field(Declaration<'a>),
    Let(Let<'a>),
    Defvar(Symbol, &'a Expr<'a>),
    Assert(&'a Assert<'a>),
    Dump,
}

#[derive(Clone, Copy, Debug)]
pub struct Declaration<'a> {
    pub pos: Pos,
    pub name: Symbol,
    pub ty: Type<'a>,
    pub value: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Let<'a> {
    pub pos: Pos,
    pub name: Symbol,
    pub mode: LetMode,
    /// The ranges of `let Field{ranges}`; empty when the whole field is set.
    pub bits: &'a [Range<'a>],
    pub value: &'a Expr<'a>,
}

/// What a `let` does with the value that its field had.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LetMode {
    Replace,
    Append,
    Prepend,
}

#[derive(Clone, Copy, Debug)]
pub struct Assert<'a> {
    pub condition: Expr<'a>,
    pub message: Expr<'a>,
}

/// A class or multiclass with its arguments: `Name<arguments>`.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub span: Span,
    pub name: Symbol,
    pub arguments: &'a [Labelled<'a>],
}

/// An argument of a call, `label = value`, or a node of a dag, `value:$label`.
#[derive(Clone, Copy, Debug)]
pub struct Labelled<'a> {
    pub label: Option<Symbol>,
    pub value: Expr<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type<'a> {
    Bit,
    Bits(usize),
    Int,
    String,
    Dag,
    List(&'a Type<'a>),
    /// A class, or an alias made by `deftype`.
    Named(Symbol),
}

#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    pub span: Span,
    pub kind: ExprKind<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    Unset,
    Int(i64),
    /// The digits of `0b...`; their count is the width.
    Binary(&'a str),
    String(&'a str),
    Name(Symbol),
    List(&'a [Expr<'a>]),
    Bits(&'a [Expr<'a>]),
    /// A dag: its operator, then its arguments.
    Dag(&'a [Labelled<'a>]),
    Instance(&'a Call<'a>),
    Operation(&'a Operation<'a>),
    Field(&'a Expr<'a>, Symbol),
    Slice(&'a Selection<'a>),
    BitRange(&'a Selection<'a>),
    Paste(&'a [Expr<'a>]),
}

#[derive(Clone, Copy, Debug)]
pub struct Operation<'a> {
    pub name: Symbol,
    /// The operator called `name`; `None` if the reader knows none, as with one of a later LLVM.
    pub operator: Option<Operator>,
    pub ty: Option<Type<'a>>,
    /// The operands. A clause of `!cond` or `!switch`, `case: value`, is two operands in a row.
    pub arguments: &'a [Expr<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Selection<'a> {
    pub of: Expr<'a>,
    pub ranges: &'a [Range<'a>],
    /// Whether a comma ends the ranges: `list[1,]` is a list, and `list[1]` is an element.
    pub trailing_comma: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Range<'a> {
    pub first: Expr<'a>,
    pub last: Option<&'a Expr<'a>>,
}
