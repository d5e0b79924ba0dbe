//! Generates, patches and audits the tables in which rustc lists its target features.
//!
//! | Step | Modules |
//! |---|---|
//! | Derive what rustc's NVPTX code should say | `rows`, `gates` |
//! | Parse a checkout of rust | `source`, `declarations`, `stability`, `roles`, `llvm_features`, `guard`, `mapping`, `targets` |
//! | Edit the checkout's code | `table`, `update`, `layout`, `edits`, `arm_edits` |
//! | Implement a command | `snippets` (for `regen`), `patch`, `audit`, `pages` |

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
mod roles;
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

/// The file of rustc that has the feature table of every target, relative to the checkout's root.
const TABLES_FILE: &str = "compiler/rustc_target/src/target_features.rs";
/// The file of rustc that has `to_llvm_features`, which translates feature names for LLVM.
const LLVM_UTIL_FILE: &str = "compiler/rustc_codegen_llvm/src/llvm_util.rs";
