//! An emitted file in its owner's repository: notices, paths, versions and updates.

use crate::support::*;

const VERSION: &str = concat!("nvptx-featgen ", env!("CARGO_PKG_VERSION"));

#[test]
fn a_notice_above_the_header_is_kept() {
    let scratch = Scratch::new();
    for (file, notice) in [
        ("t.py", "# Copyright © 2026\n\"\"\"Tables.\n\nFor us.\"\"\"\n\n"),
        ("t.h", "/* Copyright\n\nLicensed under X.\n=====*/\n\n"),
        ("t.rs", "// Copyright\n"),
        ("t.cmake", "#[=[\nCopyright\n]=]\n"),
    ] {
        scratch.run(&format!("emit max_ptx --out {file}")).code(0);
        let whole = format!("{notice}{}", scratch.read(file));
        scratch.write(file, &whole);
        scratch.run(&format!("emit --check --out {file}")).code(0);
        scratch.edit(file, "older one", "elder one");
        scratch.run(&format!("emit --check --out {file}")).code(1);
        scratch.run(&format!("emit --update --out {file}")).code(0).prints("no answer changed");
        assert_eq!(scratch.read(file), whole);
    }
}

#[test]
fn a_header_below_code_or_with_an_unknown_command_is_left_alone() {
    let scratch = Scratch::new();
    scratch.run("emit max_ptx --out t.py").code(0);
    let ours = scratch.read("t.py");
    for (text, cause) in [
        (format!("x = 1\n{ours}").into_bytes(), "only comments"),
        (ours.replace("emit max_ptx", "emit max_ptx --later").into_bytes(), "t.py:2"),
        ([b"# \xa9\n", ours.as_bytes()].concat(), "not UTF-8"),
    ] {
        scratch.write("t.py", &text);
        scratch.run("emit --update --out t.py").code(2).says(cause);
        assert_eq!(std::fs::read(scratch.path("t.py")).unwrap(), text);
    }
}

#[test]
fn the_path_and_our_version_do_not_make_a_file_stale() {
    let scratch = Scratch::new();
    scratch.run("emit max_ptx --out a/t.py").code(0);
    let text = scratch.read("a/t.py");
    assert!(text.contains(" --out a/t.py\n"));
    assert!(text.contains(&format!("{VERSION}, which knows CUDA up to {}.", newest_toolkit()[0])));
    for version in ["nvptx-featgen 0.1.9", "nvptx-featgen 90.0.0"] {
        scratch.write("b/u.py", text.replace(VERSION, version));
        scratch.run("emit --check --out b/u.py").code(0);
    }
}

#[test]
fn without_llvm_a_file_does_not_depend_on_the_pins() {
    let scratch = Scratch::project();
    let all = format!("emit {} has min_ptx_for --needs wgmma,dp4a --out t.py", super::FUNCTIONS);
    scratch.run(&all).code(0);
    for tag in ["llvmorg-18.1.8", "llvmorg-23.1.1", "llvmorg-22.1.8"] {
        scratch.edit("featgen.toml", &format!("\"{tag}\","), "");
        scratch.run("emit --check --out t.py").code(0);
    }
}

#[test]
fn newer_facts_are_not_replaced() {
    let scratch = Scratch::new();
    scratch.run("emit max_ptx --out t.py").code(0);
    let text = scratch.read("t.py").replace("(7000, 42)", "(7000, 41)");
    let cuda = format!("up to {}", newest_toolkit()[0]);
    for newer in [text.replace(&cuda, "up to 40.1"), text.replace(VERSION, "nvptx-featgen 0.100.0")]
    {
        scratch.write("t.py", &newer);
        for task in ["--update", "--check", "max_ptx"] {
            scratch.run(&format!("emit {task} --out t.py")).code(2).says("newer facts");
        }
        assert_eq!(scratch.read("t.py"), newer);
    }
}

#[test]
fn an_update_names_each_changed_row_in_every_language() {
    let scratch = Scratch::new();
    for (ending, gpu) in
        [("rs", "(90, 90,"), ("py", "(90, 90,"), ("h", "{90, 90,"), ("cmake", "\"90,90,")]
    {
        let file = format!("t.{ending}");
        scratch
            .run(&format!("emit best_arch specific_arch has archs --needs dp4a --out {file}"))
            .code(0);
        let text = scratch.read(&file).replacen("sm_90a\"", "sm_90b\"", 1);
        scratch.write(&file, text.replace("sm_121f", "sm_121g"));
        let run = scratch.run(&format!("emit --update --out {file}")).code(0);
        let run = run.prints(&format!("\nspecific_arch:\n  - {gpu}")).prints("\narchs:\n  - ");
        assert_eq!(run.stdout.lines().count(), 7, "{}", run.stdout);
    }
}

#[test]
fn what_an_emit_drops_is_told() {
    let scratch = Scratch::new();
    scratch.run("emit max_ptx min_ptx has --needs wgmma,dp4a --llvm 21 --out t.py").code(0);
    scratch
        .run("emit max_ptx has --needs dp4a --out t.py")
        .says("no longer has min_ptx, wgmma, --llvm");
    scratch.run("emit max_ptx archs has --needs DP4A --out t.py").code(0).no_warning();
}
