//! The result of compiling some code for one arch, with ptxas or LLVM, at several PTX versions.

use crate::runtime::PtxVersion;

/// One error message from ptxas or LLVM, with the line of the input that it names, if any.
#[derive(Clone, Debug, PartialEq)]
pub struct Complaint {
    pub line: Option<usize>,
    pub message: String,
}

/// The range of PTX versions at which a tool accepts some code for one arch, or why there is none.
#[derive(Debug, PartialEq)]
pub enum Outcome {
    Works {
        oldest: PtxVersion,
        newest: PtxVersion,
    },
    /// No version works. These are the errors that the oldest and newest version share or, if they
    /// share none, the errors at the newest version.
    Fails(Vec<Complaint>),
}
