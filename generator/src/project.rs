//! Ties the stages together: from a SOURCE to a release, and from releases to the model.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::diagnostic::{Diagnostic, Result, list};
use crate::extract::{self, Listing, Release, Skips};
use crate::model::{Cuda, Model};
use crate::settings::Settings;
use crate::source::{self, CLANG_CUDA, Mirror, Origin, Source, Store, Tag, Upstream};
use crate::{emit, output, terminal};

/// How long a server or a tool may be silent, in seconds.
pub const DEFAULT_TIMEOUT: u64 = 20;

pub struct Project {
    pub store: Store,
    pub settings: Settings,
    cuda: Cuda,
    /// Whether a tag that has no extract may be downloaded and stored.
    pub may_vendor: bool,
}

/// Runs a stage and shows its notes, be it a success or not.
pub fn noting<T>(stage: impl FnOnce(&mut Vec<Diagnostic>) -> Result<T>) -> Result<T> {
    let mut notes = Vec::new();
    let result = stage(&mut notes);
    notes.iter().for_each(terminal::report);
    result
}

impl Project {
    pub fn open(root: &Path) -> Result<Project> {
        let store = Store { root: root.to_owned(), vendor_dir: None };
        let (settings, cuda) = (Settings::parse(&store.settings()?)?, Cuda::parse(&store.cuda()?)?);
        Ok(Project { store, settings, cuda, may_vendor: true })
    }

    /// The model of these sources, or of the pinned tags if there are none.
    pub fn model(&self, sources: &[Source]) -> Result<Model> {
        let pinned: Vec<Source> = self.settings.llvm.iter().copied().map(Source::Tag).collect();
        let sources = if sources.is_empty() { &pinned } else { sources };
        let mut releases: Vec<Release> = Vec::new();
        for source in sources {
            let release = self.release(source)?;
            if !releases
                .iter()
                .any(|seen| seen.name == release.name && seen.sha256 == release.sha256)
            {
                releases.push(release);
            }
        }
        noting(|notes| Model::new(releases, self.cuda.clone(), self.settings.clone(), notes))
    }

    /// The tag that a SOURCE names; `None` for a path.
    pub fn tag(&self, source: &Source) -> Result<Option<Tag>> {
        match source {
            Source::Path(_) => Ok(None),
            Source::Tag(tag) => Ok(Some(*tag)),
            Source::Major(major) => {
                match self.settings.llvm.iter().rfind(|tag| tag.major == *major) {
                    Some(tag) => Ok(Some(*tag)),
                    None => Err(Diagnostic::error(format!("no tag of LLVM {major} is pinned"))
                        .help(format!(
                            "name a whole tag, such as llvmorg-{major}.1.0; the pinned ones are {}",
                            list(&self.settings.llvm)
                        ))),
                }
            }
        }
    }

    fn release(&self, source: &Source) -> Result<Release> {
        noting(|notes| {
            let (listing, path) = match (source, self.tag(source)?) {
                (_, Some(tag)) => (self.pinned(tag)?, String::new()),
                (Source::Path(path), _) if path.is_dir() => {
                    (checkout(path, notes)?, path.display().to_string())
                }
                (Source::Path(path), _) => (lone_file(path, notes)?, path.display().to_string()),
                _ => unreachable!("only a path has no tag"),
            };
            Release::validate(&listing, &path, notes)
        })
    }

    fn pinned(&self, tag: Tag) -> Result<Listing> {
        let again = format!("run `cargo xtask vendor {tag}`");
        let mut stored = self.store.extract(tag)?;
        if self.may_vendor && stored.is_none() {
            terminal::report(&Diagnostic::note(format!(
                "{tag} has no extract yet; downloading it"
            )));
            let mirror = Mirror {
                base: self.settings.mirror.clone(),
                timeout: Duration::from_secs(DEFAULT_TIMEOUT),
            };
            self.vendor_source(tag, Origin::Mirror(mirror, tag), false)?;
            stored = self.store.extract(tag)?;
        }
        let text = stored.ok_or_else(|| {
            Diagnostic::error(format!("{tag} has no extract, and `--check` writes none"))
                .help(&again)
        })?;
        let listing =
            extract::read_records(text.clone(), &mut |_| Ok(None), Skips::All, &mut Vec::new())?;
        let fault = match listing.tag {
            None => "is cut short: its last record, which names the tag, is missing".to_owned(),
            Some(other) if other != tag => format!("is the extract of {other}"),
            _ if listing.sums != self.store.sums(tag)? => {
                "names other hashes than the SHA256SUMS beside it".to_owned()
            }
            _ => return Ok(listing),
        };
        Err(Diagnostic::error(format!("{} {fault}", text.name)).help(again))
    }

