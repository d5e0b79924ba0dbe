//! Errors, warnings and notes, and the places in files that they point at.

use std::collections::HashMap;
use std::error::Error;
use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, LazyLock, OnceLock};

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use itertools::Itertools;
use regex_lite::{Captures, Regex};

pub type Result<T> = std::result::Result<T, Diagnostic>;

/// An input file, under the name that messages call it.
#[derive(Debug)]
pub struct Text {
    pub name: String,
    pub content: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl Text {
    pub fn new(name: impl Into<String>, content: impl Into<String>) -> Arc<Text> {
        Arc::new(Text { name: name.into(), content: content.into(), line_starts: OnceLock::new() })
    }

    pub fn place(self: &Arc<Text>, offset: usize) -> Place {
        Place { text: Arc::clone(self), offset }
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let after_breaks = self.content.match_indices('\n').map(|(at, _)| at + 1);
            std::iter::once(0).chain(after_breaks).collect()
        })
    }
}

/// A byte in a file. Its line and column are worked out only when it is shown.
#[derive(Clone, Debug)]
pub struct Place {
    pub text: Arc<Text>,
    pub offset: usize,
}

impl Place {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self)
    }

    /// Parses `text`, which stands at this place. An error points here.
    pub fn parse<T: FromStr<Err: fmt::Display>>(&self, text: &str) -> Result<T> {
        text.parse().map_err(|error: T::Err| self.error(error.to_string()))
    }

    /// The number of this place's line, from 1.
    pub fn line(&self) -> usize {
        self.text.line_starts().partition_point(|start| *start <= self.offset)
    }

    /// This place's line, with the word that starts here underlined.
    fn snippet(&self) -> Snippet<'_, Annotation<'_>> {
        let line = self.line();
        let start = self.text.line_starts()[line - 1];
        let after = &self.text.content[self.offset..];
        let end = self.offset + after.find(['\r', '\n']).unwrap_or(after.len());
        let column = self.offset - start;
        let word = after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(0);
        // Passwords are hidden before rendering too, since the renderer may cut a long line in the
        // middle of a URL.
        Snippet::source(hide_passwords(&self.text.content[start..end]))
            .path(&self.text.name)
            .line_start(line)
            .annotation(AnnotationKind::Primary.span(column..column + word.min(60)))
    }
}

/// Writes the place as `FILE:LINE`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.text.name, self.line())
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
    cause: Option<Arc<dyn Error + Send + Sync>>,
    topic: Option<Box<Topic>>,
}

/// The kind and subject of a warning that is one of a series. See [`grouped`].
#[derive(Clone, Debug)]
struct Topic {
    kind: &'static str,
    subject: String,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Diagnostic {
        let message = message.into();
        Diagnostic {
            severity: Severity::Error,
            message,
            place: None,
            help: None,
            cause: None,
            topic: None,
        }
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

    pub fn is_warning(&self) -> bool {
        self.severity == Severity::Warning
    }

    /// Adds a line of help, which tells the user what to do.
    pub fn help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }

    /// Marks a warning that may repeat for many subjects, such as archs. `kind` is not shown.
    pub fn about(self, kind: &'static str, subject: impl fmt::Display) -> Diagnostic {
        let topic = Topic { kind, subject: subject.to_string() };
        Diagnostic { topic: Some(Box::new(topic)), ..self }
    }

    /// Keeps a cause that a caller may act on. [`Error::source`] returns it.
    #[cfg_attr(all(feature = "fetch", feature = "inspect"), allow(dead_code))]
    pub fn caused_by(self, cause: impl Error + Send + Sync + 'static) -> Diagnostic {
        Diagnostic { cause: Some(Arc::new(cause)), ..self }
    }

    /// The text for stderr, with colour codes.
    pub fn render(&self) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let mut group = Group::with_title(level.secondary_title(&self.message));
        if let Some(place) = &self.place {
            group = group.element(place.snippet());
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        hide_passwords(&Renderer::styled().render(&[group]))
    }
}

/// The cause of a failure that a build with this Cargo feature would not have.
#[derive(Clone, Copy, Debug)]
pub struct MissingFeature(pub &'static str);

impl fmt::Display for MissingFeature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "this build lacks the feature `{}`", self.0)
    }
}

impl Error for MissingFeature {}

/// Replaces the `user:password` of each URL with stars, one a byte, so that columns stay where they
/// are.
fn hide_passwords(text: &str) -> String {
    // A password may hold any character, so it runs to the line's last `@`.
    static LOGIN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"://([^\s/:]*(?::.*)?)@").expect("the pattern is valid"));
    let stars = |found: &Captures<'_>| format!("://{}@", "*".repeat(found[1].len()));
    LOGIN.replace_all(text, stars).into_owned()
}

/// Keeps the first warning of each kind, and lists the subjects of the others in its message.
pub fn grouped(all: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut kept: Vec<Diagnostic> = Vec::new();
    // For each kind: the index of its first warning, and the subjects of the others.
    let mut series: HashMap<&str, (usize, Vec<String>)> = HashMap::new();
    for diagnostic in all {
        if let Some(topic) = &diagnostic.topic {
            if let Some((_, others)) = series.get_mut(topic.kind) {
                others.push(match &diagnostic.place {
                    Some(place) => format!("{} ({place})", topic.subject),
                    None => topic.subject.clone(),
                });
                continue;
            }
            series.insert(topic.kind, (kept.len(), Vec::new()));
        }
        kept.push(diagnostic);
    }
    for (first, others) in series.into_values().filter(|(_, others)| !others.is_empty()) {
        kept[first].message += &format!("\nlikewise: {}", others.join("; "));
    }
    kept
}

/// Writes `FILE:LINE: message`, without colour or help.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl Error for Diagnostic {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.cause.as_deref()?)
    }
}

/// Turns another library's error into ours.
pub trait Context<T> {
    /// Makes the error a diagnostic. `what` says what could not be done; the cause is appended.
    fn context(self, what: impl fmt::Display) -> Result<T>;
}

impl<T, E: fmt::Display> Context<T> for std::result::Result<T, E> {
    fn context(self, what: impl fmt::Display) -> Result<T> {
        self.map_err(|cause| Diagnostic::error(format!("{what}: {cause}")))
    }
}

/// Joins `items` as `a, b, c`.
pub fn list<T: fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().join(", ")
}

/// The value as text, or `unknown` if there is none.
pub fn or_unknown(value: Option<impl ToString>) -> String {
    value.map_or("unknown".to_owned(), |value| value.to_string())
}

/// The value as text, or `none` for a value that is known to be absent.
pub fn or_none(value: Option<impl ToString>) -> String {
    value.map_or("none".to_owned(), |value| value.to_string())
}
