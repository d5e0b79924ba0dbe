//! Tests through the command line. Those that need a real tool are ignored; `.ci/run` runs them.

mod audit;
mod bump;
mod cmake;
mod cpp_tables;
mod downloads;
mod dump;
mod generated_crate;
mod install;
mod instructions;
mod limits;
mod manual;
mod measure;
mod needs;
mod outputs;
mod patch;
mod pins;
mod query;
mod real_tools;
mod regen;
mod saved_files;
mod server;
mod stored_formats;
mod support;
mod vendor;
mod verify;
