//! Updates the accept file for `audit --bless`. That file lists the findings that the user has
//! reviewed. It is edited with toml_edit, so the user's reasons, comments and layout are kept.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use toml_edit::{Array, ArrayOfTables, Decor, DocumentMut, Item, RawString, Table, Value};

use super::Accepted;
use super::accepted::KnownFinding;
use super::coverage::Coverage;
use super::identity::Identity;
use crate::support::diagnostic::{Context, Result};

const HEADER: &str = "\
# Findings of `nvptx-featgen audit` that are known. Give an entry a `reason = \"...\"`.
# `--bless` adds and removes entries, and keeps the rest as they are written.
";

/// The findings that the accept file does not list yet, each with the major versions of LLVM for
/// which it was reported.
type Unaccepted = BTreeMap<Identity, BTreeSet<u16>>;

impl Accepted {
    /// Returns the new text of the accept file. It has an entry for every finding of the audit
    /// `run`, and none for a finding that `run` shows to be gone.
    pub fn blessed(&self, run: &Coverage<'_>) -> Result<String> {
        let mut unaccepted = Unaccepted::new();
        for finding in run.findings.iter().filter(|finding| !self.has(finding)) {
            unaccepted.entry(finding.identity()).or_default().extend(finding.llvm);
        }
        let (mut tables, trailing) = self.editable()?;
        for (table, entry) in tables.iter_mut().zip(&self.entries) {
            if let Some(mut majors) = entry.majors_left(run)
                && !entry.is_gone(run)
            {
                majors.extend(unaccepted.remove(&entry.identity).unwrap_or_default());
                if entry.majors.as_ref() != Some(&majors) {
                    set_majors(table, &majors);
                }
            }
        }

        // `gaps[i]` holds the comments and blank lines above entry `i`. The last gap ends the file.
        let mut gaps: Vec<String> = tables.iter().map(|table| prefix(table.decor())).collect();
        gaps.push(trailing);
        let mut unaccepted = unaccepted.into_iter().peekable();
        let mut file = NewFile::default();
        for (index, (table, entry)) in tables.into_iter().zip(&self.entries).enumerate() {
            let gap = take(&mut gaps[index]);
            let (detached, attached) = split_attached_comments(&gap);
            file.gap += detached;
            while let Some((identity, majors)) =
                unaccepted.next_if(|(identity, _)| *identity < entry.identity)
            {
                file.push(new_entry(&identity, &majors)?);
                file.gap += "\n";
            }
            if entry.is_gone(run) {
                file.gap += &remains(entry, &table, attached, &mut gaps[index + 1]);
            } else {
                file.gap += attached;
                file.push(table);
            }
        }
        file.gap += &gaps[self.entries.len()];
        for (identity, majors) in unaccepted {
            file.gap = match file.gap.trim_end() {
                "" => "\n".to_owned(),
                comments => format!("{comments}\n\n"),
            };
            file.push(new_entry(&identity, &majors)?);
        }

        let text = file.finish();
        Ok(if self.text.content.contains("\r\n") { text.replace('\n', "\r\n") } else { text })
    }

    /// Parses the accept file for editing. Returns one table for each of `self.entries`, and the
    /// comments after the last table. All line ends are `\n`.
    fn editable(&self) -> Result<(Vec<Table>, String)> {
        if self.text.content.is_empty() {
            return Ok((Vec::new(), HEADER.to_owned()));
        }
        let content = self.text.content.replace("\r\n", "\n");
        let mut document: DocumentMut =
            content.parse().context(format_args!("cannot edit {}", self.text.name))?;
        let tables = match document.remove("accepted") {
            None => Vec::new(),
            Some(Item::ArrayOfTables(tables)) => tables.into_iter().collect(),
            Some(_) => {
                let place = self.text.place(self.entries.first().map_or(0, |entry| entry.offset));
                return Err(place.error("`--bless` needs each entry to start with `[[accepted]]`"));
            }
        };
        Ok((tables, document.trailing().as_str().unwrap_or_default().to_owned()))
    }
}

/// The updated accept file, while it is being built from top to bottom.
#[derive(Default)]
struct NewFile {
    tables: ArrayOfTables,
    /// The comments and blank lines that follow the last of `tables`.
    gap: String,
}

impl NewFile {
    fn push(&mut self, mut table: Table) {
        table.decor_mut().set_prefix(take(&mut self.gap));
        self.tables.push(table);
    }

