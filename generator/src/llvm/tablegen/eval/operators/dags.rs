//! The operators on dags. A dag is stored as a slice of nodes, in which node 0 is the dag's
//! operator and the others are its arguments.

use super::Applied;
use crate::llvm::tablegen::eval::value::{Node, Value};
use crate::llvm::tablegen::eval::{Evaluator, Result, unresolved};
use crate::llvm::tablegen::lex::Pos;
use crate::llvm::tablegen::operator::Operator;

impl<'a> Evaluator<'a> {
    pub fn on_dags(&mut self, operator: Operator, values: &[Value<'a>], pos: Pos) -> Applied<'a> {
        use Value::Dag;
        let label_of = |node: Node<'a>| node.label.map_or(Value::Unset, Value::String);
        let result = match (operator, values) {
            (Operator::Con, [_, _, ..]) => return self.join(values, pos),
            (Operator::Dag, &[operator, arguments, labels]) => {
                return self.compose(operator, arguments, labels, pos);
            }
            (Operator::GetDagOp | Operator::GetOp, [Dag(nodes)]) => nodes[0].value,
            (Operator::GetDagOpName, [Dag(nodes)]) => label_of(nodes[0]),
            (Operator::GetDagName, &[Dag(nodes), key]) => {
                label_of(nodes[self.node_index(nodes, key, pos)?])
            }
            (Operator::SetDagOp | Operator::SetOp, &[Dag(nodes), value]) => {
                self.replace_node(nodes, 0, Node { value, label: None }, pos)?
            }
            (Operator::SetDagOpName, &[Dag(nodes), label]) => {
                let label = self.label(label, pos)?;
                self.replace_node(nodes, 0, Node { label, ..nodes[0] }, pos)?
            }
            (Operator::SetDagArg, &[Dag(nodes), key, value]) => {
                let index = self.node_index(nodes, key, pos)?;
                self.replace_node(nodes, index, Node { value, ..nodes[index] }, pos)?
            }
            (Operator::SetDagName, &[Dag(nodes), key, label]) => {
                let index = self.node_index(nodes, key, pos)?;
                let label = self.label(label, pos)?;
                self.replace_node(nodes, index, Node { label, ..nodes[index] }, pos)?
            }
            _ => return Ok(None),
        };
        Ok(Some(result))
    }

    /// Finds the dag argument that `key` selects, and returns its index in `nodes`. `key` is the
    /// argument's name, or its number counted from 0.
    pub fn node_index(&mut self, nodes: &[Node<'a>], key: Value<'a>, pos: Pos) -> Result<usize> {
        self.budget.steps(nodes.len() / 16, pos)?;
        let arguments = &nodes[1..];
        let found = match key {
            Value::String(label) => arguments.iter().position(|node| node.label == Some(label)),
            _ => usize::try_from(self.int(key, pos)?).ok(),
        };
        match found {
            Some(index) if index < arguments.len() => Ok(index + 1),
            _ => unresolved(pos, format!("this dag has no argument for {}", self.describe(key))),
        }
    }

    fn label(&self, value: Value<'a>, pos: Pos) -> Result<Option<&'a str>> {
        match value {
            Value::Unset => Ok(None),
            _ => self.string(value, pos).map(Some),
        }
    }

    fn replace_node(
        &mut self,
        nodes: &[Node<'a>],
        index: usize,
        new: Node<'a>,
        pos: Pos,
    ) -> Result<Value<'a>> {
        let mut nodes = nodes.to_vec();
        nodes[index] = new;
        self.dag(nodes, pos)
    }

    /// Evaluates `!con`, which concatenates the arguments of `dags`. Their operators must be the
    /// same record, or unset.
    fn join(&mut self, dags: &[Value<'a>], pos: Pos) -> Applied<'a> {
        let mut operator = Node { value: Value::Unset, label: None };
        let mut argument_lists = Vec::new();
        for dag in dags {
            let Value::Dag([head, arguments @ ..]) = *dag else { return Ok(None) };
            match head.value {
                Value::Unset => {}
                Value::Record(_) if operator.value == Value::Unset => operator.value = head.value,
                Value::Record(_) if operator.value == head.value => {}
                Value::Record(_) => {
                    return unresolved(pos, "the dags of this `!con` have different operators");
                }
                _ => return Ok(None),
            }
            operator.label = operator.label.or(head.label);
            argument_lists.push(arguments);
        }
        let arguments = argument_lists.into_iter().flatten().copied();
        self.dag(itertools::chain([operator], arguments), pos).map(Some)
    }

    /// Evaluates `!dag(operator, arguments, labels)`, which builds a dag from a list of arguments
    /// and a list of their names. Either list may be unset.
    fn compose(
        &mut self,
        operator: Value<'a>,
        arguments: Value<'a>,
        labels: Value<'a>,
        pos: Pos,
    ) -> Applied<'a> {
        let count = match (arguments, labels) {
            (Value::List(a), Value::List(b)) if a.len() == b.len() => a.len(),
            (Value::List(given), Value::Unset) | (Value::Unset, Value::List(given)) => given.len(),
            _ => return Ok(None),
        };
        let item = |list: Value<'a>, index: usize| match list {
            Value::List(items) => items[index],
            _ => Value::Unset,
        };
        let mut nodes = vec![Node { value: operator, label: None }];
        for index in 0..count {
            let label = self.label(item(labels, index), pos)?;
            nodes.push(Node { value: item(arguments, index), label });
        }
        self.dag(nodes, pos).map(Some)
    }
}
