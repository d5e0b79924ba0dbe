//! Parses `vendor-td/rustc.toml`, which lists the NVPTX target features of the newest released rustc.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Deserialize;

use crate::runtime::Feature;
use crate::support::diagnostic::{Result, Text};
use crate::support::toml_file::from_toml;

/// The newest stable rustc. Its table of features lags behind LLVM's, so it can compile for an arch
/// such as sm_120f without having a `cfg(target_feature)` for it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReleasedRustc {
    /// The release's version number, such as `1.99.1`.
    pub version: String,
    pub features: BTreeSet<Feature>,
}

impl ReleasedRustc {
    pub fn parse(text: &Arc<Text>) -> Result<ReleasedRustc> {
        from_toml(text)
    }
}
