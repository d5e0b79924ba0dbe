//! Tests the layering of `generator/src`: each top-level module may import only the modules that
//! come before it in `ORDER`, and no two files in a directory may import each other.

use std::fs;
use std::path::Path;

use regex_lite::Regex;
use walkdir::WalkDir;

const ORDER: &str = "runtime support llvm measure model rustc outputs advice cli tests";

fn rank(module: &str) -> usize {
    ORDER
        .split(' ')
        .position(|listed| listed == module)
        .unwrap_or_else(|| panic!("list {module} here"))
}

#[test]
fn no_module_imports_a_later_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("generator/src");
    let import = Regex::new(r"\bcrate::(\w+|\{[^}]*\})").unwrap();
    let mut imports = 0;
    for entry in WalkDir::new(&source).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&source).unwrap();
        if path.extension().is_none_or(|ending| ending != "rs") {
            continue;
        }
        let module = path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        if ["lib", "main"].contains(&module) {
            continue;
        }
        for found in import.captures_iter(&fs::read_to_string(entry.path()).unwrap()) {
            for item in found[1].trim_matches(['{', '}']).split(',') {
                let other = item.trim().split("::").next().unwrap();
                assert!(rank(other) <= rank(module), "{} imports {other}", path.display());
                imports += 1;
            }
        }
    }
    assert!(imports > 100);
}

#[test]
fn no_two_files_of_a_folder_import_each_other() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("generator/src");
    let import = Regex::new(r"\bsuper::(\w+|\{[^}]*\})").unwrap();
    let mut edges = Vec::new();
    for entry in WalkDir::new(&source).into_iter().map(Result::unwrap) {
        let Ok(text) = fs::read_to_string(entry.path()) else { continue };
        for found in import.captures_iter(&text) {
            for item in found[1].trim_matches(['{', '}']).split(',') {
                let other = format!("{}.rs", item.trim().split("::").next().unwrap());
                edges.push((entry.path().to_owned(), entry.path().with_file_name(other)));
            }
        }
    }
    // Exempt the TableGen parser and evaluator. Their files have to import each other, because the
    // TableGen grammar is recursive.
    edges.retain(|(from, to)| to.exists() && !from.starts_with(source.join("llvm/tablegen")));
    let is_mutual = |(from, to): &&(_, _)| edges.iter().any(|(a, b)| a == to && b == from);
    assert_eq!(edges.iter().find(is_mutual), None);
    assert!(edges.len() > 50);
}
