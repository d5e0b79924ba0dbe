//! Creates temporary files and folders that are removed even if the user presses Ctrl-C, and names
//! the system's temporary folder as the cause when it is full.

use std::ffi::c_int;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};
use tempfile::TempDir;

use crate::support::diagnostic::{Diagnostic, Result};

/// The free space, in bytes, below which the temporary folder counts as full.
const LEAST_ROOM: usize = 64 << 10;

/// A new temporary folder, which is removed with its contents when this value is dropped.
pub struct Folder {
    // Fields are dropped in order, so the folder is gone before a signal can end the program.
    folder: TempDir,
    _deferral: DeferredSignals,
}

impl Folder {
    pub fn new() -> Result<Folder> {
        let deferral = DeferredSignals::new();
        let folder = tempfile::tempdir().map_err(unusable)?;
        Ok(Folder { folder, _deferral: deferral })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Creates the file `name` in this folder, and returns its path.
    pub fn write(&self, name: &str, content: &[u8]) -> Result<PathBuf> {
        let path = self.path().join(name);
        fs::write(&path, content).map_err(unusable)?;
        Ok(path)
    }
}

/// Creates a temporary file that holds `content` and is ready to be read from its start. The file
/// has no name, so the system removes it however the program ends.
pub fn file(content: &[u8]) -> Result<File> {
    let mut file = tempfile::tempfile().map_err(unusable)?;
    file.write_all(content).and_then(|()| file.rewind()).map_err(unusable)?;
    Ok(file)
}

/// Returns an error if the temporary folder is full. A tool that ran while it was full may have
/// lost its output without saying so.
pub fn check_room() -> Result<()> {
    file(&vec![0; LEAST_ROOM]).map(drop)
}

/// The error for a write to the system's temporary folder that failed because of `cause`.
pub fn unusable(cause: impl Display) -> Diagnostic {
    let folder = tempfile::env::temp_dir();
    let variable = if cfg!(windows) { "TMP" } else { "TMPDIR" };
    Diagnostic::error(format!("cannot write to the temporary folder {}: {cause}", folder.display()))
        .help(format!("make room there, or set {variable} to another folder"))
}

/// While a value of this type exists, SIGINT (Ctrl-C) and SIGTERM do not end the program at once.
/// The program ends, by that same signal, when the last such value is dropped. Hold one for as long
/// as a temporary file with a name exists.
pub struct DeferredSignals(());

/// The state that all [`DeferredSignals`] share with the signal handlers.
#[derive(Default)]
struct Signals {
    /// How many `DeferredSignals` exist.
    deferrals: Mutex<usize>,
    /// Whether `deferrals` is zero. A signal handler cannot take a lock, so it reads this.
    may_end: Arc<AtomicBool>,
    /// The number of the signal that has arrived, or zero.
    received: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals::default();
    signals.may_end.store(true, Ordering::SeqCst);
    for signal in [SIGINT, SIGTERM] {
        flag::register_usize(signal, Arc::clone(&signals.received), signal as usize)
            .and_then(|_| flag::register_conditional_default(signal, Arc::clone(&signals.may_end)))
            .expect("every system lets a program handle these signals");
    }
    signals
});

impl DeferredSignals {
    pub fn new() -> DeferredSignals {
        let mut deferrals = SIGNALS.deferrals.lock().unwrap_or_else(PoisonError::into_inner);
        *deferrals += 1;
        SIGNALS.may_end.store(false, Ordering::SeqCst);
        DeferredSignals(())
    }

    /// Whether a signal is waiting to end the program. Work that takes long should then stop.
    pub fn has_signal(&self) -> bool {
        SIGNALS.received.load(Ordering::SeqCst) != 0
    }
}

impl Drop for DeferredSignals {
    fn drop(&mut self) {
        let mut deferrals = SIGNALS.deferrals.lock().unwrap_or_else(PoisonError::into_inner);
        *deferrals -= 1;
        if *deferrals > 0 {
            return;
        }
        SIGNALS.may_end.store(true, Ordering::SeqCst);
        if self.has_signal() {
            // This call does not return for the two signals that we handle.
            let signal = SIGNALS.received.load(Ordering::SeqCst) as c_int;
            let _ = low_level::emulate_default_handler(signal);
        }
    }
}
