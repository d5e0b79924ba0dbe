//! Decides which rows of an existing `NVPTX_FEATURES` are guard rows.
//!
//! A guard row lists a feature that rustc does not support, such as `sm_35`, only to make its use
//! an error. rustc has no marker for such rows. The stability alone does not tell either, because a
//! table may close its supported features to users too, and even make each of them a hard error. So
//! the decision also looks at the implications and at the other rows.

use super::declarations::{Declaration, TableRow};
use super::source::spelt;
use super::stability::{Access, SharedConst};
use crate::llvm::extract::{feature_named, same_kind};
use crate::runtime::Feature;

/// The purpose of a row in `NVPTX_FEATURES`.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The row exists only to make the use of an unsupported feature an error. It implies no other
    /// feature, and no other feature may imply it.
    Guard,
    /// The row is for a feature that rustc supports, and takes part in the implications.
    Ordinary,
}

/// Returns the role of `row`, which is one of the rows in `table`. `consts` holds the declarations
/// of the same file, which are needed where a row gives its stability by the name of a const.
pub fn role(row: &TableRow<'_>, table: &[TableRow<'_>], consts: &[Declaration<'_>]) -> Role {
    let Some(feature) = feature_named(&row.name) else { return Role::Ordinary };
    let table = Table { rows: table, consts };
    if table.is_clearly_ordinary(row) || table.resembles_ordinary_rows(row, feature) {
        return Role::Ordinary;
    }
    Role::Guard
}

struct Table<'t> {
    rows: &'t [TableRow<'t>],
    consts: &'t [Declaration<'t>],
}

impl Table<'_> {
    /// Whether `row` cannot be a guard row, because users may enable its feature or because it
    /// takes part in an implication.
    fn is_clearly_ordinary(&self, row: &TableRow<'_>) -> bool {
        if self.access(row).is_in_cfg() || !row.implies.is_empty() {
            return true;
        }
        let mut implying = self.rows.iter().filter(|other| other.implies.contains(&row.name));
        implying.any(|other| !self.is_stale_implication(other, row))
    }

    /// Whether the implication from `upper` to `lower` was left behind when someone turned `lower`
    /// into a guard row. The sign is that `lower` is marked as unsupported and `upper` is not.
    fn is_stale_implication(&self, upper: &TableRow<'_>, lower: &TableRow<'_>) -> bool {
        let only_lower_is_error = self.access(lower) == Access::HardError
            && !matches!(self.access(upper), Access::HardError | Access::Unknown);
        only_lower_is_error || (names_guard_const(lower) && !names_guard_const(upper))
    }

    /// Whether `row`, which is closed to users and has no implications, is nevertheless for a
    /// supported feature. It is compared with the rows of its kind: archs, or PTX versions.
    fn resembles_ordinary_rows(&self, row: &TableRow<'_>, feature: Feature) -> bool {
        if names_guard_const(row) {
            return false;
        }
        let is_alike = |other: &&TableRow<'_>| spelt(other.stability) == spelt(row.stability);
        let is_newer = |other: &&TableRow<'_>| feature_named(&other.name) > Some(feature);
        let mut ordinary: Vec<&TableRow<'_>> = Vec::new();
        let mut unclear: Vec<&TableRow<'_>> = Vec::new();
        for other in self.rows {
            if !feature_named(&other.name).is_some_and(|other| same_kind(other, feature)) {
                continue;
            }
            if self.is_clearly_ordinary(other) {
                ordinary.push(other);
            } else {
                unclear.push(other);
            }
        }

        if ordinary.is_empty() {
            // rustc supports at least the newest feature, and so the rows that are written like it.
            return unclear.into_iter().filter(is_newer).all(|other| is_alike(&other));
        }
        if !ordinary.iter().any(is_alike) {
            return false;
        }
        if !ordinary.iter().all(is_newer) {
            return true;
        }
        // The row is older than every supported feature, as guard rows are. But if the row of sm_72
        // was deleted by accident, then sm_70 is in the same position, with no guard row like it.
        let mut implied = ordinary.iter().flat_map(|other| &other.implies);
        let lacks_a_row = implied.any(|name| self.rows.iter().all(|other| other.name != *name));
        lacks_a_row && unclear.into_iter().filter(is_alike).count() == 1
    }

    fn access(&self, row: &TableRow<'_>) -> Access {
        Access::of(row.stability, self.consts)
    }
}

/// Whether the stability of `row` is one of rustc's two `NVPTX_UNSUPPORTED_*` consts.
fn names_guard_const(row: &TableRow<'_>) -> bool {
    let guard = feature_named(&row.name).map(SharedConst::guard_for);
    guard.is_some_and(|guard| spelt(row.stability) == guard.name)
}
