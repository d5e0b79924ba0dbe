//! Downloads one file.

use std::fmt;
use std::time::Duration;

use super::Tag;
use super::upstream::not_source;
use crate::support::diagnostic::{Diagnostic, Result};

pub const DEFAULT_MIRROR: &str = "https://raw.githubusercontent.com/llvm/llvm-project";

const WAY_OUT: &str = "try again, or run `vendor TAG` with `--from CHECKOUT`, `--llc PATH`, \
                       `--clang PATH` or `--mirror URL`";

pub struct Mirror {
    pub base: String,
    /// How long the server may be silent. A whole file may take ten times as long.
    #[cfg_attr(not(feature = "fetch"), allow(dead_code))]
    pub timeout: Duration,
}

impl Mirror {
    pub fn url(&self, tag: Tag, path: &str) -> String {
        format!("{}/{tag}/{path}", self.base.trim().trim_end_matches('/'))
    }

    /// Downloads one file of `tag`. `path` is from the root of llvm-project.
    pub fn download(&self, tag: Tag, path: &str) -> Result<Vec<u8>> {
        // Without a scheme, a password could not be told from the rest of the URL, and hidden.
        if !self.base.contains("://") {
            let message = "the mirror is no http or https URL: it does not start with `https://`";
            return Err(Diagnostic::error(message).help(WAY_OUT));
        }
        let url = self.url(tag, path);
        let Some(bytes) = self.get(&url)? else {
            // NVPTX.td is asked for first, so if it is missing, the whole tag probably is.
            let cause = if path.ends_with("/NVPTX.td") {
                "404 Not Found; is the tag spelt right, and released?"
            } else {
                "404 Not Found; the mirror has this release, but not this file"
            };
            return Err(failure(&url, cause));
        };
        match not_source(path, &bytes) {
            Some(what) => Err(failure(&url, format_args!("the server sent {what}"))),
            None => Ok(bytes),
        }
    }

    #[cfg(not(feature = "fetch"))]
    fn get(&self, url: &str) -> Result<Option<Vec<u8>>> {
        let cause = crate::support::diagnostic::MissingFeature("fetch");
        Err(failure(url, cause).caused_by(cause))
    }

    #[cfg(feature = "fetch")]
    fn get(&self, url: &str) -> Result<Option<Vec<u8>>> {
        super::http::get(url, self.timeout).map_err(|cause| failure(url, cause))
    }
}

fn failure(url: &str, cause: impl fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot download {url}: {cause}")).help(WAY_OUT)
}
