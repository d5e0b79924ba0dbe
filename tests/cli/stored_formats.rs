//! What users stored with an earlier release still opens. Each fixture is as that release wrote it.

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

/// `rustc-table.rs` is the table that the second release made from it.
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

/// Updates the file that the third release emitted, and runs `script` on the program that calls it.
fn update_and_call(ending: &str, script: &str) {
    let scratch = Scratch::new();
    scratch.copy(&fixture("format-3/emitted"), "");
    scratch.run(&format!("emit --update --out tables.{ending}")).code(0);
    scratch.run(&format!("emit --check --out tables.{ending}")).code(0);
    scratch.exec("sh", ["-c", script]).code(0);
}

#[test]
#[cfg(unix)]
fn emitted_rust_of_format_3_is_updated_and_its_caller_still_works() {
    update_and_call("rs", "rustc --edition=2021 -Dwarnings calls.rs && ./calls");
}

#[test]
#[ignore = "needs Python and gcc"]
fn emitted_python_and_c_of_format_3_are_updated_and_their_callers_still_work() {
    update_and_call("py", "python3 calls.py");
    update_and_call("h", "gcc -std=c99 -Wall -Werror calls.c -o calls && ./calls");
}
