//! Writes and compares files.

pub mod tree;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, iter};

use itertools::Itertools;
use similar::TextDiff;
use tempfile::{Builder, TempPath};
use walkdir::WalkDir;

use crate::support::diagnostic::{Context, Result};

const TEMPORARY: &str = ".nvptx-featgen-tmp-";

/// The most times that a file is written again because other runs swept it away.
const MAX_RETRIES: usize = 100;

/// The most symbolic links that are followed in a row: as many as Linux follows.
const MAX_LINKS: usize = 40;

/// Writes all the files beside their places, and only then moves them in, in order. A failure to
/// write changes no file, and a kill leaves each file old or new. Symbolic links are written through.
pub fn write_all(files: &[(PathBuf, &[u8])]) -> Result<()> {
    let failed = |path: &Path| format!("cannot write {}", path.display());
    let mut staged: Vec<TempPath> = Vec::new();
    for (path, bytes) in files {
        staged.push(stage(&behind_links(path), bytes).context(failed(path))?);
    }
    for (temporary, (path, bytes)) in staged.into_iter().zip(files) {
        move_in(temporary, &behind_links(path), bytes).context(failed(path))?;
    }
    Ok(())
}

/// Renames `temporary` to `path`, and writes it again if it has gone. A run that starts meanwhile
/// cannot tell our temporary file from a killed run's, and removes it. Each run sweeps only once,
/// so a retry soon succeeds.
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

/// The file that `path` leads to, be it there or not.
fn behind_links(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    let chain = iter::successors(Some(path.to_owned()), follow);
    chain.take(MAX_LINKS + 1).last().unwrap_or_default()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn stage(path: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    fs::create_dir_all(folder_of(path))?;
    // The file is opened as any new file is, so that it does not get a temporary file's private
    // mode.
    let mut file = Builder::new()
        .prefix(TEMPORARY)
        .make_in(folder_of(path), |path| fs::File::create_new(path))?;
    match fs::metadata(path) {
        Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(old) => file.as_file().set_permissions(old.permissions())?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => return Err(error),
    }
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    Ok(file.into_temp_path())
}

/// Removes the temporary files that a killed run left beside `paths`.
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

/// Writes one file whole or not at all.
pub fn replace(path: &Path, content: &str) -> Result<()> {
    let path = path.to_owned();
    sweep([&path]);
    write_all(&[(path, content.as_bytes())])
}
