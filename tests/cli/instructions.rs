//! Tests the table of instructions as it appears in `query --needs`, the generated crate, the JSON
//! and CMake.

use serde_json::{Value, json};

use crate::cmake::cmake;
use crate::patch;
use crate::support::*;

const ENTRIES: &str = "vendor-td/instructions.toml";

fn query(flags: &str) -> Run {
    Scratch::new().run(&format!("query {flags}"))
}

fn first_target(flags: &str) -> Value {
    query(&format!("{flags} --json")).code(0).json()["targets"][0].clone()
}

#[test]
fn an_instruction_narrows_the_ptx_versions() {
    assert_eq!(first_target("--arch sm_60 --needs shfl.sync")["min_ptx"], "6.0");
    assert_eq!(first_target("--arch sm_89 --needs cvt.e4m3x2")["min_ptx"], "8.1");
    assert_eq!(first_target("--arch sm_89 --needs cvt.e4m3x2")["min_cuda"], "12.1");
    assert_eq!(first_target("--arch sm_90 --needs cvt.e4m3x2")["min_ptx"], "7.8");
    assert_eq!(first_target("--arch sm_75 --needs ldmatrix,movmatrix")["min_ptx"], "7.8");
    assert_eq!(first_target("--arch sm_75 --needs ldmatrix.cta")["min_ptx"], "7.8");
    assert_eq!(first_target("--arch sm_90 --needs barrier.cluster.relaxed")["min_ptx"], "8.0");
    assert_eq!(first_target("--arch sm_90 --needs mbarrier.relaxed")["min_ptx"], "8.6");
    assert_eq!(first_target("--arch sm_70 --needs shfl")["max_ptx"], "6.3");
    assert_eq!(first_target("--arch sm_101a --needs tcgen05")["max_ptx"], "8.8");
}

#[test]
fn the_flags_for_llvm_meet_its_intrinsics_too() {
    let target = first_target("--arch sm_70 --needs nanosleep");
    assert_eq!(target["min_ptx"], "6.2");
    assert_eq!(target["llvm_ptx"], "6.3");
    query("--arch sm_70 --needs nanosleep")
        .code(0)
        .prints("-mcpu=sm_70 -mattr=+ptx63")
        .prints("--cuda-feature=+ptx63");
    for limit in ["--ptx 6.2", "--cuda 9.2"] {
        let run = query(&format!("--arch sm_70 --needs nanosleep {limit}")).code(0);
        assert!(!run.prints("nanosleep needs PTX 6.3").stdout.contains("-mattr"));
    }
    query("--arch sm_80 --needs tanh.approx --llvm 19").code(0).says("measured with LLVM 23");
    query("--arch sm_80 --needs ldmatrix --llvm 19").code(0).no_warning();
    query("--arch sm_80 --needs ldmatrix --llvm 23").code(0).no_warning();
    assert!(!query("--arch sm_70 --needs shfl").code(0).stdout.contains("-Ctarget-cpu"));
}

#[test]
fn an_instruction_that_only_ptxas_has_on_an_arch_gets_no_flags_for_llvm() {
    let run = query("--arch sm_75 --needs mma.b1.xor").code(0);
    let run = run.prints("cannot compile its intrinsic").prints("arch=compute_75,code=sm_75");
    assert!(!run.stdout.contains("-mcpu"));
    query("--arch sm_80 --needs mma.b1.xor").code(0).prints("-mcpu=sm_80");
}

#[test]
fn min_llvm_is_not_passed_off_as_the_first_release_with_the_intrinsic() {
    // llc 21 has sm_90 and PTX 8.6, but not this intrinsic.
    let note = "needs LLVM 22 on sm_90";
    query("--arch sm_90 --needs mbarrier.relaxed").code(0).prints(note);
    query("--needs mbarrier.relaxed").code(0).prints(note);
    query("--arch sm_90 --needs mbarrier.relaxed --llvm 21").code(0).says("needs LLVM 22");
    query("--arch sm_90 --needs mbarrier.relaxed --llvm 22").code(0).no_warning();
    for flags in ["", "--needs lop3", "--needs shfl.sync", "--needs mbarrier.relaxed --llvm 23"] {
        assert!(!query(&format!("--arch sm_90 {flags}")).code(0).stdout.contains("inline PTX"));
    }
    // `tanh.approx` uses the general `llvm.tanh`, which was not measured in each LLVM as the NVVM
    // intrinsics were.
    query("--arch sm_90 --needs tanh.approx").code(0).prints("measured only with LLVM 23");
}

