//! `featgen.toml` and `vendor-td/`: the project's own files, or else the embedded copies.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Sums, Tag, decode, read_text};
use crate::diagnostic::{Diagnostic, Result, Text};

pub const EXTRACT_FILE: &str = "extract.td";
pub const SUMS_FILE: &str = "SHA256SUMS";

const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

pub struct Store {
    /// Empty for the current folder.
    pub root: PathBuf,
    /// Takes the place of `vendor-td/` and of its embedded copy.
    pub vendor_dir: Option<PathBuf>,
}

fn embedded(name: &str) -> Option<Arc<Text>> {
    let (_, bytes) = EMBEDDED.iter().find(|(path, _)| *path == name)?;
    Some(decode(format_args!("(embedded) {name}"), bytes))
}

impl Store {
    fn required(&self, name: &str) -> Result<Arc<Text>> {
        let text = read_text(&self.root.join(name))?.or_else(|| embedded(name));
        text.ok_or_else(|| Diagnostic::error(format!("{name} is missing")))
    }

    pub fn settings(&self) -> Result<Arc<Text>> {
        self.required("featgen.toml")
    }

    pub fn cuda(&self) -> Result<Arc<Text>> {
        self.required("vendor-td/cuda.toml")
    }

    pub fn tag_dir(&self, tag: Tag) -> PathBuf {
        match &self.vendor_dir {
            Some(folder) => folder.join(tag.to_string()),
            None => self.root.join("vendor-td").join(tag.to_string()),
        }
    }

    /// A tag's files come all from its folder or all from the binary, never one from each.
    fn of_tag(&self, tag: Tag, file: &str) -> Result<Option<Arc<Text>>> {
        let folder = self.tag_dir(tag);
        let has_own = folder.join(EXTRACT_FILE).exists() || folder.join(SUMS_FILE).exists();
        if has_own || self.vendor_dir.is_some() {
            return read_text(&folder.join(file));
        }
        Ok(embedded(&format!("vendor-td/{tag}/{file}")))
    }

    pub fn extract(&self, tag: Tag) -> Result<Option<Arc<Text>>> {
        self.of_tag(tag, EXTRACT_FILE)
    }

    /// Empty if the tag has no hashes yet.
    pub fn sums(&self, tag: Tag) -> Result<Sums> {
        match self.of_tag(tag, SUMS_FILE)? {
            Some(text) => Sums::parse(&text),
            None => Ok(Sums::default()),
        }
    }
}
