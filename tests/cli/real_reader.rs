//! Tests of the TableGen reader on the real source of LLVM 22 and 23, against their llvm-tblgen.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::dump::cases;
use crate::support::*;

const TBLGEN_23: &str = "real/bin/llvm-tblgen-23";

/// What `dump` must print for the target whose top file is `top`, according to `tblgen`.
fn listing_of_tblgen(tblgen: &Path, llvm: &Path, top: &Path) -> Value {
    let name = top.file_name().unwrap().to_str().unwrap();
    // Up to LLVM 23, only AArch64 has the class `ProcessorAlias`. If another target defined it too,
    // llvm-tblgen would stop at the second definition, in print-features.td.
    let define = if name == "AArch64.td" { "#define HAS_ALIASES\n" } else { "" };
    let print = read(fixture("tablegen/print-features.td"));
    let scratch = Scratch::new();
    scratch.write("a.td", format!("{define}include \"{name}\"\n{print}"));
    let mut command = scratch.command(tblgen);
    command.args(["a.td", "--null-backend"]);
    for folder in [top.parent().unwrap(), &llvm.join("include"), &llvm.join("lib/Target")] {
        command.arg("-I").arg(folder);
    }
    let notes = Run::of(&mut command).code(0).stderr;

    let sorted = |names: &[&str]| {
        let mut names = names.to_vec();
        names.sort_unstable();
        json!(names)
    };
    let mut listing = json!({"features": [], "processors": []});
    for note in notes.split("<row>").skip(1) {
        let (row, _) = note.split_once("</row>").unwrap();
        let (list, entry) = match row.split("<cell>").collect::<Vec<_>>()[..] {
            ["feature", name, field, value, description, ref implies @ ..] => {
                let entry = json!({
                    "name": name,
                    "field": field,
                    "value": value,
                    "description": description,
                    "implies": sorted(implies),
                });
                ("features", entry)
            }
            ["processor", name, ref features @ ..] => {
                ("processors", json!({"name": name, "features": sorted(features)}))
            }
            ["alias", name, alias_of] => ("aliases", json!({"name": name, "alias_of": alias_of})),
            _ => panic!("unexpected row: {row}"),
        };
        let rows = listing.as_object_mut().unwrap().entry(list).or_insert(json!([]));
        rows.as_array_mut().unwrap().push(entry);
    }
    listing
}

/// Sorts each list of a listing, so that two listings can be compared.
fn in_order(mut listing: Value) -> Value {
    for rows in listing.as_object_mut().unwrap().values_mut() {
        rows.as_array_mut().unwrap().sort_by_cached_key(Value::to_string);
    }
    listing
}

/// The top `.td` file of each target under the directory `llvm`.
fn top_files(llvm: &Path) -> Vec<PathBuf> {
    let mut tops = Vec::new();
    for entry in std::fs::read_dir(llvm.join("lib/Target")).unwrap() {
        let folder = entry.unwrap().path();
        if folder.is_dir() {
            let target = folder.file_name().unwrap().to_str().unwrap();
            tops.push(folder.join(format!("{}.td", target.replace("PowerPC", "PPC"))));
        }
    }
    tops
}

fn dump_equals_tblgen_on_every_target(tree: &str, tblgen: &str) {
    let llvm = tool(tree).join("llvm");
    let tops = top_files(&llvm);
    assert_eq!(tops.len(), 25);
    let mut features = 0;
    let mut processors = 0;
    for top in tops {
        let expected = in_order(listing_of_tblgen(&tool(tblgen), &llvm, &top));
        let dump = Scratch::new().run_on("dump", &top).code(0);
        assert_eq!(dump.stderr, "");
        assert!(in_order(dump.json()) == expected, "{top:?}");
        features += expected["features"].as_array().unwrap().len();
        processors += expected["processors"].as_array().unwrap().len();
    }
    println!("{tree}: {features} features and {processors} processors");
    assert!(features > 1900 && processors > 1100);
}

#[test]
#[ignore = "needs llvm-tblgen 22 and the source of LLVM 22"]
fn slow_dump_equals_tblgen_on_every_target_of_llvm_22() {
    dump_equals_tblgen_on_every_target("real/llvm-22", "llvm-22/bin/llvm-tblgen");
}

#[test]
#[ignore = "needs llvm-tblgen 23 and the source of LLVM 23"]
fn slow_dump_equals_tblgen_on_every_target_of_llvm_23() {
    dump_equals_tblgen_on_every_target("real/llvm-23", TBLGEN_23);
}

#[test]
#[ignore = "needs llvm-tblgen 23"]
fn slow_the_recorded_answers_are_those_of_tblgen_23() {
    let scratch = Scratch::new();
    scratch.write("llvm/Target/Target.td", read(repo("generator/src/llvm/extract/stand_in.td")));
    for case in [cases("good"), cases("since-23")].concat() {
        let mut oracle = scratch.command("python3");
        oracle.arg(repo(".ci/tblgen-oracle")).arg(tool(TBLGEN_23)).arg(&case).args(["-I", "."]);
        let recorded: Value = serde_json::from_str(&read(case.with_extension("json"))).unwrap();
        assert_eq!(Run::of(&mut oracle).code(0).json(), recorded, "{case:?}");
    }
}

/// `vendor` reads NVPTX's directory alone, with our substitute for Target.td.
#[test]
#[ignore = "needs the source of LLVM 22 and 23"]
fn slow_nvptx_reads_the_same_without_target_td() {
    for tree in ["real/llvm-22", "real/llvm-23"] {
        let scratch = Scratch::new();
        let nvptx = tool(tree).join(NVPTX);
        scratch.copy(&nvptx, "alone");
        let alone = scratch.run("dump alone/NVPTX.td").code(0).says("`Register` is unknown");
        assert_eq!(alone.stdout, scratch.run_on("dump", &nvptx.join("NVPTX.td")).code(0).stdout);
    }
}

#[test]
#[ignore = "needs the source of LLVM 22 and 23"]
fn slow_a_clean_run_on_real_trees_is_quiet() {
    let scratch = Scratch::new();
    for flags in [&[][..], &["--target", "AArch64"]] {
        let mut diff = scratch.command(PROGRAM);
        diff.args(["diff", "--offline"]).args(flags);
        let run = Run::of(diff.arg(tool("real/llvm-22")).arg(tool("real/llvm-23")));
        assert_ne!(run.stdout, "");
        assert_eq!(run.stderr, "");
    }
    let vendor = scratch.run_on("vendor 23.1.1 --offline --from", &tool("real/llvm-23"));
    assert!(!vendor.code(0).no_warning().stderr.contains("unknown"));
}
