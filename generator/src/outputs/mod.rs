//! Turns the model of architectures, PTX versions and toolkits into the files that `regen` and
//! `emit` write. Each kind of file has its own module. Nothing here writes to disk.

mod bounds;
mod cmake;
mod docs;
mod instruction_rows;
mod intrinsics;
pub mod json;
pub mod lookups;
mod rust_crate;
mod svg;

use std::collections::BTreeMap;

use crate::llvm::extract::Release;
use crate::measure::intrinsics::Measurement;
use crate::model::Model;
use crate::model::facts::Facts;
use crate::model::gpus::Products;
use crate::rustc::snippets;
use crate::support::diagnostic::Result;
use crate::support::header::{Output, Syntax, header};

pub const FACTS_PATH: &str = "nvptx-features.json";

/// Generates the path and contents of every file that the `regen` command writes. `flags` are the
/// command-line flags to show in each file's header, so that a reader can regenerate it. They must
/// not contain a local path.
pub fn all(
    model: &Model,
    facts: &Facts,
    products: &Products,
    measured: &BTreeMap<u16, Measurement>,
    flags: &str,
) -> Result<Vec<Output>> {
    let sources: Vec<String> = model.releases.iter().map(with_hash).collect();
    let in_this_project = format!("cargo xtask regen{flags}");
    let anywhere = format!("nvptx-featgen regen{flags} --out DIR");
    let output = |command: &str, path: &'static str, syntax: Syntax, body: String| Output {
        path,
        text: header(syntax, command, &sources) + &body,
    };
    let file = |path, syntax, body| output(&in_this_project, path, syntax, body);
    let vendored = |path, syntax, body| output(&anywhere, path, syntax, body);
    let comment = header(Syntax::Json, &anywhere, &sources);
    Ok(vec![
        file("rustc/target_features.rs", Syntax::Rust, snippets::target_features(model)?),
        file("rustc/to_llvm_features.rs", Syntax::Rust, snippets::to_llvm_features(model)?),
        file("rustc/min_ptx.rs", Syntax::Rust, snippets::min_ptx(model)),
        file("rustc/unsupported_cpus.rs", Syntax::Rust, snippets::unsupported_cpus(model)),
        file("rustc/platform-support.md", Syntax::Markdown, snippets::platform_support(model)),
        vendored("Cargo.toml", Syntax::Hash, rust_crate::manifest()),
        vendored("src/lib.rs", Syntax::Rust, rust_crate::library(model)),
        Output { path: FACTS_PATH, text: json::facts(model, facts, products, &comment) },
        Output { path: "nvptx-intrinsics.json", text: intrinsics::json(measured, &comment) },
        vendored("cmake/NVPTXFeatures.cmake", Syntax::Hash, cmake::module(model)),
        file("docs/archs.md", Syntax::Markdown, docs::archs(model, products)),
        file("docs/gpus.md", Syntax::Markdown, docs::gpus(products)),
        file("docs/toolkits.md", Syntax::Markdown, docs::toolkits(model)),
        file("docs/instructions.md", Syntax::Markdown, docs::instructions(model)),
        file("docs/intrinsics.md", Syntax::Markdown, docs::intrinsics(measured)),
        file("docs/disagreements.md", Syntax::Markdown, docs::disagreements(model, measured)),
        file("docs/rust.md", Syntax::Markdown, docs::rust(model)),
        file("docs/order.svg", Syntax::Svg, svg::order(model)),
        file("docs/toolkits.svg", Syntax::Svg, svg::toolkits(model)),
        file("docs/instructions.svg", Syntax::Svg, svg::instructions(model)),
    ])
}

/// Describes an LLVM release for the header of a generated file: its name, followed by the SHA-256
/// of its NVPTX.td or the reason why there is no hash.
fn with_hash(release: &Release) -> String {
    let hash = match (&release.sha256, release.measured) {
        (Some(hash), _) => hash.clone(),
        (None, Some(compiler)) => format!("(no hash: measured from its {})", compiler.name()),
        (None, None) => "(no hash: a lone file)".to_owned(),
    };
    format!("{} {hash}", release.title())
}
