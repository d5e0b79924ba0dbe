//! Runs external tools such as llc, ptxas and rustc with a timeout, and reports a missing or
//! hanging tool as an error.

use std::fs::File;
use std::io::{self, Seek};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

use crate::runtime::CudaVersion;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::input::{MAX_FILE_BYTES, decode, read_limited};
use crate::support::temporary::{self, DeferredSignals};

/// How often we check whether the user has interrupted us, while we wait for a tool.
const SIGNAL_CHECK: Duration = Duration::from_millis(100);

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
        self.error_lines().next().or(lines.next()).unwrap_or("it printed nothing")
    }

    /// The lines of the tool's output that contain `error` or `fatal`, in any case.
    fn error_lines(&self) -> impl Iterator<Item = &str> {
        self.text.lines().map(str::trim).filter(|line| mentions(line, &["error", "fatal"]))
    }

    /// Whether the tool printed a diagnostic such as `error: ...` or `LLVM ERROR: ...`.
    pub fn has_diagnostic(&self) -> bool {
        mentions(&self.text, &["error:"])
    }

    /// Whether the tool crashed, for example with a segmentation fault, without a diagnostic.
    pub fn has_crashed(&self) -> bool {
        is_crash(self.status) && !self.has_diagnostic()
    }

    /// The error line in which a tool that failed blames the machine and not its input, if any.
    fn trouble(&self) -> Option<&str> {
        // These are parts of the messages of ptxas, nvcc, LLVM and the C library.
        const TROUBLES: [&str; 13] = [
            "could not open",
            "could not be opened",
            "could not read",
            "cannot open",
            "failed to open",
            "failed to write",
            "unable to open",
            "io failure",
            "input/output error",
            "too many open files",
            "resource temporarily unavailable",
            "cannot allocate memory",
            "died due to signal",
        ];
        self.error_lines().find(|line| !self.success && mentions(line, &TROUBLES))
    }
}

/// Whether `text` contains any of the lower-case `phrases`, in any case.
fn mentions(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// Whether a program that ended with `status` crashed. A crash gives a signal, or 128 plus a signal
/// from a wrapper script, or a negative exception code on Windows. ptxas exits with 255 when it
/// refuses its input.
pub fn is_crash(status: ExitStatus) -> bool {
    status.code().is_none_or(|code| code < 0 || (129..255).contains(&code))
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

    /// Runs the tool with `input` on its stdin. A nonzero exit code is not an error here, because
    /// the tool may have refused its input. It is an error if the run says nothing about the input:
    /// the tool cannot be started, times out, is killed, or lacks memory, disk space or a file.
    pub fn run(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Result<Answer> {
        let answer = self.run_unchecked(arguments, input.as_ref())?;
        temporary::check_room()?;
        if let Some(cause) = interruption(answer.status, &answer.text) {
            return Err(self.error(cause));
        }
        let is_out_of_room = |line: &&str| mentions(line, &["no space left", "quota exceeded"]);
        if let Some(line) = answer.error_lines().find(is_out_of_room) {
            return Err(temporary::unusable(line));
        }
        if let Some(line) = answer.trouble() {
            return Err(self.error(format!("failed: {line}")));
        }
        Ok(answer)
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

    /// Runs the tool until it ends, however it ends. A tool that times out is killed.
    ///
    /// Its stdin and output are temporary files. A pipe could block us, either by filling up or by
    /// being held open by a child process of the tool.
    fn run_unchecked(&self, arguments: &[&str], input: &[u8]) -> Result<Answer> {
        let failed = format!("cannot run {}", self.path.display());
        let mut output = temporary::file(b"")?;
        let deferral = DeferredSignals::new();
        let spawned = Command::new(&self.path)
            .args(arguments)
            .stdin(temporary::file(input)?)
            .stdout(output.try_clone().context(&failed)?)
            .stderr(output.try_clone().context(&failed)?)
            // Without this, a stable rustc rejects `-Z` flags and hides unstable target features.
            .env("RUSTC_BOOTSTRAP", "1")
            // Without this, llc looks for llvm-symbolizer to print a stack trace whenever it
            // aborts.
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .spawn();
        let mut child = match spawned {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Err(self.error("is missing: the program was not found"));
            }
            spawned => spawned.context(&failed)?,
        };
        let status = self.wait(&mut child, &output, &deferral).context(&failed)?;
        if is_too_long(&output).context(&failed)? {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(self.error(format!("printed more than the limit of {limit} MiB")));
        }
        let Some(status) = status else {
            let seconds = self.timeout.as_secs();
            let arguments = arguments.join(" ");
            let what = format!("hangs: it timed out after {seconds} s on `{arguments}`");
            return Err(self.error(what).help("if it is only slow, raise `--timeout`"));
        };
        let bytes = output.rewind().and_then(|()| read_limited(output)).context(&failed)?;
        let text = decode("", &bytes).content.clone();
        Ok(Answer { success: status.success(), status, text })
    }

    /// Waits for `child` to end. If it times out, if its `output` passes the size limit, or if a
    /// signal is waiting to end this program, this kills `child` and returns `None`.
    fn wait(
        &self,
        child: &mut Child,
        output: &File,
        signals: &DeferredSignals,
    ) -> io::Result<Option<ExitStatus>> {
        let start = Instant::now();
        while start.elapsed() < self.timeout && !signals.has_signal() && !is_too_long(output)? {
            if let Some(status) = child.wait_timeout(SIGNAL_CHECK)? {
                return Ok(Some(status));
            }
        }
        child.kill()?;
        child.wait()?;
        Ok(None)
    }
}

/// Whether the file that collects a tool's `output` has grown past the size limit.
fn is_too_long(output: &File) -> io::Result<bool> {
    Ok(output.metadata()?.len() > MAX_FILE_BYTES)
}
