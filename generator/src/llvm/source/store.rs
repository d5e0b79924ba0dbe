//! `featgen.toml` and `vendor-td/`: the project's own files, or else the embedded copies.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Sums, Tag};
use crate::support::diagnostic::{Context, Diagnostic, Result, Text};
use crate::support::input::{decode, read_text};

pub const EXTRACT_FILE: &str = "extract.td";
pub const SUMS_FILE: &str = "SHA256SUMS";
pub const MEASURED_FILE: &str = "vendor-td/instructions.measured.toml";

/// The path of the measured intrinsics of the pin `tag`, within the project.
pub fn intrinsics_file(tag: Tag) -> String {
    format!("vendor-td/intrinsics/{tag}.txt")
}

const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

pub struct Store {
    /// The project's folder; empty for the current folder.
    pub root: PathBuf,
    /// A folder of pins that takes the place of `vendor-td/` and of its embedded copy.
    pub vendor_dir: Option<PathBuf>,
}

fn embedded(name: &str) -> Option<Arc<Text>> {
    let (_, bytes) = EMBEDDED.iter().find(|(path, _)| *path == name)?;
    Some(decode(format_args!("(embedded) {name}"), bytes))
}

/// Whether `path` exists. Only a file that is plainly missing gives way to the embedded copy. A
/// file that cannot be looked at may well hold other facts, so it is an error.
fn is_there(path: &Path) -> Result<bool> {
    match fs::metadata(path) {
        Ok(_) => Ok(true),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            match path.ancestors().find(|part| part.is_symlink() && !part.exists()) {
                Some(link) => Err(Diagnostic::error(format!(
                    "cannot read {}: it is a link to nothing",
                    link.display()
                ))),
                None => Ok(false),
            }
        }
        Err(error) => Err(error).context(format_args!("cannot read {}", path.display())),
    }
}

impl Store {
    fn optional(&self, name: &str) -> Result<Option<Arc<Text>>> {
        let path = self.root.join(name);
        if is_there(&path)? { read_text(&path) } else { Ok(embedded(name)) }
    }

    fn required(&self, name: &str) -> Result<Arc<Text>> {
        self.optional(name)?.ok_or_else(|| Diagnostic::error(format!("{name} is missing")))
    }

    pub fn settings(&self) -> Result<Arc<Text>> {
        self.required("featgen.toml")
    }

    pub fn cuda(&self) -> Result<Arc<Text>> {
        self.required("vendor-td/cuda.toml")
    }

    pub fn gpus(&self) -> Result<Arc<Text>> {
        self.required("vendor-td/gpus.toml")
    }

    pub fn released_rustc(&self) -> Result<Arc<Text>> {
        self.required("vendor-td/rustc.toml")
    }

    pub fn instructions(&self) -> Result<Arc<Text>> {
        self.required("vendor-td/instructions.toml")
    }

    pub fn measured(&self) -> Result<Arc<Text>> {
        self.required(MEASURED_FILE)
    }

    pub fn intrinsics(&self, tag: Tag) -> Result<Option<Arc<Text>>> {
        self.optional(&intrinsics_file(tag))
    }

    pub fn tag_dir(&self, tag: Tag) -> PathBuf {
        match &self.vendor_dir {
            Some(folder) => folder.join(tag.to_string()),
            None => self.root.join("vendor-td").join(tag.to_string()),
        }
    }

    /// Whether the pin of `tag` is the one in the binary.
    pub fn is_embedded(&self, tag: Tag) -> Result<bool> {
        let folder = self.tag_dir(tag);
        let has_own = is_there(&folder.join(EXTRACT_FILE))? || is_there(&folder.join(SUMS_FILE))?;
        Ok(!has_own && self.vendor_dir.is_none())
    }

    /// Reads `file` of the pin of `tag`. A tag's files come all from its folder or all from the
    /// binary, never one from each.
    fn of_tag(&self, tag: Tag, file: &str) -> Result<Option<Arc<Text>>> {
        if self.is_embedded(tag)? {
            return Ok(embedded(&format!("vendor-td/{tag}/{file}")));
        }
        read_text(&self.tag_dir(tag).join(file))
    }

    pub fn extract(&self, tag: Tag) -> Result<Option<Arc<Text>>> {
        self.of_tag(tag, EXTRACT_FILE)
    }

    /// The hashes that `tag` is pinned by. Empty if the tag has no hashes yet.
    pub fn sums(&self, tag: Tag) -> Result<Sums> {
        match self.of_tag(tag, SUMS_FILE)? {
            Some(text) => Sums::parse(&text),
            None => Ok(Sums::default()),
        }
    }
}
