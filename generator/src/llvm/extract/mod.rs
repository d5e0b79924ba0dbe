//! Collects the NVPTX features, processors and minimum PTX versions of one LLVM release. The data
//! is first gathered as it is written into a `Listing`, and then validated and converted to a
//! `Release`.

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

/// The raw NVPTX data of one LLVM release, as read from its source files or printed by its llc or
/// clang. The names of features and processors are still plain strings, and nothing has been
/// validated yet.
#[derive(Default)]
pub struct Listing {
    pub tag: Option<Tag>,
    /// The tool, llc or clang, that was run to obtain this data. `None` if the data was read from
    /// LLVM's source.
    pub measured: Option<Compiler>,
    pub sums: Sums,
    /// For a snapshot of LLVM's main branch, the git commit that it was read from. `None` for a
    /// tagged release, or if the commit could not be determined.
    pub commit: Option<String>,
    /// The target features that LLVM defines, ordered so that each feature comes after the features
    /// that it implies.
    pub features: Vec<FeatureRow>,
    pub processors: Vec<ProcessorRow>,
    pub aliases: Vec<AliasRow>,
    /// Maps a CPU to the architecture that LLVM by default writes for it in the PTX `.target`
    /// directive, for the CPUs where the two differ. For example, LLVM 24 writes `.target sm_101`
    /// for sm_110. This can be found only by running llc or clang.
    pub default_targets: BTreeMap<Arch, Arch>,
    /// The minimum PTX version of each architecture for which LLVM specifies it separately, in C++
    /// code, as it does since LLVM 22. Older releases list a PTX feature in each processor's
    /// definition instead, and those minimums are not in this map.
    pub minimums: BTreeMap<Arch, PtxVersion>,
    /// What LLVM does when the requested PTX version is below the CPU's minimum. `None` if this is
    /// unknown, and also if each processor enables the feature of its minimum PTX version, because
    /// validation then derives the behaviour from that.
    pub too_old_ptx: Option<TooOldPtx>,
    pub clang: ClangRows,
    /// Warnings about the parts of LLVM's source that our parsers did not understand. They are
    /// stored in `extract.td` with the rest of the data, so that every later command that loads
    /// this release prints them again.
    pub warnings: Vec<String>,
}

#[derive(Default)]
pub struct FeatureRow {
    pub name: String,
    /// The name of the TableGen record that defines the feature, such as `SM90`. `None` if there is
    /// no named record.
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
    /// The processor's `TuneFeatures` list from TableGen. It is filled in only when a target is
    /// read with all of its include files, and is empty otherwise.
    pub tuning: Vec<String>,
    pub place: Option<Place>,
}

pub struct AliasRow {
    pub name: String,
    pub alias_of: String,
    pub place: Option<Place>,
}

/// Reads the NVPTX data of an LLVM release from `NVPTX.td`, the files that it includes from the
/// same directory, `NVPTXSubtarget.cpp` and clang's `Cuda.cpp`. Target-independent includes such as
/// `llvm/Target/Target.td` are never read, even if a checkout has them, so that a checkout and a
/// download give the same result.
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

/// Formats `warning` as `Cuda.cpp:12: message`. The file's directory or URL is omitted, so that the
/// stored text does not depend on where the source was read from.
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
