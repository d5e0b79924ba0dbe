//! `inspect`

mod bad_input;
pub mod build;
mod containers;
mod formats;
mod links;
mod not_read;
mod real;
mod tarballs;
mod text;
mod verdicts;

use serde_json::{Value, json};

use self::build::*;
use crate::support::*;

/// Inspects one file, named `x`.
fn inspect(content: impl AsRef<[u8]>, flags: &str) -> Run {
    let scratch = Scratch::new();
    scratch.write("x", content);
    scratch.run(&format!("inspect x {flags}"))
}

/// A group's entries, as `sm_80 sm_90@8.7`.
fn entries(group: &Value) -> String {
    let word = |entry: &Value| {
        let arch = entry["arch"].as_str().unwrap();
        match entry["kind"].as_str().unwrap() {
            "cubin" => arch.to_owned(),
            "ptx" => format!("{arch}@{}", entry["version"].as_str().unwrap()),
            other => format!("{arch}:{other}"),
        }
    };
    group["code"].as_array().unwrap().iter().map(word).collect::<Vec<_>>().join(" ")
}

fn paths(report: &Value) -> Vec<&str> {
    report["files"].as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap()).collect()
}
