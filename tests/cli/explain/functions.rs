//! nvcc judges the table of the device functions that CUDA's headers declare only from some arch on.

use std::collections::BTreeSet;
use std::path::PathBuf;

use itertools::Itertools;
use regex_lite::Regex;

use super::*;

const FUNCTIONS: &str = "generator/src/advice/explain/device_functions.tsv";
/// The nvcc of each toolkit that has a column in the table.
const TOOLKITS: [(&str, &str); 3] = [
    ("12.0", "cuda-12.0/bin/nvcc"),
    ("12.9", "cuda-12.9/bin/nvcc"),
    ("13.5", "cuda-13.5/nvidia/cu13/bin/nvcc"),
];
const INCLUDES: &str = "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n#include <mma.h>\n\
                        #include <cooperative_groups.h>\n";
/// `Only<T>` converts to `T` and to nothing else, so a call with it finds exactly one overload.
const HELPERS: &str = "#include <type_traits>\nstruct alignas(16) Wide { long long low, high; };\n\
    template <class T> struct Only { template <class U, class = std::enable_if_t<std::is_same<T, \
    std::remove_const_t<U>>::value>> __device__ operator U() const; };\n";

fn nvcc(toolkit: &str) -> PathBuf {
    tool(TOOLKITS.iter().find(|(version, _)| *version == toolkit).unwrap().1)
}

/// Compiles the device code of `source` for `arch`, and returns nvcc's run.
fn compile(toolkit: &str, arch: &str, source: &str) -> Run {
    let scratch = Scratch::new();
    scratch.write("k.cu", source);
    let flags = format!(
        "-ptx -rdc=true -w -Wno-deprecated-gpu-targets -std=c++17 -Xcicc --error_limit=9999 -arch={arch} k.cu"
    );
    scratch.exec(nvcc(toolkit), flags.split(' '))
}

/// One line of C++ that compiles only if the headers have the row with `name` and `parameters`.
fn use_of(index: usize, name: &str, parameters: &str) -> String {
    let body = match parameters {
        "namespace" => format!("using namespace {name};"),
        "any" => format!("using {name};"),
        "template" if name.starts_with("atomicCAS") => format!("Wide w; {name}(&w, w, w);"),
        "template" => format!("Wide w; {name}(&w, w);"),
        _ => {
            let argument = |name: &str| match name.strip_suffix(" &") {
                Some(referred) => format!("*({referred} *)p"),
                None => format!("Only<{name}>()"),
            };
            let types = parameters.split(", ").filter(|name| !name.is_empty());
            format!("{name}({});", types.map(argument).join(", "))
        }
    };
    format!("__device__ void use{index}(void *p) {{ {body} }}\n")
}

/// Checks the column of `toolkit` on the arch with the number `arch`, in one run of nvcc.
fn judge(toolkit: &str, arch: u16) {
    let table = read(repo(FUNCTIONS));
    let mut rows = table.lines().map(|line| line.split('\t').collect_vec());
    let column = rows.next().unwrap().iter().position(|cell| *cell == toolkit).unwrap();
    let rows = rows.filter(|row| row[1] != "other").collect_vec();
    let head = format!("{INCLUDES}{HELPERS}");
    let uses = rows.iter().enumerate().map(|(index, row)| use_of(index, row[0], row[1]));
    let log =
        compile(toolkit, &format!("sm_{arch}"), &(head.clone() + &uses.collect::<String>())).stderr;

    let errors = Regex::new(r"k\.cu\((\d+)\): error").unwrap();
    let row_of = |line: &str| line.parse::<usize>().unwrap() - head.lines().count() - 1;
    let refused: BTreeSet<usize> =
        errors.captures_iter(&log).map(|found| row_of(&found[1])).collect();
    let is_declared = |cell: &str| match cell.strip_prefix("sm_") {
        Some(floor) => floor.parse::<u16>().unwrap() <= arch,
        None => cell == "all",
    };
    let wrong = rows
        .iter()
        .enumerate()
        .filter(|(index, row)| is_declared(row[column]) == refused.contains(index));
    let wrong = wrong.map(|(_, row)| row.join(" | ")).join("\n");
    assert!(wrong.is_empty(), "CUDA {toolkit} disagrees on sm_{arch}:\n{wrong}\n{log:.2000}");
}

#[test]
#[ignore = "needs nvcc with its headers"]
fn nvcc_agrees_with_the_table_on_one_arch() {
    judge("12.9", 60);
}

#[test]
#[ignore = "needs three releases of nvcc with their headers"]
fn slow_nvcc_agrees_with_the_table_on_both_sides_of_each_floor() {
    let table = read(repo(FUNCTIONS));
    for (index, (toolkit, _)) in TOOLKITS.into_iter().enumerate() {
        let listed = Scratch::new().exec(nvcc(toolkit), ["--list-gpu-code"]).stdout;
        let archs = listed.lines().filter_map(|line| line[3..].parse::<u16>().ok()).sorted();
        let is_floor = |arch: &u16| {
            table.lines().any(|line| line.split('\t').nth(3 + index) == Some(&format!("sm_{arch}")))
        };
        let around_floors = archs.tuple_windows().filter(|(_, arch)| is_floor(arch));
        for arch in around_floors.flat_map(|(below, floor)| [below, floor]).dedup() {
            judge(toolkit, arch);
        }
    }
}

#[test]
#[ignore = "needs three releases of nvcc with their headers"]
fn slow_the_table_is_all_that_the_headers_have() {
    let mut python = Scratch::new().command("python3");
    python.current_dir(repo("")).arg(fixture("explain/device_functions.py"));
    let run = Run::of(python.args(TOOLKITS.map(|(_, nvcc)| tool(nvcc)))).code(0);
    assert_eq!(run.stdout, read(repo(FUNCTIONS)));
}

#[test]
#[ignore = "needs nvcc with its headers"]
fn the_arch_that_is_advised_for_nvccs_errors_compiles_the_file() {
    let source = "#include <cuda_bf16.h>\n#include <mma.h>\nusing namespace nvcuda;\n\
        __global__ void a(double *p) { atomicAdd(p, 1.0); }\n\
        __global__ void b(half2 *p) { *p = __hfma2(*p, *p, *p); }\n\
        __global__ void c(int *p) { *p = __reduce_add_sync(1, *p); }\n";
    let log = compile("12.9", "sm_52", source).stderr;
    let json = explain(&log, "--cuda 12.9 --json").code(0).json();
    assert_eq!(json["messages"].as_array().unwrap().len(), 4, "{log}\n{json:#}");
    assert_eq!(json["arch"], "sm_80");
    compile("12.9", "sm_80", source).code(0);
}

#[test]
fn a_mistake_that_no_arch_mends_gets_no_cause() {
    let call = |types: &str| {
        format!(
            "no instance of overloaded function \"atomicAdd\" matches the argument list\nargument types are: ({types})"
        )
    };
    for log in [
        call("long *, long"),
        call("c10::Half *, c10::Half"),
        "identifier \"atomicAdd\" is undefined".to_owned(),
        "identifier \"counter\" is undefined".to_owned(),
        "name must be a namespace name\nusing namespace mine;".to_owned(),
    ] {
        explain(log, "").code(1);
    }
    explain(call("real *, real"), "")
        .code(0)
        .prints("from sm_60 on for")
        .prints("no overload takes");
}
