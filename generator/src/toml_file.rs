//! TOML with errors that have a place, and how our types are spelt in TOML and JSON.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use toml::Spanned;

use crate::diagnostic::{Place, Result, Text};
use crate::runtime::{Arch, CudaVersion, DriverVersion, Feature, PtxVersion};
use crate::source::Tag;

pub fn from_toml<T: DeserializeOwned>(text: &Arc<Text>) -> Result<T> {
    toml::from_str(&text.content).map_err(|error| {
        text.place(error.span().map_or(0, |span| span.start)).error(error.message())
    })
}

/// For keys and the items of a list, whose own place serde's errors would lose.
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

/// In TOML and JSON these types are their usual spelling.
macro_rules! serde_as_text {
    ($($ty:ty),*) => {$(
        impl Serialize for $ty {
            fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $ty {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
            }
        }
    )*};
}

serde_as_text!(Arch, CudaVersion, DriverVersion, Feature, PtxVersion, Tag);
