//! Runs external tools such as llc, ptxas and rustc with a timeout, and reports a missing or
//! hanging tool as an error.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use wait_timeout::ChildExt;

use crate::runtime::CudaVersion;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::input::{decode, read_limited};

#[derive(Clone)]
pub struct Program {
    pub path: PathBuf,
    pub timeout: Duration,
}

/// The exit status and output of one run of an external tool.
pub struct Answer {
    pub success: bool,
    status: ExitStatus,
    /// Everything that the tool wrote to stdout and stderr, interleaved in the order of writing.
    pub text: String,
}

impl Answer {
    /// Picks one line of a failed tool's output to quote in an error message: the first that
    /// contains `error` or `fatal`, or else the first that is not blank.
    pub fn complaint(&self) -> &str {
        let mut lines = self.text.lines().map(str::trim).filter(|line| !line.is_empty());
        let is_marked = |line: &&str| {
            let line = line.to_lowercase();
            line.contains("error") || line.contains("fatal")
        };
        let marked = lines.clone().find(is_marked);
        marked.or(lines.next()).unwrap_or("it printed nothing")
    }
}

/// Returns `was killed` or `ran out of memory` if that is why a program failed, judging by its exit
/// `status` and its `output`. Such a failure says nothing about the program's input, so it must not
/// count as a rejection of that input. A crash, such as a segmentation fault, gives `None`.
pub fn interruption(status: ExitStatus, output: &str) -> Option<&'static str> {
    // SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGALRM, SIGTERM, SIGXCPU and SIGXFSZ come from outside.
    const KILLING_SIGNALS: [i32; 8] = [1, 2, 3, 9, 14, 15, 24, 25];
    // These are parts of the messages of LLVM, the C++ runtime, ptxas and Rust.
    const OUT_OF_MEMORY: [&str; 4] =
        ["out of memory", "std::bad_alloc", "Memory allocation failure", "memory allocation of"];

    if status.success() {
        return None;
    }
    // A wrapper script exits with 128 plus the signal that ended its program.
    let signal = status.code().map(|code| code.saturating_sub(128));
    #[cfg(unix)]
    let signal = signal.or(std::os::unix::process::ExitStatusExt::signal(&status));
    if signal.is_some_and(|signal| KILLING_SIGNALS.contains(&signal)) {
        return Some("was killed");
    }
    if OUT_OF_MEMORY.iter().any(|message| output.contains(message)) {
        return Some("ran out of memory");
    }
    None
}

impl Program {
    pub fn error(&self, what: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(format!("{} {what}", self.path.display()))
    }

    /// Runs the tool with `input` on its stdin. A nonzero exit code is not an error here, but a
    /// tool that cannot be started, times out, is killed or runs out of memory is.
    pub fn run(&self, arguments: &[&str], input: &str) -> Result<Answer> {
        match self.try_run(arguments, input) {
            Ok(Some(answer)) => match interruption(answer.status, &answer.text) {
                Some(cause) => Err(self.error(cause)),
                None => Ok(answer),
            },
            Ok(None) => {
                let seconds = self.timeout.as_secs();
                let arguments = arguments.join(" ");
                let what = format!("hangs: it timed out after {seconds} s on `{arguments}`");
                Err(self.error(what).help("if it is only slow, raise `--timeout`"))
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Err(self.error("is missing: the program was not found"))
            }
            Err(error) => Err(error).context(format_args!("cannot run {}", self.path.display())),
        }
    }

    /// Runs the tool and returns its output. Any exit code other than 0 is an error.
    pub fn ask(&self, arguments: &[&str]) -> Result<String> {
        self.ask_allowing(&[0], arguments)
    }

    /// Runs the tool and returns its output. Any exit code that is not in `codes` is an error.
    pub fn ask_allowing(&self, codes: &[i32], arguments: &[&str]) -> Result<String> {
        let answer = self.run(arguments, "")?;
        if !answer.status.code().is_some_and(|code| codes.contains(&code)) {
            let arguments = arguments.join(" ");
            return Err(self.error(format!("failed on `{arguments}`: {}", answer.complaint())));
        }
        Ok(answer.text)
    }

    /// Returns the version of the CUDA toolkit that this tool belongs to, by parsing the output of
    /// `--version`. The tool must be NVIDIA's ptxas or nvcc.
    pub fn cuda_version(&self) -> Result<CudaVersion> {
        let banner = self.ask(&["--version"])?;
        let unknown = || self.error("is of an unknown version: `--version` names no CUDA release");
        let (_, rest) = banner.split_once("release ").ok_or_else(unknown)?;
        let number = rest.split([',', '\n']).next().unwrap_or(rest);
        number.parse().map_err(|_| unknown())
    }

    /// Runs the tool, and returns `None` if it had to be killed because it timed out.
    ///
    /// Its stdin and output are temporary files. A pipe could block us, either by filling up or by
    /// being held open by a child process of the tool.
    fn try_run(&self, arguments: &[&str], input: &str) -> io::Result<Option<Answer>> {
        let mut stdin: File = tempfile::tempfile()?;
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        let mut output: File = tempfile::tempfile()?;
        let mut child = Command::new(&self.path)
            .args(arguments)
            .stdin(stdin)
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?)
            // Without this, a stable rustc rejects `-Z` flags and hides unstable target features.
            .env("RUSTC_BOOTSTRAP", "1")
            // Without this, llc looks for llvm-symbolizer to print a stack trace whenever it
            // aborts.
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .spawn()?;
        let Some(status) = child.wait_timeout(self.timeout)? else {
            child.kill()?;
            child.wait()?;
            return Ok(None);
        };
        output.rewind()?;
        let text = decode("", &read_limited(output)?).content.clone();
        Ok(Some(Answer { success: status.success(), status, text }))
    }
}
