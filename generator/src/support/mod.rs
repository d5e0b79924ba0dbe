//! General-purpose helpers with no knowledge of GPUs or LLVM: errors, reading and writing files,
//! terminal output, threads, and running other programs.

pub mod diagnostic;
pub mod graph;
pub mod header;
pub mod input;
pub mod markdown;
pub mod output;
pub mod program;
pub mod temporary;
pub mod terminal;
pub mod threads;
pub mod toml_file;
