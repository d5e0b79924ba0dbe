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
    cmake("get_nvptx_max_ptx(out 14.2)").code(0).says("<9.5>").says("counts as CUDA 13.5");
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
    cmake("get_nvptx_min_ptx(out 9.0)").code(1).says("Unknown NVIDIA GPU architecture '9.0'");
}

#[test]
#[ignore = "needs cmake"]
fn a_filtered_list_is_what_that_toolkit_has() {
    let toolkits = facts("ptxas-toolkits");
    let as_list = |archs: &str| archs.replace("sm_", "").replace(' ', ";");
    let old_and_new = format!("{} {}", toolkits[0][4], toolkits.last().unwrap()[4]);
    for row in &toolkits {
        let has = |arch: &&str| row[4].split(' ').any(|own| own == *arch);
        let kept: Vec<&str> = old_and_new.split(' ').filter(has).collect();
        cmake(&format!("filter_nvptx_architectures(out {} {})", row[0], as_list(&old_and_new)))
            .code(0)
            .says(&format!("<{}>", as_list(&kept.join(" "))));
    }
    cmake("filter_nvptx_architectures(out 13.0.88 \"70-real;80-virtual;native\")")
        .code(0)
        .prints("Leaving out 70-real: it needs CUDA 12.9 or older")
        .says("<80-virtual;native>");
    cmake("filter_nvptx_architectures(out 13.0 70)").says("builds none").says("<>");
}