#[test]
fn a_measurement_from_before_the_last_bump_gets_a_warning() {
    let scratch = Scratch::project();
    let measured = "vendor-td/instructions.measured.toml";
    scratch.write(measured, read(repo(measured)).replace("llvmorg-23.1.3", "llvmorg-22.1.2"));
    let run = |flags: &str| scratch.run(&format!("query --arch sm_80 --needs {flags}")).code(0);
    run("ldmatrix").says("measured with LLVM 22; LLVM 23 may");
    run("ldmatrix --llvm 23").says("measured with LLVM 22; LLVM 23 may");
    run("ldmatrix --llvm 22").no_warning();
    // `lop3` has no intrinsic, so the LLVM that was measured does not matter.
    run("lop3").no_warning();
}

#[test]
fn a_no_names_its_cause() {
    let cases = [
        ("--arch sm_120 --needs wgmma", "wgmma exists only on sm_90a"),
        ("--gpu 12.0 --needs wgmma", "wgmma exists only on sm_90a"),
        ("--arch sm_75 --needs cp.async", "cp.async exists only on sm_80 or newer"),
        ("--gpu 7.5 --needs cp.async", "cp.async exists only on sm_80 or newer"),
        ("--arch sm_80 --needs shfl", "shfl exists only on sm_30 to sm_75"),
        ("--arch sm_75 --ptx 6.3 --needs ldmatrix", "ldmatrix needs PTX 6.5 or newer on sm_75"),
        ("--arch sm_70 --ptx 7.0 --needs shfl", "shfl needs PTX 6.3 or older on sm_70"),
        ("--arch sm_75 --needs shfl,ldmatrix", "6.3 or older on sm_75, and ldmatrix needs 6.5"),
        ("--arch sm_89 --cuda 12.0 --needs cvt.e4m3x2", "cvt.e4m3x2 needs PTX 8.1"),
        ("--gpu 12.0 --cuda 12.4 --needs mma.block_scale", "CUDA 12.8"),
        ("--cuda 12.4 --needs tcgen05", "sm_100a needs CUDA 12.8"),
        ("--needs wgmma,tcgen05", "wgmma exists only on sm_90a"),
        ("--needs wgmma,tcgen05", "tcgen05 exists only on sm_100a"),
    ];
    for (flags, cause) in cases {
        query(flags).code(1).prints(cause);
    }
}

#[test]
fn a_gpu_gets_a_plain_arch_if_one_serves_else_an_f_else_the_a() {
    let cases = [
        ("--gpu 12.0 --needs cp.async", "sm_120"),
        ("--gpu 12.0 --cuda 13.1 --needs mma.block_scale", "sm_120f"),
        ("--gpu 12.0 --cuda 12.8 --needs mma.block_scale", "sm_120a"),
        ("--gpu 10.0 --needs tcgen05.mma.i8", "sm_100a"),
        ("--gpu 9.0 --needs wgmma", "sm_90a"),
        ("--gpu 8.0 --needs shfl", "sm_75"),
    ];
    for (flags, arch) in cases {
        assert_eq!(first_target(flags)["arch"], arch, "{flags}");
    }
    let listed = query("--needs tcgen05.mma.i8 --json").code(0).json();
    let archs: Vec<&Value> =
        listed["targets"].as_array().unwrap().iter().map(|t| &t["arch"]).collect();
    assert_eq!(archs, ["sm_100a", "sm_101a", "sm_110a"]);
}

#[test]
fn names_are_read_as_typed_and_an_unknown_one_gets_the_nearest() {
    let typed = ["query", "--json", "--arch=75", "--needs", " LDMATRIX; Dp4a ,", "--needs=wmma"];
    assert_eq!(Scratch::new().exec(PROGRAM, typed).code(0).json()["targets"][0]["min_ptx"], "6.5");
    query("--needs ldmatix").code(2).says("the nearest: ldmatrix").says("needs FILE.ptx");
    query("--needs max").code(2).says("the nearest: max.f16x2, max.nan.f16x2, max.bf16x2;");
    query("--needs ,").code(2);
    query("--code 90 --needs wgmma").code(2);
}

#[test]
fn without_needs_the_printed_version_is_called_the_oldest() {
    let note = "newer instructions may need more";
    query("--arch sm_75").code(0).prints(note);
    for flags in ["--needs ldmatrix", "--ptx 7.0"] {
        assert!(!query(&format!("--arch sm_75 {flags}")).code(0).stdout.contains(note));
    }
}

