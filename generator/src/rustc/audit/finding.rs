//! What an audit reports. The fields are the keys of its JSON.

use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::llvm::source::Tag;
use crate::rustc::arm_edits::NewArm;
use crate::support::diagnostic::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// rustc would pass LLVM a name that it lacks.
    Missing,
    /// Something could not be read, so it was not checked.
    NotUnderstood,
    /// rustc hides a feature from an LLVM that has it.
    NeedlessGate,
    /// In LLVM `feature` turns on `other`, and in rustc it does not.
    Implied,
    /// In rustc `feature` implies `other`, and a processor of LLVM's has only the first.
    Contradicted,
    /// A row implies itself; or a row or a list names a feature that the table lacks.
    Malformed,
    /// A target's default features are not those in the file of `--defaults`.
    DefaultChanged,
}

impl Kind {
    /// Whether the finding is exit code 1 without `--deny`. The others are for a maintainer to judge.
    pub fn fails_the_audit(self) -> bool {
        matches!(self, Kind::Missing | Kind::NotUnderstood | Kind::DefaultChanged)
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Finding {
    pub kind: Kind,
    pub table: Option<String>,
    /// `feature` and `other` are rustc's names.
    pub feature: Option<String>,
    pub other: Option<String>,
    /// The major version, and the tag. `None` if the finding is about rustc alone.
    pub llvm: Option<u16>,
    pub release: Option<String>,
    /// The name that LLVM lacks, and what LLVM may call it instead.
    pub llvm_name: Option<String>,
    pub likely_name: Option<String>,
    pub message: String,
    pub in_rustc: Line,
    pub in_llvm: Option<Line>,
    /// The target whose spec the finding is about.
    pub spec: Option<String>,
    /// The processor that contradicts rustc.
    pub processor: Option<String>,
    /// The arm of `to_llvm_features` that mends a missing name, if nothing in it is a guess.
    pub arm: Option<NewArm>,
}

impl Finding {
    pub fn new(kind: Kind, message: String, in_rustc: Line) -> Finding {
        Finding {
            kind,
            table: None,
            feature: None,
            other: None,
            llvm: None,
            release: None,
            llvm_name: None,
            likely_name: None,
            message,
            in_rustc,
            in_llvm: None,
            spec: None,
            processor: None,
            arm: None,
        }
    }

    pub fn in_table(self, table: &str) -> Finding {
        Finding { table: Some(table.to_owned()), ..self }
    }

    pub fn in_spec(self, spec: &str) -> Finding {
        Finding { spec: Some(spec.to_owned()), ..self }
    }

    pub fn about(self, feature: &str) -> Finding {
        Finding { feature: Some(feature.to_owned()), ..self }
    }

    pub fn and(self, other: &str) -> Finding {
        Finding { other: Some(other.to_owned()), ..self }
    }

    pub fn passing(self, llvm_name: &str) -> Finding {
        Finding { llvm_name: Some(llvm_name.to_owned()), ..self }
    }

    pub fn against(self, llvm: Tag) -> Finding {
        Finding { llvm: Some(llvm.major), release: Some(llvm.to_string()), ..self }
    }
}

/// A line of a checkout. Its path is from that checkout's root, so a report holds no local path.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Line {
    pub file: String,
    pub line: usize,
}

impl Line {
    pub fn of(place: &Place, root: &Path) -> Line {
        let path = Path::new(&place.text.name);
        let file = match path.strip_prefix(root) {
            Ok(inside) => inside.iter().map(|part| part.display()).join("/"),
            Err(_) => place.text.name.clone(),
        };
        Line { file, line: place.line() }
    }
}
