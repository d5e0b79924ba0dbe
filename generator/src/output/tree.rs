//! A folder of outputs: what differs from the fresh ones, and which files there are ours to touch.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{sweep, unified_diff, write_all};
use crate::diagnostic::{Context, Diagnostic, Result, list};
use crate::emit::{FACTS_PATH, MARKER, Output};
use crate::source::read_bytes;

/// A file that is stale, missing (no `old`) or stray (no `new`).
pub struct Difference<'o> {
    pub path: PathBuf,
    old: Option<Vec<u8>>,
    new: Option<&'o str>,
}

pub struct Tree<'o> {
    paths: Vec<PathBuf>,
    pub differences: Vec<Difference<'o>>,
}

/// Whether the file starts with our header. To mention the marker in prose is not enough.
fn is_ours(path: &Path) -> bool {
    let mut head = Vec::new();
    let read = File::open(path).and_then(|file| file.take(256).read_to_end(&mut head));
    read.is_ok() && String::from_utf8_lossy(&head).lines().take(3).any(is_header)
}

fn is_header(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\u{feff}']);
    let openings = ["// ", "# ", "<!-- ", "\"comment\": \""];
    openings.iter().any(|opening| line.starts_with(&format!("{opening}{MARKER}.")))
}

/// Our files under `folder`, in order. Links are not followed.
fn find_ours(folder: &Path) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| !is_left_alone(entry)).flatten();
    let files = entries.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path);
    files.filter(|path| is_ours(path)).collect()
}

/// What is hidden, a build, or another folder of outputs.
fn is_left_alone(entry: &DirEntry) -> bool {
    let is_build = entry.file_type().is_dir() && entry.file_name() == "target";
    entry.is_hidden() || is_build || entry.path().join(FACTS_PATH).exists()
}

impl Difference<'_> {
    pub fn is_stray(&self) -> bool {
        self.new.is_none()
    }

    pub fn state(&self) -> &'static str {
        match (&self.old, self.new) {
            (None, _) => "missing",
            (_, None) => "stray",
            _ => "stale",
        }
    }

    pub fn diff(&self) -> String {
        let old = String::from_utf8_lossy(self.old.as_deref().unwrap_or_default());
        unified_diff(&self.path, &old, self.new.unwrap_or_default())
    }
}

impl<'o> Tree<'o> {
    pub fn compare(folder: &Path, outputs: &'o [Output]) -> Result<Tree<'o>> {
        let paths: Vec<PathBuf> = outputs.iter().map(|output| folder.join(output.path)).collect();
        let mut differences = Vec::new();
        for (path, output) in paths.iter().zip(outputs) {
            let old = read_bytes(path)?;
            if old.as_deref() != Some(output.text.as_bytes()) {
                differences.push(Difference { path: path.clone(), old, new: Some(&output.text) });
            }
        }
        let ours = find_ours(folder);
        // In a folder that has none of our outputs, a file with our header is a user's copy.
        if paths.iter().any(|path| ours.contains(path)) {
            for path in ours.into_iter().filter(|path| !paths.contains(path)) {
                differences.push(Difference { old: read_bytes(&path)?, new: None, path });
            }
        }
        Ok(Tree { paths, differences })
    }

    pub fn has_any_of_ours(&self) -> bool {
        self.paths.iter().any(|path| is_ours(path))
    }

    /// Fails if writing would replace a file that we did not generate.
    pub fn refuse_foreign(&self) -> Result<()> {
        let replaced = self.differences.iter().filter(|difference| difference.old.is_some());
        let foreign = replaced.filter(|difference| !is_ours(&difference.path));
        let paths = list(foreign.map(|difference| difference.path.display()));
        if paths.is_empty() {
            return Ok(());
        }
        let message = format!("refusing to overwrite what nvptx-featgen did not generate: {paths}");
        let help = "nothing was written; choose another folder with `--out`, or delete those files";
        Err(Diagnostic::error(message).help(help))
    }

    pub fn write(&self) -> Result<()> {
        let mut files: Vec<(PathBuf, &[u8])> = Vec::new();
        let mut strays: Vec<&Path> = Vec::new();
        for difference in &self.differences {
            match difference.new {
                Some(text) => files.push((difference.path.clone(), text.as_bytes())),
                None => strays.push(&difference.path),
            }
        }
        sweep(&self.paths);
        write_all(&files)?;
        for stray in strays {
            fs::remove_file(stray).context(format_args!("cannot remove {}", stray.display()))?;
        }
        Ok(())
    }
}
