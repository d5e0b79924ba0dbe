//! The grammar of values and types.

use std::borrow::Cow;

use nom::Parser;
use nom::combinator::{cut, opt};
use nom::sequence::{delimited, preceded, separated_pair};

use super::input::{Expected, Input, Parsed, mark, name, nested, until};
use crate::llvm::tablegen::ast::{
    Call, Expr, ExprKind, Labelled, Operation, Range, Role, Selection, Type, Use,
};
use crate::llvm::tablegen::lex::{Kind, number_value, unescape};
use crate::llvm::tablegen::limits;
use crate::llvm::tablegen::operator::Operator;
use crate::llvm::tablegen::symbol::Symbol;

pub fn ty<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Type<'a>> {
    match input.word() {
        Some(Symbol::BIT) => Ok((input.next(), Type::Bit)),
        Some(Symbol::INT) => Ok((input.next(), Type::Int)),
        Some(Symbol::STRING | Symbol::CODE) => Ok((input.next(), Type::String)),
        Some(Symbol::DAG) => Ok((input.next(), Type::Dag)),
        Some(Symbol::BITS) => {
            delimited(mark(b'<'), width, mark(b'>')).map(Type::Bits).parse(input.next())
        }
        Some(Symbol::LIST) => {
            let (rest, element) = nested(input.next(), type_argument)?;
            Ok((rest, Type::List(input.alloc(element))))
        }
        Some(word) if !word.is_reserved() => Ok((input.next(), Type::Named(word))),
        _ => input.expected(Expected::Some("a type")),
    }
}

fn width<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, usize> {
    if input.peek().kind == Kind::Number
        && let Some(number) = number_value(input.spelling())
        && let Ok(width @ ..=limits::VALUE_SIZE) = usize::try_from(number)
    {
        return Ok((input.next(), width));
    }
    input.expected(Expected::Some("a number of bits within the limit on value size"))
}

fn type_argument<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Type<'a>> {
    delimited(mark(b'<'), cut(ty), cut(mark(b'>'))).parse(input)
}

/// How to read a `{` that directly follows a value: as a bit range, as in `x{3}`, or as the start
/// of a record's body, as in `def X { ... }`.
#[derive(Clone, Copy, PartialEq)]
enum Brace {
    BitRange,
    Body,
}

pub fn value<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Expr<'a>> {
    // Fast path: most values are a single identifier followed by a delimiter, so there is no need to
    // look for pastes and suffixes.
    let rest = input.next();
    if let Some(name) = input.word()
        && !name.is_reserved()
        && let Kind::Mark(b',' | b'>' | b']' | b')' | b':' | b';') = rest.peek().kind
    {
        return Ok((rest, Expr { span: input.span_to(rest), kind: ExprKind::Name(name) }));
    }
    nested(input, |input| pasted(input, Brace::BitRange))
}

/// Parses the name of a `def` or `defm`, which may be an expression. The result is `None` for an
/// anonymous one.
pub fn record_name<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Option<Expr<'a>>> {
    if ends_a_name(input) {
        return Ok((input, None));
    }
    let (rest, name) = pasted(input, Brace::Body)?;
    Ok((rest, Some(name)))
}

fn ends_a_name(input: Input<'_, '_>) -> bool {
    matches!(input.peek().kind, Kind::Mark(b':' | b';' | b'{'))
}

/// Parses one value, or several that are joined by the paste operator, as in `a # b # c`.
fn pasted<'s, 'a>(input: Input<'s, 'a>, brace: Brace) -> Parsed<'s, 'a, Expr<'a>> {
    let (mut rest, first) = suffixed(input, brace)?;
    if !rest.at(b'#') {
        return Ok((rest, first));
    }
    let mut parts = vec![first];
    while rest.at(b'#') {
        rest = rest.next();
        if !ends_a_name(rest) {
            let (after, part) = suffixed(rest, Brace::Body)?;
            parts.push(part);
            rest = after;
        }
    }
    Ok((rest, Expr { span: input.span_to(rest), kind: ExprKind::Paste(input.slice(&parts)) }))
}

/// Parses a simple value followed by any number of suffixes: `.field`, a list slice `[1...2]` or a
/// bit range `{3...0}`.
fn suffixed<'s, 'a>(input: Input<'s, 'a>, brace: Brace) -> Parsed<'s, 'a, Expr<'a>> {
    let (mut rest, mut kind) = simple(input)?;
    loop {
        let of = Expr { span: input.span_to(rest), kind };
        (rest, kind) = match rest.peek().kind {
            Kind::Mark(b'.') => {
                let (rest, field) = name(rest.next())?;
                (rest, ExprKind::Field(input.alloc(of), field))
            }
            Kind::Mark(b'[') => {
                let (rest, slice) = selection(rest.next(), of, b']')?;
                (rest, ExprKind::Slice(slice))
            }
            Kind::Mark(b'{') if brace == Brace::BitRange => {
                let (rest, bits) = selection(rest.next(), of, b'}')?;
                (rest, ExprKind::BitRange(bits))
            }
            _ => return Ok((rest, of)),
        };
    }
}

