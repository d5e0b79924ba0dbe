//! Determines the NVPTX features, CPUs and minimum PTX versions of an LLVM release by running its
//! llc or clang. The result has the same form as data that is read from LLVM's source.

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

/// Runs the llc or clang `backend` to determine the NVPTX features, CPUs and minimum PTX versions
/// of its LLVM release. For a clang, this also determines the PTX version that it selects for each
/// CUDA version in `toolkits`.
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

/// Compiles an empty module for each CPU in `names` to determine its minimum PTX version and its
/// `.target` directive. `help` is the back end's `-mattr=help` output, which tells which PTX
/// versions exist.
pub fn cpus(backend: &Backend, help: &Help, names: &[String]) -> Result<Vec<Cpu>> {
    let oldest = oldest_ptx(backend, help)?;
    let cpus = in_parallel(names, |name| with_oldest_ptx(backend, name, oldest))?;
    // If LLVM rejects a PTX version that is too old for the CPU, it keeps the minimum versions in
    // C++ code, and no CPU enables a PTX feature. The test for that below must then be skipped,
    // because it disables PTX features, and LLVM 24 takes exponential time on `-mattr=-ptx32`.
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

/// Finds the minimum PTX version of the CPU `name` by compiling with `oldest`, the oldest PTX
/// version that this LLVM has. If LLVM accepts the request, the version that it emits is the
/// minimum. If LLVM rejects the request, the CPU's default PTX version is the minimum. The default
/// alone is not reliable: before LLVM 22, sm_30 defaults to PTX 6.0 but accepts 3.2.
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

/// Converts one feature from the back end's `-mattr=help` output to a `FeatureRow`. That output has
/// only the name and description, so the C++ field, the value and the implied features are left
/// empty.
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

/// Adds `cpu` to the processors in `listing`, along with its minimum PTX version. This handles the
/// usual case, in which LLVM also has a target feature with the CPU's name, such as `sm_90`.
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

/// Adds to `listing` a CPU for which LLVM has no target feature of the same name. If the name is an
/// architecture, the CPU is recorded as an alias of the CPU in `processors` that writes the same
/// `.target` directive. For example, in LLVM 24, `-mcpu=sm_101` and `-mcpu=sm_110` both write
/// `.target sm_101`.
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
