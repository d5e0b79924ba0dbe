//! `--code` and `--cuda` take what people paste.

use super::*;

fn holds(text: &str) -> String {
    let answer = Run::of(Scratch::new().command(PROGRAM).args(["query", "--json", "--code", text]))
        .code(0)
        .json();
    let item = |code: &Value| format!("{} {}", code["arch"], code["kind"]).replace('"', "");
    answer["code"].as_array().unwrap().iter().map(item).collect::<Vec<_>>().join(", ")
}

#[test]
fn each_paste_means_what_it_means_to_its_tool() {
    for text in [
        "/usr/local/cuda/bin/nvcc -O3 -I/opt/sm_70 -Xptxas -v -gencode arch=compute_80,code=sm_80 \\\n \
         \"--generate-code=arch=compute_90,code=[compute_90,sm_90]\" -c k.cu -o k.o",
        "export TORCH_CUDA_ARCH_LIST=\"8.0 9.0+PTX\"",
        "MAX_JOBS=4 TORCH_CUDA_ARCH_LIST='8.0;9.0+PTX' pip install .",
        "cmake -B build -DCMAKE_CUDA_ARCHITECTURES:STRING=\"80-real;90\" -DCMAKE_CUDA_COMPILER=/usr/bin/nvcc ..",
        "build:cuda --repo_env HERMETIC_CUDA_COMPUTE_CAPABILITIES=\"sm_80,compute_90\"",
        "nvcc k.cu\u{a0}-gencode arch=compute_80,code=sm_80 -arch=sm_90",
        "TF_CUDA_COMPUTE_CAPABILITIES=9.0,8.0",
        "ELF file    1: x.1.sm_80.cubin\r\nELF file    2: x.2.sm_90.cubin\r\nPTX file    1: x.1.sm_90.ptx\r\n",
        "-gencode arch=compute_80,code=[sm_80,lto_80] -arch=sm_90",
    ] {
        assert_eq!(holds(text), "sm_80 cubin, sm_90 cubin, sm_90 ptx", "{text}");
    }
    assert_eq!(holds("-arch=compute_80 -code=sm_80 -code=sm_86"), "sm_80 cubin, sm_86 cubin");
}

#[test]
fn a_paste_that_names_no_loadable_arch_says_why() {
    no("--code -gencode~arch=compute_80,code=lto_80", "no-code", "only LTO code");
    ask("--code nvcc~-c~k.cu").code(2).says("names no arch");
    for flag in ["--code native", "--code nvcc~-arch=native~k.cu", "--arch native"] {
        ask(flag).code(2).says("--native");
    }
}

#[test]
fn a_listing_of_cuobjdump_gives_no_yes_that_it_cannot_show() {
    let listing = |files: &[&str]| {
        let lines: Vec<String> = files.iter().map(|file| format!("ELF~file~1:~x.{file}")).collect();
        format!("--code {}", lines.join("~"))
    };
    let uneven = listing(&["sm_80.cubin", "sm_90.cubin", "sm_80.cubin"]);
    yes(&format!("{uneven} --gpu 8.0"));
    no(&format!("{uneven} --gpu 9.0"), "listing", "only some of the file's fat binaries");
    let maybe_family = listing(&["sm_100.ptx"]);
    yes(&format!("{maybe_family} --gpu 10.3"));
    no(&format!("{maybe_family} --gpu 12.0"), "listing", "from sm_100f PTX");
}

#[test]
fn cuda_takes_a_wheels_version_and_tells_a_ptx_version() {
    assert_eq!(yes("--arch sm_90 --cuda 2.11.0+cu128")["targets"][0]["max_ptx"], "8.7");
    ask("--cuda 7.8").code(2).says("7.8 is a PTX version").says("CUDA 11.8");
    yes("--arch sm_60 --cuda 8.0");
}

#[test]
#[cfg(unix)]
fn cuda_takes_the_path_of_a_ptxas() {
    let scratch = Scratch::new();
    scratch.script("ptxas", "echo 'Cuda compilation tools, release 11.8, V11.8.89'");
    scratch.run("query --arch sm_90a --cuda ./ptxas").code(1).prints("CUDA 12.0");
    scratch.run("query --cuda gone/nvcc").code(2).says("gone/nvcc is missing");
}
