//! Computes the features that a Rust target enables by default with a given LLVM release, without
//! building rustc. The result is what `rustc --print cfg` would list as `target_feature`, plus the
//! features that rustc hides from users.

mod bless;
mod file;
mod in_cpp;
mod subtarget;

use std::collections::BTreeMap;

pub use self::file::DefaultsFile;
pub use self::subtarget::{Source, Subtarget};
use super::specs::Spec;
use super::tables::RustcTable;
use super::{Llvm, Rustc};
use crate::rustc::mapping::{Mapping, Outcome, Passed};

/// The features that one Rust target enables by default with one LLVM release, and how they came to
/// be enabled.
pub struct Defaults<'t> {
    pub table: &'t RustcTable,
    pub subtarget: Subtarget<'t>,
    /// Maps each feature that is enabled by default to the reason, both under their names in rustc.
    /// The reason is the feature itself if LLVM has it enabled, or else an enabled feature that
    /// implies it in rustc's table.
    pub features: BTreeMap<&'t str, &'t str>,
    mapping: &'t Mapping,
    major: u16,
    follows_own_table: bool,
}

impl Rustc<'_> {
    /// Computes the features that the target `spec` enables by default when rustc uses `llvm`.
    /// Returns `Ok(None)` if rustc has no feature table for the target's architecture. The error
    /// says why the features could not be determined.
    pub fn defaults<'t>(
        &'t self,
        spec: &'t Spec,
        llvm: &'t Llvm,
    ) -> Result<Option<Defaults<'t>>, String> {
        let (arch, back_end) = spec.arch().ok_or("the LLVM target of its arch is unknown")?;
        let found = self.tables.readable.iter().find_map(|table| {
            Some((table, table.mappings.iter().find(|mapping| mapping.has(arch))?))
        });
        let Some((table, mapping)) = found else {
            if self.tables.readable.len() < self.tables.summaries.len() {
                return Err("its feature table may be one that could not be read".to_owned());
            }
            return Ok(None);
        };
        let lacks = |what: &str, name: &str| format!("LLVM has no {what} `{name}`");
        let target =
            llvm.targets.get(back_end.name).ok_or_else(|| lacks("target", back_end.name))?;
        let major = llvm.tag.major;
        let cpu = in_cpp::cpu(arch, spec.cpu().ok_or("it has no default CPU")?, major);
        let subtarget = Subtarget::new(target, cpu).ok_or_else(|| lacks("CPU", cpu))?;

        let mut defaults = Defaults {
            table,
            subtarget,
            features: BTreeMap::new(),
            mapping,
            major,
            follows_own_table: spec.follows_own_table(),
        };
        let first = in_cpp::before_flags(arch, cpu, spec.triple(), target)?;
        defaults.subtarget.turn_on(first, Source::Triple);
        for flag in spec.flags() {
            defaults.pass(flag)?;
        }
        if spec.uses_wasm_exceptions() {
            defaults.subtarget.turn_on(["exception-handling"], Source::Spec);
        }
        let on: Vec<&str> = defaults.subtarget.on.keys().copied().collect();
        let last = in_cpp::after_flags(arch, cpu, &on);
        defaults.subtarget.turn_on(last.iter().map(String::as_str), Source::Triple);
        defaults.ask_llvm()?;
        Ok(Some(defaults))
    }
}

impl<'t> Defaults<'t> {
    /// Returns the names that rustc passes to this LLVM version for its `feature`, or `None` if
    /// `to_llvm_features` passes nothing for it. It is an error if the arm that decides this could
    /// not be parsed.
    pub fn passed(&self, feature: &'t str) -> Result<Option<Passed<'t>>, String> {
        match self.mapping.outcome(feature, self.major) {
            Outcome::Passed(passed) => Ok(Some(passed)),
            Outcome::Hidden { .. } => Ok(None),
            Outcome::Unknown => Err(format!("the arm for `{feature}` could not be read")),
        }
    }

    /// Returns the features that rustc enables or disables together with `feature`. `related` holds
    /// `feature` and those linked to it by implications in rustc's table. rustc 1.91 and newer uses
    /// all of them, and an older rustc only `feature` itself.
    fn followed(&self, feature: &str, related: impl IntoIterator<Item = &'t str>) -> Vec<&'t str> {
        related.into_iter().filter(|other| self.follows_own_table || *other == feature).collect()
    }

    /// Applies one feature flag of a target specification, such as `+sse2` or `-neon`, to the
    /// simulated LLVM subtarget. This mirrors rustc's `target_spec_to_backend_features`.
    fn pass(&mut self, flag: &'t str) -> Result<(), String> {
        match flag.split_at_checked(1) {
            Some(("+", feature)) => {
                for implied in self.followed(feature, self.table.implied_by(feature)) {
                    let names = self.passed(implied)?.map(|passed| passed.all_names());
                    let names = names.iter().flatten().map(String::as_str);
                    self.subtarget.turn_on(names, Source::Spec);
                }
            }
            Some(("-", feature)) => {
                for implying in self.followed(feature, self.table.implying(feature)) {
                    for name in self.passed(implying)?.iter().flat_map(Passed::parts) {
                        self.subtarget.turn_off(name);
                    }
                }
            }
            _ => return Err(format!("`{flag}` starts with neither `+` nor `-`")),
        }
        Ok(())
    }

    /// Fills `self.features` from the simulated LLVM subtarget, as rustc's `cfg_target_feature`
    /// does. A rustc feature is enabled if all the LLVM features that it maps to are enabled, or if
    /// an enabled feature implies it in rustc's table.
    fn ask_llvm(&mut self) -> Result<(), String> {
        for row in &self.table.rows {
            let Some(passed) = self.passed(&row.name)? else { continue };
            if passed.all_names().iter().all(|name| self.subtarget.on.contains_key(name.as_str())) {
                self.features.insert(&row.name, &row.name);
                for implied in self.followed(&row.name, self.table.implied_by(&row.name)) {
                    self.features.entry(implied).or_insert(&row.name);
                }
            }
        }
        Ok(())
    }
}
