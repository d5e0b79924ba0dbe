//! Formats the report of the `inspect` command, which says on which GPUs each file's code loads, as
//! text or as JSON.

mod fixes;
mod json;
mod text;
mod verdict;

pub use self::json::json;
pub use self::text::text;
use crate::support::diagnostic::list;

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
