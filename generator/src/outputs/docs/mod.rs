//! Generates the Markdown reference pages in `generated/docs`. Each submodule writes one page.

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

/// Formats the table cell that lists the LLVM major versions, `majors`, that have `feature`. If
/// they run without a gap up to the newest known LLVM, the cell reads like "20 and newer", so that
/// adding an LLVM release does not change it.
fn llvm_cell(model: &Model, feature: Feature, majors: &[u16]) -> String {
    match majors {
        [] if model.in_llvm(feature) => "unknown".to_owned(),
        [] => "none".to_owned(),
        [first, ..] if model.table.llvm.ends_with(majors) => format!("{first} and newer"),
        _ => list(majors),
    }
}
