//! The grammar of statements and record bodies.

use bumpalo::Bump;
use nom::Parser;
use nom::combinator::{cut, opt};
use nom::multi::{many_till, many0, separated_list1};
use nom::sequence::{preceded, terminated};

use super::input::{
    Context, Expected, Input, Parsed, keyword, mark, name, nested, until, while_set,
};
use super::value::{call, range, record_name, ty, value};
use crate::llvm::tablegen::ast::{
    Assert, Block, Call, Declaration, Def, Expr, ExprKind, Heading, Item, Let, LetMode, Role,
    Statement, StatementKind, Template,
};
use crate::llvm::tablegen::lex::Kind;
use crate::llvm::tablegen::symbol::Symbol;

pub fn file<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Block<'a>> {
    let end = |input: Input<'s, 'a>| match input.peek().kind {
        Kind::End => Ok((input, ())),
        _ => input.expected(Expected::Some("the end")),
    };
    let (rest, (statements, ())) = many_till(statement, end).parse(input)?;
    Ok((rest, input.slice(&statements)))
}

fn braced<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Block<'a>> {
    let (rest, ()) = mark(b'{')(input)?;
    let (rest, (statements, ())) = many_till(statement, mark(b'}')).parse(rest)?;
    Ok((rest, input.slice(&statements)))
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
        && input.word().is_some_and(can_be_skimmed)
    {
        return skim(input, &mut scratch.borrow_mut());
    }
    let innermost = &input.context.notes.statement;
    let (rest, kind) = while_set(innermost, input.pos, || nested(input, statement_kind))?;
    Ok((rest, Statement { span: input.span_to(rest), kind }))
}

/// Whether the tree of a top-level statement that starts with `keyword` may be discarded after
/// parsing. The evaluator's first pass needs only the kind and name of such a statement.
fn can_be_skimmed(keyword: Symbol) -> bool {
    use Symbol as S;
    matches!(keyword, S::DEF | S::DEFM | S::CLASS | S::MULTICLASS | S::FOREACH | S::IF)
}

/// Parses a statement into the temporary arena `scratch` to check its syntax, and returns only its
/// kind and name.
fn skim<'s, 'a>(input: Input<'s, 'a>, scratch: &mut Bump) -> Parsed<'s, 'a, Statement<'a>> {
    scratch.reset();
    let context = Context::new(scratch, input.context.stream, input.context.notes);
    let (_, Statement { span, kind }) = statement(Input::new(&context, input.pos))?;
    let rest = Input::new(input.context, span.end);
    Ok((rest, Statement { span, kind: StatementKind::Skimmed(heading(kind)) }))
}

fn heading(kind: StatementKind<'_>) -> Heading {
    match kind {
        StatementKind::Class(&Template { name, parameters, parents, body }) => {
            let is_bare = parameters.is_empty() && parents.is_empty() && body.is_empty();
            Heading::Class { name, is_bare }
        }
        StatementKind::Multiclass(multiclass) => Heading::Multiclass(multiclass.name),
        StatementKind::Def(def) => match def.name {
            Some(Expr { kind: ExprKind::Name(name), .. }) => Heading::Def(name),
            _ => Heading::Other,
        },
        _ => Heading::Other,
    }
}

/// The result of parsing one kind of statement. The input of such a parser starts after the
/// statement's keyword.
type ParsedKind<'s, 'a> = Parsed<'s, 'a, StatementKind<'a>>;

