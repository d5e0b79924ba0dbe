//! `patch` understands every shape of table that rustc has had or may get, and is idempotent on it.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::arms;
use super::rows::{compiles, generated_table, with_guards};
use super::{FILE, HEAD, rustc_file};
use crate::support::*;

const UNSTABLE: &str = "Unstable(sym::nvptx_target_feature)";
const HARD_ERROR: &str =
    "Stability::InternalOnly { reason: \"closed\", target_modifier: true, hard_error: true }";
const FORBIDDEN: &str = "Stability::Forbidden { reason: \"closed\" }";
const GUARD_CONSTS: [&str; 2] =
    ["NVPTX_UNSUPPORTED_COMPUTE_CAPABILITY", "NVPTX_UNSUPPORTED_PTX_VERSION"];

/// A file whose table is up to date, with guard rows for the features below sm_70 and ptx70.
fn newest() -> String {
    read(fixture("rust/stand_in.rs")) + "\n" + &generated_table()
}

/// Returns `file` with the stability `code` in place of the consts of its guard rows.
fn with_guards_as(file: &str, code: &str) -> String {
    let replace =
        |file: String, name: &str| file.replace(&format!(", {name},"), &format!(", {code},"));
    GUARD_CONSTS.into_iter().fold(file.to_owned(), replace)
}

fn without_lines(file: &str, is_dropped: impl Fn(&str) -> bool) -> String {
    file.split_inclusive('\n').filter(|line| !is_dropped(line)).collect()
}

/// Returns `file` as version 0.2.0 wrote it under `--stability internal-only`, with a struct literal
/// in every row.
fn with_a_struct_in_each_row(file: &str) -> String {
    let expand = |line: &str| {
        let Some((name, implies)) = line.split_once(&format!(", {UNSTABLE}, ")) else {
            return line.to_owned();
        };
        let name = name.trim_start_matches([' ', '(']);
        let implies = implies.trim_end().trim_end_matches("),");
        let reason = if name.contains("sm_") {
            "use `-Ctarget-cpu` instead"
        } else {
            "a module has one PTX version"
        };
        format!(
            "    (\n        {name},\n        Stability::InternalOnly {{\n            \
             reason: {reason:?},\n            target_modifier: false,\n            \
             hard_error: false,\n        }},\n        {implies},\n    ),\n"
        )
    };
    file.split_inclusive('\n').map(expand).collect()
}

/// Tables that are up to date, each with a description of its shape.
fn current_shapes() -> Vec<(&'static str, String)> {
    let open = newest();
    let no_guards = without_lines(&open, |line| line.contains(", NVPTX_UNSUPPORTED_"));
    let shared = format!("const CLOSED: Stability = {HARD_ERROR};\n{HEAD}");
    let hard_errors = open.replace(UNSTABLE, HARD_ERROR);
    vec![
        ("unstable, no guards", no_guards.clone()),
        ("hard errors, no guards", no_guards.replace(UNSTABLE, HARD_ERROR)),
        ("forbidden, no guards", no_guards.replace(UNSTABLE, FORBIDDEN)),
        ("hard errors by one const", open.replace(UNSTABLE, "CLOSED").replace(HEAD, &shared)),
        ("hard errors, guards alike", with_guards_as(&hard_errors, HARD_ERROR)),
        ("hard errors, guard consts", hard_errors),
        ("unstable, forbidden guards", with_guards_as(&open, FORBIDDEN)),
        ("a struct in each row", with_a_struct_in_each_row(&open)),
        ("stable", open.replace(UNSTABLE, "Stable")),
        ("unstable, guard consts", open),
    ]
}

/// Tables that lack rows or implications, each with a description of its shape.
fn outdated_shapes() -> Vec<(&'static str, String)> {
    let rows_of_1_95 = facts("rustc-rows").into_iter().filter(|row| row[0] == "1.95").map(|row| {
        let implies = Vec::from_iter(row[3].split_whitespace());
        format!("    ({:?}, {UNSTABLE}, &{implies:?}),\n", row[2])
    });
    let rows_of_1_95 = String::from_iter(rows_of_1_95);
    assert_eq!(rows_of_1_95.lines().count(), 56);
    let stand_in = read(fixture("rust/stand_in.rs"));
    let closed = rustc_file().replace(UNSTABLE, HARD_ERROR);
    let unlinked = closed.split_inclusive('\n').map(|line| match line.split_once("}, &[") {
        Some((start, _)) => format!("{start}}}, &[]),\n"),
        None => line.to_owned(),
    });
    vec![
        ("empty", format!("{stand_in}{HEAD}&[];\n")),
        ("rustc 1.95", format!("{stand_in}{HEAD}&[\n{rows_of_1_95}];\n")),
        ("rustc 1.97", rustc_file()),
        ("rustc 1.97, no implications", unlinked.collect()),
        ("rustc 1.97, hard errors", closed),
    ]
}

#[test]
fn a_current_table_is_up_to_date_whatever_the_stability_of_its_rows() {
    let scratch = Scratch::new();
    for (shape, file) in current_shapes() {
        scratch.write(FILE, &file);
        let run = scratch.run("patch rust").code(0);
        assert!(run.stdout.contains("up to date"), "{shape}:\n{}", run.stdout);
        assert_eq!(scratch.read(FILE), file, "{shape}");
    }
}

