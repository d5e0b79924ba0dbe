//! A folder of outputs: which files differ from the fresh outputs, and which are ours to touch.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::{sweep, unified_diff, write_all};
use crate::support::diagnostic::{Context, Diagnostic, Result, list};
use crate::support::header::{Output, is_header};
use crate::support::input::read_bytes;

/// Every path that a release of ours has written. A file at such a path that is no longer an output
/// is removed, if it still has our header. At any other path, a file with our header is a user's
/// copy.
const RELEASED_PATHS: &[&str] = &[
    "Cargo.toml",
    "cmake/NVPTXFeatures.cmake",
    "docs/archs.md",
    "docs/disagreements.md",
    "docs/gpus.md",
    "docs/instructions.md",
    "docs/instructions.svg",
    "docs/intrinsics.md",
    "docs/order.svg",
    "docs/rust.md",
    "docs/toolkits.md",
    "docs/toolkits.svg",
    "nvptx-features.json",
    "nvptx-intrinsics.json",
    "rustc/min_ptx.rs",
    "rustc/platform-support.md",
    "rustc/target_features.rs",
    "rustc/to_llvm_features.rs",
    "rustc/unsupported_cpus.rs",
    "src/lib.rs",
];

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
        for path in RELEASED_PATHS.iter().map(|path| folder.join(path)) {
            if !paths.contains(&path) && is_ours(&path) {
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

    pub fn write(&self) -> Result<()> {
        // Even in a folder that is all ours, a link leads out of it.
        self.refuse_foreign_among(Path::is_symlink)?;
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
            match fs::remove_file(stray) {
                // Another run removed the file first.
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                result => result.context(format_args!("cannot remove {}", stray.display()))?,
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::header::MARKER;

    #[test]
    fn a_former_output_is_a_stray_unless_the_user_has_taken_it_over() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path();
        let output = |path| Output { path, text: format!("// {MARKER}.\n") };
        let before = ["src/lib.rs", "rustc/min_ptx.rs", "docs/rust.md"].map(output);
        Tree::compare(folder, &before).unwrap().write().unwrap();
        fs::write(folder.join("docs/rust.md"), "My notes").unwrap();

        let now = [output("src/lib.rs")];
        let tree = Tree::compare(folder, &now).unwrap();
        let [stray] = &tree.differences[..] else { panic!("expected one difference") };
        assert_eq!(stray.state(), "stray");
        assert_eq!(stray.path, folder.join("rustc/min_ptx.rs"));
        tree.write().unwrap();
        assert!(!stray.path.exists());
        assert!(folder.join("docs/rust.md").exists());
    }
}
