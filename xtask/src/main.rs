//! Implements `cargo xtask COMMAND`, which runs nvptx-featgen on this repository's own settings and
//! outputs, from any directory inside the repository.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    // Prefer the value that Cargo sets at run time. The one that was compiled in is wrong if the
    // repository has been moved since the build.
    let xtask =
        env::var_os("CARGO_MANIFEST_DIR").map_or(env!("CARGO_MANIFEST_DIR").into(), PathBuf::from);
    let root = xtask.parent().unwrap_or(&xtask);
    let here = env::current_dir().unwrap_or_default();
    let shown = root.strip_prefix(here).unwrap_or(root);
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let with_name = [&["cargo xtask".into()], &arguments[..]].concat();
    nvptx_featgen::run(with_name, shown, || with_fetch(&xtask, &arguments))
}

/// Builds xtask with the optional features for downloading and for `inspect`, and runs the same
/// command in that build. Those features are slow to compile, so they are built only once a command
/// needs them.
fn with_fetch(xtask: &Path, arguments: &[OsString]) -> Option<ExitCode> {
    eprintln!("note: building the downloader and `inspect`");
    // The build uses a separate target directory, because Windows cannot replace this executable
    // while it is running.
    let target = env::current_exe().ok()?.parent()?.with_file_name("fetch");
    let status = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
        .args(["run", "--quiet", "--features", "fetch", "--manifest-path"])
        .arg(xtask.join("Cargo.toml"))
        .arg("--target-dir")
        .arg(target)
        .arg("--")
        .args(arguments)
        .status();
    // The generator exits with 0 for success and 1 for a negative answer. Any other status, such as
    // that of a failed build, becomes 2, its code for an error.
    Some(ExitCode::from(match status.ok()?.code() {
        Some(0) => 0,
        Some(1) => 1,
        _ => 2,
    }))
}
