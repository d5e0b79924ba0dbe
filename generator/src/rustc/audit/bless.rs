//! Brings an accept file up to date. It edits the text in place, so all that a person wrote stays.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::accepted::KnownFinding;
use super::coverage::Coverage;
use super::identity::Identity;
use super::{Accepted, Kind};
use crate::rustc::edits::spliced;
use crate::support::diagnostic::{Context, Result, list};

const HEADER: &str = "\
# Findings of `nvptx-featgen audit` that are known. Give an entry a `reason = \"...\"`.
# `--bless` adds and removes entries, and keeps the rest as they are written.
";

const ENTRY_START: &str = "[[accepted]]";

/// The findings that no entry accepts, each with the major versions of LLVM that have it.
type Unaccepted = BTreeMap<Identity, BTreeSet<u16>>;

impl Accepted {
    /// The text of a file that accepts every finding of this run.
    pub fn blessed(&self, run: &Coverage<'_>) -> Result<String> {
        let content = &self.text.content;
        let mut unaccepted = Unaccepted::new();
        for finding in run.findings.iter().filter(|finding| !self.has(finding)) {
            unaccepted.entry(finding.identity()).or_default().extend(finding.llvm);
        }

        let mut edits: Vec<(Range<usize>, String)> = Vec::new();
        for entry in &self.entries {
            if !content[entry.range.start..].starts_with("[[") {
                let message = format!("`--bless` needs each entry to start with `{ENTRY_START}`");
                return Err(self.text.place(entry.range.start).error(message));
            }
            edits.extend(self.renewal(entry, run, &mut unaccepted));
        }
        let mut at_end = String::new();
        for (identity, majors) in unaccepted {
            let new = new_entry(&identity, &majors)?;
            match self.entries.iter().find(|entry| entry.identity > identity) {
                Some(next) => {
                    let start = self.start_with_comments(next);
                    edits.push((start..start, format!("{new}\n")));
                }
                None => at_end += &format!("\n{new}"),
            }
        }

        let edited = if content.is_empty() { HEADER.to_owned() } else { spliced(content, edits) };
        let text = format!("{}\n{at_end}", edited.trim_end()).trim_start().replace("\r\n", "\n");
        Ok(if content.contains("\r\n") { text.replace('\n', "\r\n") } else { text })
    }

    /// The edit that `entry` needs, if any. It takes over the new major versions of its finding.
    fn renewal(
        &self,
        entry: &KnownFinding,
        run: &Coverage<'_>,
        unaccepted: &mut Unaccepted,
    ) -> Option<(Range<usize>, String)> {
        if entry.is_gone(run) {
            return Some(self.removal(entry));
        }
        let written = entry.majors.as_ref()?;
        let mut majors = entry.majors_left(run)?;
        majors.extend(unaccepted.remove(&entry.identity).unwrap_or_default());
        if majors == *written.get_ref() {
            return None;
        }
        let lines = self.text.content[written.span()].lines();
        let comments = lines.filter_map(|line| Some(format!("\n{}", &line[line.find('#')?..])));
        Some((written.span(), format!("[{}]{}", list(majors), comments.collect::<String>())))
    }

    /// Removes the keys that `--bless` wrote. The reason and the comments stay, as comments.
    fn removal(&self, entry: &KnownFinding) -> (Range<usize>, String) {
        let content = &self.text.content;
        let start = content[..entry.range.start].trim_end_matches([' ', '\t']).len();
        let rest = content[entry.range.end..].split_inclusive('\n').next().unwrap_or_default();
        let end = entry.range.end + rest.len();

        let mut kept = String::new();
        let mut offset = start;
        for line in content[start..end].split_inclusive('\n') {
            let overlaps = |own: &Range<usize>| own.start < offset + line.len() && offset < own.end;
            if line.trim_start().starts_with('#') {
                kept += line;
            } else if line.contains('#') || entry.reason.as_ref().is_some_and(overlaps) {
                kept += &format!("# {line}");
            }
            offset += line.len();
        }
        let after = content[end..].lines().next().unwrap_or_default().trim_start();
        if kept.is_empty() && self.start_with_comments(entry) == start && !after.starts_with('#') {
            let blank_line = content[end..].split_inclusive('\n').next();
            let blank_line = blank_line.filter(|line| line.trim().is_empty());
            return (start..end + blank_line.map_or(0, str::len), kept);
        }
        (start..end, format!("# This finding is gone: {}\n{kept}", entry.identity))
    }

    /// Where `entry` starts, with the comment lines directly above it.
    fn start_with_comments(&self, entry: &KnownFinding) -> usize {
        let before = self.text.content[..entry.range.start].trim_end_matches([' ', '\t']);
        let lines = before.split_inclusive('\n').rev();
        let comments = lines.take_while(|line| line.trim_start().starts_with('#'));
        before.len() - comments.map(str::len).sum::<usize>()
    }
}

/// Only a missing name is tied to its LLVMs: that 21 lacks a name must not hide that 23 dropped it.
fn new_entry(identity: &Identity, majors: &BTreeSet<u16>) -> Result<String> {
    let mut keys = toml::to_string(identity).context("cannot write an entry")?;
    if identity.kind == Kind::Missing {
        keys += &format!("llvm = [{}]\n", list(majors));
    }
    Ok(format!("{ENTRY_START}\n{keys}"))
}
