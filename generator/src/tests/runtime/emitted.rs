//! Tests the lookup functions that the `emit` command generates in Rust, Python, C and CMake. Each
//! file is run with the real compiler or interpreter, and its answers are compared with those of
//! the `runtime` module. The inputs cover every known architecture, CUDA toolkit and GPU, and some
//! outside the table.

use std::process::Command;

use clap::ValueEnum;
use itertools::{Itertools, iproduct};

use super::*;
use crate::outputs::lookups::{self, Contents, Function};

const NEEDS: [&str; 6] = ["wgmma", "shfl", "dp4a", "cvt.e2m1x2", "tcgen05", "cp.async.bulk"];
/// Names that are spelled like archs, but that the table does not have.
const UNKNOWN_ARCHS: &str = "sm_10 sm_91 sm_86a sm_122 sm_130 sm_130a sm_1000";
/// Names that match no row in Rust and C. In Python and CMake they are errors, or are respelled.
const MISSPELT_ARCHS: &str =
    "sm_ gfx90a sm_+130 sm_-130 sm_0130 sm_130x sm_90aa sm_4294967426 sm_１３０ SM_90";

/// Parses `name` as an architecture only if it is in the canonical form, such as `sm_90a`. That is
/// the only form that the generated lookup functions accept.
fn exactly(name: &str) -> Option<Arch> {
    name.parse().ok().filter(|arch: &Arch| arch.to_string() == name)
}

/// Returns the test cases as pairs of a function call and the answer that the `runtime` module
/// gives. A call is a line of the form `FUNCTION TEXT TEXT NUMBER NUMBER`, with `-` or `0` for
/// unused arguments.
///
/// Calls that are errors in the language with the file extension `ending` are left out. The tests
/// of the command `emit` check those.
fn cases(ending: &str) -> Vec<(String, String)> {
    let known = TABLE.archs.iter().map(|info| info.arch.to_string());
    let misspelt = if matches!(ending, "rs" | "h") { MISSPELT_ARCHS } else { "" };
    let odd = UNKNOWN_ARCHS.split_whitespace().chain(misspelt.split_whitespace());
    let archs: Vec<String> = known.chain(odd.map(String::from)).collect();
    let versions =
        (20..105).chain([990]).filter(|ptx| ending != "cmake" || *ptx < 100).collect_vec();
    let toolkits = iproduct!(5..16u32, 0..12u32).map(|(major, minor)| major * 1000 + minor * 10);
    let toolkits: Vec<u32> = toolkits.chain([12041, 12089, 99000]).collect();
    let gpus: Vec<u32> = (10..142).chain([999]).collect();
    let cuda = |number: u32| CudaVersion::new((number / 1000) as u8, (number % 1000 / 10) as u8);
    let gpu = |number: u32| Arch::from_capability(number / 10, number % 10).unwrap();
    let ptx = |version: Option<PtxVersion>| version.map_or(0, PtxVersion::number).to_string();
    let name = |arch: Option<Arch>| arch.map_or("0".to_owned(), |arch| arch.to_string());
    let holds = |arch: &str, test: &dyn Fn(Arch) -> bool| {
        u8::from(exactly(arch).is_some_and(test)).to_string()
    };

    let mut cases = Vec::new();
    for &c in &toolkits {
        cases.push((format!("max_ptx - - {c} 0"), ptx(TABLE.cuda(cuda(c)).map(|row| row.max_ptx))));
        let driver = TABLE.branch(cuda(c).into());
        cases.push((format!("driver_max_ptx - - {c} 0"), ptx(driver.map(|row| row.max_ptx))));
        for &g in &gpus {
            cases.push((format!("best_arch - - {g} {c}"), name(TABLE.best_arch(gpu(g), cuda(c)))));
            cases.push((
                format!("family_arch - - {g} {c}"),
                name(TABLE.family_arch(gpu(g), cuda(c))),
            ));
            cases.push((
                format!("specific_arch - - {g} {c}"),
                name(TABLE.specific_arch(gpu(g), cuda(c))),
            ));
        }
    }
    for a in &archs {
        let info = exactly(a).and_then(|arch| TABLE.arch(arch));
        cases.push((format!("min_ptx {a} - 0 0"), ptx(info.and_then(|info| info.min_ptx))));
        for &c in &toolkits {
            cases.push((
                format!("toolkit_has {a} - {c} 0"),
                holds(a, &|arch| TABLE.toolkit_has(cuda(c), arch)),
            ));
        }
        for b in &archs {
            let includes = |arch| exactly(b).is_some_and(|other| TABLE.includes(arch, other));
            cases.push((format!("includes {a} {b} 0 0"), holds(a, &includes)));
        }
        for &g in &gpus {
            cases.push((
                format!("ptx_runs_on {a} - {g} 0"),
                holds(a, &|arch| TABLE.runs_on(arch, gpu(g))),
            ));
            cases.push((
                format!("cubin_runs_on {a} - {g} 0"),
                holds(a, &|arch| TABLE.cubin_runs_on(arch, gpu(g))),
            ));
        }
        for need in NEEDS {
            let has = |ptx: &PtxVersion| {
                exactly(a)
                    .is_some_and(|arch| TABLE.has(arch, *ptx, TABLE.instruction(need).unwrap()))
            };
            let oldest = ptx(TABLE.ptx.iter().map(|info| info.version).find(has));
            cases.push((format!("min_ptx_for {a} {need} 0 0"), oldest));
        }
        for (need, &p) in iproduct!(NEEDS, &versions) {
            let has = |arch| TABLE.has(arch, PtxVersion::new(p), TABLE.instruction(need).unwrap());
            cases.push((format!("has {a} {need} {p} 0"), holds(a, &has)));
        }
    }
    cases
}

