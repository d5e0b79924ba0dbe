//! Reads the accept file of `audit --accept`, which lists the findings that the user has reviewed,
//! and works out which of its entries still apply.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;
use toml::Spanned;

use super::coverage::Coverage;
use super::identity::Identity;
use super::{Finding, Kind};
use crate::support::diagnostic::{Diagnostic, Result, Text, list};
use crate::support::toml_file::from_toml;

/// A parsed accept file: the audit findings that the user has reviewed and wants left out.
pub struct Accepted {
    pub(super) text: Arc<Text>,
    /// The `[[accepted]]` entries, in the order of the file.
    pub(super) entries: Vec<KnownFinding>,
    /// The positions in `entries` of the entries with each identity.
    by_identity: HashMap<Identity, Vec<usize>>,
}

/// One `[[accepted]]` entry of the accept file.
pub(super) struct KnownFinding {
    pub identity: Identity,
    /// The major versions of LLVM for which the finding is accepted. `None` means every version.
    pub majors: Option<BTreeSet<u16>>,
    /// The byte offset in the file at which the entry starts.
    pub offset: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    accepted: Vec<Spanned<Keys>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    kind: Kind,
    table: Option<String>,
    spec: Option<String>,
    feature: Option<String>,
    other: Option<String>,
    llvm_name: Option<String>,
    message: Option<String>,
    llvm: Option<BTreeSet<u16>>,
    /// Why the user accepts the finding. The text is only for people who read the file.
    #[serde(rename = "reason")]
    _reason: Option<String>,
}

impl KnownFinding {
    fn of(entry: Spanned<Keys>) -> KnownFinding {
        let offset = entry.span().start;
        let Keys { kind, table, spec, feature, other, llvm_name, message, llvm, .. } =
            entry.into_inner();
        let identity = Identity { kind, table, spec, feature, other, llvm_name, message };
        KnownFinding { identity: identity.normalized(), majors: llvm, offset }
    }

    /// Whether this entry applies to a finding that was reported for the LLVM version `major`.
    /// `None` stands for a finding about rustc alone.
    fn holds_for(&self, major: Option<u16>) -> bool {
        match (&self.majors, major) {
            (Some(majors), Some(major)) => majors.contains(&major),
            _ => true,
        }
    }

    /// The LLVM major versions that this entry lists, without those that the audit `run` checked
    /// and did not report the finding for. Returns `None` if the entry has no list of versions.
    pub fn majors_left(&self, run: &Coverage<'_>) -> Option<BTreeSet<u16>> {
        let mut majors = self.majors.clone()?;
        majors.retain(|major| {
            !run.includes_major(&self.identity, *major)
                || run.found(&self.identity).iter().any(|finding| finding.llvm == Some(*major))
        });
        Some(majors)
    }

    /// Whether the entry is obsolete: the audit `run` checked everything that the entry applies to,
    /// and did not report its finding.
    pub fn is_gone(&self, run: &Coverage<'_>) -> bool {
        let is_all_checked = match self.majors_left(run) {
            Some(left) => left.is_empty(),
            None => run.includes(&self.identity),
        };
        is_all_checked && run.found(&self.identity).is_empty()
    }
}

impl Accepted {
    pub fn parse(text: Arc<Text>) -> Result<Accepted> {
        let file: File = from_toml(&text)?;
        let entries = file.accepted.into_iter().map(KnownFinding::of).collect_vec();
        let by_identity = (0..entries.len()).into_group_map_by(|at| entries[*at].identity.clone());
        Ok(Accepted { text, entries, by_identity })
    }

    pub fn has(&self, finding: &Finding) -> bool {
        let mut positions = self.by_identity.get(&finding.identity()).into_iter().flatten();
        positions.any(|at| self.entries[*at].holds_for(finding.llvm))
    }

    /// Returns a warning for each entry whose finding no longer occurs, and a note for each entry
    /// whose finding occurs with an LLVM version that the entry does not list.
    pub fn notes(&self, run: &Coverage<'_>) -> Vec<Diagnostic> {
        let mut notes = Vec::new();
        for entry in &self.entries {
            let place = self.text.place(entry.offset);
            if entry.is_gone(run) {
                let warning = Diagnostic::warning("this accepted finding is gone");
                notes.push(warning.at(&place).help("`--bless` removes it"));
            }
            let outside = run.found(&entry.identity).iter().filter(|finding| !self.has(finding));
            let majors: BTreeSet<u16> = outside.filter_map(|finding| finding.llvm).collect();
            if !majors.is_empty() {
                let message = format!("this entry does not hold for LLVM {}", list(majors));
                let help = "if its reason holds there too, `--bless` adds that version to `llvm`";
                notes.push(Diagnostic::note(message).at(&place).help(help));
            }
        }
        notes
    }
}
