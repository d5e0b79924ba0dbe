//! The bang operators that steer evaluation, bind a variable or take a type.

use super::record::RecordId;
use super::scope::{Binding, Env};
use super::value::Value;
use super::{Evaluator, Result, invalid, unresolved};
use crate::tablegen::ast::{Expr, ExprKind, Operation, Type};
use crate::tablegen::lex::Pos;

impl<'a> Evaluator<'a> {
    pub fn operation(
        &mut self,
        operation: &'a Operation<'a>,
        env: Env<'a>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        let name = self.text(operation.name);
        if let ("foreach" | "filter", [variables @ .., _, body])
        | ("foldl", [_, _, variables @ .., body]) = (name, operation.arguments)
        {
            for variable in variables {
                if let ExprKind::Name(variable) = variable.kind {
                    self.refuse_capture(variable, body.span, env)?;
                }
            }
        }
        match (name, operation.arguments) {
            ("if", [condition, then, otherwise]) => {
                let branch = if self.holds(condition, env)? { then } else { otherwise };
                self.eval(branch, env)
            }
            ("cond", clauses) => self.cond(clauses, env, pos),
            ("and" | "or", operands @ [_, _, ..]) => {
                // As in llvm-tblgen, nothing is evaluated once no operand can change the result.
                let decided = if name == "and" { 0 } else { -1 };
                let mut result = !decided;
                for operand in operands {
                    if result != decided {
                        let next = self
                            .eval(operand, env)
                            .and_then(|v| self.int(v, operand.span.start))?;
                        result = if name == "and" { result & next } else { result | next };
                    }
                }
                Ok(Value::Int(result))
            }
            ("foreach", [variable, over, body]) => {
                let over = self.eval(over, env)?;
                self.map(over, pos, &|this, item| {
                    this.with(variable, item, env).and_then(|env| this.eval(body, env))
                })
            }
            ("filter", [variable, over, condition]) => {
                let mut kept = Vec::new();
                for item in self.eval(over, env).and_then(|list| self.items(list, pos))? {
                    let env = self.with(variable, *item, env)?;
                    kept.extend(self.holds(condition, env)?.then_some(*item));
                }
                self.list(kept, pos)
            }
            ("foldl", [start, over, total, variable, body]) => {
                let start = self.eval(start, env)?;
                let items = self.eval(over, env).and_then(|list| self.items(list, pos))?;
                items.iter().try_fold(start, |so_far, item| {
                    let env = self.with(total, so_far, env)?;
                    let env = self.with(variable, *item, env)?;
                    self.eval(body, env)
                })
            }
            ("instances", [] | [_]) => self.instances(operation, env, pos),
            _ if !KNOWN.split_ascii_whitespace().any(|known| known == name) => {
                unresolved(pos, format!("unknown operator `!{name}`"))
            }
            (_, arguments) => {
                let values = self.eval_all(arguments, env)?;
                let result = match operation.ty {
                    Some(ty) => self.typed(name, self.resolve(ty), &values, pos)?,
                    None => self.function(name, &values, pos)?,
                };
                let Some(result) = result else { return self.wrong_operands(name, &values, pos) };
                self.refuse_early_fold(name, arguments, &values, result, env).map(|()| result)
            }
        }
    }

