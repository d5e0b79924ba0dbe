//! Tests the comparison of data layouts, and an llc as a part of the LLVM of its major version.
#![cfg(unix)]

use super::*;

const CONTEXT: &str = "rust/compiler/rustc_codegen_llvm/src/context.rs";
const WITH_LLC: &str = "audit rust --llvm llvm --llc ./llc --spec s.json";

/// Returns the checkouts with an llc of LLVM 30, and specs of which `old-1`, `old-2` and `other` do
/// not have that llc's layout.
fn with_layouts() -> Scratch {
    let scratch = checkouts();
    scratch.script(
        "llc",
        r#"case "$*" in
--version) printf 'LLVM version 30.1.4\n    x86 - X86\n    ppc64 - PPC\n' ;;
*help) printf 'Available CPUs:\n  small - A.\n  large - B.\nAvailable features:\n'
  for name in base closed rnd left right wide vec1 vec2 vec3 lanes; do echo "  $name - C."; done ;;
*odd*) echo 'error: no such triple'; exit 1 ;;
*-target-abi=narrow*) echo '  target datalayout = "e-p:16:16"' ;;
*) echo '  target datalayout = "e-p:32:32-S64"' ;;
esac"#,
    );
    let spec = |layout: &str| json!({"arch": "x86", "llvm-target": "x86", "data-layout": layout});
    let mut narrow = spec("e-p:16:16");
    narrow["llvm-abiname"] = json!("narrow");
    let specs = json!({
        "narrow": narrow,
        "new": spec("e-p:32:32-S64"),
        "old-1": spec("e-p:32:32"),
        "old-2": spec("e-p:32:32"),
        "other": spec("E-p:32:32-S64"),
    });
    scratch.write("s.json", specs.to_string());
    scratch
}

#[test]
fn each_target_is_a_finding_and_the_page_groups_them() {
    let scratch = with_layouts();
    let report = scratch.run(&format!("{WITH_LLC} --json")).code(1).json();
    assert_eq!(report["releases"], json!(["llvmorg-30.1.0"]));
    let found = findings(&report, "data-layout");
    let keys = found.iter().map(|finding| json!([finding["spec"], finding["llvm"]]));
    assert_eq!(Value::from_iter(keys), json!([["old-1", 30], ["old-2", 30], ["other", 30]]));
    scratch
        .run(WITH_LLC)
        .prints("Some data layouts are not LLVM's.")
        .prints("| LLVM's layout has `S64`, which the spec's lacks | `old-1`, `old-2` |")
        .prints("| LLVM's layout has `e` where the spec's has `E` | `other` |");
}

#[test]
fn layouts_that_rustc_may_edit_for_this_llvm_are_not_compared() {
    let cases = [
        ("llvm_version < (31, 0, 0)", false),
        ("llvm_version < (30, 1, 2)", false),
        ("llvm_version >= (30, 0, 0)", false),
        ("is_old(sess)", false),
        ("llvm_version < (30, 0, 0) || is_old(sess)", false),
        ("llvm_version < (30, 0, 0)", true),
        ("llvm_version >= (31, 0, 0)", true),
        ("is_old(sess) && llvm_version < (30, 0, 0)", true),
    ];
    let scratch = with_layouts();
    for (condition, is_compared) in cases {
        let edit = "if is_x86 { target_data_layout = shorter(target_data_layout) }";
        scratch.write(CONTEXT, format!("fn create_module() {{ if {condition} {{\n{edit} }} }}"));
        let page = scratch.run(WITH_LLC).code(is_compared.into()).stdout;
        assert_eq!(page.contains("context.rs:2"), !is_compared, "{condition}: {page}");
    }
}

#[test]
fn a_refused_triple_and_a_spec_without_a_layout_are_not_differences() {
    let scratch = with_layouts();
    let odd = json!({"arch": "x86", "llvm-target": "odd", "data-layout": "e"});
    scratch.write("s.json", json!({"odd": odd, "bare": {"arch": "x86"}}).to_string());
    let report = scratch.run(&format!("{WITH_LLC} --json")).code(1).json();
    assert!(findings(&report, "data-layout").is_empty());
    assert_eq!(findings(&report, "not-understood")[0]["spec"], "odd");
    assert!(report["not_checked"].to_string().contains("`bare`"), "{report}");
}

#[test]
fn a_back_end_that_the_llc_lacks_is_not_called_a_fault() {
    let scratch = with_layouts();
    scratch.edit("llc", "x86 - X86", "arm - ARM");
    let page = scratch.run(WITH_LLC).code(1).stdout;
    let verdict = page.lines().nth(4).unwrap();
    assert!(verdict.starts_with("LLVM has every feature and CPU that could be checked."), "{page}");
    assert!(verdict.contains("lacks, and so were not fully checked: X86."), "{page}");
}

#[test]
fn a_name_must_be_in_both_the_source_and_the_llc() {
    let scratch = with_layouts();
    scratch.edit("llc", " rnd ", " ");
    scratch.run(WITH_LLC).code(1).prints("for `dice`; its source has it, but its llc does not");
}

#[test]
fn an_accepted_layout_is_gone_only_when_a_run_compares_it() {
    let scratch = with_layouts();
    scratch.run(&format!("{WITH_LLC} --accept a.toml --bless")).code(0);
    let entry = "kind = \"data-layout\"\nspec = \"other\"\nllvm = [30]\n";
    assert!(scratch.read("a.toml").contains(entry), "{}", scratch.read("a.toml"));
    scratch.run(&format!("{WITH_LLC} --accept a.toml --deny")).code(0).no_warning();
    scratch.run(&format!("{AUDIT} --spec s.json --accept a.toml")).code(0).no_warning();
    scratch.edit("s.json", "E-p", "e-p");
    scratch.run(&format!("{WITH_LLC} --accept a.toml")).code(0).says("is gone");
}

#[test]
fn a_bump_takes_the_layouts_of_the_new_llc() {
    let scratch = with_layouts();
    scratch.copy(&fixture("audit/llvm"), "old");
    scratch.edit("old/cmake/Modules/LLVMVersion.cmake", "30", "29");
    let flags = "--rust rust --spec s.json --llc ./llc";
    let report = scratch.run(&format!("diff old llvm {flags} --json")).code(0).json();
    let first = json!({"target": "old-1", "old": "e-p:32:32", "new": "e-p:32:32-S64"});
    assert_eq!(report["layouts_changed"][0], first);
    assert!(!report["not_compared"].to_string().contains("layouts"), "{report}");
    let item = "- LLVM's layout has `S64`, which the spec's lacks: `old-1`, `old-2`.";
    scratch.run(&format!("diff old llvm {flags}")).prints(item);
    scratch.run(&format!("diff llvm old {flags}")).code(2).says("but NEW is LLVM 29");
}

#[test]
fn an_llc_without_its_source_leaves_checks_open_that_do_not_fail_the_audit() {
    let scratch = with_layouts();
    scratch
        .run("audit rust --llc ./llc --accept known.toml --bless --deny")
        .code(0)
        .prints("# Not checked with these inputs (does not fail the audit)\n")
        .prints("Nor were the types of intrinsics that its llc upgrades. Pass `--llvm CHECKOUT`");
}
