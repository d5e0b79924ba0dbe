//! Formats the report of the `inspect` command, which says on which GPUs each file's code loads, as
//! text or as JSON.

mod fixes;
mod json;
mod text;
mod verdict;

use std::hash::Hash;
use std::path::is_separator;

use itertools::Itertools;

pub use self::json::json;
pub use self::text::text;
use crate::advice::answer::Package;
use crate::support::diagnostic::list;
use crate::support::terminal::printable;

/// The maximum width of a line of the text, in characters.
const WIDTH: usize = 100;

/// Breaks `text` at spaces into lines of at most `WIDTH` characters. The first line is indented by
/// `indent` spaces, and the others by two more. A word such as a long path is never broken.
fn wrapped(indent: usize, text: &str) -> String {
    let mut lines = " ".repeat(indent);
    let mut column = indent;
    for (index, word) in text.split(' ').enumerate() {
        let width = word.chars().count();
        if index > 0 && column + 1 + width > WIDTH {
            column = indent + 2;
            lines += &format!("\n{}", " ".repeat(column));
        } else if index > 0 {
            lines.push(' ');
            column += 1;
        }
        lines += word;
        column += width;
    }
    lines + "\n"
}

/// Formats the names of GPUs as "on A100, H100", or as "on GPU 8.0, 9.0" if they start with a number.
fn on_gpus(names: &[&str]) -> String {
    let names = list(names);
    let noun = if names.starts_with(|first: char| first.is_ascii_digit()) { "GPU " } else { "" };
    format!("on {noun}{names}")
}

/// The path inside `package` of its file at `index`. If the package is that one file, this is
/// `name`, the name of the package.
fn file_name(name: &str, package: &Package<'_>, index: usize) -> String {
    let path = &package.files[index].file.path;
    let inside = path.strip_prefix(package.path).unwrap_or(path).trim_start_matches(is_separator);
    if inside.is_empty() { name.to_owned() } else { printable(inside) }
}

/// Groups the items that have the same key. The groups are ordered by the first occurrence of each
/// key.
fn grouped<T: Copy, K: Eq + Hash + Clone>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(T) -> K,
) -> Vec<Vec<T>> {
    let keyed: Vec<(K, T)> = items.into_iter().map(|item| (key(item), item)).collect();
    let mut groups = keyed.iter().cloned().into_group_map();
    keyed.iter().filter_map(|(key, _)| groups.remove(key)).collect()
}