/// Parses the ranges of a list slice or bit range of the value `of`, and the closing bracket
/// `close`. The opening bracket has been consumed.
fn selection<'s, 'a>(
    input: Input<'s, 'a>,
    of: Expr<'a>,
    close: u8,
) -> Parsed<'s, 'a, &'a Selection<'a>> {
    let (rest, ranges) = until(close, range)(input)?;
    let Some(last_range) = ranges.last() else {
        return input.expected(Expected::Some("an index"));
    };
    let last_index = last_range.last.unwrap_or(&last_range.first);
    let trailing_comma = last_index.span.end + 1 < rest.pos;
    Ok((rest, input.alloc(Selection { of, ranges, trailing_comma })))
}

fn simple<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, ExprKind<'a>> {
    let rest = input.next();
    match input.peek().kind {
        Kind::Word => match input.peek().symbol() {
            Symbol::TRUE => Ok((rest, ExprKind::Int(1))),
            Symbol::FALSE => Ok((rest, ExprKind::Int(0))),
            word if word.is_reserved() => input.expected(Expected::Some("a value")),
            _ if rest.at(b'<') => call(Role::Inline).map(ExprKind::Instance).parse(input),
            word => Ok((rest, ExprKind::Name(word))),
        },
        Kind::Number => number(input),
        Kind::Code => Ok((rest, ExprKind::String(keep(input, code(input.spelling()))))),
        Kind::String => strings.map(ExprKind::String).parse(input),
        Kind::Operator => operation.map(ExprKind::Operation).parse(input),
        Kind::Mark(b'?') => Ok((rest, ExprKind::Unset)),
        Kind::Mark(b'{') => until(b'}', value).map(ExprKind::Bits).parse(rest),
        Kind::Mark(b'[') => {
            let (rest, items) = until(b']', value)(rest)?;
            let (rest, _element_type) = opt(type_argument).parse(rest)?;
            Ok((rest, ExprKind::List(items)))
        }
        Kind::Mark(b'(') => {
            let (rest, operator) = dag_node(rest)?;
            let (rest, arguments) = until(b')', dag_node)(rest)?;
            Ok((rest, ExprKind::Dag(input.slice_after(operator, arguments))))
        }
        _ => input.expected(Expected::Some("a value")),
    }
}

fn number<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, ExprKind<'a>> {
    let spelling = input.spelling();
    let Some(number) = number_value(spelling) else {
        return input.expected(Expected::Some("a number that does not overflow 64 bits"));
    };
    match spelling.strip_prefix("0b") {
        Some(digits) => Ok((input.next(), ExprKind::Binary(digits))),
        None => Ok((input.next(), ExprKind::Int(number))),
    }
}

/// Returns the text inside a `[{...}]` literal, with its line endings normalised to `\n`.
fn code(spelling: &str) -> Cow<'_, str> {
    let inside = &spelling[2..spelling.len() - 2];
    if inside.contains('\r') {
        Cow::Owned(inside.replace("\r\n", "\n").replace('\r', "\n"))
    } else {
        Cow::Borrowed(inside)
    }
}

/// Parses one or more adjacent string literals and concatenates them, as C does.
fn strings<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, &'a str> {
    let mut text = unescape(input.spelling());
    let mut rest = input.next();
    while rest.peek().kind == Kind::String {
        text.to_mut().push_str(&unescape(rest.spelling()));
        rest = rest.next();
    }
    Ok((rest, keep(input, text)))
}

/// Returns `text` with the lifetime of the syntax tree, copying it into the arena if it is owned.
fn keep<'a>(input: Input<'_, 'a>, text: Cow<'a, str>) -> &'a str {
    match text {
        Cow::Borrowed(text) => text,
        Cow::Owned(text) => input.context.arena.alloc_str(&text),
    }
}

/// Parses the operator or one argument of a dag: `value`, `value:$label` or `$label`.
fn dag_node<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Labelled<'a>> {
    if let Ok((rest, label)) = label(input) {
        let value = Expr { span: input.span_to(rest), kind: ExprKind::Unset };
        return Ok((rest, Labelled { label: Some(label), value }));
    }
    let (rest, value) = value(input)?;
    if !rest.at(b':') {
        return Ok((rest, Labelled { label: None, value }));
    }
    let (rest, label) = label(rest.next())?;
    Ok((rest, Labelled { label: Some(label), value }))
}

fn label<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Symbol> {
    match input.peek().kind {
        Kind::Label => Ok((input.next(), input.peek().symbol())),
        _ => input.expected(Expected::Some("a label such as `$x`")),
    }
}

