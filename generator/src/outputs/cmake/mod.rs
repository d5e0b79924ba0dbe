//! Writes `NVPTXFeatures.cmake`, the CMake module of `regen`.
//!
//! The module has three parts. Its public functions (`functions.cmake.in`) and their helpers
//! (`helpers.cmake.in`) only handle lists and report errors. Every fact comes from the third part:
//! the same searches of rows that `emit` prints, plus a few from `rows` that only the module needs.

mod rows;

use super::lookups::scope::Scope;
use super::lookups::{Function, cmake, functions};
use crate::model::Model;

const FUNCTIONS: &str = include_str!("functions.cmake.in");
const HELPERS: &str = include_str!("helpers.cmake.in");

/// The functions of `emit` that the module's own functions call.
const SHARED: [Function; 7] = [
    Function::MaxPtx,
    Function::MinPtx,
    Function::ToolkitHas,
    Function::CubinRunsOn,
    Function::Has,
    Function::MinPtxFor,
    Function::Archs,
];

pub fn module(model: &Model) -> String {
    let scope = Scope::whole(&model.table);
    let mut lookups = functions::lookups(&scope, &SHARED.into(), model.table.instructions);
    lookups.searches.extend(rows::all(model, &scope));
    cmake::module(&lookups, &format!("{FUNCTIONS}\n{HELPERS}"))
}
