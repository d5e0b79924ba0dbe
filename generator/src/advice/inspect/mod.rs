//! Finds the files that contain GPU code under a path, for the `inspect` command. The search
//! descends into directories and into nested archives, such as a wheel inside a tarball.

mod bitcode;
mod code;
mod containers;
mod format;
mod links;
mod names;
mod room;
mod selection;
mod sparse;
mod streams;

use std::collections::HashMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use self::containers::Reader;
use self::links::{MAX_FOLDER_NAMES, too_many_names};
pub use self::selection::Selection;
use crate::advice::answer::Found;

/// Finds the files that contain GPU code under `root`, and that `only` selects.
pub fn find(root: &Path, only: &Selection) -> Found {
    let mut reader = Reader::new(root.display().to_string(), only);
    for (path, names) in files_under(root, only, &mut reader) {
        let result = reader.on_disk(&path, &names);
        reader.keep_error(&names, result);
    }
    reader.found
}

/// Lists each file under `root` once, with all the names that symbolic links give it. A pattern of
/// `--only` may match any one of them. Errors are recorded in `reader`.
fn files_under(
    root: &Path,
    only: &Selection,
    reader: &mut Reader<'_>,
) -> Vec<(PathBuf, Vec<String>)> {
    let mut files: Vec<(PathBuf, Vec<String>)> = Vec::new();
    // Both maps are keyed by canonical path.
    let mut positions: HashMap<PathBuf, usize> = HashMap::new();
    let mut visits: HashMap<PathBuf, usize> = HashMap::new();
    let mut walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                cannot_walk(reader, root, error);
                continue;
            }
        };
        let name = entry.path().display().to_string();
        let identity = fs::canonicalize(entry.path()).unwrap_or(entry.path().to_owned());
        if entry.file_type().is_dir() {
            if !only.may_match_inside(&name) {
                walk.skip_current_dir();
                continue;
            }
            let count = visits.entry(identity).and_modify(|count| *count += 1).or_insert(1);
            if *count > if only.is_everything() { 1 } else { MAX_FOLDER_NAMES } {
                walk.skip_current_dir();
            }
            if *count == MAX_FOLDER_NAMES + 1 && !only.is_everything() {
                reader.keep_error(&[name], Err(too_many_names()));
            }
        } else if entry.file_type().is_file() {
            let position = *positions.entry(identity).or_insert(files.len());
            if position == files.len() {
                files.push((entry.into_path(), Vec::new()));
            }
            files[position].1.push(name);
        } else if entry.depth() == 0 {
            reader.keep_error(&[name], Err(io::Error::other("it is no plain file or folder")));
        }
    }
    files
}

/// Records an error from walking the directory tree under `root`. A symbolic link loop is ignored,
/// because its target is searched anyway.
fn cannot_walk(reader: &mut Reader<'_>, root: &Path, error: walkdir::Error) {
    let names = [error.path().unwrap_or(root).display().to_string()];
    let is_inside = error.depth() > 0;
    let Some(cause) = error.into_io_error() else { return };
    if is_inside && cause.kind() == ErrorKind::NotFound {
        reader.dangling_link(&names);
    } else {
        reader.keep_error(&names, Err(cause));
    }
}
