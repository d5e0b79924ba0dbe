//! Collects the CPUs and PTX features that a piece of Rust code mentions, whatever its syntax.

use std::collections::BTreeSet;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;

use crate::llvm::extract::feature_named;
use crate::runtime::{Arch, Feature, PtxVersion};

/// The NVPTX names in the identifiers and literals of some code. Comments are not searched.
#[derive(Default)]
pub struct Names {
    pub cpus: BTreeSet<Arch>,
    pub versions: BTreeSet<PtxVersion>,
    /// Whether the word "ptx" occurs at all, as in `MIN_PTX` or `format!("ptx{version}")`. The name
    /// of the target, "nvptx", does not count.
    pub mentions_ptx: bool,
}

impl Names {
    pub fn of(code: &impl ToTokens) -> Names {
        Names::of_tokens(code, |_| true)
    }

    /// Collects the names from those tokens of `code` whose span `is_included` accepts.
    pub fn of_tokens(code: &impl ToTokens, is_included: impl Fn(Span) -> bool) -> Names {
        let mut names = Names::default();
        let mut streams: Vec<TokenStream> = vec![code.to_token_stream()];
        while let Some(stream) = streams.pop() {
            for token in stream {
                match token {
                    TokenTree::Group(group) if is_doc_comment(group.stream()) => {}
                    TokenTree::Group(group) => streams.push(group.stream()),
                    leaf if is_included(leaf.span()) => names.add(&leaf.to_string()),
                    _ => {}
                }
            }
        }
        names
    }

    fn add(&mut self, token: &str) {
        let token = token.to_lowercase();
        self.mentions_ptx |= token.replace("nvptx", "").contains("ptx");
        for word in token.split(|letter: char| !letter.is_alphanumeric() && letter != '_') {
            match feature_named(word) {
                Some(Feature::Arch(cpu)) => self.cpus.extend([cpu]),
                Some(Feature::Ptx(version)) => self.versions.extend([version]),
                None => {}
            }
        }
    }
}

/// Whether `tokens` are `doc = ...`. The lexer turns each `///` comment into such an attribute.
fn is_doc_comment(tokens: TokenStream) -> bool {
    let start: Vec<String> = tokens.into_iter().take(2).map(|token| token.to_string()).collect();
    start == ["doc", "="]
}
