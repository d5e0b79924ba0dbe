//! Tests through the command line. Those that need a real tool are ignored. `.ci/run` runs them,
//! but for those whose name starts with `slow_`, which `.ci/release` runs.

mod audit;
mod bump;
mod cmake;
mod cpp_tables;
mod downloads;
mod dump;
mod emit;
mod explain;
mod generated_crate;
mod inspect;
mod install;
mod instructions;
mod intrinsics;
mod language;
mod limits;
mod manual;
mod measure;
mod needs;
mod outputs;
mod patch;
mod pins;
mod public_api;
mod query;
mod real_reader;
mod real_tools;
mod regen;
mod rehearsal;
mod saved_files;
mod server;
mod snapshots;
mod stored_formats;
mod support;
mod upstream;
mod vendor;
mod verify;
