//! All that we know of rustc.
//!
//! | Step | Modules |
//! |---|---|
//! | What rustc should say | `rows`, `gates` |
//! | What a checkout says | `source`, `declarations`, `stability`, `llvm_features`, `guard`, `mapping`, `targets` |
//! | From the one to the other | `table`, `update`, `layout`, `edits`, `arm_edits` |
//! | The commands | `snippets` (`regen`), `patch`, `audit` |

mod arm_edits;
pub mod audit;
mod declarations;
mod edits;
mod gates;
mod guard;
mod layout;
mod llvm_features;
mod mapping;
pub mod pages;
pub mod patch;
mod rows;
pub mod snippets;
mod source;
mod stability;
mod table;
mod targets;
mod update;

pub use self::gates::{known_majors, warning_of_unknown_llvm};
pub use self::rows::implications;
pub use self::targets::{NVPTX, arch_named};
pub use self::update::Asked;

/// The files of a checkout of rust that we read.
const TABLES_FILE: &str = "compiler/rustc_target/src/target_features.rs";
const LLVM_UTIL_FILE: &str = "compiler/rustc_codegen_llvm/src/llvm_util.rs";
