//! Explains why a Rust target enables a feature by default with one LLVM release but not with
//! another.

use serde::Serialize;

use crate::rustc::audit::defaults::{Defaults, Source, Subtarget};
use crate::rustc::audit::{Line, Llvm};
use crate::rustc::stability::Access;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    Gained,
    Lost,
}

/// Explains why a Rust target gains or loses one default feature when LLVM is upgraded. The field
/// names are keys in the output of `diff --rust --json`.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Cause {
    /// The feature's name in rustc, which may differ from its name in LLVM.
    pub feature: String,
    pub change: Direction,
    pub stable: bool,
    /// Whether the feature can affect the calling convention, which is so if rustc mentions it in a
    /// method such as `abi_required_features`.
    pub abi: bool,
    pub message: String,
    /// The file and line of the changed TableGen record in the new LLVM. `None` if the cause is not
    /// in a `.td` file.
    pub in_llvm: Option<Line>,
}

/// Explains each default feature that a Rust target has in `with` but not in `without`, which were
/// computed with two different LLVM releases. `change` is `Gained` if `with` comes from the newer
/// release, and `Lost` otherwise. `new` is the newer release.
pub fn all(
    with: &Defaults<'_>,
    without: &Defaults<'_>,
    change: Direction,
    new: &Llvm,
) -> Vec<Cause> {
    let sides = Sides { with: &with.subtarget, without: &without.subtarget, change, new };
    let mut causes = Vec::new();
    for (&feature, &reported) in &with.features {
        if without.features.contains_key(feature) {
            continue;
        }
        let passed = with.passed(reported).ok().flatten();
        let names = passed.map(|passed| passed.all_names()).unwrap_or_default();
        let is_off = |name: &&String| !without.subtarget.on.contains_key(name.as_str());
        let (mut message, in_llvm) = match names.iter().find(is_off) {
            Some(name) => sides.explain(name),
            None => {
                (format!("`to_llvm_features` treats `{reported}` otherwise in this LLVM"), None)
            }
        };
        if reported != feature {
            message += &format!(", and in rustc `{reported}` implies `{feature}`");
        }
        let table = with.table;
        causes.push(Cause {
            feature: feature.to_owned(),
            change,
            stable: table.row(feature).is_some_and(|row| row.access == Access::Stable),
            abi: table
                .listed
                .iter()
                .any(|listed| listed.feature == feature && listed.is_about_the_abi()),
            message,
            in_llvm,
        });
    }
    causes
}

/// The LLVM features of one Rust target under two LLVM releases. The feature that is to be
/// explained is enabled in `with` and disabled in `without`.
struct Sides<'s> {
    with: &'s Subtarget<'s>,
    without: &'s Subtarget<'s>,
    change: Direction,
    new: &'s Llvm,
}

impl Sides<'_> {
    fn differ_in(&self, name: &str) -> bool {
        self.with.on.contains_key(name) && !self.without.on.contains_key(name)
    }

    /// Explains why the LLVM feature `name` is enabled with only one of the two releases. It
    /// follows the chain of implications back to the first step at which they differ. Returns a
    /// sentence, and the line of the responsible TableGen record in the new release if there is
    /// one.
    fn explain(&self, name: &str) -> (String, Option<Line>) {
        let is_gained = self.change == Direction::Gained;
        let new = if is_gained { self.with } else { self.without };
        let now = if is_gained { "now" } else { "no longer" };
        let opposite = if is_gained { "no longer" } else { "now" };
        let record = |name: &str| self.new.record(new.target, name);
        if let Some(needed) = self.without.cleared_by.get(name) {
            let message =
                format!("`{name}` {opposite} implies `{needed}`, which the spec turns off");
            return (message, record(name));
        }
        let cpu = new.cpu;
        match self.with.on[name] {
            Source::ImpliedBy(parent) if self.differ_in(parent) => self.explain(parent),
            Source::ImpliedBy(parent) => {
                (format!("`{parent}` {now} implies `{name}`"), record(parent))
            }
            Source::Cpu => {
                let message = format!("the CPU `{cpu}` {now} turns on `{name}`");
                (message, self.new.cpu_record(new.target, cpu))
            }
            Source::Spec | Source::Triple if !self.without.target.features.contains_key(name) => {
                (format!("the target asks for `{name}`, which LLVM {now} has"), record(name))
            }
            Source::Spec => (format!("`to_llvm_features` {now} passes `{name}`"), None),
            Source::Triple => (format!("LLVM's C++ {now} turns on `{name}`"), None),
        }
    }
}
