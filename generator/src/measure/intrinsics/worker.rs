//! Starts a worker process that loads libLLVM, and sends it requests. LLVM runs in a process of its
//! own because it ends the process on a fatal error, and because it can crash or hang.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use super::native::library::Reply;
use super::native::process::CAN_RESTART;
use super::server::{Request, WORKER_FLAG, json_line};
use crate::runtime::{Arch, Feature, PtxVersion};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::input::read_limited;
use crate::support::program::{interruption, is_crash};
use crate::support::temporary;

/// Finds the libLLVM that was installed together with `program`, which is an llc or a clang of the
/// major version `major`. For `/usr/lib/llvm-21/bin/llc`, it looks in `/usr/lib/llvm-21/lib`.
pub fn library_beside(program: &Path, major: u16) -> Option<PathBuf> {
    let on_path = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .map(|folder| folder.join(program))
        .find(|path| program.components().count() == 1 && path.is_file());
    let program = fs::canonicalize(on_path.as_deref().unwrap_or(program)).ok()?;
    let names = [
        format!("../lib/libLLVM-{major}.so"),
        format!("../lib/libLLVM-{major}.dylib"),
        "../lib/libLLVM.so".to_owned(),
        "../lib/libLLVM.dylib".to_owned(),
        "LLVM-C.dll".to_owned(),
    ];
    names.iter().map(|name| program.with_file_name(name)).find(|path| path.is_file())
}

/// A connection to a worker process that has loaded one libLLVM. The process is started on the
/// first request, and is started again if it has ended.
pub struct Worker {
    library: PathBuf,
    /// How long the process may take to reply to one request.
    timeout: Duration,
    process: Option<Process>,
}

/// A running worker process.
struct Process {
    child: Child,
    /// The lines of the process's stdout. A thread reads them, so that waiting can time out.
    replies: Receiver<String>,
    /// A temporary file that collects the process's stderr.
    stderr: File,
    /// The version of the LLVM that the process has loaded, such as `21.1.0`.
    version: String,
}

impl Drop for Process {
    fn drop(&mut self) {
        // `wait` first closes the process's stdin, which makes the process exit.
        let _ = self.child.wait();
    }
}

impl Worker {
    pub fn new(library: &Path, timeout: Duration) -> Worker {
        Worker { library: library.to_owned(), timeout, process: None }
    }

    /// The version of the libLLVM, such as `21.1.0`.
    pub fn version(&self) -> Result<String> {
        Ok(self.start()?.version.clone())
    }

    /// Compiles the module `ir` for `arch` and the PTX version `ptx`. The reply is the PTX, or the
    /// reason why LLVM could not compile the module.
    pub fn compile(&mut self, ir: String, arch: Arch, ptx: PtxVersion) -> Result<Reply> {
        let features = format!("+{}", Feature::Ptx(ptx));
        let reply = self.ask(&Request::Compile { ir, cpu: arch.to_string(), features })?;
        // LLVM compiles a call of an unknown `llvm.nvvm` name as a call of an external function.
        if reply.as_ref().is_ok_and(|ptx| ptx.lines().any(declares_nvvm_function)) {
            return Ok(Err("LLVM takes it for an ordinary function".to_owned()));
        }
        Ok(reply)
    }

    /// Sends `request` and waits for the reply. If LLVM rejects the input, or crashes on it twice,
    /// the result is `Ok(Err(message))`. It is `Err` if we learnt nothing about the input, because
    /// the process could not be started, timed out, was killed or ran out of memory.
    pub fn ask(&mut self, request: &Request) -> Result<Reply> {
        if let Some(reply) = self.ask_once(request)? {
            return Ok(reply);
        }
        // A crash that the input causes happens again in a new process. Any other crash does not.
        Ok(self.ask_once(request)?.unwrap_or_else(|| Err("LLVM crashed".to_owned())))
    }

    /// Sends `request` and returns the reply, or `None` if LLVM crashed.
    fn ask_once(&mut self, request: &Request) -> Result<Option<Reply>> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => self.start()?,
        };
        let line = json_line(request);
        if let Some(stdin) = &mut process.child.stdin {
            // Writing fails only if the process has died, which `receive` notices.
            let _ = stdin.write_all(line.as_bytes());
        }
        let Some(reply) = self.receive(&mut process, &line)? else { return Ok(None) };
        // An error may have been a fatal one, which ends a process that cannot restart itself.
        if CAN_RESTART || reply.is_ok() {
            self.process = Some(process);
        }
        Ok(Some(reply))
    }

    /// Waits for the next reply of `process`, and returns `None` if LLVM crashed instead. `task` is
    /// the request, which the error message shows if the process hangs.
    fn receive(&self, process: &mut Process, task: &str) -> Result<Option<Reply>> {
        match process.replies.recv_timeout(self.timeout) {
            Ok(line) => {
                return serde_json::from_str(&line).map(Some).context("libLLVM's reply is garbled");
            }
            Err(RecvTimeoutError::Timeout) => {
                // This fails only if the process has just ended.
                let _ = process.child.kill();
                let error = self.error(format!("hangs on {task}"));
                return Err(error.help("if it is only slow, raise `--timeout`"));
            }
            Err(RecvTimeoutError::Disconnected) => {}
        }
        let status = process.child.wait().context("cannot wait for the process of libLLVM")?;
        let stderr = process.stderr.rewind().and_then(|()| read_limited(&process.stderr));
        let stderr = stderr.context("cannot read a temporary file")?;
        let stderr = String::from_utf8_lossy(&stderr);
        if let Some(cause) = interruption(status, &stderr) {
            return Err(self.error(cause));
        }
        temporary::check_room()?;
        if !is_crash(status) {
            let cause = stderr.trim().trim_start_matches("error: ");
            return Err(self.error(format!("cannot be used as libLLVM: {cause}")));
        }
        Ok(None)
    }

    /// Starts a worker process, and waits until it has loaded the library.
    fn start(&self) -> Result<Process> {
        let mut process =
            self.spawn(temporary::file(b"")?).context("cannot start a process for libLLVM")?;
        let greeting = self.receive(&mut process, "loading")?;
        let greeting = greeting.unwrap_or_else(|| Err("it crashed".to_owned()));
        process.version =
            greeting.map_err(|cause| self.error(format!("cannot be used as libLLVM: {cause}")))?;
        Ok(process)
    }

    fn spawn(&self, stderr: File) -> io::Result<Process> {
        // The process's time limit is longer than ours, so that we report a hang as a hang.
        let seconds = 2 * self.timeout.as_secs() + 1;
        let mut child = Command::new(env::current_exe()?)
            .arg(WORKER_FLAG)
            .arg(&self.library)
            .arg(seconds.to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(stderr.try_clone()?)
            .spawn()?;
        let stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, replies) = mpsc::channel();
        let mut lines = BufReader::new(stdout).lines().map_while(io::Result::ok);
        thread::Builder::new().spawn(move || lines.try_for_each(|line| sender.send(line)))?;
        Ok(Process { child, replies, stderr, version: String::new() })
    }

    /// An error whose message is the library's path followed by `what`, such as `was killed`.
    fn error(&self, what: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(format!("{} {what}", self.library.display()))
    }
}

/// Whether a line of PTX declares an external function that has `nvvm` in its name.
fn declares_nvvm_function(line: &str) -> bool {
    line.starts_with(".extern .func") && line.contains("nvvm")
}
