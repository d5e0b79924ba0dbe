//! Derives rustc's NVPTX feature table and CUDA-to-PTX tables from LLVM's NVPTX.td.
//!
//! The product is the command line; [`run`] is all of it. Data flows one way:
//!
//! ```text
//! source -> tablegen -> extract -> model -> emit -> output
//!                                    \-> runtime (answers `query`; also copied into the crate)
//! ```

mod commands;
mod diagnostic;
mod emit;
mod extract;
mod model;
mod output;
mod project;
mod runtime;
mod settings;
mod source;
mod tablegen;
mod terminal;
mod toml_file;
mod verify;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::thread;

use clap::Parser;

use self::commands::{Cli, Verdict};
use self::diagnostic::Diagnostic;

/// Runs one command. `arguments` starts with the program's name, and `root` is the folder of
/// `featgen.toml`, `vendor-td/` and `generated/`; an empty path is the current folder.
///
/// A build without the feature `fetch` calls `with_fetch` when it needs a download. That may run
/// the command again in a build that has the feature, and return its exit code.
pub fn run(
    arguments: Vec<OsString>,
    root: &Path,
    with_fetch: impl FnOnce() -> Option<ExitCode> + Send,
) -> ExitCode {
    let fail = |error: &Diagnostic| {
        terminal::report(error);
        ExitCode::from(Verdict::Failed as u8)
    };
    let work = || match Cli::try_parse_from(arguments).map(|cli| cli.run(root)) {
        Ok(Ok(verdict)) => ExitCode::from(verdict as u8),
        Ok(Err(error)) => {
            error.needs_fetch.then(with_fetch).flatten().unwrap_or_else(|| fail(&error))
        }
        Err(usage) => {
            // Nothing is left to tell a reader that has gone.
            let _ = usage.print();
            ExitCode::from(if usage.use_stderr() { Verdict::Failed } else { Verdict::Fine } as u8)
        }
    };
    // The reader recurses as deep as its limits allow, which a main thread's stack may not hold.
    thread::scope(|scope| {
        match thread::Builder::new().stack_size(tablegen::limits::STACK).spawn_scoped(scope, work) {
            Ok(worker) => worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(cause) => fail(&Diagnostic::error(format!("cannot start a thread: {cause}"))),
        }
    })
}
