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
