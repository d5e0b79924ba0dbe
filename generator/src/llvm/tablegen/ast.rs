//! The syntax tree of a TableGen file. The nodes are allocated in an arena, so each is `Copy` and
//! none needs to be dropped.

use rustc_hash::FxHashSet;

use super::lex::Pos;
use super::operator::Operator;
use super::symbol::Symbol;

/// A range of tokens. It includes `start` and excludes `end`.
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

/// A parsed file, with all its includes.
pub struct Program<'a> {
    pub statements: &'a [Statement<'a>],
    /// Every place where a class or multiclass is named as a parent or instantiated, in source
    /// order. From these the evaluator tells which kinds of record a statement can create, without
    /// running it.
    pub uses: Vec<Use>,
    /// Every identifier that is declared anywhere as a parameter, field or local variable. Any
    /// other identifier can only mean something global.
    pub local_names: FxHashSet<Symbol>,
}

impl Program<'_> {
    /// The uses of classes and multiclasses that lie within `span`.
    pub fn uses_in(&self, span: Span) -> &[Use] {
        let first = self.uses.partition_point(|used| used.pos < span.start);
        let later = &self.uses[first..];
        let count = later.iter().take_while(|used| used.pos < span.end).count();
        &later[..count]
    }
}

/// One place where a class or multiclass is named, either as a parent or in a value such as
/// `Class<1>`.
#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub pos: Pos,
    pub name: Symbol,
    pub role: Role,
    /// The first token of the innermost statement that contains the use.
    pub statement: Pos,
}

/// The syntactic position in which a class or multiclass is named.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A parent class of a `class` or `def`.
    Parent,
    /// A class that is instantiated inside a value, as in `let X = Class<1>`.
    Inline,
    /// A parent of a `multiclass`, or the first parent of a `defm`.
    Multiclass,
    /// A parent of a `defm` other than the first, which may be a class or a multiclass.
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
    /// A top-level statement that was checked for syntax errors, but whose tree was discarded. Few
    /// trees are ever needed, and parsing those a second time is much cheaper than keeping all of
    /// them in memory.
    Skimmed(Heading),
}

/// What is kept of a statement whose tree was discarded: its kind, and the name that it defines.
#[derive(Clone, Copy, Debug)]
pub enum Heading {
    /// A class. `is_bare` is true for `class X;`, with no parameters, parents or body. That may be
    /// a forward declaration.
    Class {
        name: Symbol,
        is_bare: bool,
    },
    Multiclass(Symbol),
    /// A `def` whose name is a single identifier, as opposed to an expression such as `SM#n`.
    Def(Symbol),
    Other,
}

/// The definition of a class, whose body is a list of `Item`s, or of a multiclass, whose body is a
/// list of `Statement`s.
#[derive(Clone, Copy, Debug)]
pub struct Template<'a, T> {
    pub name: Symbol,
    pub parameters: &'a [Declaration<'a>],
    pub parents: &'a [&'a Call<'a>],
    pub body: &'a [T],
}

/// A `def` or `defm` statement. The `body` of a `defm` is always empty.
#[derive(Clone, Copy, Debug)]
pub struct Def<'a> {
    pub name: Option<Expr<'a>>,
    pub parents: &'a [&'a Call<'a>],
    pub body: &'a [Item<'a>],
}

/// One entry in the body of a class or `def`.
#[derive(Clone, Copy, Debug)]
pub enum Item<'a> {
    Field(Declaration<'a>),
    Let(Let<'a>),
    Defvar(Symbol, &'a Expr<'a>),
    Assert(&'a Assert<'a>),
    Dump,
}

/// The declaration of a field or a template parameter, such as `int Size = 4`.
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
    /// The bit ranges of an assignment such as `let Field{7...4} = 0`. It is empty if the whole
    /// field is assigned.
    pub bits: &'a [Range<'a>],
    pub value: &'a Expr<'a>,
}

/// How a `let` combines the new value with the field's old value: a plain `let`, `let append` or
/// `let prepend`.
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

/// A reference to a class or multiclass with its template arguments, such as `Name<1, "a">`.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub span: Span,
    pub name: Symbol,
    pub arguments: &'a [Labelled<'a>],
}

/// A value with an optional name. This is either a template argument, written `label = value`, or
/// an element of a dag, written `value:$label`.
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
    /// The name of a class, or of a type alias that a `deftype` defines.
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
    /// The digits of a binary literal such as `0b010`. Its type is `bits<N>`, where N is the number
    /// of digits.
    Binary(&'a str),
    String(&'a str),
    Name(Symbol),
    List(&'a [Expr<'a>]),
    Bits(&'a [Expr<'a>]),
    /// A dag such as `(add 1, 2)`. The first element is the operator, and the rest are its
    /// arguments.
    Dag(&'a [Labelled<'a>]),
    Instance(&'a Call<'a>),
    Operation(&'a Operation<'a>),
    Field(&'a Expr<'a>, Symbol),
    Slice(&'a Selection<'a>),
    BitRange(&'a Selection<'a>),
    Paste(&'a [Expr<'a>]),
}

/// A call of a bang operator, such as `!add(1, 2)` or `!cast<string>(x)`.
#[derive(Clone, Copy, Debug)]
pub struct Operation<'a> {
    pub name: Symbol,
    /// The operator that `name` denotes. It is `None` if the reader does not know the operator,
    /// which may come from a newer LLVM.
    pub operator: Option<Operator>,
    pub ty: Option<Type<'a>>,
    /// The operands. Each `case: value` clause of a `!cond` or `!switch` is stored as two
    /// consecutive operands.
    pub arguments: &'a [Expr<'a>],
}

/// A list slice such as `list[1...3]`, or a bit range such as `value{7...4}`.
#[derive(Clone, Copy, Debug)]
pub struct Selection<'a> {
    pub of: Expr<'a>,
    pub ranges: &'a [Range<'a>],
    /// Whether a comma follows the last range. `list[1,]` is a list of one element, whereas
    /// `list[1]` is the element itself.
    pub trailing_comma: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Range<'a> {
    pub first: Expr<'a>,
    pub last: Option<&'a Expr<'a>>,
}
