//! Derives rustc's NVPTX feature table and CUDA-to-PTX tables from LLVM's NVPTX.td.
//!
//! This crate implements a command-line program, and [`run`] is its only public item.
//! `docs/architecture.md` describes how the modules fit together.

mod advice;
mod cli;
mod llvm;
mod measure;
mod model;
mod outputs;
mod runtime;
mod rustc;
mod support;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

use self::cli::{Cli, Verdict};
use self::support::diagnostic::{Diagnostic, MissingFeature};
use self::support::{terminal, threads};

/// Runs the command line `arguments`, whose first element is the program's name, and returns the
/// exit code. `root` is the directory that contains `featgen.toml`, `vendor-td/` and `generated/`.
/// An empty path means the current directory.
///
/// If the command needs the Cargo feature `fetch` or `inspect` and this build lacks it,
/// `with_fetch` is called. That callback can run the command again in a build that has both
/// features and return the exit code, or return `None` to have the missing feature reported as an
/// error.
pub fn run(
    arguments: Vec<OsString>,
    root: &Path,
    with_fetch: impl FnOnce() -> Option<ExitCode> + Send,
) -> ExitCode {
    if let Err(error) = measure::intrinsics::serve_if_worker(&arguments) {
        return fail(&error);
    }
    if let Some(first_word) = arguments.first() {
        terminal::set_invocation(first_word);
    }
    let work = || {
        let cli = match Cli::try_parse_from(arguments) {
            Ok(cli) => cli,
            Err(usage) => return print_usage(&usage),
        };
        let error = match cli.run(root) {
            Ok(verdict) => return verdict.into(),
            Err(error) => error,
        };
        if error.source().is_some_and(|cause| cause.is::<MissingFeature>())
            && let Some(code) = with_fetch()
        {
            return code;
        }
        fail(&error)
    };
    threads::on_deep_stack(work).unwrap_or_else(|error| fail(&error))
}

/// Prints the error that clap returned for the command line, and returns the exit code. clap also
/// returns the text of `--help` and `--version` as an error, and for those the exit code is 0.
fn print_usage(usage: &clap::Error) -> ExitCode {
    // Ignore a failure to print, such as a closed pipe, because there is nowhere left to report it.
    let _ = usage.print();
    let verdict = if usage.use_stderr() { Verdict::Failed } else { Verdict::Fine };
    verdict.into()
}

fn fail(error: &Diagnostic) -> ExitCode {
    terminal::report(error);
    Verdict::Failed.into()
}
