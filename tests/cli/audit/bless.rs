//! `--bless` loses nothing that a user wrote, in the file of `--defaults` or of `--accept`.
#![cfg(unix)]

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::*;

const BY_SPEC: &str = "audit rust --llvm llvm --spec s.json --defaults d.txt";
const BY_RUSTC: &str = "audit rust --llvm llvm --rustc ./rustc --defaults d.txt";

/// Has the targets `b`, whose default is `base`, and `d`, which also has `dice`. They are in
/// `s.json`, and `./rustc` prints them.
fn with_two_targets() -> Scratch {
    let scratch = checkouts();
    let specs = json!({"b": {"arch": "x86", "cpu": "small"}, "d": {"arch": "x86", "cpu": "large"}});
    scratch.write("s.json", specs.to_string());
    scratch.script("rustc", "[ \"$1\" = --version ] && exec echo 'rustc 1.96.0'\ncat s.json");
    scratch
}

#[test]
fn another_file_of_words_and_colons_is_refused() {
    let scratch = with_two_targets();
    for foreign in [
        "name: CI\non: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n",
        "b: ubuntu-latest\nd: windows-latest\n",
        "build:\ntest:\n",
        "Package: base\nVersion: 1.0\nDepends: libc6\n",
    ] {
        scratch.write("d.txt", foreign);
        for command in [BY_SPEC, BY_RUSTC] {
            scratch.run(&format!("{command} --bless")).code(2).says("d.txt:1");
            assert_eq!(scratch.read("d.txt"), foreign);
        }
    }
}

#[test]
fn only_rustc_removes_a_target() {
    let scratch = with_two_targets();
    scratch.write("d.txt", "a: base\nc:\ne: dice\n");
    scratch.run(&format!("{BY_SPEC} --bless")).code(0);
    assert_eq!(scratch.read("d.txt"), "a: base\nb: base\nc:\nd: base dice\ne: dice\n");
    scratch.run(BY_SPEC).code(0).prints("`a` and 2 more: no `--spec` has these names");

    scratch.run(BY_RUSTC).code(1).prints("no spec has this name");
    scratch.run(&format!("{BY_RUSTC} --bless")).code(0);
    assert_eq!(scratch.read("d.txt"), "b: base\nd: base dice\n");
}

#[test]
fn comments_are_no_features_and_stay_with_their_targets() {
    let scratch = with_two_targets();
    scratch.write("d.txt", "# Note: top\nb: base # Fine: yes\nd: dice base#too\n");
    scratch.run(BY_RUSTC).code(0);

    let before = "# Top.\nc: base # Ours.\n# About d.\nd: base  # Reviewed.\n# Last.\n";
    let after = "# Top.\nb: base\n# This target is gone: c: base # Ours.\n\
                 # About d.\nd: base dice  # Reviewed.\n# Last.\n";
    for line_end in ["\n", "\r\n"] {
        scratch.write("d.txt", before.replace('\n', line_end));
        scratch.run(&format!("{BY_RUSTC} --bless")).code(0);
        assert_eq!(scratch.read("d.txt"), after.replace('\n', line_end));
    }
}

#[test]
fn if_one_file_is_refused_neither_changes() {
    let scratch = with_two_targets();
    scratch.write("not-a-folder", "");
    for (defaults, accept, path) in [
        ("b: dice\n", "accepted = [{ kind = 'implied' }]", "known.toml"),
        ("name: CI\n", "", "known.toml"),
        ("b: dice\n", "", "not-a-folder/known.toml"),
        ("", "", "d.txt"),
    ] {
        scratch.write("d.txt", defaults);
        scratch.write("known.toml", accept);
        let before = files(&scratch.root);
        scratch.run(&format!("{BY_SPEC} --accept {path} --bless")).code(2);
        assert!(files(&scratch.root) == before, "{defaults} {path}");
    }
}

