//! JSON with one row a line: `nvptx-features.json`, and what `dump` prints.

use std::io;

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::extract::Listing;
use crate::model::facts::Facts;

/// One line, with a space after each `,` and `:`.
struct Spaced;

impl Formatter for Spaced {
    fn begin_array_value<W: ?Sized + io::Write>(
        &mut self,
        out: &mut W,
        first: bool,
    ) -> io::Result<()> {
        out.write_all(if first { b"" } else { b", " })
    }

    fn begin_object_key<W: ?Sized + io::Write>(
        &mut self,
        out: &mut W,
        first: bool,
    ) -> io::Result<()> {
        self.begin_array_value(out, first)
    }

    fn begin_object_value<W: ?Sized + io::Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}

fn line(row: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    row.serialize(&mut Serializer::with_formatter(&mut bytes, Spaced))
        .expect("rows have only string keys");
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

fn array(lines: impl IntoIterator<Item = String>) -> String {
    format!(
        "[{}\n  ]",
        lines.into_iter().map(|line| format!("\n    {line}")).collect::<Vec<_>>().join(",")
    )
}

fn object(members: &[(&str, String)]) -> String {
    let members: Vec<String> =
        members.iter().map(|(key, value)| format!("  \"{key}\": {value}")).collect();
    format!("{{\n{}\n}}\n", members.join(",\n"))
}

pub fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("reports have only string keys") + "\n"
}

pub fn facts(facts: &Facts, comment: &str) -> String {
    object(&[
        ("comment", line(&comment)),
        ("schema", line(&1)),
        ("releases", array(facts.releases.iter().map(line))),
        ("archs", array(facts.archs.iter().map(line))),
        ("ptx", array(facts.ptx.iter().map(line))),
        ("cuda", array(facts.cuda.iter().map(line))),
    ])
}

pub fn dump(listing: &Listing) -> String {
    #[derive(Serialize)]
    struct Feature<'l> {
        name: &'l str,
        field: &'l str,
        value: &'l str,
        description: &'l str,
        implies: Vec<&'l String>,
    }
    #[derive(Serialize)]
    struct Processor<'l> {
        name: &'l str,
        features: Vec<&'l String>,
    }
    fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        items.sort();
        items
    }

    let features = listing.features.iter().map(|row| {
        let (name, field, value, description) =
            (&row.name, &row.field, &row.value, &row.description);
        (name, line(&Feature { name, field, value, description, implies: sorted(&row.implies) }))
    });
    let processors = listing.processors.iter().map(|row| {
        (&row.name, line(&Processor { name: &row.name, features: sorted(&row.features) }))
    });
    object(&[
        ("features", array(sorted(features).into_iter().map(|(_, line)| line))),
        ("processors", array(sorted(processors).into_iter().map(|(_, line)| line))),
    ])
}
