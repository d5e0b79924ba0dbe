//! The lexer. It turns a file and everything that it includes into a single stream of tokens.

mod directive;
mod lexeme;

use std::sync::Arc;

use rustc_hash::FxHashSet;
use typed_arena::Arena;

use self::directive::Conditions;
use self::lexeme::{Lexeme, lexeme, trivia};
pub use self::lexeme::{number_value, unescape};
use super::symbol::{Symbol, Symbols};
use super::{Includes, StandIn, Unread, limits};
use crate::support::diagnostic::{Place, Result, Text};

/// The index of a token in the stream. Includes are expanded in the stream, so comparing two
/// positions tells which comes first, even across files.
pub type Pos = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An identifier or reserved word.
    Word,
    /// The name of a dag argument, such as `$dst`.
    Label,
    /// A bang operator, such as `!add`.
    Operator,
    Number,
    String,
    /// A multi-line string literal, written `[{ ... }]`.
    Code,
    /// One punctuation character.
    Mark(u8),
    Ellipsis,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    file: u16,
    offset: u32,
    /// For a word, label or operator, the number of its `Symbol`. For any other token, its length
    /// in bytes.
    data: u32,
}

impl Token {
    pub fn symbol(self) -> Symbol {
        Symbol(self.data)
    }
}

/// The tokens of a file and its includes, with what is needed to map them back to the text.
pub struct Stream<'a> {
    /// The tokens of all files. The last is always a `Kind::End`.
    pub tokens: Vec<Token>,
    pub symbols: Symbols<'a>,
    /// The included files that were not found. A file is listed once, however often it is included.
    pub unread: Vec<Unread>,
    files: Vec<&'a Arc<Text>>,
    /// The index in `files` of the text that was substituted for a missing include (see `StandIn`),
    /// if any was.
    stand_in: Option<usize>,
}

impl<'a> Stream<'a> {
    pub fn place(&self, pos: Pos) -> Place {
        let token = self.tokens[pos as usize];
        self.files[usize::from(token.file)].place(token.offset as usize)
    }

    /// Whether the token at `pos` comes from the text that was substituted for a missing include.
    pub fn is_in_stand_in(&self, pos: Pos) -> bool {
        self.stand_in == Some(usize::from(self.tokens[pos as usize].file))
    }

    /// The source text of `token`, without the leading `$` of a label or `!` of an operator.
    pub fn spelling(&self, token: Token) -> &'a str {
        match token.kind {
            Kind::Word | Kind::Label | Kind::Operator => self.symbols.text(token.symbol()),
            _ => {
                let content = &self.files[usize::from(token.file)].content;
                let start = token.offset as usize;
                &content[start..start + token.data as usize]
            }
        }
    }
}

struct Lexer<'a, 'i> {
    texts: &'a Arena<Arc<Text>>,
    includes: Includes<'i>,
    stand_in: &'i StandIn,
    stream: Stream<'a>,
    macros: FxHashSet<&'a str>,
    bytes_read: usize,
    includes_seen: usize,
}

pub fn lex<'a>(
    texts: &'a Arena<Arc<Text>>,
    root: Arc<Text>,
    includes: Includes<'_>,
    stand_in: &StandIn,
) -> Result<Stream<'a>> {
    // Reserve room for the largest allowed input. The system does not commit pages that are never
    // written, whereas growing the vector would copy the tokens repeatedly.
    let tokens = Vec::with_capacity(limits::TOKENS + 1);
    let stream =
        Stream { tokens, symbols: Symbols::new(), unread: vec![], files: vec![], stand_in: None };
    let end_offset = root.content.trim_end().len() as u32;
    let end = Token { kind: Kind::End, file: 0, offset: end_offset, data: 0 };
    let mut lexer = Lexer {
        texts,
        includes,
        stand_in,
        stream,
        macros: FxHashSet::default(),
        bytes_read: root.content.len(),
        includes_seen: 0,
    };
    lexer.file(root, 0)?;
    lexer.stream.tokens.push(end);
    Ok(lexer.stream)
}

