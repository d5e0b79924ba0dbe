//! Creates records. A new record holds only its name and the code that created it. The module
//! `fields` computes its fields when they are needed.

use std::ops::{Index, IndexMut};

use rustc_hash::{FxHashMap, FxHashSet};

use super::clock::Time;
use super::demand::WantedId;
use super::fields::Assignment;
use super::index::{DefState, Global};
use super::scope::{Env, Thunk};
use super::statement::Context;
use super::value::Value;
use super::{Evaluator, Result, record_view};
use crate::llvm::tablegen::ast::{Call, Def, Span};
use crate::llvm::tablegen::lex::Pos;
use crate::llvm::tablegen::symbol::Symbol;

/// A marker character that we append to the name of an anonymous record.
///
/// llvm-tblgen numbers such names (`anonymous_7`) across all records. We skip most records, so our
/// numbers differ. The marker shows when such a name has ended up in a string, which must then not
/// be returned to the caller.
pub const UNNUMBERED: char = '\u{10FFFF}';

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RecordId(u32);

pub struct Record<'a> {
    pub name: &'a str,
    pub pos: Pos,
    /// When llvm-tblgen would create the record. Code that runs earlier does not see it.
    pub time: Time,
    pub created_by: CreatedBy<'a>,
    /// The declarations and `let`s of the record's fields. This is empty until a field is first
    /// needed.
    pub assignments: &'a [Assignment<'a>],
}

/// The code that created a record.
#[derive(Clone, Copy)]
pub enum CreatedBy<'a> {
    /// A `def` statement, with the loops, `let`s and `defm`s that enclose it.
    Def(&'a Def<'a>, Context<'a>),
    /// An instantiation inside a value, such as `Class<1>`, with one entry for each parameter of
    /// the class. `None` means that the default applies.
    Inline(&'a Call<'a>, &'a [Option<&'a Thunk<'a>>]),
}

impl<'a> CreatedBy<'a> {
    fn parents(self) -> Vec<&'a Call<'a>> {
        match self {
            CreatedBy::Def(def, context) => {
                let added = context.defms().flat_map(|defm| defm.classes);
                def.parents.iter().chain(added).copied().collect()
            }
            CreatedBy::Inline(call, _) => vec![call],
        }
    }

    fn unit(self) -> Option<usize> {
        match self {
            CreatedBy::Def(_, context) => Some(context.unit),
            CreatedBy::Inline(..) => None,
        }
    }

    /// The scope of the record's `def`, followed by the scope of each `defm` that it was expanded
    /// from. A record that a value instantiates has none.
    pub fn surroundings(self) -> Vec<Env<'a>> {
        let CreatedBy::Def(_, context) = self else { return Vec::new() };
        let mut scopes = vec![context.env];
        scopes.extend(context.defms().map(|defm| defm.context.env));
        scopes
    }
}

#[derive(Default)]
pub struct Records<'a> {
    all: Vec<Record<'a>>,
    /// The records that values such as `Class<1>` have created. Writing the same class with the
    /// same arguments again gives the same record.
    instances: FxHashMap<Instance<'a>, RecordId>,
    anonymous_names: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct Instance<'a> {
    class: Symbol,
    /// One entry for each parameter of the class. `None` means that the default applies.
    arguments: &'a [Option<InstanceArgument<'a>>],
}

/// The value of a template argument, and whether it was passed by position or by name. llvm-tblgen
/// creates two different records for `C<1>` and `C<n = 1>`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct InstanceArgument<'a> {
    value: Value<'a>,
    is_positional: bool,
}

impl Records<'_> {
    fn next_id(&self) -> RecordId {
        RecordId(self.all.len() as u32)
    }

    /// The ids of all records that have been created so far.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = RecordId> + use<> {
        (0..self.next_id().0).map(RecordId)
    }
}

impl<'a> Index<RecordId> for Records<'a> {
    type Output = Record<'a>;

    fn index(&self, id: RecordId) -> &Record<'a> {
        &self.all[id.0 as usize]
    }
}

impl<'a> IndexMut<RecordId> for Records<'a> {
    fn index_mut(&mut self, id: RecordId) -> &mut Record<'a> {
        &mut self.all[id.0 as usize]
    }
}

impl<'a> Evaluator<'a> {
    pub fn is_a(&mut self, id: RecordId, class: Symbol) -> Result<bool> {
        let record = &self.records[id];
        self.derives(record.created_by.parents(), class, record.pos)
    }

    /// Whether any of the parent classes in `calls` is `ancestor` or derives from it.
    pub fn derives(
        &mut self,
        mut calls: Vec<&'a Call<'a>>,
        ancestor: Symbol,
        pos: Pos,
    ) -> Result<bool> {
        let mut seen = FxHashSet::default();
        while let Some(call) = calls.pop() {
            if call.name == ancestor {
                return Ok(true);
            }
            self.budget.steps(1, pos)?;
            if let Some(&class) = self.index.classes.get(&call.name)
                && seen.insert(call.name)
            {
                calls.extend(self.class_template(class).parents);
            }
        }
        Ok(false)
    }

    /// The classes that the record derives from, directly or not, and that have no parent themselves.
    pub fn root_classes(&mut self, id: RecordId) -> Result<Vec<Symbol>> {
        let mut calls = self.records[id].created_by.parents();
        let mut seen = FxHashSet::default();
        let mut roots = Vec::new();
        while let Some(call) = calls.pop() {
            self.budget.steps(1, call.span.start)?;
            if let Some(&class) = self.index.classes.get(&call.name)
                && seen.insert(call.name)
            {
                match self.class_template(class).parents {
                    [] => roots.push(call.name),
                    parents => calls.extend(parents),
                }
            }
        }
        Ok(roots)
    }

