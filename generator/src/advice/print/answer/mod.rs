//! The two printed forms of a report. They decide nothing.

mod json;
mod text;

pub use self::json::json;
#[cfg(feature = "inspect")]
pub use self::text::capability;
pub use self::text::text;
