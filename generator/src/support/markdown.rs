//! Builds Markdown tables, lists and sections, and escapes text from input files for use in them.

use std::fmt::Display;

use itertools::Itertools;

use crate::support::diagnostic::{first_few, list};

/// The most names that [`folded_names`] lists in full.
pub const MOST_NAMES_SHOWN: usize = 8;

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

/// Returns `body` under a third-level heading `title`, or an empty string if `body` is empty.
pub fn section(title: &str, body: &str) -> String {
    if body.is_empty() {
        return String::new();
    }
    format!("\n### {title}\n\n{body}")
}

/// Joins `names` with commas and puts each in backticks. Returns the word `none` for an empty list.
/// The names are not escaped, so use [`code`] for a name that comes from a user's file.
pub fn names(names: impl IntoIterator<Item = impl Display>) -> String {
    let all = list(names.into_iter().map(|name| format!("`{name}`")));
    if all.is_empty() { "none".to_owned() } else { all }
}

/// Lists a few names in full, as inline code. A longer list becomes a count and the dotted prefix
/// that the names share, as in "28 of `tcgen05.ld.red.*`". If they share none, the first few are
/// listed and the others are counted.
pub fn folded_names(group: &[&str]) -> String {
    let listed = first_few(group.iter().map(|name| code(name)), MOST_NAMES_SHOWN);
    if group.len() <= MOST_NAMES_SHOWN {
        return listed;
    }
    let is_shared = |(index, part): &(usize, &str)| {
        group.iter().all(|name| name.split('.').nth(*index) == Some(part))
    };
    let shared_parts = group[0].split('.').enumerate().take_while(is_shared);
    let prefix = shared_parts.map(|(_, part)| part).join(".");
    if prefix.is_empty() {
        return listed;
    }
    format!("{} of {}", group.len(), code(&format!("{prefix}.*")))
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

/// Formats a name from a user's file as inline code. A name with a backtick, a `|` or a control
/// character is escaped, so that it cannot end the code span or a table cell.
pub fn code(raw: &str) -> String {
    let ends_the_code = |c: char| c == '`' || c == '|' || c.is_control();
    if raw.is_empty() || raw.contains(ends_the_code) {
        return format!("<code>{}</code>", text(raw));
    }
    format!("`{raw}`")
}

/// Makes one of this program's messages safe to put in Markdown. Parts between backticks are names
/// from a user's files, and stay inline code. Any markup in the other parts is escaped.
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

/// Returns a bulleted list with one item for each of `sentences`. They must already be Markdown, as
/// nothing is escaped.
pub fn bullets(sentences: impl IntoIterator<Item = impl Display>) -> String {
    sentences.into_iter().map(|sentence| format!("- {sentence}\n")).collect()
}
