//! Pieces of Markdown.

use std::fmt::Display;

use crate::support::diagnostic::list;

pub fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut table = format!("| {} |\n", header.join(" | "));
    table += &format!("{}|\n", "|---".repeat(N));
    for row in rows {
        table += &format!("| {} |\n", row.join(" | "));
    }
    table
}

/// A section with the heading `title`. Empty if `body` is empty.
pub fn section(title: &str, body: &str) -> String {
    if body.is_empty() {
        return String::new();
    }
    format!("\n### {title}\n\n{body}")
}

/// A list of names of our own making, each as code; `none` if there are none.
pub fn names(names: impl IntoIterator<Item = impl Display>) -> String {
    let all = list(names.into_iter().map(|name| format!("`{name}`")));
    if all.is_empty() { "none".to_owned() } else { all }
}

/// Escapes a user's text, such as a path, so that it is not read as markup.
pub fn text(raw: &str) -> String {
    let mut escaped = String::new();
    for c in raw.chars() {
        if c.is_alphanumeric() || " ./-".contains(c) {
            escaped.push(c);
        } else {
            let shown = if c.is_control() { ' ' } else { c };
            escaped += &format!("&#{};", u32::from(shown));
        }
    }
    escaped
}

/// A name from a user's files, as a code span that is safe in a table too.
pub fn code(raw: &str) -> String {
    let ends_the_code = |c: char| c == '`' || c == '|' || c.is_control();
    if raw.is_empty() || raw.contains(ends_the_code) {
        return format!("<code>{}</code>", text(raw));
    }
    format!("`{raw}`")
}

/// Escapes a sentence of ours that has names from a user's files between backticks.
pub fn prose(raw: &str) -> String {
    let mut shown = String::new();
    for (index, part) in raw.split('`').enumerate() {
        let is_name = index % 2 == 1;
        let is_plain = part.chars().all(|c| c.is_alphanumeric() || " ,.:;'()+-".contains(c));
        if is_name {
            shown += &code(part);
        } else if is_plain {
            shown += part;
        } else {
            shown += &text(part);
        }
    }
    shown
}

/// A list with one item for each of `sentences`, which are Markdown already.
pub fn bullets(sentences: impl IntoIterator<Item = impl Display>) -> String {
    sentences.into_iter().map(|sentence| format!("- {sentence}\n")).collect()
}
