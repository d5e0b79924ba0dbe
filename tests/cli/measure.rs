//! Releases that are measured with an llc or a clang, and what a reviewer sees of a bump.

use serde_json::json;
use similar::{ChangeTag, TextDiff};

use crate::support::*;

const PIN_23: &str = "vendor-td/llvmorg-23.1.3";

fn changed_lines(old: &str, new: &str) -> Vec<String> {
    let diff = TextDiff::from_lines(old, new);
    let changed = diff.iter_all_changes().filter(|change| change.tag() != ChangeTag::Equal);
    changed.map(|change| change.value().to_owned()).collect()
}

#[test]
fn the_tables_have_the_choices_of_clang_23() {
    let scratch = Scratch::new();
    scratch.run("regen").code(0);
    let recorded = facts("clang-23-ptx");
    assert_eq!(recorded.len(), 11);
    for line in recorded {
        assert_eq!(row(&scratch.facts(), "cuda", &line[0])["clang_ptx"], line[1]);
    }
}

#[test]
fn the_bump_to_23_changes_at_most_100_lines_outside_the_json_and_the_intrinsics() {
    let scratch = Scratch::project();
    scratch.run("regen --out new").code(0);
    scratch.edit("featgen.toml", "    \"llvmorg-23.1.1\",\n", "");
    scratch.run("regen --out old").code(0);
    let mut changed = Vec::new();
    let mut of_intrinsics = 0;
    for path in
        files(&scratch.path("new")).keys().filter(|path| path.extension().unwrap() != "json")
    {
        let [old, new] = ["old", "new"].map(|side| read(scratch.path(side).join(path)));
        let start = |text: &str| text.find("# Intrinsics").or(text.find("## LLVM emits PTX that"));
        let [old, new] = [&old, &new].map(|text| text.split_at(start(text).unwrap_or(text.len())));
        changed.extend(changed_lines(old.0, new.0));
        of_intrinsics += changed_lines(old.1, new.1).len();
    }
    assert!(changed.iter().any(|line| line.contains("ptx93")));
    assert!((1..=200).contains(&of_intrinsics), "{of_intrinsics}");
    assert!(changed.len() <= 100, "{} lines:\n{}", changed.len(), changed.concat());
}

#[test]
fn diff_reports_the_handling_of_ptx_versions_and_what_it_could_not_compare() {
    let scratch = Scratch::project();
    // 22.1.2 is measured, and `next` is source.
    for new in ["22.1.2", "next"] {
        scratch
            .run(&format!("diff 21 {new}"))
            .code(0)
            .prints("`+ptx70` for sm_89, is now a fatal error")
            .prints("- A CPU no longer turns on the feature of its minimum PTX version");
    }
    scratch.run("diff 22 21").code(0).prints("is now raised").prints("A CPU now turns on");

    let json = scratch.run("diff 22 23 --json").code(0).json();
    assert_eq!(json["ptx_added"], json!(["ptx91", "ptx92", "ptx93"]));
    assert_eq!(json["breaking"], json!([]));
    scratch
        .run("diff 22.1.2 23")
        .prints("Nothing below breaks users")
        .prints("- clang's PTX version for each toolkit: unknown on the old side.");

    scratch.edit(&format!("next/{NVPTX}/NVPTXSubtarget.cpp"), "reportFatalUsageError", "mend");
    let run = scratch.run("diff 21 next").code(0).prints("minimum does: unknown on the new side");
    assert!(!run.stdout.contains("fatal error"));
}

#[test]
fn repeated_warnings_are_one_and_none_is_for_an_arch_below_the_baseline() {
    let scratch = Scratch::project();
    scratch.write(format!("next/{NVPTX}/NVPTXSubtarget.cpp"), "int nothing;");
    let run = scratch.run("regen --llvm next").code(0).says("likewise: sm_72 (6.1); sm_75 (6.3);");
    assert_eq!(run.stderr.matches("LLVM's minimum PTX for").count(), 1);
    assert!(!run.stderr.contains("sm_62"));
    scratch.run("regen --llvm next --baseline none").code(0).says("sm_62");
}

#[test]
#[ignore = "needs clang"]
fn clang_23_gives_the_committed_pin_and_verify_fails_on_another() {
    let scratch = Scratch::project();
    let clang = tool("clang-23/bin/clang");
    scratch
        .run_on("verify --clang", &clang)
        .code(0)
        .prints("ok       PTX version for each toolkit");
    scratch.run_on("vendor 23.1.3 --clang", &clang).code(0).no_warning();
    assert!(files(&scratch.path(PIN_23)) == files(&repo(PIN_23)));

    scratch.run("vendor 23.1.4 --from next").code(0);
    scratch.write("featgen.toml", "llvm = ['23.1.4']");
    scratch
        .run_on("verify --clang", &clang)
        .code(1)
        .prints("CUDA 13.2: we say 9.0, the tool says 9.2")
        .prints("missing in the tool: sm_107");
}

#[test]
#[ignore = "needs llc"]
fn a_measured_extract_differs_from_the_source_only_in_what_one_side_lacks() {
    let scratch = Scratch::new();
    scratch.run_on("vendor 21.1.0 --vendor-dir pins --llc", &tool("llvm-21/bin/llc")).code(0);
    let source = read(repo("vendor-td/llvmorg-21.1.0/extract.td"));
    let mut changed = changed_lines(&source, &scratch.read("pins/llvmorg-21.1.0/extract.td"));
    let one_sided = ["FeatgenClangPtx", "FeatgenFile", "FeatgenRelease", "FeatgenSeal"];
    changed.retain(|line| {
        line.starts_with("def") && !one_sided.iter().any(|class| line.contains(class))
    });
    assert_eq!(changed, ["def : FeatgenMinimumPtx<\"sm_30\", \"3.2\">;\n"]);
}
