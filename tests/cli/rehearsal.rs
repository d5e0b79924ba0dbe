//! Tests of how LLVM's main branch lays out its `.td` files, which no release does yet.
//!
//! A copy of a real release is rewritten into that layout, and each command must then give the same
//! answers as before. What LLVM 23 already has is tested on its real source, in `real_reader.rs`.

use std::path::Path;

use serde_json::{Value, json};

use crate::patch::FILE;
use crate::support::*;

const RELEASE: &str = "llvm-project-19";
const TARGET: &str = "main/llvm/include/llvm/Target/Target.td";
const SUBTARGET: &str = "main/llvm/include/llvm/Target/TargetSubtarget.td";

fn in_targets(path: &str) -> String {
    format!("main/llvm/lib/Target/{path}")
}

/// Replaces the text of a file from `start` up to `end` with `instead`, and returns that text.
#[track_caller]
fn cut(scratch: &Scratch, path: &str, start: &str, end: &str, instead: &str) -> String {
    let text = scratch.read(path);
    let from = text.find(start).unwrap_or_else(|| panic!("{path} has no {start:?}"));
    let length = text[from..].find(end).unwrap_or_else(|| panic!("{path} has no {end:?}"));
    let (before, rest) = text.split_at(from);
    let (removed, after) = rest.split_at(length);
    scratch.write(path, [before, instead, after].concat());
    removed.to_owned()
}

/// Removes the class whose text begins with `start` from a file, and returns it.
#[track_caller]
fn cut_class(scratch: &Scratch, path: &str, start: &str) -> String {
    let class = cut(scratch, path, start, "\n}", "<cut>");
    scratch.edit(path, "<cut>\n}", "");
    format!("{class}\n}}\n")
}

/// The classes of features and processors leave Target.td, and `ProcessorAlias` leaves AArch64.
fn split_off_target_subtarget(scratch: &Scratch) {
    let mut moved = "class Register; class RegisterClass;\n".to_owned();
    moved += &cut_class(scratch, TARGET, "class SubtargetFeature<");
    for name in ["TargetInstrPredicate", "TargetSchedule"] {
        let include = format!("include \"llvm/Target/{name}.td\"\n");
        scratch.edit(TARGET, &include, "");
        moved += &include;
    }
    for class in ["Predicate", "AssemblerPredicate", "Processor", "ProcessorModel"] {
        moved += &cut_class(scratch, TARGET, &format!("class {class}<"));
    }
    let aarch64 = in_targets("AArch64/AArch64Processors.td");
    moved += &cut_class(scratch, &aarch64, "class ProcessorAlias<");
    scratch.write(SUBTARGET, moved);
    scratch.edit(TARGET, "class Predicate;", "include \"llvm/Target/TargetSubtarget.td\"");
}

/// PowerPC's features and processors get files of their own, which a second top file includes too.
fn split_powerpc(scratch: &Scratch) {
    let top = in_targets("PowerPC/PPC.td");
    let parts = [
        ("PPCFeatures.td", "def Directive440", "include \"PPCRegisterInfo.td\""),
        ("PPCProcessors.td", "def : Processor<\"generic\"", "include \"PPCCallingConv.td\""),
    ];
    let mut second_top = "include \"llvm/Target/TargetSubtarget.td\"\n".to_owned();
    for (file, start, end) in parts {
        let include = format!("include \"{file}\"\n");
        let part = cut(scratch, &top, start, end, &include);
        scratch.write(in_targets(&format!("PowerPC/{file}")), part);
        second_top += &include;
    }
    scratch.write(in_targets("PowerPC/PPCTargetParserDef.td"), second_top);
}

/// X86 gives a processor its second name with an alias.
fn use_an_alias_in_x86(scratch: &Scratch) {
    let both = "foreach P = [\"core2\", \"core_2_duo_ssse3\"] in";
    let alias = "def : ProcessorAlias<\"core_2_duo_ssse3\", \"core2\">; foreach P = [\"core2\"] in";
    scratch.edit(&in_targets("X86/X86.td"), both, alias);
}

