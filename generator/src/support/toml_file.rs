//! TOML with errors that have a place.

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

/// Parses a key or an item of a list, and gives its place, which serde's errors would lose.
pub fn parse_at<T: FromStr<Err: Display>>(
    item: &Spanned<String>,
    text: &Arc<Text>,
) -> Result<(T, Place)> {
    let place = text.place(item.span().start);
    Ok((place.parse(item.get_ref())?, place))
}

/// A table whose keys are still text, so that two spellings of one key do not merge unseen.
pub type Keyed<V> = BTreeMap<Spanned<String>, V>;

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
