//! Lets a process that has loaded libLLVM get a fresh copy of itself after each fatal error.
//!
//! LLVM's state is undefined after a fatal error, so the process must end. Measuring one release
//! causes thousands of "Cannot select" errors, and loading libLLVM again after each would take most
//! of the time. On Unix, the process therefore loads libLLVM once and does its work in forked
//! children. Other systems have no `fork`, so there the process ends and has to be started again.

use std::io;

/// Whether the program goes on in a new child process after [`exit_and_restart`]. If this is false,
/// the program ends instead.
pub const CAN_RESTART: bool = cfg!(unix);

/// The exit code with which a child process asks its parent to fork a new child.
const RESTART_CODE: i32 = 75;

/// Forks, and returns only in the child process. The parent waits, and forks another child each
/// time that a child calls [`exit_and_restart`]. If a child ends in any other way, the parent exits
/// with the child's exit code or, as a shell does, with 128 plus the number of the fatal signal.
///
/// Call this on the main thread, before the program has started any other thread.
#[cfg(unix)]
pub fn set_restart_point() -> io::Result<()> {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{self, ExitStatus};

    if std::thread::current().name() != Some("main") {
        return Err(io::Error::other("only the main thread may fork"));
    }
    loop {
        // SAFETY: The process has one thread, so the child inherits no lock that another thread
        // holds. `run` in lib.rs gets here before it starts a thread, and neither loading libLLVM
        // nor generating code with it starts one.
        let child = unsafe { libc::fork() };
        match child {
            -1 => return Err(io::Error::last_os_error()),
            0 => return Ok(()),
            _ => {}
        }
        let mut status = 0;
        // SAFETY: `waitpid` writes one integer, and `status` is one.
        if unsafe { libc::waitpid(child, &mut status, 0) } != child {
            return Err(io::Error::last_os_error());
        }
        let status = ExitStatus::from_raw(status);
        match status.code() {
            Some(RESTART_CODE) => {}
            Some(code) => process::exit(code),
            None => process::exit(128 + status.signal().unwrap_or(libc::SIGKILL)),
        }
    }
}

/// Does nothing, because this system has no `fork` with which to restart the program.
#[cfg(not(unix))]
pub fn set_restart_point() -> io::Result<()> {
    Ok(())
}

/// Ends this process. On Unix, a new process then continues from [`set_restart_point`], and no C++
/// destructor runs on the state that a fatal error has left behind.
pub fn exit_and_restart() -> ! {
    #[cfg(unix)]
    // SAFETY: `_exit` has no preconditions.
    unsafe {
        libc::_exit(RESTART_CODE)
    }
    #[cfg(not(unix))]
    std::process::exit(RESTART_CODE)
}

/// Runs `work`, and on Unix ends this process if that takes more than `seconds`. Without this
/// limit, a forked child in which LLVM loops forever would keep running after its parent is killed.
pub fn with_time_limit<T>(seconds: u32, work: impl FnOnce() -> T) -> T {
    set_alarm(seconds);
    let result = work();
    set_alarm(0);
    result
}

/// Asks for a fatal SIGALRM after `seconds`. Zero cancels the request.
#[cfg(unix)]
fn set_alarm(seconds: u32) {
    // SAFETY: `alarm` has no preconditions.
    unsafe { libc::alarm(seconds) };
}

#[cfg(not(unix))]
fn set_alarm(_seconds: u32) {}
