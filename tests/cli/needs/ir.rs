//! Tests `needs` on files of LLVM IR, and how it finds its tools.

use super::*;

/// Runs the program with `arguments`, and with only the folder `bin` of `scratch` in `PATH`.
fn with_path(scratch: &Scratch, arguments: &str) -> Run {
    let mut command = scratch.command(PROGRAM);
    command.env("PATH", scratch.path("bin")).env("CUDA_HOME", scratch.path("cuda"));
    Run::of(command.args(arguments.split(' ')))
}

#[test]
fn tools_are_found_in_path_and_cuda_home_and_a_missing_one_is_named() {
    let scratch = Scratch::new();
    scratch.write("k.ll", module("redux.sync;"));
    scratch.write("k.ptx", kernel(".version 7.0\n.target sm_80", "redux.sync;"));
    scratch.exec("mkdir", ["-p", "bin", "cuda/bin"]).code(0);
    with_path(&scratch, "needs k.ll").code(2).says("no llc or clang").says("apt install llvm");
    let run = with_path(&scratch, "needs k.ptx").code(2).says("no ptxas").says("pip install");
    assert!(!run.stderr.contains("--llvm"), "{run:?}");

    fake_ptxas(&scratch);
    scratch.exec("mv", ["ptxas", "cuda/bin"]).code(0);
    with_path(&scratch, "needs k.ptx").code(0).prints("k.ptx builds for sm_80 or newer.");
    fake_llc(&scratch, "bin/llc-19", "19.1.7");
    fake_llc(&scratch, "bin/llc-21", "21.1.0");
    scratch.script("bin/clang", "echo clang version 22.1.0");
    with_path(&scratch, "needs k.ll").code(0).prints("Built with LLVM 21");
    with_path(&scratch, "needs k.ll --llvm 19").code(0).prints("Built with LLVM 19");
    with_path(&scratch, "needs k.ll --llvm 22").code(2).says("clang lists no CPUs");
    with_path(&scratch, "needs k.ll --llvm 19 --llc llc-21").code(2).says("is of LLVM 21");
}

#[test]
fn a_limit_of_the_tools_is_not_shown_as_a_limit_of_the_file() {
    let scratch = Scratch::new();
    fake_ptxas(&scratch);
    fake_llc(&scratch, "llc", "21.1.0");
    let needs =
        |flags: &str| scratch.run(&format!("needs k.ll --llc ./llc --ptxas ./ptxas {flags}"));
    scratch.write("k.ll", module("redux.sync;"));
    needs("").code(0).prints("PTX 7.0 or newer").prints("Not sm_75:\n  `redux.sync;`: redux");
    let answer = needs("--json").code(0).json();
    assert_eq!(ranges(&answer), ["sm_80 7.0 ?", "sm_90 7.8 ?"]);
    assert_eq!(answer["targets"][0]["llvm_ptx"], "7.0");
    assert_eq!(answer["targets"][0]["min_llvm"], Value::Null);

    scratch.write("k.ll", module(""));
    needs("")
        .code(0)
        .prints("every arch that was tried")
        .prints("Not tried, because LLVM 21 lacks them: sm_20 to sm_62")
        .prints(
            "Not tried, because the ptxas of CUDA 11.8 lacks them: sm_88, sm_90a, sm_100 or newer.",
        );
}

#[test]
fn a_module_for_another_target_is_refused() {
    let scratch = Scratch::new();
    fake_llc(&scratch, "llc", "21.1.0");
    scratch.write("k.ll", "target triple = \"x86_64\"\ndefine void @f() { ret void }");
    scratch.run("needs k.ll --llc ./llc").code(2).says("is for \"x86_64\", not NVPTX");
}

const LLC: [&str; 2] = ["--llc", "llvm-22/bin/llc"];
const CLANG: [&str; 2] = ["--clang", "clang-23/bin/clang"];

/// Runs `needs` on `file` with the real `compiler`, and with a ptxas that has few archs to try.
fn really_needs(scratch: &Scratch, file: &str, [flag, compiler]: [&str; 2]) -> Run {
    let mut needs = scratch.command(PROGRAM);
    needs.args(["needs", file, flag]).arg(tool(compiler));
    Run::of(needs.arg("--ptxas").arg(tool("ptxas-11.8/ptxas")))
}