#[test]
fn a_table_of_hard_errors_gets_the_rows_and_implications_of_an_open_one() {
    let scratch = Scratch::new();
    let mut results: Vec<String> = Vec::new();
    for (_, file) in outdated_shapes().into_iter().filter(|(shape, _)| shape.contains("1.97")) {
        scratch.write(FILE, file);
        scratch.run("patch rust").code(0);
        let code = scratch.read(FILE).replace(HARD_ERROR, UNSTABLE);
        results.push(String::from_iter(code.split_whitespace()).replace(",)", ")"));
    }
    assert_eq!(results[1], results[0]);
    assert_eq!(results[2], results[0]);
}

#[test]
fn a_lost_row_does_not_turn_the_closed_row_below_it_into_a_guard() {
    let scratch = Scratch::new();
    let whole = newest().replace(UNSTABLE, "Stability::Forbidden { reason: \"\" }");
    for name in ["sm_70", "sm_72", "ptx71"] {
        scratch.write(FILE, without_lines(&whole, |line| line.contains(&format!("(\"{name}\","))));
        scratch.run("patch rust").code(0);
        assert_eq!(scratch.read(FILE), whole, "{name}");
    }
}

#[test]
fn one_closed_row_above_the_baseline_does_not_bring_guard_rows() {
    let scratch = Scratch::new();
    let rows =
        format!("    (\"mine\", {HARD_ERROR}, &[]),\n    (\"sm_130\", {HARD_ERROR}, &[]),\n");
    scratch.write(FILE, rustc_file().replace("    (\"ptx70\"", &format!("{rows}    (\"ptx70\"")));
    scratch.run("patch rust").code(0);
    assert!(scratch.read(FILE).contains(&rows) && !scratch.read(FILE).contains("sm_20"));
}

#[test]
fn an_implication_of_a_row_that_was_made_a_guard_is_removed() {
    for stability in [UNSTABLE, HARD_ERROR] {
        let scratch = Scratch::new();
        scratch.write(FILE, newest().replace(UNSTABLE, stability));
        let guard = format!("(\"sm_70\", {}", GUARD_CONSTS[0]);
        scratch.edit(FILE, &format!("(\"sm_70\", {stability}"), &guard);
        scratch.run("patch rust").code(0).prints("rs\n  removed edge: sm_72 -> sm_70\n");
    }
}

#[test]
fn the_baseline_flag_restores_implications_that_were_deleted_from_the_oldest_rows() {
    let scratch = Scratch::new();
    let whole = with_guards_as(&newest(), HARD_ERROR).replace(UNSTABLE, HARD_ERROR);
    scratch.write(FILE, whole.replace("&[\"sm_70\"]", "&[]").replace("&[\"ptx70\"]", "&[]"));
    scratch
        .run("patch rust --baseline sm_70,ptx70 --below-baseline unsupported")
        .code(0)
        .prints("rs\n  new edge: sm_72 -> sm_70\n  new edge: ptx71 -> ptx70\nThe oldest");
}

#[test]
fn rows_with_a_struct_each_share_a_const_once_the_stability_is_asked_for() {
    let expected = with_guards();
    expected.run("patch rust --stability internal-only").code(0);
    let scratch = Scratch::new();
    scratch.write(FILE, with_a_struct_in_each_row(&newest()));
    scratch.run("patch rust --stability internal-only").code(0).prints("No CPU loses");
    assert_eq!(scratch.read(FILE), expected.read(FILE));
    compiles(&scratch);
}

#[test]
fn a_second_patch_changes_nothing_for_any_shape_and_any_flags() {
    let choose = |all: &'static [&'static str]| prop::sample::select(all);
    let flags = (
        choose(&[
            "",
            "",
            "--baseline none",
            "--baseline sm_75,ptx71",
            "--baseline sm_90,ptx93",
            "--baseline sm_121,ptx93",
        ]),
        choose(&["", "--below-baseline unsupported", "--below-baseline omit"]),
        choose(&["", "", "--stability forbidden", "--stability target-modifier"]),
    );
    let lost_row = choose(&["no row", "no row", "sm_62", "sm_72", "sm_100f", "ptx71", "ptx93"]);
    let shapes = current_shapes().into_iter().chain(outdated_shapes());
    for (seed, (shape, file)) in (1..).zip(shapes) {
        let config = Config { cases: 4, rng_seed: RngSeed::Fixed(seed), ..Config::default() };
        TestRunner::new(Config { failure_persistence: None, max_shrink_iters: 0, ..config })
            .run(&(&flags, &lost_row), |((baseline, below, stability), lost_row)| {
                let scratch = Scratch::new();
                let start = format!("    (\"{lost_row}\",");
                scratch.write(FILE, without_lines(&file, |line| line.starts_with(&start)));
                scratch.write(arms::FILE, read(fixture("rust/llvm_util.rs")));
                scratch.write(super::min_ptx::FILE, read(fixture("rust/min_ptx.rs")));
                let command = format!("patch rust {baseline} {below} {stability}");
                scratch.run(&command).code(0);
                let once = files(&scratch.root);
                // The flags are not needed again, because the checkout now shows their effect.
                for again in [&command, "patch rust"] {
                    let output = scratch.run(again).code(0).stdout;
                    prop_assert!(output.contains("up to date"), "{shape}, {again}:\n{output}");
                    prop_assert!(files(&scratch.root) == once, "{shape}, {again}");
                }
                Ok(())
            })
            .unwrap();
    }
}
