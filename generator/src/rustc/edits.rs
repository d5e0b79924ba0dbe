//! Changes to a Rust file that leave its other bytes, and keep its line ends and indentation.

use std::ops::Range;

use super::source::RustSource;
use crate::support::diagnostic::{Result, Text};

pub struct Edits<'s> {
    source: &'s RustSource,
    /// Ranges of the old text, each with the text that takes its place. No two overlap.
    edits: Vec<(Range<usize>, String)>,
}

impl<'s> Edits<'s> {
    pub fn new(source: &'s RustSource) -> Edits<'s> {
        Edits { source, edits: Vec::new() }
    }

    fn old(&self) -> &'s str {
        &self.source.text.content
    }

    /// Puts `new`, which has LF line ends, in the place of `range`, with the line ends used there.
    pub fn replace(&mut self, range: Range<usize>, new: &str) {
        let old = self.old();
        let next_break = old[range.start..].find('\n').map(|at| range.start + at);
        let is_crlf = next_break.or(old.rfind('\n')).is_some_and(|at| old[..at].ends_with('\r'));
        let new = if is_crlf { new.replace('\n', "\r\n") } else { new.to_owned() };
        self.edits.push((range, new));
    }

    /// Puts whole lines before the code at `offset` and the `//` comments that lead up to it.
    pub fn insert_above(&mut self, offset: usize, lines: &str) {
        let Some(mut start) = self.start_of_own_line(offset) else {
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

    /// Removes code, and its lines if nothing else is on them.
    pub fn remove(&mut self, range: Range<usize>) {
        let rest_of_line = self.old()[range.end..].split_inclusive('\n').next().unwrap_or_default();
        match self.start_of_own_line(range.start) {
            Some(start) if rest_of_line.trim().is_empty() => {
                self.replace(start..range.end + rest_of_line.len(), "");
            }
            _ => self.replace(range, ""),
        }
    }

    /// The start of the line of `offset`. `None` if more than indentation is between the two.
    fn start_of_own_line(&self, offset: usize) -> Option<usize> {
        let before = self.old()[..offset].trim_end_matches([' ', '\t']);
        before.ends_with('\n').then_some(before.len())
    }

    /// The new file. It is parsed again, so that we never write one that is not Rust.
    pub fn apply(self) -> Result<RustSource> {
        let new = spliced(self.old(), self.edits);
        let parsed = RustSource::parse(Text::new(&self.source.text.name, new));
        parsed.map_err(|error| error.help("this is the file as it would be after our edits"))
    }
}

/// `old`, with each range replaced by its text. No two ranges may overlap.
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
