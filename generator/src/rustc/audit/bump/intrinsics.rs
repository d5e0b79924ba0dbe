//! Finds the intrinsics that stdarch declares and that an upgrade of LLVM removes or changes.

use itertools::Itertools;
use serde::Serialize;

use crate::rustc::audit::intrinsics::{Checked, Fit, Verdict};
use crate::rustc::audit::stdarch::Stdarch;
use crate::rustc::audit::{Line, Llvm, Llvms};

/// An intrinsic that stdarch declares, and that the new LLVM does not define as the old one does. The
/// fields are the keys of `intrinsics_changed` in `diff --rust --json`.
#[derive(Serialize)]
pub struct IntrinsicChange {
    pub name: String,
    /// Whether the new LLVM's `.td` files lack the name. Otherwise its types changed.
    pub removed: bool,
    pub effect: Effect,
    pub in_rustc: Line,
}

impl IntrinsicChange {
    /// Whether stdarch may need a change for this. LLVM's upgrade of an old name is enough for rustc,
    /// but rustc 1.99 compares the types with LLVM's before any upgrade.
    pub fn may_break(&self) -> bool {
        match self.effect {
            Effect::Refused | Effect::Unknown => true,
            Effect::Upgraded => !self.removed,
            Effect::AlreadyDeclared => false,
        }
    }
}

/// What the change of an intrinsic means for stdarch's declaration of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    /// The new LLVM cannot compile the declaration.
    Refused,
    /// The new LLVM may upgrade the declaration, but its llc was not given.
    Unknown,
    /// The new LLVM's llc upgrades the declaration.
    Upgraded,
    /// stdarch already declares the new types, so it is the old LLVM that does not fit.
    AlreadyDeclared,
}

/// Returns the changed intrinsics, sorted by name.
///
/// The two definitions are compared by how stdarch's declaration fits them. So a release that merely
/// writes the same types in another way changes nothing.
pub fn changes(stdarch: &Stdarch, old: &Llvm, new: &Llvm, both: &Llvms) -> Vec<IntrinsicChange> {
    let pairs = stdarch.against(old, both).zip(stdarch.against(new, both));
    let changes = pairs.filter_map(|(before, after)| change(&before, &after));
    let worst_first = changes.sorted_by(|a, b| (&a.name, a.effect).cmp(&(&b.name, b.effect)));
    worst_first.dedup_by(|a, b| a.name == b.name).collect()
}

/// Returns a sentence that counts the intrinsics whose change cannot be told from the `.td` files: those
/// that neither LLVM defines as declared and that the new llc did not accept, and those with a type
/// that this program does not know.
pub fn not_compared(stdarch: &Stdarch, old: &Llvm, new: &Llvm, both: &Llvms) -> Option<String> {
    let pairs = stdarch.against(old, both).zip(stdarch.against(new, both));
    let open = pairs.filter(|(before, after)| {
        let is_usable = matches!(after.verdict, Verdict::AsDeclared | Verdict::Upgraded);
        !is_usable && after.declared.signature.is_ok() && change(before, after).is_none()
    });
    let count = open.map(|(_, after)| &after.declared.name).dedup().count();
    if count == 0 {
        return None;
    }
    Some(format!(
        "Intrinsics that neither LLVM is known to define as stdarch declares them: {count}. \
         `audit` lists them."
    ))
}

fn change(before: &Checked<'_>, after: &Checked<'_>) -> Option<IntrinsicChange> {
    let was = before.support.in_source.as_ref()?;
    let is = after.support.in_source.as_ref()?;
    match (was, is) {
        _ if was == is => return None,
        // The intrinsic is new, still fits the declaration, or has types that cannot be compared.
        (Fit::Lacks | Fit::Matches(_) | Fit::NameOnly, Fit::Matches(_)) | (_, Fit::NameOnly) => {
            return None;
        }
        _ => {}
    }
    let effect = match after.verdict {
        Verdict::Refused => Effect::Refused,
        Verdict::Doubtful | Verdict::NameOnly => Effect::Unknown,
        Verdict::Upgraded => Effect::Upgraded,
        Verdict::AsDeclared => Effect::AlreadyDeclared,
    };
    Some(IntrinsicChange {
        name: after.declared.name.clone(),
        removed: *is == Fit::Lacks,
        effect,
        in_rustc: after.declared.line.clone(),
    })
}
