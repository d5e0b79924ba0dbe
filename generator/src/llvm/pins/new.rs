//! Creates a pin, which is the stored NVPTX data of one LLVM release in `vendor-td/TAG/`. The data
//! is read from the release's source or obtained by running its llc or clang, and is validated
//! before it is written.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{compare, extract_file, read};
use crate::llvm::extract::{self, Listing, Release};
use crate::llvm::source::{
    EXTRACT_FILE, Files, SUMS_FILE, Store, Sums, Tag, Upstream, UpstreamLocation,
};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::output;

/// The NVPTX data of one LLVM release that has been gathered but not yet validated or written to
/// `vendor-td/TAG/`.
pub struct NewPin {
    tag: Tag,
    listing: Listing,
    /// The LLVM source files that the data was read from. Empty if the data was obtained by running
    /// llc or clang.
    upstream: Files,
}

impl NewPin {
    /// Gathers the NVPTX data of the LLVM release `tag` from its source files at `location`. If
    /// hashes of those files were stored for the tag earlier, the files must match them.
    pub fn from_source(
        store: &Store,
        tag: Tag,
        location: UpstreamLocation,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<NewPin> {
        let pinned = required_hashes(store, tag)?;
        let is_checkout = matches!(location, UpstreamLocation::Checkout(_));
        let mut upstream = Upstream::to_pin(location, pinned.clone());
        let listing = extract::from_upstream(&mut upstream, notes)?;
        if let Some(unread) = pinned.0.keys().find(|path| !upstream.files.contains_key(*path)) {
            return Err(Diagnostic::error(format!(
                "{tag} has a hash for {unread}, which these files do not include"
            )));
        }
        if pinned.0.is_empty() {
            warn_of_crlf(&upstream.files, notes);
            // Warn only for a local checkout that does not state its LLVM version. A download needs
            // no warning, because its URL contains the tag. Nor do files that matched stored
            // hashes.
            if is_checkout && listing.tag.is_none() {
                notes.push(unchecked_version(tag));
            }
        }
        Ok(NewPin { tag, listing, upstream: upstream.files })
    }

    /// Gathers the NVPTX data of the LLVM release `tag` by calling `measure`, which runs the
    /// release's llc or clang. If the tag's data was stored from LLVM's source earlier, this fails
    /// without calling `measure`, because a tool's output cannot be checked against the stored
    /// hashes of source files.
    pub fn measured(
        store: &Store,
        tag: Tag,
        measure: impl FnOnce() -> Result<Listing>,
    ) -> Result<NewPin> {
        if !required_hashes(store, tag)?.0.is_empty() {
            let error = Diagnostic::error(format!(
                "{tag} is pinned by the hashes of its source, which a measurement cannot match"
            ));
            return Err(error.help(
                "`verify --llc PATH` or `verify --clang PATH` checks a tool against the pin",
            ));
        }
        Ok(NewPin { tag, listing: measure()?, upstream: Files::new() })
    }

    /// Records the git commit of the checkout from which a snapshot of LLVM's main branch was read.
    pub fn at_commit(mut self, commit: Option<String>) -> NewPin {
        self.listing.commit = commit;
        self
    }

    /// Validates the gathered data about the LLVM release and, if it is valid, writes it to the
    /// release's directory, `vendor-td/TAG/`.
    pub fn store(mut self, store: &Store, notes: &mut Vec<Diagnostic>) -> Result<Release> {
        self.check_version()?;
        self.listing.tag = Some(self.tag);
        let release = Release::validate(&self.listing, "", notes)?;
        if self.tag.is_snapshot() {
            // The intrinsics go first, so that a run that is killed never leaves the old snapshot's
            // intrinsics beside the new extract.
            remove_intrinsics(store, self.tag, notes)?;
            self.write(store)?;
            self.remove_rest_of_old_snapshot(store)?;
        } else {
            self.check_against_old_pin(store, &release, notes)?;
            self.write(store)?;
        }
        Ok(release)
    }

    fn check_version(&self) -> Result<()> {
        match self.listing.tag {
            Some(actual) if actual.released() != self.tag.released() => {
                let error = Diagnostic::error(format!("this is {actual}, not {}", self.tag));
                Err(error.help(format!("vendor it as {actual}")))
            }
            _ => Ok(()),
        }
    }

    /// Fails if `new` contradicts the data that was stored for the same LLVM tag earlier by running
    /// llc or clang. Data that was stored from LLVM's source is not compared: the hashes already
    /// prove that the source files are the same, so any difference would come from a fix to our
    /// parser.
    fn check_against_old_pin(
        &self,
        store: &Store,
        new: &Release,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<()> {
        if !store.sums(self.tag)?.0.is_empty() || store.extract(self.tag)?.is_none() {
            return Ok(());
        }
        let mut old_notes = Vec::new();
        let old = read(store, self.tag, &mut old_notes).and_then(|listing| {
            Release::validate(&listing.unwrap_or_default(), "", &mut old_notes)
        });
        match old {
            Ok(old) => compare::check(&old, new, notes),
            // If the old stored data is damaged, only warn. Running `vendor` again is how the user
            // repairs such damage, so the command must not fail.
            Err(damage) => {
                let message = format!("the old pin is damaged, so it was not compared: {damage}");
                notes.push(Diagnostic::warning(message));
                Ok(())
            }
        }
    }

    fn write(&self, store: &Store) -> Result<()> {
        let folder = store.tag_dir(self.tag);
        let sums = self.listing.sums.to_string();
        let extract = extract_file::render(&self.listing, self.tag);

        let mut files: Vec<(PathBuf, &[u8])> = Vec::new();
        for (path, bytes) in &self.upstream {
            files.push((folder.join("upstream").join(path), bytes));
        }
        if !sums.is_empty() {
            files.push((folder.join(SUMS_FILE), sums.as_bytes()));
        }
        // `extract.td` is written last, so that its presence shows that all other files of this
        // LLVM tag were written too.
        files.push((folder.join(EXTRACT_FILE), extract.as_bytes()));

        output::sweep(files.iter().map(|(path, _)| path));
        output::write_all(&files)
    }

    /// After a new snapshot of LLVM's main branch has been stored, deletes the files of the
    /// previous snapshot that were not overwritten. Those files describe a different LLVM commit,
    /// so they would lead to wrong answers.
    fn remove_rest_of_old_snapshot(&self, store: &Store) -> Result<()> {
        let folder = store.tag_dir(self.tag);
        if self.listing.sums.0.is_empty() {
            remove_if_present(&folder.join(SUMS_FILE))?;
        }
        let upstream = folder.join("upstream");
        for entry in WalkDir::new(&upstream).into_iter().flatten() {
            let is_new = self.upstream.keys().any(|path| upstream.join(path) == entry.path());
            if entry.file_type().is_file() && !is_new {
                remove_if_present(entry.path())?;
            }
        }
        Ok(())
    }
}

/// Deletes the measured intrinsics of the snapshot `tag`, which is about to move to another commit.
fn remove_intrinsics(store: &Store, tag: Tag, notes: &mut Vec<Diagnostic>) -> Result<()> {
    let path = store.intrinsics_path(tag);
    if remove_if_present(&path)? {
        let message = format!("removed {}, which was of the previous snapshot", path.display());
        notes.push(Diagnostic::note(message).help("`measure` measures the new one"));
    }
    Ok(())
}

/// Returns the stored hashes that the source files of the LLVM release `tag` must match when the
/// `vendor` command reads them again. The result is empty for a snapshot of LLVM's main branch,
/// because each run of `vendor` may move the snapshot to a different commit.
fn required_hashes(store: &Store, tag: Tag) -> Result<Sums> {
    if tag.is_snapshot() { Ok(Sums::default()) } else { store.sums(tag) }
}

/// Deletes the file at `path` if it exists, and returns whether it existed.
fn remove_if_present(path: &Path) -> Result<bool> {
    match fs::remove_file(path) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error).context(format_args!("cannot remove {}", path.display())),
    }
}

fn unchecked_version(tag: Tag) -> Diagnostic {
    let message = format!(
        "the checkout's version could not be checked: no CMake file states it, \
         so it is taken to be {tag}"
    );
    let help = "the version is in cmake/Modules/LLVMVersion.cmake or llvm/CMakeLists.txt";
    Diagnostic::warning(message).help(help)
}

fn warn_of_crlf(files: &Files, notes: &mut Vec<Diagnostic>) {
    let Some((path, _)) = files.iter().find(|(_, bytes)| bytes.contains(&b'\r')) else { return };
    let message = format!("{path} has CRLF line ends, so its hash is not that of LLVM's own file");
    let help = "delete the tag's folder, check LLVM out with `git -c core.autocrlf=false`, \
                and vendor it again";
    notes.push(Diagnostic::warning(message).help(help));
}
