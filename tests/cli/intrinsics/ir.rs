//! Tests `needs` on files of LLVM IR.

use super::*;

fn needs(body: &str, flags: &str) -> Run {
    let scratch = Scratch::new();
    let head = "target triple = \"nvptx64-nvidia-cuda\"\ndeclare void @llvm.nvvm.tcgen05.wait.st()";
    scratch.write("k.ll", format!("{head}\ndefine void @k(ptr %p) {{\n{body}\nret void\n}}\n"));
    scratch.run(&format!("needs k.ll {flags}"))
}

fn oldest_arch(body: &str) -> Value {
    needs(body, "--json").code(0).json()["targets"][0]["arch"].clone()
}

#[test]
fn the_answer_is_that_of_query_for_what_the_file_calls() {
    let body = "%a = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 0, i32 1, i32 31)
        %b = tail call i32 @\"llvm.nvvm.read.ptx.sreg.clusterid.x\"()
        call void asm sideeffect \"{\\0A.reg .pred p;\\0AL${:uid}: @!p wgmma.fence.sync.aligned; }\", \"\"()";
    let names = "shfl.sync.bfly.i32,llvm.nvvm.read.ptx.sreg.clusterid.x,wgmma.fence.sync.aligned";
    let answer = needs(body, "--json").code(0).json();
    assert_eq!(answer, query(names, "--json").json());
    assert_eq!(answer["targets"][0]["arch"], "sm_90a");
    needs("call void @llvm.nvvm.tcgen05.wait.st()", "--llvm 19").code(1).prints("LLVM 19 has no");
}

#[test]
fn comments_strings_and_declarations_do_not_count() {
    let call = "call void @llvm.nvvm.tcgen05.wait.st()";
    let anywhere = oldest_arch("");
    assert_eq!(oldest_arch(call), "sm_100a");
    assert_eq!(oldest_arch(&format!("; a comment\r{call}")), "sm_100a");
    for body in [
        format!("; {call}"),
        format!("/* \n{call} */"),
        format!("call void @f(metadata !\"{call}\")"),
        "call void asm \"// wgmma.fence.sync.aligned;\", \"\"()".to_owned(),
    ] {
        assert_eq!(oldest_arch(&body), anywhere, "{body}");
    }
    assert_eq!(oldest_arch(&format!("call void @f(metadata !\";\") {call}")), "sm_100a");
}

#[test]
fn what_was_not_judged_is_named() {
    let body = "%a = atomicrmw add ptr %p, i32 1 monotonic
        %b = call float @llvm.sqrt.f32(float 1.0)
        %c = call float @__nv_sinf(float 1.0)
        call void @llvm.lifetime.start.p0(ptr %p)
        %d = call i32 asm \"mov.u32 $0, %clusterid.x;\", \"=r\"()";
    let run = needs(body, "").code(0).says("atomics: atomicrmw").says("have: mov.u32");
    run.says("intrinsics: llvm.sqrt.f32, __nv_sinf\n");
    needs("%fence = load i32, ptr %p", "").code(0).no_warning();
}

#[test]
fn a_file_that_cannot_be_judged_is_refused() {
    needs("call void @llvm.nvvm.nothing()", "").code(2).says("k.ll:4:");
    let scratch = Scratch::new();
    for (name, content, words) in [
        ("a.ll", &b""[..], "defines no function"),
        ("b.ll", b"target triple = \"x86_64\"\ndefine void @f() { ret void }", "not NVPTX"),
        ("c.o", b"BC\xc0\xde", "llvm-dis"),
        ("d.ptx", b".version 8.0", "--ptxas"),
    ] {
        scratch.write(name, content);
        scratch.run(&format!("needs {name}")).code(2).says(words);
    }
}
