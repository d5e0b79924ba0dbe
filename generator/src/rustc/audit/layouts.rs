//! Compares the data layout in each target specification with the one that an llc has for that
//! target. rustc refuses to compile for a target if the two differ.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::Path;

use itertools::Itertools;
use syn::visit::{self, Visit};

use super::intrinsics::PRINT_MODULE;
use super::specs::Spec;
use super::{Finding, Kind, Line, Llvm, quoted};
use crate::rustc::source::{RustSource, spelt};
use crate::support::diagnostic::Result;
use crate::support::program::Program;
use crate::support::threads::in_parallel;

/// The file in which rustc edits the layout of a target specification to suit an older LLVM.
const CONTEXT_FILE: &str = "compiler/rustc_codegen_llvm/src/context.rs";
/// The variable that holds the layout in that file.
const LAYOUT_VARIABLE: &str = "target_data_layout";
const ALL_MAJORS: RangeInclusive<u16> = 0..=u16::MAX;

/// What decides a target's data layout in LLVM: its triple, and its ABI if it names one.
type Machine = (String, Option<String>);

/// The data layouts of one LLVM.
pub enum Layouts {
    /// The llc of this LLVM was not given, or no target specification was.
    NotAsked,
    /// rustc edits the layouts for this version of LLVM at this line. That code is not interpreted,
    /// so the layouts that rustc would use are unknown.
    Edited(Line),
    /// The layout of each target whose back end the llc has, or the llc's refusal of the target.
    Known(HashMap<Machine, std::result::Result<String, String>>),
}

impl Layouts {
    /// Asks `llc`, whose major version is `major`, for the layout of each of `specs`. `rust` is the
    /// root of the rust source tree.
    pub fn ask(llc: &Program, major: u16, specs: &[&Spec], rust: &Path) -> Result<Layouts> {
        let machines = specs.iter().filter_map(|spec| machine(spec)).unique().collect_vec();
        if !machines.is_empty()
            && let Some(line) = edit_for(major, rust)?
        {
            return Ok(Layouts::Edited(line));
        }
        let layouts = in_parallel(&machines, |machine| layout_of(machine, llc))?;
        Ok(Layouts::Known(machines.into_iter().zip(layouts).collect()))
    }

    /// Returns the llc's layout for the target of `spec`, or its refusal of that target. Returns
    /// `None` if it was not asked.
    pub fn of(&self, spec: &Spec) -> Option<&std::result::Result<String, String>> {
        let Layouts::Known(layouts) = self else { return None };
        layouts.get(&machine(spec)?)
    }
}

/// Returns `None` if `spec` has no triple, or has no layout to compare.
fn machine(spec: &Spec) -> Option<Machine> {
    spec.data_layout()?;
    Some((spec.triple()?.to_owned(), spec.abi().map(str::to_owned)))
}

/// Runs `llc` on an empty module, which it prints back with the layout of the target.
fn layout_of(
    (triple, abi): &Machine,
    llc: &Program,
) -> Result<std::result::Result<String, String>> {
    let triple = format!("-mtriple={triple}");
    let abi = abi.as_ref().map(|abi| format!("-target-abi={abi}"));
    let mut arguments = vec![triple.as_str()];
    arguments.extend(PRINT_MODULE.into_iter().chain(abi.as_deref()));
    let answer = llc.run(&arguments, "")?;
    let mut lines = answer.text.lines();
    let layout = lines.find_map(|line| line.trim().strip_prefix("target datalayout = "));
    Ok(match layout {
        Some(layout) if answer.success => Ok(layout.trim_matches('"').to_owned()),
        _ => Err(answer.complaint().to_owned()),
    })
}

/// Returns a finding if the layout in `spec` is not that of `llvm`, or if its llc refused the target.
pub fn finding(spec: &Spec, llvm: &Llvm) -> Option<Finding> {
    let in_spec = spec.data_layout()?;
    let finding = match llvm.layouts.of(spec)? {
        Ok(in_llvm) if in_llvm == in_spec => return None,
        Ok(in_llvm) => {
            let message = difference(in_spec, in_llvm);
            Finding { group: Some(message.clone()), ..spec.finding(Kind::DataLayout, message) }
        }
        Err(refusal) => {
            let message = format!("the data layout was not compared, as llc says `{refusal}`");
            spec.finding(Kind::NotUnderstood, message)
        }
    };
    Some(finding.against(llvm.tag))
}

