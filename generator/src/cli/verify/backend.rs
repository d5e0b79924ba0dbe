//! Compares our stored data about an LLVM release with the behaviour of a real llc or clang of the
//! same major version.

use std::collections::BTreeSet;

use super::Findings;
use crate::llvm::extract::measure::{self, Cpu};
use crate::llvm::extract::{Release, clang_probe};
use crate::llvm::source::{Backend, Compiler, Help, Tag};
use crate::model::Model;
use crate::runtime::Arch;
use crate::support::diagnostic::{Result, list, or_unknown};
use crate::support::program::Program;
use crate::support::threads::in_parallel;

pub fn llc(program: &Program, model: &Model) -> Result<Findings> {
    check(&Backend { compiler: Compiler::Llc, program: program.clone() }, model)
}

pub fn clang(program: &Program, model: &Model) -> Result<Findings> {
    check(&Backend { compiler: Compiler::Clang, program: program.clone() }, model)
}

fn check(backend: &Backend, model: &Model) -> Result<Findings> {
    let tag = backend.version()?;
    let release = pinned_release(backend, tag, model)?;
    let name = backend.compiler.name();
    let mut findings = Findings::new(format!("{name} of {tag}, against {}", release.name));

    let help = backend.help()?;
    compare_lists(&mut findings, release, &help);

    let names = release.cpus.iter().chain(release.aliases.keys());
    let is_listed = |arch: &Arch| help.cpus.iter().any(|row| row.name == arch.to_string());
    // Do not compile for a CPU that the tool does not list, because that was already reported as a
    // mismatch above. CPU aliases are tested whether or not the tool lists them.
    let archs: Vec<Arch> = names
        .copied()
        .filter(|arch| is_listed(arch) || release.aliases.contains_key(arch))
        .collect();
    let names: Vec<String> = archs.iter().map(Arch::to_string).collect();
    let measured = measure::cpus(backend, &help, &names)?;
    let cpus: Vec<(Arch, Cpu)> = archs.into_iter().zip(measured).collect();
    compare_directives(&mut findings, release, model, &cpus);
    compare_behaviour(&mut findings, release, &cpus);

    if backend.compiler == Compiler::Clang {
        compare_toolkits(&mut findings, release, model, &backend.program)?;
    }
    Ok(findings)
}

/// Selects the stored LLVM release to compare with a tool whose version is `tag`. This is the
/// release with exactly that tag if the model has it, and otherwise the newest release of the same
/// major version.
fn pinned_release<'m>(backend: &Backend, tag: Tag, model: &'m Model) -> Result<&'m Release> {
    let is_same_major =
        |release: &&Release| release.tag.is_some_and(|pinned| pinned.major == tag.major);
    let same_major = model.releases.iter().filter(is_same_major);
    same_major.max_by_key(|release| release.tag == Some(tag)).ok_or_else(|| {
        let pinned = list(model.table.llvm);
        let name = backend.compiler.name();
        let what = format!("is of an unknown version: {tag}, and only LLVM {pinned} are pinned");
        backend.program.error(what).help(format!(
            "add \"{tag}\" to featgen.toml; `vendor {tag} --{name} PATH` pins it from this {name}"
        ))
    })
}

fn compare_lists(findings: &mut Findings, release: &Release, help: &Help) {
    let mut cpus: BTreeSet<String> = help.cpus.iter().map(|row| row.name.clone()).collect();
    for alias in release.aliases.keys() {
        cpus.remove(&alias.to_string());
    }
    let our_cpus = release.cpus.iter().map(ToString::to_string).collect();
    findings.compare_sets("CPUs", &our_cpus, &cpus);

    let features = help.features.iter().map(|row| row.name.clone()).collect();
    let our_features = release.features.keys().map(ToString::to_string).collect();
    findings.compare_sets("features", &our_features, &features);
}

fn compare_directives(
    findings: &mut Findings,
    release: &Release,
    model: &Model,
    cpus: &[(Arch, Cpu)],
) {
    let mut targets = Vec::new();
    let mut versions = Vec::new();
    for (arch, cpu) in cpus {
        let real = release.aliases.get(arch).unwrap_or(arch);
        let mut expected = release.default_targets.get(real).unwrap_or(real).to_string();
        // For a GPU with two names, such as sm_101 and sm_110, data that was read from LLVM's
        // source does not tell which name LLVM writes in `.target`. In that case, accept either
        // name.
        let is_other_name =
            |(alias, of): (&Arch, &Arch)| of == real && alias.to_string() == cpu.target;
        if release.measured.is_none() && release.aliases.iter().any(is_other_name) {
            expected.clone_from(&cpu.target);
        }
        targets.push((arch, expected, cpu.target.clone()));

        let stated = release.minimums.get(arch).or(release.minimums.get(real)).copied();
        let minimum = stated.or_else(|| model.table.arch(*real)?.min_ptx);
        versions.push((arch, or_unknown(minimum), cpu.minimum.to_string()));
    }
    findings.compare("emitted .target", targets);
    findings.compare("emitted .version", versions);
}

/// Compares two behaviours of the tool with our stored data about `release`: what happens when the
/// requested PTX version is below the CPU's minimum, and whether selecting a CPU enables the
/// feature of its minimum PTX version. A behaviour that the stored data does not record is skipped.
fn compare_behaviour(findings: &mut Findings, release: &Release, cpus: &[(Arch, Cpu)]) {
    let mut rows: Vec<(&str, String, String)> = Vec::new();
    if let Some(ours) = release.too_old_ptx {
        let theirs = cpus.iter().find_map(|(_, cpu)| cpu.too_old_ptx);
        let theirs = or_unknown(theirs.map(|effect| effect.name()));
        rows.push(("a PTX version below the minimum", ours.name().to_owned(), theirs));
    }
    if let Some(ours) = release.cpu_turns_on_ptx {
        let theirs = cpus.iter().any(|(_, cpu)| cpu.turns_on_ptx);
        rows.push(("a CPU turns on its PTX feature", ours.to_string(), theirs.to_string()));
    }
    findings.compare("handling of PTX versions", rows);
}

fn compare_toolkits(
    findings: &mut Findings,
    release: &Release,
    model: &Model,
    clang: &Program,
) -> Result<()> {
    if release.clang.rows.is_empty() {
        let name = &release.name;
        let remark = format!("  not compared, as {name} lacks them: the PTX versions for toolkits");
        findings.remarks.push(remark);
        return Ok(());
    }
    let toolkits = model.table.cuda.iter().map(|info| info.version);
    let known: Vec<_> = toolkits.filter(|cuda| release.clang.choice(*cuda).is_some()).collect();
    let rows = in_parallel(&known, |&cuda| {
        let ours = or_unknown(release.clang.choice(cuda));
        let theirs = clang_probe::choice(clang, cuda)?;
        Ok((format!("CUDA {cuda}"), ours, theirs.to_string()))
    })?;
    findings.compare("PTX version for each toolkit", rows);
    Ok(())
}
