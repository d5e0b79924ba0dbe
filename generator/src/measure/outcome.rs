//! What a tool says about some code on one arch.

use crate::runtime::PtxVersion;

/// One error of a tool.
#[derive(Clone, Debug, PartialEq)]
pub struct Complaint {
    pub line: Option<usize>,
    pub message: String,
}

/// The PTX versions at which a tool takes some code on one arch.
#[derive(Debug, PartialEq)]
pub enum Outcome {
    Works {
        oldest: PtxVersion,
        newest: PtxVersion,
    },
    /// The errors that no version mends, or else the errors at the newest version.
    Fails(Vec<Complaint>),
}
