//! Reads and compares the file of `audit --defaults`, which records the features that each Rust
//! target enables by default. It has one line for each target, such as `bpfel: alu32`, and `#`
//! starts a comment.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use crate::rustc::audit::{Finding, Kind, Line, Llvm, Rustc};
use crate::support::diagnostic::{Diagnostic, Result, Text};

/// Marks a target whose default features could not be determined. The reason follows it, as in
/// `TARGET: not compared: it has no default CPU`.
const NOT_COMPARED: &str = "not compared: ";

/// The features that a target enables by default, or the reason why they could not be determined.
pub(super) type Features = std::result::Result<BTreeSet<String>, String>;

/// The contents of the file of `audit --defaults`: a map from the name of each Rust target to the
/// features that it enables by default.
pub struct DefaultsFile(pub(super) BTreeMap<String, TargetLine>);

pub(super) struct TargetLine {
    pub features: Features,
    /// The position at which to report a difference: the target's line in the stored file, or its
    /// specification if the features were just computed.
    pub line: Line,
}

/// Replaces each character of a target or feature name that would break the file's syntax,
/// `TARGET: FEATURE FEATURE # COMMENT`, with `_`.
pub(super) fn word(name: &str) -> String {
    let name = name.replace(|c: char| c == ':' || c.is_whitespace() || c.is_control(), "_");
    match name.strip_prefix('#') {
        Some(rest) => format!("_{rest}"),
        None => name,
    }
}

/// Splits a line of the file before its comment. The second part is empty if it has none, and
/// otherwise starts with the spaces before the `#`. A `#` inside the target's name is no comment.
pub(super) fn split_comment(line: &str) -> (&str, &str) {
    let is_all_comment = line.trim_start().starts_with('#');
    let from = if is_all_comment { 0 } else { line.find(':').unwrap_or(0) };
    match line[from..].find('#') {
        Some(at) => line.split_at(line[..from + at].trim_end().len()),
        None => (line, ""),
    }
}

/// Formats the line of `target`, without a comment or a line end.
pub(super) fn line_text(target: &str, features: &Features) -> String {
    let rest = match features {
        Ok(features) => features.iter().join(" "),
        Err(why) => format!("{NOT_COMPARED}{why}"),
    };
    format!("{target}: {rest}").trim_end().to_owned()
}

impl DefaultsFile {
    /// Computes the default features of every target specification in `rustc`, as they would be if
    /// rustc used the LLVM release `llvm`.
    pub fn of(rustc: &Rustc<'_>, llvm: &Llvm) -> Result<DefaultsFile> {
        let mut lines = BTreeMap::new();
        for spec in rustc.specs {
            let features = match rustc.defaults(spec, llvm) {
                Ok(all) => Ok(all
                    .iter()
                    .flat_map(|all| all.features.keys())
                    .map(|name| word(name).replace('#', "_"))
                    .collect()),
                Err(why) => Err(why.split_whitespace().join(" ").replace('#', "_")),
            };
            let line = TargetLine { features, line: spec.line.clone() };
            if lines.insert(word(&spec.name), line).is_some() {
                let message = format!("two specs are called {:?}", spec.name);
                return Err(Diagnostic::error(message).help("`--defaults` has one line for each"));
            }
        }
        Ok(DefaultsFile(lines))
    }

    pub fn parse(text: &Arc<Text>) -> Result<DefaultsFile> {
        let folder = Path::new(&text.name).parent().unwrap_or(Path::new(""));
        let mut lines = BTreeMap::new();
        let mut offset = 0;
        for written in text.content.split_inclusive('\n') {
            let place = text.place(offset);
            offset += written.len();
            let (written, _comment) = split_comment(written);
            if written.trim().is_empty() {
                continue;
            }
            let parts = written.split_once(':').map(|(target, rest)| (target.trim(), rest.trim()));
            let Some((target, rest)) = parts.filter(|(target, _)| word(target) == *target) else {
                let error = place.error("expected a target, a colon, and its default features");
                return Err(
                    error.help("if this is the file of `--defaults`, start other text with `#`")
                );
            };
            let features = match rest.strip_prefix(NOT_COMPARED) {
                Some(why) => Err(why.to_owned()),
                None => Ok(rest.split_whitespace().map(str::to_owned).collect()),
            };
            let line = TargetLine { features, line: Line::of(&place, folder) };
            if lines.insert(target.to_owned(), line).is_some() {
                return Err(place.error(format!("a second line for {target}")));
            }
        }
        Ok(DefaultsFile(lines))
    }

    /// Lists the targets whose default features could not be determined, each as its name followed
    /// by the reason.
    pub fn not_compared(&self) -> Vec<String> {
        let unknown = |(target, entry): (&String, &TargetLine)| {
            Some(format!("`{target}`: {}", entry.features.as_ref().err()?))
        };
        self.0.iter().filter_map(unknown).collect()
    }

    /// Describes the targets that are recorded in `self` but have no specification in `now`.
    /// Returns `None` if there are none.
    pub fn without_spec(&self, now: &DefaultsFile) -> Option<String> {
        let mut targets = self.0.keys().filter(|target| !now.0.contains_key(*target));
        let first = targets.next()?;
        Some(match targets.count() {
            0 => format!("`{first}`: no `--spec` has this name"),
            others => format!("`{first}` and {others} more: no `--spec` has these names"),
        })
    }

    /// Compares the recorded default features in `self` with the freshly computed ones in `now`,
    /// and returns a finding for each difference. `llvm` is the release with which `now` was
    /// computed. A target that `now` lacks is a difference only if `now` has all of rustc's targets.
    pub fn findings(&self, now: &DefaultsFile, has_all_targets: bool, llvm: &Llvm) -> Vec<Finding> {
        let mut findings = Vec::new();
        for target in self.0.keys().merge(now.0.keys()).dedup() {
            let old = self.0.get(target);
            let new = now.0.get(target);
            let Some(line) = old.or(new).map(|entry| &entry.line) else { continue };
            let finding = |message: String| {
                Finding::new(Kind::DefaultChanged, message, line.clone()).in_spec(target)
            };
            match (old.map(|old| &old.features), new.map(|new| &new.features)) {
                (Some(Ok(old)), Some(Ok(new))) => {
                    for feature in old.symmetric_difference(new) {
                        let state = if new.contains(feature) { "now" } else { "no longer" };
                        let message = format!("`{feature}` is {state} on by default");
                        findings.push(finding(message).about(feature));
                    }
                }
                (Some(Err(_)), Some(Err(_))) => {}
                (None, _) => findings.push(finding("the file lacks this target".to_owned())),
                (_, None) if !has_all_targets => {}
                (_, None) => findings.push(finding("no spec has this name".to_owned())),
                (_, Some(Ok(_))) => findings.push(finding("its defaults are now known".to_owned())),
                (_, Some(Err(why))) => {
                    findings.push(finding(format!("its defaults are no longer known: {why}")));
                }
            }
        }
        findings.into_iter().map(|finding| finding.against(llvm.tag)).collect()
    }
}
