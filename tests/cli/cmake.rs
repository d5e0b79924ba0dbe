//! The CMake module, in a real cmake.

use crate::support::*;

/// Runs `call` after the module, and says `<${out}>`.
pub fn cmake(call: &str) -> Run {
    let scratch = Scratch::new();
    scratch.write("m.cmake", read(repo("generated/cmake/NVPTXFeatures.cmake")));
    scratch.write("t.cmake", format!("include(m.cmake)\n{call}\nmessage(\"<${{out}}>\")"));
    scratch.exec("cmake", ["-Werror=dev", "-P", "t.cmake"])
}

#[test]
#[ignore = "needs cmake"]
fn cmake_gives_the_values_of_libc() {
    let libc = [
        (35, 42),
        (37, 43),
        (50, 43),
        (52, 43),
        (53, 43),
        (60, 50),
        (61, 50),
        (62, 50),
        (70, 63),
        (72, 63),
        (75, 63),
        (80, 72),
        (86, 72),
    ];
    for (arch, ptx) in libc.into_iter().chain([(89, 78), (107, 94)]) {
        cmake(&format!("get_nvptx_compile_options(out sm_{arch})"))
            .code(0)
            .says(&format!("<-march=sm_{arch};--cuda-feature=+ptx{ptx}>"));
    }
    cmake("set(LIBC_CUDA_ROOT \"/a b\")\nget_nvptx_compile_options(out sm_90a)")
        .code(0)
        .says("+ptx80;--cuda-path=/a b>");
    cmake("get_nvptx_compile_options(out sm_99)")
        .code(1)
        .says("Unknown NVIDIA GPU architecture 'sm_99'");
    cmake("get_nvptx_min_ptx(out sm_80)").code(0).says("<7.0>");
    assert_eq!(cmake("get_nvptx_max_ptx(out 12.6.85)").code(0).stderr, "<8.5>\n");
    let [cuda, ptx] = newest_toolkit();
    let future = cmake("get_nvptx_max_ptx(out 40.2)").code(0);
    future.says(&format!("<{ptx}>")).says(&format!("counts as CUDA {cuda}"));
    cmake("get_nvptx_max_ptx(out 6.5)").code(1).says("unknown");
}

#[test]
#[ignore = "needs cmake"]
fn it_takes_the_spellings_of_cmake() {
    for arch in ["90a", "90a-real", "90a-virtual", "compute_90a", "SM_90A"] {
        cmake(&format!("get_nvptx_compile_options(out {arch})"))
            .code(0)
            .says("<-march=sm_90a;--cuda-feature=+ptx80>");
    }
    cmake("get_nvptx_min_ptx(out 90)").code(0).says("<7.8>");
}

#[test]
#[ignore = "needs cmake"]
fn it_takes_the_spellings_of_pytorch_and_hands_them_back() {
    cmake("get_nvptx_min_ptx(out 9.0a)").code(0).says("<8.0>");
    for list in ["7.0 8.6 9.0a 12.0+PTX", "\"7.0;8.6;9.0a;12.0+PTX\"", "\"7.0 8.6 9.0a 12.0+PTX\""]
    {
        cmake(&format!("filter_nvptx_architectures(out 13.0 {list})"))
            .code(0)
            .says("<8.6;9.0a;12.0+PTX>");
    }
    cmake("get_nvptx_min_ptx(out 9.00)").code(1).says("Unknown NVIDIA GPU architecture '9.00'");
}

#[test]
#[ignore = "needs cmake"]
fn only_a_clashing_item_is_rewritten() {
    let cases = [
        ("13.0 100 100f", "100-virtual;100f"),
        ("13.0 sm_90 100f-real 100-real 103", "sm_90;100f-real;103"),
        ("13.0 100 100f-virtual", "100;100f-virtual"),
        ("13.0 10.0 10.0f", "10.0f"),
        ("12.8 100 100f", "100"),
    ];
    for (list, kept) in cases {
        cmake(&format!("filter_nvptx_architectures(out {list})"))
            .code(0)
            .says(&format!("<{kept}>"));
    }
}

