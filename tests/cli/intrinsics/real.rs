//! Checks our answers for intrinsics by running the real llc and ptxas as a user would.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::thread;

use itertools::Itertools;
use regex_lite::Regex;
use rustc_hash::FxBuildHasher;

use super::*;

const ARCHS: [&str; 7] = ["sm_50", "sm_75", "sm_80", "sm_90a", "sm_100a", "sm_103a", "sm_120"];
const OF_21: &str = "vendor-td/intrinsics/llvmorg-21.1.0.txt";
const OF_22: &str = "vendor-td/intrinsics/llvmorg-22.1.8.txt";

/// A test call for each measured intrinsic of LLVM `major`, in the form `RESULT
/// @SUFFIX(ARGUMENTS)`. It is the call stored in `file` if there is one, and otherwise libLLVM's
/// declaration without its attributes.
fn calls(major: u16, file: &str) -> BTreeMap<String, String> {
    let scratch = Scratch::new();
    scratch.write("request", "\"Declarations\"\n");
    let mut worker = scratch.command(PROGRAM);
    worker.arg("--llvm-worker").arg(tool(&format!("llvm-{major}/lib/libLLVM-{major}.so")));
    worker.arg("20").stdin(std::fs::File::open(scratch.path("request")).unwrap());
    // The worker's first line is its LLVM's version, and the second is the reply.
    let output = Run::of(&mut worker).code(0).stdout;
    let reply: Value = serde_json::from_str(output.lines().nth(1).unwrap()).unwrap();
    let attribute = Regex::new(
        r"^declare| #\d+$|llvm\.nvvm[\w.]+| (range|captures)\([^)]*\)| align \d+| (no\w+|read\w+|writeonly)",
    );
    let attribute = attribute.unwrap();
    let declared = reply["Ok"].as_str().unwrap().lines().filter_map(|line| line.split_once('\t'));
    let mut calls: BTreeMap<_, _> = declared
        .map(|(name, line)| (name.to_owned(), attribute.replace_all(line, "").trim().to_owned()))
        .collect();
    for group in read(repo(file)).split("\n[").skip(1) {
        for line in group.lines().skip(1) {
            let (name, call) = line.split_once(" = ").unwrap_or((line, ""));
            let name = format!("llvm.nvvm.{name}");
            if group.starts_with("unknown") {
                calls.remove(&name);
            } else if !call.is_empty() {
                calls.entry(name).and_modify(|declared| *declared = call.to_owned());
            }
        }
    }
    calls
}

fn module(name: &str, call: &str) -> String {
    let (result, rest) = call.split_once(" @").unwrap();
    let (suffix, arguments) = rest.strip_suffix(')').unwrap().split_once('(').unwrap();
    let mut body = String::new();
    let mut given = Vec::new();
    for (index, argument) in arguments.split_terminator(", ").enumerate() {
        if argument.rsplit(' ').next().unwrap().parse::<i64>().is_ok() {
            given.push(argument.to_owned());
        } else {
            body += &format!("%a{index} = load volatile {argument}, ptr %p\n");
            given.push(format!("{argument} %a{index}"));
        }
    }
    let call = format!("call {result} @{name}{suffix}({})", given.join(", "));
    body += &match result {
        "void" => call,
        _ => format!("%r = {call}\nstore volatile {result} %r, ptr %p"),
    };
    let triple = "target triple = \"nvptx64-nvidia-cuda\"";
    format!("{triple}\ndefine ptx_kernel void @k(ptr %p) {{\n{body}\nret void\n}}\n")
}

/// Whether `k.ll` gets through llc and ptxas, with `options` after the arch of its `.target`.
fn builds(scratch: &Scratch, major: u16, arch: &str, ptx: &Value, options: &str) -> bool {
    let ptx = ptx.as_str().unwrap().replace('.', "");
    let llc = format!("-mcpu={arch} -mattr=+ptx{ptx} --disable-symbolication k.ll -o k.ptx");
    let gpu = if arch == "sm_50" { "sm_75" } else { arch };
    if scratch.exec(tool(&format!("llvm-{major}/bin/llc")), llc.split(' ')).status != Some(0) {
        return false;
    }
    scratch.edit("k.ptx", &format!(".target {arch}"), &format!(".target {arch}{options}"));
    scratch.exec(tool("ptxas-13.5/ptxas"), ["-arch", gpu, "k.ptx"]).status == Some(0)
}

