//! Converts TableGen records to a `Listing`.
//!
//! The records are those of LLVM's classes `SubtargetFeature`, `Processor` and `ProcessorAlias`, and
//! those of our `Featgen...` classes, in which a pin's `extract.td` stores its other facts.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::sync::Arc;

use super::gaps::{self, Skips};
use super::{AliasRow, FeatureRow, Listing, ProcessorRow, TooOldPtx};
use crate::llvm::source::{Compiler, Sums, Tag};
use crate::llvm::tablegen::{self, Evaluated, Includes, Record, RecordsOf, StandIn, Wanted};
use crate::runtime::{Arch, CudaVersion, PtxVersion};
use crate::support::diagnostic::{Diagnostic, Place, Result, Text};

/// Our short substitute for LLVM's Target.td. It declares the classes of features and processors, so
/// that a target's directory can be read without `llvm/include`.
const STAND_IN: StandIn = StandIn {
    paths: &["llvm/Target/Target.td", "llvm/Target/TargetSubtarget.td"],
    content: include_str!("stand_in.td"),
};

/// Reads the features, processors and aliases that the TableGen file `root` defines. If `root` is an
/// `extract.td`, the other facts that it stores are read as well.
///
/// Includes that were not found, and statements that had to be skipped for that reason, are reported
/// in `notes`. `skips` says in how much detail.
pub fn read_records(
    root: Arc<Text>,
    includes: Includes<'_>,
    skips: Skips,
    notes: &mut Vec<Diagnostic>,
) -> Result<Listing> {
    read(root, includes, skips, processor, notes)
}

/// Like [`read_records`], but also reads each processor's `TuneFeatures`. Nothing is reported about
/// missing includes, so `includes` must return an error for a file that it cannot find.
pub fn read_tuned_records(root: Arc<Text>, includes: Includes<'_>) -> Result<Listing> {
    read(root, includes, Skips::All, tuned_processor, &mut Vec::new())
}

fn read(
    root: Arc<Text>,
    includes: Includes<'_>,
    skips: Skips,
    processor: fn(&mut Record<'_, '_>) -> Evaluated<ProcessorRow>,
    notes: &mut Vec<Diagnostic>,
) -> Result<Listing> {
    let features = RecordsOf::new("SubtargetFeature", feature);
    let processors = RecordsOf::new("Processor", processor);
    let aliases = RecordsOf::new("ProcessorAlias", alias);
    let minimums = RecordsOf::new("FeatgenMinimumPtx", minimum);
    let default_targets = RecordsOf::new("FeatgenDefaultTarget", default_target);
    let commits = RecordsOf::new("FeatgenCommit", commit);
    let too_old = RecordsOf::new("FeatgenTooOldPtx", too_old_ptx);
    let clang_choices = RecordsOf::new("FeatgenClangPtx", clang_choice);
    let files = RecordsOf::new("FeatgenFile", file);
    let releases = RecordsOf::new("FeatgenRelease", release);
    let warnings = RecordsOf::new("FeatgenWarning", warning);
    let wanted: &[&dyn Wanted] = &[
        &features,
        &processors,
        &aliases,
        &minimums,
        &default_targets,
        &commits,
        &too_old,
        &clang_choices,
        &files,
        &releases,
        &warnings,
    ];

    let gaps = tablegen::read(Arc::clone(&root), includes, &STAND_IN, wanted)?;

    let mut listing = Listing {
        features: features.into_rows(),
        processors: processors.into_rows(),
        aliases: aliases.into_rows(),
        minimums: by_key(minimums.into_rows(), "the minimum PTX of")?,
        default_targets: by_key(default_targets.into_rows(), "the default target of")?,
        commit: only_one(commits.into_rows())?,
        too_old_ptx: only_one(too_old.into_rows())?,
        sums: Sums(by_key(files.into_rows(), "the hash of")?),
        warnings: warnings.into_rows(),
        ..Listing::default()
    };
    gaps::report(&gaps, &root, &listing, STAND_IN.paths, skips, notes);
    for (toolkit, ptx) in by_key(clang_choices.into_rows(), "clang's PTX for")? {
        match toolkit {
            Toolkit::Older => listing.clang.older = Some(ptx),
            Toolkit::Cuda(cuda) => _ = listing.clang.rows.insert(cuda, ptx),
        }
    }
    if let Some(release) = only_one(releases.into_rows())? {
        listing.tag = Some(release.tag);
        listing.measured = release.measured;
    }
    let name = listing.tag.map_or(root.name.clone(), |tag| tag.to_string());
    for message in &listing.warnings {
        notes.push(Diagnostic::warning(format!("{name}, when it was pinned: {message}")));
    }
    Ok(listing)
}

/// One fact that an extract stores, such as an arch (the key) with its minimum PTX version.
struct KeyAndValue<K, V> {
    key: K,
    value: V,
    place: Place,
}