#[test]
fn a_finding_has_the_line_of_its_target_and_not_of_a_key_with_that_name() {
    let scratch = checkouts();
    let specs = "{\n\"a\": {\"arch\": \"x86\", \"cpu\": \"small\"},\n\
                 \"cpu\" :\n{\"arch\": \"x86\", \"cpu\": \"huge\"}\n}";
    scratch.write("s.json", specs);
    let report = scratch.run(&format!("{AUDIT} --spec s.json --json")).code(1).json();
    assert_eq!(findings(&report, "missing")[0]["in_rustc"], json!({"file": "s.json", "line": 3}));
}

/// Ways to add text after a line of a file. `@` stands for a word that occurs nowhere else.
const ADDITIONS: [&str; 10] = [
    " # @",
    "#@",
    "\n# @",
    "\n\n  # @: \"x\" = 'y'\n",
    "\n#@ # [[accepted]]",
    "\nreason = \"@\"",
    "\nreason = '''\n@\n\n# x'''",
    "\nTODO: @",
    "\n@ is a sentence.",
    " @",
];

/// Adds random text to `stored`, saves it as `path` and runs `command --bless`, many times over.
/// Each time, either all the added text is still in the file, or the file was refused untouched.
fn keeps_added_text_or_refuses(path: &str, stored: &str, command: &str) {
    let scratch = with_two_targets();
    let mut runner = TestRunner::deterministic();
    // Comments are drawn more often, because most other additions get the file refused.
    let addition = prop_oneof![3 => select(&ADDITIONS[..5]), 1 => select(&ADDITIONS[5..])];
    let additions = prop::collection::vec((any::<Index>(), addition), 1..6);
    let cases = (additions, select(&["\n", "\r\n"][..]));
    let mut rewritten = 0;
    let mut refused = 0;
    for _ in 0..48 {
        let (additions, line_end) = cases.new_tree(&mut runner).unwrap().current();
        let mut lines: Vec<String> = stored.lines().map(str::to_owned).collect();
        for (number, (place, addition)) in additions.iter().enumerate() {
            *place.get_mut(&mut lines) += &addition.replace('@', &format!("mine{number}é"));
        }
        let before = lines.join("\n").replace('\n', line_end);
        scratch.write(path, &before);
        let run = scratch.run(&format!("{command} --bless"));
        let after = scratch.read(path);
        if run.status == Some(2) {
            assert_eq!(after, before);
            refused += 1;
            continue;
        }
        run.code(0);
        assert_ne!(after, before);
        for number in 0..additions.len() {
            let count = after.matches(&format!("mine{number}é")).count();
            assert_eq!(count, 1, "{before}\n-- became --\n{after}");
        }
        scratch.run(&format!("{command} --bless")).code(0);
        assert_eq!(scratch.read(path), after, "a second run changes nothing");
        rewritten += 1;
    }
    assert!(rewritten > 20 && refused > 0, "{rewritten} rewritten, {refused} refused");
}

#[test]
fn text_added_to_the_defaults_file_is_kept_or_the_file_is_refused() {
    let stored = "\na: base dice\nc: not compared: it has no default CPU\nd: base wide\ne:\n";
    keeps_added_text_or_refuses("d.txt", stored, BY_RUSTC);
}

#[test]
fn text_added_to_the_accept_file_is_kept_or_the_file_is_refused() {
    // The first finding is gone, the second loses a version, and the third still occurs.
    let stored = "\n[[accepted]]\nkind = 'missing'\ntable = 'X86_FEATURES'\nfeature = 'base'\n\
                  llvm = [\n30,\n]\n\n\
                  [[accepted]]\nkind = 'missing'\ntable = 'X86_FEATURES'\nfeature = 'dice'\n\
                  llvm = [\n29,\n30\n]\n\
                  [[accepted]]\nkind = 'implied'\ntable = 'X86_FEATURES'\nfeature = 'vec1'\n\
                  other = 'base'\n";
    keeps_added_text_or_refuses("known.toml", stored, &format!("{AUDIT} --accept known.toml"));
}
