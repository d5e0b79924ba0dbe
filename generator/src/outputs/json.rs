//! Formats `nvptx-features.json` and the output of the `dump` command. Each element of a top-level
//! array is on one line, so that the diff of two versions is easy to read.

use std::io;

use itertools::Itertools;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::instruction_rows;
use crate::llvm::extract::Listing;
use crate::model::Model;
use crate::model::facts::{ArchRow, Facts};
use crate::model::gpus::Products;

/// A JSON formatter that writes one line, with a space after each `,` and `:`.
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

/// Serializes `row` as JSON on a single line.
pub(super) fn line(row: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    let mut serializer = Serializer::with_formatter(&mut bytes, Spaced);
    row.serialize(&mut serializer).expect("rows have only string keys");
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

/// Formats a JSON array with one element on each line, indented to be a member of [`object`].
pub(super) fn array(rows: impl IntoIterator<Item = impl Serialize>) -> String {
    let rows = rows.into_iter().map(|row| format!("\n    {}", line(&row))).join(",");
    format!("[{rows}\n  ]")
}

/// Formats the top-level JSON object from its keys and their values, which are already JSON text.
pub(super) fn object(members: &[(&str, String)]) -> String {
    let members = members.iter().map(|(key, value)| format!("  \"{key}\": {value}")).join(",\n");
    format!("{{\n{members}\n}}\n")
}

pub fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("reports have only string keys") + "\n"
}

/// An element of `archs` in `nvptx-features.json`: the facts about an architecture, with the name
/// of its generation, such as Hopper, and of its GPU products, such as H100.
#[derive(Serialize)]
struct NamedArch<'f> {
    #[serde(flatten)]
    row: &'f ArchRow,
    generation: Option<&'f str>,
    products: Vec<&'f str>,
}

pub fn facts(model: &Model, facts: &Facts, products: &Products, comment: &str) -> String {
    let archs = facts.archs.iter().zip(model.table.archs).map(|(row, info)| {
        let (generation, products) = products.of_arch(info);
        let products = products.iter().map(|product| product.name.as_str()).collect();
        NamedArch { row, generation, products }
    });
    object(&[
        ("comment", line(&comment)),
        ("schema", line(&1)),
        ("releases", array(&facts.releases)),
        ("archs", array(archs)),
        ("ptx", array(&facts.ptx)),
        ("cuda", array(&facts.cuda)),
        ("drivers", array(&facts.drivers)),
        ("instructions_measured", line(&model.instructions.tools)),
        ("instructions", array(instruction_rows::json_rows(model))),
    ])
}

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct DumpedFeature<'l> {
    name: &'l str,
    field: &'l str,
    value: &'l str,
    description: &'l str,
    implies: Vec<&'l String>,
}

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct DumpedProcessor<'l> {
    name: &'l str,
    features: Vec<&'l String>,
}

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct DumpedAlias<'l> {
    name: &'l str,
    alias_of: &'l str,
}

pub fn dump(listing: &Listing) -> String {
    let features = listing.features.iter().map(|row| DumpedFeature {
        name: &row.name,
        field: &row.field,
        value: &row.value,
        description: &row.description,
        implies: row.implies.iter().sorted().collect(),
    });
    let processors = listing.processors.iter().map(|row| DumpedProcessor {
        name: &row.name,
        features: row.features.iter().sorted().collect(),
    });
    let aliases =
        listing.aliases.iter().map(|row| DumpedAlias { name: &row.name, alias_of: &row.alias_of });
    let mut members =
        vec![("features", array(features.sorted())), ("processors", array(processors.sorted()))];
    if !listing.aliases.is_empty() {
        members.push(("aliases", array(aliases.sorted())));
    }
    object(&members)
}
