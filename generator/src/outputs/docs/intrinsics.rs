//! Generates the page `intrinsics.md`, which lists the architectures and PTX versions on which each
//! NVVM intrinsic works in the newest measured LLVM. Also generates the section of
//! `disagreements.md` on intrinsics whose PTX ptxas rejects.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::measure::Gates;
use crate::measure::intrinsics::{
    Answer, Group, Measurement, Member, NameKind, TRIPLE, family, gates_in_words, takes_a_sampler,
};
use crate::runtime::{Arch, Feature, PtxVersion, Table};
use crate::support::diagnostic::list;
use crate::support::markdown::table;

pub fn intrinsics(measurements: &BTreeMap<u16, Measurement>) -> String {
    let Some(newest) = measurements.values().next_back() else {
        return "# Intrinsics\n\nNone of these releases has a measurement.\n".to_owned();
    };
    let counts = table(
        ["LLVM", "ptxas", "Intrinsics", "Work on some arch", "Work on none", "Not measured"],
        measurements.values().map(counts),
    );
    let llvm = newest.llvm;
    let families = families(newest);
    format!(
        "\
# Intrinsics

An `llvm.nvvm` intrinsic works where LLVM selects it and ptxas assembles the result. `query --needs`
takes each of these names, and `--llvm` gives the answer of another release.

{counts}
The tables below are for {llvm}. They leave out `llvm.nvvm.`, and a PTX version that is only the
arch's own minimum. A name in italics is an old one, which LLVM upgrades as it reads it.
{families}"
    )
}

fn counts(measurement: &Measurement) -> [String; 6] {
    let all = measurement.listed();
    let working = all.iter().filter(|answer| answer.works_anywhere()).count();
    let unknown = all.iter().filter(|answer| answer.gates().is_none()).count();
    let [count, working, broken, unknown] =
        [all.len(), working, all.len() - working - unknown, unknown].map(|count| count.to_string());
    [measurement.llvm.to_string(), measurement.ptxas.to_string(), count, working, broken, unknown]
}

/// Formats the Markdown tables that say on which architectures each intrinsic works. Intrinsics are
/// grouped into families by the start of their names. A family whose members have different
/// requirements gets a table of its own; all other families share the first table.
fn families(measurement: &Measurement) -> String {
    let mut rows: BTreeMap<&str, BTreeMap<String, Vec<&Member>>> = BTreeMap::new();
    for Group { answer, members } in &measurement.groups {
        let words = match answer {
            Answer::Gated(gates) => gates_in_words(&gates.works, &measurement.tried),
            Answer::NotProbed(why) => format!("unknown: {why}"),
        };
        for (family, in_family) in &members.iter().chunk_by(|member| family(&member.name)) {
            rows.entry(family).or_default().entry(words.clone()).or_default().extend(in_family);
        }
    }
    for (_, lone) in rows.clone().iter().filter(|(_, answers)| answers.len() == 1) {
        for (words, members) in lone {
            rows.entry("").or_default().entry(words.clone()).or_default().extend(members);
        }
    }
    rows.retain(|family, answers| family.is_empty() || answers.len() > 1);
    let section = |(family, answers): (&str, BTreeMap<String, Vec<&Member>>)| {
        let title = if family.is_empty() { "Families with one answer" } else { family };
        let row = |(words, members): (String, Vec<&Member>)| {
            [words, list(members.into_iter().sorted_by_key(|member| &member.name).map(name))]
        };
        format!("\n## {title}\n\n{}", table(["Works on", "Names"], answers.into_iter().map(row)))
    };
    rows.into_iter().map(section).collect()
}

fn name(member: &Member) -> String {
    match member.kind {
        NameKind::Upgraded => format!("*`{}`*", member.name),
        NameKind::Listed | NameKind::Overload => format!("`{}`", member.name),
    }
}

/// Formats the section of `disagreements.md` that lists the intrinsics for which the newest
/// measured LLVM emits PTX that ptxas rejects. Each intrinsic gets a shell command that reproduces
/// the failure.
pub(super) fn ptxas_refuses(measurements: &BTreeMap<u16, Measurement>, table: &Table) -> String {
    let Some(newest) = measurements.values().next_back() else { return String::new() };
    let Measurement { llvm, ptxas, tried, groups } = newest;
    let mut text = format!(
        "
## LLVM emits PTX that ptxas refuses

Each command shows it for one intrinsic, with the llc of {llvm} and the ptxas of CUDA {ptxas}.
"
    );
    for group in groups {
        let Some(gates) = group.answer.gates() else { continue };
        let Some((arch, ptx, gpu)) = witness(gates, newest, table) else { continue };
        let [selects, works] =
            [&gates.selects, &gates.works].map(|by_arch| gates_in_words(by_arch, tried));
        text +=
            &format!("\nLLVM selects these on {selects}. ptxas takes them on {works}.\n\n```sh\n");
        for member in &group.members {
            let Some(call) = &member.call else { continue };
            let option = match takes_a_sampler(&member.name) {
                true => "| sed '/^.target/s/$/, texmode_independent/' ",
                false => "",
            };
            let ir = call.module(member.intrinsic()).replace('\n', " ");
            text += &format!(
                "echo '{}' | llc -mtriple={TRIPLE} -mcpu={arch} -mattr=+{} {option}> k.ptx && ptxas -arch={gpu} k.ptx\n",
                ir.trim_end(),
                Feature::Ptx(ptx),
            );
        }
        text += "```\n";
    }
    text
}

/// Picks an example in which LLVM compiles an intrinsic but ptxas rejects the result. Returns the
/// architecture and PTX version to pass to llc, and the GPU to pass to `ptxas -arch`.
///
/// The oldest architecture that the measured ptxas can still assemble for is preferred, because it
/// makes a more convincing bug report than a GPU that CUDA has dropped.
fn witness(gates: &Gates, of: &Measurement, table: &Table) -> Option<(Arch, PtxVersion, Arch)> {
    let refused = gates.selects.iter().filter_map(|(arch, selects)| {
        let versions = table.ptx.iter().map(|info| info.version);
        let mut selected =
            versions.filter(|ptx| selects.contains(*ptx) && of.tried[arch].contains(*ptx));
        let ptx = selected
            .find(|ptx| !gates.works.get(arch).is_some_and(|works| works.contains(*ptx)))?;
        let mut gpus = table.archs.iter().filter(|info| info.is_in(of.ptxas)).map(|info| info.arch);
        let gpu =
            gpus.find(|gpu| gpu.suffix == arch.suffix && table.runs_on(*arch, gpu.plain()))?;
        Some((*arch, ptx, gpu))
    });
    refused.min_by_key(|(arch, _, gpu)| arch != gpu)
}
