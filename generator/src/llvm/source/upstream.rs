//! The files of one LLVM release, from a checkout or a mirror, held to their pinned hashes.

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

/// A release has about seven. With the size limit, this bounds what a server can make us store.
const MAX_FILES: usize = 100;

/// Where the source files of an LLVM release are read from.
pub enum UpstreamLocation {
    Checkout(PathBuf),
    Mirror(Mirror, Tag),
}

/// From a path in llvm-project to the file's bytes.
pub type Files = BTreeMap<String, Vec<u8>>;

pub struct Upstream {
    location: UpstreamLocation,
    purpose: Purpose,
    /// The hashes that the files must have, where it has one.
    pinned: Sums,
    /// All that was read so far.
    pub files: Files,
    /// The hashes of `files`.
    pub sums: Sums,
}

#[derive(PartialEq)]
enum Purpose {
    Read,
    /// No file may be missing.
    Pin,
}

/// The root of llvm-project in a checkout of it or of rust.
pub fn checkout_root(folder: &Path) -> Result<PathBuf> {
    root_with(folder, &format!("{NVPTX_DIR}/NVPTX.td"), Path::is_file)
}

impl Upstream {
    pub fn unpinned(checkout: PathBuf) -> Upstream {
        let upstream = Upstream::to_pin(UpstreamLocation::Checkout(checkout), Sums::default());
        Upstream { purpose: Purpose::Read, ..upstream }
    }

    /// `pinned` is empty for a tag that has no hashes yet.
    pub fn to_pin(location: UpstreamLocation, pinned: Sums) -> Upstream {
        Upstream {
            location,
            purpose: Purpose::Pin,
            pinned,
            files: Files::new(),
            sums: Sums::default(),
        }
    }

    /// `path` is from the root of llvm-project.
    pub fn get(&mut self, path: &str) -> Result<Option<Arc<Text>>> {
        // It becomes part of a URL and of a path under `vendor-td/`, and it may come from a server.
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

    /// A checkout's CMake files that may state its version. They are not pinned.
    pub fn version_files(&self) -> Result<Vec<Arc<Text>>> {
        let UpstreamLocation::Checkout(root) = &self.location else { return Ok(Vec::new()) };
        let paths = ["cmake/Modules/LLVMVersion.cmake", "llvm/CMakeLists.txt"];
        paths.iter().map(|path| read_text(&root.join(path))).flatten_ok().collect()
    }
}

impl UpstreamLocation {
    /// What messages call the file.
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

/// What a file is, if it is plainly neither TableGen nor C++. A server's word for its type counts
/// for nothing: error pages come with status 200 too.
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
