//! `--code`: what a binary holds, and where it loads.

use super::*;

fn entry(arch: &str, kind: &str) -> Value {
    json!({"arch": arch, "kind": kind})
}

#[test]
fn a_cubin_loads_only_within_its_major_version() {
    let json = no("--code 90-real --gpu 12.0", "wrong-gpu", "add the sm_120 cubin");
    assert_eq!(json["code"], json!([entry("sm_90", "cubin")]));
    assert_eq!(json.get("loads"), Some(&Value::Null));
    no("--arch 80-real --gpu 9.0", "wrong-gpu", "only for GPUs 8.x");
    no("--code 80-real --gpu 8.7", "wrong-gpu", "Tegra");

    let list = "--code 75-real;80-real;90-real;120-real --gpu 8.9";
    assert_eq!(yes(list)["loads"], entry("sm_80", "cubin"));
    ask(list).code(0).prints("yes: GPU 8.9 loads the sm_80 cubin");
}

#[test]
fn pytorchs_list_reaches_a_newer_gpu_only_through_ptx() {
    no("--code 7.5;8.0;9.0 --gpu 12.0", "wrong-gpu", "no entry loads");
    assert_eq!(yes("--code 7.5;8.0;9.0+PTX --gpu 12.0")["loads"], entry("sm_90", "ptx"));
    assert_eq!(yes("--code 7.5;8.0;9.0+PTX --gpu 9.0")["loads"], entry("sm_90", "cubin"));
    assert_eq!(yes("--arch 7.5;8.0;9.0 --gpu 12.0")["warnings"][0]["kind"], "use-code");
    assert_eq!(yes("--arch 7.5;8.0;9.0")["warnings"], json!([]));
}

#[test]
fn a_toolkit_names_what_it_cannot_build_and_gives_the_rest() {
    no("--code -gencode~arch=compute_70,code=sm_70 --cuda 13.0", "cuda-too-new", "dropped");
    no("--code -gencode~arch=compute_70,code=sm_75 --cuda 13.0", "cuda-too-new", "sm_70");
    let list = "--code 70-real;80-real;120-virtual --cuda 13.0";
    let json = no(list, "cuda-too-new", "sm_70");
    assert_eq!(json["cannot_build"], json!([entry("sm_70", "cubin")]));
    assert_eq!(json["advised"], json!([entry("sm_80", "cubin"), entry("sm_120", "ptx")]));
    ask(list).code(1).prints("-DCMAKE_CUDA_ARCHITECTURES=\"80-real;120-virtual\"");
}

#[test]
fn nvccs_ptx_needs_its_own_driver_and_its_cubins_only_the_major_version() {
    let machine = "--cuda 13.2 --driver 580.126.09 --gpu 9.0";
    let json = no(&format!("--code 90-virtual {machine}"), "driver-too-old", "writes PTX 9.2");
    assert!(json.to_string().contains("only up to PTX 9.0"));
    yes(&format!("--code 90-real {machine}"));
    no("--code 90-real --cuda 13.2 --driver 575.51.03 --gpu 9.0", "driver-too-old", "driver 580");
    assert_eq!(
        yes("--code 90-virtual --driver 550 --gpu 9.0")["warnings"][0]["kind"],
        "unknown-toolkit"
    );
}

#[test]
fn with_no_gpu_it_lists_those_that_are_covered() {
    let covered = |arguments: &str| column(&yes(arguments)["covers"], "gpu").join(" ");
    assert_eq!(covered("--code 80-real;100f-real"), "sm_80 sm_86 sm_88 sm_89 sm_100 sm_103 sm_107");
    assert_eq!(covered("--code 89 --driver 550"), "sm_89 sm_90");
    ask("--code 120-virtual").code(0).prints("\nnewer ");
}

#[test]
fn all_is_the_toolkits_list() {
    let json = yes("--code all-major --cuda 12.4");
    assert_eq!(column(&json["code"], "arch").join(" "), "sm_50 sm_60 sm_70 sm_80 sm_90 sm_90");
    query("--code all").code(2).says("toolkit");
}

#[test]
fn a_bad_list_names_its_item() {
    query("--code 80;Hoper").code(2).says("at `Hoper`");
    query("--code 80;95").code(2).says("no such arch");
    query("--code 80 --arch 80").code(2);
}
