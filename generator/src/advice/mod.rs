//! Answers a user's question from the model: `query`, `needs`, `inspect` and `explain`.

pub mod answer;
pub mod explain;
#[cfg(feature = "inspect")]
pub mod fatbin;
#[cfg(feature = "inspect")]
pub mod inspect;
pub mod needs;
pub mod print;
