//! Our table for rustc against the one that a rustc was built with.

use std::collections::BTreeSet;

use crate::diagnostic::{Result, list};
use crate::model::Model;
use crate::runtime::Feature;
use crate::source::Program;
use crate::threads::in_parallel;
use crate::verify::Findings;

fn print(rustc: &Program, what: &str, flag: Option<&str>) -> Result<String> {
    rustc.ask(
        &["--target", "nvptx64-nvidia-cuda", "--print", what]
            .into_iter()
            .chain(flag)
            .collect::<Vec<_>>(),
    )
}

fn enabled(rustc: &Program, flag: Option<&str>) -> Result<BTreeSet<Feature>> {
    let cfg = print(rustc, "cfg", flag)?;
    Ok(cfg
        .lines()
        .filter_map(|line| line.strip_prefix("target_feature=")?.trim_matches('"').parse().ok())
        .collect())
}

pub fn verify(rustc: &Program, model: &Model) -> Result<Findings> {
    let banner = rustc.ask(&["--version"])?;
    let version = banner.lines().find(|line| line.starts_with("rustc 1."));
    let mut findings = Findings::new(
        version
            .ok_or_else(|| rustc.error("is of an unknown version: `--version` names no rustc"))?
            .to_owned(),
    );

    let listing = print(rustc, "target-features", None)?;
    let section = |title: &str| -> BTreeSet<Feature> {
        let lines = listing
            .lines()
            .skip_while(|line| !line.starts_with(title))
            .skip(1)
            .take_while(|line| line.starts_with(' '));
        lines.filter_map(|line| line.split_whitespace().next()?.parse().ok()).collect()
    };
    let (table, llvm_only) =
        (section("Features supported by rustc"), section("Code-generation features"));
    if table.is_empty() && llvm_only.is_empty() {
        return Err(rustc.error("lists no NVPTX features"));
    }
    // rustc lists no feature that its own LLVM lacks, whatever its table holds.
    let (ours, hidden): (BTreeSet<_>, BTreeSet<_>) =
        model.rustc_rows()?.into_keys().partition(|f| table.contains(f) || llvm_only.contains(f));
    let (theirs, older): (BTreeSet<_>, BTreeSet<_>) =
        table.into_iter().partition(|feature| model.settings.baseline.keeps(*feature));
    for (what, is_arch) in [("archs", true), ("PTX versions", false)] {
        let kind = |set: &BTreeSet<Feature>| {
            set.iter().copied().filter(|f| matches!(f, Feature::Arch(_)) == is_arch).collect()
        };
        findings.compare_sets(what, &kind(&ours), &kind(&theirs));
    }

    let (common, always) =
        (Vec::from_iter(ours.intersection(&theirs).copied()), enabled(rustc, None)?);
    let actual = in_parallel(&common, |feature| {
        enabled(rustc, Some(&format!("-Ctarget-feature=+{feature}")))
    })?;
    let rows = common.iter().zip(actual).map(|(&feature, actual)| {
        let expected =
            |other: &Feature| always.contains(other) || model.order.includes(feature, *other);
        let differing = || common.iter().filter(|other| expected(other) != actual.contains(other));
        let words = |on: &dyn Fn(&Feature) -> bool| {
            list(differing().map(|other| {
                format!("{} {other}", if on(other) { "implies" } else { "does not imply" })
            }))
        };
        (feature, words(&expected), words(&|other| actual.contains(other)))
    });
    findings.compare("implications", rows);
    for (features, why) in [(older, "below our baseline"), (hidden, "not in this rustc's LLVM")] {
        findings.remarks.extend(
            (!features.is_empty()).then(|| format!("  not compared, as {why}: {}", list(features))),
        );
    }
    Ok(findings)
}
