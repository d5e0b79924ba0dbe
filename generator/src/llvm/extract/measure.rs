//! Finds out a release's NVPTX facts by running its llc or clang, and returns them in the same
//! form as facts that were read from source.

use itertools::Itertools;

use super::validate::arch_named;
use super::{AliasRow, FeatureRow, Listing, ProcessorRow, TooOldPtx, clang_probe};
use crate::llvm::source::{Backend, Compiler, Emitted, Help, HelpRow};
use crate::runtime::{CudaVersion, Feature, FeatureFlag, PtxVersion};
use crate::support::diagnostic::Result;
use crate::support::threads::in_parallel;

/// What LLVM's NVPTX back end does when it compiles for one `-mcpu` value.
#[derive(Clone)]
pub struct Cpu {
    pub name: String,
    /// The arch in the `.target` directive when the PTX version is `minimum`. It can differ from
    /// `name` if the GPU has two names, such as sm_101 and sm_110.
    pub target: String,
    /// The oldest PTX version that the back end emits for this CPU.
    pub minimum: PtxVersion,
    /// What the back end does when it is asked for a PTX version below `minimum`. `None` if LLVM
    /// has no older version to ask for.
    pub too_old_ptx: Option<TooOldPtx>,
    /// Whether selecting the CPU also enables the PTX feature of `minimum`, as sm_89 enables
    /// `ptx78` up to LLVM 21.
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
    let names = help.cpus.iter().map(|row| row.name.clone()).collect_vec();
    let cpus = cpus(backend, &help, &names)?;
    listing.features = help.features.into_iter().map(feature_row).collect();
    let has_feature = |cpu: &&Cpu| listing.features.iter().any(|feature| feature.name == cpu.name);
    let (processors, others): (Vec<&Cpu>, Vec<&Cpu>) = cpus.iter().partition(has_feature);
    for cpu in &processors {
        add_processor(&mut listing, cpu);
    }
    for cpu in others {
        add_cpu_without_feature(&mut listing, cpu, &processors, backend)?;
    }
    if backend.compiler == Compiler::Clang {
        listing.clang = clang_probe::rows(&backend.program, toolkits)?;
    }
    Ok(listing)
}

/// Measures each of the CPUs `names`. `help` is the back end's own list of features.
pub fn cpus(backend: &Backend, help: &Help, names: &[String]) -> Result<Vec<Cpu>> {
    let oldest = oldest_ptx(backend, help)?;
    let cpus = in_parallel(names, |name| with_oldest_ptx(backend, name, oldest))?;
    // A back end that refuses too old a version keeps its minimums in C++, so no CPU enables a PTX
    // feature. It must not be probed further: LLVM 24 takes exponential time on `-mattr=-ptx32`.
    if cpus.iter().any(|cpu| cpu.too_old_ptx == Some(TooOldPtx::Fatal)) {
        return Ok(cpus);
    }
    in_parallel(&cpus, |cpu| {
        let turns_on_ptx = turns_on_ptx(backend, cpu, oldest)?;
        Ok(Cpu { turns_on_ptx, ..cpu.clone() })
    })
}

fn oldest_ptx(backend: &Backend, help: &Help) -> Result<PtxVersion> {
    let versions = help.features.iter().filter_map(|row| match row.name.parse() {
        Ok(Feature::Ptx(version)) => Some(version),
        _ => None,
    });
    versions.min().ok_or_else(|| backend.program.error("lists no PTX version"))
}

/// Finds the minimum PTX version of the CPU `name` by asking for LLVM's `oldest` version. The back
/// end either raises the version to the minimum, or refuses, and then its default is the minimum.
/// The default alone would not do: before LLVM 22, sm_30 defaults to 6.0 and accepts 3.2.
fn with_oldest_ptx(backend: &Backend, name: &str, oldest: PtxVersion) -> Result<Cpu> {
    let (emitted, too_old_ptx) = match backend.compile(name, &[ptx_flag(oldest, true)], "")? {
        Ok(emitted) if emitted.version == oldest => (emitted, None),
        Ok(emitted) => (emitted, Some(TooOldPtx::Raised)),
        Err(_) => (emit(backend, name, &[])?, Some(TooOldPtx::Fatal)),
    };
    Ok(Cpu {
        name: name.to_owned(),
        target: emitted.target,
        minimum: emitted.version,
        too_old_ptx,
        turns_on_ptx: false,
    })
}

/// Whether selecting `cpu` enables the PTX feature of its minimum version. If it does, then
/// disabling that feature changes the `.version` that the back end emits.
fn turns_on_ptx(backend: &Backend, cpu: &Cpu, oldest: PtxVersion) -> Result<bool> {
    let turn_off = ptx_flag(cpu.minimum, false);
    if cpu.minimum == oldest {
        return Ok(emit(backend, &cpu.name, &[turn_off])? != emit(backend, &cpu.name, &[])?);
    }
    let emitted = emit(backend, &cpu.name, &[turn_off, ptx_flag(oldest, true)])?;
    Ok(emitted.version != cpu.minimum)
}

fn ptx_flag(version: PtxVersion, enabled: bool) -> FeatureFlag {
    FeatureFlag { feature: Feature::Ptx(version), enabled }
}

/// Compiles an empty module for `cpu`. It is an error if the back end refuses.
fn emit(backend: &Backend, cpu: &str, flags: &[FeatureFlag]) -> Result<Emitted> {
    let refused = |why| backend.program.error(format_args!("emits nothing for {cpu}: {why}"));
    backend.compile(cpu, flags, "")?.map_err(refused)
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

/// Adds a CPU for which the back end also lists a feature of the same name.
fn add_processor(listing: &mut Listing, cpu: &Cpu) {
    let mut features = vec![cpu.name.clone()];
    if cpu.turns_on_ptx {
        features.push(Feature::Ptx(cpu.minimum).to_string());
    } else {
        add_minimum(listing, cpu);
    }
    if let Some(arch) = arch_named(&cpu.name)
        && let Some(target) = arch_named(&cpu.target)
        && target != arch
    {
        listing.default_targets.insert(arch, target);
    }
    let name = cpu.name.clone();
    listing.processors.push(ProcessorRow { name, features, ..ProcessorRow::default() });
}

/// Adds a CPU that has no feature of its own name. If that name is an arch, the CPU is an alias of
/// the one among `processors` that writes the same `.target`: in LLVM 24, `-mcpu=sm_101` and
/// `-mcpu=sm_110` both write `.target sm_101`.
fn add_cpu_without_feature(
    listing: &mut Listing,
    cpu: &Cpu,
    processors: &[&Cpu],
    backend: &Backend,
) -> Result<()> {
    let name = cpu.name.clone();
    if arch_named(&name).is_none() {
        listing.processors.push(ProcessorRow { name, ..ProcessorRow::default() });
        return Ok(());
    }
    let Ok(real) = processors.iter().filter(|other| other.target == cpu.target).exactly_one()
    else {
        let error = backend.program.error(format_args!(
            "has the CPU {name} but no such feature, and does not show which arch it stands for"
        ));
        return Err(error.help("pin this LLVM from its source, with `--from CHECKOUT`"));
    };
    listing.aliases.push(AliasRow { name, alias_of: real.name.clone(), place: None });
    add_minimum(listing, cpu);
    Ok(())
}

fn add_minimum(listing: &mut Listing, cpu: &Cpu) {
    if let Some(arch) = arch_named(&cpu.name) {
        listing.minimums.insert(arch, cpu.minimum);
        listing.too_old_ptx = listing.too_old_ptx.or(cpu.too_old_ptx);
    }
}
