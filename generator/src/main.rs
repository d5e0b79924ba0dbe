//! The entry point of the `nvptx-featgen` executable. It looks for `featgen.toml` and `vendor-td/`
//! in the current directory.

use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    nvptx_featgen::run(std::env::args_os().collect(), Path::new(""), || None)
}
