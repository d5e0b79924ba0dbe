//! Prints answers as text or JSON.

pub mod answer;
pub mod explained;
#[cfg(feature = "inspect")]
pub mod files;