/// A scratch project with the rewritten release in `main`.
fn rehearsal() -> Scratch {
    let scratch = Scratch::project();
    scratch.copy(&tool(RELEASE), "main");
    split_off_target_subtarget(&scratch);
    split_powerpc(&scratch);
    use_an_alias_in_x86(&scratch);
    scratch
}

/// The findings of `audit` for rustc 1.96, less their places in LLVM, which the rewriting moves.
fn findings(scratch: &Scratch, llvm: &Path) -> Value {
    let mut audit = scratch.command(PROGRAM);
    audit.args(["audit", "--json"]).arg(tool("rustc-trees/1.96")).arg("--llvm").arg(llvm);
    let mut findings = Run::of(&mut audit).no_warning().json()["findings"].take();
    for finding in findings.as_array_mut().unwrap() {
        finding["in_llvm"] = Value::Null;
    }
    findings
}

#[test]
#[ignore = "needs an LLVM tree"]
fn every_target_has_the_features_and_processors_of_the_release() {
    let scratch = rehearsal();
    let mut compared = 0;
    for folder in std::fs::read_dir(scratch.path(&in_targets(""))).unwrap() {
        let folder = folder.unwrap();
        if !folder.path().is_dir() {
            continue;
        }
        let target = folder.file_name().into_string().unwrap();
        let top = format!("llvm/lib/Target/{target}/{}.td", target.replace("PowerPC", "PPC"));
        let mut expected = scratch.run_on("dump", &tool(RELEASE).join(&top)).code(0).json();
        let found = scratch.run(&format!("dump main/{top}")).code(0).no_warning().json();
        if target == "X86" {
            let processors = expected["processors"].as_array_mut().unwrap();
            processors.retain(|processor| processor["name"] != "core_2_duo_ssse3");
            let alias = json!({"name": "core_2_duo_ssse3", "alias_of": "core2"});
            expected["aliases"] = json!([alias]);
        }
        assert!(found == expected, "{target}");
        compared += 1;
    }
    assert_eq!(compared, 25);
}

#[test]
#[ignore = "needs an LLVM tree and rustc's source"]
fn audit_and_diff_see_no_change() {
    let scratch = rehearsal();
    let expected = findings(&scratch, &tool(RELEASE));
    assert!(expected[10].is_object());
    assert_eq!(findings(&scratch, &scratch.path("main")), expected);

    let diff = scratch.run_on("diff --json --target X86 main", &tool(RELEASE)).code(0).json();
    for kind in ["processors_added", "processors_removed", "processors_changed"] {
        assert_eq!(diff[kind], json!([]), "{kind}");
    }
}

#[test]
#[ignore = "needs an LLVM tree and rustc's source"]
fn vendor_regen_and_patch_carry_it_to_rustc() {
    let scratch = rehearsal();
    scratch.copy(&fixture("llvm-next"), "main");
    let nvptx = format!("main/{NVPTX}/NVPTX.td");
    let version =
        "set(LLVM_VERSION_MAJOR 24)\nset(LLVM_VERSION_MINOR 1)\nset(LLVM_VERSION_PATCH 0)";
    scratch.write("main/cmake/Modules/LLVMVersion.cmake", version);
    scratch.copy(&tool("rustc-trees/1.96"), "rust");

    // `vendor` reads the stand-in, and `dump` the tree's own classes.
    scratch.run("vendor 24.1.0 --from main --offline").code(0).no_warning();
    let pinned = scratch.run("dump vendor-td/llvmorg-24.1.0/extract.td").code(0).json();
    let mut dumped = scratch.run(&format!("dump {nvptx}")).code(0).no_warning().json();
    for feature in dumped["features"].as_array_mut().unwrap() {
        // An extract keeps neither.
        feature["field"] = "".into();
        feature["value"] = "".into();
    }
    assert!(dumped == pinned);

    scratch.edit("featgen.toml", "llvm = [", "llvm = ['24.1.0',");
    scratch.run("regen --offline").code(0).no_warning();
    scratch.run("patch rust --offline").code(0).no_warning().prints("sm_107a");
    assert_eq!(implied(&scratch.read(FILE), "sm_107f"), "sm_107 sm_103f");
    scratch.run("patch rust --offline --check").code(0).no_warning();
}
