//! The grammar of values and types.

use std::borrow::Cow;

use nom::Parser;
use nom::combinator::{cut, opt};
use nom::sequence::{delimited, preceded, separated_pair};

use super::input::{Expected, Input, Parsed, mark, name, nested, until};
use crate::tablegen::ast::{Call, Expr, ExprKind, Operation, Range, Role, Selection, Type, Use};
use crate::tablegen::lex::{Kind, number_value, unescape};
use crate::tablegen::limits;
use crate::tablegen::symbol::Symbol;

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
    let number = (input.peek().kind == Kind::Number).then(|| number_value(input.spelling()));
    match number.flatten().and_then(|n| usize::try_from(n).ok()) {
        Some(width) if width <= limits::VALUE_SIZE => Ok((input.next(), width)),
        _ => input.expected(Expected::Some("a number of bits within the limit on value size")),
    }
}

fn type_argument<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Type<'a>> {
    delimited(mark(b'<'), cut(ty), cut(mark(b'>'))).parse(input)
}

#[inline(always)]
pub fn value<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Expr<'a>> {
    // Most values are one name in a list, and need none of the layers below.
    if let Some(name) = input.word().filter(|word| !word.is_reserved())
        && let Kind::Mark(b',' | b'>' | b']' | b')' | b':' | b';') = input.next().peek().kind
    {
        return Ok((
            input.next(),
            Expr { span: input.span_to(input.next()), kind: ExprKind::Name(name) },
        ));
    }
    nested(input, |input| pasted(input, true))
}

/// The name of a `def` or `defm`: a value after which `{` opens the body.
pub fn record_name<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Option<Expr<'a>>> {
    if ends_a_name(input) {
        return Ok((input, None));
    }
    pasted(input, false).map(|(rest, name)| (rest, Some(name)))
}

fn ends_a_name(input: Input<'_, '_>) -> bool {
    matches!(input.peek().kind, Kind::Mark(b':' | b';' | b'{'))
}

fn pasted<'s, 'a>(input: Input<'s, 'a>, bit_ranges: bool) -> Parsed<'s, 'a, Expr<'a>> {
    let (mut rest, first) = suffixed(input, bit_ranges)?;
    if !rest.at(b'#') {
        return Ok((rest, first));
    }
    let mut parts = vec![first];
    while rest.at(b'#') {
        rest = rest.next();
        if !ends_a_name(rest) {
            let (after, part) = suffixed(rest, false)?;
            parts.push(part);
            rest = after;
        }
    }
    Ok((rest, Expr { span: input.span_to(rest), kind: ExprKind::Paste(input.slice(&parts)) }))
}

fn suffixed<'s, 'a>(input: Input<'s, 'a>, bit_ranges: bool) -> Parsed<'s, 'a, Expr<'a>> {
    let (mut rest, mut kind) = simple(input)?;
    loop {
        let of = Expr { span: input.span_to(rest), kind };
        let selection = |close: u8| {
            let (after, ranges) = until(close, range)(rest.next())?;
            let Some(last) = ranges.last() else {
                return rest.next().expected(Expected::Some("an index"));
            };
            let trailing_comma = last.last.unwrap_or(&last.first).span.end + 1 < after.pos;
            Ok((after, input.alloc(Selection { of, ranges, trailing_comma })))
        };
        (rest, kind) = match rest.peek().kind {
            Kind::Mark(b'.') => {
                name.map(|field| ExprKind::Field(input.alloc(of), field)).parse(rest.next())?
            }
            Kind::Mark(b'[') => selection(b']').map(|(rest, s)| (rest, ExprKind::Slice(s)))?,
            Kind::Mark(b'{') if bit_ranges => {
                selection(b'}').map(|(rest, s)| (rest, ExprKind::BitRange(s)))?
            }
            _ => return Ok((rest, of)),
        };
    }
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
        Kind::Number => match (input.spelling().strip_prefix("0b"), number_value(input.spelling()))
        {
            (_, None) => input.expected(Expected::Some("a number that does not overflow 64 bits")),
            (Some(digits), _) => Ok((rest, ExprKind::Binary(digits))),
            (None, Some(number)) => Ok((rest, ExprKind::Int(number))),
        },
        Kind::String | Kind::Code => text.map(ExprKind::String).parse(input),
        Kind::Operator => operation.map(ExprKind::Operation).parse(input),
        Kind::Mark(b'?') => Ok((rest, ExprKind::Unset)),
        Kind::Mark(b'{') => until(b'}', value).map(ExprKind::Bits).parse(rest),
        Kind::Mark(b'[') => (until(b']', value), opt(type_argument))
            .map(|(items, _)| ExprKind::List(items))
            .parse(rest),
        Kind::Mark(b'(') => {
            let (rest, (operator, arguments)) = (labelled, until(b')', labelled)).parse(rest)?;
            let node = |i: usize| if i == 0 { operator } else { arguments[i - 1] };
            let nodes = input.context.arena.alloc_slice_fill_with(arguments.len() + 1, node);
            Ok((rest, ExprKind::Dag(nodes)))
        }
        _ => input.expected(Expected::Some("a value")),
    }
}

