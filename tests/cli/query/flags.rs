//! The flags to paste, and the reason that stands in place of those that would fail.

use super::*;

#[test]
fn each_tool_gets_its_flags() {
    ask("--arch sm_75")
        .code(0)
        .prints("-mcpu=sm_75 -mattr=+ptx63")
        .prints("-Ctarget-cpu=sm_75 -Ctarget-feature=+ptx70")
        .prints("rustc's floor raised the PTX version from 6.3 to 7.0")
        .prints("-DCMAKE_CUDA_ARCHITECTURES=75");
    ask("--arch sm_107")
        .code(0)
        .prints("no pinned LLVM has sm_107")
        .prints("arch=compute_107,code=sm_107");
}

#[test]
fn a_list_is_printed_once_for_nvcc_cmake_and_pytorch() {
    for arguments in ["--arch 80-real,90", "--code 8.0;9.0+PTX"] {
        let run = ask(arguments)
            .code(0)
            .prints("code=sm_80 -gencode=arch=compute_90,code=sm_90 -gencode")
            .prints("-DCMAKE_CUDA_ARCHITECTURES=\"80-real;90\"")
            .prints("TORCH_CUDA_ARCH_LIST=\"8.0;9.0+PTX\"");
        assert_eq!(run.stdout.matches("  nvcc ").count(), 1);
    }
}

#[track_caller]
fn without_nvcc_flags(arguments: &str) -> Run {
    let run = ask(arguments).code(0).prints("  llc    -mcpu=");
    for flag in ["-gencode", "-DCMAKE", "TORCH_"] {
        assert!(!run.stdout.contains(flag), "{}", run.stdout);
    }
    run
}

#[test]
fn nvcc_gets_no_flags_that_it_refuses_or_whose_ptx_would_not_load() {
    without_nvcc_flags("--arch sm_80 --cuda 13.0 --driver 550.54.15")
        .says("warning: the nvcc of CUDA 13.0 writes PTX 9.0");
    without_nvcc_flags("--arch sm_70 --cuda 13.0 --gpu 8.0").prints("dropped").no_warning();
    without_nvcc_flags("--arch 35,120").prints("no one toolkit builds the whole list");
}

#[test]
fn clang_gets_no_flags_where_no_toolkit_has_both_the_gpu_and_the_ptx_version() {
    ask("--arch sm_70 --ptx 9.0")
        .code(0)
        .says("no toolkit has both GPU 7.0 (sm_70) and PTX 9.0")
        .prints("  clang  (no toolkit has both");
}

#[test]
fn rustc_gets_no_flags_below_its_baseline_or_floor() {
    ask("--arch sm_60").code(0).prints("  rustc  (below rustc's baseline");
    ask("--arch sm_70 --cuda 10.2").code(0).prints("  rustc  (rustc's floor is PTX 7.0");
}

#[test]
fn the_flags_of_rustc_say_which_features_its_release_lacks() {
    let scratch = Scratch::new();
    let lacks = "released rustc 1.99.1 has no feature";
    scratch
        .run("query --arch sm_120f")
        .code(0)
        .prints(&format!("{lacks} sm_120f or ptx88, so it warns and sets no `sm_*` cfg at all"));
    scratch.run("query --arch sm_120 --ptx 8.8").code(0).prints(&format!("{lacks} ptx88, so"));
    assert!(!scratch.run("query --arch sm_120").code(0).stdout.contains("released rustc"));

    scratch.write("vendor-td/rustc.toml", "version = '2.0.0'\nfeatures = ['sm_120f', 'ptx88']");
    assert!(!scratch.run("query --arch sm_120f").code(0).stdout.contains("released rustc"));
}

#[test]
#[ignore = "needs rustc 1.99"]
fn slow_the_released_rustc_has_the_stored_features_and_no_cfg_for_others() {
    let scratch = Scratch::new();
    let rustc = tool("real/bin/rustc-1.99");
    scratch.run_on("verify --rustc", &rustc).prints("ok       released features");
    scratch
        .write("vendor-td/rustc.toml", read(repo("vendor-td/rustc.toml")).replace("_90a", "_88"));
    scratch.run_on("verify --rustc", &rustc).code(1).prints("MISMATCH released features");

    for (cpu, has_cfg) in [("sm_120", true), ("sm_120f", false)] {
        let arguments = format!("--target nvptx64-nvidia-cuda --print cfg -Ctarget-cpu={cpu}");
        let mut command = scratch.command(&rustc);
        let run = Run::of(command.env("RUSTC_BOOTSTRAP", "1").args(arguments.split(' '))).code(0);
        assert_eq!(run.stdout.contains("target_feature=\"sm_"), has_cfg);
    }
}

#[test]
fn nvcc_builds_only_the_cubin_if_the_driver_refuses_only_its_ptx() {
    let machine = "--gpu H100 --cuda 12.4 --driver 525.60.13";
    ask(machine)
        .code(0)
        .prints("yes: compile for sm_90, but with nvcc ship only the cubin\n")
        .prints("  nvcc   -gencode=arch=compute_90,code=sm_90\n")
        .prints("(ship only the cubin, because the nvcc of CUDA 12.4 writes PTX 8.4")
        .prints("-DCMAKE_CUDA_ARCHITECTURES=90-real\n")
        .prints("TORCH_CUDA_ARCH_LIST=9.0\n");
    yes(&format!("--code 90-real {machine}"));

    // The sm_80 cubin does not run on this GPU, and this driver loads no cubin of CUDA 13.
    without_nvcc_flags(&format!("--arch 80 {machine}")).prints("but not with nvcc");
    without_nvcc_flags("--gpu H100 --cuda 13.0 --driver 525.60.13 --ptx 8.0");
}

#[test]
fn a_note_names_the_tools_and_versions_that_it_is_about() {
    ask("--gpu 4090 --driver 550.54.15 --needs cvt.e4m3x2")
        .prints("(the flags for nvcc, cmake and torch need CUDA 12.1 to 12.4)");
    ask("--arch sm_120f --driver 575.51.03")
        .prints("(the flags for nvcc and cmake need CUDA 12.9)")
        .prints(
            "(use CMake 4.0.2 or newer, or 3.31.8 or a later 3.31; 4.0.0 and 3.31.6 refuse the f)",
        );
}
