//! Where each `llvm.nvvm` intrinsic of one LLVM is selected, and where ptxas takes the result.
//!
//! | Step | Modules |
//! |---|---|
//! | Asking LLVM, in a process that may die | `library`, `worker` |
//! | What to ask | `declaration`, `call` |
//! | Finding the archs and versions | `selection`, `assembly`, `measure` |
//! | Keeping the result | `record`, `file` |
//! | Using it | `catalogue`, `changes`, `words` |

mod assembly;
mod call;
mod catalogue;
mod changes;
mod declaration;
mod file;
mod library;
mod measure;
mod record;
mod selection;
mod words;
mod worker;

pub use self::call::{PREFIX, TRIPLE, takes_a_sampler};
pub use self::catalogue::{Catalogue, intrinsic_name};
pub use self::changes::IntrinsicChanges;
pub use self::library::beside;
pub use self::measure::IntrinsicBench;
pub use self::record::{Answer, Group, Measurement, Member, NameKind, family};
pub use self::words::gates_in_words;
pub use self::worker::serve;
