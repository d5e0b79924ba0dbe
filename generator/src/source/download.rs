//! Downloads one file.

use std::fmt;
use std::time::Duration;

use super::Tag;
use crate::diagnostic::{Diagnostic, Result};

pub const DEFAULT_MIRROR: &str = "https://raw.githubusercontent.com/llvm/llvm-project";

const WAY_OUT: &str =
    "try again, or run `vendor TAG` with `--from CHECKOUT`, `--llc PATH` or `--mirror URL`";

/// The cause of a failure that a build with the feature `fetch` would not have.
#[derive(Debug)]
pub struct NoDownloader;

impl fmt::Display for NoDownloader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("this build lacks the feature `fetch`")
    }
}

impl std::error::Error for NoDownloader {}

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

    #[cfg(not(feature = "fetch"))]
    pub fn download(&self, url: &str) -> Result<Vec<u8>> {
        let error = Diagnostic::error(format!("cannot download {url}: {NoDownloader}"));
        Err(error.caused_by(NoDownloader).help(WAY_OUT))
    }

    #[cfg(feature = "fetch")]
    pub fn download(&self, url: &str) -> Result<Vec<u8>> {
        super::http::get(url, self.timeout).map_err(|cause| {
            Diagnostic::error(format!("cannot download {url}: {cause}")).help(WAY_OUT)
        })
    }
}
