//! Compares `needs` with clang and ptxas themselves, on the `asm` statements of NVIDIA's headers and
//! on kernels that clang compiles from CUDA C++.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use itertools::Itertools;

use super::*;

const CLANG: &str = "clang-23/bin/clang";
const CC1: &str = "-cc1 -triple nvptx64-nvidia-cuda -w -O2";

/// A ptxas, with the newest PTX version that both it and clang have, and with its oldest GPU.
struct Toolkit {
    ptxas: &'static str,
    newest_ptx: &'static str,
    oldest_gpu: u32,
}

const NEW: Toolkit = Toolkit { ptxas: "ptxas-13.5/ptxas", newest_ptx: "9.3", oldest_gpu: 75 };
const OLD: Toolkit = Toolkit { ptxas: "ptxas-11.8/ptxas", newest_ptx: "7.8", oldest_gpu: 35 };

impl Toolkit {
    /// Each arch of our tables, with its oldest PTX version and the newest that these tools have.
    fn archs(&self) -> Vec<[String; 3]> {
        let facts: Value =
            serde_json::from_str(&read(repo("generated/nvptx-features.json"))).unwrap();
        let row = |arch: &Value| {
            let [name, oldest] = ["name", "min_ptx"].map(|key| arch[key].as_str().unwrap());
            let last = if name.starts_with("sm_101") { "8.8" } else { self.newest_ptx };
            [name, oldest, last.min(self.newest_ptx).max(oldest)].map(String::from)
        };
        facts["archs"].as_array().unwrap().iter().map(row).collect()
    }

    /// Runs ptxas on `out.ptx`, whose `.target` is `arch`.
    fn assemble(&self, scratch: &Scratch, arch: &str, flags: &[&str]) -> Run {
        let number: u32 = arch[3..].trim_end_matches(['a', 'f']).parse().unwrap();
        let gpu = if number < self.oldest_gpu {
            format!("sm_{}", self.oldest_gpu)
        } else {
            arch.replace("sm_101", "sm_110")
        };
        scratch.exec(
            tool(self.ptxas),
            [&["-arch", &gpu, "out.ptx", "-o", "out.cubin"], flags].concat(),
        )
    }

    /// Whether clang and ptxas build `k.ll` for `arch` and the PTX `version`.
    fn builds(&self, scratch: &Scratch, arch: &str, version: &str) -> bool {
        if !compile(scratch, arch, version) {
            return false;
        }
        let calls_libdevice = scratch.read("out.ptx").contains("__nv_");
        let flags: &[&str] = if calls_libdevice { &["-c"] } else { &[] };
        self.assemble(scratch, arch, flags).status == Some(0)
    }

    /// Runs `needs` on `k.ll`, checks its answer for every arch, and returns the archs that it lists.
    fn judge(&self, scratch: &Scratch, subject: &str) -> BTreeSet<String> {
        let mut needs = scratch.command(PROGRAM);
        needs.args(["needs", "k.ll", "--json", "--clang"]).arg(tool(CLANG));
        let answer = Run::of(needs.arg("--ptxas").arg(tool(self.ptxas))).code(0).json();
        let targets = answer["targets"].as_array().unwrap();
        let mut listed = BTreeSet::new();
        for [arch, oldest, newest] in self.archs() {
            if let Some(target) = targets.iter().find(|target| target["arch"] == arch) {
                let version = target["min_ptx"].as_str().unwrap();
                assert!(self.builds(scratch, &arch, version), "{subject}: {arch}, {version}");
                listed.insert(arch);
                continue;
            }
            for version in [oldest, newest].iter().dedup() {
                assert!(!self.builds(scratch, &arch, version), "{subject}: {arch}, {version}");
            }
        }
        assert_eq!(listed.len(), targets.len());
        println!("{subject}: {} archs, from {}", listed.len(), ranges(&answer)[0]);
        listed
    }
}

/// Compiles the CUDA C++ in `source` to `k.ll`.
fn to_ir(scratch: &Scratch, source: &Path, flags: &str) {
    let target = "-fcuda-is-device -target-cpu sm_100a -target-feature +ptx88";
    let arguments = format!("{CC1} {target} {flags} -emit-llvm -o k.ll -x cuda");
    Run::of(scratch.command(tool(CLANG)).args(arguments.split_whitespace()).arg(source)).code(0);
}

/// Compiles `k.ll` to `out.ptx`, and returns whether that succeeded.
fn compile(scratch: &Scratch, arch: &str, version: &str) -> bool {
    let target = format!("-target-cpu {arch} -target-feature +ptx{}", version.replace('.', ""));
    let arguments = format!("{CC1} -disable-llvm-passes {target} -S k.ll -o out.ptx");
    scratch.exec(tool(CLANG), arguments.split(' ')).status == Some(0)
}

fn statements_to_ir(scratch: &Scratch, statements: &[String]) {
    scratch.write("k.cu", harvest::kernels(statements));
    to_ir(scratch, Path::new("k.cu"), "");
}

