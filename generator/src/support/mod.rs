//! Plumbing that knows nothing of GPUs: errors, files, the terminal, threads and other programs.

pub mod diagnostic;
pub mod graph;
pub mod header;
pub mod input;
pub mod markdown;
pub mod output;
pub mod program;
pub mod terminal;
pub mod threads;
pub mod toml_file;
