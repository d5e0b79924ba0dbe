//! Reads, writes and checks the SHA-256 hashes of LLVM's source files. The hashes are stored in
//! `vendor-td/TAG/SHA256SUMS`, in the format that the `sha256sum` command prints.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::support::diagnostic::{Diagnostic, Result, Text};

/// Maps the path of a source file, relative to the root of llvm-project, to the SHA-256 hash of the
/// file's contents in hexadecimal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sums(pub BTreeMap<String, String>);

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Sums {
    pub fn is_hash(text: &str) -> bool {
        text.len() == 64 && text.bytes().all(|b| b.is_ascii_hexdigit())
    }

    pub fn parse(text: &Arc<Text>) -> Result<Sums> {
        let mut sums = Sums::default();
        let mut offset = 0;
        for line in text.content.split_inclusive(['\r', '\n']) {
            let place = text.place(offset);
            offset += line.len();
            if line.trim().is_empty() {
                continue;
            }
            let row = line.trim().split_once([' ', '\t']);
            let Some((hash, path)) = row.filter(|(hash, _)| Sums::is_hash(hash)) else {
                return Err(place.error("expected a SHA-256 hash and a path"));
            };
            // `sha256sum --binary` writes a `*` before the path. The `*` is not part of the file
            // name.
            let path = path.trim_start_matches([' ', '*']);
            if sums.0.insert(path.to_owned(), hash.to_ascii_lowercase()).is_some() {
                return Err(place.error(format!("{path} has two rows")));
            }
        }
        Ok(sums)
    }

    /// Returns the SHA-256 hash of `bytes`, which are the contents of the LLVM source file `path`.
    /// Fails if a different hash is recorded for `path`; a path with no recorded hash passes.
    /// `shown` is the local path or URL of the file, for use in the error message.
    pub fn check(&self, path: &str, bytes: &[u8], shown: &str) -> Result<String> {
        let found = sha256(bytes);
        let Some(pinned) = self.0.get(path).filter(|pinned| **pinned != found) else {
            return Ok(found);
        };
        let with_lf = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
        let help = if sha256(with_lf.as_bytes()) == *pinned {
            "it differs only by its CRLF line ends: check it out again with `git -c core.autocrlf=false`"
        } else {
            "use the files of that very tag; if the pin itself is wrong, delete the tag's folder and vendor it again"
        };
        let message =
            format!("{shown} does not have the pinned hash\npinned: {pinned}\nfound:  {found}");
        Err(Diagnostic::error(message).help(help))
    }
}

impl fmt::Display for Sums {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(path, hash)| writeln!(f, "{hash}  {path}"))
    }
}
