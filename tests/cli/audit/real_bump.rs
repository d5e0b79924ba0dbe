//! Default features on a real LLVM tree, with the real rustc as the judge.

use std::collections::BTreeSet;

use super::*;

const RUST: &str = "rustc-trees/1.96";
/// The last rustc that has LLVM 19.
const RUSTC: &str = "rust-1.86/bin/rustc";

#[test]
#[ignore = "needs rustc's source, rustc and an LLVM tree"]
fn the_change_of_wasm_in_llvm_19_is_found_again() {
    let scratch = Scratch::new();
    scratch.copy(&tool("llvm-project-19"), "old");
    let wasm = "old/llvm/lib/Target/WebAssembly/WebAssembly.td";
    let text = scratch.read(wasm);
    let (before, generic) = text.split_once("<\"generic\"").unwrap();
    let undone =
        generic.replacen("FeatureMultivalue,", "", 1).replacen("FeatureReferenceTypes,", "", 1);
    scratch.write(wasm, format!("{before}<\"generic\"{undone}"));

    let mut diff = scratch.command(PROGRAM);
    diff.args(["diff", "--json", "old"]).arg(tool("llvm-project-19"));
    diff.arg("--rust").arg(tool(RUST)).arg("--rustc").arg(tool(RUSTC));
    let report = Run::of(&mut diff).code(0).json();
    let changed = report["defaults_changed"].as_array().unwrap();
    assert!(changed.iter().any(|change| change["target"] == "wasm32-unknown-unknown"));
    for change in changed {
        assert!(change["target"].as_str().unwrap().starts_with("wasm"), "{change}");
        assert_eq!(change["gained"], json!(["multivalue", "reference-types"]));
        let file = &change["causes"][0]["in_llvm"]["file"];
        assert_eq!(file, "llvm/lib/Target/WebAssembly/WebAssembly.td");
    }
    for key in ["names_removed", "implications_dropped", "implications_added"] {
        assert_eq!(report[key], json!([]));
    }
}

#[test]
#[ignore = "needs rustc's source, rustc and an LLVM tree"]
fn the_defaults_of_every_target_are_those_that_rustc_prints() {
    let scratch = Scratch::new();
    let mut audit = scratch.command(PROGRAM);
    audit.args(["audit", "--defaults", "d.txt", "--bless"]).arg(tool(RUST));
    Run::of(audit.arg("--llvm").arg(tool("llvm-project-19")).arg("--rustc").arg(tool(RUSTC)));

    let mut differences = BTreeSet::new();
    let mut compared = 0;
    for line in scratch.read("d.txt").lines().filter(|line| !line.contains("not compared")) {
        let (target, ours) = line.split_once(':').unwrap();
        let mut rustc = scratch.command(tool(RUSTC));
        rustc.env("RUSTC_BOOTSTRAP", "1").args(["--print", "cfg", "--target", target]);
        let printed = Run::of(&mut rustc).code(0).stdout;
        let theirs = printed.lines().filter_map(|line| line.strip_prefix("target_feature="));
        let theirs: BTreeSet<&str> = theirs.map(|name| name.trim_matches('"')).collect();
        let ours: BTreeSet<&str> = ours.split_whitespace().collect();
        // The tables are of a newer rustc, which has more names.
        let is_named = |name: &&&str| {
            let printed =
                scratch.exec(tool(RUSTC), ["--print", "target-features", "--target", target]);
            let (rustc_features, _) = printed.stdout.split_once("Code-generation").unwrap();
            rustc_features.lines().any(|line| line.split_whitespace().next() == Some(name))
        };
        let named = ours.symmetric_difference(&theirs).filter(is_named);
        differences.extend(named.map(|name| name.to_string()));
        compared += 1;
    }
    assert!(compared > 270, "{compared}");
    // 1.86 sets the first two without asking LLVM, and passes the others otherwise than 1.96.
    assert_eq!(Vec::from_iter(differences), ["backchain", "crt-static", "sse4.2", "v8plus"]);
}
