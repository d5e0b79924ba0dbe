//! Tests of `patch`. Most run on a made-up file whose NVPTX table has the rows of rustc 1.97.

pub mod arms;
mod cfg;
mod min_ptx;
mod real_rustc;
mod rows;
mod shapes;
mod verdicts;

use crate::support::*;

pub const FILE: &str = "rust/compiler/rustc_target/src/target_features.rs";
const HEAD: &str = "const NVPTX_FEATURES: &[(&str, Stability, ImpliedFeatures)] = ";
const AFTER: &str =
    ";\n\n// Après NVPTX_FEATURES = &[];\nconst TEXT: &str = \"const NVPTX_FEATURES\";\n";

fn before() -> String {
    format!("{}\n/// Für GPUs.\n{HEAD}", read(fixture("rust/stand_in.rs")))
}

pub fn rustc_file() -> String {
    let rows: Vec<Vec<String>> =
        facts("rustc-rows").into_iter().filter(|row| row[0] == "1.97").collect();
    let blocks = rows.chunk_by(|a, b| a[1] == b[1]).map(|block| {
        let lines = block.iter().map(|row| {
            format!(
                "    ({:?}, Unstable(sym::nvptx_target_feature), &{:?}),\n",
                row[2],
                Vec::from_iter(row[3].split_whitespace())
            )
        });
        format!(
            "    // tidy-alphabetical-start\n{}    // tidy-alphabetical-end\n",
            lines.collect::<String>()
        )
    });
    format!("{}&[\n{}]{AFTER}", before(), blocks.collect::<String>())
}

#[test]
fn llvm_20_leaves_the_file_of_rustc_1_97_as_it_was() {
    let scratch = Scratch::new();
    scratch.write(FILE, rustc_file());
    scratch.run("patch rust --llvm 20 --check").code(0);
    scratch.run("patch rust --llvm 20").code(0).prints("up to date");
    assert_eq!(scratch.read(FILE), rustc_file());
}

#[test]
fn only_the_table_changes_however_the_file_is_saved_and_twice_is_once() {
    let without_guards = Scratch::new();
    without_guards.run("regen --below-baseline omit").code(0);
    let table = without_guards.read(TABLE);
    let expected =
        [&before(), table.split_once(HEAD).unwrap().1.trim_end_matches(";\n"), AFTER].concat();
    let savings: [fn(&str) -> String; 5] = [
        str::to_owned,
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{}", text.trim_end()),
        |text| format!("\u{feff}#!/usr/bin/env rust\n{text}"),
        |text| {
            text.replace(
                "const NVPTX_FEATURES: &[(&str",
                "pub static NVPTX_FEATURES: &[(&'static str",
            )
        },
    ];
    for saved in savings {
        let scratch = Scratch::new();
        scratch.write(FILE, saved(&rustc_file()));
        scratch.run("patch rust --check").code(1).prints("+    (\"sm_88\"");
        assert_eq!(scratch.read(FILE), saved(&rustc_file()));
        scratch
            .run("patch rust")
            .code(0)
            .no_warning()
            .prints("llvm_util.rs")
            .prints("target_feature.stderr")
            .prints("nvptx64-nvidia-cuda.md");
        assert_eq!(scratch.read(FILE), saved(&expected));
        scratch.run("patch rust").code(0).prints("up to date");
    }
}

#[test]
fn it_names_the_comments_that_go_with_a_dropped_row() {
    let scratch = Scratch::new();
    scratch.write(FILE, rustc_file());
    scratch.edit(FILE, "    (\"sm_72\",", "    // FIXME: Xavier\n    (\"sm_72\", /* inline */");
    let run = scratch
        .run("patch rust --check --baseline sm_75,ptx70")
        .code(1)
        .says("// FIXME: Xavier")
        .says("/* inline */");
    assert!(!run.stderr.contains("tidy"));
}

#[test]
fn it_names_the_rows_that_it_drops() {
    let scratch = Scratch::new();
    scratch.write(FILE, rustc_file());
    scratch.edit(FILE, "    (\"sm_70\",", "    (\"sm_62\", TOO_OLD, &[]),\n    (\"sm_70\",");
    scratch.run("patch rust --baseline sm_70,ptx71").code(0).says("drops the rows of sm_62, ptx70");
}

#[test]
fn any_other_file_is_refused_and_left_alone() {
    let whole = rustc_file();
    let cases = [
        (whole.replace("const NVPTX_FEATURES:", "const OTHER:"), "has no table"),
        (format!("{whole}mod inner {{ {HEAD}&[]; }}"), "a second table"),
        (whole.replace("ImpliedFeatures)]", "ImpliedFeatures, bool)]"), "another shape"),
        (whole.replace("&[\"sm_70\"])", "&[\"sm_70\"], false)"), "another shape"),
        (whole.replace("    (\"sm_72\"", "    #[cfg(old)] (\"sm_72\""), "another shape"),
        (whole.replace("(\"sm_72\",", "(\"sm_70\","), "a second row"),
        (format!("{HEAD}rows!();"), "another shape"),
        (format!("{whole}fn broken( {{"), "does not parse"),
        (format!("{whole}const = 1;"), "does not parse"),
        (format!("const X: u8 = {}1{};", "(".repeat(5000), ")".repeat(5000)), "nesting is deeper"),
    ];
    let scratch = Scratch::new();
    scratch.run("patch rust").code(2).says("there is no rust/compiler");
    for (text, cause) in cases {
        scratch.write(FILE, &text);
        scratch.run("patch rust").code(2).says(cause);
        assert_eq!(scratch.read(FILE), text);
    }
}

#[test]
#[cfg(unix)]
fn a_failed_write_leaves_the_file_and_a_good_one_keeps_its_link_and_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let scratch = Scratch::new();
    scratch.write(FILE, rustc_file());
    std::fs::rename(scratch.path(FILE), scratch.path("real.rs")).unwrap();
    std::fs::set_permissions(scratch.path("real.rs"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink(scratch.path("real.rs"), scratch.path(FILE)).unwrap();
    scratch
        .exec("sh", ["-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" patch rust", PROGRAM])
        .code(2);
    assert_eq!(scratch.read(FILE), rustc_file());
    scratch.run("patch rust").code(0);
    assert!(scratch.path(FILE).is_symlink() && scratch.read("real.rs").contains("sm_110"));
    assert_eq!(scratch.path("real.rs").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
