//! Checks that the files which users stored with an earlier release still open. Each directory
//! `tests/fixtures/format-N` holds the files of one release, and must not be changed.

use crate::support::*;

#[test]
fn format_1_gives_the_same_features_with_no_warning_and_stays_as_it_is() {
    let scratch = Scratch::new();
    scratch.copy(&fixture("format-1"), "");
    let before = files(&scratch.root);
    assert_eq!(scratch.run("regen").code(0).stderr, "");

    let names: Vec<String> =
        rows(&scratch.read(TABLE)).into_iter().map(|[_, name, _]| name).collect();
    assert_eq!(names, scratch.read("rustc-features.txt").lines().collect::<Vec<_>>());
    assert_eq!(names.len(), 47);
    scratch.run("query --arch sm_90a --cuda 12.4 --driver 550.54.15").code(0).no_warning();

    std::fs::remove_dir_all(scratch.path("generated")).unwrap();
    assert!(files(&scratch.root) == before);
}

#[test]
fn diff_says_what_a_measured_extract_of_format_1_cannot_tell() {
    let scratch = Scratch::new();
    scratch.copy(&fixture("format-1"), "");
    scratch
        .run("diff 21 22")
        .code(0)
        .prints("- What a PTX version below the CPU's minimum does: unknown on the new side.")
        .prints("- Whether a CPU turns on its PTX feature: unknown on the new side.");
}

/// The fixture's `rustc-table.rs` is the table that the second release generated from these files.
#[test]
fn format_2_gives_the_same_table_and_instructions_and_stays_as_it_is() {
    let scratch = Scratch::new();
    scratch.copy(&fixture("format-2"), "");
    let before = files(&scratch.root);
    assert_eq!(scratch.run("regen").code(0).stderr, "");
    assert_eq!(rows(&scratch.read(TABLE)), rows(&scratch.read("rustc-table.rs")));
    assert_eq!(scratch.facts()["instructions"].as_array().unwrap().len(), 99);
    scratch.run("regen --check").code(0);
    scratch.run("query --gpu 9.0 --needs wgmma --cuda 12.4 --driver 12.7").code(0).no_warning();
    std::fs::remove_dir_all(scratch.path("generated")).unwrap();
    assert!(files(&scratch.root) == before);
}

#[test]
fn format_3_opens_with_its_gpus_and_its_accept_file_and_stays_as_it_is() {
    let scratch = Scratch::new();
    scratch.copy(&fixture("format-3"), "");
    scratch.copy(&fixture("audit"), "");
    let before = files(&scratch.root);
    assert_eq!(scratch.run("regen").code(0).stderr, "");
    assert_eq!(rows(&scratch.read(TABLE)).len(), 74);
    assert_eq!(scratch.facts()["instructions"].as_array().unwrap().len(), 119);
    scratch.run("query --gpu H100 --needs wgmma").code(0).no_warning().prints("sm_90a");
    for flag in ["--deny", "--bless"] {
        scratch
            .run(&format!("audit rust --llvm llvm --accept audit.toml {flag}"))
            .code(0)
            .no_warning();
    }
    std::fs::remove_dir_all(scratch.path("generated")).unwrap();
    assert!(files(&scratch.root) == before);
}

/// Version 0.2.0 wrote `format-4`, and generated its `rustc-table.rs` from it. To keep the fixture
/// small, its file of intrinsics has every group of the original, but only 109 of the names.
#[test]
fn format_4_gives_the_same_table_and_its_own_intrinsics_and_stays_as_it_is() {
    let scratch = Scratch::new();
    scratch.copy(&fixture("format-4"), "");
    let before = files(&scratch.root);
    assert_eq!(scratch.run("regen --offline").code(0).stderr, "");
    assert_eq!(rows(&scratch.read(TABLE)), rows(&scratch.read("rustc-table.rs")));
    assert_eq!(scratch.facts()["instructions"].as_array().unwrap().len(), 119);
    assert_eq!(intrinsics_of_llvm(&scratch, "22"), 109);
    let intrinsic = "llvm.nvvm.wgmma.commit_group.sync.aligned";
    for needs in ["wgmma", intrinsic] {
        let query = format!("query --offline --llvm 22 --gpu H100 --needs {needs}");
        scratch.run(&query).code(0).no_warning().prints("sm_90a");
    }
    std::fs::remove_dir_all(scratch.path("generated")).unwrap();
    assert!(files(&scratch.root) == before);
}

/// Counts the intrinsics for which the generated JSON has an answer from the LLVM version `major`.
fn intrinsics_of_llvm(scratch: &Scratch, major: &str) -> usize {
    let text = scratch.read("generated/nvptx-intrinsics.json");
    let json: serde_json::Value = serde_json::from_str(&text).unwrap();
    let rows = json["intrinsics"].as_array().unwrap();
    rows.iter().filter(|row| row["answers"].get(major).is_some()).count()
}

/// Version 0.2.0 had every tag of this `featgen.toml` built in, so a user needed no `vendor-td/`.
#[test]
fn the_settings_of_format_4_open_offline_with_no_vendor_directory() {
    let scratch = Scratch::new();
    scratch.write("featgen.toml", read(fixture("format-4/featgen.toml")));
    scratch.run("regen --offline").code(0).no_warning();
    assert_eq!(rows(&scratch.read(TABLE)), rows(&read(fixture("format-4/rustc-table.rs"))));
    for major in ["22", "23"] {
        assert!(intrinsics_of_llvm(&scratch, major) > 2000, "LLVM {major}");
    }
}

#[test]
fn the_accept_and_defaults_files_of_format_4_pass_the_audit_and_stay_as_they_are() {
    let scratch = Scratch::new();
    scratch.copy(&fixture("format-4"), "");
    scratch.copy(&fixture("audit"), "");
    let before = files(&scratch.root);
    let audit = "audit rust --llvm llvm --spec specs.json --offline \
                 --accept audit.toml --defaults defaults.txt";
    for flag in ["--deny", "--bless"] {
        let report = scratch.run(&format!("{audit} {flag} --json")).code(0).no_warning().json();
        assert_eq!(report["accepted"], 2);
    }
    assert!(files(&scratch.root) == before);
}

/// Updates `tables.ENDING`, which `emit` wrote in the release of the fixture `format`. Then runs the
/// shell command `script`, which builds and runs a program that calls the file's functions.
fn update_and_call(format: &str, ending: &str, script: &str) {
    let scratch = Scratch::new();
    scratch.copy(&fixture(&format!("{format}/emitted")), "");
    scratch.run(&format!("emit --offline --update --out tables.{ending}")).code(0);
    scratch.run(&format!("emit --offline --check --out tables.{ending}")).code(0);
    scratch.exec("sh", ["-c", script]).code(0);
}

#[test]
#[cfg(unix)]
fn emitted_rust_is_updated_and_its_caller_still_works() {
    for format in ["format-3", "format-4"] {
        update_and_call(format, "rs", "rustc --edition=2021 -Dwarnings calls.rs && ./calls");
    }
}

#[test]
#[ignore = "needs Python and gcc"]
fn emitted_python_and_c_are_updated_and_their_callers_still_work() {
    for format in ["format-3", "format-4"] {
        update_and_call(format, "py", "python3 calls.py");
        update_and_call(format, "h", "gcc -std=c99 -Wall -Werror calls.c -o calls && ./calls");
    }
}

#[test]
#[ignore = "needs cmake"]
fn emitted_cmake_is_updated_and_its_caller_still_works() {
    update_and_call("format-4", "cmake", "cmake -Werror=dev -P calls.cmake");
}
