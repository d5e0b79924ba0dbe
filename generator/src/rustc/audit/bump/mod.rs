//! What a bump from one LLVM to another changes for Rust's users: the facts of `diff --rust`.

mod cause;
mod implications;

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::Serialize;

pub use self::cause::{Cause, Direction};
pub use self::implications::Implication;
use super::specs::Spec;
use super::{Finding, Kind, Llvm, Llvms, Rustc};
use crate::model::diff::changes::Changes;
use crate::support::diagnostic::list;

const NEVER_COMPARED: [&str; 3] = [
    "Data layouts.",
    "The intrinsics of targets other than NVPTX.",
    "What LLVM's C++ decides from the triple, beyond the CPU and the features that it adds in LLVM 18 to 21.",
];

/// All that a bump changes. The fields are the keys of `diff --rust --json`.
#[derive(Default, Serialize)]
pub struct Bump {
    /// The tags of the old LLVM and of the new one.
    pub releases: [String; 2],
    /// How many targets had their defaults compared.
    pub targets_compared: usize,
    pub defaults_changed: Vec<DefaultsChange>,
    /// The findings of missing names that only the new LLVM has.
    pub names_removed: Vec<Finding>,
    pub implications_dropped: Vec<Implication>,
    pub implications_added: Vec<Implication>,
    /// `None` if one of the LLVMs lacks NVPTX.
    pub nvptx: Option<Changes>,
    pub not_compared: Vec<String>,
}

#[derive(Serialize)]
pub struct DefaultsChange {
    pub target: String,
    pub gained: Vec<String>,
    pub lost: Vec<String>,
    /// A cause for each feature of `gained`, and then of `lost`.
    pub causes: Vec<Cause>,
}

impl Bump {
    /// `llvms` holds the old LLVM, then the new one.
    pub fn of(rustc: &Rustc<'_>, llvms: &Llvms, nvptx: Option<Changes>) -> Bump {
        let [old, new] = &llvms.audited[..] else { unreachable!("a bump has two sides") };
        let releases = [old, new].map(|llvm| llvm.tag.to_string());
        let mut bump = Bump { releases, nvptx, ..Bump::default() };
        for spec in rustc.specs {
            match defaults_change(rustc, spec, old, new) {
                Ok(change) => {
                    bump.targets_compared += 1;
                    bump.defaults_changed.extend(change);
                }
                Err(why) => bump.not_compared.push(format!("`{}`: {why}.", spec.name)),
            }
        }
        if rustc.specs.is_empty() {
            let why =
                "The default features of targets, as neither `--rustc` nor `--spec` was given.";
            bump.not_compared.push(why.to_owned());
        }
        bump.compare_names(rustc, llvms, old, new);
        for table in &rustc.tables.readable {
            let (dropped, added) = implications::changes(table, old, new);
            bump.implications_dropped.extend(dropped);
            bump.implications_added.extend(added);
        }
        bump.not_compared.extend(NEVER_COMPARED.map(str::to_owned));
        bump
    }

    fn compare_names(&mut self, rustc: &Rustc<'_>, llvms: &Llvms, old: &Llvm, new: &Llvm) {
        let [before, after] = [old, new].map(|llvm| rustc.findings_against(llvm, llvms));
        let all = rustc.tables.findings.iter().chain(&before).chain(&after);
        let unread = all.filter(|finding| finding.kind == Kind::NotUnderstood).map(|finding| {
            let owner = finding.table.as_ref().or(finding.spec.as_ref());
            let owner = owner.unwrap_or(&finding.in_rustc.file);
            let release = finding.release.as_ref().map(|tag| format!(" in {tag}"));
            format!("`{owner}`{}: {}.", release.unwrap_or_default(), finding.message)
        });
        self.not_compared.extend(unread.unique());

        let known: BTreeSet<_> = before.iter().map(Finding::identity).collect();
        let missing = after.into_iter().filter(|finding| finding.kind == Kind::Missing).unique();
        let (in_both, removed): (Vec<Finding>, Vec<Finding>) =
            missing.partition(|finding| known.contains(&finding.identity()));
        self.names_removed = removed;
        if !in_both.is_empty() {
            self.not_compared.push(format!(
                "Names that rustc passes and both LLVMs lack: {}. `audit` lists them.",
                in_both.len()
            ));
        }
    }
}

/// `None` if the target's defaults stay the same. The error says why they could not be compared.
fn defaults_change(
    rustc: &Rustc<'_>,
    spec: &Spec,
    old: &Llvm,
    new: &Llvm,
) -> Result<Option<DefaultsChange>, String> {
    let (before, after) = match (rustc.defaults(spec, old), rustc.defaults(spec, new)) {
        (Ok(Some(before)), Ok(Some(after))) => (before, after),
        (Ok(_), Ok(_)) => return Ok(None),
        (Err(why), Err(_)) => return Err(why),
        (Err(why), Ok(_)) => return Err(format!("in the old release, {why}")),
        (Ok(_), Err(why)) => return Err(format!("in the new release, {why}")),
    };
    // Such a change has come within a major version, so the sides' versions do not prove it.
    if before.subtarget.cpu != after.subtarget.cpu {
        let [old, new] = [&before, &after].map(|side| side.subtarget.cpu);
        let [was, is] = [&before, &after].map(|side| side.features.keys().copied().collect());
        let differing =
            list(BTreeSet::symmetric_difference(&was, &is).map(|name| format!("`{name}`")));
        return Err(format!(
            "LLVM's C++ takes the CPU `{new}` for `{old}` from some release of the new version on, \
             and their features differ in {differing}"
        ));
    }
    let gained = cause::all(&after, &before, Direction::Gained, new);
    let lost = cause::all(&before, &after, Direction::Lost, new);
    if gained.is_empty() && lost.is_empty() {
        return Ok(None);
    }
    let names = |causes: &[Cause]| causes.iter().map(|cause| cause.feature.clone()).collect();
    Ok(Some(DefaultsChange {
        target: spec.name.clone(),
        gained: names(&gained),
        lost: names(&lost),
        causes: gained.into_iter().chain(lost).collect(),
    }))
}
