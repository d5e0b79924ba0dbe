//! The layout of the text answer, and the answers for several GPUs.

use super::*;

fn first_line(arguments: &str) -> String {
    ask(arguments).stdout.lines().next().unwrap().to_owned()
}

#[test]
fn every_answer_opens_with_its_verdict() {
    for (arguments, verdict) in [
        ("--gpu 4090", "yes: compile for sm_89"),
        ("--needs cp.async", "yes: you can compile for sm_80 or newer"),
        ("--arch 80,90 --gpu 9.0", "yes: you can compile for sm_80, sm_90 as PTX"),
        ("--arch 87,120 --mix", "yes: compile the module for sm_120"),
        ("--arch 70 --gpu 8.0 --cuda 13.0", "as PTX, but not with nvcc"),
        ("--code 80-real --gpu 8.6", "yes: GPU 8.6 loads the sm_80 cubin"),
        ("--code 90-real", "yes: the binary loads on 1 of the"),
        ("--code 90-virtual --gpu 9.0 --driver 550", "PTX, if CUDA 12.4 or older built the PTX"),
        ("--arch 80 --cuda 99.0", "sm_80, if CUDA 99.0 supports all that CUDA"),
        ("--arch 120 --cuda 12.6", "no: sm_120 needs CUDA 12.8"),
        ("--code 80-real --gpu 9.0", "no: no entry loads"),
        ("--needs shfl.sync.up.b32", "not known: `shfl.sync.up.b32` was not measured"),
        ("--arch 80 --ptx 9.9", "not known: no known LLVM or toolkit has PTX 9.9"),
    ] {
        assert!(first_line(arguments).contains(verdict), "{}", first_line(arguments));
    }
}

#[test]
fn the_verdict_has_colour_only_where_it_is_wanted() {
    let scratch = Scratch::new();
    let has_colour = |variables: &[&str]| {
        let mut command = scratch.command(PROGRAM);
        command.args(["query", "--arch", "80"]).env_remove("NO_COLOR");
        Run::of(command.envs(variables.iter().map(|name| (name, "1")))).stdout.contains('\x1b')
    };
    assert!(!has_colour(&[]));
    assert!(has_colour(&["CLICOLOR_FORCE"]));
    assert!(!has_colour(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_row_without_a_working_version_is_only_in_the_json() {
    assert!(!ask("--arch 120 --cuda 12.6").code(1).stdout.contains("min PTX"));
    assert_eq!(query("--arch 120 --cuda 12.6").json()["targets"][0]["max_ptx"], "8.5");
}

#[test]
fn archs_that_need_the_same_versions_share_a_row() {
    let text = ask("--needs cp.async").code(0).prints("sm_89/90 ").stdout;
    let rows = text.lines().filter(|line| line.starts_with("sm_"));
    let shown: usize = rows.map(|row| row.split('/').count()).sum();
    assert_eq!(shown, column(&yes("--needs cp.async")["targets"], "arch").len());
}

#[test]
fn a_note_that_says_nothing_is_left_out() {
    assert_eq!(ask("--gpu A100,RTX~5090").code(0).stderr, "");
    assert!(!ask("--needs add.f16").code(0).stdout.contains("measured as"));
}

#[test]
fn several_gpus_get_a_cubin_each_and_ptx_for_the_newest() {
    for (arguments, list) in [
        ("--gpu A100,H100,5090 --cuda 12.8", "80-real;90-real;120"),
        ("--gpu 10.0,12.0 --needs cvt.e2m1x2", "100f-real;120f"),
        ("--gpu 8.0,12.0 --llvm 19", "80-real;120"),
    ] {
        ask(arguments).code(0).prints(&format!("ARCHITECTURES=\"{list}\""));
        assert_eq!(first_line(arguments), format!("yes: ship {list}"));
    }
}

#[test]
fn the_minimums_are_those_of_the_most_demanding_gpu() {
    let target = &yes("--gpu A100,H100,5090 --cuda 12.8")["targets"][0];
    assert_eq!(target["min_driver"], "570.26");
    assert_eq!(target["min_cuda"], "12.8");
    assert_eq!(yes("--gpu 3.5,12.0")["targets"][0]["min_driver"], json!(null));
}

#[test]
fn a_driver_that_cannot_run_the_gpu_is_a_no() {
    no("--gpu 12.0 --driver 550", "driver-too-old", "GPU 12.0 (sm_120) needs driver 570");
    no("--arch 80 --gpu 9.0 --driver 470", "driver-too-old", "GPU 9.0");
    no("--arch 61 --gpu 6.1 --ptx 9.1", "driver-too-new", "580 is the last for GPU 6.1");
    no("--code 35-real --driver 580", "wrong-gpu", "on no known GPU");
}

#[test]
fn a_renamed_gpu_is_one_gpu_under_two_names() {
    for arguments in ["--code compute_110", "--code sm_110a", "--cuda 13.0"] {
        ask(&format!("{arguments} --gpu 10.1")).code(0).prints("needs a driver of CUDA 13.0");
    }
    no("--code compute_110 --gpu 10.1 --driver 12.9", "driver-too-old", "PTX 9.0");
    no("--code sm_101 --gpu 10.1 --driver 13.0", "wrong-gpu", "renamed to sm_110");
    assert_eq!(column(&yes("--gpu 10.1")["targets"], "arch"), ["sm_101"]);
}
