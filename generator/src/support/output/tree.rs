//! Compares freshly generated outputs with the directory that they belong in, and writes those that
//! differ without overwriting a user's own files.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{sweep, unified_diff, write_all};
use crate::support::diagnostic::{Diagnostic, Result, list};
use crate::support::header::{Output, is_header};
use crate::support::input::read_bytes;

/// An output whose file is missing, or has other contents than were just generated.
pub struct Difference<'o> {
    pub path: PathBuf,
    /// The contents of the file on disk. `None` if the file is missing.
    old: Option<Vec<u8>>,
    new: &'o str,
}

/// The result of comparing freshly generated outputs with the files in the output directory.
pub struct Tree<'o> {
    /// The path of every output, including those that are up to date.
    paths: Vec<PathBuf>,
    pub differences: Vec<Difference<'o>>,
}

/// Whether this program generated the file, which is so if one of its first three lines starts our
/// `@generated` header. A file that only mentions the header in a sentence does not count.
fn is_ours(path: &Path) -> bool {
    let mut head = Vec::new();
    let read = File::open(path).and_then(|file| file.take(256).read_to_end(&mut head));
    read.is_ok() && String::from_utf8_lossy(&head).lines().take(3).any(is_header)
}

impl Difference<'_> {
    pub fn state(&self) -> &'static str {
        if self.old.is_some() { "stale" } else { "missing" }
    }

    pub fn diff(&self) -> String {
        let old = String::from_utf8_lossy(self.old.as_deref().unwrap_or_default());
        unified_diff(&self.path, &old, self.new)
    }
}

impl<'o> Tree<'o> {
    pub fn compare(folder: &Path, outputs: &'o [Output]) -> Result<Tree<'o>> {
        let paths: Vec<PathBuf> = outputs.iter().map(|output| folder.join(output.path)).collect();
        let mut differences = Vec::new();
        for (path, output) in paths.iter().zip(outputs) {
            let old = read_bytes(path)?;
            if old.as_deref() != Some(output.text.as_bytes()) {
                differences.push(Difference { path: path.clone(), old, new: &output.text });
            }
        }
        Ok(Tree { paths, differences })
    }

    pub fn has_any_of_ours(&self) -> bool {
        self.paths.iter().any(|path| is_ours(path))
    }

    /// Returns an error if [`Tree::write`] would replace a file that this program did not generate.
    pub fn refuse_foreign(&self) -> Result<()> {
        self.refuse_foreign_among(|_| true)
    }

    fn refuse_foreign_among(&self, counts: impl Fn(&Path) -> bool) -> Result<()> {
        let replaced = self.differences.iter().filter(|difference| difference.old.is_some());
        let foreign =
            replaced.filter(|difference| counts(&difference.path) && !is_ours(&difference.path));
        let paths = list(foreign.map(|difference| difference.path.display()));
        if paths.is_empty() {
            return Ok(());
        }
        let message = format!("refusing to overwrite what nvptx-featgen did not generate: {paths}");
        let help = "nothing was written; choose another folder with `--out`, or delete those files";
        Err(Diagnostic::error(message).help(help))
    }

    /// Writes every output that is missing or stale.
    pub fn write(&self) -> Result<()> {
        // A symbolic link may point outside the output directory, so its target is protected even
        // when the caller allows every file in the directory to be overwritten.
        self.refuse_foreign_among(Path::is_symlink)?;
        let files: Vec<(PathBuf, &[u8])> = self
            .differences
            .iter()
            .map(|difference| (difference.path.clone(), difference.new.as_bytes()))
            .collect();
        sweep(&self.paths);
        write_all(&files)
    }
}
