//! Measures a release's facts with its llc or clang, and lists them as its source would.

use super::{AliasRow, FeatureRow, Listing, ProcessorRow, TooOldPtx, clang_probe};
use crate::llvm::source::{Backend, Compiler, Emitted, Help, HelpRow};
use crate::runtime::{Arch, CudaVersion, Feature, FeatureFlag, PtxVersion};
use crate::support::diagnostic::Result;
use crate::support::threads::in_parallel;

/// How the back end treats one CPU.
pub struct Cpu {
    /// The `.target` that the back end emits: another name than the CPU's own, if the CPU is an
    /// alias.
    pub target: String,
    pub minimum: PtxVersion,
    /// What the back end does with a PTX version below `minimum`. `None` if LLVM has no such
    /// version.
    pub too_old_ptx: Option<TooOldPtx>,
    /// Whether the CPU turns on the PTX feature of `minimum`.
    pub turns_on_ptx: bool,
}

/// Measures the facts of the release that `backend` is from. A clang is also asked for its PTX
/// version with each of `toolkits`.
pub fn release(backend: &Backend, toolkits: &[CudaVersion]) -> Result<Listing> {
    let mut listing = Listing {
        tag: Some(backend.version()?),
        measured: Some(backend.compiler),
        ..Listing::default()
    };
    let help = backend.help()?;
    let oldest = oldest_ptx(backend, &help)?;
    let cpus = in_parallel(&help.cpus, |row| cpu(backend, &row.name, oldest))?;
    listing.features = help.features.into_iter().map(feature_row).collect();
    for (row, cpu) in help.cpus.into_iter().zip(cpus) {
        add_cpu(&mut listing, row.name, cpu);
    }
    if backend.compiler == Compiler::Clang {
        listing.clang = clang_probe::rows(&backend.program, toolkits)?;
    }
    Ok(listing)
}

pub fn oldest_ptx(backend: &Backend, help: &Help) -> Result<PtxVersion> {
    let versions = help.features.iter().filter_map(|row| match row.name.parse() {
        Ok(Feature::Ptx(version)) => Some(version),
        _ => None,
    });
    versions.min().ok_or_else(|| backend.program.error("lists no PTX version"))
}

/// Measures the CPU `name`. Its default PTX version is not always its minimum (sm_30 before LLVM
/// 22), so this asks for the `oldest` version. The back end then raises the version to the minimum,
/// or refuses, in which case its default is the minimum.
pub fn cpu(backend: &Backend, name: &str, oldest: PtxVersion) -> Result<Cpu> {
    let emit = |flags: &[FeatureFlag]| -> Result<Emitted> {
        let refused = |why| backend.program.error(format_args!("emits nothing for {name}: {why}"));
        backend.compile(name, flags, "")?.map_err(refused)
    };
    let ask_oldest = FeatureFlag { feature: Feature::Ptx(oldest), enabled: true };
    let Ok(Emitted { target, version: minimum }) = backend.compile(name, &[ask_oldest], "")? else {
        let Emitted { target, version: minimum } = emit(&[])?;
        let too_old_ptx = Some(TooOldPtx::Fatal);
        return Ok(Cpu { target, minimum, too_old_ptx, turns_on_ptx: false });
    };
    // If the CPU turns the feature on, turning it off again changes the version.
    let turn_off = FeatureFlag { feature: Feature::Ptx(minimum), enabled: false };
    if minimum == oldest {
        let turns_on_ptx = emit(&[turn_off])? != emit(&[])?;
        return Ok(Cpu { target, minimum, too_old_ptx: None, turns_on_ptx });
    }
    let turns_on_ptx = emit(&[turn_off, ask_oldest])?.version != minimum;
    Ok(Cpu { target, minimum, too_old_ptx: Some(TooOldPtx::Raised), turns_on_ptx })
}

/// The feature that a row of the back end's help lists. The help shows no field, value or
/// implication.
fn feature_row(row: HelpRow) -> FeatureRow {
    FeatureRow {
        def: None,
        name: row.name,
        description: row.description,
        field: String::new(),
        value: String::new(),
        implies: Vec::new(),
        place: None,
    }
}

fn add_cpu(listing: &mut Listing, name: String, cpu: Cpu) {
    let mut features: Vec<String> = Vec::new();
    if listing.features.iter().any(|feature| feature.name == name) {
        features.push(name.clone());
    } else if cpu.target != name {
        listing.aliases.push(AliasRow { name, alias_of: cpu.target, place: None });
        return;
    }
    if cpu.turns_on_ptx {
        features.push(Feature::Ptx(cpu.minimum).to_string());
    } else if let Ok(arch) = name.parse::<Arch>() {
        listing.minimums.insert(arch, cpu.minimum);
        listing.too_old_ptx = listing.too_old_ptx.or(cpu.too_old_ptx);
    }
    listing.processors.push(ProcessorRow { name, features, ..ProcessorRow::default() });
}
