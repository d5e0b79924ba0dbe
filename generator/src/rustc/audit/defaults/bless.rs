//! Updates the file of default features for `audit --bless`. Only the lines of targets that changed
//! are rewritten, so the user's comments and layout are kept.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use super::file::{DefaultsFile, Features, line_text, split_comment, word};
use crate::rustc::audit::{Llvm, Rustc};
use crate::support::diagnostic::{Result, Text};

/// The name of every feature in rustc's tables and in the back ends of one LLVM. The file has no
/// header, so these names are what tells this program's text from text that a person wrote.
struct FeatureNames(HashSet<String>);

impl FeatureNames {
    fn of(rustc: &Rustc<'_>, llvm: &Llvm) -> FeatureNames {
        let rows = rustc.tables.readable.iter().flat_map(|table| &table.rows);
        let in_llvm = llvm.targets.values().flat_map(|target| target.features.keys());
        FeatureNames(rows.map(|row| &row.name).chain(in_llvm).map(|name| word(name)).collect())
    }

    /// Whether replacing `old` with `new` on a target's line might delete a person's words. That is
    /// so for a word that is no feature, and for the free text after `not compared:`. `new` is
    /// `None` if the line is to be removed.
    fn may_lose_words(&self, old: &Features, new: Option<&Features>) -> bool {
        let Ok(old) = old else { return true };
        let stays = |name: &String| matches!(new, Some(Ok(new)) if new.contains(name));
        old.iter().any(|name| !stays(name) && !self.0.contains(name))
    }
}

impl DefaultsFile {
    /// Returns the new text of the stored file `text`, in which each target of `self` has its
    /// current features. The line of any other target is removed if `self` has all of rustc's
    /// targets, and otherwise stays. A file that is not a file of default features is an error.
    pub fn blessed(
        &self,
        text: &Arc<Text>,
        has_all_targets: bool,
        rustc: &Rustc<'_>,
        llvm: &Llvm,
    ) -> Result<String> {
        let stored = DefaultsFile::parse(text)?;
        let names = FeatureNames::of(rustc, llvm);
        if !stored.0.is_empty() && !stored.lists_features(self, &names) {
            let error = text.place(0).error("this does not list targets and their features");
            return Err(error.help("it was left as it is; name another file with `--defaults`"));
        }
        let by_line: HashMap<usize, &String> =
            stored.0.iter().map(|(target, entry)| (entry.line.line, target)).collect();
        // Whole lines are sorted, including the colon after the name, so that the order is the one
        // that `LC_ALL=C sort` gives.
        let added = self.0.iter().filter(|(target, _)| !stored.0.contains_key(*target));
        let added = added.map(|(target, entry)| line_text(target, &entry.features));
        let mut added = added.sorted().peekable();

        let mut lines: Vec<String> = Vec::new();
        // The comment lines directly above the next target, which must stay with it. Those that
        // open the file are taken to be its heading instead.
        let mut above: Vec<String> = Vec::new();
        let mut is_heading = true;
        for (number, written) in (1..).zip(text.content.lines()) {
            let Some(&target) = by_line.get(&number) else {
                above.push(written.to_owned());
                if is_heading || written.trim().is_empty() {
                    lines.append(&mut above);
                }
                is_heading &= !written.trim().is_empty();
                continue;
            };
            is_heading = false;
            let key = format!("{target}:");
            lines.extend(added.peeking_take_while(|line| *line < key));
            let (entry, comment) = split_comment(written);
            let has_comment = !above.is_empty() || !comment.is_empty();
            lines.append(&mut above);

            let old = &stored.0[target].features;
            match self.0.get(target).map(|entry| &entry.features) {
                Some(new) if new != old => {
                    if names.may_lose_words(old, Some(new)) {
                        lines.push(format!("# Before: {entry}"));
                    }
                    lines.push(line_text(target, new) + comment);
                }
                None if has_all_targets => {
                    if has_comment || names.may_lose_words(old, None) {
                        lines.push(format!("# This target is gone: {written}"));
                    }
                }
                _ => lines.push(written.to_owned()),
            }
        }
        lines.extend(added);
        lines.append(&mut above);
        let line_end = if text.content.contains("\r\n") { "\r\n" } else { "\n" };
        Ok(lines.into_iter().map(|line| line + line_end).collect())
    }

    /// Whether most lines of this stored file look like a target with its features. Other files
    /// have `word: text` lines too, such as a CI workflow in YAML. `now` has the targets of this run.
    fn lists_features(&self, now: &DefaultsFile, names: &FeatureNames) -> bool {
        let mut fitting = 0;
        let mut foreign = 0;
        for (target, entry) in &self.0 {
            match &entry.features {
                Err(_) => fitting += 1,
                // Many targets have no feature. Such a line counts only if its name is that of a
                // known target, or has the form of a triple.
                Ok(words) if words.is_empty() => {
                    if now.0.contains_key(target) || target.matches('-').count() >= 2 {
                        fitting += 1;
                    }
                }
                Ok(words) => {
                    let features = words.iter().filter(|word| names.0.contains(*word)).count();
                    if 2 * features >= words.len() {
                        fitting += 1;
                    } else {
                        foreign += 1;
                    }
                }
            }
        }
        fitting > foreign
    }
}
