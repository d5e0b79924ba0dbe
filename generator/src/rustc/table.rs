//! rustc's `NVPTX_FEATURES`, laid out as rustc's rustfmt and tidy want it.
//!
//! It is printed as text: prettyplease drops the tidy comments and wraps at another width.

use super::Stability;
use crate::diagnostic::{Context, Result, list};
use crate::model::Model;
use crate::runtime::Feature;

const MAX_WIDTH: usize = 100;

pub fn item(model: &Model) -> Result<String> {
    let item = format!(
        "const NVPTX_FEATURES: &[(&str, Stability, ImpliedFeatures)] = {};\n",
        rows(model)?
    );
    syn::parse_file(&item).context("the generated table is not Rust")?;
    Ok(item)
}

/// The expression `&[...]`.
pub fn rows(model: &Model) -> Result<String> {
    let rows: Vec<(Feature, Vec<Feature>)> = model.rustc_rows()?.into_iter().collect();
    let block = |feature: Feature| feature.arch().map(|arch| arch.number >= 100);
    let blocks = rows.chunk_by(|a, b| block(a.0) == block(b.0)).map(|rows| {
        let rows: String = rows
            .iter()
            .map(|(feature, implies)| row(*feature, model.settings.stability, implies))
            .collect();
        format!("    // tidy-alphabetical-start\n{rows}    // tidy-alphabetical-end\n")
    });
    Ok(format!("&[\n{}]", blocks.collect::<String>()))
}

/// The variant of rustc's `Stability`, and the names of its fields.
pub fn variant(stability: Stability) -> (&'static str, &'static [&'static str]) {
    match stability {
        Stability::Unstable => ("Unstable", &[]),
        Stability::Forbidden => ("Forbidden", &["reason"]),
        Stability::InternalOnly => ("InternalOnly", &["reason", "hard_error"]),
    }
}

fn row(feature: Feature, stability: Stability, implies: &[Feature]) -> String {
    let reason = match feature {
        Feature::Arch(_) => "use `-Ctarget-cpu` instead",
        Feature::Ptx(_) => "a module has one PTX version",
    };
    let name = variant(stability).0;
    let stability = match stability {
        Stability::Unstable => format!("{name}(sym::nvptx_target_feature)"),
        Stability::Forbidden => format!("Stability::{name} {{ reason: {reason:?} }}"),
        Stability::InternalOnly => {
            format!("Stability::{name} {{ reason: {reason:?}, hard_error: false }}")
        }
    };
    let one_line = format!(
        "    (\"{feature}\", {stability}, &[{}]),",
        list(implies.iter().map(|f| format!("\"{f}\"")))
    );
    if one_line.len() <= MAX_WIDTH {
        return one_line + "\n";
    }
    format!(
        "    (\n        \"{feature}\",\n        {stability},\n        {},\n    ),\n",
        string_slice(implies, 8, 8)
    )
}

/// `&["a", "b"]` at `column` of a line that is indented by `indent`, filled over lines if too long.
pub fn string_slice(features: &[Feature], indent: usize, column: usize) -> String {
    let items: Vec<String> = features.iter().map(|feature| format!("\"{feature}\"")).collect();
    let one_line = format!("&[{}]", items.join(", "));
    if column + one_line.len() < MAX_WIDTH {
        return one_line;
    }
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() + 2 < MAX_WIDTH => *line += &format!(" {item},"),
            _ => lines.push(format!("{:indent$}    {item},", "")),
        }
    }
    format!("&[\n{}\n{:indent$}]", lines.join("\n"), "")
}
