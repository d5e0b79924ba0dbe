//! `.ci/upstream`, on real trees.

use crate::support::*;

/// Debian's LLVM 19 with only the targets that are quick to read, and rustc 1.96 without the others.
fn checkouts() -> Scratch {
    let scratch = Scratch::new();
    for folder in ["cmake", "clang", "llvm/include", NVPTX, "llvm/lib/Target/BPF"] {
        scratch.copy(&tool("llvm-project-19").join(folder), &format!("llvm/{folder}"));
    }
    for name in ["rustc_target", "rustc_codegen_llvm"] {
        let folder = format!("compiler/{name}/src");
        scratch.copy(&tool(&format!("rustc-trees/1.96/{folder}")), &format!("rust/{folder}"));
    }
    scratch
}

fn upstream(scratch: &Scratch, checkouts: [&std::path::Path; 2]) -> Run {
    let mut script = scratch.command("bash");
    Run::of(script.arg(repo(".ci/upstream")).args(checkouts).env("NVPTX_FEATGEN", PROGRAM))
}

#[test]
#[ignore = "needs the sources of LLVM 23 and rustc 1.99"]
fn slow_it_passes_on_the_newest_releases() {
    let trees = [tool("real/llvm-23"), tool("real/rustc-1.99")];
    upstream(&Scratch::new(), [&trees[0], &trees[1]])
        .code(0)
        .prints("AArch64.td\n")
        .prints("ok: audit")
        .prints("ok: patch");
}

#[test]
#[ignore = "needs rustc's source and an LLVM tree"]
fn each_step_fails_on_what_it_cannot_read() {
    let scratch = checkouts();
    let run = || upstream(&scratch, ["llvm", "rust"].map(std::path::Path::new)).code(1);
    // The targets that were left out are findings of `audit` that nothing was checked.
    run().prints("FAILED: audit").prints("ok: patch").prints("1 of the steps failed");

    scratch.edit("llvm/llvm/lib/Target/BPF/BPF.td", "\"alu32\"", "!novel(1)");
    scratch.edit("llvm/clang/lib/Driver/ToolChains/Cuda.cpp", "(125, 85)", "(125, NEWEST)");
    run().prints("FAILED: dump").prints("FAILED: diff").prints("FAILED: patch");
}