    fn wrong_operands(&self, name: &str, values: &[Value<'a>], pos: Pos) -> Result<Value<'a>> {
        let operands =
            crate::diagnostic::list(values.iter().take(5).map(|value| self.describe(*value)));
        let message = format!("`!{name}` cannot be applied to ({operands})");
        if values.contains(&Value::Unset) {
            unresolved(pos, message)
        } else {
            invalid(pos, message)
        }
    }

    fn with(&mut self, variable: &Expr<'a>, value: Value<'a>, env: Env<'a>) -> Result<Env<'a>> {
        match variable.kind {
            ExprKind::Name(name) => {
                self.bind(env, Binding::Value(name, value), variable.span.start)
            }
            _ => invalid(variable.span.start, "expected the name of a variable"),
        }
    }

    fn cond(&mut self, clauses: &'a [Expr<'a>], env: Env<'a>, pos: Pos) -> Result<Value<'a>> {
        // llvm-tblgen resolves every clause, and so makes the records in those that it does not take.
        for part in clauses {
            if self.has_inline_site(part.span) {
                self.thunk(part, env, None)?;
            }
        }
        for clause in clauses.chunks(2) {
            if self.holds(&clause[0], env)? {
                return self.eval(&clause[1], env);
            }
        }
        unresolved(pos, "no condition of this `!cond` is true")
    }

    /// `!foreach` over a list, or over every node of a dag and of the dags in it.
    fn map(
        &mut self,
        over: Value<'a>,
        pos: Pos,
        f: &dyn Fn(&mut Self, Value<'a>) -> Result<Value<'a>>,
    ) -> Result<Value<'a>> {
        let Value::Dag(nodes) = over else {
            let mapped = self
                .items(over, pos)?
                .iter()
                .map(|item| f(self, *item))
                .collect::<Result<Vec<_>>>()?;
            return self.list(mapped, pos);
        };
        let mapped = nodes.iter().map(|&(node, label)| match node {
            Value::Dag(_) => Ok((self.descend(pos, |this| this.map(node, pos, f))?, label)),
            _ => Ok((f(self, node)?, label)),
        });
        let mapped = mapped.collect::<Result<Vec<_>>>()?;
        self.slice(mapped, pos).map(Value::Dag)
    }

    fn instances(
        &mut self,
        operation: &'a Operation<'a>,
        env: Env<'a>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        let Some(Type::Named(class)) = operation.ty else {
            return invalid(pos, "expected a class, as in `!instances<Class>()`");
        };
        let pattern = operation.arguments.first();
        let regex = pattern.map_or(Ok(Value::String("")), |pattern| self.eval(pattern, env))?;
        let regex = self.regex(self.string(regex, pos)?, pos)?;
        // Outside a record, llvm-tblgen takes the list as it parses, even in a loop or multiclass.
        let now = self.now;
        if env.owner.is_none() && pattern.is_none_or(|p| matches!(p.kind, ExprKind::String(_))) {
            self.now = (pos + 1, 0);
        }
        let found = self.instances_of(class, pos);
        self.now = now;
        let matches =
            |id: &RecordId| Some(*id) != env.owner && regex.is_match(self.record(*id).name);
        let matching: Vec<_> = found?.into_iter().filter(matches).collect();
        self.list(matching.into_iter().map(Value::Record), pos)
    }

    /// `None` if the operands are not of the kinds that it takes.
    fn typed(
        &mut self,
        name: &str,
        ty: Type<'a>,
        values: &[Value<'a>],
        pos: Pos,
    ) -> Result<Option<Value<'a>>> {
        if let Type::Named(class) = ty
            && !self.classes.contains_key(&class)
        {
            return invalid(pos, format!("unknown class `{}`", self.text(class)));
        }
        Ok(Some(match (name, ty, values) {
            ("cast", Type::String, &[value]) => Value::String(self.stringify(value, pos)?),
            ("cast", Type::Named(class), &[Value::String(name)]) => {
                match self.find(name, class, pos)? {
                    Some(id) => self.coerce(Value::Record(id), ty, pos)?,
                    None => {
                        return unresolved(
                            pos,
                            format!(
                                "no `{}` called `{name:.60}` is defined at this point",
                                self.text(class)
                            ),
                        );
                    }
                }
            }
            ("cast", _, &[value]) => self.coerce(value, ty, pos)?,
            ("isa", _, &[Value::Unset]) => return Ok(None),
            ("isa", Type::Bit, &[Value::Int(_)]) | ("isa", Type::Bits(_), &[Value::Int(_)]) => {
                true.into()
            }
            ("isa", _, &[value]) => self.convert(value, ty, pos)?.is_ok().into(),
            ("exists", Type::Named(class), &[Value::String(name)]) => {
                match self.find(name, class, pos)? {
                    Some(id) => self.is_a(id, class)?.into(),
                    None => {
                        self.misses += 1;
                        false.into()
                    }
                }
            }
            ("getdagop" | "getop", _, &[Value::Dag(nodes)]) => self.coerce(nodes[0].0, ty, pos)?,
            ("getdagarg", _, &[Value::Dag(nodes), key]) => {
                let argument = nodes[self.node_index(nodes, key, pos)?].0;
                self.convert(argument, ty, pos)?.unwrap_or(Value::Unset)
            }
            _ => return Ok(None),
        }))
    }
}

/// Tells an operator of a later LLVM from a wrong use of one that we know.
const KNOWN: &str = "cast eq add mul ne lt le gt ge not sub div xor shl sra srl logtwo strconcat \
    listconcat size empty head tail tolower toupper subst substr find match interleave repr \
    initialized range listsplat listremove listflatten isa exists con dag getdagop getop setdagop \
    setop getdagopname setdagopname getdagarg setdagarg getdagname setdagname \
    if and or foreach filter foldl instances";
