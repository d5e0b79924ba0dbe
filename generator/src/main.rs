//! The installed program, which works on the current folder.

use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    nvptx_featgen::run(std::env::args_os().collect(), Path::new(""), || None)
}