#[test]
fn a_project_without_the_files_or_with_fewer_archs_uses_the_embedded_ones() {
    let scratch = Scratch::project();
    scratch.write("featgen.toml", "llvm = ['20.1.2']");
    let cuda = scratch.read("vendor-td/cuda.toml").replace(", \"sm_107\"", "");
    let older: Vec<&str> = cuda.lines().filter(|line| !line.starts_with("sm_107")).collect();
    scratch.write("vendor-td/cuda.toml", older.join("\n"));
    scratch.run("regen").code(0).no_warning();
    let facts = scratch.facts();
    let tcgen05 = &row(&facts, "instructions", "tcgen05")["min_ptx"];
    assert_eq!(tcgen05["sm_103f"], "8.8");
    assert_eq!(tcgen05["sm_107f"], json!(null));
}

#[test]
fn a_broken_list_does_not_stop_a_command_that_has_no_use_for_it() {
    let scratch = Scratch::project();
    scratch.write(ENTRIES, "[");
    scratch.write(patch::FILE, patch::rustc_file());
    scratch.run("regen").code(2).says("instructions.toml:");
    scratch.run("patch rust").code(0).no_warning().prints("new rows");
    scratch.run("diff 22 23").no_warning();
}

#[test]
fn check_fails_while_an_edited_line_keeps_its_constant_out_of_the_crate() {
    let scratch = Scratch::project();
    scratch.write(ENTRIES, read(repo(ENTRIES)));
    let measured = "vendor-td/instructions.measured.toml";
    scratch.write(measured, read(repo(measured)));
    scratch.edit(ENTRIES, "dp4a.u32.u32", "dp4a.s32.s32");
    scratch.run("regen").code(0).says("dp4a");
    let run = scratch.run("regen --check").code(1);
    run.says("instructions.toml:").says("the crate lacks Instruction::DP4A");
}

#[test]
fn what_would_not_stay_text_in_an_output_is_refused() {
    let scratch = Scratch::project();
    let cases = [
        ("['a<b']\nptx = 'exit;'", "only letters, digits"),
        ("[a]\nptx = \"exit;\\nfn main() {};\"", "one line of PTX"),
        ("[a]\nptx = '` <b>;'", "one line of PTX"),
        ("[a]\nptx = 'exit;'\nir = 'ret void'", "`call TYPE @NAME(...)`"),
        ("['a.b']\nptx = 'exit;'\n[A_b]\nptx = 'exit;'", "would both be A_B"),
        ("", "has no instruction"),
        ("[a.b]\nptx = 'exit;'", "unknown field `b`"),
    ];
    for (entries, message) in cases {
        scratch.write(ENTRIES, entries);
        scratch.run("regen").code(2).says(message).says("instructions.toml:");
    }
    scratch.write(ENTRIES, format!("\u{feff}{}", read(repo(ENTRIES)).replace('\n', "\r\n")));
    scratch.run("query --arch sm_90a --needs wgmma").code(0).no_warning();
}

fn generated_facts() -> Value {
    serde_json::from_str(&read(repo("generated/nvptx-features.json"))).unwrap()
}

#[test]
fn the_json_has_the_versions_of_each_arch() {
    let facts = generated_facts();
    assert_eq!(row(&facts, "instructions", "wgmma")["min_ptx"], json!({"sm_90a": "8.0"}));
    let ends = json!({"sm_70": "6.3", "sm_72": "6.3", "sm_75": "6.3"});
    assert_eq!(row(&facts, "instructions", "shfl")["max_ptx"], ends);
    let nanosleep = row(&facts, "instructions", "nanosleep");
    assert_eq!(nanosleep["min_ptx"]["sm_70"], "6.2");
    assert_eq!(nanosleep["llvm"]["min_ptx"]["sm_70"], "6.3");
    assert_eq!(facts["instructions_measured"]["ptxas"], "13.5");
}

#[test]
fn a_build_script_turns_the_answers_into_cfg_flags() {
    let scratch = Scratch::new();
    scratch.copy(&fixture("cfg-crate"), "");
    scratch.copy(&repo("generated"), "vendored");
    let manifest = "[package]\nname = 'kernel'\nedition = '2024'\n[workspace]
        [build-dependencies]\nnvptx-features = { path = 'vendored' }";
    scratch.write("Cargo.toml", manifest);
    let run = |arch: &str, ptx: &str| {
        let mut cargo = crate::generated_crate::cargo(&scratch, "run --quiet");
        Run::of(cargo.env("KERNEL_ARCH", arch).env("KERNEL_PTX", ptx))
    };
    run("sm_75", "8.1").code(0).prints("plain loads, FP8 in software");
    run("sm_89", "7.8").code(0).prints("asynchronous copies, FP8 in software");
    run("sm_89", "8.1").code(0).prints("asynchronous copies, FP8 in hardware");
    run("sm_89", "7.0").code(101).says("sm_89 needs PTX 7.8");
}

