//! Tests the check of stdarch's intrinsics against the `.td` files of a made-up LLVM.

use super::*;

const DEFINITIONS: &str = "llvm/include/llvm/IR/Intrinsics.td";
const DECLARATIONS: &str = "rust/library/stdarch/crates/core_arch/src/x86/mod.rs";
const BOTH: &str = "audit rust --llvm llvm --llvm next";

/// Returns a rustc with stdarch, LLVM 30 in `llvm`, and the same files as LLVM 31 in `next`.
fn with_stdarch() -> Scratch {
    let scratch = checkouts();
    scratch.copy(&fixture("stdarch"), "");
    scratch.copy(&scratch.path("llvm"), "next");
    scratch.edit("next/cmake/Modules/LLVMVersion.cmake", "30", "31");
    scratch.edit(ARMS, "major < 31 => None", "major < 32 => None");
    scratch
}

fn not_checked(report: &Value) -> String {
    report["not_checked"].to_string()
}

#[test]
fn declarations_fit_through_rustcs_conversions_and_llvms_overloads() {
    let report = with_stdarch().run(&format!("{AUDIT} --json")).code(0).json();
    assert_eq!(report["stdarch"], json!({"names": 7, "types_checked": 7}));
    assert!(!not_checked(&report).contains("ntrinsics"), "{report}");
}

#[test]
fn a_difference_is_a_finding_only_if_a_newer_llvm_has_the_declared_form() {
    let cases = [
        ("llvm.x86.plain", "int_x86_plain", "int_x86_simple"),
        // The name of an intrinsic that is not overloaded takes no suffix.
        ("llvm.x86.plain", "int_x86_plain", "int_x86"),
        ("llvm.x86.plain", "<[word], [words", "<[byte], [words"),
        ("llvm.x86.plain", "[words, Type<[IIT_PTR]>]", "[words]"),
        ("llvm.x86.masked", "[words, byte]", "[words, word]"),
        ("llvm.x86.brain", "IIT_V8, IIT_BF16", "IIT_V4, IIT_BF16"),
        ("llvm.x86.tile", "Type<[IIT_AMX]>", "words"),
        ("llvm.widen.v4i64", "Derived<IIT_TRUNC_ARG>", "Derived<IIT_ARG>"),
        ("llvm.select.nxv4i32", "WIDTH_ARG, [1]", "WIDTH_ARG, [2]"),
        ("llvm.other_select", "IIT_V4, IIT_SCALABLE_VEC,", "IIT_V4,"),
    ];
    for (name, from, to) in cases {
        let scratch = with_stdarch();
        scratch.edit(&format!("llvm/{DEFINITIONS}"), from, to);
        let report = scratch.run(&format!("{BOTH} --json")).code(1).json();
        let [only] = &findings(&report, "intrinsic")[..] else { panic!("{to}: {report}") };
        assert_eq!([&only["llvm_name"], &only["llvm"]], [&json!(name), &json!(30)]);

        // A newer LLVM may upgrade the form that an older one has.
        let scratch = with_stdarch();
        scratch.edit(&format!("next/{DEFINITIONS}"), from, to);
        let report = scratch.run(&format!("{BOTH} --json")).code(0).json();
        assert!(not_checked(&report).contains(name), "{report}");
        assert_eq!(report["stdarch"]["types_checked"], 6);
    }
}

#[test]
fn the_page_has_both_signatures_and_their_lines() {
    let scratch = with_stdarch();
    scratch.edit(&format!("llvm/{DEFINITIONS}"), "<[word], [words", "<[byte], [words");
    scratch
        .run(BOTH)
        .code(1)
        .prints("stdarch declares intrinsics that LLVM cannot compile.")
        .prints(
            "| stdarch declares `llvm.x86.plain` as `i32 (<4 x i32>, ptr)`, \
         but LLVM has `i8 (<4 x i32>, ptr)` | `llvm.x86.plain` | `mod.rs:11` \
         | llvmorg-30.1.0, `Intrinsics.td:36` |",
        );
}

