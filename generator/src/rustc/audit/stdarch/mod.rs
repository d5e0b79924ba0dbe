//! Reads the LLVM intrinsics that stdarch, the source of `core::arch`, declares. A declaration looks
//! like this:
//!
//! ```text
//! unsafe extern "unadjusted" {
//!     #[link_name = "llvm.x86.sse.rcp.ps"]
//!     fn rcpps(a: __m128) -> __m128;
//! }
//! ```

mod items;
mod tokens;
mod types;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use walkdir::WalkDir;

use self::items::Items;
use self::types::TypeTable;
use super::Line;
use crate::llvm::signatures::Signature;
use crate::support::diagnostic::{Context, Result, Text};
use crate::support::input::require_text;
use crate::support::threads::in_parallel;

/// The directory of stdarch's declarations, relative to the root of a rust source tree.
pub const SOURCES: &str = "library/stdarch/crates/core_arch/src";

/// The intrinsics that stdarch declares. It is empty for a rust source tree without stdarch.
#[derive(Default)]
pub struct Stdarch {
    /// The declarations, sorted by name. A name occurs more than once only with different types.
    pub declarations: Vec<Declaration>,
    /// The declarations whose name could not be read, for example because a macro computes it.
    pub unread: Vec<Line>,
}

/// One declaration of an LLVM intrinsic in stdarch.
pub struct Declaration {
    /// The name in LLVM, such as `llvm.x86.sse.rcp.ps`. It has only letters, digits, `.` and `_`.
    pub name: String,
    pub line: Line,
    /// The declared types in LLVM IR. The error is a Rust type that could not be mapped to IR.
    pub signature: std::result::Result<Signature, String>,
}

impl Stdarch {
    /// Reads stdarch from the rust source tree at `rust`.
    pub fn read(rust: &Path) -> Result<Stdarch> {
        let folder = rust.join(SOURCES);
        if !folder.is_dir() {
            return Ok(Stdarch::default());
        }
        let paths = rust_files(&folder)?;
        let texts = in_parallel(&paths, |path| require_text(&folder.join(path)))?;
        let sources = texts.iter().map(|text| text.content.as_str()).collect_vec();
        let items = in_parallel(&sources, |source| Ok(Items::of(source)))?;

        let definitions = paths.iter().zip(&items).flat_map(|(path, items)| {
            items.types.iter().map(|definition| (definition.name, (path.as_path(), definition)))
        });
        let types = TypeTable(definitions.into_group_map());
        let mut declarations = Vec::new();
        let mut unread = Vec::new();
        for (path, text, items) in itertools::izip!(&paths, &texts, &items) {
            unread.extend(items.unread.iter().map(|token| line_of(token, text, rust)));
            declarations.extend(items.functions.iter().map(|function| Declaration {
                name: function.name.to_owned(),
                line: line_of(function.name, text, rust),
                signature: types.signature(function, path),
            }));
        }
        declarations.sort_by(|a, b| a.name.cmp(&b.name));
        let key = |declared: &Declaration| (declared.name.clone(), declared.signature.clone());
        Ok(Stdarch { declarations: declarations.into_iter().unique_by(key).collect(), unread })
    }
}

/// The paths of the Rust files under `folder`, relative to it and sorted.
fn rust_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let entry = entry.context(format_args!("cannot read {}", folder.display()))?;
        if entry.path().extension().is_some_and(|extension| extension == "rs") {
            paths.extend(entry.path().strip_prefix(folder).map(Path::to_owned));
        }
    }
    Ok(paths)
}

/// The line of `token`, which must be a slice of `text`.
fn line_of(token: &str, text: &Arc<Text>, rust: &Path) -> Line {
    let offset = token.as_ptr().addr() - text.content.as_ptr().addr();
    Line::of(&text.place(offset), rust)
}
