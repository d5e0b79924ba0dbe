//! The main function of the worker process, which is this program run with `--llvm-worker`.
//!
//! The worker loads libLLVM and prints its version. It then reads one request at a time from stdin,
//! and writes the reply to stdout. Each request and each reply is one line of JSON.

use std::convert::Infallible;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::native::library::{Library, Reply};
use super::native::process;
use crate::support::diagnostic::{Context, Diagnostic, Result};

/// The undocumented flag that makes this program a worker. It is followed by the path of a libLLVM,
/// and by the number of seconds that one request may take.
pub const WORKER_FLAG: &str = "--llvm-worker";

/// A kernel that every LLVM compiles. Compiling it once makes LLVM fill its lazily built tables, so
/// that the processes that are forked later need not each do so.
const WARM_UP_IR: &str = "define ptx_kernel void @k(ptr %p) {
    %value = load volatile i32, ptr %p
    store volatile i32 %value, ptr %p
    ret void
}";

/// What the worker process is asked to do with its libLLVM.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// List the name and the declaration of every NVVM intrinsic.
    Declarations,
    /// Check that the module `ir` parses and passes LLVM's verifier.
    Verify { ir: String },
    /// Compile the module `ir` to PTX, for a CPU such as `sm_80` and features such as `+ptx70`.
    Compile { ir: String, cpu: String, features: String },
}

/// Runs the worker if the command line `arguments` asks for that, and otherwise returns `Ok(())`.
/// A worker exits when its stdin ends, and returns only with an error.
///
/// The worker forks, so call this before the program starts any thread.
pub fn serve_if_worker(arguments: &[OsString]) -> Result<()> {
    let [_, flag, library, seconds] = arguments else { return Ok(()) };
    if flag != WORKER_FLAG {
        return Ok(());
    }
    let seconds = seconds.to_string_lossy().parse().context("the time limit is not a number")?;
    match serve(Path::new(library), seconds)? {}
}

fn serve(path: &Path, seconds: u32) -> Result<Infallible> {
    let library = Library::open(path, after_fatal_error).map_err(Diagnostic::error)?;
    library.compile(WARM_UP_IR, "", "").map_err(Diagnostic::error)?;
    send(&Ok(library.version()));
    process::set_restart_point().context("cannot fork")?;
    for line in io::stdin().lines() {
        let line = line.context("cannot read a request")?;
        let request = serde_json::from_str(&line).context("the request is garbled")?;
        let reply = process::with_time_limit(seconds, || match request {
            Request::Declarations => library.declarations(),
            Request::Verify { ir } => library.verify(&ir),
            Request::Compile { ir, cpu, features } => library.compile(&ir, &cpu, &features),
        });
        send(&reply);
    }
    std::process::exit(0)
}

/// Sends the message of LLVM's fatal error as the reply to the current request, and ends the
/// process, because LLVM must not be used after such an error.
fn after_fatal_error(message: String) -> ! {
    send(&Err(message));
    process::exit_and_restart()
}

fn send(reply: &Reply) {
    let mut stdout = io::stdout();
    // Writing fails only if `measure` has ended. Our stdin has then ended too, and we exit.
    let _ = stdout.write_all(json_line(reply).as_bytes()).and_then(|()| stdout.flush());
}

/// Encodes a request or a reply as one line of JSON, with its newline.
pub fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("strings are JSON") + "\n"
}
