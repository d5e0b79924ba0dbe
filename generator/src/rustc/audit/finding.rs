//! Defines a finding: one problem that `audit` reports. The field names are also the keys in the
//! output of `audit --json`.

use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::llvm::source::Tag;
use crate::rustc::arm_edits::NewArm;
use crate::support::diagnostic::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// rustc would pass a feature or CPU name that LLVM does not have.
    Missing,
    /// A part of rustc could not be parsed, or LLVM lacks a back end, so something was not checked.
    NotUnderstood,
    /// rustc's `to_llvm_features` withholds a feature from an LLVM version that does have it.
    NeedlessGate,
    /// In LLVM, the finding's `feature` implies its `other` feature, but rustc's table lacks that
    /// implication.
    Implied,
    /// In rustc, the finding's `feature` implies its `other` feature, but LLVM defines a CPU that
    /// has the first without the second.
    Contradicted,
    /// rustc is inconsistent with itself: a feature implies itself, or a feature that is not in the
    /// table is implied or listed.
    Malformed,
    /// The features that a Rust target enables by default differ from those recorded in the file of
    /// `--defaults`.
    DefaultChanged,
    /// The data layout in a target specification is not the one that LLVM has for that target.
    DataLayout,
    /// stdarch declares an intrinsic that LLVM lacks or has with other types, and does not upgrade.
    Intrinsic,
    /// rustc requires a name for a feature that LLVM still lists, but that none of its CPUs with
    /// that feature turns on.
    DeadName,
}

impl Kind {
    /// Whether a finding of this kind always makes `audit` exit with 1. The other kinds may be
    /// intentional, so they do that only with `--deny`.
    pub fn fails_the_audit(self) -> bool {
        self.is_lack_in_llvm() || matches!(self, Kind::NotUnderstood | Kind::DefaultChanged)
    }

    /// Whether a finding of this kind says that one version of LLVM does not have something that
    /// rustc relies on.
    pub fn is_lack_in_llvm(self) -> bool {
        matches!(self, Kind::Missing | Kind::DataLayout | Kind::Intrinsic | Kind::DeadName)
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Finding {
    pub kind: Kind,
    pub table: Option<String>,
    /// The feature that the finding is about, under its name in rustc.
    pub feature: Option<String>,
    /// For a finding about an implication, the implied feature, under its name in rustc.
    pub other: Option<String>,
    /// The major version of the LLVM that was checked. `None` if the finding is about rustc alone.
    pub llvm: Option<u16>,
    /// The tag of the LLVM that was checked, such as `llvmorg-21.1.0`.
    pub release: Option<String>,
    /// The name of the feature, CPU or intrinsic that rustc passes to LLVM.
    pub llvm_name: Option<String>,
    /// The name that LLVM probably uses in place of `llvm_name`, for example after a rename.
    pub likely_name: Option<String>,
    pub message: String,
    pub in_rustc: Line,
    pub in_llvm: Option<Line>,
    /// The name of the Rust target, if the finding is about a target specification.
    pub spec: Option<String>,
    /// For a `Contradicted` finding, the LLVM CPU that has `feature` without `other`. For a
    /// `DeadName`, one that has `feature` without `llvm_name`.
    pub processor: Option<String>,
    /// A match arm for rustc's `to_llvm_features` that would fix a `Missing` finding. `None` if the
    /// right arm is not certain.
    pub arm: Option<NewArm>,
    /// A sentence that describes this finding and the others like it. Findings that share it are
    /// shown as one row of the Markdown report.
    #[serde(skip)]
    pub group: Option<String>,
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
            group: None,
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

/// A file and line in the rust or LLVM source tree. The path is relative to the root of that tree,
/// so that a report does not depend on the user's directories.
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
