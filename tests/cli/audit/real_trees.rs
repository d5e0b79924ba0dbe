//! rustc 1.96 against LLVM 19.1.7, both from Debian, with that LLVM's own tools as the judge.

use std::collections::BTreeSet;

use super::*;

fn audit() -> Value {
    let scratch = Scratch::new();
    let mut command = scratch.command(PROGRAM);
    command.args(["audit", "--json"]).arg(tool("rustc-trees/1.96"));
    command.arg("--llvm").arg(tool("llvm-project-19"));
    Run::of(&mut command).code(1).json()
}

/// `None` if this llc was built without the target.
fn features_of_llc(target: &str) -> Option<BTreeSet<String>> {
    let march = match target {
        "PowerPC" => "ppc64".to_owned(),
        "RISCV" => "riscv64".to_owned(),
        "LoongArch" => "loongarch64".to_owned(),
        "WebAssembly" => "wasm32".to_owned(),
        _ => target.to_lowercase(),
    };
    let arguments = [&format!("-march={march}"), "-mattr=help", "/dev/null", "-o", "/dev/null"];
    let help = Scratch::new().exec(tool("llvm-19/bin/llc"), arguments).stderr;
    let (_, listed) = help.split_once("Available features")?;
    let rows = listed.lines().filter_map(|line| line.split_once(" - "));
    Some(rows.map(|(name, _)| name.trim().to_owned()).collect())
}

/// Against an LLVM that has no features, every name that rustc passes is a missing one.
fn names_that_rustc_passes(tables: &[Value]) -> Value {
    let scratch = checkouts();
    scratch.edit(VERSION, "30", "19");
    std::fs::remove_dir_all(scratch.path("llvm/llvm/lib")).unwrap();
    for table in tables {
        let target = table["target"].as_str().unwrap();
        scratch.write(format!("llvm/llvm/lib/Target/{target}/{target}.td"), TARGET_TD);
    }
    scratch.run_on("audit --json --llvm llvm", &tool("rustc-trees/1.96")).code(1).json()
}

fn missing_names(report: &Value, table: &Value) -> BTreeSet<String> {
    let mut missing = findings(report, "missing");
    missing.retain(|finding| finding["table"] == table["table"]);
    missing.iter().map(|finding| finding["llvm_name"].as_str().unwrap().to_owned()).collect()
}

#[test]
#[ignore = "needs rustc's source, an LLVM tree and llc"]
fn the_missing_names_are_exactly_those_that_llc_does_not_list() {
    let report = audit();
    let tables = report["tables"].as_array().unwrap();
    assert_eq!(tables.len(), 16);
    assert!(findings(&report, "not-understood").is_empty());

    let all = names_that_rustc_passes(tables);
    let mut not_in_llc = Vec::new();
    for table in tables {
        let target = table["target"].as_str().unwrap();
        let Some(listed) = features_of_llc(target) else {
            not_in_llc.push(target);
            continue;
        };
        let passed = missing_names(&all, table);
        assert!(!passed.is_empty(), "{target}");
        assert_eq!(missing_names(&report, table), &passed - &listed, "{target}");
    }
    assert_eq!(not_in_llc, ["CSKY", "M68k"]);
    assert_eq!(findings(&report, "missing").len(), 32);
}

#[test]
#[ignore = "needs rustc's source, an LLVM tree and llvm-mc"]
fn llvm_mc_confirms_the_implications() {
    let implied = findings(&audit(), "implied");
    let cases = [
        ("vfp2", "fpregs", "thumbv7m", "vldr s0, [r0]"),
        ("sve", "fp16", "aarch64", "fadd h0, h1, h2"),
        ("v8.5a", "frintts", "aarch64", "frint32z s0, s1"),
    ];
    let scratch = Scratch::new();
    for (feature, other, triple, instruction_of_other) in cases {
        assert!(implied.iter().any(|found| found["feature"] == feature && found["other"] == other));
        scratch.write("a.s", instruction_of_other);
        let assemble = |features: &str| {
            let arguments = ["a.s", "-triple", triple, &format!("-mattr={features}")];
            scratch.exec(tool("llvm-19/bin/llvm-mc"), arguments)
        };
        assemble("").code(1).says("instruction requires");
        assemble(&format!("+{feature}")).code(0);
    }
}
