//! Defines [`Diagnostic`], the type of every error, warning and note that the program reports, and
//! [`Place`], the position in an input file that a diagnostic points at.

use std::collections::HashMap;
use std::error::Error;
use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, LazyLock, OnceLock};

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use itertools::Itertools;
use regex_lite::{Captures, Regex};

pub type Result<T> = std::result::Result<T, Diagnostic>;

/// The contents of an input file, together with the name by which error messages refer to it.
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

/// A position in an input file, stored as a byte offset. The line and column are computed only when
/// the position is displayed.
#[derive(Clone, Debug)]
pub struct Place {
    pub text: Arc<Text>,
    pub offset: usize,
}

impl Place {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self)
    }

    /// Parses `text`, a value that was read from this position in the file. If parsing fails, the
    /// error points at this position.
    pub fn parse<T: FromStr<Err: fmt::Display>>(&self, text: &str) -> Result<T> {
        text.parse().map_err(|error: T::Err| self.error(error.to_string()))
    }

    /// The number of the line that contains this position. The first line is 1.
    pub fn line(&self) -> usize {
        self.text.line_starts().partition_point(|start| *start <= self.offset)
    }

    /// Builds the source excerpt for an error message: the line that contains this position, with
    /// the word that starts at the position underlined.
    fn snippet(&self) -> Snippet<'_, Annotation<'_>> {
        let line = self.line();
        let start = self.text.line_starts()[line - 1];
        let after = &self.text.content[self.offset..];
        let end = self.offset + after.find(['\r', '\n']).unwrap_or(after.len());
        let column = self.offset - start;
        let word = after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(0);
        // Passwords in URLs are masked here as well as after rendering. The renderer may shorten a
        // long line in the middle of a URL, and the password would then not be recognized.
        Snippet::source(hide_passwords(&self.text.content[start..end]))
            .path(&self.text.name)
            .line_start(line)
            .annotation(AnnotationKind::Primary.span(column..column + word.min(60)))
    }
}

/// Formats the position as `FILE:LINE`.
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

/// An error, warning or note for the user. It may point at a position in an input file, and may
/// have a line of help.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    severity: Severity,
    pub message: String,
    pub place: Option<Place>,
    help: Option<String>,
    cause: Option<Arc<dyn Error + Send + Sync>>,
    topic: Option<Box<Topic>>,
}

/// Identifies a warning that can repeat for many subjects, so that [`grouped`] can merge the
/// repeats. For example, the kind `no minimum` may be reported for the subjects `sm_90` and
/// `sm_100`.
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

    /// Marks this warning as one that may repeat for many subjects, such as GPU architectures.
    /// [`grouped`] merges warnings with the same `kind` into one. `kind` itself is never shown.
    pub fn about(self, kind: &'static str, subject: impl fmt::Display) -> Diagnostic {
        let topic = Topic { kind, subject: subject.to_string() };
        Diagnostic { topic: Some(Box::new(topic)), ..self }
    }

    /// Attaches the underlying error, which a caller can get from [`Error::source`] to decide how
    /// to react. It is not shown to the user.
    #[cfg_attr(all(feature = "fetch", feature = "inspect"), allow(dead_code))]
    pub fn caused_by(self, cause: impl Error + Send + Sync + 'static) -> Diagnostic {
        Diagnostic { cause: Some(Arc::new(cause)), ..self }
    }

    /// Formats the diagnostic in the style of rustc's, with a source excerpt, the line of help, and
    /// ANSI colour codes.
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

/// The error for a command that needs an optional Cargo feature, such as `fetch`, with which this
/// program was not compiled. It holds the name of the feature.
#[derive(Clone, Copy, Debug)]
pub struct MissingFeature(pub &'static str);

impl fmt::Display for MissingFeature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "this build lacks the feature `{}`", self.0)
    }
}

impl Error for MissingFeature {}

/// Masks the `user:password` part of each URL in `text`. Each byte becomes one `*`, so that an
/// underline in an error message still points at the right column.
fn hide_passwords(text: &str) -> String {
    // A password may contain any character, even `@`, so it is taken to extend to the last `@` on
    // the line.
    static LOGIN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"://([^\s/:]*(?::.*)?)@").expect("the pattern is valid"));
    let stars = |found: &Captures<'_>| format!("://{}@", "*".repeat(found[1].len()));
    LOGIN.replace_all(text, stars).into_owned()
}

/// Merges repeated warnings, which were marked with [`Diagnostic::about`]. Only the first warning
/// of each kind is kept, and the subjects of the others are added to its message, as in
/// `likewise: sm_80; sm_86`.
pub fn grouped(all: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut kept: Vec<Diagnostic> = Vec::new();
    // Maps each kind to the index in `kept` of its first warning, and to the subjects of its later
    // warnings.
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

/// Converts the error in a `Result` from another library into a [`Diagnostic`].
pub trait Context<T> {
    /// Converts the error into a diagnostic with the message `WHAT: ERROR`. `what` says what could
    /// not be done, such as `cannot read featgen.toml`.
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

/// Lists the first `most` of `items` and counts the others, as in `a, b and 3 more`.
pub fn first_few<T: fmt::Display>(items: impl ExactSizeIterator<Item = T>, most: usize) -> String {
    let others = items.len().saturating_sub(most);
    let shown = list(items.take(most));
    if others == 0 { shown } else { format!("{shown} and {others} more") }
}

/// Formats an optional value, using the word `unknown` for `None`.
pub fn or_unknown(value: Option<impl ToString>) -> String {
    value.map_or("unknown".to_owned(), |value| value.to_string())
}

/// Formats an optional value, using the word `none` for `None`. Use this where the value is known
/// not to exist, and [`or_unknown`] where it was not determined.
pub fn or_none(value: Option<impl ToString>) -> String {
    value.map_or("none".to_owned(), |value| value.to_string())
}
