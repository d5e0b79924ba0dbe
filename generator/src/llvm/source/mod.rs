//! Gets bytes: from files, the embedded pins, a checkout, a download or a tool's output.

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

pub use self::backend::{Backend, Compiler, Emitted, Help, HelpRow};
pub use self::checkout::{Checkout, commit_of, include_folders_around};
pub use self::download::{DEFAULT_MIRROR, Mirror};
pub use self::store::{EXTRACT_FILE, MEASURED_FILE, SUMS_FILE, Store, intrinsics_file};
pub use self::sums::{Sums, sha256};
pub use self::tag::{Source, Tag};
pub use self::upstream::{CLANG_CUDA, Files, NVPTX_DIR, Upstream, UpstreamLocation, checkout_root};
use crate::support::diagnostic::{Result, Text};
use crate::support::input::read_text;

/// Finds an include of `file` as LLVM's build does: beside it, then in each of `folders`.
pub fn include(file: &Path, folders: &[impl AsRef<Path>], name: &str) -> Result<Option<Arc<Text>>> {
    let others = folders.iter().map(AsRef::as_ref);
    for folder in file.parent().into_iter().chain(others) {
        if let Some(text) = read_text(&folder.join(name))? {
            return Ok(Some(text));
        }
    }
    Ok(None)
}
