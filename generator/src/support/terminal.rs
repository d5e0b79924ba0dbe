//! Results to stdout; notes, errors and progress to stderr.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, StdoutLock, Write};
use std::path::MAIN_SEPARATOR;

use crate::support::diagnostic::{Context, Diagnostic, Result};

pub fn print(text: impl Display) -> Result<()> {
    to_stdout(|stdout| write!(stdout, "{text}"))
}

/// Writes `value` as it is serialized, so that its text is never in memory as a whole.
#[cfg(feature = "inspect")]
pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    to_stdout(|stdout| {
        serde_json::to_writer_pretty(&mut *stdout, value)?;
        writeln!(stdout)
    })
}

/// A reader that has left, as `head` does, is no failure.
fn to_stdout(write: impl FnOnce(&mut BufWriter<StdoutLock<'_>>) -> io::Result<()>) -> Result<()> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Writes `diagnostic` to stderr, with colour only on a terminal.
pub fn report(diagnostic: &Diagnostic) {
    // If stderr fails, there is nowhere to say so.
    let _ = writeln!(anstream::stderr(), "{}", diagnostic.render());
}

/// A line of progress on stderr, which is wiped at the end. It shows only on a terminal.
pub struct Progress {
    task: String,
    on_terminal: bool,
}

impl Progress {
    pub fn new(task: String) -> Progress {
        let progress = Progress { task, on_terminal: io::stderr().is_terminal() };
        progress.show("");
        progress
    }

    pub fn show(&self, state: impl Display) {
        self.replace_line(format_args!("{} {state}", self.task));
    }

    fn replace_line(&self, line: impl Display) {
        if self.on_terminal {
            let _ = write!(io::stderr(), "\r{line}\x1b[K");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.replace_line("");
    }
}

/// A name from a file, with its control characters spelled out, so that it cannot act on a terminal.
#[cfg(feature = "inspect")]
pub fn printable(name: &str) -> String {
    let shown =
        |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    name.chars().map(shown).collect()
}

/// `text` as one word of a shell command that we print, quoted if need be.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "._-/:,+".contains(c) || c == MAIN_SEPARATOR;
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', "'\\''"))
}
