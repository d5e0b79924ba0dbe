//! One LLVM release's facts: gathered into a `Listing`, then validated into a `Release`.

mod clang;
pub mod clang_probe;
mod cpp;
mod gaps;
pub mod measure;
mod minimums;
mod records;
pub mod seal;
pub mod target;
mod too_old;
mod unpinned;
mod validate;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use self::clang::ClangRows;
pub use self::gaps::Skips;
pub use self::records::read_records;
pub use self::too_old::TooOldPtx;
pub use self::unpinned::from_path;
pub use self::validate::{Release, feature_named, same_kind};
use crate::llvm::source::{CLANG_CUDA, Compiler, NVPTX_DIR, Sums, Tag, Upstream};
use crate::runtime::{Arch, PtxVersion};
use crate::support::diagnostic::{Diagnostic, Place, Result, Text};

/// What a release's files, or its llc or clang, say; in their own words and not yet validated.
#[derive(Default)]
pub struct Listing {
    pub tag: Option<Tag>,
    /// The tool that the release was measured with; `None` if it was read from source.
    pub measured: Option<Compiler>,
    pub sums: Sums,
    /// The git commit that a snapshot of LLVM's main branch was read at, if git knew it.
    pub commit: Option<String>,
    /// The features. Each comes after the features that it implies.
    pub features: Vec<FeatureRow>,
    pub processors: Vec<ProcessorRow>,
    pub aliases: Vec<AliasRow>,
    /// The CPUs that by default write another arch's name in the `.target` directive, such as
    /// sm_110, for which LLVM 24 writes `.target sm_101`. Only a tool shows this.
    pub default_targets: BTreeMap<Arch, Arch>,
    /// The minimum PTX versions of archs, where they are not among a processor's features.
    pub minimums: BTreeMap<Arch, PtxVersion>,
    /// What LLVM does with a PTX version below a CPU's minimum. `None` if that is unknown, or
    /// follows from processors that turn on their PTX feature.
    pub too_old_ptx: Option<TooOldPtx>,
    pub clang: ClangRows,
    /// What was not understood in the release's source. An extract keeps these warnings, so that
    /// each use repeats them.
    pub warnings: Vec<String>,
}

#[derive(Default)]
pub struct FeatureRow {
    pub name: String,
    /// The name of its TableGen record, if it has one.
    pub def: Option<String>,
    pub field: String,
    pub value: String,
    pub description: String,
    pub implies: Vec<String>,
    pub place: Option<Place>,
}

#[derive(Clone, Default)]
pub struct ProcessorRow {
    pub name: String,
    pub features: Vec<String>,
    /// The processor's `TuneFeatures`. They are read only for a whole target.
    pub tuning: Vec<String>,
    pub place: Option<Place>,
}

pub struct AliasRow {
    pub name: String,
    pub alias_of: String,
    pub place: Option<Place>,
}

/// Reads NVPTX.td, its sibling includes and the two C++ files. LLVM's general includes are left
/// out even where a checkout has them, so that a checkout and a download give the same facts.
pub fn from_upstream(upstream: &mut Upstream, notes: &mut Vec<Diagnostic>) -> Result<Listing> {
    let Some(root) = upstream.get(&format!("{NVPTX_DIR}/NVPTX.td"))? else {
        return Err(Diagnostic::error("NVPTX.td is missing"));
    };
    let mut siblings = |name: &str| {
        if name.starts_with("llvm/") {
            return Ok(None);
        }
        upstream.get(&format!("{NVPTX_DIR}/{name}"))
    };
    let earlier_notes = notes.len();
    let mut listing = read_records(root, &mut siblings, Skips::Suspicious, notes)?;
    if let Some(subtarget) = upstream.get(&format!("{NVPTX_DIR}/NVPTXSubtarget.cpp"))? {
        listing.minimums = minimums::read(&subtarget, &listing.features, notes)?;
        listing.too_old_ptx = too_old::read(&subtarget)?;
    }
    if let Some(cuda) = upstream.get(CLANG_CUDA)? {
        listing.clang = clang::read(&cuda, notes)?;
    }
    let warnings = notes[earlier_notes..].iter().filter(|note| note.is_warning());
    listing.warnings = warnings.map(without_folders).collect();
    listing.sums = upstream.sums.clone();
    listing.tag = upstream.version_files()?.iter().find_map(cmake_version);
    Ok(listing)
}

/// A warning as `Cuda.cpp:12: message`, so that it reads the same from any checkout or mirror.
fn without_folders(warning: &Diagnostic) -> String {
    let Some(place) = &warning.place else { return warning.message.clone() };
    let file = place.text.name.rsplit(['/', '\\']).next().unwrap_or_default();
    format!("{file}:{}: {}", place.line(), warning.message)
}

fn cmake_version(text: &Arc<Text>) -> Option<Tag> {
    let part = |name: &str| {
        let (_, rest) = text.content.split_once(&format!("set(LLVM_VERSION_{name} "))?;
        let (number, _) = rest.split_once(')')?;
        Some(number.trim())
    };
    Tag::of_reported_version(&format!("{}.{}.{}", part("MAJOR")?, part("MINOR")?, part("PATCH")?))
}
