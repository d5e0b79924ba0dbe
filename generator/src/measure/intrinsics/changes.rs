//! What changed among the intrinsics from one LLVM to another.

use serde::Serialize;

use super::record::{Measurement, NameKind};
use super::words::gates_in_words;
use crate::measure::ByArch;
use crate::runtime::Support;

/// Each list is sorted, and has whole names.
#[derive(Default, Serialize)]
pub struct IntrinsicChanges {
    pub intrinsics_added: Vec<String>,
    /// The names that the new LLVM neither lists nor upgrades.
    pub intrinsics_removed: Vec<String>,
    /// The names that the new LLVM no longer lists, and upgrades as it reads them.
    pub intrinsics_upgraded: Vec<String>,
    /// The intrinsics that work on other archs or versions, among those that both LLVMs have.
    pub intrinsics_changed: Vec<GateChange>,
}

#[derive(Serialize)]
pub struct GateChange {
    pub name: String,
    /// Where the intrinsic works, in words.
    pub old: String,
    pub new: String,
}

impl IntrinsicChanges {
    pub fn may_break(&self) -> bool {
        !self.intrinsics_removed.is_empty() || !self.intrinsics_changed.is_empty()
    }

    pub fn between(old: &Measurement, new: &Measurement) -> IntrinsicChanges {
        let common = within(&old.tried, &new.tried);
        let (old, new) = (old.by_name(), new.by_name());
        let mut changes = IntrinsicChanges::default();
        for (name, (member, _)) in &new {
            if member.kind == NameKind::Listed && !old.contains_key(name) {
                changes.intrinsics_added.push(member.full_name());
            }
        }
        for (name, (member, before)) in &old {
            let Some((now, after)) = new.get(name) else {
                // An old name is measured with one type, so its other overloads are not missed.
                if member.kind != NameKind::Overload {
                    changes.intrinsics_removed.push(member.full_name());
                }
                continue;
            };
            if member.kind == NameKind::Listed && now.kind == NameKind::Upgraded {
                changes.intrinsics_upgraded.push(member.full_name());
            }
            let works =
                [before, after].map(|own| own.gates().map(|own| within(&own.works, &common)));
            if works[0] != works[1] {
                let [old, new] = works.map(|works| match works {
                    Some(works) => gates_in_words(&open_ended(works, &common), &common),
                    None => "unknown".to_owned(),
                });
                changes.intrinsics_changed.push(GateChange { name: member.full_name(), old, new });
            }
        }
        changes
    }
}

/// The part of `all` that lies within `limits`.
fn within(all: &ByArch, limits: &ByArch) -> ByArch {
    let clipped = all.iter().filter_map(|(arch, support)| {
        let limit = limits.get(arch)?;
        let oldest = support.oldest.max(limit.oldest);
        let newest = support.newest.into_iter().chain(limit.newest).min();
        newest.is_none_or(|newest| oldest <= newest).then_some((*arch, Support { oldest, newest }))
    });
    clipped.collect()
}

/// `works` without the ends that are only those of `limits`.
fn open_ended(mut works: ByArch, limits: &ByArch) -> ByArch {
    for (arch, support) in &mut works {
        support.newest.take_if(|newest| Some(*newest) == limits[arch].newest);
    }
    works
}
