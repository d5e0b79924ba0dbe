//! Computes the report of `diff --rust`: what changes for Rust's users when rustc is upgraded from
//! one LLVM release to another.

mod cause;
mod implications;
mod intrinsics;

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::Serialize;

pub use self::cause::{Cause, Direction};
pub use self::implications::Implication;
pub use self::intrinsics::{Effect, IntrinsicChange};
use super::layouts;
use super::specs::Spec;
use super::{Finding, Kind, Llvm, Llvms, Rustc};
use crate::model::diff::changes::Changes;
use crate::support::diagnostic::list;

/// The limit of `defaults::in_cpp`, which every report states.
const NEVER_COMPARED: &str = "Defaults that LLVM's C++ code adds or drops in LLVM 22 or newer were \
    not checked. That code is not read: the CPU and features that it picks for a triple are taken \
    from built-in rules for LLVM 18 to 21.";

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
    /// A finding for each name that rustc needs for a feature, and that only the new LLVM's CPUs do
    /// not turn on.
    pub dead_names: Vec<Finding>,
    pub layouts_changed: Vec<LayoutChange>,
    pub intrinsics_changed: Vec<IntrinsicChange>,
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

/// A Rust target whose data layout is not the one that the new LLVM has for it.
#[derive(Serialize)]
pub struct LayoutChange {
    pub target: String,
    /// The layout in the target's specification.
    pub old: String,
    /// The layout that the new LLVM's llc has.
    pub new: String,
}

impl LayoutChange {
    /// Describes the change, naming only the parts of the layout that differ.
    pub fn difference(&self) -> String {
        layouts::difference(&self.old, &self.new)
    }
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
        bump.compare_layouts(rustc.specs, new);
        bump.compare_intrinsics(rustc, llvms, old, new);
        bump.not_compared.push(NEVER_COMPARED.to_owned());
        bump
    }

    fn compare_layouts(&mut self, specs: &[Spec], new: &Llvm) {
        for spec in specs {
            if let Some(in_spec) = spec.data_layout()
                && let Some(Ok(in_llvm)) = new.layouts.of(spec)
                && in_spec != in_llvm
            {
                let target = spec.name.clone();
                let change = LayoutChange { target, old: in_spec.to_owned(), new: in_llvm.clone() };
                self.layouts_changed.push(change);
            }
        }
        self.not_compared.extend(layouts::not_compared(specs, new));
    }

    fn compare_intrinsics(&mut self, rustc: &Rustc<'_>, llvms: &Llvms, old: &Llvm, new: &Llvm) {
        self.intrinsics_changed = intrinsics::changes(&rustc.stdarch, old, new, llvms);
        self.not_compared.extend(rustc.stdarch.unreadable());
        self.not_compared.extend(intrinsics::not_compared(&rustc.stdarch, old, new, llvms));
    }

    /// Fills `names_removed` and `dead_names` with the findings that only the new LLVM has.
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
        let mut only_in_new = |kind: Kind, what: &str| {
            let of_kind = after.iter().filter(|finding| finding.kind == kind).unique().cloned();
            let (in_both, in_new): (Vec<Finding>, Vec<Finding>) =
                of_kind.partition(|finding| known.contains(&finding.identity()));
            if !in_both.is_empty() {
                self.not_compared.push(format!("{what}: {}. `audit` lists them.", in_both.len()));
            }
            in_new
        };
        let removed = only_in_new(Kind::Missing, "Names that rustc passes and both LLVMs lack");
        let dead = only_in_new(Kind::DeadName, "Names that the CPUs of neither LLVM turn on");
        self.names_removed = removed;
        self.dead_names = dead;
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