#[test]
#[ignore = "needs llc, clang and ptxas"]
fn what_only_a_compiler_knows_sets_the_floor() {
    let scratch = Scratch::new();
    let alloca = "define ptr @k(i32 %n) {
        %a = alloca i32, i32 %n
        store volatile i32 1, ptr %a
        ret ptr %a }";
    let guarded = r#"@name = private constant [12 x i8] c"__CUDA_ARCH\00"
        declare i32 @__nvvm_reflect(ptr)
        define void @k() {
          %arch = call i32 @__nvvm_reflect(ptr @name)
          %is_new = icmp uge i32 %arch, 800
          br i1 %is_new, label %new, label %end
        new:
          call void @llvm.nvvm.cp.async.wait.all()
          br label %end
        end:
          ret void }"#;
    let fence = r#"define void @k() { fence syncscope("cluster") seq_cst ret void }"#;
    let cases = [
        (alloca, LLC, "for sm_52 or newer.\nOn sm_52 it needs PTX 7.3 or newer"),
        (guarded, CLANG, "for every arch that was tried"),
        (fence, LLC, "for sm_90.\nOn sm_90 it needs PTX 7.8 or newer"),
    ];
    for (ir, compiler, verdict) in cases {
        scratch.write("k.ll", ir);
        really_needs(&scratch, "k.ll", compiler).code(0).prints(verdict);
    }
}

#[test]
#[ignore = "needs llc, llvm-as and ptxas"]
fn bitcode_is_compiled_if_it_is_for_nvptx() {
    let scratch = Scratch::new();
    let assemble = |triple: &str| {
        scratch.write(
            "k.ll",
            format!("target triple = \"{triple}\"\n{}", module("cp.async.wait_all;")),
        );
        scratch.exec(tool("llvm-22/bin/llvm-as"), ["k.ll", "-o", "k.o"]).code(0);
    };
    assemble("nvptx64-nvidia-cuda");
    really_needs(&scratch, "k.o", LLC).code(0).prints("k.o builds for sm_80 or newer.");
    assemble("x86_64-unknown-linux-gnu");
    really_needs(&scratch, "k.o", LLC).code(2).says("\"x86_64-unknown-linux-gnu\", not NVPTX");
}

#[test]
#[ignore = "needs llc and ptxas"]
fn an_undefined_function_is_named_and_hides_no_limit_of_size() {
    let scratch = Scratch::new();
    let ir = "@s = internal addrspace(3) global [COUNT x float] undef
        declare float @__nv_sinf(float)
        define ptx_kernel void @k(float %x, i32 %i) {
          %y = call float @__nv_sinf(float %x)
          %p = getelementptr float, ptr addrspace(3) @s, i32 %i
          store volatile float %y, ptr addrspace(3) %p
          ret void }";
    scratch.write("k.ll", ir.replace("COUNT", "100"));
    really_needs(&scratch, "k.ll", LLC)
        .code(0)
        .prints("were not seen, and may need more: __nv_sinf");
    scratch.write("k.ll", ir.replace("COUNT", "200000"));
    really_needs(&scratch, "k.ll", LLC).code(2).says("uses too much shared data");
}

#[test]
#[ignore = "needs llc, clang and ptxas"]
fn ir_that_llvm_cannot_read_or_whose_intrinsic_it_lacks_is_an_error() {
    let scratch = Scratch::new();
    let of_libnvvm = "declare void @llvm.nvvm.other()
        define void @k() { call void @llvm.nvvm.other() ret void }";
    let cases = [
        ("define void @k() { foo }", "k.ll:1:20: expected instruction opcode"),
        ("define i32 @k() { %a = add i32 %a, 1 ret i32 %a }", "Only PHI nodes may reference"),
        (of_libnvvm, "calls llvm.nvvm.other, which is no intrinsic of LLVM"),
        ("", "defines no function"),
    ];
    for (ir, cause) in cases {
        scratch.write("k.ll", ir);
        for compiler in [LLC, CLANG] {
            really_needs(&scratch, "k.ll", compiler).code(2).says(cause);
        }
    }
}
