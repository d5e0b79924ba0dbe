//! Formats the report of the `query` and `needs` commands as text or as JSON. The report already
//! holds the results, so this module only lays them out.

mod json;
mod text;

pub use self::json::json;
#[cfg(feature = "inspect")]
pub use self::text::capability;
pub use self::text::text;
