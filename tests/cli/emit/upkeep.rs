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
        let units = whole.lines().find(|line| line.contains("PTX 8.4") || line.contains("as 8.4"));
        scratch.edit(file, &format!("{}\n", units.unwrap()), "");
        scratch.run(&format!("emit --check --out {file}")).code(1);
        scratch.run(&format!("emit --update --out {file}")).code(0).prints("no answer changed");
        assert_eq!(scratch.read(file), whole);
    }
}

#[test]
fn a_file_with_an_unknown_command_or_encoding_is_left_alone() {
    let scratch = Scratch::new();
    scratch.run("emit max_ptx --out t.py").code(0);
    let ours = scratch.read("t.py");
    for (text, cause) in [
        (ours.replace("emit max_ptx", "emit max_ptx --later").into_bytes(), "t.py:3"),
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

#[test]
fn an_update_claims_only_what_it_compared() {
    let scratch = Scratch::new();
    for (file, row) in
        [("t.rs", "(12040, "), ("t.py", "(12040, "), ("t.h", "{12040, "), ("t.cmake", "\"12.4,")]
    {
        scratch.run(&format!("emit max_ptx --out {file}")).code(0);
        let whole = scratch.read(file);
        let lines: Vec<&str> = whole.split_inclusive('\n').collect();
        let update = |edited: Vec<&str>| {
            scratch.write(file, edited.concat());
            let run = scratch.run(&format!("emit --update --out {file}")).code(0);
            assert_eq!(scratch.read(file), whole);
            assert!(!run.stdout.contains("no answer changed"), "{}", run.stdout);
            run
        };

        // The first row that matches wins, so with these two swapped, CUDA 12.4 gets PTX 8.3.
        let index = lines.iter().position(|line| line.contains(row)).unwrap();
        let mut swapped = lines.clone();
        swapped.swap(index, index + 1);
        update(swapped).prints("max_ptx:\n  - ").prints("\n  + ");

        let mut without_return = lines.clone();
        without_return.remove(lines.iter().position(|line| line.contains("return")).unwrap());
        update(without_return).prints("no row changed, but the code");
    }
}

#[test]
#[cfg(unix)]
fn every_printed_command_works_when_pasted() {
    let scratch = Scratch::new();
    let paste = |command: &str| {
        let script = command.replacen("nvptx-featgen", "\"$0\"", 1);
        scratch.exec("sh", ["-c", &script, PROGRAM]).code(0);
    };
    let hint_in = |output: &str| output.rsplit('`').nth(1).unwrap().to_owned();
    for path in ["t.py", "it's a/t.h", "-t.rs"] {
        let out = format!("--out={path}");
        let emit = |arguments: &str| {
            scratch.exec(PROGRAM, ["emit", &out].into_iter().chain(arguments.split(' ')))
        };
        // The file is missing at first, and then has other functions than those that are checked.
        for check in ["min_ptx --check", "max_ptx --min-cuda 12.0 --check"] {
            paste(&hint_in(&emit(check).code(1).stdout));
            emit(check).code(0);
        }
        scratch.edit(path, "12040, 84", "12040, 83");
        paste(&hint_in(&emit("--check").code(1).stdout));
        emit("--check").code(0);
        paste(&hint_in(&emit("has").code(2).stderr));
        std::fs::remove_file(scratch.path(path)).unwrap();
        paste(&hint_in(&emit("--update").code(2).stderr));
    }

    // The command in the header works too, whether or not the arguments fit on its line.
    for functions in ["max_ptx", "max_ptx driver_max_ptx min_ptx archs --min-cuda 11.0"] {
        scratch.run(&format!("emit {functions} --out a/t.py")).code(0);
        let whole = scratch.read("a/t.py");
        scratch.edit("a/t.py", "12040, 84", "12040, 83");
        paste(whole.lines().nth(2).unwrap().trim_start_matches('#'));
        assert_eq!(scratch.read("a/t.py"), whole);
    }
}
