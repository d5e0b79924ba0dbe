//! `explain`

mod compilers;
mod functions;
mod harvest;
mod logs;
mod mistakes;
mod pipe;
mod refusals;
mod reports;
mod retry;
mod selection;

use serde_json::Value;

use crate::support::*;

fn explain(log: impl AsRef<[u8]>, flags: &str) -> Run {
    let scratch = Scratch::new();
    scratch.write("log", log);
    let log = std::fs::File::open(scratch.path("log")).unwrap();
    Run::of(scratch.command(PROGRAM).arg("explain").args(flags.split_whitespace()).stdin(log))
}

fn messages(log: impl AsRef<[u8]>) -> Vec<Value> {
    explain(log, "--json").code(0).json()["messages"].as_array().unwrap().clone()
}

const TOO_NEW: &str = "nvcc fatal   : Unsupported gpu architecture 'compute_120'";

#[test]
fn each_sample_gets_its_answer() {
    for line in read(fixture("explain/messages.tsv")).lines().skip(1) {
        let [message, flags, part] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        explain(message, flags).code(0).prints(part);
    }
}

#[test]
fn clangs_flags_warn_of_a_ptx_that_its_builtins_lack() {
    Scratch::new().run("query --arch sm_120 --ptx 9.3").prints("above PTX 9.2, clang refuses");
    assert!(!Scratch::new().run("query --arch sm_120 --ptx 9.2").stdout.contains("builtins"));
}

#[test]
fn the_flags_tell_what_the_log_does_not() {
    explain(TOO_NEW, "--cuda 12.4").code(0).prints("PTX for compute_90").prints("--cuda 12.4");
    explain(TOO_NEW, "--cuda 12.9").code(0).prints("the build ran another toolkit's");
    explain("Unsupported gpu architecture 'compute_native'", "--gpu 4090")
        .prints("write compute_89");
    explain("Feature 'cp.async' requires .target sm_80 or higher", "--gpu T4").prints("GPU 7.5");
    explain("CUDA error: no kernel image is available for execution on the device", "--gpu 5090")
        .prints("sm_120, with CUDA 12.8 or newer")
        .prints("inspect PATH --gpu 12.0 --native");
    explain(
        "the provided PTX was compiled with an unsupported toolchain.",
        "--gpu 8.9 --driver 535.54.03",
    )
    .prints("CUDA 12.2 or older")
    .prints("inspect PATH --gpu 8.9 --driver 535.54.03\n");
}

#[test]
fn a_log_as_it_is_saved_gives_the_same() {
    let clean = format!("make: start\n{TOO_NEW}\n{TOO_NEW}\n");
    let expected = messages(&clean);
    assert_eq!((expected.len(), &expected[0]["line"]), (1, &Value::from(2)));
    let coloured =
        clean.replace("'compute_120'", "'\x1b[1mcompute_120\x1b[0m'").replace('\n', "\r\n");
    let powershell = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let with_other_bytes = [b"\xff\x80 ", clean.as_bytes()].concat();
    let from_a_web_page = clean.replace(' ', "\u{a0}").into_bytes();
    for log in [coloured.into_bytes(), powershell, with_other_bytes, from_a_web_page] {
        assert_eq!(messages(log), expected);
    }
}

#[test]
fn a_log_with_only_a_warning_is_not_called_explained_in_full() {
    let warning = "nvcc warning : Support for offline compilation for architectures prior to \
                   '<compute/sm/lto>_75' will be removed in a future release";
    explain(warning, "").code(0).prints("if something failed").prints("in a future release");
    assert!(!explain(format!("{warning}\n{TOO_NEW}"), "").stdout.contains("if something failed"));
}

#[test]
fn gencode_is_not_suspected_if_the_log_shows_the_arch_flag() {
    let error = "nvcc fatal : Unsupported gpu architecture 'sm_110'";
    explain(error, "").code(0).prints("-gencode");
    let run = explain(format!("nvcc -arch=sm_110 -c k.cu\n{error}"), "").code(0);
    assert!(!run.stdout.contains("-gencode"), "{}", run.stdout);
}

#[test]
fn a_windows_path_is_quoted_as_it_is() {
    let line = r"error in C:\new\nodes.py: the kernel requires sm_80 or newer";
    assert_eq!(messages(line)[0]["message"], line);
}