#[test]
#[ignore = "needs cmake"]
fn cmake_gives_the_recorded_versions() {
    let mut calls = String::new();
    let mut expected = String::new();
    for row in facts("instructions") {
        for word in row[2].split(' ').step_by(3) {
            let (arch, version) = word.trim_end_matches('!').split_once(':').unwrap();
            calls +=
                &format!("get_nvptx_min_ptx(out sm_{arch} NEEDS {})\nmessage(${{out}})\n", row[0]);
            expected += &format!("{version}\n");
        }
    }
    cmake(&calls).code(0).says(&expected);

    let cases = [
        ("get_nvptx_compile_options(out sm_75 NEEDS dp4a LDMATRIX)", "--cuda-feature=+ptx65>"),
        ("get_nvptx_compile_options(out sm_80 NEEDS cp.async)", "--cuda-feature=+ptx72>"),
        ("nvptx_has_instruction(out sm_89 8.1 cvt.e4m3x2)", "<TRUE>"),
        ("nvptx_has_instruction(out sm_89 8.0 cvt.e4m3x2)", "<FALSE>"),
        ("nvptx_has_instruction(out sm_70 6.4 shfl)", "<FALSE>"),
        ("nvptx_has_instruction(out sm_120 9.0 wgmma)", "<FALSE>"),
        ("nvptx_has_instruction(out sm_101a 9.0 tcgen05)", "<FALSE>"),
    ];
    for (call, answer) in cases {
        cmake(call).code(0).says(answer);
    }
    cmake("get_nvptx_min_ptx(out sm_90 NEEDS wgmma)").code(1).says("does not have wgmma");
    cmake("get_nvptx_min_ptx(out sm_75 NEEDS shfl ldmatrix)").code(1).says("does not have shfl");
    cmake("nvptx_has_instruction(out sm_90 8.0 wgma)").code(1).says("Unknown PTX instruction");
}

#[test]
#[ignore = "needs llc and ptxas"]
fn real_llc_and_ptxas_accept_the_printed_flags() {
    let sample = [
        ("shfl.sync", "--arch sm_60"),
        ("shfl", "--arch sm_70"),
        ("nanosleep", "--arch sm_70"),
        ("ldmatrix", "--arch sm_75"),
        ("wmma", "--arch sm_70"),
        ("cvt.e4m3x2", "--arch sm_89"),
        ("mma.e4m3", "--gpu 8.9"),
        ("mbarrier.expect_tx", "--gpu 9.0"),
        ("mbarrier.relaxed", "--gpu 9.0"),
        ("mma.b1.xor", "--gpu 8.0"),
        ("wgmma", "--gpu 9.0"),
        ("tcgen05.mma.i8", "--gpu 10.0"),
        ("mma.block_scale", "--gpu 12.0 --cuda 12.8"),
    ];
    let parameters =
        "i32 %r, i64 %d, float %f, <2 x half> %h, ptr addrspace(3) %s, ptr addrspace(6) %t";
    let facts = generated_facts();
    let scratch = Scratch::new();
    let llc = |flags: &[&str]| {
        let mut llc = scratch.command(tool("llvm-22/bin/llc"));
        llc.env("LLVM_DISABLE_SYMBOLIZATION", "1").arg("-mtriple=nvptx64-nvidia-cuda");
        Run::of(llc.args(flags).args(["k.ll", "-o", "k.ptx"]))
    };
    for (name, limits) in sample {
        let call = row(&facts, "instructions", name)["ir"].as_str().unwrap();
        let (result, _) = call["call ".len()..].split_once(" @").unwrap();
        let body = match result {
            "void" => format!("{call}\nret void"),
            _ => format!("%v = {call}\nret {result} %v"),
        };
        scratch.write("k.ll", format!("define {result} @f({parameters}) {{\n{body}\n}}"));

        let answer = query(&format!("{limits} --needs {name}")).code(0).stdout;
        let line = answer.lines().find_map(|line| line.strip_prefix("  llc ")).unwrap();
        let flags: Vec<&str> = line.split_whitespace().take(2).collect();
        llc(&flags).code(0);
        let opcode = name.split('.').next().unwrap();
        assert!(scratch.read("k.ptx").contains(&format!("\t{opcode}.")), "{name}");
        let gpu = flags[0].trim_start_matches("-mcpu=");
        let assemble = ["--gpu-name", gpu, "-c", "k.ptx", "-o", "k.o"];
        scratch.exec(tool("ptxas-12.9/ptxas"), assemble).code(0);

        // Here the arch's own minimum, which `query` prints without `--needs`, is too old.
        if name == "ldmatrix" {
            llc(&["-mcpu=sm_75", "-mattr=+ptx63"]).says("Cannot select");
        }
    }
}
