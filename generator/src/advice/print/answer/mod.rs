//! Formats the report of `query` as text or as JSON, and that of `needs` as JSON. The report
//! already holds the results, so this module only lays them out.

mod json;
mod text;

pub use self::json::json;
#[cfg(feature = "inspect")]
pub use self::text::capability;
pub use self::text::text;
