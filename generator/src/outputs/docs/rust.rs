//! Generates the page `rust.md`, which explains how to choose rustc's flags for an NVIDIA GPU, from
//! the template `rust.md.in`.

use crate::model::Model;

pub fn rust(model: &Model) -> String {
    let baseline = match model.settings.baseline.0 {
        Some((arch, ptx)) => format!("starts at `{arch}` and PTX {ptx}"),
        None => "has every arch and PTX version of LLVM".to_owned(),
    };
    include_str!("rust.md.in").replace("@BASELINE@", &baseline)
}
