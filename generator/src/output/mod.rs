//! Writes and compares files.

pub mod tree;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use similar::TextDiff;
use tempfile::{Builder, NamedTempFile, TempPath};
use walkdir::WalkDir;

use crate::diagnostic::{Context, Result};

const TEMPORARY: &str = ".nvptx-featgen-tmp-";

/// Writes all the files beside their places, and only then moves them in, in order. A failure to
/// write changes no file, and a kill leaves each file old or new.
pub fn write_all(files: &[(PathBuf, &[u8])]) -> Result<()> {
    let failed = |path: &Path| format!("cannot write {}", path.display());
    let mut staged: Vec<(TempPath, &Path)> = Vec::new();
    for (path, bytes) in files {
        let temporary = stage(path, bytes).context(failed(path))?;
        staged.push((temporary.into_temp_path(), path));
    }
    for (temporary, path) in staged {
        temporary.persist(path).context(failed(path))?;
    }
    Ok(())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn stage(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder_of(path))?;
    // Opened as any new file is, so that it does not get a temporary file's private mode.
    let mut file = Builder::new()
        .prefix(TEMPORARY)
        .make_in(folder_of(path), |path| fs::File::create_new(path))?;
    match fs::metadata(path) {
        Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(old) => file.as_file().set_permissions(old.permissions())?,
        Err(_) => {}
    }
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    Ok(file)
}

/// Removes what a killed run left beside these files.
pub fn sweep<'p>(paths: impl IntoIterator<Item = &'p PathBuf>) {
    for folder in paths.into_iter().map(|path| folder_of(path)).unique() {
        for entry in WalkDir::new(folder).min_depth(1).max_depth(1).into_iter().flatten() {
            if entry.file_name().to_string_lossy().starts_with(TEMPORARY) {
                // One that cannot be removed does no harm.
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
