//! A second process of this program that has libLLVM loaded. It takes requests and gives replies
//! as lines of JSON.

use std::ffi::c_char;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Child, ChildStdin, Command, Stdio};
use std::sync::OnceLock;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use serde::{Deserialize, Serialize};

use super::call::TRIPLE;
use super::library::{Library, Reply, owned};
use crate::runtime::{Arch, Feature, PtxVersion};
use crate::support::diagnostic::{Context, Diagnostic, Result};

/// The hidden flag that makes this program a worker.
const FLAG: &str = "--llvm-worker";

/// A worker keeps the stack and memory of each fatal error, so it is replaced after this many.
const MOST_REFUSALS: usize = 200;

#[derive(Serialize, Deserialize)]
pub enum Request {
    Version,
    Declarations,
    /// A module of IR; and to compile it too, the triple, the CPU and the features.
    Compile(String, Option<[String; 3]>),
}

static LIBRARY: OnceLock<Library> = OnceLock::new();

/// The worker's side: answers requests until its input ends.
pub fn serve(path: &Path) -> Diagnostic {
    match Library::open(path, after_fatal_error) {
        Ok(library) => answer_requests(LIBRARY.get_or_init(|| library)),
        Err(cause) => Diagnostic::error(format!("cannot load {}: {cause}", path.display())),
    }
}

fn answer_requests(library: &Library) -> ! {
    loop {
        let mut line = String::new();
        let request = io::stdin().read_line(&mut line).ok().and(serde_json::from_str(&line).ok());
        send(&match request {
            Some(Request::Version) => Ok(library.version()),
            Some(Request::Declarations) => library.declarations(),
            Some(Request::Compile(ir, machine)) => library.compile(&ir, machine.as_ref()),
            None => process::exit(0),
        });
    }
}

/// LLVM would end the process if this returned. To go on from here is many times quicker than to
/// start anew, and the next request shares no context with the one that failed.
extern "C" fn after_fatal_error(message: *const c_char) {
    // SAFETY: LLVM passes a string that ends in a zero.
    send(&Err(unsafe { owned(message) }));
    if let Some(library) = LIBRARY.get() {
        answer_requests(library);
    }
}

fn send(reply: &Reply) {
    // If the other side has gone, the next read ends the process.
    let _ = io::stdout().write_all((to_line(reply)).as_bytes());
}

fn to_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("strings are JSON") + "\n"
}

/// The asking side. Its process is started when it is needed, and again after it has died.
pub struct Worker {
    library: PathBuf,
    timeout: Duration,
    process: Option<Process>,
}

struct Process {
    child: Child,
    requests: ChildStdin,
    replies: Receiver<String>,
    refusals: usize,
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only for a process that has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Worker {
    pub fn new(library: &Path, timeout: Duration) -> Worker {
        Worker { library: library.to_owned(), timeout, process: None }
    }

    /// The PTX for `ir`, or why LLVM gives none.
    pub fn compile(&mut self, ir: String, arch: Arch, ptx: PtxVersion) -> Result<Reply> {
        let machine = [TRIPLE.to_owned(), arch.to_string(), format!("+{}", Feature::Ptx(ptx))];
        let reply = self.ask(&Request::Compile(ir, Some(machine)))?;
        // LLVM takes a name that it does not know for another module's function.
        Ok(reply.and_then(|ptx| match ptx.lines().any(is_call_of_a_name) {
            true => Err("LLVM takes it for an ordinary function".to_owned()),
            false => Ok(ptx),
        }))
    }

    pub fn ask(&mut self, request: &Request) -> Result<Reply> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => self.start().context("cannot start a process for libLLVM")?,
        };
        // If the process is dead, its replies end below.
        let _ = process.requests.write_all(to_line(request).as_bytes());
        let reply: Reply = match process.replies.recv_timeout(self.timeout) {
            Ok(line) => serde_json::from_str(&line).context("libLLVM's reply is garbled")?,
            Err(RecvTimeoutError::Disconnected) => return Ok(Err("LLVM crashed".to_owned())),
            Err(RecvTimeoutError::Timeout) => {
                let message = format!("{} hangs on {}", self.library.display(), to_line(request));
                return Err(
                    Diagnostic::error(message).help("if it is only slow, raise `--timeout`")
                );
            }
        };
        process.refusals += usize::from(reply.is_err());
        self.process = Some(process).filter(|process| process.refusals < MOST_REFUSALS);
        Ok(reply)
    }

    fn start(&self) -> io::Result<Process> {
        let mut child = Command::new(env::current_exe()?)
            .arg(FLAG)
            .arg(&self.library)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (requests, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, replies) = mpsc::channel();
        let lines = BufReader::new(output).lines().map_while(io::Result::ok);
        thread::spawn(move || lines.map(|line| sender.send(line)).all(|sent| sent.is_ok()));
        Ok(Process { child, requests, replies, refusals: 0 })
    }
}

fn is_call_of_a_name(line: &str) -> bool {
    line.starts_with(".extern .func") && line.contains("nvvm")
}
