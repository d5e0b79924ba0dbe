//! The installed program, which works on the current folder.

use std::path::Path;
use std::process::ExitCode;

/// The reader fills tens of MiB once, and a third of its time went to faulting those pages in.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    nvptx_featgen::run(std::env::args_os().collect(), Path::new(""), || None)
}
