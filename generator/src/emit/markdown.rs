//! Pieces of Markdown.

use std::fmt::Display;

use crate::diagnostic::list;

pub fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let rows = rows.into_iter().map(|row| format!("| {} |\n", row.join(" | ")));
    format!("| {} |\n{}|\n{}", header.join(" | "), "|---".repeat(N), rows.collect::<String>())
}

/// Names of our own making, as code; `none` if there are none.
pub fn names(names: impl IntoIterator<Item = impl Display>) -> String {
    Some(list(names.into_iter().map(|name| format!("`{name}`"))))
        .filter(|all| !all.is_empty())
        .unwrap_or("none".to_owned())
}

/// A user's text, such as a path, kept from being read as markup.
pub fn text(raw: &str) -> String {
    let escaped = raw.chars().map(|c| match c {
        _ if c.is_alphanumeric() || " ./-".contains(c) => c.to_string(),
        _ => format!("&#{};", u32::from(if c.is_control() { ' ' } else { c })),
    });
    escaped.collect()
}
