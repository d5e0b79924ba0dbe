//! Looks up intrinsics by name in the stored measurements of the pinned LLVM releases.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::call::{Call, PREFIX, takes_a_sampler};
use super::record::{Answer, Measurement, Member};
use crate::measure::{ByArch, InLlvm, Intrinsic, Measured};
use crate::support::diagnostic::{Result, Text};

/// The unparsed files of `vendor-td/intrinsics/` for a set of LLVM releases.
pub struct Catalogue {
    /// The file for each major version of LLVM, or `None` if that version has not been measured.
    pub files: BTreeMap<u16, Option<Arc<Text>>>,
}

/// Strips the quotes and the `@` or `%` from a name that the user `typed` or pasted. Returns `None`
/// if the rest does not start with `llvm.nvvm.`.
pub fn intrinsic_name(typed: &str) -> Option<&str> {
    let name = typed.trim_matches(['@', '%', '"', '\'', '`']);
    name.starts_with(PREFIX).then_some(name)
}

/// The prefixes of `name` that could be an intrinsic's name, longest first and without
/// `llvm.nvvm.`. `llvm.nvvm.fabs.ftz.f16` gives `fabs.ftz.f16`, `fabs.ftz` and `fabs`.
fn stems(name: &str) -> impl Iterator<Item = &str> {
    let name = name.strip_prefix(PREFIX).unwrap_or(name);
    std::iter::successors(Some(name), |stem| Some(stem.rsplit_once('.')?.0))
}

impl Catalogue {
    /// Parses every file completely. The result is keyed by LLVM's major version.
    pub fn all(&self) -> Result<BTreeMap<u16, Measurement>> {
        self.parse(|_| true)
    }

    fn parse(&self, is_wanted: impl Fn(&str) -> bool) -> Result<BTreeMap<u16, Measurement>> {
        let files = self.files.iter().filter_map(|(major, file)| Some((*major, file.as_ref()?)));
        files.map(|(major, file)| Ok((major, Measurement::parse(file, &is_wanted)?))).collect()
    }

    /// Looks up each of `names`, such as `llvm.nvvm.fabs.f16`, in every LLVM. A name that no
    /// measured LLVM defines or auto-upgrades is missing from the result.
    pub fn find<'n>(&self, names: &[&'n str]) -> Result<BTreeMap<&'n str, Intrinsic>> {
        let wanted: FxHashSet<&str> = names.iter().flat_map(|name| stems(name)).collect();
        let measurements = self.parse(|name| wanted.contains(name))?;
        let unmeasured: BTreeMap<u16, InLlvm> =
            self.files.keys().map(|major| (*major, InLlvm::Unmeasured)).collect();
        let blank = |name: &&'n str| {
            (*name, Intrinsic { name: (*name).to_owned(), by_llvm: unmeasured.clone() })
        };
        let mut found: BTreeMap<&str, Intrinsic> = names.iter().map(blank).collect();
        for (major, measurement) in &measurements {
            let tried = Rc::new(measurement.tried.clone());
            let by_name = measurement.by_name();
            for (name, intrinsic) in &mut found {
                let row = stems(name).find_map(|stem| by_name.get(stem));
                let in_llvm = row.map(|(member, answer)| in_llvm(name, member, answer, &tried));
                intrinsic.by_llvm.insert(*major, in_llvm.unwrap_or(InLlvm::Absent));
            }
        }
        found.retain(|_, intrinsic| !intrinsic.llvms().is_empty());
        Ok(found)
    }
}

/// Decides what the stored `answer` of `member` says about the intrinsic `name`. `name` is the
/// member's name, possibly followed by a suffix of types. The answer applies if those types equal
/// the measured ones, or differ from them only in pointer types.
fn in_llvm(name: &str, member: &Member, answer: &Answer, tried: &Rc<ByArch>) -> InLlvm {
    let suffix = member.call.as_ref().map_or("", |call| call.suffix.as_str());
    let typed = name.get(PREFIX.len() + member.intrinsic().len()..).unwrap_or_default();
    let is_exact = name == member.full_name() || typed == suffix;
    let values = |suffix: &str| suffix.split('.').filter(|part| !is_pointer(part)).join(".");
    if !is_exact && (suffix.is_empty() || !typed.split('.').skip(1).all(is_type)) {
        return InLlvm::Absent;
    }
    match answer {
        Answer::NotProbed(why) => InLlvm::NotProbed(why.clone()),
        Answer::Gated(_) if !is_exact && values(typed) != values(suffix) => {
            InLlvm::NotProbed("those types were not tried".to_owned())
        }
        Answer::Gated(gates) => {
            let is_chosen = |call: &&Call| call.has_constants() || typed != suffix;
            InLlvm::Measured(Measured {
                gates: gates.clone(),
                tried: Rc::clone(tried),
                call: member
                    .call
                    .as_ref()
                    .filter(is_chosen)
                    .map(|call| call.shown(member.intrinsic())),
                is_other_overload: !is_exact,
                takes_a_sampler: takes_a_sampler(&member.name),
            })
        }
    }
}

/// Whether `part`, a dot-separated part of an intrinsic's name, spells a type, such as `p3`, `i32`,
/// `v2bf16` or the typed pointer `p0i8`.
fn is_type(part: &str) -> bool {
    let letters = part.split(|c: char| c.is_ascii_digit()).filter(|letters| !letters.is_empty());
    let is_kind = |letters: &str| ["p", "i", "f", "bf", "v"].contains(&letters);
    part.ends_with(|c: char| c.is_ascii_digit()) && letters.into_iter().all(is_kind)
}

fn is_pointer(part: &str) -> bool {
    part.starts_with('p')
}
