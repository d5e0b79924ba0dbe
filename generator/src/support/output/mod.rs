//! Writes files atomically, so that a failed or interrupted run never leaves one half written.

pub mod tree;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, iter};

use itertools::Itertools;
use similar::TextDiff;
use tempfile::{Builder, TempPath};
use walkdir::WalkDir;

use crate::support::diagnostic::{Context, Result};
use crate::support::temporary::DeferredSignals;

/// The prefix of the name of every temporary file that is created next to an output.
const TEMPORARY: &str = ".nvptx-featgen-tmp-";

/// How many times a temporary file is written again after a concurrent run of this program has
/// deleted it as a leftover.
const MAX_RETRIES: usize = 100;

/// The longest chain of symbolic links that is followed. Linux has the same limit.
const MAX_LINKS: usize = 40;

/// Writes several files, each given as a path and its contents. All contents are first written to
/// temporary files, which are then renamed into place in order. So if a write fails, no file has
/// changed, and if the process is killed, each file is either wholly old or wholly new.
///
/// A read-only file is an error. If a path is a symbolic link, the file that it points to is
/// replaced and the link is kept.
pub fn write_all(files: &[(PathBuf, &[u8])]) -> Result<()> {
    let failed = |path: &Path| format!("cannot write {}", path.display());
    let _deferral = DeferredSignals::new();
    let mut staged: Vec<TempPath> = Vec::new();
    for (path, bytes) in files {
        staged.push(stage(&behind_links(path), bytes).context(failed(path))?);
    }
    for (temporary, (path, bytes)) in staged.into_iter().zip(files) {
        move_in(temporary, &behind_links(path), bytes).context(failed(path))?;
    }
    Ok(())
}

/// Renames the file `temporary` to `path`. If the temporary file has disappeared, it is written
/// again from `bytes`.
///
/// That happens when another run of this program starts at the same time and deletes the file as a
/// leftover of a killed run. Each run cleans up only once, so a retry soon succeeds.
fn move_in(mut temporary: TempPath, path: &Path, bytes: &[u8]) -> io::Result<()> {
    for _ in 0..MAX_RETRIES {
        match temporary.persist(path) {
            Err(failure) if failure.error.kind() == io::ErrorKind::NotFound => {
                temporary = stage(path, bytes)?;
            }
            result => return Ok(result?),
        }
    }
    Ok(temporary.persist(path)?)
}

/// Follows symbolic links from `path` and returns the final target. Unlike `fs::canonicalize`, this
/// works if the target does not exist yet.
fn behind_links(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    let chain = iter::successors(Some(path.to_owned()), follow);
    chain.take(MAX_LINKS + 1).last().unwrap_or_default()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Writes `bytes` to a new temporary file in the directory of `path`, ready to be renamed to
/// `path`. If `path` exists, the temporary file gets its permissions.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    fs::create_dir_all(folder_of(path))?;
    // `tempfile` would make the file readable by its owner only. Creating it here gives it the
    // default permissions.
    let mut file = Builder::new()
        .prefix(TEMPORARY)
        .make_in(folder_of(path), |path| fs::File::create_new(path))?;
    match fs::metadata(path) {
        Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(old) => {
            require_writable(path, &old)?;
            file.as_file().set_permissions(old.permissions())?;
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => return Err(error),
    }
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    Ok(file.into_temp_path())
}

/// Returns an error unless `path`, whose metadata is `old`, is a regular file that the user may
/// write. A rename asks only for the right to write the directory, so it would replace any file.
fn require_writable(path: &Path, old: &fs::Metadata) -> io::Result<()> {
    if !old.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    // The superuser can open any file, so the permission bits are checked as well.
    if old.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    fs::OpenOptions::new().write(true).open(path).map(drop)
}

/// Deletes the temporary files that an interrupted run of this program left in the directories of
/// `paths`.
pub fn sweep<'p>(paths: impl IntoIterator<Item = &'p PathBuf>) {
    let folders = paths.into_iter().map(|path| folder_of(&behind_links(path)).to_owned());
    for folder in folders.unique() {
        for entry in WalkDir::new(folder).min_depth(1).max_depth(1).into_iter().flatten() {
            if entry.file_name().to_string_lossy().starts_with(TEMPORARY) {
                // A temporary file that cannot be removed does no harm.
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

pub fn unified_diff(path: &Path, old: &str, new: &str) -> String {
    let name = path.display().to_string();
    let diff =
        TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(old, new);
    diff.unified_diff().header(&name, &name).to_string()
}

/// Creates or replaces the file at `path` atomically, so that it is never left half written.
pub fn replace(path: &Path, content: &str) -> Result<()> {
    let path = path.to_owned();
    sweep([&path]);
    write_all(&[(path, content.as_bytes())])
}
