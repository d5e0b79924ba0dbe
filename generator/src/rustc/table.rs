//! The text of `NVPTX_FEATURES` as a list of lines, so that rows can change while the rest stays.

use std::fmt;

use super::declarations::{Declaration, TableRow};
use super::layout;
use super::source::RustSource;
use super::stability::Access;
use crate::llvm::extract::feature_named;
use crate::runtime::Feature;
use crate::support::diagnostic::Result;

const BLOCK_START: &str = "// tidy-alphabetical-start";
const BLOCK_END: &str = "// tidy-alphabetical-end";

#[derive(Clone)]
pub struct NvptxRow {
    pub name: String,
    /// The row's stability, as Rust code.
    pub stability: String,
    pub implies: Vec<String>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A row that only makes the use of an unsupported feature an error.
    Guard,
    Ordinary,
}

impl NvptxRow {
    /// The row's feature. `None` for a name that is neither an arch nor a PTX version.
    pub fn feature(&self) -> Option<Feature> {
        feature_named(&self.name)
    }
}

/// The lines of rustc's table. They display as `[...]`, with LF line ends.
#[derive(Default)]
pub struct NvptxTable {
    lines: Vec<Line>,
}

enum Line {
    Row(WrittenRow),
    /// A comment, one of tidy's markers or a blank line, with its indentation.
    Other(String),
}

struct WrittenRow {
    row: NvptxRow,
    /// The row's text, from its `(` to its comma.
    code: String,
    /// The comments within `code`.
    comments: Vec<String>,
    /// What follows the row on its last line.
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

/// rustc's tidy sorts within a block. There is one for archs below 100, one for the rest, and one for PTX.
fn same_block(a: Feature, b: Feature) -> bool {
    let block = |feature: Feature| feature.arch().map(|arch| arch.number >= 100);
    block(a) == block(b)
}

impl NvptxTable {
    /// Reads the table `declared`. `consts` are all the declarations of the file.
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

    /// Adds the text that stands between two rows, or between a row and a bracket.
    fn add_gap(&mut self, gap: &str) {
        let lines = comment_lines(gap);
        for (index, line) in lines.iter().enumerate() {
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

    fn index_of(&self, name: &str) -> Option<usize> {
        self.lines.iter().position(|line| line.row().is_some_and(|row| row.name == name))
    }

    /// The first of the comment lines directly above `index`, or else `index`.
    fn start_of_comments(&self, index: usize) -> usize {
        index - self.lines[..index].iter().rev().take_while(|line| line.is_comment()).count()
    }

    /// Puts a row for `feature` in its sorted place, in a new block if there is none for it.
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

    /// Rewrites the row of that name. Comments within it move to the lines above.
    pub fn replace(&mut self, row: NvptxRow) {
        let Some(index) = self.index_of(&row.name) else { return };
        let Line::Row(written) = &mut self.lines[index] else { return };
        written.code = layout::row(&row.name, &row.stability, &row.implies);
        written.row = row;
        let mut comments = std::mem::take(&mut written.comments);
        comments.retain(|comment| !written.code.contains(comment));
        self.lines.splice(index..index, comments.iter().map(|comment| Line::comment(comment)));
    }

    /// Removes a row, and its block if it was the last. Returns the comments that went with it.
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

/// A guard implies nothing. It is a hard error or, where rustc has none, closed and implied by no row.
fn role(row: &TableRow<'_>, all: &[TableRow<'_>], consts: &[Declaration<'_>]) -> Role {
    let is_guard = match Access::of(row.stability, consts) {
        _ if !row.implies.is_empty() => false,
        Access::HardError => true,
        Access::Closed | Access::Unknown => {
            all.iter().all(|other| !other.implies.contains(&row.name))
        }
        Access::Stable | Access::Unstable => false,
    };
    if is_guard { Role::Guard } else { Role::Ordinary }
}

/// The lines of blanks and comments. A `/* */` over several lines is one, so nothing is put inside it.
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
