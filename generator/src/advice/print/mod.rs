//! Formats the results of the commands that answer a user's question, such as `query`, `explain`
//! and `inspect`, as text or as JSON.

pub mod answer;
pub mod explained;
#[cfg(feature = "inspect")]
pub mod files;
pub mod needs;
