//! Formats the report of the `inspect` command, which says on which GPUs each file's code loads, as
//! text or as JSON.

mod json;
mod text;

pub use self::json::json;
pub use self::text::text;
