//! A file of rustc's source, parsed, with the way back from a syntax node to its bytes.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use proc_macro2::token_stream::IntoIter;
use proc_macro2::{LexError, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;

use crate::support::diagnostic::{Context, Diagnostic, Place, Result, Text};
use crate::support::input::read_bytes;

/// rustc's files nest about 10 brackets deep. syn recurses without a limit of its own.
const MAX_NESTING: usize = 200;

/// syn also recurses on operators, as in `---1`, and no such chain goes past a `;`. So this bounds
/// the tokens of a statement together with those of the statements around it. rustc's have under 1,000.
const MAX_STATEMENT_TOKENS: usize = 3_000;

pub struct RustSource {
    pub text: Arc<Text>,
    pub syntax: syn::File,
    /// The length of any BOM and shebang line. syn counts bytes from after them.
    skipped: usize,
    /// The bytes of every token and bracket, in order.
    tokens: Vec<Range<usize>>,
}

impl RustSource {
    /// Reads and parses the file at `path`. `None` if there is none.
    pub fn read(path: &Path) -> Result<Option<RustSource>> {
        let Some(bytes) = read_bytes(path)? else { return Ok(None) };
        let name = path.display().to_string();
        let content = String::from_utf8(bytes)
            .context(format_args!("{name} is not UTF-8, as Rust must be"))?;
        RustSource::parse(Text::new(name, content)).map(Some)
    }

    pub fn parse(text: Arc<Text>) -> Result<RustSource> {
        let code = after_preamble(&text.content);
        let skipped = text.content.len() - code.len();
        let place = |span: Span| text.place(bytes_of(span, skipped).start);
        let not_rust = |error: syn::Error| {
            place(error.span()).error(format!("this file does not parse as Rust: {error}"))
        };
        let stream: TokenStream = code.parse().map_err(|error: LexError| not_rust(error.into()))?;
        let spans = spans_within_limits(stream.clone(), place)?;
        let tokens = spans.into_iter().map(|span| bytes_of(span, skipped)).collect();
        let syntax = syn::parse2(stream).map_err(not_rust)?;
        Ok(RustSource { text, syntax, skipped, tokens })
    }

    pub fn range(&self, node: &impl Spanned) -> Range<usize> {
        bytes_of(node.span(), self.skipped)
    }

    pub fn place(&self, node: &impl Spanned) -> Place {
        self.text.place(self.range(node).start)
    }

    pub fn error(&self, node: &impl Spanned, message: impl Into<String>) -> Diagnostic {
        self.place(node).error(message)
    }

    /// The comments among the tokens of `range`. Between two tokens there is nothing else but blanks.
    pub fn comments_in(&self, range: Range<usize>) -> Vec<&str> {
        let first = self.tokens.partition_point(|token| token.start < range.start);
        let end = self.tokens.partition_point(|token| token.start < range.end);
        let pairs = self.tokens[first..end].windows(2);
        let gaps = pairs.filter_map(|pair| self.text.content.get(pair[0].end..pair[1].start));
        gaps.map(str::trim).filter(|gap| !gap.is_empty()).collect()
    }
}

/// The tokens of `node`, with no blanks or comments between them.
pub fn spelt(node: &impl ToTokens) -> String {
    node.to_token_stream().to_string().replace(' ', "")
}

fn bytes_of(span: Span, skipped: usize) -> Range<usize> {
    let range = span.byte_range();
    range.start + skipped..range.end + skipped
}

/// What follows a BOM and a shebang line.
fn after_preamble(content: &str) -> &str {
    let content = content.trim_start_matches('\u{feff}');
    match content.strip_prefix("#!") {
        Some(rest) if !rest.trim_start().starts_with('[') => {
            &content[content.find('\n').unwrap_or(content.len())..]
        }
        _ => content,
    }
}

/// A bracket whose partner is still to come, or the file itself.
struct OpenGroup {
    rest: IntoIter,
    close: Option<Span>,
    /// How many tokens the statements around the group have.
    outer_tokens: usize,
    /// `outer_tokens`, plus the group's own tokens since its last `;`.
    tokens: usize,
}

impl OpenGroup {
    fn new(stream: TokenStream, close: Option<Span>, outer_tokens: usize) -> OpenGroup {
        OpenGroup { rest: stream.into_iter(), close, outer_tokens, tokens: outer_tokens }
    }
}

/// The span of every token and bracket, in order. It does not recurse, so it is safe on any input.
fn spans_within_limits(stream: TokenStream, place: impl Fn(Span) -> Place) -> Result<Vec<Span>> {
    let mut spans: Vec<Span> = Vec::new();
    let mut open = vec![OpenGroup::new(stream, None, 0)];
    while let Some(innermost) = open.last_mut() {
        let Some(tree) = innermost.rest.next() else {
            spans.extend(innermost.close);
            open.pop();
            continue;
        };
        innermost.tokens += 1;
        if innermost.tokens > MAX_STATEMENT_TOKENS {
            let limit = MAX_STATEMENT_TOKENS;
            let message = format!("this statement is longer than the limit of {limit} tokens");
            return Err(place(tree.span()).error(message));
        }
        match tree {
            TokenTree::Group(group) => {
                let inner =
                    OpenGroup::new(group.stream(), Some(group.span_close()), innermost.tokens);
                if open.len() > MAX_NESTING {
                    let message = format!("nesting is deeper than the limit of {MAX_NESTING}");
                    return Err(place(group.span_open()).error(message));
                }
                spans.push(group.span_open());
                open.push(inner);
            }
            TokenTree::Punct(mark) if mark.as_char() == ';' => {
                innermost.tokens = innermost.outer_tokens;
                spans.push(mark.span());
            }
            leaf => spans.push(leaf.span()),
        }
    }
    Ok(spans)
}
