//! Tests `needs` on files of PTX.

use super::*;

const OLD_AND_NEW: &str = "shfl.idx.b32 r0, r1, 0, 31;\nnanosleep.u32 r0;";
const ITS_RANGES: [&str; 3] = ["sm_70 6.2 6.3", "sm_72 6.2 6.3", "sm_75 6.3 6.3"];

#[test]
fn a_kernel_gets_both_ends_of_its_range_whatever_its_own_lines_say() {
    let scratch = Scratch::new();
    fake_ptxas(&scratch);
    let cases = [
        (".version 6.3\n.target sm_70", None),
        (".version 7.0\n.target sm_70", Some("`.version 7.0`, which fails on its sm_70")),
        (".version 7.0\n.target sm_80", Some("`.target sm_80`, which fails")),
        (".version 9.9\n.target sm_70", Some("`.version 9.9`, which was not tried")),
        (".version 99\n.target sm_99", Some("`.target sm_99`, which was not tried")),
        ("\n", Some("lacks its `.target` or its `.version`")),
    ];
    for (directives, warning) in cases {
        let saved = kernel(directives, OLD_AND_NEW).replace('\n', "\r\n");
        scratch.write("k.ptx", &saved);
        let answer = scratch.run("needs k.ptx --ptxas ./ptxas --json").code(0).json();
        assert_eq!(ranges(&answer), ITS_RANGES, "{directives}");
        assert_eq!(answer["warnings"][0]["kind"], "not-tried");
        match warning {
            Some(words) => assert!(answer["warnings"][1].to_string().contains(words), "{answer}"),
            None => assert_eq!(kinds(&answer, "warnings"), ["not-tried"]),
        }
        assert_eq!(scratch.read("k.ptx"), saved);
    }
}

#[test]
fn the_text_gives_the_verdict_and_the_lines_that_set_each_limit() {
    let scratch = Scratch::new();
    fake_ptxas(&scratch);
    scratch.write("k.ptx", kernel(".version 6.3\n.target sm_70", OLD_AND_NEW));
    let expected = "\
k.ptx builds for sm_70 to sm_75.
On sm_70 it needs PTX 6.2 to 6.3, and at least CUDA 9.2 with driver 396.26.
Not sm_62:
  k.ptx:7: nanosleep requires sm_70
Not sm_80:
  k.ptx:6: shfl is not supported from 6.4
Not PTX 6.1:
  k.ptx:7: nanosleep requires 6.2
Not PTX 6.4:
  k.ptx:6: shfl is not supported from 6.4
Built with the ptxas of CUDA 11.8.
Not tried, because the ptxas of CUDA 11.8 lacks them: sm_88, sm_90a, sm_100 or newer.
";
    assert_eq!(scratch.run("needs k.ptx --ptxas ./ptxas").code(0).stdout, expected);
}

