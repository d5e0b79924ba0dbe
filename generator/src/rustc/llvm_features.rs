//! Parses rustc's `to_llvm_features`, which translates the name of a Rust target feature into
//! LLVM's name for it. The function has an outer `match` on the target's architecture, whose arms
//! each have an inner `match s` on the feature's name. The module `mapping` evaluates what is
//! parsed here.

use itertools::Itertools;
use syn::punctuated::Punctuated;
use syn::{Block, Expr, ExprLit, ExprMatch, Item, ItemFn, Lit, Pat, Stmt, Token};

use super::declarations::string;
use super::guard::Guard;
use super::source::{RustSource, spelt};
use crate::support::diagnostic::{Diagnostic, Result};

/// rustc's function `to_llvm_features`, with the arms of its outer `match` on the architecture.
pub struct ToLlvmFeatures<'s> {
    pub function: &'s ItemFn,
    pub arch_arms: Vec<ArchArm<'s>>,
}

/// An arm of the outer `match` in `to_llvm_features`, which selects the architecture. An example is
/// `Arch::X86 | Arch::X86_64 => match s { ... }`.
pub struct ArchArm<'s> {
    pub syntax: &'s syn::Arm,
    /// The variants of rustc's `enum Arch` that the pattern names. The list is empty for the
    /// pattern `_`.
    pub archs: Vec<String>,
    /// The inner `match s` on the feature's name, or `None` if the arm's body is something else.
    pub by_name: Option<&'s ExprMatch>,
}

impl ArchArm<'_> {
    /// Whether the arm's pattern matches `arch`, the name of a variant of rustc's `enum Arch`.
    pub fn takes(&self, arch: &str) -> bool {
        self.archs.is_empty() || self.archs.iter().any(|listed| listed == arch)
    }
}

impl<'s> ToLlvmFeatures<'s> {
    /// Finds and parses `to_llvm_features` in `source`. Fails if the function does anything besides
    /// getting the LLVM version and matching on the architecture, because we could not then predict
    /// its result.
    pub fn read(source: &'s RustSource) -> Result<ToLlvmFeatures<'s>> {
        let function = source.syntax.items.iter().find_map(|item| match item {
            Item::Fn(function) if function.sig.ident == "to_llvm_features" => Some(function),
            _ => None,
        });
        let Some(function) = function else {
            return Err(Diagnostic::error(format!(
                "{} has no `to_llvm_features`",
                source.text.name
            )));
        };
        let by_arch = match function.block.stmts.last() {
            Some(Stmt::Expr(Expr::Match(last), None))
                if spelt(&last.expr).ends_with("target.arch") =>
            {
                last
            }
            _ => {
                let message = "`to_llvm_features` does not end with `match sess.target.arch`";
                return Err(source.error(&function.sig.ident, message));
            }
        };
        let mut before_match = function.block.stmts.iter().dropping_back(1);
        if let Some(statement) = before_match.find(|statement| !binds_major(statement)) {
            let message = "cannot read this statement of `to_llvm_features`";
            return Err(source.error(statement, message));
        }
        let mut arch_arms: Vec<ArchArm<'s>> = Vec::new();
        for syntax in &by_arch.arms {
            let Some(archs) = archs(&syntax.pat).filter(|_| syntax.attrs.is_empty()) else {
                return Err(
                    source.error(syntax, "expected a pattern such as `Arch::X86 | Arch::X86_64`")
                );
            };
            let by_name = match unbraced(&syntax.body) {
                Expr::Match(inner) if spelt(&inner.expr) == "s" => Some(inner),
                _ => None,
            };
            arch_arms.push(ArchArm { syntax, archs, by_name });
        }
        Ok(ToLlvmFeatures { function, arch_arms })
    }
}

/// Whether `statement` only stores LLVM's major version in the variable `major`, as `let (major, _,
/// _) = get_version();` does.
pub fn binds_major(statement: &Stmt) -> bool {
    let code = spelt(statement);
    let takes_tuple = code.starts_with("let(major,") && code.ends_with(")=get_version();");
    takes_tuple || code == "letmajor=get_version().0;"
}

/// Returns the variant names in a pattern such as `Arch::X86 | Arch::X86_64`. The list is empty for
/// the pattern `_`. Any other kind of pattern gives `None`.
pub fn archs(pattern: &Pat) -> Option<Vec<String>> {
    if let Pat::Wild(_) = pattern {
        return Some(Vec::new());
    }
    let variant = |case: &Pat| Some(spelt(case).strip_prefix("Arch::")?.to_owned());
    let is_path = |case: &Pat| matches!(case, Pat::Path(_));
    alternatives(pattern).into_iter().map(|case| variant(case).filter(|_| is_path(case))).collect()
}

/// Returns the feature names in the pattern of `arm`, such as `"sm_88" | "sm_110"`. Returns `None`
/// if the pattern is not a list of string literals, as in `s if s.starts_with("avx")`.
pub fn names(arm: &syn::Arm) -> Option<Vec<String>> {
    let pattern = match &arm.pat {
        Pat::Guard(guarded) => &guarded.pat,
        pattern => pattern,
    };
    let name = |case: &Pat| match case {
        Pat::Lit(ExprLit { lit: Lit::Str(name), .. }) => Some(name.value()),
        _ => None,
    };
    alternatives(pattern).into_iter().map(name).collect()
}

/// Whether `pattern` is `s` or `_`, which match every feature name. An `if` guard is ignored.
pub fn is_for_any_name(pattern: &Pat) -> bool {
    match pattern {
        Pat::Guard(guarded) => is_for_any_name(&guarded.pat),
        _ => matches!(spelt(pattern).as_str(), "s" | "_"),
    }
}

/// The guard and the result of an arm in the inner `match s` of `to_llvm_features`. The arm's
/// pattern is parsed separately, by [`names`].
pub struct NameArm {
    pub guard: Option<Guard>,
    pub answer: Answer,
    /// The additional LLVM features that the arm enables through `LLVMFeature::with_dependencies`.
    pub dependencies: Vec<Dependency>,
}

/// An additional LLVM feature that rustc enables together with one of its target features.
pub struct Dependency {
    pub name: String,
    /// Whether rustc also disables this LLVM feature when the Rust feature is disabled. It is true
    /// for `TargetFeatureFoldStrength::Both`, and false for `EnableOnly`.
    pub is_tied: bool,
}

/// The value that an arm of `to_llvm_features` returns.
#[derive(PartialEq)]
pub enum Answer {
    /// The arm returns `None`, so the feature is not passed to LLVM.
    Hidden,
    /// The arm returns `Some(LLVMFeature::new(s))`, so LLVM gets rustc's name for the feature.
    SameName,
    /// The arm returns `Some(LLVMFeature::new("name"))`, so LLVM gets that name instead.
    Named(String),
}

impl NameArm {
    /// Parses the guard and the body of `arm`. Returns `None` if either has a form that we do not
    /// know, or if the arm has an attribute such as `#[cfg]`.
    pub fn read(arm: &syn::Arm) -> Option<NameArm> {
        if !arm.attrs.is_empty() {
            return None;
        }
        let guard = match &arm.pat {
            Pat::Guard(guarded) => Some(Guard::read(&guarded.guard)?),
            _ => None,
        };
        let (answer, dependencies) = answer(unbraced(&arm.body))?;
        Some(NameArm { guard, answer, dependencies })
    }

