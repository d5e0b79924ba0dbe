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

/// `program.txt` is what it printed with the crate of the first release.
#[test]
fn a_program_for_the_first_crate_builds_and_prints_the_same() {
    let scratch = Scratch::new();
    scratch.copy(&fixture("format-1"), "");
    scratch.write("nvptx.rs", read(repo("generated/src/lib.rs")));
    scratch.exec("rustc", ["--edition=2021", "-Dwarnings", "program.rs"]).code(0);
    let run = scratch.exec(scratch.path("program"), [""; 0]).code(0);
    assert_eq!(run.stdout, scratch.read("program.txt"));
}
