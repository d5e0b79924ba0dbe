//! Parses the ways in which a user can name an LLVM release on the command line: a git tag such as
//! `llvmorg-21.1.0`, a major version such as `21`, or the path of a checkout or `.td` file.

use std::ffi::OsStr;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

/// A git tag of llvm-project, such as `llvmorg-21.1.0`. A tag is used as a directory name and in
/// download URLs, so it is stored as parsed numbers and cannot contain arbitrary text such as
/// `../`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tag {
    pub major: u16,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    /// A tag such as `llvmorg-23-init`, which marks the commit where development of a major version
    /// starts.
    Init,
    /// A snapshot of LLVM's main branch, written like `llvmorg-24.0.0git`. llvm-project has no git
    /// tag of that name, so the name refers to whichever commit the user last recorded with the
    /// `vendor` command.
    Snapshot,
    /// A release candidate such as `llvmorg-21.1.0-rc2`, or a final release such as
    /// `llvmorg-21.1.0`.
    Release { minor: u16, patch: u16, candidate: u16 },
}

/// The release candidate number that is stored for a final release. It is the largest possible
/// number, so that `21.1.0` sorts after `21.1.0-rc2`.
const FINAL: u16 = u16::MAX;

/// The first major version in which N.0.0 means LLVM's main branch and not a release. Since LLVM
/// 18, the first release of each major version is numbered N.1.0.
const FIRST_MAJOR_WITH_SNAPSHOT_NUMBER: u16 = 18;

impl Tag {
    /// Converts a version number that a tool prints or a checkout's CMake files state, such as
    /// `21.1.0`, to a tag. From LLVM 18 on, a number such as `24.0.0` is treated as a snapshot of
    /// the main branch even without the suffix `git`, because distributions remove that suffix.
    pub fn of_reported_version(number: &str) -> Option<Tag> {
        let tag = Tag::parse(number)?;
        let snapshot = Tag { stage: Stage::Snapshot, ..tag };
        let is_main = tag == snapshot.released() && tag.major >= FIRST_MAJOR_WITH_SNAPSHOT_NUMBER;
        Some(if is_main { snapshot } else { tag })
    }

    pub fn is_snapshot(self) -> bool {
        self.stage == Stage::Snapshot
    }

    /// Returns the tag without its pre-release suffix (`-rc2`, `-init` or `git`). For example,
    /// `21.1.0-rc2` becomes `21.1.0`, and `24.0.0git` becomes `24.0.0`.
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
            version.split('.').map(|part| part.parse::<u16>().ok()).collect::<Option<_>>()?;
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

/// A command-line argument that says which LLVM release to read. The help text calls it SOURCE.
#[derive(Clone, Debug)]
pub enum Source {
    /// A major version such as `21`. It selects the newest tag of that major version among the tags
    /// that `featgen.toml` lists.
    Major(u16),
    Tag(Tag),
    /// The path of a single TableGen (`.td`) file, or of a checkout of llvm-project or rust.
    Path(PathBuf),
}

/// Parses a command-line argument. An argument that looks like a version, such as `21`, is always
/// treated as a version, even if a directory of that name exists. To name the directory, the user
/// writes `./21`.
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
