//! Reads the feature names that rustc's `target_features.rs` mentions outside its main tables:
//! features that must be enabled together, that an ABI requires, or that passing vectors requires.

use std::path::Path;

use itertools::Itertools;
use syn::visit::{self, Visit};
use syn::{Expr, ExprMatch, ImplItemFn, Pat, Stmt};

use super::{Finding, Kind, Line};
use crate::rustc::declarations::{Declaration, string};
use crate::rustc::llvm_features::archs;
use crate::rustc::source::{RustSource, spelt};

/// The methods in rustc's `target_features.rs` that return lists of features. The body of each is a
/// `match` on the target's architecture. Older versions of rustc do not have all of them.
const LISTS: [&str; 5] = [
    "tied_target_features",
    "abi_required_features",
    "features_for_correct_vector_abi",
    "features_for_correct_fixed_length_vector_abi",
    "features_for_correct_scalable_vector_abi",
];

/// A feature that is mentioned by one of the methods in rustc's `target_features.rs`, such as
/// `abi_required_features`.
pub struct Listed {
    /// The feature's name in rustc, which may differ from its name in LLVM.
    pub feature: String,
    /// The name of the rustc method that mentions the feature, such as `tied_target_features`.
    pub list: &'static str,
    pub line: Line,
}

impl Listed {
    pub fn is_about_the_abi(&self) -> bool {
        self.list.contains("abi")
    }
}

/// Returns the features that the methods in [`LISTS`] mention for any of `wanted_archs`, which are
/// variants of rustc's enum `Arch`, such as `X86_64`. `source` is rustc's `target_features.rs`,
/// `consts` are its constants, and `rust` is the root of the source tree.
pub fn listed_features(
    source: &RustSource,
    consts: &[Declaration<'_>],
    wanted_archs: &[&str],
    rust: &Path,
) -> Vec<Listed> {
    let is_wanted = |arch: &String| wanted_archs.contains(&arch.as_str());
    let mut listed: Vec<Listed> = Vec::new();
    for list in LISTS {
        let mut names = Names { consts: consts.iter().collect(), found: Vec::new() };
        for arm in match_on_arch(source, list).iter().flat_map(|by_arch| &by_arch.arms) {
            if archs(&arm.pat).is_some_and(|archs| archs.iter().any(is_wanted)) {
                names.visit_expr(&arm.body);
            }
        }
        for (feature, expr) in names.found.into_iter().unique_by(|(name, _)| name.clone()) {
            listed.push(Listed { feature, list, line: Line::of(&source.place(expr), rust) });
        }
    }
    listed
}

/// A syntax visitor that collects the string literals in an expression, including those in the
/// constants that the expression refers to.
struct Names<'s> {
    /// The constants of the file that have not been visited yet. Each is visited at most once, so a
    /// cycle cannot cause endless recursion.
    consts: Vec<&'s Declaration<'s>>,
    found: Vec<(String, &'s Expr)>,
}

impl<'s> Visit<'s> for Names<'s> {
    fn visit_expr(&mut self, expr: &'s Expr) {
        match expr {
            // rustc writes an empty string where no feature is required.
            Expr::Lit(_) => {
                let name = string(expr).filter(|name| !name.is_empty());
                self.found.extend(name.map(|name| (name, expr)));
            }
            Expr::Path(path) => {
                let named = self.consts.iter().position(|known| path.path.is_ident(known.name));
                if let Some(declared) = named.map(|index| self.consts.swap_remove(index)) {
                    self.visit_expr(declared.value);
                }
            }
            // A string in a comparison or a method call is the name of an ABI or a message, and not
            // a feature.
            Expr::Binary(_) | Expr::MethodCall(_) => {}
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_pat(&mut self, _: &'s Pat) {}
}

/// Finds the method `name` in `source`, and returns the `match &self.arch` that forms its body.
/// Returns `None` if there is no such method, or if its body has anything else apart from items
/// such as constants.
pub fn match_on_arch<'s>(source: &'s RustSource, name: &str) -> Option<&'s ExprMatch> {
    struct Methods<'s>(Vec<&'s ImplItemFn>);

    impl<'s> Visit<'s> for Methods<'s> {
        fn visit_impl_item_fn(&mut self, method: &'s ImplItemFn) {
            self.0.push(method);
        }
    }

    let mut methods = Methods(Vec::new());
    methods.visit_file(&source.syntax);
    let method = methods.0.into_iter().find(|method| method.sig.ident == name)?;
    let statements = method.block.stmts.iter().filter(|line| !matches!(line, Stmt::Item(_)));
    match statements.exactly_one() {
        Ok(Stmt::Expr(Expr::Match(body), None)) if spelt(&body.expr).ends_with("self.arch") => {
            Some(body)
        }
        _ => None,
    }
}

/// Returns a finding for each method of [`LISTS`] that `source` defines but whose body is not a
/// plain `match` on the architecture. The features in such a method cannot be checked.
pub fn unread_lists(source: &RustSource, rust: &Path) -> Vec<Finding> {
    let mut findings = Vec::new();
    for list in LISTS {
        if let Some(offset) = source.text.content.find(&format!("fn {list}("))
            && match_on_arch(source, list).is_none()
        {
            let message = format!("`{list}` is no `match` on the arch, so it was not checked");
            let line = Line::of(&source.text.place(offset), rust);
            findings.push(Finding::new(Kind::NotUnderstood, message, line));
        }
    }
    findings
}