    pub fn anonymous_name(&mut self, prefix: &str, pos: Pos) -> Result<&'a str> {
        self.records.anonymous_names += 1;
        let name = format!("anonymous_{}{UNNUMBERED}", self.records.anonymous_names);
        self.concat([prefix, &name], pos)
    }

    /// Creates a record, which is anonymous if `name` is `None`. If the caller asked for one of its
    /// classes, the record is passed to the caller at once.
    pub fn add_record(
        &mut self,
        name: Option<&'a str>,
        created_by: CreatedBy<'a>,
        span: Span,
    ) -> Result<RecordId> {
        let pos = span.start;
        // Count twice the record's size, to allow for its entries in the lookup tables.
        self.budget.spend(2 * size_of::<Record<'a>>(), pos)?;
        let name = match name {
            Some(name) => name,
            None => self.anonymous_name("", pos)?,
        };
        let id = self.records.next_id();
        self.records.all.push(Record {
            name,
            pos,
            time: self.clock.now(),
            created_by,
            assignments: &[],
        });
        self.publish_name(id)?;
        if let Some(unit) = created_by.unit() {
            self.index.units[unit].records.push(id);
        }

        let parents = created_by.parents();
        self.budget.steps(parents.len(), pos)?;
        let wanted = self.index.wanted_ancestors(parents.iter().map(|parent| parent.name));
        let yields = |parent: &&Call<'a>| self.demand.yielding.contains(&parent.name);
        if !wanted.is_empty() {
            self.hand_over(id, &wanted)?;
        } else if self.demand.has_inline_site(span) || parents.iter().any(yields) {
            // The record's fields may instantiate a class that the caller asked for. Collecting the
            // assignments queues those values for evaluation.
            self.assignments(id)?;
        }
        Ok(id)
    }

    /// Makes a new record known by its name. It is an error if another record has that name, or if
    /// a global variable that is defined after the record has it.
    fn publish_name(&mut self, id: RecordId) -> Result<()> {
        let Record { name, pos, time, created_by, .. } = self.records[id];
        let name = self.stream.symbols.intern(name);
        let def = Global { visible: time.pos, meaning: DefState::Created(id) };
        let rival = match self.index.defs.get(&name).map(|def| def.meaning) {
            None => None,
            Some(DefState::Promised(unit)) if Some(unit) == created_by.unit() => None,
            Some(DefState::Promised(unit)) => Some(self.index.units[unit].statement.span.start),
            Some(DefState::Created(other)) => Some(self.records[other].pos),
        };
        if let Some(rival) = rival {
            // The error points at the later definition in the text, whichever of the two ran first.
            return self.repeated(name, pos.max(rival));
        }
        if let Some(variable) = self.index.variables.get(&name)
            && variable.visible > def.visible
        {
            return self.repeated(name, variable.visible - 1);
        }
        self.index.defs.insert(name, def);
        Ok(())
    }

    /// Checks the template arguments and asserts of the record `id`, and then passes the record to
    /// the caller, once for each of the requested classes in `wanted`.
    fn hand_over(&mut self, id: RecordId, wanted: &[WantedId]) -> Result<()> {
        let layout = self.lay_out(id)?;
        for argument in layout.arguments {
            self.check(argument)?;
        }
        for (assert, env) in layout.asserts {
            if !self.holds(&assert.condition, env)? {
                return self.assertion_failed(assert, env);
            }
        }
        for &class in wanted {
            let taker = self.demand.taker(class);
            taker.add(&mut record_view::Record::new(self, id, taker.class()))?;
        }
        Ok(())
    }

    /// Evaluates an instantiation in a value, such as `Class<1>`. It creates an anonymous record,
    /// unless the same class was instantiated with the same arguments before.
    pub fn instance(&mut self, call: &'a Call<'a>, env: Env<'a>) -> Result<RecordId> {
        let pos = call.span.start;
        let arguments = self.instance_arguments(call, env)?;
        let instance = Instance { class: call.name, arguments };
        if let Some(&id) = self.records.instances.get(&instance) {
            return Ok(id);
        }
        // The record is shared by all equal instantiations, so it gets the arguments' values and
        // not the scope of this one.
        let given = self.each(arguments, |this, argument| match argument {
            Some(argument) => this.known(argument.value, pos).map(Some),
            None => Ok(None),
        })?;
        let created_by = CreatedBy::Inline(call, self.slice(given, pos)?);
        // Register the record before creating it, because its own fields may contain the same
        // instantiation.
        self.records.instances.insert(instance, self.records.next_id());
        self.add_record(None, created_by, call.span)
    }

    fn instance_arguments(
        &mut self,
        call: &'a Call<'a>,
        env: Env<'a>,
    ) -> Result<&'a [Option<InstanceArgument<'a>>]> {
        let pos = call.span.start;
        let class = self.require_class(call)?;
        let parameters = self.class_template(class).parameters;
        let positional = call.arguments.iter().take_while(|given| given.label.is_none()).count();
        let mut arguments = Vec::new();
        for (index, thunk) in self.arguments(call, parameters, env)?.into_iter().enumerate() {
            let value = thunk.map(|thunk| self.force(thunk)).transpose()?;
            // Hashing the argument visits the whole value, so count that work.
            self.weigh(value.unwrap_or(Value::Unset), pos)?;
            let is_positional = index < positional;
            arguments.push(value.map(|value| InstanceArgument { value, is_positional }));
        }
        self.slice(arguments, pos)
    }
}