fn statement_kind<'s, 'a>(input: Input<'s, 'a>) -> ParsedKind<'s, 'a> {
    let rest = input.next();
    match input.word() {
        Some(Symbol::DEF) => def(rest),
        Some(Symbol::DEFM) => defm(rest),
        Some(Symbol::CLASS) => {
            let (rest, class) = template(rest, Role::Parent, body)?;
            Ok((rest, StatementKind::Class(class)))
        }
        Some(Symbol::MULTICLASS) => {
            let (rest, multiclass) = template(rest, Role::Multiclass, multiclass_body)?;
            Ok((rest, StatementKind::Multiclass(multiclass)))
        }
        Some(Symbol::LET) => let_in(rest),
        Some(Symbol::FOREACH) => foreach(rest),
        Some(Symbol::IF) => if_then(rest),
        Some(Symbol::DEFSET) => {
            let (rest, (ty, name, (), body)) = (ty, name, mark(b'='), braced).parse(rest)?;
            Ok((rest, StatementKind::Defset(name, input.alloc(ty), body)))
        }
        Some(Symbol::DEFTYPE) => {
            let (rest, (name, (), ty, ())) = (name, mark(b'='), ty, mark(b';')).parse(rest)?;
            Ok((rest, StatementKind::Deftype(name, input.alloc(ty))))
        }
        Some(Symbol::DEFVAR) => {
            let (rest, (name, value)) = defvar(rest)?;
            let is_top_level = input.context.notes.depth.get() == 1;
            if !is_top_level {
                input.declare_local(name);
            }
            Ok((rest, StatementKind::Defvar(name, value)))
        }
        Some(Symbol::ASSERT) => assert.map(StatementKind::Assert).parse(rest),
        Some(Symbol::DUMP) => (value, mark(b';')).map(|_| StatementKind::Dump).parse(rest),
        _ => input.expected(Expected::Some("a statement")),
    }
}

fn def<'s, 'a>(input: Input<'s, 'a>) -> ParsedKind<'s, 'a> {
    let (rest, name) = record_name(input)?;
    let (rest, parents) = parents(rest, Role::Parent, Role::Parent)?;
    let (rest, body) = body(rest)?;
    Ok((rest, StatementKind::Def(input.alloc(Def { name, parents, body }))))
}

fn defm<'s, 'a>(input: Input<'s, 'a>) -> ParsedKind<'s, 'a> {
    let (rest, name) = record_name(input)?;
    if !rest.at(b':') {
        return rest.expected(Expected::Mark(b':'));
    }
    let (rest, parents) = parents(rest, Role::Multiclass, Role::Either)?;
    let (rest, ()) = mark(b';')(rest)?;
    Ok((rest, StatementKind::Defm(input.alloc(Def { name, parents, body: &[] }))))
}

fn let_in<'s, 'a>(input: Input<'s, 'a>) -> ParsedKind<'s, 'a> {
    let (rest, lets) = separated_list1(mark(b','), cut(assignment)).parse(input)?;
    let (rest, ()) = keyword(Symbol::IN)(rest)?;
    let braced = rest.at(b'{');
    let (rest, body) = block(rest)?;
    Ok((rest, StatementKind::Let { lets: input.slice(&lets), body, braced }))
}

fn foreach<'s, 'a>(input: Input<'s, 'a>) -> ParsedKind<'s, 'a> {
    let (rest, variable) = terminated(name, mark(b'=')).parse(input)?;
    input.declare_local(variable);
    let several = preceded(mark(b'{'), cut(until(b'}', range)));
    let one = range.map(|one| input.slice(&[one]));
    let (rest, ranges) = several.or(one).parse(rest)?;
    let (rest, body) = preceded(keyword(Symbol::IN), block).parse(rest)?;
    Ok((rest, StatementKind::Foreach(variable, ranges, body)))
}

fn if_then<'s, 'a>(input: Input<'s, 'a>) -> ParsedKind<'s, 'a> {
    let (rest, condition) = value(input)?;
    let (rest, then) = preceded(keyword(Symbol::THEN), block).parse(rest)?;
    let (rest, otherwise) = opt(preceded(keyword(Symbol::ELSE), cut(block))).parse(rest)?;
    Ok((rest, StatementKind::If(input.alloc(condition), then, otherwise.unwrap_or_default())))
}

