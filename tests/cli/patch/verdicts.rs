//! `patch` never says "up to date" of a checkout that is not.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::arms::{FILE, FOR_21, FOR_22, with_arms};
use super::rows::with_guards;
use crate::support::*;

const ANY_NAME: &str = "s => Some(LLVMFeature::new(s)),";

fn is_left_at(text: &str, line: usize) -> Run {
    let scratch = with_guards();
    scratch.write(FILE, text);
    assert!(!scratch.run("patch rust").code(0).stdout.contains("up to date"));
    assert_eq!(scratch.read(FILE), text);
    scratch.run("patch rust --check").code(1).prints(&format!("llvm_util.rs:{line}\n"))
}

#[test]
fn an_arm_that_is_never_reached_is_a_task_with_its_line() {
    is_left_at(&with_arms(&[&FOR_21, &FOR_22[..2], &[ANY_NAME], &FOR_22[2..]]), 17)
        .prints("disagrees with LLVM 21, 22 on ptx93; it answers before the arms of line 18");
    for answer in ["None", "Some(LLVMFeature::new(s))"] {
        let prefix = format!("s if s.starts_with(\"ptx9\") => {answer},");
        is_left_at(&with_arms(&[&[&prefix], &FOR_21, &FOR_22]), 10);
    }
    let right = with_arms(&[&FOR_21, &FOR_22]);
    let last = format!("{}\n            {ANY_NAME}", FOR_22[2]);
    is_left_at(&right.replace(&last, &format!("{}\n_ => None,", FOR_22[2])), 18);
    let early = "if s == \"sm_90\" { return None; }\n    match sess";
    is_left_at(&right.replace("match sess", early), 4);
}

#[test]
fn a_workaround_is_kept_and_fails_nothing() {
    for arm in [r#""sm_120a" if major == 22 => None,"#, r#""sm_120a" if major < 23 => None,"#] {
        let text = with_arms(&[&["// It miscompiles there.", arm], &FOR_21, &FOR_22]);
        let scratch = with_guards();
        scratch.write(FILE, &text);
        scratch.run("patch rust --check").code(0).prints("this workaround is kept");
        scratch.run("patch rust").code(0);
        assert_eq!(scratch.read(FILE), text);
    }
}

fn version(major: u16) -> String {
    format!(
        "set(LLVM_VERSION_MAJOR {major})\nset(LLVM_VERSION_MINOR 1)\nset(LLVM_VERSION_PATCH 0)\n"
    )
}

#[test]
fn the_checkouts_own_llvm_must_be_pinned() {
    let scratch = with_guards();
    scratch.copy(&fixture("llvm-next"), "rust/src/llvm-project");
    scratch.write("rust/src/llvm-project/cmake/Modules/LLVMVersion.cmake", version(24));
    let command = "vendor llvmorg-24.1.0 --from rust/src/llvm-project";
    scratch.run("patch rust --check").code(2).says(command);
    scratch.run(command).code(0);
    scratch.edit("featgen.toml", "llvm = [", "llvm = ['24.1.0',");
    scratch.run("patch rust").code(0).prints("new rows: sm_107");
}

#[test]
fn no_guard_depends_on_an_llvm_that_was_not_read() {
    let scratch = with_guards();
    scratch.write(FILE, with_arms(&[&FOR_21, &FOR_22]));
    scratch.write("next/cmake/Modules/LLVMVersion.cmake", version(24));
    scratch
        .run("patch rust --llvm next")
        .code(0)
        .prints("the guard depends on an LLVM that was not read (21, 22, 23)")
        .prints(r#""sm_101" if major >= 24 => Some(LLVMFeature::new("sm_110")),"#);
    assert_eq!(scratch.read(FILE), with_arms(&[&FOR_21, &FOR_22]));
    scratch.run("patch rust --llvm next --check").code(1);
}

#[test]
fn the_tasks_come_from_the_checkout_and_not_from_the_run() {
    let scratch = with_guards();
    scratch.write(super::min_ptx::FILE, super::min_ptx::SPECIAL_CASE);
    scratch.write("rust/tests/ui/check-cfg/target_feature.stderr", "`sm_70`\n`sm_99`\n");
    scratch.write("rust/src/doc/rustc/src/platform-support/nvptx64-nvidia-cuda.md", "Use sm_89.");
    let run = scratch
        .run("patch rust --check")
        .code(0)
        .prints("optional: enable the minimum PTX feature of every CPU")
        .prints("bless the list of features and review the diff; it differs in sm_72,")
        .prints(", sm_99\n");
    assert!(!run.stdout.contains("cuda.md") && !run.stdout.contains(" if "));
}

/// Creates a minimal LLVM source tree, in a directory named after `major`, that defines the same
/// NVPTX features as our pinned release of that major version.
fn llvm_of_pin(scratch: &Scratch, major: u16) {
    let facts: serde_json::Value =
        serde_json::from_str(&read(repo("generated/nvptx-features.json"))).unwrap();
    let rows = ["archs", "ptx"].iter().flat_map(|key| facts[key].as_array().unwrap());
    let in_release = rows.filter(|row| row["llvm"].as_array().unwrap().contains(&major.into()));
    let defs = in_release
        .map(|row| format!("def : SubtargetFeature<{}, \"\", \"\", \"\">;\n", row["name"]));
    scratch.write(
        format!("{major}/{NVPTX}/NVPTX.td"),
        TARGET_TD.to_owned() + &String::from_iter(defs),
    );
    scratch.copy(&fixture("audit/llvm/llvm/include"), &format!("{major}/llvm/include"));
    scratch.write(format!("{major}/cmake/Modules/LLVMVersion.cmake"), version(major));
}

#[test]
fn check_passes_only_where_audit_finds_nothing_wrong() {
    let scratch = with_guards();
    let by_arch = "impl T { fn rust_target_features(&self) { match &self.arch { Arch::Nvptx64 => NVPTX_FEATURES } } }";
    scratch.write(super::FILE, scratch.read(super::FILE) + by_arch);
    [21, 22, 23].into_iter().for_each(|major| llvm_of_pin(&scratch, major));

    let choose = |all: &'static [&'static str]| prop::sample::select(all);
    let arm = (
        choose(&["\"sm_88\"", "\"sm_90\"", "\"ptx92\" | \"sm_80\"", "\"ptx90\"", "s", "NAME"]),
        choose(&["", " if major < 22", " if major == 22", " if major > 23", " if odd()"]),
        choose(&["None", "Some(LLVMFeature::new(s))", "Some(LLVMFeature::new(\"sm_110\"))"]),
    );
    let edit = (0..8usize, prop::bool::weighted(0.2), arm);
    let config = Config { cases: 48, rng_seed: RngSeed::Fixed(18), ..Config::default() };
    let passes = std::cell::Cell::new(0);
    TestRunner::new(Config { failure_persistence: None, max_shrink_iters: 0, ..config })
        .run(&edit, |(index, replaces, (pattern, guard, answer))| {
            let new = format!("{pattern}{guard} => {answer},");
            let mut arms = [&FOR_21[..], &FOR_22].concat();
            arms.splice(index..index + usize::from(replaces), [new.as_str()]);
            scratch.write(FILE, with_arms(&[&arms]));
            if scratch.run("patch rust --check").status == Some(0) {
                scratch.run("audit rust --llvm 21 --llvm 22 --llvm 23").code(0);
                passes.set(passes.get() + 1);
            }
            Ok(())
        })
        .unwrap();
    assert!((5..43).contains(&passes.get()), "{passes:?}");
}
