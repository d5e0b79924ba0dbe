//! Asks an llc what it knows about NVPTX.

use super::{AliasRow, FeatureRow, Listing, ProcessorRow};
use crate::diagnostic::Result;
use crate::runtime::{Arch, Feature, PtxVersion};
use crate::source::{Program, Tag};

const TARGET: &str = "-mtriple=nvptx64-nvidia-cuda";

pub struct Help {
    pub cpus: Vec<String>,
    /// Each with its description.
    pub features: Vec<(String, String)>,
}

/// The `.target` and `.version` of an empty module.
#[derive(Clone, Debug, PartialEq)]
pub struct Emitted {
    pub target: String,
    pub version: PtxVersion,
}

pub fn version(llc: &Program) -> Result<Tag> {
    let banner = llc.ask(&["--version"])?;
    let number = banner
        .split_once("LLVM version ")
        .and_then(|(_, rest)| rest.split(|c: char| !c.is_ascii_digit() && c != '.').next());
    number
        .and_then(|number| number.parse().ok())
        .ok_or_else(|| llc.error("is of an unknown version: `--version` names no LLVM version"))
}

pub fn help(llc: &Program) -> Result<Help> {
    let text = llc.ask(&[TARGET, "-mcpu=help"])?;
    let section = |title: &str| {
        let lines = text.lines().skip_while(|line| !line.starts_with(title)).skip(1);
        let rows = lines
            .take_while(|line| line.is_empty() || line.starts_with(' '))
            .filter_map(|line| line.split_once(" - "));
        rows.map(|(name, about)| {
            (name.trim().to_owned(), about.trim().trim_end_matches('.').to_owned())
        })
        .collect::<Vec<_>>()
    };
    let cpus = section("Available CPUs").into_iter().map(|(name, _)| name).collect();
    let help = Help { cpus, features: section("Available features") };
    if help.cpus.is_empty() || help.features.is_empty() {
        return Err(llc.error("lists no CPUs or no features for NVPTX"));
    }
    Ok(help)
}

/// The inner error is llc's refusal.
pub fn emit(
    llc: &Program,
    cpu: &str,
    ptx: Option<PtxVersion>,
) -> Result<std::result::Result<Emitted, String>> {
    let (cpu, ptx) =
        (format!("-mcpu={cpu}"), ptx.map(|ptx| format!("-mattr=+{}", Feature::Ptx(ptx))));
    let answer =
        llc.run(&[TARGET, &cpu].into_iter().chain(ptx.as_deref()).collect::<Vec<_>>(), "")?;
    let directive = |name: &str| {
        answer.text.lines().find_map(|line| line.strip_prefix(name)?.split([',', ' ']).next())
    };
    Ok(
        match (
            directive(".target "),
            directive(".version ").and_then(|version| version.parse().ok()),
        ) {
            (Some(target), Some(version)) if answer.success => {
                Ok(Emitted { target: target.to_owned(), version })
            }
            _ => Err(answer.complaint().to_owned()),
        },
    )
}

pub fn measure(llc: &Program) -> Result<Listing> {
    let mut listing = Listing { tag: Some(version(llc)?), measured: true, ..Listing::default() };
    let mut help = help(llc)?;
    help.features.sort_by_key(|(name, _)| name.parse::<Feature>().ok());
    help.cpus.sort_by_key(|name| name.parse::<Arch>().ok());
    let lowest = help
        .features
        .iter()
        .filter(|(name, _)| name.starts_with("ptx"))
        .find_map(|(name, _)| name.parse().ok());
    for name in help.cpus {
        // A default is not always the minimum (sm_30 before 22), so ask for less first. An llc
        // then raises the version to the minimum, or refuses because its default is that.
        let emitted = match emit(llc, &name, lowest)? {
            Ok(emitted) => emitted,
            Err(_) => emit(llc, &name, None)?
                .map_err(|why| llc.error(format_args!("emits nothing for {name}: {why}")))?,
        };
        listing.minimums.extend(name.parse().ok().map(|arch: Arch| (arch, emitted.version)));
        let features: Vec<String> = help
            .features
            .iter()
            .map(|(feature, _)| feature)
            .filter(|f| **f == name)
            .cloned()
            .collect();
        if features.is_empty() && emitted.target != name {
            listing.aliases.push(AliasRow { name, alias_of: emitted.target, place: None });
        } else {
            listing.processors.push(ProcessorRow { name, features, place: None });
        }
    }
    // llc shows no field, value or implication.
    let row = |(name, description)| FeatureRow {
        name,
        description,
        field: String::new(),
        value: String::new(),
        implies: Vec::new(),
        place: None,
    };
    listing.features = help.features.into_iter().map(row).collect();
    Ok(listing)
}
