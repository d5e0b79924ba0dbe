//! Finds and checks the LLVM features that rustc's source code passes as string literals, such as
//! `"+reserve-x18"`. These are in no feature table.

use std::path::Path;

use itertools::Itertools;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;

use super::tables::Tables;
use super::{Finding, Kind, Line, Llvm};
use crate::llvm::extract::target::Target;
use crate::rustc::source::RustSource;
use crate::support::diagnostic::{Result, list};

/// The files of rustc, besides `llvm_util.rs`, that pass features to LLVM as string literals.
const OTHER_FILES: [&str; 2] = [
    "compiler/rustc_codegen_llvm/src/attributes.rs",
    "compiler/rustc_codegen_ssa/src/target_features.rs",
];

pub struct NameInCode {
    name: String,
    line: Line,
}

/// Scans the code generator in the rust source tree at `rust` for feature flags in string literals,
/// such as `"+reserve-x18"`. Returns each feature name once, with the line of its first occurrence.
/// `llvm_util` is that tree's `llvm_util.rs`, which may have edits that are not on disk yet.
pub fn read(rust: &Path, llvm_util: &RustSource) -> Result<Vec<NameInCode>> {
    let mut others: Vec<RustSource> = Vec::new();
    for file in OTHER_FILES {
        others.extend(RustSource::read(&rust.join(file))?);
    }
    let mut names: Vec<NameInCode> = Vec::new();
    for source in [llvm_util].into_iter().chain(&others) {
        for literal in strings(source.syntax.to_token_stream()) {
            for name in literal.value().split(',').filter_map(feature_name) {
                let line = Line::of(&source.place(&literal), rust);
                names.push(NameInCode { name: name.to_owned(), line });
            }
        }
    }
    Ok(names.into_iter().unique_by(|found| found.name.clone()).collect())
}

/// Collects the string literals in `tokens`, including those inside macro calls. The arguments of
/// `add(...)` are skipped, because rustc uses that closure for LLVM command-line options such as
/// `-time-passes`, which look like feature flags.
fn strings(tokens: TokenStream) -> Vec<syn::LitStr> {
    let mut found = Vec::new();
    let mut follows_add = false;
    for token in tokens {
        match &token {
            TokenTree::Group(group) if !follows_add => found.extend(strings(group.stream())),
            TokenTree::Literal(_) => found.extend(syn::parse2(token.to_token_stream())),
            _ => {}
        }
        follows_add = matches!(token, TokenTree::Ident(name) if name == "add");
    }
    found
}

/// Returns the feature name in a flag, such as `mte` for `+mte` or `-mte`. Returns `None` if the
/// string does not look like a feature flag.
fn feature_name(flag: &str) -> Option<&str> {
    let name = flag.strip_prefix(['+', '-'])?;
    let is_part = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-._".contains(c);
    let is_name =
        name.starts_with(|c: char| c.is_ascii_alphanumeric()) && name.chars().all(is_part);
    if is_name { Some(name) } else { None }
}

impl NameInCode {
    /// Returns a finding if no back end of `llvm` has this feature. Any back end will do, because a
    /// string literal in rustc's code does not show which one it is meant for. For the same reason,
    /// the feature is known to be missing only if the back ends of all of `tables` were searched.
    pub fn finding(&self, llvm: &Llvm, tables: &Tables) -> Option<Finding> {
        let name = &self.name;
        let has_it = |(back_end, target): (&&str, &Target)| {
            let mut sides = llvm.in_llc.get(back_end).into_iter().chain([target]);
            sides.all(|side| side.features.contains_key(name))
        };
        if llvm.targets.iter().any(has_it) {
            return None;
        }
        let mut unsearched = llvm.lacked.clone();
        if !tables.is_complete() {
            unsearched.push("the target of each table that could not be read");
        }
        let finding = if unsearched.is_empty() {
            let message = format!("no target of LLVM has `{name}`, which rustc's code passes");
            Finding::new(Kind::Missing, message, self.line.clone()).passing(name)
        } else {
            let message = format!("no target here has `{name}`; not checked: {}", list(unsearched));
            Finding::new(Kind::NotUnderstood, message, self.line.clone())
        };
        Some(finding.about(name).against(llvm.tag))
    }
}
