//! The syntax of `to_llvm_features`: a `match` on the arch, whose arms each `match` on the
//! feature's name. `mapping` evaluates it.

use itertools::Itertools;
use syn::punctuated::Punctuated;
use syn::{Block, Expr, ExprLit, ExprMatch, Item, ItemFn, Lit, Pat, Stmt, Token};

use super::declarations::string;
use super::guard::Guard;
use super::source::{RustSource, spelt};
use crate::support::diagnostic::{Diagnostic, Result};

pub struct ToLlvmFeatures<'s> {
    pub function: &'s ItemFn,
    pub arch_arms: Vec<ArchArm<'s>>,
}

/// `Arch::X86 | Arch::X86_64 => match s { ... }`
pub struct ArchArm<'s> {
    pub syntax: &'s syn::Arm,
    /// Variants of rustc's `Arch`. Empty for `_`.
    pub archs: Vec<String>,
    /// The arm's `match s`. `None` if its body is anything else.
    pub by_name: Option<&'s ExprMatch>,
}

impl ArchArm<'_> {
    /// Whether the arm answers for that variant of `Arch`, if no earlier arm does.
    pub fn takes(&self, arch: &str) -> bool {
        self.archs.is_empty() || self.archs.iter().any(|own| own == arch)
    }
}

impl<'s> ToLlvmFeatures<'s> {
    /// Refuses a function that does more than to get `major` and match on the arch.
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

/// Whether `statement` gives the variable `major` LLVM's major version, and does nothing else.
pub fn binds_major(statement: &Stmt) -> bool {
    let code = spelt(statement);
    let takes_tuple = code.starts_with("let(major,") && code.ends_with(")=get_version();");
    takes_tuple || code == "letmajor=get_version().0;"
}

/// The variants that a pattern such as `Arch::X86 | Arch::X86_64` names; none for `_`.
pub fn archs(pattern: &Pat) -> Option<Vec<String>> {
    if let Pat::Wild(_) = pattern {
        return Some(Vec::new());
    }
    let variant = |case: &Pat| Some(spelt(case).strip_prefix("Arch::")?.to_owned());
    let is_path = |case: &Pat| matches!(case, Pat::Path(_));
    cases(pattern).into_iter().map(|case| variant(case).filter(|_| is_path(case))).collect()
}

/// The names that an arm of `match s` is for. `None` if it is not a list of names, as `s if ...` is not.
pub fn names(arm: &syn::Arm) -> Option<Vec<String>> {
    let pattern = match &arm.pat {
        Pat::Guard(guarded) => &guarded.pat,
        pattern => pattern,
    };
    let name = |case: &Pat| match case {
        Pat::Lit(ExprLit { lit: Lit::Str(name), .. }) => Some(name.value()),
        _ => None,
    };
    cases(pattern).into_iter().map(name).collect()
}

/// Whether the pattern is `s` or `_`, with or without a guard.
pub fn is_for_any_name(pattern: &Pat) -> bool {
    match pattern {
        Pat::Guard(guarded) => is_for_any_name(&guarded.pat),
        _ => matches!(spelt(pattern).as_str(), "s" | "_"),
    }
}

/// An arm of `match s`, less its pattern.
pub struct NameArm {
    pub guard: Option<Guard>,
    pub answer: Answer,
    /// The further names that `LLVMFeature::with_dependencies` passes.
    pub dependencies: Vec<Dependency>,
}

pub struct Dependency {
    pub name: String,
    /// Whether the name is turned off with the feature too (rustc's `Both`), and so is a part of it.
    pub is_tied: bool,
}

#[derive(PartialEq)]
pub enum Answer {
    /// `None`
    Hidden,
    /// `Some(LLVMFeature::new(s))`
    SameName,
    /// `Some(LLVMFeature::new("name"))`
    Named(String),
}

impl NameArm {
    /// Reads an arm of `match s`. `None` if any part of it is not understood.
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

    /// Whether the arm's guard lets it answer for `name` with that LLVM.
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

/// `smallvec![TargetFeatureFoldStrength::Both("fp-armv8"), ...]`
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

/// The sides of `a | b`, or the one pattern.
fn cases(pattern: &Pat) -> Vec<&Pat> {
    match pattern {
        Pat::Or(either) => either.cases.iter().collect(),
        _ => vec![pattern],
    }
}

/// The `x` of `{ x }`.
pub fn unbraced(expr: &Expr) -> &Expr {
    let Expr::Block(braced) = expr else { return expr };
    let Block { stmts, .. } = &braced.block;
    match &stmts[..] {
        [Stmt::Expr(only, None)] => unbraced(only),
        _ => expr,
    }
}

/// The arguments of `expr`, if it is a call of `function`.
fn arguments<'e>(expr: &'e Expr, function: &str) -> Option<Vec<&'e Expr>> {
    match expr {
        Expr::Call(call) if call.attrs.is_empty() && spelt(&call.func) == function => {
            Some(call.args.iter().collect())
        }
        _ => None,
    }
}