/// The indices of those PTX `kernels` in which ptxas finds no error for `arch` and `version`.
fn accepted(scratch: &Scratch, kernels: &[&str], arch: &str, version: &str) -> Vec<usize> {
    let mut left: Vec<usize> = (0..kernels.len()).collect();
    loop {
        let mut ptx = format!(".version {version} .target {arch} .address_size 64\n");
        let mut owners = vec![None];
        for &index in &left {
            ptx += &format!(".entry {}\n", kernels[index]);
            owners.extend(kernels[index].split('\n').map(|_| Some(index)));
        }
        // The error in the last kernel keeps ptxas from starting its slow back end.
        scratch.write("out.ptx", ptx + ".entry stop() { mov.b32 undeclared, 0; }");
        let said = NEW.assemble(scratch, arch, &[]).stderr;
        let errors =
            said.lines().filter(|line| line.contains("; error") || line.contains("; fatal"));
        let lines =
            errors.filter_map(|line| line.split("out.ptx, line ").nth(1)?.split(';').next());
        let blamed = lines.filter_map(|line| *owners.get(line.parse::<usize>().unwrap() - 1)?);
        let blamed: BTreeSet<usize> = blamed.collect();
        left.retain(|index| !blamed.contains(index));
        // ptxas stops at a syntax error, and has then not read the kernels after it.
        if said.contains("'undeclared'") {
            return left;
        }
        assert!(!blamed.is_empty(), "{arch}: {said}");
    }
}

/// Takes about `count` of the headers' statements, and groups them by the archs on which ptxas
/// accepts each one. The largest group is first. A statement that no arch takes is left out.
fn groups(scratch: &Scratch, count: usize) -> Vec<(BTreeSet<String>, Vec<String>)> {
    let all = harvest::statements();
    let sample = all.iter().step_by(all.len() / count).cloned().collect_vec();
    println!("took {} of {} statements", sample.len(), all.len());
    statements_to_ir(scratch, &sample);
    assert!(compile(scratch, "sm_50", NEW.newest_ptx));
    let ptx = scratch.read("out.ptx");
    let kernels = ptx.split(".visible .entry").skip(1).collect_vec();
    assert_eq!(kernels.len(), sample.len());

    let mut archs_of: BTreeMap<usize, BTreeSet<String>> = BTreeMap::new();
    for [arch, _, newest] in NEW.archs() {
        // The newest archs need a PTX version that clang does not have.
        if *newest > *NEW.newest_ptx {
            continue;
        }
        for index in accepted(scratch, &kernels, &arch, &newest) {
            archs_of.entry(index).or_default().insert(arch.clone());
        }
    }
    let groups = archs_of.into_iter().map(|(index, archs)| (archs, sample[index].clone()));
    let groups = groups.into_group_map().into_iter().sorted();
    groups.sorted_by_key(|(_, members)| std::cmp::Reverse(members.len())).collect()
}

/// Judges `needs` on at least `wanted` statements, from the largest groups among about `sample_size`.
///
/// One run of `needs` takes seconds, so the statements of a group share a module. Each of them must
/// then build on every arch that is listed, and ptxas has refused each of them on every other arch.
fn judge_statements(sample_size: usize, wanted: usize) {
    const LARGEST_GROUP: usize = 30;

    let scratch = Scratch::new();
    let mut count = 0;
    for (archs, members) in groups(&scratch, sample_size) {
        let size = members.len().min(LARGEST_GROUP);
        let spread = (0..size).map(|index| members[index * members.len() / size].clone());
        statements_to_ir(&scratch, &spread.collect_vec());
        let listed = NEW.judge(&scratch, &format!("{size} statements"));
        assert_eq!(listed, archs, "{members:#?}");
        count += size;
        if count >= wanted {
            return;
        }
    }
    panic!("the sample has only {count} statements that some arch takes");
}

/// Judges `needs` on the first `count` kernels of `kernels.cu`. Those with an odd number are not
/// optimized.
fn judge_kernels(count: usize) {
    // The other kernels get the old ptxas, which has half as many archs and so takes half the time.
    const WITH_NEW_PTXAS: [usize; 6] = [0, 7, 14, 16, 17, 18];

    let scratch = Scratch::new();
    for number in 0..count {
        let passes = if number % 2 == 1 { "-disable-llvm-passes" } else { "" };
        to_ir(&scratch, &fixture("cuda/kernels.cu"), &format!("-DKERNEL={number} {passes}"));
        let toolkit = if WITH_NEW_PTXAS.contains(&number) { NEW } else { OLD };
        toolkit.judge(&scratch, &format!("kernel {number}"));
    }
}

#[test]
#[ignore = "needs clang, ptxas and CUDA's headers"]
fn the_tools_agree_on_a_few_statements_and_kernels() {
    judge_statements(40, 5);
    judge_kernels(2);
}

#[test]
#[ignore = "needs clang, ptxas and CUDA's headers"]
fn slow_the_tools_agree_on_200_statements_of_nvidias_headers() {
    judge_statements(450, 200);
}

#[test]
#[ignore = "needs clang and ptxas"]
fn slow_the_tools_agree_on_20_kernels_from_cuda_source() {
    judge_kernels(20);
}
