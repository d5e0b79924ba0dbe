//! Pieces of Markdown.

use std::fmt::Display;

use crate::diagnostic::list;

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

/// Names of our own making, as code; `none` if there are none.
pub fn names(names: impl IntoIterator<Item = impl Display>) -> String {
    let all = list(names.into_iter().map(|name| format!("`{name}`")));
    if all.is_empty() { "none".to_owned() } else { all }
}

/// A user's text, such as a path, kept from being read as markup.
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
