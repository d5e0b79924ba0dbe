//! Generates `embedded.rs`, which embeds `featgen.toml` and the data files in `vendor-td/` in the
//! executable. The files of the stored LLVM releases are found by scanning `vendor-td/`, so adding
//! a release needs no change to the code.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let variable = |name: &str| PathBuf::from(env::var_os(name).unwrap_or_default());
    let root = variable("CARGO_MANIFEST_DIR");
    println!("cargo::rerun-if-changed=featgen.toml");
    println!("cargo::rerun-if-changed=vendor-td");

    let mut names = vec!["featgen.toml".to_owned()];
    let tables =
        ["cuda.toml", "gpus.toml", "instructions.toml", "instructions.measured.toml", "rustc.toml"];
    for file in tables {
        names.push(format!("vendor-td/{file}"));
    }
    for entry in fs::read_dir(root.join("vendor-td")).into_iter().flatten() {
        let tag = entry?.file_name();
        for file in ["extract.td", "SHA256SUMS"] {
            names.push(format!("vendor-td/{}/{file}", tag.display()));
        }
    }
    for entry in fs::read_dir(root.join("vendor-td/intrinsics")).into_iter().flatten() {
        names.push(format!("vendor-td/intrinsics/{}", entry?.file_name().display()));
    }
    names.retain(|name| root.join(name).is_file());
    names.sort();

    let mut rows = String::new();
    for name in names {
        let path = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {name:?})");
        rows += &format!("({name:?}, include_bytes!({path})),\n");
    }
    fs::write(variable("OUT_DIR").join("embedded.rs"), format!("&[\n{rows}]\n"))
}
