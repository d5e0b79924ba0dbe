//! Tests `query --needs` for `llvm.nvvm` intrinsics. The expected values came from llc and ptxas,
//! and the module `real` checks a sample against those tools again.

mod library;
mod real;
mod stored;

use serde_json::{Value, json};

use crate::support::*;

fn query(name: &str, flags: &str) -> Run {
    Scratch::new().run(&format!("query --needs llvm.nvvm.{name} {flags}"))
}

fn target(name: &str, flags: &str) -> Value {
    query(name, &format!("{flags} --json")).code(0).json()["targets"][0].clone()
}

#[track_caller]
fn no(name: &str, flags: &str, kind: &str, words: &str) {
    let json = query(name, &format!("{flags} --json")).code(1).json();
    let problem = &json["problems"][0];
    assert_eq!(problem["kind"], kind, "{problem}");
    assert!(problem["message"].as_str().unwrap().contains(words), "{problem}");
}

#[test]
fn the_answer_is_that_of_the_llvm_that_is_named() {
    let words = "LLVM 21 cannot select llvm.nvvm.tcgen05.wait.st on sm_103a";
    no("tcgen05.wait.st", "--arch sm_103a --llvm 21", "llvm-lacks", words);
    no("tcgen05.wait.st", "--arch sm_100a --llvm 19", "llvm-lacks", "LLVM 19 has no");
    for flags in ["--arch sm_103a --llvm 22", "--arch sm_103a"] {
        let found = target("tcgen05.wait.st", flags);
        assert_eq!((&found["min_ptx"], &found["min_llvm"]), (&json!("8.8"), &json!(22)));
    }
    no("tcgen05.wait.st", "--arch sm_103a --llvm 30", "not-measured", "LLVM 30");
}

#[test]
fn a_no_names_the_tool_that_refuses() {
    let ptxas = "but ptxas refuses the result";
    no("ff2bf16x2.rn", "--arch sm_75", "no-instruction", ptxas);
    no("cp.async.bulk.tensor.reduce.add.tile.1d", "--arch sm_80", "no-instruction", ptxas);
    no("mma.m16n8k32.row.col.f16.e4m3.e4m3.f16", "--arch sm_89 --ptx 8.4", "ptx-too-old", ptxas);
    no("vote.all", "--arch sm_75 --ptx 7.0", "ptx-too-new", ptxas);
    no("lg2.approx.d", "", "no-instruction", ptxas);
    let llvm = "LLVM 23 cannot select";
    no("read.ptx.sreg.clusterid.x", "--arch sm_89", "no-instruction", llvm);
    no("prefetch.global.L2", "--arch sm_80", "no-instruction", llvm);
    no("shfl.sync.bfly.i32", "--arch sm_50 --ptx 5.0", "ptx-too-old", llvm);
    // For this intrinsic, LLVM reports a non-fatal error where others get "Cannot select".
    no("tensormap.replace.elemtype", "--arch sm_80", "no-instruction", llvm);
    query("fma.rn.ftz.bf16", "--arch sm_90").code(1);
}

#[test]
fn the_oldest_version_is_one_that_both_tools_take() {
    assert_eq!(target("shfl.sync.bfly.i32", "--arch sm_50")["min_ptx"], "6.0");
    assert_eq!(target("mma.m16n8k32.row.col.f16.e4m3.e4m3.f16", "--arch sm_89")["min_ptx"], "8.7");
    assert_eq!(target("vote.all", "--arch sm_75")["max_ptx"], "6.3");
    assert_eq!(target("ff2bf16x2.rn,movmatrix", "--arch sm_80")["min_ptx"], "7.8");
    query("tcgen05.wait.st", "--gpu 10.0").code(0).prints("-mcpu=sm_100f");
}

#[test]
fn a_name_is_taken_as_ir_and_logs_spell_it() {
    let scratch = Scratch::new();
    for name in ["@llvm.nvvm.barrier0", "%llvm.nvvm.barrier0", "llvm.nvvm.fabs.f64"] {
        scratch.run(&format!("query --arch sm_80 --needs {name}")).code(0).no_warning();
    }
    let load = "wmma.m16n16k16.load.a.row.f16";
    query(&format!("{load}.p0"), "--arch sm_70").code(0).no_warning();
    query(&format!("{load}.p3"), "--arch sm_70").code(1).prints("other pointers");
    query("fabs.f16", "--arch sm_50").code(1);
    no("fabs.v4f32", "--arch sm_90", "not-measured", "those types were not tried");
    query("shfl.sync.bfly.i64", "").code(2).says("the nearest: llvm.nvvm.shfl.sync.bfly.i32");
    query("barrier0.p0", "").code(2);
    scratch.run("emit has --needs llvm.nvvm.fma.rn.ftz.bf16 --out t.py").code(2);
}