    fn finish(self) -> String {
        let mut document = DocumentMut::new();
        document.insert("accepted", Item::ArrayOfTables(self.tables));
        document.set_trailing(self.gap);
        format!("{}\n", document.to_string().trim_end()).trim_start().to_owned()
    }
}

/// Builds the `[[accepted]]` table for a new finding. Only a finding that LLVM lacks something is
/// limited to the LLVM versions `majors`: accepting that LLVM 21 does not have a feature yet must
/// not hide that LLVM 23 removed it.
fn new_entry(identity: &Identity, majors: &BTreeSet<u16>) -> Result<Table> {
    let keys = toml::to_string(identity).context("cannot write an entry")?;
    let keys: DocumentMut = keys.parse().context("cannot write an entry")?;
    let mut table: Table = keys.iter().map(|(key, item)| (key, item.clone())).collect();
    if identity.kind.is_lack_in_llvm() {
        table.insert("llvm", array_of(majors).into());
    }
    Ok(table)
}

fn array_of(majors: &BTreeSet<u16>) -> Array {
    majors.iter().map(|major| i64::from(*major)).collect()
}

/// Replaces the `llvm` array of an entry, as in `llvm = [21, 22]`, with `majors`. Any comments
/// between the old array's brackets are moved to the lines after the new array.
fn set_majors(table: &mut Table, majors: &BTreeSet<u16>) {
    let Some(value) = table.get_mut("llvm").and_then(Item::as_value_mut) else { return };
    let mut after = String::new();
    for line in value.clone().decorated("", "").to_string().lines() {
        if let Some(start) = line.find('#') {
            after += &format!("\n{}", &line[start..]);
        }
    }
    after += &suffix(value.decor());
    *value = Value::from(array_of(majors)).decorated(prefix(value.decor()), after);
}

/// Returns the comment lines that take the place of an entry whose finding is gone. `above` holds
/// the comments directly above the entry, and `below` is the text between it and the next entry.
///
/// If the user wrote nothing in or next to the entry, it leaves no comment, and the blank line
/// after it is removed from `below`.
fn remains(entry: &KnownFinding, table: &Table, above: &str, below: &mut String) -> String {
    let above = above.trim_end_matches([' ', '\t']);
    let inside = commented_out(table);
    let next_line = below.split_inclusive('\n').next().unwrap_or_default();
    if !above.is_empty() || !inside.is_empty() || is_comment(next_line) {
        return format!("{above}# This finding is gone: {}\n{inside}", entry.identity);
    }
    if next_line.ends_with('\n') {
        below.drain(..next_line.len());
    }
    String::new()
}

/// Returns, as TOML comments, the lines of an `[[accepted]]` table that hold the user's words: its
/// `reason`, and every line with a comment.
fn commented_out(table: &Table) -> String {
    let mut kept = String::new();
    let mut keep = |text: String, is_reason: bool| {
        for line in text.lines() {
            if is_comment(line) {
                kept += &format!("{line}\n");
            } else if is_reason || line.contains('#') {
                kept += &format!("# {line}\n");
            }
        }
    };
    keep(format!("[[accepted]]{}", suffix(table.decor())), false);
    for (path, value) in table.get_values() {
        let key = path[0];
        let name = key.display_repr();
        keep(prefix(key.leaf_decor()), false);
        keep(format!("{name}{}={value}", suffix(key.leaf_decor())), key.get() == "reason");
    }
    kept
}

/// Splits the text above an entry in two. The second part holds the comment lines directly above
/// the entry, which must stay with it, and the entry's indentation.
fn split_attached_comments(gap: &str) -> (&str, &str) {
    let whole_lines = gap.trim_end_matches([' ', '\t']);
    let attached = whole_lines.split_inclusive('\n').rev().take_while(|line| is_comment(line));
    gap.split_at(whole_lines.len() - attached.map(str::len).sum::<usize>())
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

/// The whitespace and comments before a TOML key, value or table header.
fn prefix(decor: &Decor) -> String {
    decor.prefix().and_then(RawString::as_str).unwrap_or_default().to_owned()
}

/// The whitespace and the comment after a TOML key, value or table header.
fn suffix(decor: &Decor) -> String {
    decor.suffix().and_then(RawString::as_str).unwrap_or_default().to_owned()
}
