//! `--llvm`, `--min-arch` and `--min-cuda`, and the size of a file.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::support::*;

/// What Python prints for `expression`, with the functions of the file that `arguments` ask for.
fn python(arguments: &str, expression: &str) -> String {
    let scratch = Scratch::new();
    scratch.run(&format!("emit {arguments} --out t.py")).code(0);
    let program = format!("from t import *\nprint({expression})");
    scratch.exec("python3", ["-c", &program]).code(0).stdout.trim().to_owned()
}

#[test]
#[ignore = "needs Python"]
fn what_is_left_out_has_no_answer() {
    let file = format!("{} has --needs dp4a --min-arch 8.0 --min-cuda 11.1", super::FUNCTIONS);
    let calls = "max_ptx(11000), max_ptx(11010), min_ptx('sm_75'), best_arch(75, 12000), \
        best_arch(90, 11000), best_arch(90, 11010), toolkit_has(11000, 'sm_80'), \
        includes('sm_90', 'sm_75'), includes('sm_90', 'sm_80'), has('sm_75', 80, 'dp4a'), ARCHS[0]";
    assert_eq!(python(&file, calls), "None 71 None None None sm_86 False False True False sm_80");
}

#[test]
fn rows_are_few_and_have_round_numbers() {
    let scratch = Scratch::new();
    let needs = "wgmma,shfl,dp4a,cp.async,ldmatrix,tcgen05,cvt.e2m1x2,cp.async.bulk,redux.sync,\
        stmatrix,elect.sync,setmaxnreg,shfl.sync,nanosleep,match.sync";
    scratch.run(&format!("emit has --needs {needs} --out t.py")).code(0);
    assert!(scratch.read("t.py").matches("\n    (").count() < 80);
    scratch.run("emit specific_arch --out t.py").code(0);
    let text = scratch.read("t.py");
    assert!(text.contains("(101, 101, 13000, _NEWER, \"sm_110a\"),  # this GPU is now sm_110"));
    let mut rows = text.lines().filter(|line| line.starts_with("    ("));
    assert!(rows.all(|row| !row.contains("12089") && !row.contains("999")));
}

/// Puts each answer through that LLVM's llc, and then through the toolkit's ptxas.
#[test]
#[ignore = "needs Python, llc and ptxas"]
fn with_llvm_every_answer_builds() {
    let scratch = Scratch::new();
    scratch.write("k.ll", "define ptx_kernel void @k() { ret void }");
    let toolkits = [("11.8", 11080), ("12.9", 12090), ("13.5", 13050)];
    for major in [21, 22] {
        let file = format!(
            "max_ptx driver_max_ptx best_arch family_arch specific_arch archs --llvm {major}"
        );
        let answers = "*{f'{f(gpu, cuda)},{ptx(cuda)},{cuda}' for gpu in range(10, 140) \
            for f in (best_arch, family_arch, specific_arch) for ptx in (max_ptx, driver_max_ptx) \
            for cuda in range(7000, 14000, 10) if f(gpu, cuda)}";
        let answers = python(&file, answers);
        let answers = answers.split(' ').map(|answer| answer.split(',').collect_tuple().unwrap());
        let by_flags = answers.map(|(arch, ptx, cuda)| ((arch, ptx), cuda)).into_group_map();
        for ((arch, ptx), cudas) in &by_flags {
            let flags = format!("-mtriple=nvptx64 -mcpu={arch} -mattr=+ptx{ptx} k.ll -o k.ptx");
            let run = scratch.exec(tool(&format!("llvm-{major}/bin/llc")), flags.split(' '));
            assert_eq!(run.code(0).stderr, "", "{flags}");
            let head = format!(".version {}.{}\n.target {arch}", &ptx[..1], &ptx[1..]);
            assert!(scratch.read("k.ptx").contains(&head), "{flags}");
            for (name, _) in toolkits.iter().filter(|(_, cuda)| cudas.contains(&&*cuda.to_string()))
            {
                scratch
                    .exec(tool(&format!("ptxas-{name}/ptxas")), ["-arch", arch, "k.ptx"])
                    .code(0);
            }
        }
        let chosen: BTreeSet<&str> = by_flags.keys().map(|(arch, _)| *arch).collect();
        assert_eq!(python(&file, "*sorted(ARCHS)"), chosen.iter().join(" "));
        println!("LLVM {major}: {} pairs of an arch and a PTX version", by_flags.len());
    }
}
