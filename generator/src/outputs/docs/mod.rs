//! The generated pages, one file each.

mod archs;
mod disagreements;
mod gpus;
mod instructions;
mod intrinsics;
mod rust;
mod toolkits;

pub use self::archs::archs;
pub use self::disagreements::disagreements;
pub use self::gpus::gpus;
pub use self::instructions::instructions;
pub use self::intrinsics::intrinsics;
pub use self::rust::rust;
pub use self::toolkits::toolkits;
use crate::model::Model;
use crate::runtime::Feature;
use crate::support::diagnostic::list;

/// The cell for the LLVM releases that have a feature. A range is open-ended, so that an LLVM bump
/// leaves the cell as it is.
fn llvm_cell(model: &Model, feature: Feature, majors: &[u16]) -> String {
    match majors {
        [] if model.in_llvm(feature) => "unknown".to_owned(),
        [] => "none".to_owned(),
        [first, ..] if model.table.llvm.ends_with(majors) => format!("{first} and newer"),
        _ => list(majors),
    }
}
