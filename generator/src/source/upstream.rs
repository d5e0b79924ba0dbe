//! The files of one LLVM release, from a checkout or a mirror, held to their pinned hashes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Mirror, Sums, Tag, decode, read_bytes};
use crate::diagnostic::{Diagnostic, Result, Text};

pub const NVPTX_DIR: &str = "llvm/lib/Target/NVPTX";
pub const CLANG_CUDA: &str = "clang/lib/Driver/ToolChains/Cuda.cpp";

/// A release has about seven. With the size limit, this bounds what a server can make us store.
const MAX_FILES: usize = 100;

pub enum Origin {
    Checkout(PathBuf),
    Mirror(Mirror, Tag),
}

pub struct Upstream {
    origin: Origin,
    /// The hashes to hold the files to, when they are read to be pinned. Then none may be missing.
    pinned: Option<Sums>,
    /// All that was read so far.
    pub files: BTreeMap<String, Vec<u8>>,
}

/// The root of llvm-project in a checkout of it or of rust.
pub fn checkout_root(folder: &Path) -> Result<PathBuf> {
    let roots = [folder.to_owned(), folder.join("src/llvm-project")];
    roots.into_iter().find(|root| root.join(NVPTX_DIR).join("NVPTX.td").is_file()).ok_or_else(|| {
        Diagnostic::error(format!("{} has no {NVPTX_DIR}/NVPTX.td", folder.display()))
            .help("name the root of llvm-project, or of rust after `git submodule update --init src/llvm-project`")
    })
}

impl Upstream {
    pub fn new(origin: Origin, pinned: Option<Sums>) -> Upstream {
        Upstream { origin, pinned, files: BTreeMap::new() }
    }

    /// `path` is from the root of llvm-project.
    pub fn get(&mut self, path: &str) -> Result<Option<Arc<Text>>> {
        // It becomes part of a URL and of a path under `vendor-td/`, and it may come from a server.
        let plain = |part: &str| {
            !part.is_empty()
                && !part.starts_with('.')
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        };
        if !path.split('/').all(plain) {
            return Err(Diagnostic::error(format!(
                "refusing {path:?}: an include must be a plain path inside {NVPTX_DIR}"
            )));
        }
        if self.files.len() >= MAX_FILES {
            return Err(Diagnostic::error(format!(
                "this release is over the limit of {MAX_FILES} files"
            )));
        }
        let shown = match &self.origin {
            Origin::Checkout(root) => root.join(path).display().to_string(),
            Origin::Mirror(mirror, tag) => mirror.url(*tag, path),
        };
        let bytes = match (self.files.remove(path), &self.origin) {
            (Some(again), _) => Some(again),
            (None, Origin::Checkout(root)) => read_bytes(&root.join(path))?,
            (None, Origin::Mirror(mirror, _)) => Some(mirror.download(&shown)?),
        };
        match (&bytes, &self.pinned) {
            (Some(bytes), Some(pinned)) => pinned.check(path, bytes, &shown)?,
            (None, Some(_)) => {
                return Err(Diagnostic::error(format!("{shown} is missing"))
                    .help("a release is pinned whole: use a checkout with llvm/ and clang/"));
            }
            (_, None) => {}
        }
        let text = bytes.as_ref().map(|bytes| decode(shown, bytes));
        self.files.extend(bytes.map(|bytes| (path.to_owned(), bytes)));
        Ok(text)
    }

    /// A checkout's CMake files that may state its version. They are not pinned.
    pub fn version_files(&self) -> Result<Vec<Arc<Text>>> {
        let Origin::Checkout(root) = &self.origin else { return Ok(Vec::new()) };
        let paths = ["cmake/Modules/LLVMVersion.cmake", "llvm/CMakeLists.txt"];
        paths.iter().filter_map(|path| super::read_text(&root.join(path)).transpose()).collect()
    }
}
