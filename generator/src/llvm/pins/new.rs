//! Makes a pin from a release's source or from one of its tools, checks it, and stores it.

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

/// A pin that is not stored yet.
pub struct NewPin {
    tag: Tag,
    listing: Listing,
    /// The files that the pin was read from. A measured pin has none.
    upstream: Files,
}

impl NewPin {
    /// Reads the release's files. If the tag has hashes already, the files must match them.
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
            // Only a checkout's version is in doubt: a mirror's URL names the tag, and hashes prove
            // it.
            if is_checkout && listing.tag.is_none() {
                notes.push(unchecked_version(tag));
            }
        }
        Ok(NewPin { tag, listing, upstream: upstream.files })
    }

    /// Makes a pin with `measure`, which asks a tool of the release. If the tag is pinned from
    /// source, this fails without calling `measure`.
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

    /// Records the git commit of the checkout that a snapshot was read from.
    pub fn at_commit(mut self, commit: Option<String>) -> NewPin {
        self.listing.commit = commit;
        self
    }

    /// Checks the facts, and writes the pin if they pass.
    pub fn store(mut self, store: &Store, notes: &mut Vec<Diagnostic>) -> Result<Release> {
        self.check_version()?;
        self.listing.tag = Some(self.tag);
        let release = Release::validate(&self.listing, "", notes)?;
        if self.tag.is_snapshot() {
            self.write(store)?;
            self.remove_rest_of_old_snapshot(store, notes)?;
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

    /// Compares `new` with the tag's old pin, if that was measured. A pin from source needs no such
    /// check: the same hashes give the same facts, and where they do not, the reader has been
    /// corrected.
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
            // Damage is no error here: to vendor a tag again is how a damaged pin is mended.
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
        // The extract is written last, so that a tag that has an extract is complete.
        files.push((folder.join(EXTRACT_FILE), extract.as_bytes()));

        output::sweep(files.iter().map(|(path, _)| path));
        output::write_all(&files)
    }

    /// Removes what the previous snapshot stored and the new one did not overwrite. It describes
    /// another commit of LLVM, so it would give wrong answers.
    fn remove_rest_of_old_snapshot(
        &self,
        store: &Store,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<()> {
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
        let intrinsics = folder.with_file_name("intrinsics").join(format!("{}.txt", self.tag));
        if remove_if_present(&intrinsics)? {
            let message =
                format!("removed {}, which was of the previous snapshot", intrinsics.display());
            notes.push(Diagnostic::note(message).help("`measure` measures the new one"));
        }
        Ok(())
    }
}

/// The hashes that the source files of `tag` must have when it is vendored again. A snapshot has
/// none, because each `vendor` moves it to another commit.
fn required_hashes(store: &Store, tag: Tag) -> Result<Sums> {
    if tag.is_snapshot() { Ok(Sums::default()) } else { store.sums(tag) }
}

/// Removes the file at `path`, and returns whether there was one.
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
