//! `audit`, on a made-up rustc and LLVM 30.

mod accepted;
mod bless;
mod bump;
mod dead_names;
mod gate;
mod intrinsics;
mod layouts;
mod names;
mod nvptx;
mod real_bump;
mod real_gate;
mod real_llc;
mod real_newest;
mod real_trees;
mod target_diff;
mod verdict;

use serde_json::{Value, json};

use crate::support::*;

const TABLES: &str = "rust/compiler/rustc_target/src/target_features.rs";
const ARMS: &str = "rust/compiler/rustc_codegen_llvm/src/llvm_util.rs";
const X86: &str = "llvm/llvm/lib/Target/X86/X86.td";
const VERSION: &str = "llvm/cmake/Modules/LLVMVersion.cmake";
const AUDIT: &str = "audit rust --llvm llvm";

fn checkouts() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy(&fixture("audit"), "");
    scratch
}

/// With an llc of LLVM 29 that has only X86, and lacks `rnd` there.
#[cfg(unix)]
fn with_llc() -> Scratch {
    let scratch = checkouts();
    let body = "[ \"$1\" = --version ] && exec printf 'LLVM version 29.1.0\\n    x86 - X86\\n'
printf 'Available CPUs:\\n  small - A.\\nAvailable features:\\n'
for name in base closed left right wide vec1 vec2 vec3; do echo \"  $name - About $name.\"; done";
    scratch.script("llc", body);
    scratch
}

fn findings(report: &Value, kind: &str) -> Vec<Value> {
    let all = report["findings"].as_array().unwrap();
    all.iter().filter(|finding| finding["kind"] == kind).cloned().collect()
}

/// The one finding of that kind, after one edit.
#[track_caller]
fn after_edit(file: &str, from: &str, to: &str, kind: &str, code: i32) -> Value {
    let scratch = checkouts();
    scratch.edit(file, from, to);
    let found = findings(&scratch.run(&format!("{AUDIT} --json")).code(code).json(), kind);
    assert_eq!(found.len(), 1, "{found:?}");
    found[0].clone()
}

#[test]
fn an_implication_is_reported_once_at_its_cause_and_nothing_is_changed() {
    let scratch = checkouts();
    let before = files(&scratch.root);
    let report = scratch.run(&format!("{AUDIT} --json")).code(0).no_warning().json();
    assert_eq!(
        report["tables"][0],
        json!({"table": "X86_FEATURES", "target": "X86", "features": 8})
    );
    assert_eq!(report["tables"][1]["target"], "PowerPC");

    // Not vec2 and vec3 above it, and not the feature that is closed to users.
    let [only] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
    let keys = ["kind", "table", "feature", "other", "llvm"].map(|key| only[key].clone());
    assert_eq!(json!(keys), json!(["implied", "X86_FEATURES", "vec1", "base", 30]));
    scratch
        .run(AUDIT)
        .code(0)
        .prints("| in LLVM, `vec1` turns on `base` | `target_features.rs:7` | `X86.td:9` |");
    assert!(files(&scratch.root) == before);

    scratch.edit(TABLES, "(\"vec1\", Stable, &[])", "(\"vec1\", Stable, &[\"base\"])");
    assert_eq!(scratch.run(&format!("{AUDIT} --json")).code(0).json()["findings"], json!([]));
}

#[test]
fn a_deleted_arm_is_a_missing_name_with_the_likely_one() {
    let found = after_edit(ARMS, "\"dice\" => Some(LLVMFeature::new(\"rnd\")),", "", "missing", 1);
    assert_eq!([&found["feature"], &found["likely_name"]], ["dice", "rnd"]);
    assert_eq!(found["in_rustc"]["line"], 6);
    assert_eq!(found["in_llvm"], json!({"file": "llvm/lib/Target/X86/X86.td", "line": 5}));

    let found = after_edit(ARMS, "\"young\" if major < 31 => None,", "", "missing", 1);
    assert_eq!([&found["feature"], &found["likely_name"]], [&json!("young"), &Value::Null]);
}

#[test]
fn a_renamed_llvm_feature_is_missing_be_it_a_name_or_a_dependency() {
    let found = after_edit(X86, "<\"base\"", "<\"foundation\"", "missing", 1);
    assert_eq!([&found["feature"], &found["likely_name"]], ["base", "foundation"]);
    let found = after_edit(X86, "<\"right\"", "<\"other\"", "missing", 1);
    assert_eq!([&found["feature"], &found["llvm_name"]], ["bundle", "right"]);
    assert_eq!(found["in_rustc"]["file"], "compiler/rustc_codegen_llvm/src/llvm_util.rs");
}

