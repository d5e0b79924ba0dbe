//! The evaluator's first pass. It registers the classes, multiclasses, global names and top-level
//! statements of the file, without evaluating anything.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::demand::{Progress, Unit, WantedId};
use super::record::RecordId;
use super::scope::Thunk;
use super::statement::Context;
use super::{Evaluator, Result, invalid};
use crate::llvm::tablegen::Skipped;
use crate::llvm::tablegen::ast::{
    Block, Call, Heading, Item, Program, Role, Span, Statement, StatementKind, Template, Type, Use,
};
use crate::llvm::tablegen::lex::Pos;
use crate::llvm::tablegen::parse::statement_at;
use crate::llvm::tablegen::symbol::Symbol;

#[derive(Default)]
pub struct Index<'a> {
    pub classes: FxHashMap<Symbol, Class<'a>>,
    multiclasses: FxHashMap<Symbol, Multiclass<'a>>,
    /// The type aliases that `deftype` statements define, by name.
    pub aliases: FxHashMap<Symbol, Type<'a>>,
    /// The records by name. A record may have the name of an earlier global variable, and the name
    /// means the record from then on.
    pub defs: FxHashMap<Symbol, Global<DefState>>,
    /// The names that a top-level `defvar` or `defset` defines.
    pub variables: FxHashMap<Symbol, Global<Variable<'a>>>,
    /// The top-level statements that may create records, in source order.
    pub units: Vec<Unit<'a>>,
    /// The name of every class and multiclass, in source order, with the classes and multiclasses
    /// that its definition uses.
    pub templates: Vec<(Symbol, &'a [Use])>,
    /// A cache of the syntax trees of classes and multiclasses, keyed by the position of their
    /// first token. A tree is parsed when it is first needed.
    trees: FxHashMap<Pos, &'a Statement<'a>>,
}

#[derive(Clone, Copy)]
pub struct Class<'a> {
    pub context: &'a Context<'a>,
    /// Whether the class was written as `class X;`. That may be a forward declaration, so a second
    /// definition is allowed.
    is_bare: bool,
    /// The position from which the class may be used. It is before `span` if the class has a
    /// forward declaration.
    declared: Pos,
    pub span: Span,
    /// Which of the classes that the caller asked for this class is, or derives from.
    pub wanted: &'a [WantedId],
}

#[derive(Clone, Copy)]
pub struct Multiclass<'a> {
    pub context: &'a Context<'a>,
    pub span: Span,
}

/// What a name stands for at the top level of the file: a record or a variable.
#[derive(Clone, Copy)]
pub struct Global<T> {
    /// The end of the defining statement. Only the text from this position on may use the name.
    pub visible: Pos,
    pub meaning: T,
}

/// Whether the record of a `def` has been created yet.
#[derive(Clone, Copy)]
pub enum DefState {
    /// The statement `def Name ...` has not run yet. The number is its index in `Index::units`.
    Promised(usize),
    Created(RecordId),
}

/// Where the value of a global variable comes from.
#[derive(Clone)]
pub enum Variable<'a> {
    /// The expression of a `defvar`, or the list of a `defset` that has been evaluated.
    Value(&'a Thunk<'a>),
    /// A `defset` that has not been evaluated. It lists the records that this range of
    /// `Index::units` creates, and has this type.
    Set(Range<usize>, &'a Type<'a>),
}

/// Whether a `defvar` in a block of statements defines a global or a local variable.
#[derive(Clone, Copy, PartialEq)]
enum Variables {
    Global,
    /// The variable is visible only in the rest of the block, as inside `let ... in { }`.
    Local,
}

impl<'a> Index<'a> {
    /// Whether a record or a global variable called `name` is known so far.
    pub fn has_global(&self, name: Symbol) -> bool {
        self.defs.contains_key(&name) || self.variables.contains_key(&name)
    }

