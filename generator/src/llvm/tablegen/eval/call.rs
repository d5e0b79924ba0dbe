//! Matches the template arguments in `Name<arguments>` with the parameters of that class or
//! multiclass.

use super::scope::{Binding, Env, Thunk};
use super::value::Value;
use super::{Evaluator, Result, invalid};
use crate::llvm::tablegen::ast::{Call, Declaration, ExprKind};
use crate::llvm::tablegen::lex::Pos;
use crate::llvm::tablegen::symbol::Symbol;

/// Whether an argument must be given for `parameter`. That is so if it has no default, or if its
/// default is the unset value `?`.
fn is_required(parameter: &Declaration<'_>) -> bool {
    parameter.value.is_none_or(|default| matches!(default.kind, ExprKind::Unset))
}

impl<'a> Evaluator<'a> {
    /// Returns one entry for each of `parameters`: the argument that `call` passes for it, or
    /// `None` if the default applies. Each argument will be evaluated lazily, in the scope
    /// `caller`.
    pub fn arguments(
        &mut self,
        call: &'a Call<'a>,
        parameters: &'a [Declaration<'a>],
        caller: Env<'a>,
    ) -> Result<Vec<Option<&'a Thunk<'a>>>> {
        self.budget.steps(parameters.len(), call.span.start)?;
        let mut given = vec![None; parameters.len()];
        for (position, argument) in call.arguments.iter().enumerate() {
            let index = self.parameter_for(call, position, parameters)?;
            let parameter = &parameters[index];
            if given[index].is_some() {
                let message = format!("`{}` is given twice", self.text(parameter.name));
                return invalid(argument.value.span.start, message);
            }
            given[index] = Some(self.thunk(&argument.value, caller, Some(&parameter.ty))?);
        }
        for (parameter, given) in parameters.iter().zip(&given) {
            if given.is_none() && is_required(parameter) {
                let callee = self.text(call.name);
                let missing = self.text(parameter.name);
                let message = format!("`{callee}` needs an argument for `{missing}`");
                return invalid(call.span.start, message);
            }
        }
        Ok(given)
    }

    /// Returns the index in `parameters` of the parameter that receives argument number `position`
    /// of `call`. The argument may be positional or named.
    fn parameter_for(
        &self,
        call: &Call<'a>,
        position: usize,
        parameters: &[Declaration<'a>],
    ) -> Result<usize> {
        let argument = &call.arguments[position];
        let pos = argument.value.span.start;
        let callee = self.text(call.name);
        let count = parameters.len();
        match argument.label {
            None if position < count => Ok(position),
            None => invalid(pos, format!("too many arguments: `{callee}` takes {count}")),
            Some(label) => match parameters.iter().position(|parameter| parameter.name == label) {
                Some(index) => Ok(index),
                None => invalid(pos, format!("`{callee}` has no parameter `{}`", self.text(label))),
            },
        }
    }

    /// Builds the scope for the body of a class or multiclass. It extends `outer` with `NAME`,
    /// bound to `name`, and with each parameter, bound to its `given` argument or else to its
    /// default. A default may refer to `NAME` and to earlier parameters.
    pub fn enter(
        &mut self,
        outer: Env<'a>,
        name: &'a str,
        parameters: &'a [Declaration<'a>],
        given: &[Option<&'a Thunk<'a>>],
        pos: Pos,
    ) -> Result<Env<'a>> {
        let mut env = self.bind(outer, Binding::Value(Symbol::NAME, Value::String(name)), pos)?;
        for (parameter, given) in parameters.iter().zip(given) {
            let thunk = match (*given, parameter.value) {
                (Some(thunk), _) => thunk,
                (None, Some(default)) => self.thunk(default, env, Some(&parameter.ty))?,
                (None, None) => unreachable!("`arguments` refuses a missing argument"),
            };
            env = self.bind(env, Binding::Parameter(parameter.name, thunk), pos)?;
        }
        Ok(env)
    }
}
