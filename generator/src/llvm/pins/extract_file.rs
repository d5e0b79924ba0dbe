//! Writes `vendor-td/TAG/extract.td`, which stores the NVPTX features, processors and minimum PTX
//! versions of one LLVM release as plain TableGen, with one record on each line.
//!
//! The same data must produce the same lines, whether it was read from LLVM's source or obtained by
//! running llc or clang. For that reason the records are sorted, and the C++ field name and value
//! of each feature are omitted. No tool prints those two, and no generated table needs them.

use std::collections::HashMap;

use itertools::Itertools;

use crate::llvm::extract::{FeatureRow, Listing, seal};
use crate::llvm::source::{Compiler, Tag};
use crate::runtime::Feature;
use crate::support::diagnostic::list;

/// The TableGen class definitions at the start of every generated `extract.td`. They make the file
/// self-contained, so that both our reader and llvm-tblgen can parse it without any `include`.
const CLASSES: &str = r#"class SubtargetFeature<string n, string d, list<SubtargetFeature> i> {
  string Name = n; string FieldName = ""; string Value = ""; string Desc = d;
  list<SubtargetFeature> Implies = i;
}
class Processor<string n, list<SubtargetFeature> f> { string Name = n; list<SubtargetFeature> Features = f; }
class ProcessorAlias<string n, string a> { string Name = n; string Alias = a; }
class FeatgenMinimumPtx<string a, string p> { string Arch = a; string Ptx = p; }
class FeatgenTooOldPtx<string e> { string Effect = e; }
class FeatgenClangPtx<string c, string p> { string Cuda = c; string Ptx = p; }
class FeatgenWarning<string m> { string Message = m; }
class FeatgenFile<string p, string s> { string Path = p; string Sha256 = s; }
class FeatgenRelease<string t, string o> { string Tag = t; string Origin = o; }
"#;

pub fn render(listing: &Listing, tag: Tag) -> String {
    let defs = Defs::of(&listing.features);
    let aliases = listing.aliases.iter().sorted_by_key(|row| sort_key(&row.name));
    let too_old_ptx = listing.too_old_ptx.map(|effect| {
        let effect = quoted(effect.name());
        format!("def : FeatgenTooOldPtx<{effect}>;\n")
    });
    let older_toolkits = listing.clang.older.map(|ptx| ("older", ptx));
    let origin = listing.measured.map_or("source", Compiler::name);
    let sections = [
        CLASSES.to_owned(),
        defs.text.clone(),
        processors(listing, &defs),
        pairs("ProcessorAlias", aliases.map(|row| (&row.name, &row.alias_of))),
        default_targets(listing),
        pairs("FeatgenMinimumPtx", &listing.minimums) + &too_old_ptx.unwrap_or_default(),
        pairs("FeatgenClangPtx", older_toolkits) + &pairs("FeatgenClangPtx", &listing.clang.rows),
        warnings(listing),
        pairs("FeatgenFile", &listing.sums.0),
        commit(listing),
        // The record that names the release comes last. The reader requires this record, so it
        // detects a truncated file.
        pairs("FeatgenRelease", [(tag, origin)]),
    ];
    let records = sections.iter().filter(|section| !section.is_empty()).join("\n");
    format!("{}{}\n{records}", header(listing, tag), seal::line_for(&records))
}

fn header(listing: &Listing, tag: Tag) -> String {
    let origin = match listing.measured {
        Some(compiler) => format!("Measured with that release's {}", compiler.name()),
        None => "Read from the files whose hashes are at the end".to_owned(),
    };
    format!(
        "// The NVPTX facts of {tag}. Do not edit: `cargo xtask vendor {tag}` writes this file.\n\
         // {origin}.\n"
    )
}

/// Returns the sort key for a feature or processor name. Architectures (`sm_90`) sort first, then
/// PTX versions (`ptx80`), and then all other names alphabetically.
fn sort_key(name: &str) -> (bool, Option<Feature>, &str) {
    let feature: Option<Feature> = name.parse().ok();
    (feature.is_none(), feature, name)
}

/// The TableGen `def` statements that have been generated for the target features, together with
/// the identifiers by which other records refer to them.
#[derive(Default)]
struct Defs<'l> {
    text: String,
    count: usize,
    /// Maps a feature's name to the identifier of its TableGen `def`. If two features have the same
    /// name, the map keeps the identifier of the first.
    identifiers: HashMap<&'l str, String>,
}

