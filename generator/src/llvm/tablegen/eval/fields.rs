//! Computes the fields of a record, in two stages.
//!
//! `lay_out` walks the record's classes and body, and lists every field declaration and `let` in
//! order, without evaluating any. `field` then computes the value of one field from that list.

use super::index::Class;
use super::record::{CreatedBy, RecordId};
use super::scope::{Binding, Env, Thunk};
use super::statement::Context;
use super::value::Value;
use super::{Evaluator, Result, invalid};
use crate::llvm::tablegen::ast::{Assert, Call, Item, Let, LetMode, Type};
use crate::llvm::tablegen::lex::Pos;
use crate::llvm::tablegen::operator::Operator;
use crate::llvm::tablegen::symbol::Symbol;

/// A field declaration or a `let`, with its unevaluated value. A record's fields are stored as a
/// list of these, in the order in which llvm-tblgen applies them.
#[derive(Clone, Copy)]
pub struct Assignment<'a> {
    name: Symbol,
    kind: AssignmentKind<'a>,
    value: Option<&'a Thunk<'a>>,
}

#[derive(Clone, Copy)]
enum AssignmentKind<'a> {
    Declaration(&'a Type<'a>),
    Let(&'a Let<'a>),
}

impl Assignment<'_> {
    pub fn declares(&self, name: Symbol) -> bool {
        self.name == name && matches!(self.kind, AssignmentKind::Declaration(_))
    }

    /// Whether the assignment overwrites the whole field, unlike `let append` or an assignment to
    /// some of its bits.
    fn replaces_all(&self) -> bool {
        match self.kind {
            AssignmentKind::Declaration(_) => true,
            AssignmentKind::Let(source) => {
                source.mode == LetMode::Replace && source.bits.is_empty()
            }
        }
    }
}

/// The assignments, template arguments and asserts of one record, which are collected by walking
/// its classes and body.
pub struct Layout<'a> {
    id: RecordId,
    assignments: Vec<Assignment<'a>>,
    /// The template arguments that are passed to the record's classes, including indirect parents.
    pub arguments: Vec<&'a Thunk<'a>>,
    pub asserts: Vec<(&'a Assert<'a>, Env<'a>)>,
}

impl<'a> Layout<'a> {
    /// Returns `env` for an expression at the current point of the record. Such an expression sees
    /// only the fields that have been declared so far.
    fn here(&self, env: Env<'a>) -> Env<'a> {
        Env { owner: Some(self.id), declared: self.assignments.len() as u32, ..env }
    }
}

/// What one class, `def` or `defm` contributes to a record. Its parents are applied first, then the
/// enclosing `let` statements, and then its body.
struct Layer<'a> {
    env: Env<'a>,
    parents: &'a [&'a Call<'a>],
    /// The assignments of the `let ... in` statements that enclose the class, `def` or `defm`.
    lets: &'a [Assignment<'a>],
    body: &'a [Item<'a>],
}

