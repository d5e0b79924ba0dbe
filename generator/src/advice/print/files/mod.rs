//! `inspect`'s report, as text and as JSON.

mod json;
mod text;

pub use self::json::json;
pub use self::text::text;
