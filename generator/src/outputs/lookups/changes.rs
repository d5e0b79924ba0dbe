//! Compares the rows of two emitted files, for the summary that `emit --update` prints.

use std::collections::BTreeMap;

use itertools::Itertools;
use regex_lite::Regex;

/// Lists, under each function's name, the rows that only the text `old` has (marked `-`) and those
/// that only `new` has (marked `+`). Returns an empty string if the rows are the same.
pub fn changed_rows(old: &str, new: &str) -> String {
    let old = rows(old);
    let new = rows(new);
    let mut text = String::new();
    for name in old.keys().chain(new.keys()).sorted().dedup() {
        let [before, after] =
            [&old, &new].map(|rows| rows.get(name).map_or(&[][..], Vec::as_slice));
        let gone =
            before.iter().filter(|row| !after.contains(row)).map(|row| format!("  - {row}\n"));
        let added =
            after.iter().filter(|row| !before.contains(row)).map(|row| format!("  + {row}\n"));
        let lines: String = gone.chain(added).collect();
        if !lines.is_empty() {
            text += &format!("{name}:\n{lines}");
        }
    }
    text
}

/// Finds the rows in the text of an emitted file, in any of the four languages, and groups them by
/// the name of their function.
fn rows(file: &str) -> BTreeMap<String, Vec<String>> {
    // This matches the line that opens a table of rows: a function in C and CMake, and a constant in
    // Rust and Python.
    let start = r"^(?:static .*?nvptx_|function\(_?nvptx_|(?:pub )?const |_?)([A-Za-z_]*[A-Za-z])_?(?:: [&lt]|[(\[ ].*[{]$| out\b)";
    let row = r#"^ +([({]?(?:"|\d|sm_)[^#/]*?),?(?: +(?:#|//).*)?$"#;
    let [start, row] =
        [start, row].map(|pattern| Regex::new(pattern).expect("the pattern is valid"));
    let mut rows: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let mut name = String::new();
    for line in file.lines().filter(|line| !line.contains(r#"""""#)) {
        if let Some(found) = start.captures(line) {
            name = found[1].to_lowercase();
        } else if let Some(cells) = row.captures(line).and_then(|found| found.get(1)) {
            // Version 0.2.0 separated the cells of a CMake row with `;`.
            rows.entry(name.clone()).or_default().push(cells.as_str().replace(';', ","));
        }
    }
    rows.remove("");
    rows
}