fn template<'s, 'a, T>(
    input: Input<'s, 'a>,
    role: Role,
    body: fn(Input<'s, 'a>) -> Parsed<'s, 'a, &'a [T]>,
) -> Parsed<'s, 'a, &'a Template<'a, T>> {
    let (rest, name) = name(input)?;
    let (rest, parameters) =
        opt(preceded(mark(b'<'), cut(until(b'>', declaration)))).parse(rest)?;
    let parameters = parameters.unwrap_or_default();
    let (rest, parents) = parents(rest, role, role)?;
    let (rest, body) = body(rest)?;
    Ok((rest, input.alloc(Template { name, parameters, parents, body })))
}

/// Parses an optional list of parents, such as `: A<1>, B`. The first parent is recorded as a use
/// with `first_role`, and the others with `later_role`.
fn parents<'s, 'a>(
    input: Input<'s, 'a>,
    first_role: Role,
    later_role: Role,
) -> Parsed<'s, 'a, &'a [&'a Call<'a>]> {
    if !input.at(b':') {
        return Ok((input, &[]));
    }
    let (rest, first) = call(first_role)(input.next())?;
    let (rest, later) = many0(preceded(mark(b','), cut(call(later_role)))).parse(rest)?;
    Ok((rest, input.slice_after(first, &later)))
}

fn multiclass_body<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Block<'a>> {
    if input.at(b';') { Ok((input.next(), &[])) } else { braced(input) }
}

fn body<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, &'a [Item<'a>]> {
    match input.peek().kind {
        Kind::Mark(b';') => Ok((input.next(), &[])),
        Kind::Mark(b'{') => {
            let (rest, (items, ())) = many_till(item, mark(b'}')).parse(input.next())?;
            Ok((rest, input.slice(&items)))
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
    let (rest, ty) = preceded(opt(keyword(Symbol::FIELD)), ty).parse(input)?;
    let (rest, name) = name(rest)?;
    let (rest, value) = opt(preceded(mark(b'='), cut(value))).parse(rest)?;
    let value = value.map(|value| input.alloc(value));
    input.declare_local(name);
    Ok((rest, Declaration { pos: input.pos, name, ty, value }))
}

/// Parses the assignment after `let`, such as `Field = 1`, `Field{3...0} = 1` or `append Field =
/// [1]`.
fn assignment<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, Let<'a>> {
    // `append` and `prepend` are not reserved. In `let append = 1`, `append` is the name of a
    // field.
    let (rest, mode) = match input.word() {
        Some(Symbol::APPEND) if input.next().word().is_some() => (input.next(), LetMode::Append),
        Some(Symbol::PREPEND) if input.next().word().is_some() => (input.next(), LetMode::Prepend),
        _ => (input, LetMode::Replace),
    };
    let (rest, name) = name(rest)?;
    let (rest, bits) = match (mode, rest.peek().kind) {
        (LetMode::Replace, Kind::Mark(b'{')) => cut(until(b'}', range)).parse(rest.next())?,
        (LetMode::Replace, Kind::Mark(b'<')) => cut(until(b'>', range)).parse(rest.next())?,
        _ => (rest, &[][..]),
    };
    let (rest, value) = preceded(mark(b'='), value).parse(rest)?;
    Ok((rest, Let { pos: input.pos, name, mode, bits, value: input.alloc(value) }))
}

fn defvar<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, (Symbol, &'a Expr<'a>)> {
    let (rest, name) = terminated(name, mark(b'=')).parse(input)?;
    let (rest, value) = terminated(value, mark(b';')).parse(rest)?;
    Ok((rest, (name, input.alloc(value))))
}

fn assert<'s, 'a>(input: Input<'s, 'a>) -> Parsed<'s, 'a, &'a Assert<'a>> {
    let (rest, condition) = terminated(value, mark(b',')).parse(input)?;
    let (rest, message) = terminated(value, mark(b';')).parse(rest)?;
    Ok((rest, input.alloc(Assert { condition, message })))
}
