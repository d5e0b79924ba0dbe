//! `vendor-td/<tag>/extract.td`: a release's facts as plain TableGen, one record a line.

use std::collections::HashMap;

use crate::diagnostic::list;
use crate::extract::Listing;
use crate::source::Tag;

/// With these an extract needs no include, for us or for llvm-tblgen.
const CLASSES: &str = "\
class SubtargetFeature<string n, string f, string v, string d, list<SubtargetFeature> i> {
  string Name = n; string FieldName = f; string Value = v; string Desc = d;
  list<SubtargetFeature> Implies = i;
}
class Processor<string n, list<SubtargetFeature> f> { string Name = n; list<SubtargetFeature> Features = f; }
class ProcessorAlias<string n, string a> { string Name = n; string Alias = a; }
class FeatgenMinimumPtx<string a, string p> { string Arch = a; string Ptx = p; }
class FeatgenClangPtx<string c, string p> { string Cuda = c; string Ptx = p; }
class FeatgenFile<string p, string s> { string Path = p; string Sha256 = s; }
class FeatgenRelease<string t, string o> { string Tag = t; string Origin = o; }
";

fn quoted(text: impl ToString) -> String {
    let text = text.to_string().replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", text.replace('\t', "\\t").replace(['\n', '\r'], "\\n"))
}

fn pairs<A: ToString, B: ToString>(class: &str, rows: impl IntoIterator<Item = (A, B)>) -> String {
    rows.into_iter()
        .map(|(a, b)| format!("def : {class}<{}, {}>;\n", quoted(a), quoted(b)))
        .collect()
}

pub fn render(listing: &Listing, tag: Tag) -> String {
    let mut header = format!(
        "// The NVPTX facts of {tag}. Do not edit: `cargo xtask vendor {tag}` writes this file.\n"
    );
    header += match listing.measured {
        true => {
            "// Measured from that release's llc, not read from its source, so there are no hashes.\n"
        }
        false => "// Read from the files with these SHA-256 hashes:\n",
    };
    header.extend(listing.sums.to_string().lines().map(|line| format!("//   {line}\n")));

    // A def has its feature's name where that is a free identifier, so a new row moves no other.
    let mut defs: HashMap<&str, String> = HashMap::new();
    let refer = |names: &[String], defs: &HashMap<&str, String>| {
        list(names.iter().filter_map(|name| defs.get(name.as_str())))
    };
    let mut features = String::new();
    for (index, row) in listing.features.iter().enumerate() {
        let usable = ["sm_", "ptx"].iter().any(|prefix| row.name.starts_with(prefix))
            && row.name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && !defs.contains_key(row.name.as_str());
        let def = if usable { row.name.clone() } else { format!("Feature{index}") };
        let texts = list([&row.name, &row.field, &row.value, &row.description].map(quoted));
        defs.entry(&row.name).or_insert_with(|| def.clone());
        features +=
            &format!("def {def} : SubtargetFeature<{texts}, [{}]>;\n", refer(&row.implies, &defs));
    }
    let processors = listing.processors.iter().map(|row| {
        format!("def : Processor<{}, [{}]>;\n", quoted(&row.name), refer(&row.features, &defs))
    });

    let sections = [
        header,
        CLASSES.to_owned(),
        features,
        processors.collect(),
        pairs("ProcessorAlias", listing.aliases.iter().map(|row| (&row.name, &row.alias_of))),
        pairs("FeatgenMinimumPtx", &listing.minimums),
        pairs("FeatgenClangPtx", listing.clang.older.map(|ptx| ("older", ptx)))
            + &pairs("FeatgenClangPtx", &listing.clang.rows),
        pairs("FeatgenFile", &listing.sums.0),
        // Last, so that a file that was cut short is refused.
        pairs("FeatgenRelease", [(tag, if listing.measured { "llc" } else { "source" })]),
    ];
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
}
