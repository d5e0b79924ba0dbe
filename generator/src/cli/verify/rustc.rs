//! Compares the NVPTX target features and implications that we generate with those that a real
//! rustc executable reports.

use std::collections::BTreeSet;

use super::Findings;
use crate::model::{Model, Order, ReleasedRustc};
use crate::runtime::Feature;
use crate::rustc::implications;
use crate::rustc::snippets::ordinary_features;
use crate::support::diagnostic::{Result, list};
use crate::support::program::Program;
use crate::support::threads::in_parallel;

type Features = BTreeSet<Feature>;

pub fn rustc(rustc: &Program, model: &Model, released: &ReleasedRustc) -> Result<Findings> {
    let banner = rustc.ask(&["--version"])?;
    let Some(version) = banner.lines().find(|line| line.starts_with("rustc 1.")) else {
        return Err(rustc.error("is of an unknown version: `--version` names no rustc"));
    };
    let mut findings = Findings::new(version.to_owned());

    let listing = print(rustc, &["target-features"])?;
    let in_table = section(&listing, "Features supported by rustc");
    let only_in_llvm = section(&listing, "Code-generation features");
    if in_table.is_empty() && only_in_llvm.is_empty() {
        return Err(rustc.error("lists no NVPTX features"));
    }

    // `rustc --print target-features` omits any feature that rustc's LLVM lacks, even if rustc's
    // feature table has it. So only the features that appear in the output can be compared.
    let is_listed =
        |feature: &Feature| in_table.contains(feature) || only_in_llvm.contains(feature);
    let (ours, hidden): (Features, Features) =
        ordinary_features(model)?.into_iter().partition(is_listed);
    let (theirs, older): (Features, Features) =
        in_table.iter().partition(|feature| model.settings.baseline.keeps(**feature));

    let (our_archs, our_ptx) = archs_and_ptx(&ours);
    let (their_archs, their_ptx) = archs_and_ptx(&theirs);
    findings.compare_sets("archs", &our_archs, &their_archs);
    findings.compare_sets("PTX versions", &our_ptx, &their_ptx);
    compare_implications(&mut findings, rustc, model, &(&ours & &theirs))?;

    // `vendor-td/rustc.toml` describes a stable release of rustc, so compare it only with a stable
    // rustc. A nightly, beta or local build, such as `rustc 1.100.0-nightly`, may have newer
    // features.
    let is_release = version.split_whitespace().nth(1).is_some_and(|number| !number.contains('-'));
    if is_release {
        let is_comparable =
            |feature: &Feature| is_listed(feature) && model.settings.baseline.keeps(*feature);
        let stored: Features = released.features.iter().copied().filter(is_comparable).collect();
        findings.compare_sets("released features in vendor-td/rustc.toml", &stored, &theirs);
    } else {
        let remark = "  not compared, as this rustc is no release: vendor-td/rustc.toml";
        findings.remarks.push(remark.to_owned());
    }

    for (features, why) in [(older, "below our baseline"), (hidden, "not in this rustc's LLVM")] {
        if !features.is_empty() {
            findings.remarks.push(format!("  not compared, as {why}: {}", list(features)));
        }
    }
    Ok(findings)
}

fn compare_implications(
    findings: &mut Findings,
    rustc: &Program,
    model: &Model,
    common: &Features,
) -> Result<()> {
    let order = Order::from_edges(&implications(model, common, common));
    let always_on = enabled(rustc, &[])?;
    let features: Vec<Feature> = common.iter().copied().collect();
    let rows = in_parallel(&features, |&feature| {
        let actual = enabled(rustc, &[&format!("-Ctarget-feature=+{feature}")])?;
        let mut expected = always_on.clone();
        expected.extend(common.iter().filter(|other| order.includes(feature, **other)));
        let differing = &(&expected ^ &actual) & common;
        Ok((feature, claims(&expected, &differing), claims(&actual, &differing)))
    })?;
    findings.compare("implications", rows);
    Ok(())
}

/// Formats a list that says, for each of `features`, whether it is in the set `implied`. An example
/// is "implies sm_90, does not imply sm_100".
fn claims(implied: &Features, features: &Features) -> String {
    list(features.iter().map(|feature| {
        let verb = if implied.contains(feature) { "implies" } else { "does not imply" };
        format!("{verb} {feature}")
    }))
}

fn archs_and_ptx(features: &Features) -> (Features, Features) {
    features.iter().partition(|feature| feature.arch().is_some())
}

fn print(rustc: &Program, arguments: &[&str]) -> Result<String> {
    rustc.ask(&[&["--target", "nvptx64-nvidia-cuda", "--print"], arguments].concat())
}

/// Parses `listing`, the output of `rustc --print target-features`, and returns the architectures
/// and PTX versions in the section whose heading starts with `title`.
fn section(listing: &str, title: &str) -> Features {
    let below = listing.lines().skip_while(|line| !line.starts_with(title)).skip(1);
    let rows = below.take_while(|line| line.starts_with(' '));
    rows.filter_map(|row| row.split_whitespace().next()?.parse().ok()).collect()
}

/// Returns the NVPTX target features that `rustc --print cfg` reports as enabled when rustc is
/// given the extra command-line `flags`.
fn enabled(rustc: &Program, flags: &[&str]) -> Result<Features> {
    let cfg = print(rustc, &[&["cfg"], flags].concat())?;
    let values = cfg.lines().filter_map(|line| line.strip_prefix("target_feature="));
    Ok(values.filter_map(|value| value.trim_matches('"').parse().ok()).collect())
}
