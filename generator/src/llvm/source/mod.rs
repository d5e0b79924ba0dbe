//! Provides the raw input about an LLVM release. The input can come from a local checkout of
//! llvm-project, a download, the output of an llc or clang, or the data files in `vendor-td/`, of
//! which a copy is embedded in this program.

mod backend;
mod checkout;
mod download;
#[cfg(feature = "fetch")]
mod http;
mod store;
mod sums;
mod tag;
mod upstream;

use std::path::Path;
use std::sync::Arc;

pub use self::backend::{Backend, Compiler, Emitted, Help, HelpRow, Job, TRIPLE};
pub use self::checkout::{Checkout, commit_of, include_folders_around};
pub use self::download::{DEFAULT_MIRROR, Mirror};
pub use self::store::{EXTRACT_FILE, MEASURED_FILE, SUMS_FILE, Store};
pub use self::sums::{Sums, sha256};
pub use self::tag::{Source, Tag};
pub use self::upstream::{CLANG_CUDA, Files, NVPTX_DIR, Upstream, UpstreamLocation, checkout_root};
use crate::support::diagnostic::{Result, Text};
use crate::support::input::read_text;

/// Reads the file that a TableGen `include "name"` in `file` refers to. Like LLVM's build, this
/// looks in the directory of `file` first, and then in each of `folders`. Returns `None` if none of
/// those directories has the file.
pub fn include(file: &Path, folders: &[impl AsRef<Path>], name: &str) -> Result<Option<Arc<Text>>> {
    let others = folders.iter().map(AsRef::as_ref);
    for folder in file.parent().into_iter().chain(others) {
        if let Some(text) = read_text(&folder.join(name))? {
            return Ok(Some(text));
        }
    }
    Ok(None)
}
