//! The grammar of statements and record bodies.

use bumpalo::Bump;
use nom::Parser;
use nom::combinator::{cut, opt};
use nom::multi::{many_till, many0, separated_list1};
use nom::sequence::{preceded, separated_pair, terminated};

use super::input::{Context, Expected, Input, Parsed, keyword, mark, name, nested, until};
use super::value::{call, range, record_name, ty, value};
use crate::tablegen::ast::{
    Assert, Block, Call, Declaration, Def, Expr, ExprKind, Heading, Item, Let, Role, Statement,
    StatementKind, Template,
};
use crate::tablegen::lex::Kind;
use crate::tablegen::symbol::Symbol;

pub fn file<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Block<'a>> {
    let end = |input: Input<'s, 'a>| match input.peek().kind {
        Kind::End => Ok((input, ())),
        _ => input.expected(Expected::Some("the end")),
    };
    many_till(statement, end).map(|(statements, ())| input.slice(&statements)).parse(input)
}

fn braced<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Block<'a>> {
    preceded(mark(b'{'), many_till(statement, mark(b'}')))
        .map(|(statements, ())| input.slice(&statements))
        .parse(input)
}

fn block<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Block<'a>> {
    if input.at(b'{') {
        braced(input)
    } else {
        statement.map(|one| input.slice(&[one])).parse(input)
    }
}

pub fn statement<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Statement<'a>> {
    if let Some(scratch) = input.context.scratch
        && let Some(
            Symbol::DEF
            | Symbol::DEFM
            | Symbol::CLASS
            | Symbol::MULTICLASS
            | Symbol::FOREACH
            | Symbol::IF,
        ) = input.word()
    {
        return skim(input, &mut scratch.borrow_mut());
    }
    let outer = input.context.notes.statement.replace(input.pos);
    let (rest, kind) = nested(input, statement_kind)?;
    input.context.notes.statement.set(outer);
    Ok((rest, Statement { span: input.span_to(rest), kind }))
}

/// Parses a statement in full, and keeps only its heading.
fn skim<'s, 'a>(input: Input<'s, 'a>, scratch: &mut Bump) -> Parsed<'s, 'a, Statement<'a>> {
    scratch.reset();
    let context = Context::new(scratch, input.context.stream, input.context.notes);
    let (_, Statement { span, kind }) = statement(Input::new(&context, input.pos))?;
    let heading = match kind {
        StatementKind::Class(&Template { name, parameters, parents, body }) => Heading::Class {
            name,
            is_bare: parameters.is_empty() && parents.is_empty() && body.is_empty(),
        },
        StatementKind::Multiclass(multiclass) => Heading::Multiclass(multiclass.name),
        StatementKind::Def(&Def {
            name: Some(Expr { kind: ExprKind::Name(name), .. }), ..
        }) => Heading::Def(name),
        _ => Heading::Other,
    };
    Ok((
        Input::new(input.context, span.end),
        Statement { span, kind: StatementKind::Skimmed(heading) },
    ))
}

fn statement_kind<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, StatementKind<'a>> {
    let rest = input.next();
    match input.word() {
        Some(Symbol::DEF) => (record_name, parents(Role::Parent, Role::Parent), body)
            .map(|(name, parents, body)| {
                StatementKind::Def(input.alloc(Def { name, parents, body }))
            })
            .parse(rest),
        Some(Symbol::DEFM) => {
            let (rest, name) = record_name(rest)?;
            mark(b':')(rest)?;
            terminated(parents(Role::Multiclass, Role::Either), mark(b';'))
                .map(|parents| StatementKind::Defm(input.alloc(Def { name, parents, body: &[] })))
                .parse(rest)
        }
        Some(Symbol::CLASS) => template(rest, Role::Parent, body)
            .map(|(rest, class)| (rest, StatementKind::Class(class))),
        Some(Symbol::MULTICLASS) => {
            template(rest, Role::Multiclass, |i| mark(b';').map(|()| &[][..]).or(braced).parse(i))
                .map(|(rest, multiclass)| (rest, StatementKind::Multiclass(multiclass)))
        }
        Some(Symbol::LET) => {
            let lets = separated_list1(mark(b','), cut(assignment));
            let (rest, lets) = terminated(lets, keyword(Symbol::IN)).parse(rest)?;
            let (lets, braced) = (input.slice(&lets), rest.at(b'{'));
            block.map(|body| StatementKind::Let { lets, body, braced }).parse(rest)
        }
        Some(Symbol::FOREACH) => {
            let (rest, (variable, ())) = (name, mark(b'=')).parse(rest)?;
            input.declare_local(variable);
            let ranges = preceded(mark(b'{'), cut(until(b'}', range)))
                .or(range.map(|one| input.slice(&[one])));
            separated_pair(ranges, keyword(Symbol::IN), block)
                .map(|(ranges, body)| StatementKind::Foreach(variable, ranges, body))
                .parse(rest)
        }
        Some(Symbol::IF) => {
            (value, keyword(Symbol::THEN), block, opt(preceded(keyword(Symbol::ELSE), cut(block))))
                .map(|(condition, (), then, otherwise)| {
                    StatementKind::If(input.alloc(condition), then, otherwise.unwrap_or_default())
                })
                .parse(rest)
        }
        Some(Symbol::DEFSET) => (ty, name, mark(b'='), braced)
            .map(|(ty, name, (), body)| StatementKind::Defset(name, input.alloc(ty), body))
            .parse(rest),
        Some(Symbol::DEFTYPE) => (name, mark(b'='), ty, mark(b';'))
            .map(|(name, (), ty, ())| StatementKind::Deftype(name, input.alloc(ty)))
            .parse(rest),
        Some(Symbol::DEFVAR) => {
            let (rest, (name, value)) = defvar(rest)?;
            if input.context.notes.depth.get() > 1 {
                input.declare_local(name);
            }
            Ok((rest, StatementKind::Defvar(name, value)))
        }
        Some(Symbol::ASSERT) => assert.map(StatementKind::Assert).parse(rest),
        Some(Symbol::DUMP) => (value, mark(b';')).map(|_| StatementKind::Dump).parse(rest),
        _ => input.expected(Expected::Some("a statement")),
    }
}