/// Generates the lookup functions in the language whose file extension is `ending`, and checks
/// their answers against the `runtime` module. The shell command `script` reads the test calls on
/// standard input and prints one answer for each. To save time, only every `step`th call is made,
/// except that the calls that return PTX versions are all made.
fn compare(ending: &str, script: &str, step: usize) {
    let folder = tempfile::tempdir().unwrap();
    let needs = NEEDS.map(|name| TABLE.instruction(name).unwrap());
    let emit = |name: &str, functions: &[Function], needs: &[Instruction]| {
        let path = folder.path().join(format!("{name}.{ending}"));
        let contents = Contents { functions: functions.to_vec(), ..Contents::default() };
        (lookups::file(&TABLE, &contents, needs, &path).unwrap(), path)
    };
    let (text, path) = emit("tables", Function::value_variants(), &needs);
    std::fs::write(path, text).unwrap();
    // Also generate a file with only `specific_arch`. Normally that function falls back on
    // `best_arch`; in this file it must contain the fallback answers itself.
    let (text, path) = emit("alone", &[Function::SpecificArch], &[]);
    std::fs::write(path, text.replace("specific_arch", "alone")).unwrap();

    let mut cases = cases(ending);
    let specific = cases.iter().filter(|(call, _)| call.starts_with("specific_arch"));
    let alone =
        specific.map(|(call, answer)| (call.replace("specific_arch", "alone"), answer.clone()));
    cases.extend(alone.collect_vec());
    let is_made =
        |(index, (call, _)): &(usize, (String, String))| index % step == 0 || call.contains("_ptx");
    let cases = cases.into_iter().enumerate().filter(is_made).map(|(_, case)| case).collect_vec();
    std::fs::write(folder.path().join("calls"), cases.iter().map(|(call, _)| call).join("\n"))
        .unwrap();
    let script = format!("cp \"$0\"/* . && {script} <calls");
    let mut shell = Command::new("sh");
    shell.current_dir(&folder).args(["-c", &script, &format!("{ROOT}/tests/fixtures/emit")]);
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert_eq!(stdout.lines().count(), cases.len());
    for ((call, expected), answer) in cases.iter().zip(stdout.lines()) {
        assert_eq!(answer.trim_start_matches("-- "), expected, "{call}");
    }
}

#[test]
#[cfg(unix)]
fn rust_equals_the_runtime() {
    compare("rs", "rustc --edition 2021 -D warnings calls.rs -o program && ./program", 1);
}

#[test]
#[ignore = "needs Python 3.9"]
fn python_equals_the_runtime() {
    compare("py", "\"$NVPTX_FEATGEN_TOOLS/python-3.9/bin/python\" -X utf8 calls.py", 1);
}

#[test]
#[ignore = "needs gcc and g++"]
fn c_and_cpp_equal_the_runtime() {
    for compiler in ["gcc -std=c99", "g++ -x c++"] {
        let script =
            format!("{compiler} -Wall -Wextra -pedantic -Werror calls.c -o program && ./program");
        compare("h", &script, 1);
    }
}

#[test]
#[ignore = "needs cmake"]
fn cmake_equals_the_runtime_on_a_part() {
    compare("cmake", "cmake -Werror=dev -P calls.cmake", 29);
}

#[test]
#[ignore = "needs cmake"]
fn slow_cmake_equals_the_runtime() {
    compare("cmake", "cmake -Werror=dev -P calls.cmake", 1);
}

#[test]
fn a_renamed_gpu_gets_its_new_name() {
    let [old, new] = [(12, 9), (13, 0)].map(|(major, minor)| CudaVersion::new(major, minor));
    assert_eq!(TABLE.best_arch(exactly("sm_101").unwrap(), old), exactly("sm_101"));
    assert_eq!(TABLE.best_arch(exactly("sm_101").unwrap(), new), exactly("sm_110"));
    assert_eq!(TABLE.family_arch(exactly("sm_101").unwrap(), new), exactly("sm_110f"));
    assert_eq!(TABLE.specific_arch(exactly("sm_101").unwrap(), new), exactly("sm_110a"));
}
