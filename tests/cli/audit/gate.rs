//! `audit` of several LLVMs, and the arms that it advises and that `--fix` writes.

use super::*;

const BOTH: &str = "audit rust --llvm llvm --llvm next";
pub const YOUNG: &str = "            \"young\" if major < 31 => None,\n";

/// With a second LLVM, which has the feature `young`.
pub fn with_next(major: &str) -> Scratch {
    let scratch = checkouts();
    scratch.copy(&fixture("audit/llvm"), "next");
    scratch.edit("next/cmake/Modules/LLVMVersion.cmake", "30", major);
    let young = "def : SubtargetFeature<\"young\", \"HasYoung\", \"true\", \"New\">;\ndef NOP";
    scratch.edit("next/llvm/lib/Target/X86/X86.td", "def NOP", young);
    scratch
}

#[test]
fn a_finding_of_two_llvms_is_one_row() {
    let scratch = with_next("31");
    let page = scratch.run(BOTH).code(0).prints("llvmorg-30.1.0, llvmorg-31.1.0, `X86.td").stdout;
    assert_eq!(page.matches("`vec1` turns on `base`").count(), 1);
    assert_eq!(findings(&scratch.run(&format!("{BOTH} --json")).json(), "implied").len(), 2);
}

#[test]
fn fix_writes_an_arm_and_gives_an_arch_its_first() {
    let scratch = with_next("31");
    scratch.edit(ARMS, YOUNG, "");
    scratch.write("next/llvm/lib/Target/PowerPC/PPC.td", TARGET_TD);
    scratch.run(BOTH).code(1).prints(&format!("The arm: `{}`", YOUNG.trim()));
    scratch.run(&format!("{BOTH} --fix")).code(0).prints("Arms written");
    let fixed = scratch.read(ARMS);
    let first = "Arch::PowerPC | Arch::PowerPC64 => match s {\n            \"lanes\" if major >= 31 => None,";
    assert!(fixed.contains(YOUNG) && fixed.contains(first), "{fixed}");
    scratch.run(&format!("{BOTH} --fix")).code(0);
    assert_eq!(scratch.read(ARMS), fixed);
}

/// No arm is printed or written, and the gate stays red.
#[track_caller]
fn gives_no_arm(scratch: &Scratch, command: &str, why: &str) -> Run {
    let before = scratch.read(ARMS);
    let run = scratch.run(&format!("{command} --fix")).code(1).prints(&format!("No arm: {why}"));
    assert!(!run.stdout.contains("=>"), "{}", run.stdout);
    assert_eq!(scratch.read(ARMS), before);
    run
}

#[test]
fn a_name_that_no_llvm_has_gets_no_arm() {
    let scratch = with_next("31");
    scratch.edit(ARMS, YOUNG, "");
    gives_no_arm(&scratch, AUDIT, "no LLVM that was read has the name").prints("another LLVM");

    let scratch = with_next("31");
    scratch.edit(TABLES, "(\"lanes\"", "(\"lames\"");
    gives_no_arm(&scratch, BOTH, "no LLVM that was read has the name").prints("called `lanes`");
}

#[test]
fn a_guard_that_ends_at_an_unread_llvm_gets_no_arm() {
    let scratch = with_next("32");
    scratch.edit(ARMS, YOUNG, "");
    gives_no_arm(&scratch, BOTH, "another LLVM is needed to tell, namely 31");
}

#[test]
fn a_similar_name_is_a_hint_and_gets_no_arm() {
    let scratch = with_next("31");
    scratch.edit("next/llvm/lib/Target/X86/X86.td", "<\"base\"", "<\"floor\"");
    gives_no_arm(&scratch, BOTH, "a similar name").prints("it may be called `floor`");

    let scratch = with_next("31");
    scratch.edit(ARMS, YOUNG, "");
    let halves =
        "foreach n = [256, 512] in def : SubtargetFeature<\"young-\" # n, \"\", \"\", \"\">;";
    scratch.edit(X86, "def NOP", &format!("{halves}\ndef NOP"));
    gives_no_arm(&scratch, BOTH, "a similar name").prints("`young-256` or `young-512`");
}

#[test]
#[cfg(unix)]
fn an_llc_serves_for_names_and_each_back_end_that_it_lacks_is_one_finding() {
    let scratch = with_llc();
    let specs = json!({
        "p1": {"arch": "powerpc"}, "p2": {"arch": "powerpc64"},
        "x1": {"arch": "xtensa"}, "x2": {"arch": "xtensa"},
    });
    scratch.write("s.json", specs.to_string());
    let report = scratch.run("audit rust --llc ./llc --spec s.json --json").code(1).json();
    let keys = |found: &Value| json!([found["kind"], found["table"], found["spec"]]);
    assert_eq!(
        report["findings"].as_array().unwrap().iter().map(keys).collect::<Value>(),
        json!([
            ["not-understood", "POWERPC_FEATURES", null],
            ["not-understood", null, "x1"],
            ["missing", "X86_FEATURES", null],
        ])
    );
    assert_eq!(findings(&report, "missing")[0]["llvm_name"], "rnd");
}

#[test]
#[cfg(unix)]
fn a_rustc_of_another_version_than_the_checkout_is_a_warning() {
    let scratch = checkouts();
    let body = r#"[ "$1" = --version ] && exec echo 'rustc 1.95.0-dev (59807616e 2026-04-14)'
echo '{"a": {"arch": "x86"}}'"#;
    scratch.script("rustc", body);
    let audit = || scratch.run(&format!("{AUDIT} --rustc ./rustc")).code(0);
    audit().says("the checkout has no src/version");
    scratch.write("rust/src/version", "1.96.0\n");
    audit().says("warning").says("rustc 1.95.0, but the checkout is 1.96.0");
    scratch.write("rust/src/version", "1.95.0\r\n");
    assert_eq!(audit().stderr, "");
}

#[test]
fn fix_and_bless_write_all_their_files_or_none() {
    let scratch = with_next("31");
    scratch.edit(ARMS, YOUNG, "");
    scratch.write("s.json", r#"{"arch": "x86", "cpu": "small"}"#);
    scratch.write("inline.toml", "accepted = [{ kind = 'implied' }]");
    scratch.write("ci.yml", "name: CI\n");
    let before = files(&scratch.root);
    for refused in [
        "--accept inline.toml --bless",
        "--accept ci.yml/known.toml --bless",
        "--defaults ci.yml --bless",
        "--defaults absent.txt",
        "--accept same --defaults same --bless",
    ] {
        scratch.run(&format!("{BOTH} --spec s.json --fix {refused}")).code(2);
        assert!(files(&scratch.root) == before, "{refused}");
    }

    // The finding that the arm fixes is not accepted, and lines are those of the fixed file.
    scratch.write(ARMS, scratch.read(ARMS) + "fn flag() -> &'static str { \"+nowhere\" }\n");
    let report = scratch.run(&format!("{BOTH} --fix --json")).code(1).json();
    assert_eq!(report["findings"], scratch.run(&format!("{BOTH} --json")).json()["findings"]);
    scratch.edit(ARMS, YOUNG, "");
    scratch.run(&format!("{BOTH} --fix --accept known.toml --bless")).code(0);
    assert!(scratch.read(ARMS).contains(YOUNG));
    assert!(!scratch.read("known.toml").contains("young"));
}
