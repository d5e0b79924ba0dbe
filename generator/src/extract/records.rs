//! TableGen records to a `Listing`: LLVM's own classes, and those that only an extract has.

use std::sync::Arc;

use itertools::Itertools;

use super::{AliasRow, FeatureRow, Listing, ProcessorRow, TooOldPtx};
use crate::diagnostic::{Diagnostic, Result, Text, list};
use crate::runtime::{Arch, CudaVersion, PtxVersion};
use crate::source::{Compiler, Sums, Tag};
use crate::tablegen::{self, Evaluated, Gaps, Includes, Record, RecordsOf, StandIn, Wanted};

/// With this, a target's own folder is enough to read its features and processors.
const STAND_IN: StandIn =
    StandIn { path: "llvm/Target/Target.td", content: include_str!("stand_in.td") };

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
    let features = RecordsOf::new("SubtargetFeature", feature);
    let processors = RecordsOf::new("Processor", processor);
    let aliases = RecordsOf::new("ProcessorAlias", alias);
    let minimums = RecordsOf::new("FeatgenMinimumPtx", minimum);
    let too_old = RecordsOf::new("FeatgenTooOldPtx", too_old_ptx);
    let clang_choices = RecordsOf::new("FeatgenClangPtx", clang_choice);
    let files = RecordsOf::new("FeatgenFile", file);
    let releases = RecordsOf::new("FeatgenRelease", release);
    let wanted: &[&dyn Wanted] =
        &[&features, &processors, &aliases, &minimums, &too_old, &clang_choices, &files, &releases];

    let gaps = tablegen::read(Arc::clone(&root), includes, &STAND_IN, wanted)?;
    if !gaps.unread_includes.is_empty() {
        notes.push(unread_note(&gaps, &root, skips));
    }

    let mut listing = Listing {
        features: features.into_rows(),
        processors: processors.into_rows(),
        aliases: aliases.into_rows(),
        too_old_ptx: too_old.into_rows().pop(),
        ..Listing::default()
    };
    listing.minimums.extend(minimums.into_rows());
    listing.sums.0.extend(files.into_rows());
    for choice in clang_choices.into_rows() {
        match choice {
            ClangChoice::Older(ptx) => listing.clang.older = Some(ptx),
            ClangChoice::For(cuda, ptx) => _ = listing.clang.rows.insert(cuda, ptx),
        }
    }
    if let Some(release) = releases.into_rows().pop() {
        listing.tag = Some(release.tag);
        listing.measured = release.measured;
    }
    Ok(listing)
}

fn name(record: &mut Record<'_, '_>) -> Evaluated<String> {
    record.string("Name")
}

fn feature(record: &mut Record<'_, '_>) -> Evaluated<FeatureRow> {
    // Up to LLVM 16, `FieldName` was called `Attribute`.
    let is_old = !record.has("FieldName")? && record.has("Attribute")?;
    Ok(FeatureRow {
        name: name(record)?,
        field: record.string(if is_old { "Attribute" } else { "FieldName" })?,
        value: record.string("Value")?,
        description: record.string("Desc")?,
        implies: record.list("Implies", name)?,
        place: Some(record.place()),
    })
}

fn processor(record: &mut Record<'_, '_>) -> Evaluated<ProcessorRow> {
    Ok(ProcessorRow {
        name: name(record)?,
        features: record.list("Features", name)?,
        place: Some(record.place()),
    })
}

fn alias(record: &mut Record<'_, '_>) -> Evaluated<AliasRow> {
    Ok(AliasRow {
        name: name(record)?,
        alias_of: record.string("Alias")?,
        place: Some(record.place()),
    })
}

fn minimum(record: &mut Record<'_, '_>) -> Evaluated<(Arch, PtxVersion)> {
    let arch = record.parse("Arch")?;
    let ptx = record.parse("Ptx")?;
    Ok((arch, ptx))
}

fn too_old_ptx(record: &mut Record<'_, '_>) -> Evaluated<TooOldPtx> {
    record.parse("Effect")
}

/// The PTX version that clang asks for.
enum ClangChoice {
    For(CudaVersion, PtxVersion),
    /// For a toolkit before all that are listed.
    Older(PtxVersion),
}

fn clang_choice(record: &mut Record<'_, '_>) -> Evaluated<ClangChoice> {
    if record.string("Cuda")? == "older" {
        return Ok(ClangChoice::Older(record.parse("Ptx")?));
    }
    Ok(ClangChoice::For(record.parse("Cuda")?, record.parse("Ptx")?))
}

/// A file's path and its hash.
fn file(record: &mut Record<'_, '_>) -> Evaluated<(String, String)> {
    let path = record.string("Path")?;
    let hash = record.string("Sha256")?;
    if !Sums::is_hash(&hash) {
        return record.refuse("expected a SHA-256 hash");
    }
    Ok((path, hash))
}

struct ReleaseRow {
    tag: Tag,
    measured: Option<Compiler>,
}

fn release(record: &mut Record<'_, '_>) -> Evaluated<ReleaseRow> {
    let measured = match record.string("Origin")?.as_str() {
        "source" => None,
        "llc" => Some(Compiler::Llc),
        "clang" => Some(Compiler::Clang),
        _ => return record.refuse("expected the origin \"source\", \"llc\" or \"clang\""),
    };
    Ok(ReleaseRow { tag: record.parse("Tag")?, measured })
}

fn unread_note(gaps: &Gaps, root: &Arc<Text>, skips: Skips) -> Diagnostic {
    let unread = list(&gaps.unread_includes);
    let mut note = format!("includes of {} that were not read: {unread}", root.name);
    let skips_by_file = gaps.skipped.iter().counts_by(|skipped| &skipped.place.text.name);
    let mut unlisted = 0;
    for skipped in &gaps.skipped {
        let file = &skipped.place.text;
        let has_few = skips_by_file[&file.name] <= FEW_SKIPS;
        if skips == Skips::All || Arc::ptr_eq(file, root) || has_few {
            note += &format!("\nskipped {}: `{}` is unknown", skipped.place, skipped.unknown);
        } else {
            unlisted += 1;
        }
    }
    if unlisted > 0 {
        note += &format!(
            "\nskipped {unlisted} more such statements in included files; `dump` lists them"
        );
    }
    Diagnostic::note(note)
}