#[test]
#[ignore = "needs cmake"]
fn every_instruction_counts_and_a_toolkit_is_no_ptx_version() {
    cmake("nvptx_has_instruction(out sm_80 7.0 cp.async ldmatrix)").code(0).says("<TRUE>");
    cmake("nvptx_has_instruction(out sm_80 7.0 cp.async wgmma)").code(0).says("<FALSE>");
    cmake("nvptx_has_instruction(out sm_80 7.0 wgmma nonsense)").code(1).says("'nonsense'");
    cmake("nvptx_has_instruction(out sm_80 12.4 cp.async)").code(1).says("Expected a PTX version");
}

#[test]
#[ignore = "needs cmake"]
fn it_selects_the_cubins_of_a_kernel() {
    let cases = [
        ("13.0 GPUS 8.0 9.0 10.0 10.3 NEEDS wgmma", "90a-real"),
        ("13.0 GPUS 10.3 9.0 10.0 11.0 NEEDS tcgen05", "100f-real;110f-real"),
        ("12.8 GPUS 10.0 10.3 NEEDS tcgen05", "100a-real"),
        ("13.0 GPUS 7.0 8.0 8.6+PTX 15.0", "80-real;86-real"),
        ("13.0 GPUS 8.0 NEEDS wgmma", ""),
    ];
    for (arguments, cubins) in cases {
        cmake(&format!("select_nvptx_architectures(out {arguments})"))
            .code(0)
            .says(&format!("<{cubins}>"));
    }
    cmake("select_nvptx_architectures(out 13.0 GPUS 7.0 NEEDS wgma)").code(1).says("'wgma'");
    cmake("select_nvptx_architectures(out 13.0 8.0)").code(1).says("Expected GPUS");
}

#[test]
#[ignore = "needs cmake"]
fn a_filtered_list_is_what_that_toolkit_has() {
    let toolkits = facts("ptxas-toolkits");
    let as_list = |archs: &str| archs.replace("sm_", "").replace(' ', "-virtual;") + "-virtual";
    let old_and_new = format!("{} {}", toolkits[0][4], toolkits.last().unwrap()[4]);
    for row in &toolkits {
        let has = |arch: &&str| row[4].split(' ').any(|built| built == *arch);
        let kept: Vec<&str> = old_and_new.split(' ').filter(has).collect();
        cmake(&format!("filter_nvptx_architectures(out {} {})", row[0], as_list(&old_and_new)))
            .code(0)
            .says(&format!("<{}>", as_list(&kept.join(" "))));
    }
    cmake("filter_nvptx_architectures(out 13.0.88 \"70-real;80-virtual;native\")")
        .code(0)
        .prints("Leaving out 70-real: it needs CUDA 9.0 to 12.9")
        .says("<80-virtual;native>");
    cmake("filter_nvptx_architectures(out 13.0 70)").says("builds none").says("<>");
}

#[test]
#[ignore = "needs cmake"]
fn the_last_ptx_is_not_lost_in_silence() {
    let filter =
        |list: &str| cmake(&format!("filter_nvptx_architectures(out 12.4 {list})")).code(0);
    filter("80-real 90-real 120").says("Without 120 the list has no PTX").says("<80-real;90-real>");
    for (list, kept) in [
        ("KEEP_PTX 80-real 90-real 120", "80-real;90"),
        ("90-real 90a-real 80-real 120-virtual KEEP_PTX", "90;90a-real;80-real"),
        ("KEEP_PTX \"8.0;9.0;12.0+PTX\"", "8.0;9.0+PTX"),
        ("KEEP_PTX sm_90 compute_120", "sm_90;compute_90"),
        ("KEEP_PTX 80 90-real 120", "80;90-real"),
        ("KEEP_PTX 90-real 120-real", "90-real"),
    ] {
        assert_eq!(filter(list).stderr, format!("<{kept}>\n"));
    }
}

#[test]
#[ignore = "needs cmake"]
fn a_future_gpu_passes_with_a_future_toolkit() {
    cmake("filter_nvptx_architectures(out 40.0 70 90 108f 190a-real)")
        .code(0)
        .says("<90;108f;190a-real>");
    cmake("filter_nvptx_architectures(out 40.0 91)").code(1).says("'91'");
    cmake("filter_nvptx_architectures(out 13.0 190)").code(1).says("'190'");
}