impl<'a> Lexer<'a, '_> {
    /// Appends the tokens of `text` and of its includes to the stream. `depth` is the number of
    /// includes that lead to this file.
    fn file(&mut self, text: Arc<Text>, depth: usize) -> Result<()> {
        let text: &'a Arc<Text> = self.texts.alloc(text);
        let content = text.content.as_str();
        let file = self.stream.files.len() as u16;
        self.stream.files.push(text);
        let place = |rest: &str| text.place(content.len() - rest.len());
        let refuse = |error: nom::Err<lexeme::Error<'_>>| match error {
            nom::Err::Error(error) | nom::Err::Failure(error) => {
                place(error.rest).error(error.message)
            }
            nom::Err::Incomplete(_) => unreachable!("no streaming parser is used"),
        };

        let mut conditions = Conditions::default();
        let mut rest = content;
        loop {
            let (start, new_line) = trivia(rest).map_err(refuse)?;
            if start.is_empty() {
                return conditions.close().map_err(refuse);
            }
            let starts_line = new_line || rest.len() == content.len();
            if start.starts_with('#')
                && starts_line
                && let Some(after) = conditions.obey(start, &mut self.macros).map_err(refuse)?
            {
                rest = after;
                continue;
            }
            let (after, Lexeme { kind, text: spelling }) = lexeme(start).map_err(refuse)?;
            rest = after;
            let data = match kind {
                Kind::Word | Kind::Label | Kind::Operator => self.stream.symbols.intern(spelling).0,
                _ => spelling.len() as u32,
            };
            if kind == Kind::Word && data == Symbol::INCLUDE.0 {
                let path;
                (rest, path) = lexeme::include_path(rest).map_err(refuse)?;
                self.include(&path, &place(start), depth)?;
            } else if self.stream.tokens.len() < limits::TOKENS {
                let offset = (content.len() - start.len()) as u32;
                self.stream.tokens.push(Token { kind, file, offset, data });
            } else {
                let message = format!("over the limit of {} tokens", limits::TOKENS);
                return Err(place(start).error(message));
            }
        }
    }

    fn include(&mut self, path: &str, place: &Place, depth: usize) -> Result<()> {
        self.includes_seen += 1;
        if depth >= limits::INCLUDE_DEPTH {
            let message =
                format!("includes nest deeper than the limit of {}", limits::INCLUDE_DEPTH);
            let help = format!("look for an include cycle through {path:?}");
            return Err(place.error(message).help(help));
        }
        if self.includes_seen > limits::INCLUDES {
            return Err(place.error(format!("over the limit of {} includes", limits::INCLUDES)));
        }
        let found = (self.includes)(path).map_err(|error| error.at(place))?;
        let Some(text) = found.or_else(|| self.note_unread(path, place)) else { return Ok(()) };
        self.bytes_read += text.content.len();
        if self.bytes_read > limits::INPUT_BYTES {
            let limit = limits::INPUT_BYTES >> 20;
            let message = format!("the includes add up to more than the limit of {limit} MiB");
            return Err(place.error(message));
        }
        self.file(text, depth + 1)
    }

    /// Records that the include `path` was not found. Returns the text to read in its place, if we
    /// have a substitute for `path` and have not read it yet.
    fn note_unread(&mut self, path: &str, place: &Place) -> Option<Arc<Text>> {
        if self.stream.unread.iter().any(|seen| seen.path == path) {
            return None;
        }
        self.stream.unread.push(Unread { path: path.to_owned(), place: place.clone() });
        if self.stream.stand_in.is_some() || !self.stand_in.paths.contains(&path) {
            return None;
        }
        self.stream.stand_in = Some(self.stream.files.len());
        Some(Text::new(format!("(stand-in for {path})"), self.stand_in.content))
    }
}
