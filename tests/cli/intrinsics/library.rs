//! Runs `measure` with the real libLLVM behind `fixtures/libllvm/strict.c`. That wrapper checks
//! the preconditions of LLVM's C API, hides most intrinsics, and can simulate a failure.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::process::Command;

use super::*;

const OF_19: &str = "vendor-td/intrinsics/llvmorg-19.1.7.txt";

/// Builds the wrapper in `scratch`, and returns the `measure` command that uses it.
fn measure(scratch: &Scratch) -> Command {
    let mut gcc = scratch.command("gcc");
    gcc.args(["-shared", "-fPIC", "-DSTRIDE=40", "-o", "strict.so", "-Wl,--no-as-needed"]);
    gcc.arg(fixture("libllvm/strict.c")).arg(tool("llvm-19/lib/libLLVM-19.so"));
    Run::of(gcc.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(tool("llvm-19/lib"))).code(0);

    let mut measure = scratch.command(PROGRAM);
    measure.args(["measure", "--offline", "--libllvm", "./strict.so"]);
    measure.arg("--ptxas").arg(tool("ptxas-13.5/ptxas"));
    measure.arg("--llc").arg(tool("llvm-19/bin/llc"));
    measure
}

/// Maps the line of each intrinsic in a stored file to the heading that it stands under.
fn answers(file: &str) -> BTreeMap<&str, &str> {
    let mut answers = BTreeMap::new();
    for group in file.trim_end_matches("end\n").split("\n[").skip(1) {
        let (heading, lines) = group.split_once('\n').unwrap();
        answers.extend(lines.lines().filter(|line| !line.is_empty()).map(|line| (line, heading)));
    }
    answers
}

#[test]
#[ignore = "needs gcc, libLLVM and ptxas"]
fn measuring_keeps_to_the_rules_of_the_c_api_and_gives_the_committed_answers() {
    let scratch = Scratch::new();
    // A crash that does not happen again must not change any answer.
    Run::of(measure(&scratch).env("FAILURE", "crashes-once")).code(0);
    assert!(scratch.path("crashed").exists());
    let committed = read(repo(OF_19));
    let committed = answers(&committed);
    let measured = scratch.read(OF_19);
    let mut measured = answers(&measured);
    // A real intrinsic that the wrapper hides is found again if it is also in our list of old names.
    measured.retain(|line, _| !line.contains("(old)"));
    assert!(measured.len() > 40, "{measured:#?}");
    for (line, heading) in measured {
        assert_eq!(committed.get(line), Some(&heading), "{line}");
    }
}

#[test]
#[ignore = "needs gcc, libLLVM and ptxas"]
fn an_llvm_that_is_killed_runs_out_of_memory_or_hangs_stores_nothing() {
    let scratch = Scratch::new();
    let mut measure = measure(&scratch);
    Run::of(measure.env("FAILURE", "killed")).code(2).says("strict.so was killed");
    Run::of(measure.env("FAILURE", "memory")).code(2).says("strict.so ran out of memory");
    measure.args(["--timeout", "5"]);
    Run::of(measure.env("FAILURE", "hangs")).code(2).says("strict.so hangs on");
    assert!(!scratch.path(OF_19).exists());
}
