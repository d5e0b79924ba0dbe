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
        (cannot_select("read.ptx.sreg.tid.x"), "", "every arch has llvm.nvvm.read.ptx.sreg.tid.x"),
        (format!("{shfl}Running pass 'X86 DAG->DAG'"), "", "only the NVPTX target has"),
        (format!("{shfl}llc -mcpu sm_60"), "--llvm 21", "the log does not tell for sure: the PTX"),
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
fn a_node_that_the_tables_cannot_settle_points_to_needs() {
    let node = |text: &str| format!("LLVM ERROR: Cannot select: 0x55e6e70db190: {text}\n");
    let other = node("f128 = fsqrt 0x55e6e70ab718");
    explain(&other, "--llvm 21").code(0).prints("`fsqrt`").prints("needs FILE.ll --llvm 21");
    explain(node("ch = AtomicFence t0"), "--llvm 21").prints("needs FILE.ll");
    explain(
        node("i32,ch = AtomicLoadAdd<(load store monotonic (s32) on %ir.c, addrspace 4)> t0"),
        "",
    )
    .prints("constant memory");
    let allowed = cannot_select("tcgen05.wait.st") + "-mcpu=sm_103a, LLVM version 22.1.2";
    explain(allowed, "")
        .prints("fix:   save the IR, and run `nvptx-featgen needs FILE.ll --llvm 22`");

    explain(node("v4i32 = X86ISD::VSHLI t0"), "").code(1);
    explain(other + "2. Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'", "").code(1);
}

/// Checks that LLVM 19 fails on a fence and on ordered accesses as `explain` says, and that the llc
/// of the major version `newer` compiles them for the arch that it advises.
fn orderings_are_mended_by(newer: u16) {
    let scratch = Scratch::new();
    let llc = |major: u16, arch: &str| {
        let flags = format!("-mtriple=nvptx64 --disable-symbolication k.ll -mcpu={arch}");
        scratch.exec(tool(&format!("llvm-{major}/bin/llc")), flags.split(' '))
    };
    let with_arch = "fix:   use LLVM 20 or newer, and compile for sm_70 or newer\n";
    for (body, fix, arch) in [
        ("fence seq_cst", "fix:   use LLVM 20 or newer\n", "sm_30"),
        ("%x = load atomic i32, ptr %p acquire, align 4", with_arch, "sm_70"),
        ("store atomic i32 0, ptr %p release, align 4", with_arch, "sm_70"),
    ] {
        scratch.write("k.ll", format!("define void @k(ptr %p) {{\n{body}\nret void\n}}"));
        explain(llc(19, "sm_90").stderr, "").code(0).prints(fix);
        llc(newer, arch).code(0);
        assert_eq!(llc(newer, "sm_62").status == Some(0), arch == "sm_30");
    }
    let instead =
        "%x = load atomic i32, ptr %p monotonic, align 4\ncall void @llvm.nvvm.membar.sys()";
    scratch.write("k.ll", format!("define void @k(ptr %p) {{\n{instead}\nret void\n}}"));
    llc(19, "sm_30").code(0);
}

#[test]
#[ignore = "needs llc"]
fn fences_and_ordered_accesses_are_mended_as_advised() {
    orderings_are_mended_by(21);
}

#[test]
#[ignore = "needs the llc of LLVM 20"]
fn slow_llvm_20_is_the_first_with_fences_and_ordered_accesses() {
    orderings_are_mended_by(20);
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
