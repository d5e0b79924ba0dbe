//! The names of LLVM releases, and of the other things that a SOURCE can be.

use std::ffi::OsStr;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

/// A tag of llvm-project. It names a folder and part of a URL, so it holds numbers only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tag {
    pub major: u16,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    /// `llvmorg-23-init`, where work on a major version starts.
    Init,
    /// `llvmorg-24.0.0git`: LLVM's main branch on some day. llvm-project has no such tag, so the
    /// name stands for whichever commit the user pinned last.
    Snapshot,
    /// `llvmorg-21.1.0-rc2` or `llvmorg-21.1.0`.
    Release { minor: u16, patch: u16, candidate: u16 },
}

/// The `candidate` of the release itself, which sorts after the real candidates.
const FINAL: u16 = u16::MAX;

/// From LLVM 18 on, releases are numbered from N.1.0, and only the main branch is version N.0.0.
const FIRST_MAJOR_WITH_SNAPSHOT_NUMBER: u16 = 18;

impl Tag {
    /// The tag for the version number, such as `21.1.0`, that a tool or a checkout reports.
    /// `24.0.0` is a snapshot of main. Distributions drop its `git` suffix, so the number decides.
    pub fn of_reported_version(number: &str) -> Option<Tag> {
        let tag = Tag::parse(number)?;
        let snapshot = Tag { stage: Stage::Snapshot, ..tag };
        let is_main = tag == snapshot.released() && tag.major >= FIRST_MAJOR_WITH_SNAPSHOT_NUMBER;
        Some(if is_main { snapshot } else { tag })
    }

    pub fn is_snapshot(self) -> bool {
        self.stage == Stage::Snapshot
    }

    /// The tag of the final release that this tag leads up to.
    pub fn released(self) -> Tag {
        let stage = match self.stage {
            Stage::Init | Stage::Snapshot => {
                Stage::Release { minor: 0, patch: 0, candidate: FINAL }
            }
            Stage::Release { minor, patch, .. } => {
                Stage::Release { minor, patch, candidate: FINAL }
            }
        };
        Tag { stage, ..self }
    }

    fn parse(text: &str) -> Option<Tag> {
        let text = text.strip_prefix("llvmorg-").unwrap_or(text);
        if let Some(major) = text.strip_suffix("-init") {
            return Some(Tag { major: major.parse().ok()?, stage: Stage::Init });
        }
        if let Some(major) = text.strip_suffix(".0.0git") {
            return Some(Tag { major: major.parse().ok()?, stage: Stage::Snapshot });
        }
        let (version, candidate) = match text.split_once("-rc") {
            Some((version, candidate)) => (version, candidate.parse().ok()?),
            None => (text, FINAL),
        };
        let numbers: Vec<u16> =
            version.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
        let [major, minor, patch] = numbers[..] else { return None };
        Some(Tag { major, stage: Stage::Release { minor, patch, candidate } })
    }
}

impl FromStr for Tag {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Tag, Self::Err> {
        Tag::parse(&text.trim().to_ascii_lowercase())
            .ok_or("expected an LLVM tag such as llvmorg-21.1.0 or 21.1.0")
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "llvmorg-{}", self.major)?;
        match self.stage {
            Stage::Init => write!(f, "-init"),
            Stage::Snapshot => write!(f, ".0.0git"),
            Stage::Release { minor, patch, candidate: FINAL } => write!(f, ".{minor}.{patch}"),
            Stage::Release { minor, patch, candidate } => {
                write!(f, ".{minor}.{patch}-rc{candidate}")
            }
        }
    }
}

#[derive(Clone, Debug)]
pub enum Source {
    /// The newest pinned tag of this major version.
    Major(u16),
    Tag(Tag),
    /// A `.td` file or a checkout.
    Path(PathBuf),
}

/// An argument that reads as a version is a version, whatever the current folder holds; `./21` is
/// the folder.
impl From<&OsStr> for Source {
    fn from(argument: &OsStr) -> Source {
        let text = argument.to_string_lossy();
        if let Ok(tag) = text.parse() {
            Source::Tag(tag)
        } else if let Ok(major) = text.trim().parse() {
            Source::Major(major)
        } else {
            Source::Path(argument.into())
        }
    }
}
