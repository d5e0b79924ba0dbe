//! Parses a source file of rustc with syn, and maps each syntax node back to its byte range so that
//! the file can be edited in place.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use proc_macro2::token_stream::IntoIter;
use proc_macro2::{LexError, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;

use crate::support::diagnostic::{Context, Diagnostic, Place, Result, Text};
use crate::support::input::read_bytes;

/// The size of the largest Rust file that we parse, because a syntax tree takes many times the memory
/// of its text.
const MAX_BYTES: usize = 4 << 20;

/// The deepest nesting of brackets that we accept. syn parses recursively and has no limit, so much
/// deeper input would overflow the stack. rustc's files nest about 10 levels deep.
const MAX_NESTING: usize = 200;

/// The most tokens that we accept in one statement, counted together with the statements that
/// enclose it. syn also recurses on chains of operators, as in `---1`. Such a chain cannot cross a
/// `;`, so this limit prevents a stack overflow. rustc's statements have fewer than 1,000 tokens.
const MAX_STATEMENT_TOKENS: usize = 3_000;

pub struct RustSource {
    pub text: Arc<Text>,
    pub syntax: syn::File,
    /// The number of bytes in the byte order mark and shebang line at the start of the file, if it
    /// has them. They are not given to syn, so this must be added to syn's offsets.
    skipped: usize,
    /// The byte range of every token and bracket in the file, in source order.
    tokens: Vec<Range<usize>>,
}

impl RustSource {
    /// Reads and parses the Rust file at `path`. Returns `None` if the file does not exist.
    pub fn read(path: &Path) -> Result<Option<RustSource>> {
        let Some(bytes) = read_bytes(path)? else { return Ok(None) };
        let name = path.display().to_string();
        if bytes.len() > MAX_BYTES {
            let limit = MAX_BYTES >> 20;
            let message = format!("{name} is larger than the size limit of {limit} MiB for Rust");
            return Err(Diagnostic::error(message));
        }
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

    /// Whether there is a comment on the line above the code at `range`, or after it on its last
    /// line.
    pub fn has_comment_next_to(&self, range: Range<usize>) -> bool {
        let content = &self.text.content;
        let above = content[..range.start].trim_end().lines().next_back().unwrap_or_default();
        let beside = content[range.end..].lines().next().unwrap_or_default();
        [above, beside].iter().any(|line| line.trim_start().starts_with(['/', '*']))
    }

    /// Returns the comments inside the byte `range`. syn discards ordinary comments, so they are
    /// recovered as the text between adjacent tokens that is not whitespace.
    pub fn comments_in(&self, range: Range<usize>) -> Vec<&str> {
        let first = self.tokens.partition_point(|token| token.start < range.start);
        let end = self.tokens.partition_point(|token| token.start < range.end);
        let pairs = self.tokens[first..end].windows(2);
        let gaps = pairs.filter_map(|pair| self.text.content.get(pair[0].end..pair[1].start));
        gaps.map(str::trim).filter(|gap| !gap.is_empty()).collect()
    }
}

/// Returns the code of `node` with all spaces and comments removed, so that it can be compared with
/// a string such as `"get_version().0"` however it was formatted.
pub fn spelt(node: &impl ToTokens) -> String {
    node.to_token_stream().to_string().replace(' ', "")
}

fn bytes_of(span: Span, skipped: usize) -> Range<usize> {
    let range = span.byte_range();
    range.start + skipped..range.end + skipped
}

/// Returns `content` without the byte order mark and the shebang line at its start, if it has them.
fn after_preamble(content: &str) -> &str {
    let content = content.trim_start_matches('\u{feff}');
    match content.strip_prefix("#!") {
        Some(rest) if !rest.trim_start().starts_with('[') => {
            &content[content.find('\n').unwrap_or(content.len())..]
        }
        _ => content,
    }
}

/// The state of the token walk inside one pair of brackets that has been opened and not yet closed.
/// The file as a whole is the outermost group.
struct OpenGroup {
    rest: IntoIter,
    close: Option<Span>,
    /// The number of tokens that the enclosing statements had when this group was opened.
    outer_tokens: usize,
    /// The number of tokens that count towards the limit on a statement's length: `outer_tokens`,
    /// plus the tokens of this group since its last `;`.
    tokens: usize,
}

impl OpenGroup {
    fn new(stream: TokenStream, close: Option<Span>, outer_tokens: usize) -> OpenGroup {
        OpenGroup { rest: stream.into_iter(), close, outer_tokens, tokens: outer_tokens }
    }
}

/// Returns the span of every token and bracket in source order. Fails if the code is nested so
/// deeply, or has so long a statement, that syn could overflow the stack. This function does not
/// recurse, so it is safe on any input.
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
