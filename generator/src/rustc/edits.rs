//! Edits a Rust file by byte range. All text outside the edits stays exactly as it was, and
//! inserted text takes on the file's line endings and indentation.

use std::ops::Range;

use super::source::RustSource;
use crate::support::diagnostic::{Result, Text};

pub struct Edits<'s> {
    source: &'s RustSource,
    /// Each byte range of the original text that is to be replaced, with its replacement. The
    /// ranges must not overlap.
    edits: Vec<(Range<usize>, String)>,
}

impl<'s> Edits<'s> {
    pub fn new(source: &'s RustSource) -> Edits<'s> {
        Edits { source, edits: Vec::new() }
    }

    fn old(&self) -> &'s str {
        &self.source.text.content
    }

    /// Replaces the bytes in `range` with `new`. The caller writes `new` with LF line endings; they
    /// are converted to CRLF if the file uses CRLF at that place. Comments inside `range` are kept,
    /// and stand before `new`.
    pub fn replace(&mut self, range: Range<usize>, new: &str) {
        let line_start = self.old()[..range.start].rfind('\n').map_or(0, |at| at + 1);
        let line = &self.old()[line_start..];
        let indentation = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let mut text = String::new();
        for comment in self.source.comments_in(range.clone()) {
            let comment = comment.replace("\r\n", "\n");
            if range.start == line_start {
                text += &format!("{indentation}{comment}\n");
            } else {
                text += &format!("{comment}\n{indentation}");
            }
        }
        self.replace_with_comments(range, &(text + new));
    }

    /// Like [`Edits::replace`], for a caller that has put the comments of `range` into `new` itself.
    pub fn replace_with_comments(&mut self, range: Range<usize>, new: &str) {
        let old = self.old();
        let next_break = old[range.start..].find('\n').map(|at| range.start + at);
        let is_crlf = next_break.or(old.rfind('\n')).is_some_and(|at| old[..at].ends_with('\r'));
        let new = if is_crlf { new.replace('\n', "\r\n") } else { new.to_owned() };
        self.edits.push((range, new));
    }

    /// Inserts `lines` above the code that starts at the byte `offset`, with the same indentation.
    /// If `//` comments stand directly above that code, the new lines go above the comments.
    pub fn insert_above(&mut self, offset: usize, lines: &str) {
        let Some(mut start) = self.start_of_line_before(offset) else {
            return self.replace(offset..offset, lines);
        };
        let indentation = &self.old()[start..offset];
        let above = self.old()[..start].split_inclusive('\n').rev();
        let is_comment = |line: &&str| line.trim_start().starts_with("//") && !line.contains("//!");
        start -= above.take_while(is_comment).map(str::len).sum::<usize>();
        let mut indented = String::new();
        for line in lines.lines() {
            indented += format!("{indentation}{line}").trim_end();
            indented += "\n";
        }
        self.replace(start..start, &indented);
    }

    /// Deletes the code in `range`. If nothing else stands on its lines, the lines are deleted too.
    pub fn remove(&mut self, range: Range<usize>) {
        let rest_of_line = self.old()[range.end..].split_inclusive('\n').next().unwrap_or_default();
        match self.start_of_line_before(range.start) {
            Some(start) if rest_of_line.trim().is_empty() => {
                self.replace(start..range.end + rest_of_line.len(), "");
            }
            _ => self.replace(range, ""),
        }
    }

    /// Returns the byte offset at which the line containing `offset` starts. Returns `None` if
    /// anything other than indentation comes before `offset` on that line.
    fn start_of_line_before(&self, offset: usize) -> Option<usize> {
        let before = self.old()[..offset].trim_end_matches([' ', '\t']);
        before.ends_with('\n').then_some(before.len())
    }

    /// Applies the edits and returns the resulting file. The result is parsed, so an edit that
    /// breaks the syntax is an error here and is never written to disk.
    pub fn apply(self) -> Result<RustSource> {
        let new = spliced(self.old(), self.edits);
        let parsed = RustSource::parse(Text::new(&self.source.text.name, new));
        parsed.map_err(|error| error.help("this is the file as it would be after our edits"))
    }
}

/// Returns a copy of `old` in which each byte range in `edits` is replaced by the text paired with
/// it. The ranges must not overlap.
pub fn spliced(old: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let mut new = String::new();
    let mut copied_to = 0;
    for (range, text) in &edits {
        new += &old[copied_to..range.start];
        new += text;
        copied_to = range.end;
    }
    new + &old[copied_to..]
}