    /// Whether the arm's `if` guard is true for the feature `name` with LLVM version `major`. An
    /// arm without a guard always applies.
    pub fn applies(&self, name: &str, major: u16) -> bool {
        self.guard.as_ref().is_none_or(|guard| guard.holds(name, major))
    }
}

fn answer(body: &Expr) -> Option<(Answer, Vec<Dependency>)> {
    if spelt(body) == "None" {
        return Some((Answer::Hidden, Vec::new()));
    }
    let [feature] = arguments(body, "Some")?[..] else { return None };
    if let Some(&[name]) = arguments(feature, "LLVMFeature::new").as_deref() {
        return Some((passed_name(name)?, Vec::new()));
    }
    let given = arguments(feature, "LLVMFeature::with_dependencies")?;
    let [name, listed] = given[..] else { return None };
    Some((passed_name(name)?, dependencies(listed)?))
}

fn passed_name(name: &Expr) -> Option<Answer> {
    if spelt(name) == "s" {
        return Some(Answer::SameName);
    }
    string(name).map(Answer::Named)
}

/// Parses the second argument of `LLVMFeature::with_dependencies`, which has the form
/// `smallvec![TargetFeatureFoldStrength::Both("fp-armv8"), ...]`. Any other form gives `None`.
fn dependencies(listed: &Expr) -> Option<Vec<Dependency>> {
    let Expr::Macro(call) = listed else { return None };
    if spelt(&call.mac.path) != "smallvec" {
        return None;
    }
    let items = call.mac.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok()?;
    items.iter().map(dependency).collect()
}

fn dependency(item: &Expr) -> Option<Dependency> {
    let tied = arguments(item, "TargetFeatureFoldStrength::Both");
    let is_tied = tied.is_some();
    let given = tied.or_else(|| arguments(item, "TargetFeatureFoldStrength::EnableOnly"))?;
    let [name] = given[..] else { return None };
    Some(Dependency { name: string(name)?, is_tied })
}

/// Returns the alternatives of an or-pattern such as `a | b`. Any other pattern is returned as the
/// only element.
pub fn alternatives(pattern: &Pat) -> Vec<&Pat> {
    match pattern {
        Pat::Or(either) => either.cases.iter().collect(),
        _ => vec![pattern],
    }
}

/// Removes the braces around a block that holds a single expression, so `{ x }` gives `x`. Any
/// other expression is returned as it is.
pub fn unbraced(expr: &Expr) -> &Expr {
    let Expr::Block(braced) = expr else { return expr };
    let Block { stmts, .. } = &braced.block;
    match &stmts[..] {
        [Stmt::Expr(only, None)] => unbraced(only),
        _ => expr,
    }
}

/// Returns the arguments if `expr` is a call of the function with the path `function`, such as
/// `LLVMFeature::new`, and `None` otherwise.
pub fn arguments<'e>(expr: &'e Expr, function: &str) -> Option<Vec<&'e Expr>> {
    match expr {
        Expr::Call(call) if call.attrs.is_empty() && spelt(&call.func) == function => {
            Some(call.args.iter().collect())
        }
        _ => None,
    }
}