#[test]
fn a_gpu_gets_a_yes_only_if_ptxas_assembles_the_file_for_it() {
    let scratch = Scratch::new();
    fake_ptxas(&scratch);
    scratch.write("k.ptx", kernel(".version 6.3\n.target sm_70", OLD_AND_NEW));
    let needs = |flags: &str| scratch.run(&format!("needs k.ptx {flags}"));
    needs("--ptxas ./ptxas --gpu A100,9.0").code(0).prints("For GPU 9.0, use sm_75 and PTX 6.3.");
    let too_new = needs("--ptxas ./ptxas --gpu 8.0,12.0 --json").code(1).json();
    assert_eq!(kinds(&too_new, "problems"), ["not-tried"]);

    // This ptxas takes the file for its oldest GPU, and refuses it for sm_90.
    let refusal = "echo 'ptxas error   : too much shared data'; exit 255";
    let picky = format!(r#"[ "$2" = sm_90 ] && grep -q shfl "$3" && {{ {refusal}; }}"#);
    scratch.script("picky", &format!("{picky}\nexec ./ptxas \"$@\""));
    let run = needs("--ptxas ./picky --gpu 8.0,9.0").code(1).prints("For GPU 8.0, use sm_75");
    assert!(run.stdout.starts_with("no: k.ptx cannot be built for GPU 9.0:\n  too much shared"));
}

#[test]
fn a_file_that_no_directives_would_mend_as_it_is_saved_is_a_no() {
    let scratch = Scratch::new();
    fake_ptxas(&scratch);
    scratch
        .write("k.ptx", format!("\u{feff}{}", kernel(".version 6.3\n.target sm_70", OLD_AND_NEW)));
    let answer = scratch.run("needs k.ptx --ptxas ./ptxas --json").code(1).json();
    assert_eq!(kinds(&answer, "problems"), ["as-saved"]);
    assert_eq!(ranges(&answer), ITS_RANGES);
}

#[test]
fn a_pipe_gets_the_answer_of_a_file() {
    let scratch = Scratch::new();
    fake_ptxas(&scratch);
    scratch.write("k.ptx", kernel(".version 6.3\n.target sm_70", OLD_AND_NEW));
    let script = r#"cat k.ptx | "$0" needs /dev/stdin --ptxas ./ptxas --json"#;
    let answer = scratch.exec("sh", ["-c", script, PROGRAM]).code(0).json();
    assert_eq!(ranges(&answer), ITS_RANGES);
    assert_eq!(kinds(&answer, "warnings"), ["not-tried"]);
}

#[test]
fn a_syntax_error_is_not_reported_as_no_arch() {
    let scratch = Scratch::new();
    fake_ptxas(&scratch);
    let directives = ".version 7.0\n.target sm_80";
    scratch.write("k.ptx", kernel(directives, "shfl.idx.b32 r0;\nredux.sync r0;"));
    scratch
        .run("needs k.ptx --ptxas ./ptxas")
        .code(1)
        .prints("no: no one arch")
        .prints("k.ptx:7: redux")
        .prints("k.ptx:6: shfl");
    scratch.write("k.ptx", kernel(directives, "redux.sync r0;\ntypo;"));
    let run =
        scratch.run("needs k.ptx --ptxas ./ptxas").code(2).says("k.ptx:7: Parsing error near typo");
    assert!(run.stdout.is_empty() && !run.stderr.contains("redux"), "{run:?}");
}

#[test]
fn a_missing_or_blank_file_and_a_silent_tool_are_errors() {
    let scratch = Scratch::new();
    fake_ptxas(&scratch);
    scratch.run("needs k.ptx --ptxas ./ptxas").code(2).says("no such file");
    scratch.write("k.ptx", "// nothing\n.version 7.0\n.target sm_80\n");
    scratch.run("needs k.ptx --ptxas ./ptxas").code(2).says("holds no PTX code");
    scratch.write("k.ptx", kernel("", "crash;"));
    scratch.run("needs k.ptx --ptxas ./none").code(2).says("is missing");
    scratch.script("crashes", r#"grep -qs crash "$3" && exit 139; exec ./ptxas "$@""#);
    scratch.run("needs k.ptx --ptxas ./crashes").code(2).says("neither assembled nor refused");
}

#[test]
#[ignore = "needs ptxas and llc"]
fn real_ptxas_tells_what_real_kernels_need() {
    let scratch = Scratch::new();
    let needs = |ptxas: &str| scratch.run_on("needs k.ptx --json --ptxas", &tool(ptxas));
    scratch.write("k.ptx", kernel(".version 9.9\n.target sm_99", OLD_AND_NEW));
    for ptxas in ["ptxas-11.8/ptxas", "ptxas-13.5/ptxas"] {
        assert_eq!(ranges(&needs(ptxas).code(0).json()), ITS_RANGES);
    }

    // This PTX comes from llc, and calls an external function that only a linker could resolve.
    let ir = "declare void @elsewhere()
        define ptx_kernel void @k() {
          call void @elsewhere()
          call void @llvm.nvvm.tcgen05.fence.before.thread.sync()
          ret void
        }";
    scratch.write("k.ll", ir);
    let flags = ["-mtriple=nvptx64-nvidia-cuda", "-mcpu=sm_100a", "k.ll", "-o", "k.ptx"];
    scratch.exec(tool("llvm-22/bin/llc"), flags).code(0);
    let found = ranges(&needs("ptxas-13.5/ptxas").code(0).json());
    assert_eq!(found[..3], ["sm_100a 8.6 9.5", "sm_100f 8.8 9.5", "sm_101a 8.6 8.8"]);
    assert_eq!(found.len(), 10);

    let two_gpus = "wgmma.fence.sync.aligned;\ntcgen05.fence::before_thread_sync;";
    scratch.write("k.ptx", kernel(".version 8.0\n.target sm_90a", two_gpus));
    assert_eq!(needs("ptxas-13.5/ptxas").code(1).json()["problems"][0]["kind"], "no-arch");
    scratch.write("k.ptx", kernel(".version 8.0\n.target sm_90a", "add.u32 r0 r1;"));
    needs("ptxas-13.5/ptxas").code(2).says("k.ptx:6: Parsing error near 'r1': syntax error");
}

#[test]
#[ignore = "needs ptxas"]
fn what_ptxas_says_of_the_file_as_saved_is_passed_on() {
    let scratch = Scratch::new();
    let is_refused = |text: String| {
        scratch.write("k.ptx", text);
        let answer = scratch.run_on("needs k.ptx --json --ptxas", &tool("ptxas-11.8/ptxas")).json();
        kinds(&answer, "problems") == ["as-saved"]
    };
    let clean = kernel(".version 7.8\n.target sm_90", "");
    assert!(!is_refused(clean.clone()));
    assert!(!is_refused(kernel("", "")));
    assert!(is_refused(format!("\u{feff}{clean}")));
    assert!(is_refused(kernel(".target sm_90\n.version 7.8", "")));
    assert!(is_refused(clean + ".version 7.8\n.target sm_90\n.entry other() { }"));
}
