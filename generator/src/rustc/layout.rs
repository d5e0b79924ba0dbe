//! Lays out code as rustfmt does with rustc's settings, so that no rustfmt is needed to run us.

use std::fmt::Display;

use crate::support::diagnostic::list;

const MAX_WIDTH: usize = 100;

/// The indentation of the parts of a row that takes several lines.
pub const ROW_PARTS: usize = 8;

/// A row of a feature table and its comma, from after its indentation.
pub fn row(name: &str, stability: &str, implies: &[String]) -> String {
    let one_line = format!("({name:?}, {stability}, &[{}]),", list(quoted(implies)));
    if 4 + one_line.len() <= MAX_WIDTH && !one_line.contains('\n') {
        return one_line;
    }
    let implies = string_slice(implies, ROW_PARTS);
    format!("(\n        {name:?},\n        {stability},\n        {implies},\n    ),")
}

/// `&["a", "b"]` at the start of a line that is indented by `indent`; filled over lines if too long.
pub fn string_slice(items: &[impl Display], indent: usize) -> String {
    let one_line = format!("&[{}]", list(quoted(items)));
    if indent + one_line.len() < MAX_WIDTH {
        return one_line;
    }
    let mut lines: Vec<String> = Vec::new();
    for item in quoted(items) {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() + 2 < MAX_WIDTH => *line += &format!(" {item},"),
            _ => lines.push(format!("{:indent$}    {item},", "")),
        }
    }
    format!("&[\n{}\n{:indent$}]", lines.join("\n"), "")
}

/// `path { a: 1, b: 2 }` at the start of a line that is indented by `indent`; a field a line if too long.
pub fn struct_literal(path: &str, fields: &[String], indent: usize) -> String {
    let one_line = format!("{path} {{ {} }}", list(fields));
    if indent + one_line.len() < MAX_WIDTH {
        return one_line;
    }
    let lines: String =
        fields.iter().map(|field| format!("{:indent$}    {field},\n", "")).collect();
    format!("{path} {{\n{lines}{:indent$}}}", "")
}

/// A const item. `start` is `const NAME: Type =`, and `value` lays the value out for an indentation.
///
/// rustfmt prefers one line, then the value whole on the next line, and only then splits the value.
pub fn constant(start: &str, value: impl Fn(usize) -> String) -> String {
    let is_one_line = |indent: usize| !value(indent).contains('\n');
    if !is_one_line(start.len() + 1) && is_one_line(4) {
        return format!("{start}\n    {};\n", value(4));
    }
    format!("{start} {};\n", value(0))
}

fn quoted(items: &[impl Display]) -> impl Iterator<Item = String> {
    items.iter().map(|item| format!("{:?}", item.to_string()))
}
