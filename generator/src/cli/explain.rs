//! The command `explain`, which explains the errors in the log of a build or of a program.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;

use clap::Args;

use super::Verdict;
use super::machine::{Device, Toolkit};
use crate::advice::answer::{Kind, Remark, measured_forms};
use crate::advice::explain::{Build, Explainer, Log, MOST_HITS};
use crate::advice::print;
use crate::cli::project::Project;
use crate::model::gpus::Products;
use crate::runtime::llvm_major;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::terminal;

/// Find the errors of archs, PTX versions and drivers in a log, and tell their causes and fixes
#[derive(Args)]
#[command(after_help = "Examples:
  make 2>&1 | nvptx-featgen explain
  nvptx-featgen explain build.log --cuda 12.4

Exit codes: 0 it explained a message; 1 it knew none.")]
pub struct Explain {
    /// The log [default: standard input]
    file: Option<PathBuf>,
    #[command(flatten)]
    toolkit: Toolkit,
    #[command(flatten)]
    device: Device,
    /// The LLVM that the build ran: 21, or the version line of llc or `rustc -vV`
    #[arg(long, value_name = "V", value_parser = llvm_major)]
    llvm: Option<u16>,
    /// Do not copy a piped log to standard error
    #[arg(long)]
    quiet: bool,
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
}

impl Explain {
    pub fn run(self, project: &Project) -> Result<Verdict> {
        let model = project.model(&[])?;
        let table = &model.table;
        let mut warnings = Vec::new();
        let mut machine =
            self.device.machine(Some(&self.toolkit), project, table, &mut warnings)?;
        let products = project.products()?;
        let forms = measured_forms(&model);
        let from_flags = Explainer {
            table,
            forms: &forms,
            machine: &machine,
            build: &Build::default(),
            intrinsics: &BTreeMap::new(),
        };
        let log = self.log(&from_flags, &products)?;
        if log.is_cut {
            let message =
                format!("of one kind of message, only the first {MOST_HITS} that differ were read");
            warnings.push(Remark::new(Kind::TooMany, message));
        }
        let notes = log.stated.complete(&mut machine, &products);
        let intrinsics = match &log.intrinsics()[..] {
            [] => BTreeMap::new(),
            names => project.intrinsics()?.find(names)?,
        };
        let explainer = Explainer {
            table,
            forms: &forms,
            machine: &machine,
            build: &log.stated.build(self.llvm),
            intrinsics: &intrinsics,
        };
        let findings = explainer.explain(&log);

        if self.json {
            terminal::print(print::explained::json(&findings, &notes, &warnings))?;
        } else {
            terminal::print(print::explained::text(&findings))?;
            for note in &notes {
                terminal::report(&Diagnostic::note(&note.message));
            }
            for warning in &warnings {
                terminal::report(&Diagnostic::warning(&warning.message));
            }
        }
        if log.is_empty {
            let help = "compilers write to stderr, so a pipe needs `2>&1`";
            terminal::report(&Diagnostic::note("the log is empty").help(help));
        }
        Ok(if findings.errors.is_empty() { Verdict::No } else { Verdict::Fine })
    }

    /// Reads the log from the named file, or from standard input. A log that arrives through a pipe
    /// is also copied to standard error, so that the user still sees the build's output.
    fn log(&self, explainer: &Explainer<'_>, products: &Products) -> Result<Log> {
        if let Some(path) = self.file.as_ref().filter(|path| path.as_os_str() != "-") {
            let log = File::open(path).and_then(|file| Log::read(file, explainer, products));
            return log.context(format_args!("cannot read {}", path.display()));
        }
        let is_terminal = io::stdin().is_terminal();
        if is_terminal {
            terminal::report(&Diagnostic::note("paste the log, and end it with Ctrl-D"));
        }
        let log = if self.quiet || is_terminal || stdin_is_file() {
            Log::read(io::stdin(), explainer, products)
        } else {
            Log::read(EchoedStdin { is_in_line: false }, explainer, products)
        };
        log.context("cannot read standard input")
    }
}

/// Whether standard input is a regular file, as after `< build.log`.
#[cfg(unix)]
fn stdin_is_file() -> bool {
    let descriptor = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned();
    let metadata = descriptor.and_then(|descriptor| File::from(descriptor).metadata());
    metadata.is_ok_and(|metadata| metadata.is_file())
}

/// Whether standard input is a regular file, as after `< build.log`. The metadata of a pipe can look
/// like that of a file on Windows, but only a file has a time of its last change.
#[cfg(windows)]
fn stdin_is_file() -> bool {
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned();
    let metadata = handle.and_then(|handle| File::from(handle).metadata());
    metadata.is_ok_and(|metadata| std::os::windows::fs::MetadataExt::last_write_time(&metadata) > 0)
}

/// Reads standard input, and copies each byte to standard error as soon as it arrives.
struct EchoedStdin {
    /// Whether the last byte that was copied did not end a line.
    is_in_line: bool,
}

impl Read for EchoedStdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = io::stdin().read(buffer)?;
        // End an unfinished last line, so that the answer starts on a line of its own.
        let is_unfinished = count == 0 && self.is_in_line;
        let copy = if is_unfinished { b"\n" } else { &buffer[..count] };
        self.is_in_line = copy.last().is_some_and(|byte| *byte != b'\n');
        // The log can still be explained if standard error is closed.
        let _ = io::stderr().write_all(copy);
        Ok(count)
    }
}
