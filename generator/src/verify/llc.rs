//! A release's CPUs, features and minimums against an llc of its major version.

use std::collections::BTreeSet;

use super::Findings;
use crate::diagnostic::{Result, list};
use crate::emit::or_unknown;
use crate::extract::llc::{emit, help, version};
use crate::model::Model;
use crate::runtime::Arch;
use crate::source::Program;
use crate::threads::in_parallel;

pub fn llc(llc: &Program, model: &Model) -> Result<Findings> {
    let tag = version(llc)?;
    let same_major = model
        .releases
        .iter()
        .filter(|release| release.tag.is_some_and(|pinned| pinned.major == tag.major));
    let release = same_major.max_by_key(|release| release.tag == Some(tag)).ok_or_else(|| {
        llc.error(format_args!(
            "is of an unknown version: {tag}, and only LLVM {} are pinned",
            list(model.table.llvm)
        ))
        .help(format!(
            "add \"{tag}\" to featgen.toml; `vendor {tag} --llc PATH` pins it from this llc"
        ))
    })?;
    let mut findings = Findings::new(format!("llc of {tag}, against {}", release.name));

    let listed = help(llc)?;
    // Whether llc lists its aliases is its own affair; they are tried below.
    let is_alias =
        |name: &String| name.parse().is_ok_and(|arch: Arch| release.aliases.contains_key(&arch));
    let cpus: BTreeSet<String> = listed.cpus.into_iter().filter(|name| !is_alias(name)).collect();
    findings.compare_sets("CPUs", &release.cpus.iter().map(Arch::to_string).collect(), &cpus);
    let features = listed.features.into_iter().map(|(name, _)| name).collect();
    findings.compare_sets(
        "features",
        &release.features.keys().map(ToString::to_string).collect(),
        &features,
    );

    let cases = release.cpus.iter().chain(release.aliases.keys()).map(|&cpu| {
        let (stated, ours) = (
            release.minimums.get(&cpu).copied(),
            model.table.arch(cpu).and_then(|info| info.min_ptx),
        );
        // Where the release states no minimum, its default is none either: ask for ours.
        (
            cpu,
            release.aliases.get(&cpu).copied(),
            stated.or(ours),
            ours.filter(|_| stated.is_none()),
        )
    });
    let rows = in_parallel(&cases.collect::<Vec<_>>(), |&(cpu, alias_of, minimum, asked)| {
        let [target, version] = match emit(llc, &cpu.to_string(), asked)? {
            Ok(emitted) if alias_of.is_some_and(|other| other.to_string() == emitted.target) => {
                [cpu.to_string(), emitted.version.to_string()]
            }
            Ok(emitted) => [emitted.target, emitted.version.to_string()],
            Err(refusal) => [refusal.clone(), refusal],
        };
        Ok(((cpu, cpu.to_string(), target), (cpu, or_unknown(minimum), version)))
    })?;
    let (targets, versions): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    findings.compare("emitted .target", targets);
    findings.compare("emitted .version", versions);
    Ok(findings)
}