/// Tests a seeded sample of `count` intrinsics, and lists the answers of `query` that llc or ptxas
/// contradicts. Where `query` says no, the build must fail both at the arch's oldest PTX version
/// and at the LLVM's newest.
fn contradicted(major: u16, file: &str, count: usize) -> Vec<String> {
    const SEED: u32 = 28;

    let scratch = Scratch::new();
    let ask = |flags: &str| scratch.run(&format!("query --json --llvm {major} {flags}")).json();
    let limits = ask(&format!("--arch {}", ARCHS.join(",")));
    let calls = calls(major, file);
    let sample = calls.iter().sorted_by_key(|(name, _)| FxBuildHasher.hash_one((SEED, name)));
    let mut wrong = Vec::new();
    let mut yeses = 0;
    for (name, call) in sample.take(count) {
        scratch.write("k.ll", module(name, call));
        let answer = ask(&format!("--needs {name}"));
        let working = answer["targets"].as_array().unwrap();
        let asks_for_it = answer["warnings"].to_string().contains("texmode_independent");
        let options = if asks_for_it { ", texmode_independent" } else { "" };
        for (arch, limit) in ARCHS.into_iter().zip(limits["targets"].as_array().unwrap()) {
            let builds = |ptx: &Value| builds(&scratch, major, arch, ptx, options);
            let yes = working.iter().find(|target| target["arch"] == arch);
            yeses += usize::from(yes.is_some());
            match yes {
                Some(target) if builds(&target["llvm_ptx"]) => {}
                None if !builds(&limit["min_ptx"]) && !builds(&limit["max_ptx"]) => {}
                _ => wrong.push(format!("LLVM {major}: {name} on {arch}: {yes:?}")),
            }
        }
    }
    println!("LLVM {major}: {yeses} yeses in {} cases", count * ARCHS.len());
    assert!((count..count * ARCHS.len()).contains(&yeses), "{yeses}");
    wrong
}

fn a_sample_agrees(count: usize) {
    let older = thread::spawn(move || contradicted(21, OF_21, count));
    let wrong = [contradicted(22, OF_22, count), older.join().unwrap()].concat();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[ignore = "needs llc and ptxas"]
fn each_yes_builds_and_each_no_fails() {
    a_sample_agrees(12);
}

#[test]
#[ignore = "slow; needs llc and ptxas"]
fn slow_each_yes_builds_and_each_no_fails_for_300_intrinsics() {
    a_sample_agrees(300);
}

#[test]
#[ignore = "slow; needs libLLVM and ptxas"]
fn slow_measuring_again_gives_the_committed_file() {
    let scratch = Scratch::new();
    let mut measure = scratch.command(PROGRAM);
    measure.args(["measure", "--ptxas"]).arg(tool("ptxas-13.5/ptxas"));
    Run::of(measure.arg("--llc").arg(tool("llvm-19/bin/llc"))).code(0).prints("of 1674 intrinsics");
    let file = "vendor-td/intrinsics/llvmorg-19.1.7.txt";
    assert!(scratch.read(file) == read(repo(file)));
}

#[test]
#[ignore = "needs llc and ptxas"]
fn the_commands_on_the_page_of_disagreements_fail_in_ptxas() {
    let scratch = Scratch::new();
    scratch.run("regen --llvm 22").code(0);
    let page = scratch.read("generated/docs/disagreements.md");
    let tools = [tool("llvm-22/bin"), tool("ptxas-13.5")].map(|path| path.display().to_string());
    let firsts = page.split("```sh\n").skip(1).map(|block| block.lines().next().unwrap());
    let mut count = 0;
    for command in firsts {
        let script = format!("PATH={:?}:$PATH; {command}", tools.join(":"));
        let run = scratch.exec("sh", ["-c", &script]);
        assert!(run.status != Some(0) && run.stderr.starts_with("ptxas"), "{command}\n{run:?}");
        count += 1;
    }
    assert!(count > 8, "{count}");
}
