//! Loads the data that the commands work on. `Project` reads the settings, loads each LLVM release
//! that the user named by tag, major version or path, and merges the releases with the CUDA data
//! into a `Model`.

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

/// The default number of seconds to wait for a download server or an external tool, such as llc, to
/// respond.
pub const DEFAULT_TIMEOUT: u64 = 20;

pub struct Project {
    pub store: Store,
    pub settings: Settings,
    pub cuda: Cuda,
    /// Whether an LLVM release that is not stored yet may be downloaded and written to
    /// `vendor-td/`. This is false with `--check`, which must not write any file.
    pub may_vendor: bool,
    /// Whether the user passed `--offline`, which forbids all downloads.
    pub offline: bool,
}

/// Calls `stage` with an empty list in which it can collect warnings and notes, and then prints
/// them. They are printed even if `stage` returns an error.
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

    /// Builds the model, which merges all LLVM, CUDA and instruction data, from the LLVM releases
    /// in `sources`. If `sources` is empty, the LLVM tags listed in `featgen.toml` are used.
    pub fn model(&self, sources: &[Source]) -> Result<Model> {
        let mut model = self.model_without_instructions(sources)?;
        let entries = parse_entries(&self.store.instructions()?)?;
        let record = Record::parse(&self.store.measured()?)?;
        if let Some(warning) = model.add_instructions(entries, record) {
            terminal::report(&warning);
        }
        Ok(model)
    }

    /// Builds the model of the LLVM releases in `sources` like [`Project::model`], but does not
    /// load the table of PTX instructions. This is for commands that do not need that table, or
    /// that generate it.
    pub fn model_without_instructions(&self, sources: &[Source]) -> Result<Model> {
        let pinned: Vec<Source> = self.settings.llvm.iter().copied().map(Source::Tag).collect();
        let sources = if sources.is_empty() { &pinned } else { sources };
        let releases: Vec<Release> =
            sources.iter().map(|source| self.release(source)).try_collect()?;
        let identity = |release: &Release| (release.name.clone(), release.sha256.clone());
        let releases = releases.into_iter().unique_by(identity).collect();
        noting(|notes| Model::new(releases, self.cuda.clone(), self.settings.clone(), notes))
    }

    /// Returns the features and processors of the NVPTX target in each LLVM release that
    /// `featgen.toml` lists, paired with the release's major version. A release that has no stored
    /// data is skipped, not downloaded.
    pub fn pinned_nvptx(&self) -> Result<Vec<(u16, Target)>> {
        let mut targets = Vec::new();
        for &tag in &self.settings.llvm {
            if let Some(listing) = pins::read(&self.store, tag, &mut Vec::new())? {
                targets.push((tag.major, Target::of(listing)?));
            }
        }
        Ok(targets)
    }

    /// Loads the stored records of where each NVVM intrinsic works, for the LLVM releases that
    /// `featgen.toml` lists.
    pub fn intrinsics(&self) -> Result<Catalogue> {
        self.intrinsics_of(self.settings.llvm.iter().copied())
    }

    /// Loads the stored records of where each NVVM intrinsic works, for the LLVM releases `tags`.
    /// If several tags have the same major version, only the newest is used.
    fn intrinsics_of(&self, tags: impl Iterator<Item = Tag>) -> Result<Catalogue> {
        let files = tags.sorted().map(|tag| Ok((tag.major, self.store.intrinsics(tag)?)));
        Ok(Catalogue { files: files.collect::<Result<_>>()? })
    }

    /// Loads and parses the stored records of where each NVVM intrinsic works, keyed by LLVM major
    /// version. The records are those of the releases in `sources`, or of all releases in
    /// `featgen.toml` if `sources` is empty. A source that is a local path is skipped, even if its
    /// version number matches a stored release.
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

    /// Resolves a command-line argument that names an LLVM release to a git tag. A major version
    /// such as `21` gives the newest such tag in `featgen.toml`, and a path gives `None`.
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
