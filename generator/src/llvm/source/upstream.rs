//! Reads the source files of one LLVM release from a local checkout or a download server, and
//! checks each file against the SHA-256 hash that was recorded for it earlier, if there is one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use super::checkout::root_with;
use super::{Mirror, Sums, Tag};
use crate::support::diagnostic::{Diagnostic, Result, Text};
use crate::support::input::{decode, read_bytes, read_text};

pub const NVPTX_DIR: &str = "llvm/lib/Target/NVPTX";
pub const CLANG_CUDA: &str = "clang/lib/Driver/ToolChains/Cuda.cpp";

/// The maximum number of source files that are read for one LLVM release. A real release needs
/// about seven. Together with the limit on the size of each file, this bounds how much data a
/// download server can make us store.
const MAX_FILES: usize = 100;

/// Where the source files of an LLVM release are read from.
pub enum UpstreamLocation {
    Checkout(PathBuf),
    Mirror(Mirror, Tag),
}

/// Maps the path of a source file, relative to the root of llvm-project, to the file's contents.
pub type Files = BTreeMap<String, Vec<u8>>;

/// Reads the source files of one LLVM release on request, and keeps the contents and hash of each
/// file that it has read.
pub struct Upstream {
    location: UpstreamLocation,
    purpose: Purpose,
    /// The SHA-256 hashes that were recorded earlier for this release. A file that is listed here
    /// must match its hash, and a file that is not listed is accepted without that check.
    pinned: Sums,
    /// The contents of every source file that has been read so far.
    pub files: Files,
    /// The SHA-256 hash of every source file that has been read so far.
    pub sums: Sums,
}

/// Why the source files of an LLVM release are being read, which decides how strictly they are
/// checked.
#[derive(PartialEq)]
enum Purpose {
    /// The files are read for the current command only, so a missing file is allowed.
    Read,
    /// The files are read to store the release in `vendor-td/`, so a file that is missing or is not
    /// source code is an error.
    Pin,
}

/// Returns the root directory of llvm-project, given a checkout of either llvm-project or rust,
/// which has LLVM in `src/llvm-project`. Fails if the checkout has no `NVPTX.td`.
pub fn checkout_root(folder: &Path) -> Result<PathBuf> {
    root_with(folder, &format!("{NVPTX_DIR}/NVPTX.td"), Path::is_file)
}

impl Upstream {
    /// Creates a reader for a checkout that is used for the current command only. No hashes are
    /// checked, and files may be missing.
    pub fn unpinned(checkout: PathBuf) -> Upstream {
        let upstream = Upstream::to_pin(UpstreamLocation::Checkout(checkout), Sums::default());
        Upstream { purpose: Purpose::Read, ..upstream }
    }

    /// Creates a reader for an LLVM release that is about to be stored in `vendor-td/`. `pinned`
    /// holds the hashes that were recorded for the release's files earlier, which the files must
    /// match. It is empty if no hashes have been recorded yet.
    pub fn to_pin(location: UpstreamLocation, pinned: Sums) -> Upstream {
        Upstream {
            location,
            purpose: Purpose::Pin,
            pinned,
            files: Files::new(),
            sums: Sums::default(),
        }
    }

    /// Reads the source file at `path`, which is relative to the root of llvm-project. A missing
    /// file gives `None`, unless the release is being stored in `vendor-td/`, in which case it is
    /// an error.
    pub fn get(&mut self, path: &str) -> Result<Option<Arc<Text>>> {
        // Reject components such as `..`. The path may come from an `include` in a downloaded file,
        // and it is used both in a URL and as a file name under `vendor-td/`.
        if !path.split('/').all(is_plain_name) {
            return Err(Diagnostic::error(format!(
                "refusing {path:?}: an include must be a plain path inside {NVPTX_DIR}"
            )));
        }
        if self.files.len() >= MAX_FILES {
            let message = format!("this release is over the limit of {MAX_FILES} files");
            return Err(Diagnostic::error(message));
        }
        let shown = self.location.name(path);
        if let Some(bytes) = self.files.get(path) {
            return Ok(Some(decode(shown, bytes)));
        }
        let Some(bytes) = self.location.read(path)? else {
            if self.purpose == Purpose::Read {
                return Ok(None);
            }
            let help = "a release is pinned whole: use a checkout with llvm/ and clang/";
            return Err(Diagnostic::error(format!("{shown} is missing")).help(help));
        };
        let hash = self.pinned.check(path, &bytes, &shown)?;
        if self.purpose == Purpose::Pin
            && let Some(what) = not_source(path, &bytes)
        {
            return Err(Diagnostic::error(format!("refusing to pin {shown}: it is {what}")));
        }
        let text = decode(shown, &bytes);
        self.sums.0.insert(path.to_owned(), hash);
        self.files.insert(path.to_owned(), bytes);
        Ok(Some(text))
    }

    /// Reads the CMake files in which a local checkout may define its LLVM version number. The
    /// result is empty for a download. These files are neither hashed nor stored with the other
    /// source files.
    pub fn version_files(&self) -> Result<Vec<Arc<Text>>> {
        let UpstreamLocation::Checkout(root) = &self.location else { return Ok(Vec::new()) };
        let paths = ["cmake/Modules/LLVMVersion.cmake", "llvm/CMakeLists.txt"];
        paths.iter().map(|path| read_text(&root.join(path))).flatten_ok().collect()
    }
}

impl UpstreamLocation {
    /// Returns the full local path or the URL of the source file `path`, for use in error messages.
    fn name(&self, path: &str) -> String {
        match self {
            UpstreamLocation::Checkout(root) => root.join(path).display().to_string(),
            UpstreamLocation::Mirror(mirror, tag) => mirror.url(*tag, path),
        }
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        match self {
            UpstreamLocation::Checkout(root) => read_bytes(&root.join(path)),
            UpstreamLocation::Mirror(mirror, tag) => mirror.download(*tag, path).map(Some),
        }
    }
}

/// Checks whether `bytes` are obviously not TableGen or C++ source. If so, returns a description of
/// the contents for an error message, such as "an empty file". Returns `None` for plausible source
/// code. The contents must be inspected because a server or proxy may send an error page with HTTP
/// status 200.
pub(super) fn not_source(path: &str, bytes: &[u8]) -> Option<&'static str> {
    let text = decode(path, bytes);
    let content = text.content.trim();
    let starts_as_source = ["//", "/*", "#"].iter().any(|start| content.starts_with(start));
    let has_statement = content.lines().any(|line| {
        line.trim_end().ends_with([';', '}']) || line.trim_start().starts_with("include")
    });
    match content.chars().next() {
        None => Some("an empty file"),
        Some('<') => Some("an HTML page, perhaps a proxy's login or error page"),
        Some('{' | '[' | '"') => Some("JSON, perhaps an error message"),
        _ if content.contains('\0') => Some("binary data"),
        _ if !starts_as_source && !has_statement => Some("text that is neither TableGen nor C++"),
        _ => None,
    }
}

fn is_plain_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    !name.is_empty() && !name.starts_with('.') && name.chars().all(is_plain)
}
