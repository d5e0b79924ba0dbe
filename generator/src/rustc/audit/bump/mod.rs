//! Computes the report of `diff --rust`: what changes for Rust's users when rustc is upgraded from
//! one LLVM release to another.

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

/// What upgrading rustc from one LLVM release to another changes for Rust's targets and features.
/// The field names are the keys in the output of `diff --rust --json`.
#[derive(Default, Serialize)]
pub struct Bump {
    /// The tags of the old LLVM and of the new one.
    pub releases: [String; 2],
    /// The number of Rust targets whose default features could be compared between the two
    /// releases.
    pub targets_compared: usize,
    pub defaults_changed: Vec<DefaultsChange>,
    /// A finding for each feature or CPU name that rustc passes and that is missing from the new
    /// LLVM only.
    pub names_removed: Vec<Finding>,
    pub implications_dropped: Vec<Implication>,
    pub implications_added: Vec<Implication>,
    /// The changes to the NVPTX back end's architectures and PTX versions. `None` if either LLVM
    /// lacks that back end.
    pub nvptx: Option<Changes>,
    pub not_compared: Vec<String>,
}

#[derive(Serialize)]
pub struct DefaultsChange {
    pub target: String,
    pub gained: Vec<String>,
    pub lost: Vec<String>,
    /// An explanation for each feature in `gained`, followed by one for each feature in `lost`.
    pub causes: Vec<Cause>,
}

impl Bump {
    /// Compares what `rustc` gets from two LLVM releases. `llvms` must hold exactly two: the old
    /// release and then the new one.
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
        let before = rustc.findings_against(old, llvms);
        let after = rustc.findings_against(new, llvms);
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

/// Compares the features that the Rust target `spec` enables by default with the LLVM releases
/// `old` and `new`. Returns `None` if they are the same. The error says why they could not be
/// compared.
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
    // LLVM has changed which CPU `generic` stands for in a point release, but the rules in
    // `defaults::in_cpp` go by major version. So it is not certain that these two releases differ.
    if before.subtarget.cpu != after.subtarget.cpu {
        let old = before.subtarget.cpu;
        let new = after.subtarget.cpu;
        let was = before.features.keys().copied().collect();
        let is = after.features.keys().copied().collect();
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
