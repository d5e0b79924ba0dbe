//! The file of `audit --defaults`: one sorted line for each target, such as `bpfel: alu32`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use crate::rustc::audit::{Finding, Kind, Line, Llvm, Rustc};
use crate::support::diagnostic::{Diagnostic, Result, Text};

/// What stands in the place of the features, before the reason, where they are unknown.
const NOT_COMPARED: &str = "not compared: ";

/// Each target's line, by the target's name.
pub struct DefaultsFile(BTreeMap<String, TargetLine>);

struct TargetLine {
    /// The default features, or why they are unknown.
    features: std::result::Result<BTreeSet<String>, String>,
    /// The line of the file, or of the target's spec.
    line: Line,
}

/// `name` as one word of the file, whatever it holds.
fn word(name: &str) -> String {
    name.replace(|c: char| c == ':' || c.is_whitespace() || c.is_control(), "_")
}

impl DefaultsFile {
    /// The defaults that the specs of `rustc` have with `llvm`.
    pub fn of(rustc: &Rustc<'_>, llvm: &Llvm) -> Result<DefaultsFile> {
        let mut lines = BTreeMap::new();
        for spec in rustc.specs {
            let features = match rustc.defaults(spec, llvm) {
                Ok(all) => Ok(all
                    .iter()
                    .flat_map(|all| all.features.keys())
                    .map(|name| word(name))
                    .collect()),
                Err(why) => Err(why.split_whitespace().join(" ")),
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
            if written.trim().is_empty() {
                continue;
            }
            let parts = written.split_once(':').map(|(target, rest)| (target.trim(), rest.trim()));
            let Some((target, rest)) = parts.filter(|(target, _)| word(target) == *target) else {
                let error = place.error("expected a target, a colon, and its default features");
                return Err(error.help("`--bless` writes this file anew once it is deleted"));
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

    /// Each target whose defaults are unknown, with the reason.
    pub fn not_compared(&self) -> Vec<String> {
        let unknown = |(target, own): (&String, &TargetLine)| {
            Some(format!("`{target}`: {}", own.features.as_ref().err()?))
        };
        self.0.iter().filter_map(unknown).collect()
    }

    /// A finding for each difference between this stored file and the defaults `now`.
    pub fn findings(&self, now: &DefaultsFile, llvm: &Llvm) -> Vec<Finding> {
        let mut findings = Vec::new();
        for target in self.0.keys().merge(now.0.keys()).dedup() {
            let [old, new] = [self, now].map(|file| file.0.get(target));
            let Some(line) = old.or(new).map(|own| &own.line) else { continue };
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

impl fmt::Display for DefaultsFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // By the whole line, as `sort` does: the colon counts.
        let line = |(target, own): (&String, &TargetLine)| match &own.features {
            Ok(features) => format!("{target}: {}", features.iter().join(" ")),
            Err(why) => format!("{target}: {NOT_COMPARED}{why}"),
        };
        self.0.iter().map(line).sorted().try_for_each(|line| writeln!(f, "{}", line.trim_end()))
    }
}
