//! Tests the search for names that LLVM lists, but that its CPUs no longer turn on.

use super::*;

#[test]
fn a_dependency_that_no_cpu_turns_on_is_a_finding_for_each_feature() {
    let scratch = checkouts();
    scratch.edit(X86, "[FeatureWide, ", "[");
    let report = scratch.run(&format!("{AUDIT} --json")).code(1).json();
    let found = findings(&report, "dead-name");
    let keys = found.iter().map(|it| json!([it["feature"], it["llvm_name"], it["llvm"]]));
    let expected = json!([["vec1", "wide", 30], ["vec2", "wide", 30], ["vec3", "wide", 30]]);
    assert_eq!(Value::from_iter(keys), expected);
    scratch.run(AUDIT).prints("| `vec1`, `vec2`, `vec3` | `llvm_util.rs:12` | `X86.td:8` |");
    scratch.run(&format!("{AUDIT} --accept a.toml --bless")).code(0);
    scratch.run(&format!("{AUDIT} --accept a.toml --deny")).code(0).no_warning();

    // The arm has a guard that ends it with LLVM 31.
    scratch.edit(VERSION, "30", "31");
    assert!(findings(&scratch.run(&format!("{AUDIT} --json")).json(), "dead-name").is_empty());
}

#[test]
fn a_rename_is_dead_if_the_cpus_have_rustcs_own_name_instead() {
    let both = "def Old : SubtargetFeature<\"rnd\", \"\", \"\", \"\">;\n\
                def FeatureDice : SubtargetFeature<\"dice\"";
    let found = after_edit(X86, "def FeatureDice : SubtargetFeature<\"rnd\"", both, "dead-name", 1);
    assert_eq!(
        [&found["feature"], &found["llvm_name"], &found["processor"]],
        ["dice", "rnd", "large"]
    );
}

#[test]
fn a_bump_lists_only_the_names_that_it_kills() {
    let scratch = checkouts();
    scratch.copy(&fixture("audit/llvm"), "old");
    scratch.edit(X86, "[FeatureVec3,", "[FeatureVec3, FeatureLeft,");
    let report = scratch.run("diff old llvm --rust rust --json").code(0).json();
    let [only] = &report["dead_names"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!([&only["feature"], &only["llvm_name"]], ["bundle", "right"]);
    scratch.run("diff old llvm --rust rust").prints("### Names that LLVM's CPUs no longer turn on");
    let report = scratch.run("diff llvm llvm --rust rust --json").code(0).json();
    assert_eq!(report["dead_names"], json!([]));
}
