//! Tests that `audit` claims no more than it checked.

use super::*;

#[test]
fn the_verdict_says_if_no_spec_was_checked() {
    let scratch = checkouts();
    let without = "in rustc's tables and code. No target spec was checked";
    scratch.run(AUDIT).code(0).prints(without);
    scratch.write("t.json", json!({"arch": "x86"}).to_string());
    scratch
        .run(&format!("{AUDIT} --spec t.json"))
        .code(0)
        .prints("The specs are those of `t.json`.");
}

/// Writes a script called `rustc` that has the version `version` and prints `specs`.
#[cfg(unix)]
fn with_rustc(scratch: &Scratch, version: &str, specs: &Value) {
    let body = format!("[ \"$1\" = --version ] && exec echo 'rustc {version} (0)'\necho '{specs}'");
    scratch.script("rustc", &body);
}

#[test]
#[cfg(unix)]
fn the_verdict_says_whose_specs_were_checked() {
    let scratch = checkouts();
    with_rustc(&scratch, "1.90.0", &json!({"t": {"arch": "x86"}}));
    let audit = || scratch.run(&format!("{AUDIT} --rustc ./rustc")).code(0);
    audit().prints("those of rustc 1.90.0 (the checkout's version is unknown).");
    scratch.write("rust/src/version", "1.99.0\n");
    audit().prints("those of rustc 1.90.0 (not the checkout's 1.99.0).");
    scratch.write("rust/src/version", "1.90.0\n");
    audit().prints("those of rustc 1.90.0.");
}

#[test]
fn a_name_in_rustcs_code_is_not_missing_if_its_back_end_may_be_unknown() {
    let cases = [
        ("Arch::PowerPC | Arch::PowerPC64", "Arch::Quantum"),
        ("Arch::PowerPC64 => POWERPC_FEATURES", "Arch::PowerPC64 => elsewhere()"),
        ("&[(\"lanes\", Stable, &[])]", "rows!()"),
    ];
    for (from, to) in cases {
        let scratch = checkouts();
        scratch.write(ARMS, scratch.read(ARMS) + "fn flag() -> &'static str { \"+lanes\" }\n");
        scratch.run(AUDIT).code(0);
        scratch.edit(TABLES, from, to);
        let report = scratch.run(&format!("{AUDIT} --json")).code(1).json();
        assert!(findings(&report, "missing").is_empty(), "{to}: {report}");
        let unread = findings(&report, "not-understood");
        assert!(unread.iter().any(|finding| finding["feature"] == "lanes"), "{to}: {report}");
    }
}

/// The expected values are those of `--print cfg` for wasm32-unknown-emscripten in rustc 1.92 and 1.93.
#[test]
#[cfg(unix)]
fn webassembly_that_unwinds_has_exception_handling_from_rustc_1_93() {
    let scratch = checkouts();
    scratch.edit(TABLES, "Arch::PowerPC | Arch::PowerPC64", "Arch::Wasm32");
    scratch.edit(TABLES, "\"lanes\"", "\"exception-handling\"");
    let records = "def : SubtargetFeature<\"exception-handling\", \"\", \"\", \"\">;\n\
                   def : Processor<\"generic\", []>;\n";
    scratch.write("llvm/llvm/lib/Target/WebAssembly/WebAssembly.td", [TARGET_TD, records].concat());
    let specs = json!({
        "aborts": {"arch": "wasm32", "is-like-wasm": true, "panic-strategy": "abort"},
        "unwinds": {"arch": "wasm32", "is-like-wasm": true},
    });
    for (version, features) in [("1.92.0", ""), ("1.93.0", " exception-handling")] {
        with_rustc(&scratch, version, &specs);
        scratch.run(&format!("{AUDIT} --rustc ./rustc --defaults d.txt --bless")).code(0);
        assert_eq!(scratch.read("d.txt"), format!("aborts:\nunwinds:{features}\n"));
    }
}

#[test]
fn a_failing_report_ends_with_the_next_step() {
    let scratch = super::gate::with_next("31");
    let both = format!("{AUDIT} --llvm next");
    let last_line = |flags: &str, code: i32| {
        let page = scratch.run(&format!("{both} {flags}")).code(code).stdout;
        page.lines().last().unwrap().to_owned()
    };
    assert!(!last_line("", 0).contains("--bless"));
    let denied = last_line("--deny", 1);
    assert!(denied.contains("`--accept FILE --bless`") && !denied.contains("--fix"), "{denied}");

    scratch.edit(ARMS, super::gate::YOUNG, "");
    let fixable = last_line("", 1);
    assert!(fixable.contains("`--fix`") && fixable.contains("--accept"), "{fixable}");

    scratch.write("s.json", json!({"arch": "x86", "cpu": "small"}).to_string());
    scratch.write("d.txt", "s: dice\n");
    let changed = last_line("--fix --spec s.json --defaults d.txt", 1);
    assert!(changed.contains("`--defaults`") && !changed.contains("--accept"), "{changed}");
}

#[test]
fn the_report_says_that_an_unread_table_fails_it_unless_it_is_accepted() {
    let scratch = checkouts();
    scratch.edit(TABLES, "&[(\"lanes\", Stable, &[])]", "rows!()");
    scratch.run(AUDIT).code(1).prints("# Not checked (fails the audit)\n");
    scratch
        .run(&format!("{AUDIT} --accept known.toml --bless"))
        .code(0)
        .prints("Apart from the accepted findings, LLVM has every feature and CPU");
}
