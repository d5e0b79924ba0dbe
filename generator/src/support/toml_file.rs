//! Parses TOML input files so that each error points at the line that caused it.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::support::diagnostic::{Place, Result, Text};

pub fn from_toml<T: DeserializeOwned>(text: &Arc<Text>) -> Result<T> {
    toml::from_str(&text.content).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        text.place(offset).error(error.message())
    })
}

/// Parses `item`, a key or a string from the TOML file `text`, as a `T`. Returns the value and its
/// position in the file. If serde parsed the value itself, an error could not point at that
/// position.
pub fn parse_at<T: FromStr<Err: Display>>(
    item: &Spanned<String>,
    text: &Arc<Text>,
) -> Result<(T, Place)> {
    let place = text.place(item.span().start);
    Ok((place.parse(item.get_ref())?, place))
}

/// A TOML table whose keys have not been parsed yet. [`parse_keys`] parses them, and reports two
/// spellings of one key, such as `sm_90` and `90`, which serde would silently merge.
pub type Keyed<V> = BTreeMap<Spanned<String>, V>;

/// Parses each key of a table from the TOML file `text` as a `K`, and pairs each value with the
/// position of its key. Two keys that parse to the same `K` are an error.
pub fn parse_keys<K, V>(table: Keyed<V>, text: &Arc<Text>) -> Result<BTreeMap<K, (V, Place)>>
where
    K: FromStr<Err: Display> + Ord + Copy + Display,
{
    let mut parsed = BTreeMap::new();
    for (key, value) in table {
        let (key, place): (K, Place) = parse_at(&key, text)?;
        if parsed.insert(key, (value, place.clone())).is_some() {
            return Err(place.error(format!("{key} is listed twice")));
        }
    }
    Ok(parsed)
}