    /// Pins a tag from its source files. With `validate`, the warnings about its facts are shown.
    pub fn vendor_source(&self, tag: Tag, origin: Origin, validate: bool) -> Result<Release> {
        let pinned = self.store.sums(tag)?;
        let mut upstream = Upstream::new(origin, Some(pinned.clone()));
        let listing = noting(|notes| extract::from_upstream(&mut upstream, notes))?;
        if let Some(unread) = pinned.0.keys().find(|path| !listing.sums.0.contains_key(*path)) {
            return Err(Diagnostic::error(format!(
                "{tag} has a hash for {unread}, which these files do not include"
            )));
        }
        if let Some((path, _)) = upstream
            .files
            .iter()
            .find(|(_, bytes)| bytes.contains(&b'\r'))
            .filter(|_| pinned.0.is_empty())
        {
            let warning = Diagnostic::warning(format!(
                "{path} has CRLF line ends, so its hash is not that of LLVM's own file"
            ));
            terminal::report(&warning.help("delete the tag's folder, check LLVM out with `git -c core.autocrlf=false`, and vendor it again"));
        }
        let (folder, sums) = (self.store.tag_dir(tag), listing.sums.to_string());
        let verbatim = upstream
            .files
            .iter()
            .map(|(path, bytes)| (folder.join("upstream").join(path), &bytes[..]));
        self.store_listing(
            tag,
            listing,
            verbatim.chain([(folder.join("SHA256SUMS"), sums.as_bytes())]).collect(),
            validate,
        )
    }

    /// Writes `files`, and the extract last: a tag that has one is complete.
    pub fn store_listing(
        &self,
        tag: Tag,
        mut listing: Listing,
        files: Vec<(PathBuf, &[u8])>,
        validate: bool,
    ) -> Result<Release> {
        if let Some(actual) = listing.tag.replace(tag).filter(|actual| *actual != tag.released()) {
            return Err(Diagnostic::error(format!("this is {actual}, not {tag}"))
                .help(format!("vendor it as {actual}")));
        }
        let release = match validate {
            true => noting(|notes| Release::validate(&listing, "", notes))?,
            false => Release::validate(&listing, "", &mut Vec::new())?,
        };
        let extract = emit::extract_file::render(&listing, tag);
        let files: Vec<_> = files
            .into_iter()
            .chain([(self.store.tag_dir(tag).join("extract.td"), extract.as_bytes())])
            .collect();
        output::sweep(files.iter().map(|(path, _)| path));
        output::write_all(&files)?;
        Ok(release)
    }
}

fn checkout(folder: &Path, notes: &mut Vec<Diagnostic>) -> Result<Listing> {
    let mut upstream = Upstream::new(Origin::Checkout(source::checkout_root(folder)?), None);
    let listing = extract::from_upstream(&mut upstream, notes)?;
    let mut warn =
        |what: String| notes.push(Diagnostic::warning(format!("{}: {what}", folder.display())));
    if listing.tag.is_none() {
        warn("its LLVM version is unknown: no CMake file states it".to_owned());
    }
    if !listing.sums.0.contains_key(CLANG_CUDA) {
        warn(format!("its clang's choices are unknown: it has no {CLANG_CUDA}"));
    }
    Ok(listing)
}

fn lone_file(path: &Path, notes: &mut Vec<Diagnostic>) -> Result<Listing> {
    let text = source::require_text(path).map_err(|error| {
        error.help("a SOURCE is a tag (llvmorg-21.1.0, 21.1.0, 21), a .td file or a checkout")
    })?;
    let listing = extract::read_records(
        text,
        &mut |name| source::include(path, &[] as &[&Path], name),
        Skips::Most,
        notes,
    )?;
    if listing.tag.is_none() {
        let unknown =
            "its LLVM version, clang's choices and any minimum PTX that is kept in C++ are unknown";
        notes.push(
            Diagnostic::warning(format!("{} is a lone file: {unknown}", path.display()))
                .help("a checkout tells them"),
        );
    }
    Ok(listing)
}