#[test]
fn another_number_is_another_feature_and_no_likely_name() {
    let vec3 = "FeatureVec3 : SubtargetFeature<\"vec3\", \"HasVec3\"";
    let scratch = checkouts();
    scratch.edit(X86, vec3, &vec3.replace('3', "4"));
    scratch.edit(X86, "[FeatureVec3,", "[FeatureVec4,");
    scratch.edit(X86, "FeatureVec3]", "FeatureVec4]");
    let run = scratch.run(AUDIT).code(1).prints("LLVM has no `vec3`");
    assert!(!run.stdout.contains("vec4"), "{}", run.stdout);
}

#[test]
fn a_gate_that_hides_what_llvm_has_is_reported() {
    let young = "def : SubtargetFeature<\"young\", \"\", \"\", \"\">;\ndef NOP";
    let found = after_edit(X86, "def NOP", young, "needless-gate", 0);
    assert_eq!(found["feature"], "young");
    assert_eq!(found["in_rustc"]["line"], 7);
}

#[test]
fn each_llvm_is_checked_under_its_own_major_version() {
    let scratch = checkouts();
    scratch.copy(&fixture("audit"), "next");
    scratch.edit(&format!("next/{VERSION}"), "30", "31");
    scratch.edit(&format!("next/{X86}"), "<\"wide\"", "<\"gone\"");
    let report = scratch.run("audit rust --llvm next/llvm --llvm llvm --json").code(1).json();
    let [only] = &findings(&report, "missing")[..] else { panic!("{report}") };
    assert_eq!([&only["feature"], &only["llvm"]], [&json!("young"), &json!(31)]);
}

#[test]
fn what_cannot_be_read_is_a_finding_and_never_a_guess() {
    let cases = [
        (ARMS, "\"young\" if major < 31", "\"young\" if is_old(sess)", 7),
        (ARMS, "s.starts_with(\"vec\")", "s.ends_with(\"vec\")", 12),
        (ARMS, "Some(LLVMFeature::new(\"rnd\"))", "renamed(s)", 6),
        (ARMS, "\"dice\" =>", "#[cfg(dice)] \"dice\" =>", 6),
        (ARMS, "    match sess", "    let s = lowered(s);\n    match sess", 4),
        (TABLES, "&[(\"lanes\", Stable, &[])]", "rows!()", 13),
        (TABLES, "(\"dice\", Stable,", "(\"dice\", ELSEWHERE,", 6),
        (TABLES, "Arch::PowerPC | Arch::PowerPC64", "Arch::Quantum", 13),
    ];
    for (file, from, to, line) in cases {
        let scratch = checkouts();
        scratch.edit(file, from, to);
        let report = scratch.run(&format!("{AUDIT} --json")).code(1).json();
        let [only] = &findings(&report, "not-understood")[..] else { panic!("{to}: {report}") };
        assert_eq!(only["in_rustc"]["line"], line, "{to}");
        assert!(findings(&report, "missing").is_empty(), "{to}");
    }
}

#[test]
fn the_default_llvm_is_the_checkouts_own() {
    let scratch = checkouts();
    scratch.run("audit rust").code(2).says("git submodule update");
    scratch.copy(&fixture("audit/llvm"), "rust/src/llvm-project");
    scratch.run("audit rust").code(0).prints("against llvmorg-30.1.0");
}

#[test]
fn a_partial_checkout_never_passes() {
    let without = |path: &str| {
        let scratch = checkouts();
        let path = scratch.path(path);
        std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path)).unwrap();
        scratch.run(AUDIT)
    };
    without(VERSION).code(2).says("cannot tell the LLVM version");
    without(ARMS).code(2).says("llvm_util.rs");
    without("llvm/llvm/include").code(2).says("llvm/Target/Target.td");
    without("llvm/llvm/lib/Target/PowerPC/PPCFeatures.td").code(2).says("PPCFeatures.td");
    without("llvm/llvm/lib/Target/PowerPC").code(1).prints("has no target `PowerPC`");
}

#[test]
fn files_saved_on_windows_give_the_same_report() {
    let scratch = checkouts();
    let clean = scratch.run(AUDIT).code(0).stdout;
    for file in [TABLES, ARMS, X86, VERSION] {
        scratch.write(file, format!("\u{feff}{}", scratch.read(file).replace('\n', "\r\n")));
    }
    assert_eq!(scratch.run(AUDIT).code(0).stdout, clean);
}

#[test]
fn a_name_stays_text_in_the_markdown() {
    let scratch = checkouts();
    scratch.edit(TABLES, "(\"lanes\"", "(\"a`<b>|[c](d)\"");
    let page = scratch.run(AUDIT).code(1).stdout;
    let row = page.lines().find(|line| line.contains("POWERPC")).unwrap();
    assert_eq!(row.matches('|').count(), 5, "{row}");
    assert!(!row.contains("<b>") && !row.contains("[c]"), "{row}");
}
