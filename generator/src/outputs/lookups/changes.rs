//! The rows that differ between two emitted files.

use std::collections::BTreeMap;

use itertools::Itertools;
use regex_lite::Regex;

/// The rows that only one of the files has, with `-` and `+`, under the name of their function.
pub fn changed_rows(old: &str, new: &str) -> String {
    let (old, new) = (rows(old), rows(new));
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

/// The rows of each function of a file in any language.
fn rows(file: &str) -> BTreeMap<String, Vec<&str>> {
    // The line that starts a function of C or CMake, or a constant of Rust or Python.
    let start = r"^(?:static .*?nvptx_|function\(_?nvptx_|(?:pub )?const |_?)([A-Za-z_]*[A-Za-z])_?(?:: [&lt]|[(\[ ].*[{]$| out\b)";
    let row = r#"^ +([({]?(?:"|\d|sm_)[^#/]*?),?(?: +(?:#|//).*)?$"#;
    let [start, row] =
        [start, row].map(|pattern| Regex::new(pattern).expect("the pattern is valid"));
    let mut rows: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    let mut name = String::new();
    for line in file.lines().filter(|line| !line.contains(r#"""""#)) {
        if let Some(found) = start.captures(line) {
            name = found[1].to_lowercase();
        } else if let Some(cells) = row.captures(line).and_then(|found| found.get(1)) {
            rows.entry(name.clone()).or_default().push(cells.as_str());
        }
    }
    rows.remove("");
    rows
}
