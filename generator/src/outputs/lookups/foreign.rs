//! Tells the lines that `emit` wrote from those that a user added, where no checksum vouches for them.
//!
//! Rows are data, so any well-formed row counts as ours, and `emit --update` lists those that it
//! replaces. Any other line must be one that the file's release could have written.

use std::collections::HashSet;
use std::sync::LazyLock;

use itertools::Itertools;
use regex_lite::Regex;

use super::Language;
use super::header::Header;
use crate::measure::instructions::constant_for;

/// Every line, other than rows, that the two releases without a checksum could write in any language.
/// A number stands for any number, and `expanded` explains the placeholders. These lists are final.
const LINES_OF_0_1: &str = include_str!("released/0.1.txt");
const LINES_OF_0_2: &str = include_str!("released/0.2.txt");

/// Matches a row of a table or an item of a list, in any language. Its group is the row's comment.
static ROW: LazyLock<Regex> = LazyLock::new(|| {
    let cell = r#"(?:"[a-z0-9_.]*"|\d+|_?NEWER|INT_MAX)"#;
    let tuple = format!(r"[({{]{cell}(?:, {cell})*[)}}],|{cell},");
    let cmake = r#""[a-z0-9_.,;]*"|sm_\d+[a-z]?"#;
    let variant = r"(?:Arch::)?Sm\d+[a-z]?,";
    pattern(&format!(r"^\s+(?:{tuple}|{cmake}|{variant})(?: +((?:#|//).*))?$"))
});

/// Matches what varies with the data: the hash in an include guard, and numbers such as `13.0`.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"_[0-9A-F]{8}$|\d+(?:\.\d+|[af]\b)?"));

/// Matches the first line of a function, a table or another item, in any language.
static DEFINITION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:static |pub |const |impl |def |function\(|_?[A-Z_]+: )"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

fn is_row(line: &str) -> bool {
    ROW.is_match(line)
}

/// The part of `line` that does not depend on the data. Each number becomes 0, and of a row only the
/// comment is left. It is empty for a blank line, and for a row with no comment.
fn shape(line: &str) -> String {
    let line = line.trim_end();
    let text = match ROW.captures(line) {
        Some(row) => row.get(1).map_or("", |comment| comment.as_str()),
        None => line,
    };
    NUMBER.replace_all(text, "0").into_owned()
}

/// Returns the index of the first line of `body` that `emit` did not write. `reference` is the text
/// that it writes today for the same arguments. Each line of that text vouches for one line only, so
/// that a second `#endif` is found too.
pub fn in_edited_body(body: &[&str], reference: &str) -> Option<usize> {
    let mut unused = reference.lines().map(|line| shape(line).trim().to_owned()).counts();
    let row_comments: HashSet<String> = LINES_OF_0_2.lines().map(shape).collect();
    for (index, line) in body.iter().enumerate() {
        let shape = shape(line);
        if shape.is_empty() || (is_row(line) && row_comments.contains(&shape)) {
            continue;
        }
        match unused.get_mut(shape.trim()) {
            Some(count) if *count > 0 => *count -= 1,
            _ => return Some(index),
        }
    }
    None
}

/// Finds where the generated part ends in a file of 0.1.0 or 0.2.0, which did not mark the end.
/// `lines` are all those below `header`. Returns how many of them are ours, or, if the user's text is
/// mixed with ours, the index of a line that is not.
pub fn length_of_unmarked_body(
    lines: &[&str],
    header: &Header,
    language: Language,
    reference: &str,
) -> Result<usize, usize> {
    let released = if header.is_of_first_release() { LINES_OF_0_1 } else { LINES_OF_0_2 };
    let released = released.lines().flat_map(|line| expanded(line, header));
    let mut known: HashSet<String> = released.map(|line| shape(&line)).collect();
    known.insert(String::new());
    // A user may well add `#include <string.h>`, so such a line is ours only if these functions need it.
    let is_import = |line: &&str| line.starts_with("#include ") || line.starts_with("import ");
    known.extend(reference.lines().filter(is_import).map(shape));

    let first_foreign = lines.iter().take_while(|line| known.contains(&shape(line))).count();
    // The user's text may start with a line that looks like ours, such as the `#endif` of an include
    // guard. So our part ends with the last line that closes one of our definitions.
    let mut length = 0;
    let mut is_in_definition = false;
    for (index, line) in lines[..first_foreign].iter().enumerate() {
        if DEFINITION.is_match(line) {
            is_in_definition = true;
        } else if is_in_definition && closes_definition(language, line) {
            is_in_definition = false;
            length = index + 1;
        }
    }

    known.extend(reference.lines().map(shape));
    let is_our_definition = |line: &&str| DEFINITION.is_match(line) && known.contains(&shape(line));
    if length == 0 || lines[length..].iter().any(is_our_definition) {
        return Err(first_foreign);
    }
    Ok(length)
}

/// Whether `line` can be the last one of a file that 0.1.0 or 0.2.0 wrote.
fn closes_definition(language: Language, line: &str) -> bool {
    let line = line.trim_end();
    match language {
        Language::Rust => line == "}" || line == "];",
        Language::Python => line == ")" || line.starts_with("    return "),
        Language::C => line == "#endif",
        Language::Cmake => line == "endfunction()",
    }
}

/// The lines that `template`, a line of a list in `released/`, stands for in the file with `header`.
/// `@name@` and `@NAME@` stand for each instruction and its constant, `@names@` for all instructions
/// as a CMake pattern, and `@GUARD@` for the include guard that 0.1.0 made from the file's name.
fn expanded(template: &str, header: &Header) -> Vec<String> {
    let names = header.contents.needs.iter().flat_map(|list| list.split(',')).collect_vec();
    if template.contains("@name@") {
        let line =
            |name: &&str| template.replace("@name@", name).replace("@NAME@", &constant_for(name));
        return names.iter().map(line).collect();
    }
    let guard = header.out.to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let line = template.replace("@GUARD@", guard.trim_start_matches("NVPTX_"));
    vec![line.replace("@names@", &names.join("|").replace('.', "[.]"))]
}