#[test]
fn what_cannot_be_mapped_is_counted_and_named() {
    let cases = [
        (DECLARATIONS, "p: *const u8", "p: Mystery", "`llvm.x86.plain` (`Mystery`)"),
        (DECLARATIONS, "crate::simd::Simd<u8, 1024>", "Tile", "`llvm.x86.tile` (`Tile`)"),
        (DECLARATIONS, "#[repr(C, packed)]", "", "`llvm.x86.masked` (`Both<i32x4>`)"),
        (DECLARATIONS, "\"llvm.x86.tile\"", "concat!(\"llvm.\", $name)", "x86/mod.rs:17"),
        (&format!("llvm/{DEFINITIONS}"), "Type<[IIT_AMX]>", "Type<[IIT_TOKEN]>", "unknown type"),
    ];
    for (file, from, to, said) in cases {
        let scratch = with_stdarch();
        scratch.edit(file, from, to);
        let report = scratch.run(&format!("{AUDIT} --json")).code(0).json();
        assert!(not_checked(&report).contains(said), "{to}: {report}");
        assert_eq!(report["stdarch"]["types_checked"], 6, "{to}");
    }
}

#[test]
fn a_checkout_without_stdarch_passes_but_one_without_llvms_intrinsics_does_not() {
    checkouts().run(AUDIT).code(0).prints("- stdarch's intrinsics, as the checkout has none");
    let scratch = checkouts();
    scratch.copy(&fixture("stdarch/rust"), "rust");
    scratch.run(AUDIT).code(2).says("Intrinsics.td");
}

#[test]
fn an_accepted_intrinsic_is_gone_only_when_a_run_settles_it() {
    let scratch = with_stdarch();
    let definitions = format!("llvm/{DEFINITIONS}");
    scratch.edit(&definitions, "int_x86_plain", "int_x86_simple");
    scratch.run(&format!("{BOTH} --accept a.toml --bless")).code(0);
    let entry = "kind = \"intrinsic\"\nllvm_name = \"llvm.x86.plain\"\nllvm = [30]\n";
    assert!(scratch.read("a.toml").contains(entry), "{}", scratch.read("a.toml"));
    scratch.run(&format!("{BOTH} --accept a.toml --deny")).code(0).no_warning();
    scratch.run(&format!("{AUDIT} --accept a.toml")).code(0).no_warning();

    scratch.edit(&definitions, "int_x86_simple", "int_x86_plain");
    scratch.run(&format!("{AUDIT} --accept a.toml")).code(0).says("is gone");
}

#[test]
fn a_bump_lists_the_intrinsics_that_it_removes_or_changes() {
    let scratch = with_stdarch();
    scratch.edit(&format!("next/{DEFINITIONS}"), "int_x86_plain", "int_x86_simple");
    scratch.edit(&format!("llvm/{DEFINITIONS}"), "[words, byte]", "[words, word]");
    // Neither a new intrinsic nor another way to write the same types is a change.
    scratch.edit(&format!("llvm/{DEFINITIONS}"), "int_x86_tile", "int_x86_slab");
    scratch.edit(&format!("next/{DEFINITIONS}"), "Derived<IIT_TRUNC_ARG>", "words");

    let report = scratch.run("diff llvm next --rust rust --json").code(0).json();
    let keys = |change: &Value| json!([change["name"], change["removed"], change["effect"]]);
    assert_eq!(
        Value::from_iter(report["intrinsics_changed"].as_array().unwrap().iter().map(keys)),
        json!([
            ["llvm.x86.masked", false, "already-declared"],
            ["llvm.x86.plain", true, "unknown"]
        ])
    );
    let page = scratch.run("diff llvm next --rust rust").code(0).stdout;
    assert!(page.find("`llvm.x86.plain`").unwrap() < page.find("`llvm.x86.masked`").unwrap());
    assert!(!page.contains("Nothing that was compared breaks users"), "{page}");
}

#[test]
fn a_long_list_of_names_is_folded_in_the_markdown_and_whole_in_the_json() {
    let scratch = with_stdarch();
    let declare = |number| format!("#[link_name = \"llvm.x86.new.n{number}\"] fn n{number}();\n");
    let declarations: String = (10..30).map(declare).collect();
    let block = format!("unsafe extern \"C\" {{\n{declarations}}}\n");
    scratch.write(DECLARATIONS, scratch.read(DECLARATIONS) + &block);
    let is_folded = |command: &str, code: i32| {
        let run = scratch.run(command).code(code).prints("20 of `llvm.x86.new.*` (`--json` lists");
        assert!(!run.stdout.contains("n29"), "{}", run.stdout);
        scratch.run(&format!("{command} --json")).prints("llvm.x86.new.n29");
    };
    // The names are not checked at first, and are findings once a newer LLVM has them.
    is_folded(AUDIT, 0);
    let newer = format!("next/{DEFINITIONS}");
    let define = |number| format!("def int_x86_new_n{number} : Intrinsic<[], []>;\n");
    scratch.write(&newer, scratch.read(&newer) + &(10..30).map(define).collect::<String>());
    is_folded(BOTH, 1);
}
