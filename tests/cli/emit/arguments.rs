//! How emitted CMake and Python read their arguments: a value that they cannot read is an error,
//! and never an answer. The CMake module must read the same values in the same way.

use crate::support::*;

/// A directory with the CMake module, and an emitted file that has every function.
fn both_cmake_files() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("m.cmake", read(repo("generated/cmake/NVPTXFeatures.cmake")));
    let functions = format!("{} has min_ptx_for --needs wgmma,cp.async", super::FUNCTIONS);
    scratch.run(&format!("emit {functions} --min-arch 75 --out t.cmake")).code(0);
    scratch
}

/// Runs `call` in a script that includes both files. The script prints `<${x}>` to stderr.
fn cmake(scratch: &Scratch, call: &str) -> Run {
    let script = format!("include(m.cmake)\ninclude(t.cmake)\n{call}\nmessage(\"<${{x}}>\")");
    scratch.write("k.cmake", script);
    scratch.exec("cmake", ["-Werror=dev", "-P", "k.cmake"])
}

#[test]
#[ignore = "needs cmake"]
fn both_kinds_of_cmake_file_read_every_spelling() {
    let scratch = both_cmake_files();
    let spellings = "sm_90a SM_90A compute_90a 90a 90a-real 90a-virtual 9.0a 9.0a+PTX";
    for arch in spellings.split(' ') {
        for (call, answer) in [
            (format!("nvptx_has(x {arch} 8.0 WGMMA)"), "<TRUE>"),
            (format!("nvptx_has_instruction(x {arch} 8.0 WGMMA)"), "<TRUE>"),
            (format!("nvptx_min_ptx(x {arch})"), "<8.0>"),
            (format!("get_nvptx_min_ptx(x {arch})"), "<8.0>"),
            (format!("nvptx_includes(x {arch} 8.0)"), "<TRUE>"),
            (format!("nvptx_specific_arch(x {arch} 12.4.131)"), "<sm_90a>"),
        ] {
            cmake(&scratch, &call).code(0).says(answer);
        }
    }
    // The emitted file has no rows below sm_75, and that must not change the module's answers.
    cmake(&scratch, "nvptx_min_ptx(x sm_70)").code(0).says("<>");
    cmake(&scratch, "get_nvptx_min_ptx(x sm_70)").code(0).says("<6.0>");
}

#[test]
#[ignore = "needs cmake"]
fn a_value_that_cmake_cannot_read_is_fatal() {
    let scratch = both_cmake_files();
    let archs = [
        "nvptx_has(x @ 8.0 wgmma)",
        "nvptx_has_instruction(x @ 8.0 wgmma)",
        "nvptx_includes(x sm_90 @)",
        "nvptx_best_arch(x @ 12.4)",
        "get_nvptx_compile_options(x @)",
    ];
    let toolkits = ["nvptx_driver_max_ptx(x @)", "get_nvptx_max_ptx(x @)"];
    let versions = ["nvptx_has(x 90a @ wgmma)", "nvptx_has_instruction(x 90a @ wgmma)"];
    let names = ["nvptx_has(x 90a 8.0 @)", "nvptx_has_instruction(x 90a 8.0 @)"];
    let surplus =
        ["nvptx_min_ptx(x 80 @)", "get_nvptx_min_ptx(x 80 @)", "get_nvptx_max_ptx(x 12.4 @)"];
    for (calls, values) in [
        (&archs[..], &["", "gfx90a", "sm_", "sm_090", "9", "9.00", "90aa", "80;90"][..]),
        (&toolkits, &["", "550.54.15", "550", "12040", "12", "12..4"]),
        (&versions, &["", "80", "8.0.1", "12.4"]),
        (&names, &["", "wgma", "cpXasync"]),
        (&surplus, &["90"]),
    ] {
        for (call, value) in itertools::iproduct!(calls, values) {
            let call = call.replace('@', &format!("\"{value}\""));
            cmake(&scratch, &call).code(1).says(&format!("'{value}'"));
        }
    }
}

#[test]
#[ignore = "needs Python"]
fn a_value_that_python_cannot_read_raises() {
    let scratch = Scratch::new();
    scratch.run(&format!("emit {} has --needs wgmma --out t.py", super::FUNCTIONS)).code(0);
    let python =
        |call: &str| scratch.exec("python3", ["-c", &format!("from t import *\nprint({call})")]);
    for (call, error) in [
        ("has('9.0a', 80, 'wgmma')", "ValueError"),
        ("has('sm_90a', 80, 'wgma')", "ValueError"),
        ("has('sm_90a', 12040, 'wgmma')", "ValueError"),
        ("has('sm_90a', 8.0, 'wgmma')", "TypeError"),
        ("includes('sm_90', 'compute_80')", "ValueError"),
        ("driver_max_ptx(550)", "ValueError"),
        ("max_ptx(12.4)", "TypeError"),
        ("best_arch(12.0, 12080)", "TypeError"),
        ("best_arch(12080, 120)", "ValueError"),
    ] {
        python(call).code(1).says(error);
    }
    python("driver_max_ptx(0), min_ptx('sm_91')").code(0).prints("None None");
}