fn template<'s, 'a, T>(
    input: Input<'s, 'a>,
    role: Role,
    body: fn(Input<'s, 'a>) -> Parsed<'s, 'a, &'a [T]>,
) -> Parsed<'s, 'a, &'a Template<'a, T>> {
    let parameters = opt(preceded(mark(b'<'), cut(until(b'>', declaration))));
    (name, parameters, parents(role, role), body)
        .map(|(name, parameters, parents, body)| {
            input.alloc(Template {
                name,
                parameters: parameters.unwrap_or_default(),
                parents,
                body,
            })
        })
        .parse(input)
}

fn parents<'s, 'a: 's>(
    first: Role,
    later: Role,
) -> impl Fn(Input<'s, 'a>) -> Parsed<'s, 'a, &'a [&'a Call<'a>]> {
    move |input| {
        if !input.at(b':') {
            return Ok((input, &[]));
        }
        (call(first), many0(preceded(mark(b','), cut(call(later)))))
            .map(|(first, later)| {
                let parent = |i: usize| if i == 0 { first } else { later[i - 1] };
                &*input.context.arena.alloc_slice_fill_with(later.len() + 1, parent)
            })
            .parse(input.next())
    }
}

fn body<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, &'a [Item<'a>]> {
    match input.peek().kind {
        Kind::Mark(b';') => Ok((input.next(), &[])),
        Kind::Mark(b'{') => {
            many_till(item, mark(b'}')).map(|(items, ())| input.slice(&items)).parse(input.next())
        }
        _ => input.expected(Expected::Some("`;` or `{`")),
    }
}

fn item<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Item<'a>> {
    let rest = input.next();
    match input.word() {
        Some(Symbol::LET) => terminated(assignment, mark(b';')).map(Item::Let).parse(rest),
        Some(Symbol::DEFVAR) => {
            let (rest, (name, value)) = defvar(rest)?;
            input.declare_local(name);
            Ok((rest, Item::Defvar(name, value)))
        }
        Some(Symbol::ASSERT) => assert.map(Item::Assert).parse(rest),
        Some(Symbol::DUMP) => (value, mark(b';')).map(|_| Item::Dump).parse(rest),
        Some(_) => terminated(declaration, mark(b';')).map(Item::Field).parse(input),
        None => input.expected(Expected::Some("a field, `let` or `}`")),
    }
}

fn declaration<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Declaration<'a>> {
    let initial = opt(preceded(mark(b'='), cut(value)));
    let (rest, (_, ty, name, value)) =
        (opt(keyword(Symbol::FIELD)), ty, name, initial).parse(input)?;
    input.declare_local(name);
    Ok((rest, Declaration { pos: input.pos, name, ty, value: value.map(|v| input.alloc(v)) }))
}

/// What follows `let`: `Field = value`, perhaps with a mode or with bit ranges.
fn assignment<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Let<'a>> {
    let mode = input.word().filter(|&word| {
        matches!(word, Symbol::APPEND | Symbol::PREPEND) && input.next().word().is_some()
    });
    let bits = preceded(mark(b'{'), cut(until(b'}', range)))
        .or(preceded(mark(b'<'), cut(until(b'>', range))));
    (name, opt(bits), mark(b'='), value)
        .map(|(name, bits, (), value)| {
            let (bits, value) = (bits.unwrap_or_default(), input.alloc(value));
            Let { pos: input.pos, name, mode, bits, value }
        })
        .parse(if mode.is_some() { input.next() } else { input })
}

fn defvar<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, (Symbol, &'a Expr<'a>)> {
    (name, mark(b'='), value, mark(b';'))
        .map(|(name, (), value, ())| (name, input.alloc(value)))
        .parse(input)
}

fn assert<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, &'a Assert<'a>> {
    (value, mark(b','), value, mark(b';'))
        .map(|(condition, (), message, ())| input.alloc(Assert { condition, message }))
        .parse(input)
}
