//! `--driver`: the branch decides.

use super::*;

fn max_ptx(driver: &str) -> Value {
    yes(&format!("--arch sm_75 --driver {driver}"))["targets"][0]["max_ptx"].clone()
}

#[test]
fn a_beta_or_a_jetsons_build_counts_as_its_branch() {
    yes("--arch sm_89 --ptx 8.4 --driver 550.40.82");
    yes("--arch sm_110a --driver 580.00");
    assert_eq!(max_ptx("565.57.01"), "8.6");
    assert_eq!(max_ptx("553.24"), "8.4");
}

#[test]
fn the_cuda_version_of_nvidia_smi_names_a_driver() {
    assert_eq!(max_ptx("12.4"), "8.4");
    assert_eq!(max_ptx("12.7"), "8.6");
    no("--gpu 8.7 --driver 540.4.0", "unknown", "CUDA Version that nvidia-smi shows");
}

#[test]
fn a_driver_may_have_dropped_the_gpu() {
    no("--gpu 6.1 --driver 595.71.05", "driver-too-new", "580 is the last");
    no("--code 61 --gpu 6.1 --driver 13.1", "driver-too-new", "580 is the last");
    yes("--gpu 6.1 --driver 580.126.09");
}

#[test]
fn a_version_is_echoed_as_it_was_typed() {
    for typed in ["540.4.0", "32.0.15.6094", "535.104.05-0ubuntu1", "r550"] {
        query(&format!("--arch sm_120 --driver {typed}")).code(1).prints(typed);
    }
}

#[test]
fn a_cuda_file_with_no_drivers_table_gets_ours() {
    let scratch = Scratch::new();
    scratch.copy(&fixture("format-1"), "");
    scratch.run("query --gpu 6.1 --driver 595.71.05").code(1).prints("580 is the last");
    scratch.run("query --code 90-real --cuda 12.9 --driver 535 --gpu 9.0").code(0);
}