/// Parses a bang operator with its operands. An unknown operator is accepted here, so that one from
/// a newer LLVM is an error only if its value is needed.
fn operation<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, &'a Operation<'a>> {
    let name = input.peek().symbol();
    let operator = Operator::named(input.spelling());
    let (rest, ty) = opt(type_argument).parse(input.next())?;
    let (rest, ()) = mark(b'(')(rest)?;
    let (rest, arguments) = match operator {
        Some(Operator::Cond) => clauses(rest)?,
        Some(Operator::Switch) => switch_operands(rest)?,
        _ => until(b')', operand)(rest)?,
    };
    let variables = match operator {
        Some(Operator::Foreach | Operator::Filter | Operator::Sort) => arguments.get(..1),
        Some(Operator::Foldl) => arguments.get(2..4),
        _ => None,
    };
    for variable in variables.unwrap_or_default() {
        if let ExprKind::Name(variable) = variable.kind {
            input.declare_local(variable);
        }
    }
    Ok((rest, input.alloc(Operation { name, operator, ty, arguments })))
}

/// Parses the `condition: value` clauses of a `!cond` and the closing parenthesis. In the result,
/// conditions and values alternate.
fn clauses<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, &'a [Expr<'a>]> {
    let clause = separated_pair(value, mark(b':'), value).map(<[Expr<'a>; 2]>::from);
    let (rest, clauses) = until(b')', clause)(input)?;
    Ok((rest, clauses.as_flattened()))
}

/// Parses the operands of a `!switch` and the closing parenthesis. The result holds the key, then
/// each case followed by its value, and last the default.
fn switch_operands<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, &'a [Expr<'a>]> {
    let (mut rest, key) = value(input)?;
    let mut operands = vec![key];
    loop {
        if !rest.at(b',') {
            return rest.expected(Expected::Some("`,` and then a case or the default"));
        }
        let (after, case_or_default) = value(rest.next())?;
        operands.push(case_or_default);
        let has_a_case = operands.len() > 2;
        if has_a_case && after.at(b')') {
            return Ok((after.next(), input.slice(&operands)));
        }
        let (after, result) = preceded(mark(b':'), value).parse(after)?;
        operands.push(result);
        rest = after;
    }
}

/// Parses an operand of an operator other than `!cond` and `!switch`. A newer LLVM may add
/// operators that take `case: value` clauses, so such a pair is accepted too. It is stored as an
/// unknown operator, which is an error only if it is evaluated.
fn operand<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Expr<'a>> {
    let (rest, first) = value(input)?;
    if !rest.at(b':') {
        return Ok((rest, first));
    }
    let (rest, second) = cut(value).parse(rest.next())?;
    let arguments = input.slice(&[first, second]);
    let pair = input.alloc(Operation { name: Symbol::PAIR, operator: None, ty: None, arguments });
    Ok((rest, Expr { span: input.span_to(rest), kind: ExprKind::Operation(pair) }))
}

/// Parses a single index `a`, or a range that is written `a...b`, `a - b` or `a-b`. In `1-3`, the
/// lexer has read `-3` as one negative number.
pub fn range<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Range<'a>> {
    let (rest, first) = value(input)?;
    let (rest, last) = match rest.peek().kind {
        Kind::Ellipsis | Kind::Mark(b'-') => value(rest.next())?,
        Kind::Number => number_after_minus(rest)?,
        _ => return Ok((rest, Range { first, last: None })),
    };
    Ok((rest, Range { first, last: Some(input.alloc(last)) }))
}

fn number_after_minus<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Expr<'a>> {
    let Some(number) = input.spelling().strip_prefix('-').and_then(number_value) else {
        return input.expected(Expected::Some("`,` or `...`"));
    };
    let rest = input.next();
    Ok((rest, Expr { span: input.span_to(rest), kind: ExprKind::Int(number) }))
}

/// Parses a reference to a class or multiclass, `Name` or `Name<arguments>`, and records it in
/// `Program::uses` with this `role`.
pub fn call<'s, 'a: 's>(role: Role) -> impl Fn(Input<'s, 'a>) -> Parsed<'s, 'a, &'a Call<'a>> {
    move |input| {
        let (rest, name) = name(input)?;
        let notes = input.context.notes;
        let used = Use { pos: input.pos, name, role, statement: notes.statement.get() };
        notes.uses.borrow_mut().push(used);
        let (rest, arguments) =
            opt(preceded(mark(b'<'), cut(until(b'>', argument)))).parse(rest)?;
        let arguments = arguments.unwrap_or_default();
        Ok((rest, input.alloc(Call { span: input.span_to(rest), name, arguments })))
    }
}

/// Parses a template argument: `value`, `name = value` or `"name" = value`.
fn argument<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Labelled<'a>> {
    let (rest, first) = value(input)?;
    if !rest.at(b'=') {
        return Ok((rest, Labelled { label: None, value: first }));
    }
    let label = match first.kind {
        ExprKind::Name(name) => Some(name),
        ExprKind::String(name) => input.context.stream.symbols.get(name),
        _ => None,
    };
    if label.is_none() {
        return input.expected(Expected::Some("the name of a parameter"));
    }
    let (rest, value) = value(rest.next())?;
    Ok((rest, Labelled { label, value }))
}
