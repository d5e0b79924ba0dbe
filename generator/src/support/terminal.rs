//! Prints results to stdout, and notes, errors and progress to stderr.

use std::ffi::OsStr;
use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, StdoutLock, Write};
use std::path::MAIN_SEPARATOR;
use std::sync::OnceLock;
use std::time::Duration;

use annotate_snippets::renderer::AnsiColor;
use anstream::ColorChoice;
use indicatif::{ProgressBar, ProgressStyle};
use tabwriter::TabWriter;

use crate::support::diagnostic::{Context, Diagnostic, Result};

/// How the user started this program, if not by its own name.
static INVOCATION: OnceLock<&str> = OnceLock::new();

/// Records the first word of the command line, which [`our_command`] needs.
pub fn set_invocation(first_word: &OsStr) {
    if first_word == "cargo xtask" {
        INVOCATION.get_or_init(|| "cargo xtask");
    }
}

/// The command that runs this program with `arguments`, for a hint that the user can paste. It starts
/// with `cargo xtask` only if this run did, because that alias exists only in our own repository.
pub fn our_command(arguments: impl Display) -> String {
    format!("{} {arguments}", INVOCATION.get().unwrap_or(&"nvptx-featgen"))
}

pub fn print(text: impl Display) -> Result<()> {
    to_stdout(|stdout| write!(stdout, "{text}"))
}

/// The role that a word plays in an answer, which decides its colour on a terminal.
#[derive(Clone, Copy)]
pub enum Tone {
    /// A positive verdict, or a fix.
    Good,
    /// The colour of a negative verdict, such as `no`, or of the cause of a failure.
    Bad,
    /// A verdict of "not known".
    Unsure,
}

/// Colours `text` for printing to stdout. The text is returned unchanged if stdout is not a
/// terminal, or if `NO_COLOR` is set. Pad the text first, because the colour codes have no width.
pub fn paint(tone: Tone, text: impl Display) -> String {
    if anstream::stdout().current_choice() != ColorChoice::AlwaysAnsi {
        return text.to_string();
    }
    let colour = match tone {
        Tone::Good => AnsiColor::Green,
        Tone::Bad => AnsiColor::Red,
        Tone::Unsure => AnsiColor::Yellow,
    };
    let style = colour.on_default().bold();
    format!("{style}{text}{style:#}")
}

/// Prints `value` to stdout as indented JSON. The text is streamed, so a large report is never held
/// in memory as one string.
#[cfg(feature = "inspect")]
pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    to_stdout(|stdout| {
        serde_json::to_writer_pretty(&mut *stdout, value)?;
        writeln!(stdout)
    })
}

/// Calls `write` with a buffered stdout, and flushes it. A broken pipe is not an error, because it
/// only means that a program such as `head` has stopped reading our output.
fn to_stdout(write: impl FnOnce(&mut BufWriter<StdoutLock<'_>>) -> io::Result<()>) -> Result<()> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Writes `diagnostic` to stderr. It is in colour only if stderr is a terminal.
pub fn report(diagnostic: &Diagnostic) {
    // If writing to stderr fails, there is nowhere left to report the failure.
    let _ = writeln!(anstream::stderr(), "{}", diagnostic.render());
}

/// A status line on stderr, such as `downloading NVPTX.td 12 KiB`. It is shown only if stderr is a
/// terminal, and it is erased when this value is dropped.
pub struct Progress(ProgressBar);

impl Progress {
    /// Shows a status line that starts with `task`, such as `downloading NVPTX.td`.
    pub fn new(task: String) -> Progress {
        let style = ProgressStyle::with_template("{prefix} {msg}").expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style).with_prefix(task);
        if !bar.is_hidden() {
            // indicatif skips updates that come in quick succession. The timer draws the last one.
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Progress(bar)
    }

    /// Replaces the text after the task's name with `state`, such as `12 KiB`.
    pub fn show(&self, state: impl Display) {
        self.0.set_message(state.to_string());
    }
}

/// Lays out `rows` as a table with one line for each row. Columns are aligned to the left, are at
/// least `min_width` characters wide, and have two spaces between them. No cell may contain a tab
/// or a line break.
pub fn aligned<Row: AsRef<[String]>>(rows: &[Row], min_width: usize) -> String {
    let mut table = TabWriter::new(Vec::new()).minwidth(min_width).padding(2);
    for row in rows {
        writeln!(table, "{}", row.as_ref().join("\t")).expect("writing to memory cannot fail");
    }
    let bytes = table.into_inner().expect("writing to memory cannot fail");
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Escapes the control characters in `name`, so that a name that comes from an input file cannot
/// send escape sequences to the terminal.
#[cfg(feature = "inspect")]
pub fn printable(name: &str) -> String {
    let shown =
        |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    name.chars().map(shown).collect()
}

/// Whether `text` can be a word of a shell command without quotes, as `src/tables.rs` can.
pub fn is_plain_word(text: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || "._-/:,+".contains(c) || c == MAIN_SEPARATOR;
    !text.is_empty() && text.chars().all(is_plain)
}

/// Quotes `text`, if it needs quotes, for a shell command that we print for the user to copy.
pub fn shell_word(text: &str) -> String {
    // shlex would also quote commas, non-ASCII letters and the separator of Windows paths.
    if is_plain_word(text) {
        return text.to_owned();
    }
    let quoted = shlex::Quoter::new().allow_nul(true).quote(text);
    quoted.expect("only a NUL can be refused, and it is allowed").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn a_shell_reads_a_quoted_word_as_it_was() {
        for word in ["", "a,b", "RTX 4090", "it's $HOME", "a\\b", "`x`;*", "é ^!\"", "~"] {
            let script = format!("printf '[%s]' {}", shell_word(word));
            let output = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
            assert_eq!(String::from_utf8(output.stdout).unwrap(), format!("[{word}]"));
        }
    }
}
