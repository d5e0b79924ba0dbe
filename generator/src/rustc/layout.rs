//! Formats the Rust code that we generate exactly as rustfmt would with rustc's settings. The
//! result passes rustc's format check, and users of this tool do not need rustfmt.

use std::fmt::Display;

use crate::support::diagnostic::list;

const MAX_WIDTH: usize = 100;

/// The number of spaces before each element of a table row that is split over several lines.
const ROW_PARTS: usize = 8;

/// Formats a row of a feature table, such as `("sm_72", Stable, &["sm_70"]),`. A row that is too
/// long gets one line for each element. The first line is returned without its indentation.
pub fn row(name: &str, stability: &str, implies: &[String]) -> String {
    let one_line = format!("({name:?}, {stability}, &[{}]),", list(quoted(implies)));
    if 4 + one_line.len() <= MAX_WIDTH && !one_line.contains('\n') {
        return one_line;
    }
    let implies = string_slice(implies, ROW_PARTS);
    format!("(\n        {name:?},\n        {stability},\n        {implies},\n    ),")
}

/// Formats `items` as a slice of string literals, such as `&["a", "b"]`, that starts at the column
/// `indent`. If it does not fit on one line, the items are wrapped like the words of a paragraph.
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

/// Formats a struct literal, such as `path { a: 1, b: 2 }`, that starts at the column `indent`. If
/// it does not fit on one line, each field gets a separate line.
pub fn struct_literal(path: &str, fields: &[String], indent: usize) -> String {
    let one_line = format!("{path} {{ {} }}", list(fields));
    if indent + one_line.len() < MAX_WIDTH {
        return one_line;
    }
    let lines: String =
        fields.iter().map(|field| format!("{:indent$}    {field},\n", "")).collect();
    format!("{path} {{\n{lines}{:indent$}}}", "")
}

/// Formats a `const` item. `start` is its beginning, `const NAME: Type =`. The function `value`
/// formats the initializer, given the column at which it starts.
///
/// Like rustfmt, this tries a single line first, then the whole initializer on the second line, and
/// only then splits the initializer over several lines.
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