    /// Looks up the class `name`. Returns `None` unless it is declared before `pos`.
    fn class_before(&self, name: Symbol, pos: Pos) -> Option<&Class<'a>> {
        self.classes.get(&name).filter(|class| class.declared < pos)
    }

    fn multiclass_before(&self, name: Symbol, pos: Pos) -> Option<&Multiclass<'a>> {
        self.multiclasses.get(&name).filter(|multiclass| multiclass.span.start < pos)
    }

    pub fn class(&self, call: &Call<'a>) -> Option<Class<'a>> {
        self.class_before(call.name, call.span.start).copied()
    }

    pub fn multiclass(&self, call: &Call<'a>) -> Option<Multiclass<'a>> {
        self.multiclass_before(call.name, call.span.start).copied()
    }

    /// Whether the class or multiclass that `used` names is declared before that use.
    fn knows(&self, used: &Use) -> bool {
        let is_class = || self.class_before(used.name, used.pos).is_some();
        let is_multiclass = || self.multiclass_before(used.name, used.pos).is_some();
        match used.role {
            Role::Parent | Role::Inline => is_class(),
            Role::Multiclass => is_multiclass(),
            Role::Either => is_class() || is_multiclass(),
        }
    }

    /// Of the classes that the caller asked for, returns those that a record with these `parents`
    /// derives from.
    pub fn wanted_ancestors(&self, parents: impl Iterator<Item = Symbol>) -> Vec<WantedId> {
        let mut wanted = Vec::new();
        for class in parents.filter_map(|parent| self.classes.get(&parent)) {
            wanted.extend_from_slice(class.wanted);
        }
        wanted.sort();
        wanted.dedup();
        wanted
    }

    fn list_templates(&mut self, block: Block<'a>, program: &'a Program<'a>) {
        for statement in block {
            match statement.kind {
                StatementKind::Skimmed(Heading::Class { name, .. } | Heading::Multiclass(name)) => {
                    self.templates.push((name, program.uses_in(statement.span)));
                }
                StatementKind::Let { body, .. } | StatementKind::Defset(_, _, body) => {
                    self.list_templates(body, program);
                }
                _ => {}
            }
        }
    }
}

impl<'a> Evaluator<'a> {
    pub fn index_program(&mut self) -> Result<()> {
        let statements = self.program.statements;
        self.index.list_templates(statements, self.program);
        // This must come first: `index_block` creates thunks, and `thunk` needs to know which
        // expressions instantiate a requested class.
        self.find_what_yields()?;
        self.index.units.reserve(statements.len());
        self.index.defs.reserve(statements.len());
        let mut context: &'a Context<'a> = self.arena.alloc(Context::default());
        self.index_block(statements, &mut context, Variables::Global)
    }

    /// Registers the statements of `block`. A local `defvar` replaces `context`, so that the
    /// statements after it see the variable.
    fn index_block(
        &mut self,
        block: Block<'a>,
        context: &mut &'a Context<'a>,
        variables: Variables,
    ) -> Result<()> {
        for statement in block {
            let span = statement.span;
            match statement.kind {
                StatementKind::Skimmed(Heading::Class { name, is_bare }) => {
                    let class = Class { context, is_bare, declared: span.start, span, wanted: &[] };
                    self.index_class(name, class)?;
                }
                StatementKind::Skimmed(Heading::Multiclass(name)) => {
                    let multiclass = Multiclass { context, span };
                    if self.index.multiclasses.insert(name, multiclass).is_some() {
                        return self.repeated(name, span.start);
                    }
                }
                StatementKind::Deftype(name, ty) => {
                    let ty = self.resolve(*ty);
                    if self.index.aliases.insert(name, ty).is_some() {
                        return self.repeated(name, span.start);
                    }
                }
                StatementKind::Defvar(name, expr) if variables == Variables::Global => {
                    let thunk = self.thunk(expr, context.env, None)?;
                    self.define_variable(name, Variable::Value(thunk), span)?;
                }
                StatementKind::Defvar(name, expr) => {
                    let env = self.defvar(context.env, name, expr)?;
                    *context = self.arena.alloc(Context { env, ..**context });
                }
                StatementKind::Let { lets, body, braced } => {
                    let inner = self.under_lets(**context, lets)?;
                    let mut inner: &'a Context<'a> = self.arena.alloc(inner);
                    let variables = if braced { Variables::Local } else { variables };
                    self.index_block(body, &mut inner, variables)?;
                }
                StatementKind::Defset(name, ty, body) => {
                    let first = self.index.units.len();
                    self.index_block(body, context, variables)?;
                    let units = first..self.index.units.len();
                    self.define_variable(name, Variable::Set(units, ty), span)?;
                }
                StatementKind::Dump => {}
                _ => self.index_unit(statement, context)?,
            }
        }
        Ok(())
    }

    fn index_unit(&mut self, statement: &'a Statement<'a>, context: &'a Context<'a>) -> Result<()> {
        let mut promised = false;
        if let StatementKind::Skimmed(Heading::Def(name)) = statement.kind
            && self.local(name, context.env, statement.span.start)?.is_none()
        {
            let meaning = DefState::Promised(self.index.units.len());
            let def = Global { visible: statement.span.end, meaning };
            if self.index.defs.insert(name, def).is_some() {
                return self.repeated(name, statement.span.start);
            }
            promised = true;
        }
        let uses = self.program.uses_in(statement.span);
        let progress = Progress::Waiting;
        self.index.units.push(Unit {
            statement,
            context,
            uses,
            promised,
            progress,
            records: Vec::new(),
        });
        Ok(())
    }

    fn index_class(&mut self, name: Symbol, mut class: Class<'a>) -> Result<()> {
        match self.index.classes.get(&name) {
            Some(ahead) if ahead.is_bare => class.declared = ahead.declared,
            // A target may redefine a class of our substitute for Target.td. For example,
            // `ProcessorAlias` is defined by AArch64 itself up to LLVM 23.
            Some(earlier) if self.stream.is_in_stand_in(earlier.span.start) => {}
            Some(_) => return self.repeated(name, class.span.start),
            None => {}
        }
        let uses = self.program.uses_in(class.span);
        let parents = uses.iter().filter(|used| used.role == Role::Parent);
        if let Some(parent) = parents.clone().find(|parent| parent.name == name) {
            return invalid(parent.pos, "a class cannot derive from itself");
        }
        let mut wanted = self.index.wanted_ancestors(parents.map(|parent| parent.name));
        wanted.extend(self.demand.wanted_as(name));
        class.wanted = self.arena.alloc_slice_copy(&wanted);
        self.index.classes.insert(name, class);
        Ok(())
    }

    /// Registers the global variable that the statement at `span` defines. Unlike a `def`, a
    /// variable may not take the name of any earlier record or variable.
    fn define_variable(&mut self, name: Symbol, meaning: Variable<'a>, span: Span) -> Result<()> {
        if self.index.has_global(name) {
            return self.repeated(name, span.start);
        }
        self.index.variables.insert(name, Global { visible: span.end, meaning });
        Ok(())
    }

    /// Returns the error that `name` is already defined.
    pub fn repeated<T>(&self, name: Symbol, pos: Pos) -> Result<T> {
        invalid(pos, format!("`{:.60}` is already defined", self.text(name)))
    }

    /// Returns the full syntax tree of the top-level statement at `span`, parsing it on first use.
    fn tree(&mut self, span: Span) -> StatementKind<'a> {
        let parse = || statement_at(self.arena, &self.stream, span.start);
        self.index.trees.entry(span.start).or_insert_with(parse).kind
    }

    pub fn class_template(&mut self, class: Class<'a>) -> &'a Template<'a, Item<'a>> {
        match self.tree(class.span) {
            StatementKind::Class(template) => template,
            _ => unreachable!("indexed as a class"),
        }
    }

    pub fn multiclass_template(
        &mut self,
        multiclass: Multiclass<'a>,
    ) -> &'a Template<'a, Statement<'a>> {
        match self.tree(multiclass.span) {
            StatementKind::Multiclass(template) => template,
            _ => unreachable!("indexed as a multiclass"),
        }
    }

    pub fn require_class(&self, call: &Call<'a>) -> Result<Class<'a>> {
        match self.index.class(call) {
            Some(class) => Ok(class),
            None => self.unknown(call.name, call.span.start, Role::Parent),
        }
    }

    pub fn unknown<T>(&self, name: Symbol, pos: Pos, role: Role) -> Result<T> {
        let what = if role == Role::Multiclass { "multiclass" } else { "class" };
        invalid(pos, format!("unknown {what} `{}`", self.text(name)))
    }

    /// Checks that every class and multiclass that the file uses is defined, even in statements
    /// that will not run, because a misspelt parent would silently hide a feature.
    ///
    /// If every include was read, an unknown name is an error. Otherwise the name may be defined in
    /// a missing file, and the statements that use such names are returned.
    pub fn unknown_uses(&self) -> Result<Vec<Skipped>> {
        let mut skipped = Vec::new();
        let mut last_statement = None;
        for used in &self.program.uses {
            if self.index.knows(used) {
                continue;
            }
            if self.all_read() {
                return self.unknown(used.name, used.pos, used.role);
            }
            if last_statement != Some(used.statement) {
                last_statement = Some(used.statement);
                let unknown = self.text(used.name).to_owned();
                skipped.push(Skipped { place: self.stream.place(used.statement), unknown });
            }
        }
        Ok(skipped)
    }
}
