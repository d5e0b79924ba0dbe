//! Parses a Rust `match` that maps the name of a CPU to the name of a PTX feature:
//!
//! ```text
//! match cpu {
//!     "sm_70" | "sm_72" => Some("ptx70"),
//!     "sm_86" => Some("ptx71"),
//!     _ => None,
//! }
//! ```
//!
//! The patterns may also be `Some("sm_70")` and `None`, and the values may be plain strings.

use std::ops::Range;

use syn::{Expr, ExprLit, ExprMatch, Lit, Pat};

use super::names::Names;
use crate::llvm::extract::feature_named;
use crate::runtime::{Arch, PtxVersion};
use crate::rustc::declarations::string;
use crate::rustc::llvm_features::{alternatives, arguments, unbraced};
use crate::rustc::source::{RustSource, spelt};
use crate::support::diagnostic::Place;

/// A parsed `match` from CPU names to PTX features.
pub struct PtxMap {
    /// The arms that list CPUs or `None`, in source order.
    pub arms: Vec<MapArm>,
    /// The arm for every CPU that is not listed, such as `_ => None`.
    pub fallback: MapArm,
    /// Whether the patterns are written as `Some("sm_70")` rather than `"sm_70"`.
    pub patterns_are_options: bool,
    /// Whether the values are written as `Some("ptx70")` rather than `"ptx70"`.
    pub values_are_options: bool,
}

pub struct MapArm {
    /// The alternatives of the arm's pattern. The list is empty for the fallback arm.
    pub cases: Vec<Case>,
    /// The PTX version that the arm returns, or `None` if it returns none.
    pub value: Option<PtxVersion>,
    /// The byte range of the expression that the arm returns, without any braces around it.
    pub value_range: Range<usize>,
    pub pattern_range: Range<usize>,
    pub place: Place,
}

/// One alternative in the pattern of a match arm, such as `"sm_72"` in `"sm_70" | "sm_72"`.
pub struct Case {
    /// The CPU that is matched. It is `None` for the pattern `None`, which matches when the user
    /// gives no `-Ctarget-cpu`.
    pub cpu: Option<Arch>,
    pub range: Range<usize>,
}

impl PtxMap {
    /// Whether `expr` has an arm that names a CPU in its pattern and a PTX feature in its body,
    /// whether or not the rest of it can be parsed.
    pub fn resembles(expr: &ExprMatch) -> bool {
        expr.arms.iter().any(|arm| {
            !Names::of(&arm.pat).cpus.is_empty() && !Names::of(&arm.body).versions.is_empty()
        })
    }

    /// Parses `expr`. If any part has another shape, the error is the location of that part.
    pub fn read(expr: &ExprMatch, source: &RustSource) -> Result<PtxMap, Place> {
        if !is_unchanged_name(&expr.expr) {
            return Err(source.place(&expr.expr));
        }
        let mut arms: Vec<MapArm> = Vec::new();
        let mut fallback: Option<MapArm> = None;
        for syntax in &expr.arms {
            let arm = MapArm::read(syntax, source).ok_or_else(|| source.place(syntax))?;
            // Only `None` can still match after the fallback, if the fallback is `Some(_)`.
            let is_only_none = matches!(arm.cases[..], [Case { cpu: None, .. }]);
            if fallback.is_some() && !is_only_none {
                return Err(arm.place);
            }
            if arm.cases.is_empty() {
                fallback = Some(arm);
            } else {
                arms.push(arm);
            }
        }
        let is_option = |code: String| code.contains("Some(");
        Ok(PtxMap {
            arms,
            fallback: fallback.ok_or_else(|| source.place(expr))?,
            patterns_are_options: expr.arms.iter().any(|arm| is_option(spelt(&arm.pat))),
            values_are_options: expr.arms.iter().any(|arm| is_option(spelt(&arm.body))),
        })
    }

    /// Returns the arm that is taken for `-Ctarget-cpu=<cpu>`.
    pub fn arm_for(&self, cpu: Arch) -> &MapArm {
        let lists_cpu = |arm: &&MapArm| arm.cases.iter().any(|case| case.cpu == Some(cpu));
        self.arms.iter().find(lists_cpu).unwrap_or(&self.fallback)
    }
}

impl MapArm {
    fn read(syntax: &syn::Arm, source: &RustSource) -> Option<MapArm> {
        if !syntax.attrs.is_empty() {
            return None;
        }
        let mut cases: Vec<Case> = Vec::new();
        if !matches_any_cpu(inside_some(&syntax.pat)) {
            for pattern in alternatives(inside_some(&syntax.pat)) {
                cases.push(Case::read(pattern, source)?);
            }
        }
        let body = unbraced(&syntax.body);
        let value = ptx_version(body);
        // An arm that gives up, as with `bug!(...)`, is fine unless it is for a particular CPU.
        let lists_no_cpu = cases.iter().all(|case| case.cpu.is_none());
        let gives_up = lists_no_cpu && Names::of(body).versions.is_empty();
        if value.is_none() && spelt(body) != "None" && !gives_up {
            return None;
        }
        Some(MapArm {
            cases,
            value,
            value_range: source.range(body),
            pattern_range: source.range(&syntax.pat),
            place: source.place(syntax),
        })
    }
}

impl Case {
    fn read(pattern: &Pat, source: &RustSource) -> Option<Case> {
        let range = source.range(pattern);
        if spelt(pattern) == "None" {
            return Some(Case { cpu: None, range });
        }
        let Pat::Lit(ExprLit { lit: Lit::Str(name), .. }) = inside_some(pattern) else {
            return None;
        };
        let cpu = feature_named(&name.value())?.arch()?;
        Some(Case { cpu: Some(cpu), range })
    }
}

/// Returns the `x` of the pattern `Some(x)`. Any other pattern is returned as it is.
fn inside_some(pattern: &Pat) -> &Pat {
    match pattern {
        Pat::TupleStruct(some) if some.path.is_ident("Some") && some.elems.len() == 1 => {
            &some.elems[0]
        }
        _ => pattern,
    }
}

/// Whether `pattern` is `_` or a variable. An identifier in upper case is a const or `None`.
fn matches_any_cpu(pattern: &Pat) -> bool {
    match pattern {
        Pat::Wild(_) => true,
        Pat::Ident(variable) => {
            variable.subpat.is_none() && !variable.ident.to_string().starts_with(char::is_uppercase)
        }
        _ => false,
    }
}

/// Returns 7.8 for the expression `"ptx78"` or `Some("ptx78")`, and `None` for other shapes.
fn ptx_version(value: &Expr) -> Option<PtxVersion> {
    let literal = match arguments(value, "Some").as_deref() {
        Some(&[inner]) => inner,
        _ => value,
    };
    feature_named(&string(literal)?)?.ptx()
}

/// Whether `scrutinee` only fetches a string, as `sess.opts.cg.target_cpu.as_deref()` does. If it
/// also edits the string, say by trimming the `a` of `sm_90a`, the arms do not mean what they say.
fn is_unchanged_name(scrutinee: &Expr) -> bool {
    const ACCESSORS: [&str; 4] = ["as_deref", "as_ref", "as_str", "unwrap_or"];
    match scrutinee {
        Expr::Path(_) => true,
        Expr::Field(field) => is_unchanged_name(&field.base),
        Expr::Reference(reference) => is_unchanged_name(&reference.expr),
        Expr::Unary(dereference) => is_unchanged_name(&dereference.expr),
        Expr::MethodCall(call) => {
            ACCESSORS.iter().any(|name| call.method == name) && is_unchanged_name(&call.receiver)
        }
        _ => false,
    }
}
