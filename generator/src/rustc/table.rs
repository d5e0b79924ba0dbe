//! An editable form of rustc's table `NVPTX_FEATURES`. It is kept as a list of source lines, so
//! rows can be added, changed and removed while comments and all other rows keep their exact text.

use std::fmt;

use super::declarations::Declaration;
use super::layout;
use super::roles::{Role, role};
use super::source::RustSource;
use super::stability::SharedConst;
use crate::llvm::extract::feature_named;
use crate::runtime::Feature;
use crate::support::diagnostic::Result;

const BLOCK_START: &str = "// tidy-alphabetical-start";
const BLOCK_END: &str = "// tidy-alphabetical-end";

/// The contents of one row of `NVPTX_FEATURES`.
#[derive(Clone)]
pub struct NvptxRow {
    pub name: String,
    /// The Rust expression for the row's stability, such as `Unstable(sym::nvptx_target_feature)`.
    pub stability: String,
    pub implies: Vec<String>,
    pub role: Role,
}

impl NvptxRow {
    /// Returns the arch or PTX version that the row is for, or `None` if its name is neither.
    pub fn feature(&self) -> Option<Feature> {
        feature_named(&self.name)
    }
}

/// The rows and comments of rustc's `NVPTX_FEATURES`. It displays as the Rust array literal
/// `[...]`, with LF line endings.
#[derive(Clone, Default)]
pub struct NvptxTable {
    lines: Vec<Line>,
}

#[derive(Clone)]
enum Line {
    Row(WrittenRow),
    /// A line that is not a row, with its indentation: a comment, a blank line, or a marker such as
    /// `// tidy-alphabetical-start`.
    Other(String),
}

#[derive(Clone)]
struct WrittenRow {
    row: NvptxRow,
    /// The source text of the row, from its opening `(` to the comma after it.
    code: String,
    /// The comments that stand inside the row's parentheses.
    comments: Vec<String>,
    /// The text after the row's comma on the same line, which is usually empty or a `//` comment.
    beside: String,
}

impl Line {
    fn new_row(row: NvptxRow) -> Line {
        let code = layout::row(&row.name, &row.stability, &row.implies);
        Line::Row(WrittenRow { row, code, comments: Vec::new(), beside: String::new() })
    }

    fn comment(text: &str) -> Line {
        Line::Other(format!("    {text}"))
    }

    fn row(&self) -> Option<&NvptxRow> {
        match self {
            Line::Row(written) => Some(&written.row),
            Line::Other(_) => None,
        }
    }

    fn feature(&self) -> Option<Feature> {
        self.row()?.feature()
    }

    fn is(&self, text: &str) -> bool {
        matches!(self, Line::Other(line) if line.trim() == text)
    }

    fn is_comment(&self) -> bool {
        self.row().is_none() && !self.is("") && !self.is(BLOCK_START) && !self.is(BLOCK_END)
    }
}

/// Whether the rows of `a` and `b` belong between the same pair of `tidy-alphabetical` markers.
/// rustc's style checker requires the rows between two markers to be sorted. The table has three
/// such blocks: archs below sm_100, archs from sm_100 on, and PTX versions.
fn same_block(a: Feature, b: Feature) -> bool {
    let block = |feature: Feature| feature.arch().map(|arch| arch.number >= 100);
    block(a) == block(b)
}

