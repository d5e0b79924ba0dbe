//! Compares the code of two emitted files, for the summary that `emit --update` prints.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use itertools::Itertools;
use regex_lite::Regex;
use similar::{Algorithm, ChangeTag, capture_diff_slices_deadline};

/// Describes how the generated code `new` differs from `old`. It says that no answer changed only if
/// the two have the same rows in the same order, and the same code around them.
pub fn summary(old: &str, new: &str) -> String {
    let rows = changed_rows(old, new);
    if !rows.is_empty() {
        return rows;
    }
    if code_lines(old) == code_lines(new) {
        return "no answer changed\n".to_owned();
    }
    "no row changed, but the code that reads the rows did\n".to_owned()
}

/// The lines of `text`, except blank lines and comments. A C directive such as `#endif` is code.
fn code_lines(text: &str) -> Vec<&str> {
    let is_comment = |line: &str| line.starts_with("//") || line.starts_with("# ");
    text.lines().filter(|line| !line.trim().is_empty() && !is_comment(line.trim())).collect()
}

/// Lists, under each function's name, the rows that were removed (marked `-`) and added (marked `+`).
/// The first row that matches gives the answer, so a row that moved is listed as both.
fn changed_rows(old: &str, new: &str) -> String {
    let old = rows(old);
    let new = rows(new);
    // After the deadline, the comparison of a huge table stops looking for the shortest list.
    let deadline = Some(Instant::now() + Duration::from_secs(2));
    let mut text = String::new();
    for name in old.keys().chain(new.keys()).sorted().dedup() {
        let before = old.get(name).map_or(&[][..], Vec::as_slice);
        let after = new.get(name).map_or(&[][..], Vec::as_slice);
        let mut removed = String::new();
        let mut added = String::new();
        for operation in capture_diff_slices_deadline(Algorithm::Myers, before, after, deadline) {
            for change in operation.iter_changes(before, after) {
                match change.tag() {
                    ChangeTag::Delete => removed += &format!("  - {}\n", change.value()),
                    ChangeTag::Insert => added += &format!("  + {}\n", change.value()),
                    ChangeTag::Equal => {}
                }
            }
        }
        if before != after {
            text += &format!("{name}:\n{removed}{added}");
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
