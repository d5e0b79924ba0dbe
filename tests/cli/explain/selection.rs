//! LLVM's "Cannot select", and its causes.

use super::*;

fn cannot_select(name: &str) -> String {
    format!("LLVM ERROR: Cannot select: intrinsic %llvm.nvvm.{name}\n")
}

fn cause(log: String, flags: &str) -> String {
    let json = explain(log, &format!("{flags} --json")).code(0).json();
    json["messages"].as_array().unwrap().last().unwrap()["cause"].as_str().unwrap().to_owned()
}

#[test]
fn the_log_and_the_flags_settle_the_cause() {
    let [shfl, wait, cluster] =
        ["shfl.sync.bfly.i32", "tcgen05.wait.st", "read.ptx.sreg.clusterid.x"].map(cannot_select);
    let unknown = "'sm_121a' is not a recognized processor for this target (ignoring processor)\n";
    for (log, flags, start) in [
        (cluster.clone(), "--gpu 4090", "GPU 8.9 lacks llvm.nvvm.read"),
        (format!("{cluster}llc -mcpu=sm_80"), "", "sm_80 lacks"),
        (format!("{shfl}llc -mcpu=sm_50 -mattr=+ptx50"), "", "the PTX version is too low"),
        (cannot_select("shfl.bfly.i32") + "-mcpu=sm_75 +ptx70", "", "the PTX version is too high"),
        (format!("{unknown}{shfl}"), "", "this LLVM is too old for sm_121a"),
        (shfl.clone(), "--gpu 12.1 --llvm 19", "LLVM 19 is too old for sm_121"),
        (format!("{wait}-mcpu=sm_103a"), "--llvm 21", "LLVM 21 is too old for llvm.nvvm.tcgen05"),
        (format!("{wait}-mcpu=sm_103a, LLVM version 22.1.2"), "", "by the tables"),
        (cannot_select("newer.one"), "", "what llvm.nvvm.newer.one needs is unknown"),
    ] {
        let cause = cause(log, flags);
        assert!(cause.starts_with(start), "{cause}");
    }
}

#[test]
fn an_intrinsic_that_the_gpu_has_gets_the_causes_that_are_left() {
    for flags in ["", "--gpu 12.1"] {
        let cause = cause(cannot_select("shfl.sync.bfly.i32"), flags);
        assert!(cause.contains("is too old for") && cause.contains("it needs 6.0"), "{cause}");
        assert!(!cause.contains("lacks"), "{cause}");
    }
}

#[test]
fn no_llvm_is_advised_whose_ptx_is_refused_by_ptxas() {
    let run = explain(cannot_select("atomic.add.gen.f.cta.f16"), "--gpu 9.0 --llvm 18").code(0);
    let run = run.prints("but ptxas refuses the result").prints("keep this code out");
    assert!(!run.stdout.contains("use LLVM"), "{}", run.stdout);
}

#[test]
#[ignore = "needs llc"]
fn the_logs_of_the_real_llc_are_explained() {
    let scratch = Scratch::new();
    let shfl = "call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 0, i32 1, i32 31)";
    let old_shfl = "call i32 @llvm.nvvm.shfl.bfly.i32(i32 0, i32 1, i32 31)";
    let wait = "call void @llvm.nvvm.tcgen05.wait.st()";
    for (call, flags, start) in [
        (shfl, "-mcpu=sm_50 -mattr=+ptx50", "the PTX version is too low"),
        (wait, "-mcpu=sm_103a -mattr=+ptx88", "LLVM 21 is too old for llvm.nvvm.tcgen05"),
        (old_shfl, "-mcpu=sm_75 -mattr=+ptx70", "the PTX version is too high"),
        (wait, "-mcpu=sm_90a", "sm_90a lacks"),
        (wait, "-mcpu=sm_110a", "LLVM 21 is too old for sm_110a"),
    ] {
        scratch.write("k.ll", format!("define void @k() {{\n{call}\nret void\n}}"));
        let flags = format!("-mtriple=nvptx64 --disable-symbolication k.ll {flags}");
        let log = scratch.exec(tool("llvm-21/bin/llc"), flags.split(' ')).stderr;
        let cause = cause(log, "--llvm 21");
        assert!(cause.starts_with(start), "{cause}");
    }
}
