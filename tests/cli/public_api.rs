//! Checks that nothing has been removed from the public API of the last release. The API is listed
//! one item a line: the generated crate's items, flags, JSON keys and CMake functions.

use std::collections::BTreeSet;

use quote::ToTokens;
use serde_json::Value;
use syn::{Attribute, Fields, ImplItem, Item, Visibility};

use crate::inspect::build::{entry, fatbin, ptx, real};
use crate::support::*;

/// This test also writes today's API to `target/tmp/api.txt`. After a release, copy that file over
/// `tests/fixtures/api.txt`.
#[test]
fn nothing_of_a_release_is_gone_or_changed() {
    let mut api = crate_items(&read(repo("generated/src/lib.rs")));
    api.extend(flags());
    api.extend(json_keys());
    let cmake = read(repo("generated/cmake/NVPTXFeatures.cmake"));
    let is_public = |line: &&str| line.starts_with("function(") && !line.starts_with("function(_");
    api.extend(cmake.lines().filter(is_public).map(str::to_owned));

    let snapshot: String = api.iter().map(|line| format!("{line}\n")).collect();
    std::fs::write(concat!(env!("CARGO_TARGET_TMPDIR"), "/api.txt"), snapshot).unwrap();

    let released = read(fixture("api.txt"));
    assert!(released.lines().count() > 900, "the snapshot has been cut short");
    let gone: Vec<&str> = released.lines().filter(|line| !api.contains(*line)).collect();
    assert!(gone.is_empty(), "these were in the last release: {gone:#?}");
}

/// Commands whose JSON outputs, taken together, contain every key that the program can print.
/// `needs` is not listed, because it prints the same report as `query`.
const WITH_JSON: [&str; 20] = [
    "query --gpu 9.0 --needs wgmma",
    "query --gpu 9.0 --cuda 11.8",
    "query --arch 120f --cuda 99.0",
    "query --arch 80,90 --mix",
    "query --code 90 --cuda 11.0",
    "query --code 90",
    "query --code 90 --gpu 9.0",
    "inspect fat --gpu 12.0",
    "explain log",
    "explain unknown.log",
    "audit rust --llvm old",
    "diff 18 19",
    "diff 21 22",
    "diff 22 next",
    "diff 22 next/llvm/lib/Target/NVPTX/NVPTX.td",
    "diff llvm old --target X86",
    "diff llvm old --target all",
    "diff llvm old --rust rust --spec specs.json",
    "diff old llvm --rust rust --spec specs.json",
    "dump next/llvm/lib/Target/NVPTX/NVPTX.td",
];