/// Collects `rows` into a map. A repeated key is an error, whose message starts with `what`.
fn by_key<K: Ord + Display, V>(rows: Vec<KeyAndValue<K, V>>, what: &str) -> Result<BTreeMap<K, V>> {
    let mut values = BTreeMap::new();
    for KeyAndValue { key, value, place } in rows {
        if values.contains_key(&key) {
            return Err(place.error(format!("{what} {key} has two rows")));
        }
        values.insert(key, value);
    }
    Ok(values)
}

/// Returns the value of a class that may have one record at most, such as `FeatgenRelease`. Each
/// row's key is the name of the class, so a second record is reported as a repeated key.
fn only_one<V>(rows: Vec<KeyAndValue<&str, V>>) -> Result<Option<V>> {
    Ok(by_key(rows, "the class")?.into_values().next())
}

fn name(record: &mut Record<'_, '_>) -> Evaluated<String> {
    record.string("Name")
}

fn feature(record: &mut Record<'_, '_>) -> Evaluated<FeatureRow> {
    // Up to LLVM 16, `FieldName` was called `Attribute`.
    let is_old = !record.has("FieldName")? && record.has("Attribute")?;
    Ok(FeatureRow {
        name: name(record)?,
        def: record.name().map(str::to_owned),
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
        tuning: Vec::new(),
        place: Some(record.place()),
    })
}

fn tuned_processor(record: &mut Record<'_, '_>) -> Evaluated<ProcessorRow> {
    let mut row = processor(record)?;
    if record.has("TuneFeatures")? {
        row.tuning = record.list("TuneFeatures", name)?;
    }
    Ok(row)
}

fn alias(record: &mut Record<'_, '_>) -> Evaluated<AliasRow> {
    Ok(AliasRow {
        name: name(record)?,
        alias_of: record.string("Alias")?,
        place: Some(record.place()),
    })
}

fn minimum(record: &mut Record<'_, '_>) -> Evaluated<KeyAndValue<Arch, PtxVersion>> {
    Ok(KeyAndValue {
        key: record.parse("Arch")?,
        value: record.parse("Ptx")?,
        place: record.place(),
    })
}

fn default_target(record: &mut Record<'_, '_>) -> Evaluated<KeyAndValue<Arch, Arch>> {
    Ok(KeyAndValue {
        key: record.parse("Cpu")?,
        value: record.parse("Target")?,
        place: record.place(),
    })
}

fn commit(record: &mut Record<'_, '_>) -> Evaluated<KeyAndValue<&'static str, String>> {
    let hash = record.string("Hash")?;
    if !hash.chars().all(|c| c.is_ascii_hexdigit()) {
        return record.refuse("expected the hash of a git commit");
    }
    Ok(KeyAndValue { key: "FeatgenCommit", value: hash, place: record.place() })
}

fn too_old_ptx(record: &mut Record<'_, '_>) -> Evaluated<KeyAndValue<&'static str, TooOldPtx>> {
    Ok(KeyAndValue {
        key: "FeatgenTooOldPtx",
        value: record.parse("Effect")?,
        place: record.place(),
    })
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Toolkit {
    /// Every CUDA version that is older than those that clang's table names.
    Older,
    Cuda(CudaVersion),
}

impl Display for Toolkit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Toolkit::Older => write!(f, "older toolkits"),
            Toolkit::Cuda(version) => write!(f, "CUDA {version}"),
        }
    }
}

fn clang_choice(record: &mut Record<'_, '_>) -> Evaluated<KeyAndValue<Toolkit, PtxVersion>> {
    let key = match record.string("Cuda")?.as_str() {
        "older" => Toolkit::Older,
        _ => Toolkit::Cuda(record.parse("Cuda")?),
    };
    Ok(KeyAndValue { key, value: record.parse("Ptx")?, place: record.place() })
}

/// Reads a `FeatgenFile` record: the path of one of LLVM's source files, and its SHA-256 hash.
fn file(record: &mut Record<'_, '_>) -> Evaluated<KeyAndValue<String, String>> {
    let path = record.string("Path")?;
    let hash = record.string("Sha256")?;
    if !Sums::is_hash(&hash) {
        return record.refuse("expected a SHA-256 hash");
    }
    Ok(KeyAndValue { key: path, value: hash, place: record.place() })
}

struct ReleaseRow {
    tag: Tag,
    measured: Option<Compiler>,
}

fn release(record: &mut Record<'_, '_>) -> Evaluated<KeyAndValue<&'static str, ReleaseRow>> {
    let measured = match record.string("Origin")?.as_str() {
        "source" => None,
        "llc" => Some(Compiler::Llc),
        "clang" => Some(Compiler::Clang),
        _ => return record.refuse("expected the origin \"source\", \"llc\" or \"clang\""),
    };
    let value = ReleaseRow { tag: record.parse("Tag")?, measured };
    Ok(KeyAndValue { key: "FeatgenRelease", value, place: record.place() })
}

fn warning(record: &mut Record<'_, '_>) -> Evaluated<String> {
    record.string("Message")
}