impl NvptxTable {
    /// Parses the item `declared` as the NVPTX feature table. `consts` holds all declarations of
    /// the file, in which a stability that is given by the name of a const is looked up.
    pub fn read(
        source: &RustSource,
        declared: &Declaration<'_>,
        consts: &[Declaration<'_>],
    ) -> Result<NvptxTable> {
        let rows = declared.rows(source)?;
        let brackets = source.range(declared.array(source)?);
        let text = |start: usize, end: usize| source.text.content[start..end].replace("\r\n", "\n");
        let mut table = NvptxTable::default();
        let mut read_to = brackets.start + 1;
        for row in &rows {
            table.add_gap(&text(read_to, row.range.start));
            read_to = row.range.end;
            let mut code = text(row.range.start, row.range.end);
            if !code.ends_with(',') {
                code.push(',');
            }
            let comments = source.comments_in(row.range.clone());
            let stability = source.range(row.stability);
            table.lines.push(Line::Row(WrittenRow {
                row: NvptxRow {
                    name: row.name.clone(),
                    stability: text(stability.start, stability.end),
                    implies: row.implies.clone(),
                    role: role(row, &rows, consts),
                },
                code,
                comments: comments.iter().map(|comment| comment.replace("\r\n", "\n")).collect(),
                beside: String::new(),
            }));
        }
        table.add_gap(&text(read_to, brackets.end - 1));
        Ok(table)
    }

    /// Records the comments and blank lines in `gap`, the source text between two rows or between a
    /// row and a bracket of the array.
    fn add_gap(&mut self, gap: &str) {
        let lines = comment_lines(gap);
        for (index, line) in lines.iter().enumerate() {
            // The text between two rows starts on the line of the first row and ends on the line of
            // the second. Those two pieces are not whole lines, so they are not blank lines to keep.
            let is_shared = index == 0 || index + 1 == lines.len();
            match self.lines.last_mut() {
                _ if is_shared && line.trim().is_empty() => {}
                Some(Line::Row(written)) if index == 0 => {
                    written.beside = line.trim_end().to_owned()
                }
                _ if is_shared => self.lines.push(Line::comment(line.trim())),
                _ => self.lines.push(Line::Other(line.clone())),
            }
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = &NvptxRow> {
        self.lines.iter().filter_map(Line::row)
    }

    /// Returns the consts that at least one row names as its stability, and that the file must
    /// therefore declare.
    pub fn shared_consts(&self) -> impl Iterator<Item = SharedConst> {
        let is_used = |shared: &SharedConst| self.rows().any(|row| row.stability == shared.name);
        SharedConst::ALL.into_iter().filter(is_used)
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        self.lines.iter().position(|line| line.row().is_some_and(|row| row.name == name))
    }

    /// Returns the index of the first line in the run of comment lines directly above the line
    /// `index`. If there is no comment above it, returns `index`.
    fn start_of_comments(&self, index: usize) -> usize {
        index - self.lines[..index].iter().rev().take_while(|line| line.is_comment()).count()
    }

    /// Inserts `row`, the row of `feature`, at its sorted position. If the table has no block of
    /// `tidy-alphabetical` markers for this kind of feature yet, a new block is created.
    pub fn insert(&mut self, feature: Feature, row: NvptxRow) {
        let neighbour = |line: &Line| line.feature().filter(|other| same_block(*other, feature));
        let is_lower = |line: &Line| neighbour(line).is_some_and(|other| other < feature);
        let line = Line::new_row(row);
        if let Some(lower) = self.lines.iter().rposition(is_lower) {
            self.lines.insert(lower + 1, line);
        } else if let Some(higher) = self.lines.iter().position(|line| neighbour(line).is_some()) {
            self.lines.insert(self.start_of_comments(higher), line);
        } else {
            let index = self.start_of_block_after(feature);
            let block = [Line::comment(BLOCK_START), line, Line::comment(BLOCK_END)];
            self.lines.splice(index..index, block);
        }
    }

    fn start_of_block_after(&self, feature: Feature) -> usize {
        let Some(higher) = self.lines.iter().position(|line| line.feature() > Some(feature)) else {
            return self.lines.len();
        };
        let marker = self.lines[..higher].iter().rposition(|line| line.is(BLOCK_START));
        self.start_of_comments(marker.unwrap_or(higher))
    }

    /// Replaces the existing row that has the same name as `row`. Comments inside the old row are
    /// kept, and move to the lines above it.
    pub fn replace(&mut self, row: NvptxRow) {
        let Some(index) = self.index_of(&row.name) else { return };
        let Line::Row(written) = &mut self.lines[index] else { return };
        written.code = layout::row(&row.name, &row.stability, &row.implies);
        written.row = row;
        let mut comments = std::mem::take(&mut written.comments);
        comments.retain(|comment| !written.code.contains(comment));
        self.lines.splice(index..index, comments.iter().map(|comment| Line::comment(comment)));
    }

    /// Removes the row of the feature `name` together with the comments above, inside and beside
    /// it, and returns those comments. If that leaves a pair of `tidy-alphabetical` markers empty,
    /// the markers are removed too.
    pub fn remove(&mut self, name: &str) -> Vec<String> {
        let Some(index) = self.index_of(name) else { return Vec::new() };
        let start = self.start_of_comments(index);
        let mut comments: Vec<String> = Vec::new();
        for line in self.lines.drain(start..=index) {
            match line {
                Line::Other(comment) => comments.push(comment),
                Line::Row(written) => {
                    comments.extend(written.comments);
                    comments.push(written.beside);
                }
            }
        }
        if let Some(above) = start.checked_sub(1)
            && self.lines[above].is(BLOCK_START)
            && self.lines.get(start).is_some_and(|line| line.is(BLOCK_END))
        {
            self.lines.drain(above..=start);
        }
        let trimmed = comments.iter().map(|comment| comment.trim().to_owned());
        trimmed.filter(|comment| !comment.is_empty()).collect()
    }
}

/// Splits `gap`, which holds only whitespace and comments, into lines. A `/* */` comment that spans
/// several lines stays one element, so that no row is ever inserted inside it.
fn comment_lines(gap: &str) -> Vec<String> {
    let is_open = |line: &String| {
        !line.trim_start().starts_with("//")
            && line.matches("/*").count() > line.matches("*/").count()
    };
    let mut lines: Vec<String> = Vec::new();
    for line in gap.split('\n') {
        match lines.last_mut() {
            Some(last) if is_open(last) => *last += &format!("\n{line}"),
            _ => lines.push(line.to_owned()),
        }
    }
    lines
}

impl fmt::Display for NvptxTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "[")?;
        for line in &self.lines {
            match line {
                Line::Row(written) => writeln!(f, "    {}{}", written.code, written.beside)?,
                Line::Other(text) => writeln!(f, "{text}")?,
            }
        }
        write!(f, "]")
    }
}
