//! Finds the files that contain GPU code under a path, for the `inspect` command. The search
//! descends into directories and into nested archives, such as a wheel inside a tarball.

mod code;
mod containers;
mod format;
mod room;

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use glob::Pattern;
use walkdir::WalkDir;

use self::containers::Reader;
use crate::advice::answer::Found;
use crate::support::terminal::Progress;

/// The maximum number of times that one directory is walked when `--only` is given. Symbolic links
/// can give a directory several paths, and a pattern may match just one of them, so each path is
/// tried, up to this limit.
const MAX_NAMES: usize = 8;

/// Finds the files that contain GPU code under `root`. If `only` is not empty, only files whose
/// path matches at least one of its glob patterns are reported.
pub fn find(root: &Path, only: &[Pattern]) -> Found {
    let found = Found { path: root.display().to_string(), ..Found::default() };
    let mut reader = Reader { only, found, progress: Progress::new("reading".to_owned()) };
    // Symbolic links often give one library or directory several paths. Track canonical paths, so
    // that each file is reported only once.
    let mut seen: HashSet<(PathBuf, bool)> = HashSet::new();
    let mut visits: HashMap<PathBuf, usize> = HashMap::new();
    let mut walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                cannot_walk(&mut reader, root, error);
                continue;
            }
        };
        let name = entry.path().display().to_string();
        let identity = fs::canonicalize(entry.path()).unwrap_or(entry.path().to_owned());
        if entry.file_type().is_dir() {
            let count = visits.entry(identity).and_modify(|count| *count += 1).or_insert(1);
            if *count > if only.is_empty() { 1 } else { MAX_NAMES } {
                walk.skip_current_dir();
            }
            if *count == MAX_NAMES + 1 && !only.is_empty() {
                let cause =
                    format!("--only is tried on no more than {MAX_NAMES} names of a folder");
                reader.leave_out(&name, cause);
            }
        } else if entry.file_type().is_file() {
            if seen.insert((identity, reader.is_selected(&name))) {
                let result = reader.on_disk(entry.path(), &name);
                reader.keep_error(&name, result);
            }
        } else if entry.depth() == 0 {
            reader.keep_error(&name, Err(io::Error::other("it is no plain file or folder")));
        }
    }
    reader.found
}

/// Records an error from walking the directory tree under `root`. A symbolic link loop is ignored,
/// because its target is searched anyway. A broken link is reported only if it is named like a file
/// with GPU code.
fn cannot_walk(reader: &mut Reader<'_>, root: &Path, error: walkdir::Error) {
    let name = error.path().unwrap_or(root).display().to_string();
    let is_inside = error.depth() > 0;
    let Some(cause) = error.into_io_error() else { return };
    if !is_inside || cause.kind() != ErrorKind::NotFound {
        reader.keep_error(&name, Err(cause));
    } else if format::is_named_as_code(&name) && reader.is_selected(&name) {
        reader.leave_out(&name, "it is a link to nothing".to_owned());
    }
}
