//! Compares the measured intrinsics of two LLVM releases, for the command `diff`.

use serde::Serialize;

use super::record::{Answer, Measurement, NameKind};
use super::words::gates_in_words;
use crate::measure::ByArch;
use crate::runtime::Support;

/// The differences between the intrinsics of an old and a new LLVM. Each list is sorted, and the
/// names include `llvm.nvvm.`.
#[derive(Default, Serialize)]
pub struct IntrinsicChanges {
    pub intrinsics_added: Vec<String>,
    /// The intrinsics that the new LLVM neither defines nor auto-upgrades.
    pub intrinsics_removed: Vec<String>,
    /// The intrinsics that the new LLVM no longer defines, but still auto-upgrades when it reads
    /// IR.
    pub intrinsics_upgraded: Vec<String>,
    /// The intrinsics that both LLVMs have, but on different archs or PTX versions. Only the archs
    /// and versions that were tried with both LLVMs are compared.
    pub intrinsics_changed: Vec<GateChange>,
}

/// An intrinsic that works on different archs or PTX versions in the new LLVM than in the old one.
#[derive(Serialize)]
pub struct GateChange {
    pub name: String,
    /// Where the intrinsic works in the old LLVM, such as `sm_80 or newer`. `new` says the same
    /// for the new LLVM.
    pub old: String,
    pub new: String,
}

impl IntrinsicChanges {
    pub fn between(old: &Measurement, new: &Measurement) -> IntrinsicChanges {
        let common = within(&old.tried, &new.tried);
        let old = old.by_name();
        let new = new.by_name();
        let mut changes = IntrinsicChanges::default();
        for (name, (member, _)) in &new {
            if member.kind == NameKind::Listed && !old.contains_key(name) {
                changes.intrinsics_added.push(member.full_name());
            }
        }
        for (name, (member, before)) in &old {
            let Some((now, after)) = new.get(name) else {
                // An auto-upgraded name is measured with only one type. Its other overloads are
                // missing from the measurement, and may still work, so they are not reported as
                // removed.
                if member.kind != NameKind::Overload {
                    changes.intrinsics_removed.push(member.full_name());
                }
                continue;
            };
            if member.kind == NameKind::Listed && now.kind == NameKind::Upgraded {
                changes.intrinsics_upgraded.push(member.full_name());
            }
            let works = |answer: &Answer| Some(within(&answer.gates()?.works, &common));
            let in_words = |answer: &Answer| match works(answer) {
                Some(works) => gates_in_words(&open_ended(works, &common), &common),
                None => "unknown".to_owned(),
            };
            if works(before) != works(after) {
                changes.intrinsics_changed.push(GateChange {
                    name: member.full_name(),
                    old: in_words(before),
                    new: in_words(after),
                });
            }
        }
        changes
    }
}

/// The intersection of `all` and `limits`: the archs that are in both, each with the PTX versions
/// that are in both.
fn within(all: &ByArch, limits: &ByArch) -> ByArch {
    let clipped = all.iter().filter_map(|(arch, support)| {
        let limit = limits.get(arch)?;
        let oldest = support.oldest.max(limit.oldest);
        let newest = support.newest.into_iter().chain(limit.newest).min();
        newest.is_none_or(|newest| oldest <= newest).then_some((*arch, Support { oldest, newest }))
    });
    clipped.collect()
}

/// Removes the upper bound from each range of `works` that ends where its range in `limits` does.
/// Such a bound only shows where measuring stopped, and not that the intrinsic was removed.
fn open_ended(mut works: ByArch, limits: &ByArch) -> ByArch {
    for (arch, support) in &mut works {
        support.newest.take_if(|newest| Some(*newest) == limits[arch].newest);
    }
    works
}