#[test]
fn a_log_with_no_known_message_is_a_no() {
    explain("", "").code(1).prints("No message of the log has a known cause.");
    explain("'znver9' is not a recognized processor for this target", "").code(1);
    explain("Unsupported .version 99999999999.4; current version is '7.8'", "").code(1);
    Scratch::new().run("explain missing.log").code(2).says("missing.log");
}

#[test]
fn what_the_tables_lack_is_called_unknown() {
    explain("Unsupported .version 9.9; current version is '9.8'", "")
        .code(0)
        .prints("unknown toolkit");
    explain("Unsupported gpu architecture 'compute_990'", "")
        .code(0)
        .prints("no toolkit in the tables");
    explain("Feature '.odd' not supported on .target 'sm_120'", "").code(0).prints("not measured");
}

#[test]
fn the_verdict_comes_first_and_has_no_colour_in_a_pipe() {
    let run = explain(TOO_NEW, "").code(0);
    assert!(run.stdout.starts_with("Explained 1 message of the log.\n"), "{}", run.stdout);
    assert!(!run.stdout.contains('\x1b'));
}

#[test]
fn a_tool_that_brings_its_own_ptxas_gets_its_own_setting() {
    const REFUSAL: &str = "ptxas fatal   : Value 'sm_110a' is not defined for option 'gpu-name'";
    for (tool, setting) in [
        ("k.mojo:3:1: error:", "MODULAR_NVPTX_COMPILER_PATH to the ptxas of CUDA 13.0 or newer"),
        ("File \"/env/triton/backends/nvidia/compiler.py\"\n", "TRITON_PTXAS_PATH"),
        ("jaxlib.xla_extension.XlaRuntimeError:", "--xla_gpu_cuda_data_dir"),
    ] {
        let found = messages(format!("{tool} {REFUSAL}"));
        assert!(found[0]["fixes"][0].as_str().unwrap().contains(setting), "{found:?}");
    }
    // nvcc always runs the ptxas of its own toolkit.
    let of_nvcc = explain(format!("building triton/x.cu\n{TOO_NEW}"), "").code(0);
    assert!(!of_nvcc.stdout.contains("TRITON"));
}

#[test]
fn a_failed_search_for_the_gpu_is_not_mended_by_another() {
    for log in [
        "nvcc fatal   : Unsupported gpu architecture 'compute_No CUDA devices found.'",
        "Cannot find valid GPU for '-arch=native', default arch is used",
    ] {
        let run = explain(log, "").code(0).prints("sees no GPU");
        assert!(!run.stdout.contains("--native"), "{}", run.stdout);
        explain(log, "--gpu 4090").prints("-DCMAKE_CUDA_ARCHITECTURES=89");
    }
}

#[test]
fn no_answer_asks_for_a_flag_that_was_given() {
    for line in read(fixture("explain/messages.tsv")).lines().skip(1) {
        let message = line.split('\t').next().unwrap();
        let run = explain(message, "--gpu 8.6,9.0 --cuda 12.4 --llvm 21 --driver 550");
        assert!(
            !run.stdout.contains("again with --") && !run.stdout.contains("without --"),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn several_errors_get_the_one_arch_that_mends_them_all() {
    let log = "k.cu(1): error: identifier \"__dp4a\" is undefined\n\
               k.cu(2): error: identifier \"__reduce_add_sync\" is undefined\n\
               Feature 'f16 arithmetic' requires .target sm_53 or higher\n";
    let run = explain(log, "").code(0).prints("compiling for sm_80 mends them all");
    assert!(!run.stdout.contains("compile for sm_61") && !run.stdout.contains("compile for sm_53"));
    assert_eq!(explain(log, "--gpu 4090 --json").json()["arch"], "sm_89");
    assert_eq!(explain(log, "--gpu T4 --json").json()["arch"], Value::Null);
    // CUDA 12.4 lacks this GPU, so only PTX can reach it.
    let flags = "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_80,code=compute_80";
    explain(log, "--gpu 5090 --cuda 12.4").code(0).prints(&format!("`{flags}`"));
    let query = ["query", "--gpu", "5090", "--cuda", "12.4", &format!("--code={flags}")];
    Scratch::new().exec(PROGRAM, query).code(0);
    let wgmma = format!("{log}Instruction 'wgmma.fence' not supported on .target 'sm_90'");
    assert_eq!(explain(wgmma, "--json").json()["arch"], "sm_90a");
}
