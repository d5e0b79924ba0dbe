//! Finds `NVPTX_FEATURES` in rustc's target_features.rs, and replaces its rows and nothing else.

use std::ops::Range;
use std::sync::Arc;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, ExprLit, Ident, Item, ItemEnum, Lit, Type};

use crate::diagnostic::{Diagnostic, Place, Result, Text};

pub struct RustcFile {
    text: Arc<Text>,
    /// The bytes of `&[...]`.
    rows: Range<usize>,
    /// The feature of each row.
    pub names: Vec<String>,
    /// The hand-written comments among the rows.
    pub comments: Vec<(Place, String)>,
    /// The variants of `enum Stability`, if the file has it, each with the names of its fields.
    pub stabilities: Option<Vec<(String, Vec<String>)>>,
}

#[derive(Default)]
struct Found<'f> {
    tables: Vec<(&'f Ident, &'f Type, &'f Expr)>,
    stability: Option<&'f ItemEnum>,
}

impl<'f> Visit<'f> for Found<'f> {
    fn visit_item(&mut self, item: &'f Item) {
        match item {
            Item::Const(item) if item.ident == "NVPTX_FEATURES" => {
                self.tables.push((&item.ident, &item.ty, &item.expr))
            }
            Item::Static(item) if item.ident == "NVPTX_FEATURES" => {
                self.tables.push((&item.ident, &item.ty, &item.expr))
            }
            Item::Enum(item) if item.ident == "Stability" => self.stability = Some(item),
            _ => visit::visit_item(self, item),
        }
    }
}

const SHAPE: &str = "&[(&str, Stability, ImpliedFeatures)]";

/// rustc's file nests about 10 deep. syn recurses without a limit of its own.
const MAX_NESTING: usize = 200;

impl RustcFile {
    pub fn parse(text: Arc<Text>) -> Result<RustcFile> {
        // syn counts bytes from after a BOM and a shebang line.
        let unmarked = text.content.trim_start_matches('\u{feff}');
        let shebang =
            unmarked.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('['));
        let code = if shebang {
            &unmarked[unmarked.find('\n').unwrap_or(unmarked.len())..]
        } else {
            unmarked
        };
        let skipped = text.content.len() - code.len();
        let bytes = |span: Span| span.byte_range().start + skipped..span.byte_range().end + skipped;
        let refuse = |span: Span, message: String| text.place(bytes(span).start).error(message);
        let not_rust = |error: syn::Error| {
            refuse(error.span(), format!("this file does not parse as Rust: {error}"))
        };

        let tokens: TokenStream =
            code.parse().map_err(|error: proc_macro2::LexError| not_rust(error.into()))?;
        let spans = leaves(tokens.clone()).map_err(|span| {
            refuse(span, format!("nesting is deeper than the limit of {MAX_NESTING}"))
        })?;
        let file: syn::File = syn::parse2(tokens).map_err(not_rust)?;
        let mut found = Found::default();
        found.visit_file(&file);
        let (ty, expr) = match found.tables[..] {
            [(_, ty, expr)] => (ty, expr),
            [] => {
                return Err(Diagnostic::error(format!(
                    "{} has no table `NVPTX_FEATURES`",
                    text.name
                )));
            }
            [_, (second, ..), ..] => {
                return Err(refuse(
                    second.span(),
                    "a second table `NVPTX_FEATURES`; there must be one".to_owned(),
                ));
            }
        };
        let names = row_names(ty, expr).map_err(|span| {
            refuse(
                span,
                format!("`NVPTX_FEATURES` has another shape than `{SHAPE}` with plain rows"),
            )
        })?;

        let rows = bytes(expr.span());
        let inside: Vec<Range<usize>> =
            spans.into_iter().map(bytes).filter(|token| rows.contains(&token.start)).collect();
        let gaps = inside.windows(2).map(|pair| pair[0].end..pair[1].start.max(pair[0].end));
        let comments = gaps.flat_map(|gap| comments_in(&text, gap)).collect();
        let stabilities = found.stability.map(|item| {
            let fields = |variant: &syn::Variant| {
                variant
                    .fields
                    .iter()
                    .filter_map(|field| Some(field.ident.as_ref()?.to_string()))
                    .collect()
            };
            item.variants
                .iter()
                .map(|variant| (variant.ident.to_string(), fields(variant)))
                .collect()
        });
        Ok(RustcFile { text: Arc::clone(&text), rows, names, comments, stabilities })
    }

    /// The whole file with these rows, which get the line ends that the table has.
    pub fn with_rows(&self, rows: &str) -> String {
        let (content, Range { start, end }) = (&self.text.content, self.rows.clone());
        let line_end = content[start..].find('\n').map(|at| start + at).or(content.rfind('\n'));
        let crlf = line_end.is_some_and(|at| content[..at].ends_with('\r'));
        [&content[..start], &rows.replace('\n', if crlf { "\r\n" } else { "\n" }), &content[end..]]
            .concat()
    }
}

/// The span of every token and bracket, in order. The error is a bracket that is too deep.
fn leaves(tokens: TokenStream) -> std::result::Result<Vec<Span>, Span> {
    let (mut spans, mut open) = (Vec::new(), vec![(tokens.into_iter(), None)]);
    while let Some((trees, _)) = open.last_mut() {
        match trees.next() {
            Some(TokenTree::Group(group)) if open.len() > MAX_NESTING => {
                return Err(group.span_open());
            }
            Some(TokenTree::Group(group)) => {
                spans.push(group.span_open());
                open.push((group.stream().into_iter(), Some(group.span_close())));
            }
            Some(leaf) => spans.push(leaf.span()),
            None => spans.extend(open.pop().and_then(|(_, close)| close)),
        }
    }
    Ok(spans)
}

/// Between two tokens there is nothing but blanks and comments.
fn comments_in(text: &Arc<Text>, gap: Range<usize>) -> Vec<(Place, String)> {
    let lines = text.content[gap.clone()].split_inclusive('\n').scan(gap.start, |offset, line| {
        Some((text.place(std::mem::replace(offset, *offset + line.len())), line.trim().to_owned()))
    });
    lines
        .filter(|(_, line)| {
            !matches!(&**line, "" | "// tidy-alphabetical-start" | "// tidy-alphabetical-end")
        })
        .collect()
}

/// The error is the first part that is not as in rustc's table of name, stability and implications.
fn row_names(ty: &Type, expr: &Expr) -> std::result::Result<Vec<String>, Span> {
    let spelt =
        ty.to_token_stream().to_string().replace("'static", "").replace(' ', "").replace(",)", ")");
    if spelt.replace("&[&str]", "ImpliedFeatures") != SHAPE.replace(' ', "") {
        return Err(ty.span());
    }
    let Expr::Reference(reference) = expr else { return Err(expr.span()) };
    let Expr::Array(rows) = &*reference.expr else { return Err(expr.span()) };
    let names = rows.elems.iter().map(|row| match row {
        Expr::Tuple(tuple) if tuple.elems.len() == 3 && tuple.attrs.is_empty() => {
            match &tuple.elems[0] {
                Expr::Lit(ExprLit { lit: Lit::Str(name), .. }) => Ok(name.value()),
                other => Err(other.span()),
            }
        }
        _ => Err(row.span()),
    });
    names.collect()
}
