//! Errors, warnings and notes, and the places in files that they point at.

use std::cell::OnceCell;
use std::fmt;
use std::rc::Rc;
use std::str::FromStr;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

pub type Result<T> = std::result::Result<T, Diagnostic>;

/// An input file, under the name that messages call it.
#[derive(Debug)]
pub struct Text {
    pub name: String,
    pub content: String,
    line_starts: OnceCell<Vec<usize>>,
}

impl Text {
    pub fn new(name: impl Into<String>, content: impl Into<String>) -> Rc<Text> {
        Rc::new(Text { name: name.into(), content: content.into(), line_starts: OnceCell::new() })
    }

    pub fn place(self: &Rc<Text>, offset: usize) -> Place {
        Place { text: Rc::clone(self), offset }
    }
}

/// A byte in a file. Its line and column are worked out only when it is shown.
#[derive(Clone, Debug)]
pub struct Place {
    pub text: Rc<Text>,
    pub offset: usize,
}

impl Place {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self)
    }

    /// Parses text that stands here.
    pub fn parse<T: FromStr<Err: fmt::Display>>(&self, text: &str) -> Result<T> {
        text.parse().map_err(|error: T::Err| self.error(error.to_string()))
    }

    /// The number of its line, and where that starts.
    fn line(&self) -> (usize, usize) {
        let starts = self.text.line_starts.get_or_init(|| {
            let after_breaks = self.text.content.match_indices('\n').map(|(at, _)| at + 1);
            std::iter::once(0).chain(after_breaks).collect()
        });
        let number = starts.partition_point(|start| *start <= self.offset);
        (number, starts[number - 1])
    }
}

/// `FILE:LINE`
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.text.name, self.line().0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    severity: Severity,
    pub message: String,
    pub place: Option<Place>,
    help: Option<String>,
    /// The work can be done by a build that has the feature `fetch`.
    pub needs_fetch: bool,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Diagnostic {
        let (severity, message) = (Severity::Error, message.into());
        Diagnostic { severity, message, place: None, help: None, needs_fetch: false }
    }

    pub fn warning(message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(message) }
    }

    pub fn note(message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Note, ..Diagnostic::error(message) }
    }

    pub fn at<'p>(self, place: impl Into<Option<&'p Place>>) -> Diagnostic {
        Diagnostic { place: place.into().cloned(), ..self }
    }

    /// Adds the way out.
    pub fn help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }

    /// The text for stderr, with colour codes.
    pub fn render(&self) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let mut group = Group::with_title(level.secondary_title(&self.message));
        if let Some(place @ Place { text, offset }) = &self.place {
            let (after, (line, start)) = (&text.content[*offset..], place.line());
            let end = offset + after.find(['\r', '\n']).unwrap_or(after.len());
            let column = offset - start;
            let word = after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(0);
            group = group.element(
                Snippet::source(&text.content[start..end])
                    .path(&text.name)
                    .line_start(line)
                    .annotation(AnnotationKind::Primary.span(column..column + word.min(60))),
            );
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        Renderer::styled().render(&[group])
    }
}

/// Turns another library's error into ours.
pub trait Context<T> {
    /// `what` says what could not be done; the cause is appended.
    fn context(self, what: impl fmt::Display) -> Result<T>;
}

impl<T, E: fmt::Display> Context<T> for std::result::Result<T, E> {
    fn context(self, what: impl fmt::Display) -> Result<T> {
        self.map_err(|cause| Diagnostic::error(format!("{what}: {cause}")))
    }
}

/// `a, b, c`
pub fn list<T: fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
