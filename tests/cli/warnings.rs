//! A warning must not excuse a wrong answer. `tests/fixtures/warnings.toml` lists each warning that
//! can come with exit code 0, with the reason why the answer still holds. These tests take the
//! warnings from the source, so a new one fails until it is listed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use crate::support::*;

#[derive(Deserialize)]
struct Listed {
    only_problems: BTreeSet<String>,
    kinds: BTreeMap<String, String>,
    calls: BTreeMap<String, Vec<String>>,
}

static LISTED: LazyLock<Listed> =
    LazyLock::new(|| toml::from_str(&read(fixture("warnings.toml"))).unwrap());

/// Panics if `stdout`, the output of a run with exit code 0, is JSON with a warning or note whose
/// kind has no reason in the list. Every test's runs pass through here, which catches a kind that is
/// listed as only a problem but is used for a warning.
pub fn assert_are_listed(stdout: &str) {
    let Ok(answer) = serde_json::from_str::<Value>(stdout) else { return };
    let remarks = ["warnings", "notes"].into_iter().filter_map(|key| answer[key].as_array());
    for remark in remarks.flatten() {
        let Some(kind) = remark["kind"].as_str() else { continue };
        assert!(LISTED.kinds.contains_key(kind), "warnings.toml gives no reason for {remark}");
    }
}

/// The names that the JSON has for the variants without fields of the enums in the source `file`.
fn kinds_in(file: &str) -> Vec<String> {
    let in_kebab_case = |name: String| {
        let word_start = regex_lite::Regex::new("(.)([A-Z])").unwrap();
        word_start.replace_all(&name, "$1-$2").to_lowercase()
    };
    let mut kinds = Vec::new();
    for item in syn::parse_file(&read(repo(file))).unwrap().items {
        let syn::Item::Enum(item) = item else { continue };
        let variants = item.variants.iter().filter(|variant| variant.fields.is_empty());
        kinds.extend(variants.map(|variant| in_kebab_case(variant.ident.to_string())));
    }
    kinds
}

#[test]
fn each_kind_of_remark_has_a_reason_or_is_only_a_problem() {
    let sources = ["generator/src/advice/answer/kind.rs", "generator/src/runtime/reasons/kind.rs"];
    let mut in_source: Vec<String> = sources.into_iter().flat_map(kinds_in).collect();
    let mut listed: Vec<String> =
        LISTED.kinds.keys().chain(&LISTED.only_problems).cloned().collect();
    in_source.sort();
    listed.sort();
    assert_eq!(in_source, listed, "tests/fixtures/warnings.toml must list each kind once");
}

#[test]
fn each_warning_in_the_source_has_a_reason() {
    let mut differences = Vec::new();
    let mut listed = LISTED.calls.clone();
    for (path, bytes) in files(&repo("generator/src")) {
        let path = path.to_str().unwrap().replace('\\', "/");
        let calls = String::from_utf8_lossy(&bytes).matches("Diagnostic::warning").count();
        let reasons = listed.remove(&path).unwrap_or_default().len();
        if calls != reasons {
            differences.push(format!("{path} has {calls} warnings and {reasons} reasons"));
        }
    }
    differences.extend(listed.keys().map(|path| format!("{path} is gone")));
    assert!(differences.is_empty(), "tests/fixtures/warnings.toml:\n{}", differences.join("\n"));
}

#[test]
#[should_panic(expected = "gives no reason")]
fn a_kind_that_is_only_a_problem_fails_as_a_warning() {
    assert_are_listed(r#"{ "warnings": [{ "kind": "wrong-host" }] }"#);
}
