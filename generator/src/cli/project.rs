//! Ties the stages together: from a SOURCE to a release, and from releases to the model.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use itertools::Itertools;

use crate::llvm::extract::target::Target;
use crate::llvm::extract::{self, Release};
use crate::llvm::pins::{self, NewPin};
use crate::llvm::source::{Mirror, Source, Store, Tag, UpstreamLocation};
use crate::measure::instructions::{Record, parse_entries};
use crate::measure::intrinsics::{Catalogue, Measurement};
use crate::model::gpus::Products;
use crate::model::settings::Settings;
use crate::model::{Cuda, Model, ReleasedRustc};
use crate::support::diagnostic::{Diagnostic, Result, grouped, list};
use crate::support::terminal;

/// How long a server or a tool may be silent, in seconds.
pub const DEFAULT_TIMEOUT: u64 = 20;

pub struct Project {
    pub store: Store,
    pub settings: Settings,
    pub cuda: Cuda,
    /// Whether a tag that has no extract may be downloaded and stored.
    pub may_vendor: bool,
    /// Whether the user has forbidden every download.
    pub offline: bool,
}

/// Runs a stage and shows its notes, whether the stage succeeds or fails.
pub fn noting<T>(stage: impl FnOnce(&mut Vec<Diagnostic>) -> Result<T>) -> Result<T> {
    let mut notes = Vec::new();
    let result = stage(&mut notes);
    grouped(notes).iter().for_each(terminal::report);
    result
}

impl Project {
    pub fn open(root: &Path) -> Result<Project> {
        let store = Store { root: root.to_owned(), vendor_dir: None };
        let settings = Settings::parse(&store.settings()?)?;
        let cuda = Cuda::parse(&store.cuda()?)?;
        Ok(Project { store, settings, cuda, may_vendor: true, offline: false })
    }

    /// The model of these sources, or of the pinned tags if there are none.
    pub fn model(&self, sources: &[Source]) -> Result<Model> {
        let mut model = self.model_without_instructions(sources)?;
        let entries = parse_entries(&self.store.instructions()?)?;
        let record = Record::parse(&self.store.measured()?)?;
        if let Some(warning) = model.add_instructions(entries, record) {
            terminal::report(&warning);
        }
        Ok(model)
    }

    /// The model without its table of instructions, for the commands that do not use that table, or
    /// that make it.
    pub fn model_without_instructions(&self, sources: &[Source]) -> Result<Model> {
        let pinned: Vec<Source> = self.settings.llvm.iter().copied().map(Source::Tag).collect();
        let sources = if sources.is_empty() { &pinned } else { sources };
        let releases: Vec<Release> =
            sources.iter().map(|source| self.release(source)).try_collect()?;
        let identity = |release: &Release| (release.name.clone(), release.sha256.clone());
        let releases = releases.into_iter().unique_by(identity).collect();
        noting(|notes| Model::new(releases, self.cuda.clone(), self.settings.clone(), notes))
    }

    /// NVPTX in each pin that is stored, with its major version. Nothing is downloaded.
    pub fn pinned_nvptx(&self) -> Result<Vec<(u16, Target)>> {
        let mut targets = Vec::new();
        for &tag in &self.settings.llvm {
            if let Some(listing) = pins::read(&self.store, tag, &mut Vec::new())? {
                targets.push((tag.major, Target::of(listing)?));
            }
        }
        Ok(targets)
    }

    /// The measured intrinsics of the pinned tags.
    pub fn intrinsics(&self) -> Result<Catalogue> {
        self.intrinsics_of(self.settings.llvm.iter().copied())
    }

    /// The measured intrinsics of the newest of `tags` for each major version.
    fn intrinsics_of(&self, tags: impl Iterator<Item = Tag>) -> Result<Catalogue> {
        let files = tags.sorted().map(|tag| Ok((tag.major, self.store.intrinsics(tag)?)));
        Ok(Catalogue { files: files.collect::<Result<_>>()? })
    }

    /// The whole measurement of each pin among `sources`, or of every pin if there are no sources.
    /// A checkout has none, whichever version it names.
    pub fn measurements(&self, sources: &[Source]) -> Result<BTreeMap<u16, Measurement>> {
        if sources.is_empty() {
            return self.intrinsics()?.all();
        }
        let tags: Vec<Option<Tag>> = sources.iter().map(|source| self.tag(source)).try_collect()?;
        self.intrinsics_of(tags.into_iter().flatten())?.all()
    }

    pub fn products(&self) -> Result<Products> {
        Products::parse(&self.store.gpus()?)
    }

    pub fn released_rustc(&self) -> Result<ReleasedRustc> {
        ReleasedRustc::parse(&self.store.released_rustc()?)
    }

    /// The tag that a SOURCE names; `None` for a path.
    pub fn tag(&self, source: &Source) -> Result<Option<Tag>> {
        match source {
            Source::Path(_) => Ok(None),
            Source::Tag(tag) => Ok(Some(*tag)),
            Source::Major(major) => self.newest_tag(*major).map(Some),
        }
    }

    fn newest_tag(&self, major: u16) -> Result<Tag> {
        let tags = &self.settings.llvm;
        if let Some(tag) = tags.iter().rfind(|tag| tag.major == major) {
            return Ok(*tag);
        }
        let help = format!(
            "name a whole tag, such as llvmorg-{major}.1.0; the pinned ones are {}",
            list(tags)
        );
        Err(Diagnostic::error(format!("no tag of LLVM {major} is pinned")).help(help))
    }

    fn release(&self, source: &Source) -> Result<Release> {
        match source {
            Source::Tag(tag) => self.pinned(*tag),
            Source::Major(major) => self.pinned(self.newest_tag(*major)?),
            Source::Path(path) => noting(|notes| {
                let listing = extract::from_path(path, notes)?;
                Release::validate(&listing, &path.display().to_string(), notes)
            }),
        }
    }

    fn pinned(&self, tag: Tag) -> Result<Release> {
        let stored = noting(|notes| {
            let Some(listing) = pins::read(&self.store, tag, notes)? else { return Ok(None) };
            Release::validate(&listing, "", notes).map(Some)
        })?;
        stored.map_or_else(|| self.download(tag), Ok)
    }

    fn download(&self, tag: Tag) -> Result<Release> {
        pins::check_downloadable(tag)?;
        if self.offline {
            let message = format!("{tag} has no extract, and `--offline` forbids its download");
            return Err(Diagnostic::error(message).help(pins::offline_advice(tag)));
        }
        if !self.may_vendor {
            let error =
                Diagnostic::error(format!("{tag} has no extract, and `--check` writes none"));
            return Err(error.help(pins::vendor_advice(tag)));
        }
        terminal::report(&Diagnostic::note(format!("{tag} has no extract yet; downloading it")));
        let base = self.settings.mirror.clone();
        let mirror = Mirror { base, timeout: Duration::from_secs(DEFAULT_TIMEOUT) };
        noting(|notes| {
            let pin = NewPin::from_source(
                &self.store,
                tag,
                UpstreamLocation::Mirror(mirror, tag),
                notes,
            )?;
            pin.store(&self.store, notes)
        })
    }
}
