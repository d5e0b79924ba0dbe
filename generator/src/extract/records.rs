//! TableGen records to a `Listing`: LLVM's own classes, and those that only an extract has.

use std::collections::HashMap;
use std::sync::Arc;

use super::{AliasRow, FeatureRow, Listing, ProcessorRow};
use crate::diagnostic::{Diagnostic, Result, Text, list};
use crate::source::Sums;
use crate::tablegen::{self, Includes, Reading, Wanted};

const fn pair(class: &'static str, fields: &'static [&'static [&'static str]]) -> Wanted {
    Wanted { class, texts: fields, links: None }
}

const WANTED: &[Wanted] = &[
    Wanted {
        class: "SubtargetFeature",
        // `Attribute` up to LLVM 16.
        texts: &[&["Name"], &["FieldName", "Attribute"], &["Value"], &["Desc"]],
        links: Some(("Implies", "Name")),
    },
    Wanted { class: "Processor", texts: &[&["Name"]], links: Some(("Features", "Name")) },
    pair("ProcessorAlias", &[&["Name"], &["Alias"]]),
    pair("FeatgenMinimumPtx", &[&["Arch"], &["Ptx"]]),
    pair("FeatgenClangPtx", &[&["Cuda"], &["Ptx"]]),
    pair("FeatgenFile", &[&["Path"], &["Sha256"]]),
    pair("FeatgenRelease", &[&["Tag"], &["Origin"]]),
];

/// Which skipped statements the note lists. Without Target.td, every instruction is one.
#[derive(Clone, Copy, PartialEq)]
pub enum Skips {
    All,
    /// Those of the top file, and of each include that has only a few.
    Most,
}

const FEW_SKIPS: usize = 10;

pub fn read_records(
    root: Arc<Text>,
    includes: Includes<'_>,
    skips: Skips,
    notes: &mut Vec<Diagnostic>,
) -> Result<Listing> {
    let reading = tablegen::read(Arc::clone(&root), includes, WANTED)?;
    if !reading.unread_includes.is_empty() {
        notes.push(unread_note(&reading, &root, skips));
    }
    let mut listing = Listing::default();
    for record in reading.records {
        let mut texts = record.texts.into_iter();
        let [name, second, value, description] =
            std::array::from_fn(|_| texts.next().unwrap_or_default());
        let (at, place) = (&record.place, Some(record.place.clone()));
        match record.class {
            "SubtargetFeature" => {
                listing.features.push(FeatureRow {
                    name,
                    field: second,
                    value,
                    description,
                    implies: record.links,
                    place,
                });
            }
            "Processor" => {
                listing.processors.push(ProcessorRow { name, features: record.links, place })
            }
            "ProcessorAlias" => listing.aliases.push(AliasRow { name, alias_of: second, place }),
            "FeatgenMinimumPtx" => {
                _ = listing.minimums.insert(at.parse(&name)?, at.parse(&second)?)
            }
            "FeatgenClangPtx" if name == "older" => listing.clang.older = Some(at.parse(&second)?),
            "FeatgenClangPtx" => {
                _ = listing.clang.rows.insert(at.parse(&name)?, at.parse(&second)?)
            }
            "FeatgenFile" if Sums::is_hash(&second) => _ = listing.sums.0.insert(name, second),
            "FeatgenFile" => return Err(at.error("expected a SHA-256 hash")),
            _ => (listing.tag, listing.measured) = (Some(at.parse(&name)?), second == "llc"),
        }
    }
    Ok(listing)
}

fn unread_note(reading: &Reading, root: &Arc<Text>, skips: Skips) -> Diagnostic {
    let mut note =
        format!("includes of {} that were not read: {}", root.name, list(&reading.unread_includes));
    let mut counts: HashMap<&str, usize> = HashMap::new();
    reading
        .skipped
        .iter()
        .for_each(|skipped| *counts.entry(&skipped.place.text.name).or_default() += 1);
    let (listed, others): (Vec<_>, Vec<_>) = reading.skipped.iter().partition(|skipped| {
        let file = &skipped.place.text;
        skips == Skips::All || Arc::ptr_eq(file, root) || counts[file.name.as_str()] <= FEW_SKIPS
    });
    for skipped in listed {
        note += &format!("\nskipped {}: `{}` is unknown", skipped.place, skipped.unknown);
    }
    if !others.is_empty() {
        note += &format!(
            "\nskipped {} more such statements in included files; `dump` lists them",
            others.len()
        );
    }
    Diagnostic::note(note)
}