impl<'a> Evaluator<'a> {
    /// Returns the field declarations and `let`s of the record `id`. They are collected on the
    /// first call.
    pub fn assignments(&mut self, id: RecordId) -> Result<&'a [Assignment<'a>]> {
        if self.records[id].assignments.is_empty() {
            self.lay_out(id)?;
        }
        Ok(self.records[id].assignments)
    }

    /// Walks the classes and body of the record `id`, and collects its assignments, template
    /// arguments and asserts. Nothing is evaluated here, so no expression can see a record that is
    /// only partly built.
    pub fn lay_out(&mut self, id: RecordId) -> Result<Layout<'a>> {
        let mut layout =
            Layout { id, assignments: Vec::new(), arguments: Vec::new(), asserts: Vec::new() };
        match self.records[id].created_by {
            CreatedBy::Inline(call, given) => {
                let class = self.require_class(call)?;
                self.add_class(&mut layout, class, given, call.span.start)?;
            }
            CreatedBy::Def(def, context) => {
                let Context { env, lets, .. } = context;
                let def_layer = Layer { env, parents: def.parents, lets, body: def.body };
                self.add_layer(&mut layout, def_layer)?;
                for defm in context.defms() {
                    let Context { env, lets, .. } = defm.context;
                    let outer = Layer { env, parents: defm.classes, lets, body: &[] };
                    self.add_layer(&mut layout, outer)?;
                }
            }
        }
        let pos = self.records[id].pos;
        self.records[id].assignments = self.slice(layout.assignments.iter().copied(), pos)?;
        Ok(layout)
    }

    fn add_class(
        &mut self,
        layout: &mut Layout<'a>,
        class: Class<'a>,
        given: &[Option<&'a Thunk<'a>>],
        pos: Pos,
    ) -> Result<()> {
        let template = self.class_template(class);
        let name = self.records[layout.id].name;
        let outer = layout.here(class.context.env);
        let layer = Layer {
            env: self.enter(outer, name, template.parameters, given, pos)?,
            parents: template.parents,
            lets: class.context.lets,
            body: template.body,
        };
        self.descend(pos, |this| this.add_layer(layout, layer))
    }

    fn add_layer(&mut self, layout: &mut Layout<'a>, layer: Layer<'a>) -> Result<()> {
        let pos = self.records[layout.id].pos;
        let visible_fields = Binding::Fields { from: layout.assignments.len() as u32 };
        let env = self.bind(layer.env, visible_fields, pos)?;
        self.add_parents(layout, layer.parents, env)?;
        for assignment in layer.lets {
            self.add_assignment(layout, *assignment, pos)?;
        }
        self.add_body(layout, layer.body, env)
    }

    fn add_parents(
        &mut self,
        layout: &mut Layout<'a>,
        parents: &'a [&'a Call<'a>],
        env: Env<'a>,
    ) -> Result<()> {
        for (index, call) in parents.iter().enumerate() {
            let pos = call.span.start;
            let class = self.require_class(call)?;
            if self.derives(parents[..index].to_vec(), call.name, pos)? {
                return invalid(pos, format!("this is already a `{}`", self.text(call.name)));
            }
            // If the class has only a forward declaration at this point, it contributes no fields.
            if class.span.start < pos {
                let parameters = self.class_template(class).parameters;
                let given = self.arguments(call, parameters, layout.here(env))?;
                layout.arguments.extend(given.iter().flatten());
                self.add_class(layout, class, &given, pos)?;
            }
        }
        Ok(())
    }

    fn add_body(
        &mut self,
        layout: &mut Layout<'a>,
        body: &'a [Item<'a>],
        mut env: Env<'a>,
    ) -> Result<()> {
        for item in body {
            let here = layout.here(env);
            match item {
                Item::Field(field) => {
                    let value = field.value.map(|expr| self.thunk(expr, here, None)).transpose()?;
                    let kind = AssignmentKind::Declaration(&field.ty);
                    self.add_assignment(
                        layout,
                        Assignment { name: field.name, kind, value },
                        field.pos,
                    )?;
                }
                Item::Let(source) => {
                    let assignment = self.let_assignment(source, here)?;
                    self.add_assignment(layout, assignment, source.pos)?;
                }
                Item::Defvar(name, expr) => env = self.defvar(here, *name, expr)?,
                Item::Assert(assert) => {
                    let kept = (*assert, here);
                    self.budget.spend(size_of_val(&kept), assert.condition.span.start)?;
                    layout.asserts.push(kept);
                }
                Item::Dump => {}
            }
        }
        Ok(())
    }

    pub fn let_assignment(&mut self, source: &'a Let<'a>, env: Env<'a>) -> Result<Assignment<'a>> {
        let value = Some(self.thunk(source.value, env, None)?);
        Ok(Assignment { name: source.name, kind: AssignmentKind::Let(source), value })
    }

    fn add_assignment(
        &mut self,
        layout: &mut Layout<'a>,
        assignment: Assignment<'a>,
        pos: Pos,
    ) -> Result<()> {
        self.budget.steps(layout.assignments.len() / 32, pos)?;
        if let AssignmentKind::Let(source) = assignment.kind
            && layout.assignments.iter().all(|earlier| earlier.name != assignment.name)
        {
            return self.no_field(layout.id, assignment.name, source.pos);
        }
        layout.assignments.push(assignment);
        Ok(())
    }

    fn no_field<T>(&self, id: RecordId, name: Symbol, pos: Pos) -> Result<T> {
        let record = self.describe(Value::Record(id));
        invalid(pos, format!("{record} has no field `{}`", self.text(name)))
    }

    /// Evaluates the field `name` of the record `id`. If there is no such field, the error is
    /// reported at `pos`.
    pub fn field(&mut self, id: RecordId, name: Symbol, pos: Pos) -> Result<Value<'a>> {
        self.partial_field(id, name, None, pos)
    }

    /// Like `field`, but if `needed_bits` lists bit indexes, only those bits of the result are valid.
    /// Each `let` of other bits is skipped, which allows `let F{1} = !not(F{0})`.
    pub fn partial_field(
        &mut self,
        id: RecordId,
        name: Symbol,
        needed_bits: Option<&[Value<'a>]>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        let assignments = self.assignments(id)?;
        self.budget.steps(assignments.len() / 32, pos)?;
        let of_field: Vec<&Assignment<'a>> =
            assignments.iter().filter(|assignment| assignment.name == name).collect();
        let Some(AssignmentKind::Declaration(ty)) =
            of_field.first().map(|assignment| assignment.kind)
        else {
            return self.no_field(id, name, pos);
        };
        let last_whole =
            of_field.iter().rposition(|assignment| assignment.replaces_all()).unwrap_or(0);
        self.when_made(id, |this| {
            let mut value = Value::Unset;
            for assignment in &of_field[last_whole..] {
                if let Some(needed) = needed_bits
                    && this.sets_only_other_bits(assignment, needed)?
                {
                    continue;
                }
                value = this.assign(value, *ty, assignment, pos)?;
            }
            Ok(value)
        })
    }

    /// Whether `assignment` is a `let Field{ranges}` whose ranges have none of the bit indexes `needed`.
    fn sets_only_other_bits(
        &mut self,
        assignment: &Assignment<'a>,
        needed: &[Value<'a>],
    ) -> Result<bool> {
        let AssignmentKind::Let(source) = assignment.kind else { return Ok(false) };
        let Some(thunk) = assignment.value else { return Ok(false) };
        let set = self.ranges(source.bits, thunk.env, source.pos)?;
        self.budget.steps(set.len().saturating_mul(needed.len()) / 16, source.pos)?;
        let is_needed = |index: &Value<'a>| needed.iter().any(|bit| bit.as_int() == index.as_int());
        Ok(!set.is_empty() && !set.iter().any(is_needed))
    }

    /// Applies `assignment` to a field of type `ty` whose value is `old`, and returns the new
    /// value.
    fn assign(
        &mut self,
        old: Value<'a>,
        ty: Type<'a>,
        assignment: &Assignment<'a>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        let Some(thunk) = assignment.value else { return self.coerce(Value::Unset, ty, pos) };
        let new = self.force(thunk)?;
        let pos = thunk.expr.span.start;
        let AssignmentKind::Let(source) = assignment.kind else { return self.coerce(new, ty, pos) };
        if !source.bits.is_empty() {
            let Value::Bits(old) = old else { return self.mismatch("a field of bits", old, pos) };
            return self.replace_bits(old, source.bits, new, thunk.env, pos);
        }
        let new = self.coerce(new, ty, pos)?;
        match source.mode {
            LetMode::Append if old != Value::Unset => self.concatenate([old, new], ty, source.pos),
            LetMode::Prepend if old != Value::Unset => self.concatenate([new, old], ty, source.pos),
            _ => Ok(new),
        }
    }

    /// Concatenates two lists, strings or dags of the type `ty`, for `let append` or `let prepend`.
    fn concatenate(&mut self, parts: [Value<'a>; 2], ty: Type<'a>, pos: Pos) -> Result<Value<'a>> {
        let operator = match self.resolve(ty) {
            Type::List(_) => Operator::ListConcat,
            Type::String => Operator::StrConcat,
            Type::Dag => Operator::Con,
            _ => return invalid(pos, "only a list, string or dag can be appended or prepended to"),
        };
        match self.untyped(operator, &parts, pos)? {
            Some(whole) => Ok(whole),
            None => self.wrong_operands(operator, &parts, pos),
        }
    }
}