/// A code block, or strings that follow one another.
fn text<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, &'a str> {
    let (mut rest, spelling) = (input.next(), input.spelling());
    let text = if input.peek().kind == Kind::Code {
        let code = &spelling[2..spelling.len() - 2];
        if code.contains('\r') {
            Cow::Owned(code.replace("\r\n", "\n").replace('\r', "\n"))
        } else {
            Cow::Borrowed(code)
        }
    } else {
        let mut text = unescape(spelling);
        while rest.peek().kind == Kind::String {
            text.to_mut().push_str(&unescape(rest.spelling()));
            rest = rest.next();
        }
        text
    };
    match text {
        Cow::Borrowed(text) => Ok((rest, text)),
        Cow::Owned(text) => Ok((rest, input.context.arena.alloc_str(&text))),
    }
}

/// One node of a dag: `value`, `value:$label` or `$label`.
#[inline(always)]
fn labelled<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, (Expr<'a>, Option<Symbol>)> {
    let label = |input: Input<'s, 'a>| match input.peek().kind {
        Kind::Label => Ok((input.next(), input.peek().symbol())),
        _ => input.expected(Expected::Some("a label such as `$x`")),
    };
    if let Ok((rest, label)) = label(input) {
        return Ok((
            rest,
            (Expr { span: input.span_to(rest), kind: ExprKind::Unset }, Some(label)),
        ));
    }
    let (rest, value) = value(input)?;
    if !rest.at(b':') {
        return Ok((rest, (value, None)));
    }
    label.map(|label| (value, Some(label))).parse(rest.next())
}

/// Any `!name(...)` parses, so that an operator of a later LLVM matters only if it is needed.
fn operation<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, &'a Operation<'a>> {
    let name = input.peek().symbol();
    let (rest, (ty, ())) = (opt(type_argument), mark(b'(')).parse(input.next())?;
    let (rest, arguments) = if name == Symbol::COND {
        let (rest, pairs) = until(b')', separated_pair(value, mark(b':'), value))(rest)?;
        (rest, input.slice(&pairs.iter().flat_map(|&(a, b)| [a, b]).collect::<Vec<_>>()))
    } else {
        until(b')', operand)(rest)?
    };
    let bound = match name {
        Symbol::FOREACH | Symbol::FILTER => arguments.get(..1),
        Symbol::FOLDL => arguments.get(2..4),
        _ => None,
    };
    for variable in bound.unwrap_or_default() {
        if let ExprKind::Name(variable) = variable.kind {
            input.declare_local(variable);
        }
    }
    Ok((rest, input.alloc(Operation { name, ty, arguments })))
}

/// `case: value` outside `!cond` belongs to no operator that we know; it becomes one that none has.
fn operand<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Expr<'a>> {
    match (value, opt(preceded(mark(b':'), cut(value)))).parse(input)? {
        (rest, (operand, None)) => Ok((rest, operand)),
        (rest, (case, Some(result))) => {
            let pair =
                Operation { name: Symbol::PAIR, ty: None, arguments: input.slice(&[case, result]) };
            Ok((
                rest,
                Expr { span: input.span_to(rest), kind: ExprKind::Operation(input.alloc(pair)) },
            ))
        }
    }
}

/// `a`, `a...b`, `a - b`, or `a-b`, where the minus went into the second number.
pub fn range<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Range<'a>> {
    let (rest, first) = value(input)?;
    let (rest, last) = match rest.peek().kind {
        Kind::Ellipsis | Kind::Mark(b'-') => value(rest.next())?,
        Kind::Number => match rest.spelling().strip_prefix('-').and_then(number_value) {
            Some(last) => {
                (rest.next(), Expr { span: rest.span_to(rest.next()), kind: ExprKind::Int(last) })
            }
            None => return rest.expected(Expected::Some("`,` or `...`")),
        },
        _ => return Ok((rest, Range { first, last: None })),
    };
    Ok((rest, Range { first, last: Some(input.alloc(last)) }))
}

/// `Name` or `Name<arguments>`, entered in the list of uses.
pub fn call<'s, 'a: 's>(role: Role) -> impl Fn(Input<'s, 'a>) -> Parsed<'s, 'a, &'a Call<'a>> {
    move |input| {
        let index = input.context.notes.uses.borrow().len();
        let arguments = opt(preceded(mark(b'<'), cut(until(b'>', argument))));
        let (rest, (name, arguments)) = (name, arguments).parse(input)?;
        let arguments = arguments.unwrap_or_default();
        let call = input.alloc(Call { span: input.span_to(rest), name, arguments });
        let statement = input.context.notes.statement.get();
        // Before the uses among its arguments, which were finished first.
        input
            .context
            .notes
            .uses
            .borrow_mut()
            .insert(index, Use { pos: input.pos, name, role, statement });
        Ok((rest, call))
    }
}

#[inline(always)]
fn argument<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, (Option<Symbol>, Expr<'a>)> {
    let (rest, first) = value(input)?;
    match first.kind {
        ExprKind::Name(name) if rest.at(b'=') => value.map(|v| (Some(name), v)).parse(rest.next()),
        _ => Ok((rest, (None, first))),
    }
}