/// Describes how the layout `in_llvm` differs from `in_spec`, naming only the parts that differ.
pub fn difference(in_spec: &str, in_llvm: &str) -> String {
    let only_in = |this: &str, that: &str| {
        this.split('-').filter(|part| !that.split('-').contains(part)).join("-")
    };
    let added = only_in(in_llvm, in_spec);
    let removed = only_in(in_spec, in_llvm);
    match (added.is_empty(), removed.is_empty()) {
        (false, true) => format!("LLVM's layout has `{added}`, which the spec's lacks"),
        (true, false) => format!("LLVM's layout lacks `{removed}`, which the spec's has"),
        (false, false) => format!("LLVM's layout has `{added}` where the spec's has `{removed}`"),
        (true, true) => format!("LLVM's layout has the spec's parts, but arranged as `{in_llvm}`"),
    }
}

/// Returns a sentence that says which layouts of `specs` were not compared with `llvm`, and why. A
/// back end that its llc lacks is not mentioned, because that is a finding.
pub fn not_compared(specs: &[Spec], llvm: &Llvm) -> Option<String> {
    let start = format!("Data layouts were not compared with {}", llvm.tag);
    match &llvm.layouts {
        Layouts::NotAsked if specs.is_empty() => Some(format!("{start}, as no spec was given.")),
        Layouts::NotAsked => Some(format!("{start}, as `--llc` did not name its llc.")),
        Layouts::Edited(Line { file, line }) => {
            Some(format!("{start}, as rustc edits them for that version at `{file}:{line}`."))
        }
        Layouts::Known(_) => {
            let incomplete = specs.iter().filter(|spec| machine(spec).is_none());
            let names = quoted(incomplete.map(|spec| &spec.name));
            if names.is_empty() {
                return None;
            }
            Some(format!("{start} for specs without `data-layout` or `llvm-target`: {names}."))
        }
    }
}

/// Returns the first line at which rustc may edit a layout when it uses LLVM `major`.
fn edit_for(major: u16, rust: &Path) -> Result<Option<Line>> {
    let Some(source) = RustSource::read(&rust.join(CONTEXT_FILE))? else { return Ok(None) };
    let mut finder = EditFinder { source: &source, rust, major, first: None };
    finder.visit_file(&source.syntax);
    Ok(finder.first)
}

/// Searches rustc's code for an edit of the layout that no test of LLVM's version rules out.
struct EditFinder<'s> {
    source: &'s RustSource,
    rust: &'s Path,
    major: u16,
    first: Option<Line>,
}

impl EditFinder<'_> {
    fn visit_change_of(&mut self, changed: &syn::Expr) {
        if self.first.is_none() && spelt(changed) == LAYOUT_VARIABLE {
            self.first = Some(Line::of(&self.source.place(changed), self.rust));
        }
    }
}

impl<'ast> Visit<'ast> for EditFinder<'_> {
    fn visit_expr_if(&mut self, test: &'ast syn::ExprIf) {
        if majors_allowed_by(&test.cond).contains(&self.major) {
            self.visit_block(&test.then_branch);
        }
        if let Some((_, otherwise)) = &test.else_branch {
            self.visit_expr(otherwise);
        }
    }

    fn visit_expr_assign(&mut self, assignment: &'ast syn::ExprAssign) {
        self.visit_change_of(&assignment.left);
    }

    /// A statement such as `layout.push_str("-S64");` or `layout += "-S64";` edits in place.
    fn visit_stmt(&mut self, statement: &'ast syn::Stmt) {
        match statement {
            syn::Stmt::Expr(syn::Expr::MethodCall(call), _) => self.visit_change_of(&call.receiver),
            syn::Stmt::Expr(syn::Expr::Binary(update), _) => self.visit_change_of(&update.left),
            _ => {}
        }
        visit::visit_stmt(self, statement);
    }
}

/// Returns the major versions of LLVM for which `condition` can be true. It understands
/// `llvm_version < (22, 0, 0)`, the same with `>=`, and `&&`. Any other condition allows all.
fn majors_allowed_by(condition: &syn::Expr) -> RangeInclusive<u16> {
    let syn::Expr::Binary(syn::ExprBinary { left, op, right, .. }) = condition else {
        return ALL_MAJORS;
    };
    if let syn::BinOp::And(_) = op {
        let left = majors_allowed_by(left);
        let right = majors_allowed_by(right);
        return *left.start().max(right.start())..=*left.end().min(right.end());
    }
    let version = spelt(right);
    let numbers: Option<Vec<u16>> = version
        .trim_matches(['(', ')'])
        .split(',')
        .map(|number| number.parse::<u16>().ok())
        .collect();
    match (spelt(left).as_str(), op, numbers.as_deref()) {
        ("llvm_version", syn::BinOp::Lt(_), Some(&[major, 0, 0])) => 0..=major.saturating_sub(1),
        ("llvm_version", syn::BinOp::Lt(_), Some(&[major, _, _])) => 0..=major,
        ("llvm_version", syn::BinOp::Ge(_), Some(&[major, _, _])) => major..=u16::MAX,
        _ => ALL_MAJORS,
    }
}
