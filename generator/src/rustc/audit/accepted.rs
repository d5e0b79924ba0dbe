//! Reads the file of known findings, and tells which of its entries still hold.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::coverage::Coverage;
use super::identity::Identity;
use super::{Finding, Kind};
use crate::support::diagnostic::{Diagnostic, Result, Text, list};
use crate::support::toml_file::from_toml;

pub struct Accepted {
    pub(super) text: Arc<Text>,
    /// In the order of the file.
    pub(super) entries: Vec<KnownFinding>,
}

/// One `[[accepted]]`. Its ranges are bytes of the file.
pub(super) struct KnownFinding {
    pub identity: Identity,
    /// The major versions of LLVM that it holds for; `None` for all.
    pub majors: Option<Spanned<BTreeSet<u16>>>,
    pub reason: Option<Range<usize>>,
    /// From its header to the end of its last value.
    pub range: Range<usize>,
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
    kind: Spanned<Kind>,
    table: Option<Spanned<String>>,
    spec: Option<Spanned<String>>,
    feature: Option<Spanned<String>>,
    other: Option<Spanned<String>>,
    llvm_name: Option<Spanned<String>>,
    message: Option<Spanned<String>>,
    llvm: Option<Spanned<BTreeSet<u16>>>,
    reason: Option<Spanned<String>>,
}

impl KnownFinding {
    fn of(entry: Spanned<Keys>) -> KnownFinding {
        let start = entry.span().start;
        let keys = entry.into_inner();
        let mut end = keys.kind.span().end.max(keys.llvm.as_ref().map_or(0, |all| all.span().end));
        let reason = keys.reason.as_ref().map(Spanned::span);
        let mut text = |value: Option<Spanned<String>>| {
            end = end.max(value.as_ref()?.span().end);
            value.map(Spanned::into_inner)
        };
        text(keys.reason);
        let identity = Identity {
            kind: keys.kind.into_inner(),
            table: text(keys.table),
            spec: text(keys.spec),
            feature: text(keys.feature),
            other: text(keys.other),
            llvm_name: text(keys.llvm_name),
            message: text(keys.message),
        };
        KnownFinding {
            identity: identity.normalized(),
            majors: keys.llvm,
            reason,
            range: start..end,
        }
    }

    fn accepts(&self, identity: &Identity, major: Option<u16>) -> bool {
        let holds = match (&self.majors, major) {
            (Some(majors), Some(major)) => majors.get_ref().contains(&major),
            _ => true,
        };
        self.identity == *identity && holds
    }

    /// The findings of this run that are this one, against any LLVM.
    fn found<'c>(&self, run: &Coverage<'c>) -> impl Iterator<Item = &'c Finding> {
        let of_kind = run.findings.iter().filter(|finding| finding.kind == self.identity.kind);
        of_kind.filter(|finding| finding.identity() == self.identity)
    }

    /// The entry's major versions, less each in which this run shows the finding to be gone.
    pub fn majors_left(&self, run: &Coverage<'_>) -> Option<BTreeSet<u16>> {
        let mut majors = self.majors.as_ref()?.get_ref().clone();
        majors.retain(|major| {
            !run.includes_major(&self.identity, *major)
                || self.found(run).any(|finding| finding.llvm == Some(*major))
        });
        Some(majors)
    }

    /// Whether this run checked all that the entry holds for, and did not make the finding.
    pub fn is_gone(&self, run: &Coverage<'_>) -> bool {
        let is_all_checked = match self.majors_left(run) {
            Some(left) => left.is_empty(),
            None => run.includes(&self.identity),
        };
        is_all_checked && self.found(run).next().is_none()
    }
}

impl Accepted {
    pub fn parse(text: Arc<Text>) -> Result<Accepted> {
        let file: File = from_toml(&text)?;
        Ok(Accepted { entries: file.accepted.into_iter().map(KnownFinding::of).collect(), text })
    }

    pub fn has(&self, finding: &Finding) -> bool {
        let identity = finding.identity();
        self.entries.iter().any(|entry| entry.accepts(&identity, finding.llvm))
    }

    /// A warning for each entry that is gone, and a note for each that a new LLVM has outrun.
    pub fn notes(&self, run: &Coverage<'_>) -> Vec<Diagnostic> {
        let mut notes = Vec::new();
        for entry in &self.entries {
            let place = self.text.place(entry.range.start);
            if entry.is_gone(run) {
                let warning = Diagnostic::warning("this accepted finding is gone");
                notes.push(warning.at(&place).help("`--bless` removes it"));
            }
            let outside = entry.found(run).filter(|finding| !self.has(finding));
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