/// Lists every key in the generated JSON files and in the commands' JSON output, each as a line
/// such as `audit .findings.kind`.
fn json_keys() -> BTreeSet<String> {
    let scratch = Scratch::project();
    scratch.copy(&fixture("audit"), "");
    scratch.copy(&fixture("audit/llvm"), "old");
    scratch.edit("old/llvm/lib/Target/X86/X86.td", "[FeatureVec2]", "[FeatureLeft]");
    scratch.edit("old/llvm/lib/Target/X86/X86.td", ", FeatureDice]", "]");
    scratch.write("fat", fatbin(&[real("80"), ptx("90a", 80), entry(64, "90", 0, b"tile")]));
    scratch.write("log", "Unsupported gpu architecture 'compute_120'");
    scratch.write("unknown.log", "Something about sm_90");
    scratch.write("specs.json", r#"{"t": {"arch": "x86", "cpu": "large"}}"#);

    let mut keys = BTreeSet::new();
    for file in ["nvptx-features.json", "nvptx-intrinsics.json"] {
        let facts = serde_json::from_str(&read(repo(&format!("generated/{file}")))).unwrap();
        add_keys(&format!("{file} "), &facts, &mut keys);
    }
    for command in WITH_JSON {
        let name = command.split(' ').next().unwrap();
        let flag = if name == "dump" { "" } else { "--json" };
        let mode = command.find(" --target").map_or("", |start| &command[start..]);
        let mode = if command.contains(" --rust") { " --rust" } else { mode };
        let json = scratch.run(&format!("{command} {flag}")).json();
        add_keys(&format!("{name}{mode} "), &json, &mut keys);
    }
    keys
}

fn text(tokens: impl ToTokens) -> String {
    tokens.to_token_stream().to_string().replace(" , )", ")").replace(" ,)", ")")
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

fn crate_items(library: &str) -> BTreeSet<String> {
    let items = syn::parse_file(library).unwrap().items;
    let mut api = BTreeSet::new();
    let mut types = Vec::new();
    for item in &items {
        match item {
            Item::Fn(function) if is_public(&function.vis) => api.extend([text(&function.sig)]),
            Item::Const(constant) if is_public(&constant.vis) => {
                api.insert(format!("const {}: {}", constant.ident, text(&constant.ty)));
            }
            Item::Struct(structure) if is_public(&structure.vis) => {
                let name = structure.ident.to_string();
                let fields = structure.fields.iter().filter(|field| is_public(&field.vis));
                let fields: Vec<String> = fields
                    .map(|field| format!("{}: {}", text(&field.ident), text(&field.ty)))
                    .collect();
                let is_open = fields.len() < structure.fields.len();
                api.extend(type_lines(&name, &structure.attrs, fields, is_open));
                types.push(name);
            }
            Item::Enum(enumeration) if is_public(&enumeration.vis) => {
                let name = enumeration.ident.to_string();
                let variants = enumeration.variants.iter().map(|variant| match &variant.fields {
                    Fields::Unit => text(&variant.ident),
                    fields => format!("{}{}", variant.ident, text(fields)),
                });
                api.extend(type_lines(&name, &enumeration.attrs, variants.collect(), false));
                types.push(name);
            }
            _ => {}
        }
    }
    for item in &items {
        let Item::Impl(block) = item else { continue };
        let name = text(&block.self_ty).split(' ').next().unwrap().to_owned();
        if types.contains(&name) {
            api.extend(impl_lines(&name, block));
        }
    }
    api
}

/// Lists the derived traits and the `members` (fields or variants) of a public type. If users can
/// construct the type or match it exhaustively, all members share one line, so that adding a member
/// counts as a breaking change. `is_open` says that the type has private fields.
fn type_lines(
    name: &str,
    attributes: &[Attribute],
    members: Vec<String>,
    is_open: bool,
) -> Vec<String> {
    let named = |word: &'static str| {
        attributes.iter().filter(move |attribute| attribute.path().is_ident(word))
    };
    let mut lines = Vec::new();
    for derive in named("derive") {
        let traits = derive.meta.require_list().unwrap().tokens.to_string();
        lines.extend(traits.split(',').map(|derived| format!("{name}: {}", derived.trim())));
    }
    if is_open || named("non_exhaustive").count() > 0 {
        lines.extend(members.iter().map(|member| format!("{name} {{ {member}, .. }}")));
    } else {
        lines.push(format!("{name} {{ {} }}", members.join(", ")));
    }
    lines
}

fn impl_lines(name: &str, block: &syn::ItemImpl) -> Vec<String> {
    if let Some((path, _)) = &block.trait_ {
        return vec![format!("{name}: {}", text(path.segments.last()))];
    }
    let line = |item: &ImplItem| match item {
        ImplItem::Fn(function) if is_public(&function.vis) => {
            Some(format!("{name}::{}", text(&function.sig)))
        }
        ImplItem::Const(constant) if is_public(&constant.vis) => {
            Some(format!("{name}::{}", constant.ident))
        }
        _ => None,
    };
    block.items.iter().filter_map(line).collect()
}

/// Lists every flag in each command's `--help`, each as a line such as `regen --check`.
fn flags() -> Vec<String> {
    let scratch = Scratch::new();
    let help = scratch.run("--help").stdout;
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = commands.map_while(|line| line.split_whitespace().next());
    let mut lines = Vec::new();
    for command in commands.filter(|command| *command != "help") {
        for line in scratch.run(&format!("{command} --help")).stdout.lines() {
            let words = line.split([' ', ',']).filter(|word| !word.is_empty());
            lines.extend(
                words
                    .take_while(|word| word.starts_with('-'))
                    .map(|flag| format!("{command} {flag}")),
            );
        }
    }
    lines
}

/// Adds to `api` the dotted path of each key in `json`, prefixed with `path`. It skips objects
/// whose keys are data, such as architecture names or LLVM versions.
fn add_keys(path: &str, json: &Value, api: &mut BTreeSet<String>) {
    let keys_are_data =
        ["_ptx", "new_minimums", "intrinsics.answers"].iter().any(|end| path.ends_with(end));
    match json {
        Value::Array(rows) => rows.iter().for_each(|row| add_keys(path, row, api)),
        Value::Object(members) if !keys_are_data => {
            for (key, value) in members {
                api.insert(format!("{path}.{key}"));
                add_keys(&format!("{path}.{key}"), value, api);
            }
        }
        _ => {}
    }
}
