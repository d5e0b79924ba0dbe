//! `diff --target` and `dump`, which find a target's files in a checkout.

use super::*;

#[test]
fn each_change_shows_once() {
    let scratch = checkouts();
    scratch.copy(&fixture("audit"), "next");
    scratch.run("diff llvm next/llvm --target x86").code(0).prints("No changes");

    let next = format!("next/{X86}");
    scratch.edit(&format!("next/{VERSION}"), "30", "31");
    scratch.edit(&next, "<\"wide\"", "<\"wider\"");
    scratch.edit(&next, "\"Vectors\", [FeatureBase]", "\"Vectors\", [FeatureLeft]");
    scratch.edit(&next, "<\"small\"", "<\"tiny\"");
    scratch.edit(&next, "FeatureVec3, FeatureDice", "FeatureVec3");
    let expected = json!({
        "target": "X86",
        "features_added": ["wider"],
        "features_removed": ["wide"],
        "implications_changed": [{"name": "vec1", "gained": ["left"], "lost": ["base"]}],
        "processors_added": ["tiny"],
        "processors_removed": ["small"],
        "processors_changed": [
            {"name": "large", "gained": [], "lost": ["rnd"]},
            {"name": "widest", "gained": ["wider"], "lost": ["wide"]},
        ],
    });
    assert_eq!(scratch.run("diff llvm next/llvm --target X86 --json").code(0).json(), expected);
    scratch
        .run("diff llvm next/llvm --target X86")
        .code(0)
        .prints("## X86 changes from llvmorg-30.1.0 to llvmorg-31.1.0")
        .prints("| `vec1` | `left` | `base` |");
}

#[test]
fn a_tag_or_an_unknown_target_is_refused() {
    let scratch = checkouts();
    scratch.run("diff llvm llvm --target PowerPC").code(0);
    scratch.run("diff llvm llvm --target Z80").code(2).says("its targets are PowerPC, X86");
    scratch.run("diff 21 llvm --target X86").code(2).says("two checkouts");
}

#[test]
fn dump_finds_the_includes_of_its_checkout() {
    let run = checkouts().run(&format!("dump {X86}")).code(0);
    assert_eq!(run.stderr, "");
    assert_eq!(run.json()["processors"][0]["features"], json!(["rnd", "vec3"]));
}

#[test]
fn all_targets_are_compared_and_rustcs_names_are_taken() {
    let scratch = checkouts();
    scratch.copy(&fixture("audit"), "next");
    scratch.edit(&format!("next/{X86}"), "<\"wide\"", "<\"wider\"");
    scratch.write("next/llvm/llvm/lib/Target/Vax/Vax.td", TARGET_TD);
    scratch.run("diff llvm next/llvm --target x86_64").code(0).prints("`wider`");
    scratch
        .run("diff llvm next/llvm --target all")
        .code(0)
        .prints("Targets added\n\n`Vax`")
        .prints("no changes\n\n`PowerPC`")
        .prints("## X86 changes");
}
