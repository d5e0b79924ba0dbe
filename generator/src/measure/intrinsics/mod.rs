//! Measures on which archs and PTX versions LLVM selects each `llvm.nvvm` intrinsic, and on which
//! of those ptxas accepts the resulting PTX.
//!
//! | Step | Modules |
//! |---|---|
//! | Running libLLVM in a second process | `worker`, `server`, `native` |
//! | Writing a test call for each intrinsic | `declaration`, `call` |
//! | Finding the archs and PTX versions | `measure`, `selection`, `assembly` |
//! | Storing the result in `vendor-td/intrinsics/` | `record`, `file` |
//! | Looking up, comparing and describing results | `catalogue`, `changes`, `words` |

mod assembly;
mod call;
mod catalogue;
mod changes;
mod declaration;
mod file;
mod measure;
mod native;
mod record;
mod selection;
mod server;
mod words;
mod worker;

pub use self::call::{PREFIX, TRIPLE, takes_a_sampler};
pub use self::catalogue::{Catalogue, intrinsic_name};
pub use self::changes::IntrinsicChanges;
pub use self::measure::IntrinsicBench;
pub use self::record::{Answer, Group, Measurement, Member, NameKind, family};
pub use self::server::serve_if_worker;
pub use self::words::gates_in_words;
pub use self::worker::library_beside;
