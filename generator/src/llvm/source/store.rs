//! Reads the settings file `featgen.toml` and the data files in `vendor-td/`. If the user's project
//! does not have one of these files, the copy that was embedded in this program at build time is
//! used.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Sums, Tag};
use crate::support::diagnostic::{Context, Diagnostic, Result, Text};
use crate::support::input::{decode, read_text};

/// The name of the file in `vendor-td/TAG/` that stores the NVPTX features, processors and minimum
/// PTX versions of one LLVM release.
pub const EXTRACT_FILE: &str = "extract.td";
pub const SUMS_FILE: &str = "SHA256SUMS";
pub const MEASURED_FILE: &str = "vendor-td/instructions.measured.toml";

/// The path, relative to `vendor-td/`, of the file that records on which architectures each NVVM
/// intrinsic of the LLVM release `tag` works. The `measure` command writes that file.
fn intrinsics_file(tag: Tag) -> String {
    format!("intrinsics/{tag}.txt")
}

const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

pub struct Store {
    /// The directory that contains `featgen.toml` and `vendor-td/`. An empty path means the current
    /// directory.
    pub root: PathBuf,
    /// The directory given with `--vendor-dir`. If it is set, the stored files of each LLVM tag are
    /// read from and written to this directory instead of `vendor-td/`, and the copies of those
    /// files that are embedded in the program are ignored.
    pub vendor_dir: Option<PathBuf>,
}

fn embedded(name: &str) -> Option<Arc<Text>> {
    let (_, bytes) = EMBEDDED.iter().find(|(path, _)| *path == name)?;
    Some(decode(format_args!("(embedded) {name}"), bytes))
}

/// Returns whether `path` exists. Callers use the program's embedded copy of a file that does not
/// exist, so only "not found" gives `false`. Any other failure, such as a permission error or a
/// dangling symbolic link, is an error, because the user's file may differ from the embedded copy.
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
        self.optional(&format!("vendor-td/{}", intrinsics_file(tag)))
    }

    pub fn intrinsics_path(&self, tag: Tag) -> PathBuf {
        self.folder().join(intrinsics_file(tag))
    }

    pub fn tag_dir(&self, tag: Tag) -> PathBuf {
        self.folder().join(tag.to_string())
    }

    /// The directory to which pins are written: that of `--vendor-dir`, or else `vendor-td/`.
    fn folder(&self) -> PathBuf {
        self.vendor_dir.clone().unwrap_or_else(|| self.root.join("vendor-td"))
    }

    /// Returns whether the stored data of the LLVM release `tag` is looked up in the copy embedded
    /// in this program. That is the case if the project has no files for the tag and `--vendor-dir`
    /// was not given.
    pub fn is_embedded(&self, tag: Tag) -> Result<bool> {
        let folder = self.tag_dir(tag);
        let on_disk = is_there(&folder.join(EXTRACT_FILE))? || is_there(&folder.join(SUMS_FILE))?;
        Ok(!on_disk && self.vendor_dir.is_none())
    }

    /// Reads `file`, such as `extract.td` or `SHA256SUMS`, from the stored data of the LLVM release
    /// `tag`. Either all files of a tag are read from its directory on disk, or all are read from
    /// the copy embedded in this program. The two are never mixed.
    fn of_tag(&self, tag: Tag, file: &str) -> Result<Option<Arc<Text>>> {
        if self.is_embedded(tag)? {
            return Ok(embedded(&format!("vendor-td/{tag}/{file}")));
        }
        read_text(&self.tag_dir(tag).join(file))
    }

    pub fn extract(&self, tag: Tag) -> Result<Option<Arc<Text>>> {
        self.of_tag(tag, EXTRACT_FILE)
    }

    /// Returns the recorded SHA-256 hashes of the source files of the LLVM release `tag`, from the
    /// tag's `SHA256SUMS` file. The result is empty if the tag has no such file.
    pub fn sums(&self, tag: Tag) -> Result<Sums> {
        match self.of_tag(tag, SUMS_FILE)? {
            Some(text) => Sums::parse(&text),
            None => Ok(Sums::default()),
        }
    }
}
