//! Dags, and the bang operators on them.

use super::scope::Env;
use super::value::{Node, Value};
use super::{Evaluator, Result, unresolved};
use crate::tablegen::ast::Expr;
use crate::tablegen::lex::Pos;
use crate::tablegen::symbol::Symbol;

impl<'a> Evaluator<'a> {
    pub fn dag_literal(
        &mut self,
        nodes: &'a [(Expr<'a>, Option<Symbol>)],
        env: Env<'a>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        let nodes = nodes
            .iter()
            .map(|(expr, label)| Ok((self.eval(expr, env)?, label.map(|label| self.text(label)))));
        let nodes = nodes.collect::<Result<Vec<_>>>()?;
        self.slice(nodes, pos).map(Value::Dag)
    }

    /// The node of the argument with this index or label.
    pub fn node_index(&mut self, nodes: &[Node<'a>], key: Value<'a>, pos: Pos) -> Result<usize> {
        self.budget.steps(nodes.len() / 16, pos)?;
        let found = match key {
            Value::String(label) => nodes[1..].iter().position(|node| node.1 == Some(label)),
            _ => usize::try_from(self.int(key, pos)?).ok().filter(|index| *index < nodes.len() - 1),
        };
        found.map_or_else(
            || unresolved(pos, format!("this dag has no argument for {}", self.describe(key))),
            |index| Ok(index + 1),
        )
    }

    fn label(&self, value: Value<'a>, pos: Pos) -> Result<Option<&'a str>> {
        if value == Value::Unset { Ok(None) } else { self.string(value, pos).map(Some) }
    }

    /// `None` if the operands are not of the kinds that it takes.
    pub fn on_dags(
        &mut self,
        name: &str,
        values: &[Value<'a>],
        pos: Pos,
    ) -> Result<Option<Value<'a>>> {
        let label_of = |node: Node<'a>| Ok(Some(node.1.map_or(Value::Unset, Value::String)));
        let (nodes, index, node) = match (name, values) {
            ("con", [_, _, ..]) => return self.join(values, pos),
            ("dag", &[operator, arguments, labels]) => {
                return self.compose(operator, arguments, labels, pos);
            }
            ("getdagop" | "getop", [Value::Dag(nodes)]) => return Ok(Some(nodes[0].0)),
            ("getdagopname", [Value::Dag(nodes)]) => return label_of(nodes[0]),
            ("getdagname", &[Value::Dag(nodes), key]) => {
                return label_of(nodes[self.node_index(nodes, key, pos)?]);
            }
            ("setdagop" | "setop", &[Value::Dag(nodes), operator]) => (nodes, 0, (operator, None)),
            ("setdagopname", &[Value::Dag(nodes), label]) => {
                (nodes, 0, (nodes[0].0, self.label(label, pos)?))
            }
            ("setdagarg" | "setdagname", &[Value::Dag(nodes), key, new]) => {
                let index = self.node_index(nodes, key, pos)?;
                let (value, label) = nodes[index];
                (
                    nodes,
                    index,
                    if name == "setdagarg" { (new, label) } else { (value, self.label(new, pos)?) },
                )
            }
            _ => return Ok(None),
        };
        let mut nodes = nodes.to_vec();
        nodes[index] = node;
        Ok(Some(Value::Dag(self.slice(nodes, pos)?)))
    }

    fn join(&mut self, dags: &[Value<'a>], pos: Pos) -> Result<Option<Value<'a>>> {
        let (mut operator, mut label, mut arguments) = (Value::Unset, None, Vec::new());
        for dag in dags {
            let Value::Dag([(own @ (Value::Unset | Value::Record(_)), own_label), rest @ ..]) =
                *dag
            else {
                return Ok(None);
            };
            if operator == Value::Unset {
                operator = *own;
            } else if *own != Value::Unset && *own != operator {
                return unresolved(pos, "the dags of this `!con` have different operators");
            }
            label = label.or(*own_label);
            arguments.push(rest);
        }
        let nodes = [(operator, label)].into_iter().chain(arguments.into_iter().flatten().copied());
        Ok(Some(Value::Dag(self.slice(nodes, pos)?)))
    }

    fn compose(
        &mut self,
        operator: Value<'a>,
        arguments: Value<'a>,
        labels: Value<'a>,
        pos: Pos,
    ) -> Result<Option<Value<'a>>> {
        let (arguments, labels) = match (arguments, labels) {
            (Value::List(arguments), Value::List(labels)) if arguments.len() == labels.len() => {
                (arguments, labels)
            }
            (Value::List(arguments), Value::Unset) => (arguments, &[][..]),
            (Value::Unset, Value::List(labels)) => (&[][..], labels),
            _ => return Ok(None),
        };
        let at =
            |list: &[Value<'a>], index: usize| list.get(index).copied().unwrap_or(Value::Unset);
        let mut nodes = vec![(operator, None)];
        for index in 0..arguments.len().max(labels.len()) {
            nodes.push((at(arguments, index), self.label(at(labels, index), pos)?));
        }
        Ok(Some(Value::Dag(self.slice(nodes, pos)?)))
    }
}
