//! Derives rustc's NVPTX feature table and CUDA-to-PTX tables from LLVM's NVPTX.td.
//!
//! The product is the command line; [`run`] is all of it. `docs/architecture.md` tells how the
//! modules fit together.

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

/// Runs one command. `arguments` starts with the program's name, and `root` is the folder of
/// `featgen.toml`, `vendor-td/` and `generated/`; an empty path is the current folder.
///
/// A build without the feature `fetch` or `inspect` calls `with_fetch` when it needs that feature.
/// That may run the command again in a build that has both, and return its exit code.
pub fn run(
    arguments: Vec<OsString>,
    root: &Path,
    with_fetch: impl FnOnce() -> Option<ExitCode> + Send,
) -> ExitCode {
    if let Err(error) = measure::intrinsics::serve_if_worker(&arguments) {
        return fail(&error);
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

/// Prints clap's usage error. The output of `--help` and `--version` comes as such an error too.
fn print_usage(usage: &clap::Error) -> ExitCode {
    // If printing fails, the reader has gone, and there is no one left to tell.
    let _ = usage.print();
    let verdict = if usage.use_stderr() { Verdict::Failed } else { Verdict::Fine };
    verdict.into()
}

fn fail(error: &Diagnostic) -> ExitCode {
    terminal::report(error);
    Verdict::Failed.into()
}
