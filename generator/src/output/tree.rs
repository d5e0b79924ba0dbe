//! A folder of outputs: what differs from the fresh ones, and which files there are ours to touch.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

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
    let starts = ["// ", "# ", "<!-- ", "\"comment\": \""].map(|start| format!("{start}{MARKER}."));
    let is_header = |line: &str| {
        starts.iter().any(|start| line.trim_start_matches([' ', '\u{feff}']).starts_with(start))
    };
    read.is_ok() && String::from_utf8_lossy(&head).lines().take(3).any(is_header)
}

/// Our files under `folder`. Links, hidden folders, builds and other output folders are not entered.
fn find_ours(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), entry.file_name());
        match entry.file_type() {
            _ if name.to_string_lossy().starts_with('.') => {}
            Ok(kind) if kind.is_dir() && name != "target" && !path.join(FACTS_PATH).exists() => {
                find_ours(&path, found)
            }
            Ok(kind) if kind.is_file() && is_ours(&path) => found.push(path),
            _ => {}
        }
    }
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
        let mut ours = Vec::new();
        find_ours(folder, &mut ours);
        ours.sort();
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
        let foreign = self.differences.iter().filter(|d| d.old.is_some() && !is_ours(&d.path));
        match list(foreign.map(|difference| difference.path.display())) {
            none if none.is_empty() => Ok(()),
            paths => Err(Diagnostic::error(format!(
                "refusing to overwrite what nvptx-featgen did not generate: {paths}"
            ))
            .help(
                "nothing was written; choose another folder with `--out`, or delete those files",
            )),
        }
    }

    pub fn write(&self) -> Result<()> {
        sweep(&self.paths);
        let files =
            self.differences.iter().filter_map(|d| Some((d.path.clone(), d.new?.as_bytes())));
        write_all(&files.collect::<Vec<_>>())?;
        let mut strays = self.differences.iter().filter(|difference| difference.is_stray());
        strays.try_for_each(|stray| {
            fs::remove_file(&stray.path)
                .context(format_args!("cannot remove {}", stray.path.display()))
        })
    }
}