impl<'l> Defs<'l> {
    /// Generates a TableGen `def` for each of `features`. TableGen requires a record to be defined
    /// before it is referenced, so the features are sorted by the length of their longest chain of
    /// implications. This puts each feature after all the features that it implies.
    fn of(features: &'l [FeatureRow]) -> Defs<'l> {
        let mut depths: HashMap<&str, usize> = HashMap::new();
        let mut rows: Vec<(usize, &FeatureRow)> = Vec::new();
        for row in features {
            let earlier = row.implies.iter().chain([&row.name]);
            let deepest = earlier.filter_map(|name| depths.get(name.as_str())).max();
            let depth = deepest.map_or(0, |deepest| deepest + 1);
            depths.entry(&row.name).or_insert(depth);
            rows.push((depth, row));
        }
        rows.sort_by_key(|(depth, row)| (*depth, sort_key(&row.name)));
        let mut defs = Defs::default();
        for (_, row) in rows {
            defs.add(row);
        }
        defs
    }

    fn add(&mut self, row: &'l FeatureRow) {
        let identifier = self.identifier_for(&row.name);
        let name = quoted(&row.name);
        let description = quoted(&row.description);
        let implies = self.refer_to(&row.implies);
        self.text +=
            &format!("def {identifier} : SubtargetFeature<{name}, {description}, [{implies}]>;\n");
        self.count += 1;
        self.identifiers.entry(&row.name).or_insert(identifier);
    }

    /// Chooses the TableGen identifier for the `def` of the feature `name`. A name such as `sm_90`
    /// or `ptx80` is used as it is, so that adding a feature does not change the other lines of the
    /// file. Any other name, and a repeated name, gets a numbered identifier such as `Feature12`.
    fn identifier_for(&self, name: &str) -> String {
        let is_ours = name.starts_with("sm_") || name.starts_with("ptx");
        let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if is_ours && is_word && !self.identifiers.contains_key(name) {
            return name.to_owned();
        }
        format!("Feature{}", self.count)
    }

    fn refer_to(&self, names: &[String]) -> String {
        let sorted = names.iter().sorted_by_key(|name| sort_key(name));
        list(sorted.filter_map(|name| self.identifiers.get(name.as_str())))
    }
}

fn processors(listing: &Listing, defs: &Defs<'_>) -> String {
    let mut text = String::new();
    for row in listing.processors.iter().sorted_by_key(|row| sort_key(&row.name)) {
        let features = defs.refer_to(&row.features);
        text += &format!("def : Processor<{}, [{features}]>;\n", quoted(&row.name));
    }
    text
}

/// Generates a TableGen record for each CPU for which LLVM by default writes a different
/// architecture in the PTX `.target` directive, such as `.target sm_101` for `-mcpu=sm_110`. Few
/// releases have such CPUs, so the records' class is defined only in the files that use it.
fn default_targets(listing: &Listing) -> String {
    if listing.default_targets.is_empty() {
        return String::new();
    }
    let class =
        "class FeatgenDefaultTarget<string c, string t> { string Cpu = c; string Target = t; }";
    format!("{class}\n{}", pairs("FeatgenDefaultTarget", &listing.default_targets))
}

/// Generates the TableGen record, and its class, that stores the git commit from which a snapshot
/// of LLVM's main branch was read. Returns an empty string if no commit was recorded, as for a
/// tagged release.
fn commit(listing: &Listing) -> String {
    let Some(hash) = &listing.commit else { return String::new() };
    let class = "class FeatgenCommit<string h> { string Hash = h; }";
    format!("{class}\ndef : FeatgenCommit<{}>;\n", quoted(hash))
}

fn warnings(listing: &Listing) -> String {
    let record = |message| format!("def : FeatgenWarning<{}>;\n", quoted(message));
    listing.warnings.iter().map(record).collect()
}

fn pairs<A: ToString, B: ToString>(class: &str, rows: impl IntoIterator<Item = (A, B)>) -> String {
    let mut text = String::new();
    for (key, value) in rows {
        text += &format!("def : {class}<{}, {}>;\n", quoted(key), quoted(value));
    }
    text
}

fn quoted(text: impl ToString) -> String {
    let text = text.to_string().replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", text.replace('\t', "\\t").replace(['\n', '\r'], "\\n"))
}
