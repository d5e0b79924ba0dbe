//! Answers on loading that follow published rules and public reports.

use super::*;

#[test]
fn a_jetson_shares_cubins_from_cuda_13_2() {
    yes("--code 8.0 --gpu 8.7 --cuda 13.2 --driver 13.2");
    yes("--arch 86-real --gpu 8.7 --cuda 13.2");
    for limits in ["", "--cuda 12.6", "--cuda 13.2 --driver 13.0"] {
        no(&format!("--code 8.0 --gpu 8.7 {limits}"), "wrong-gpu", "reports differ");
    }
    no("--code 8.7 --gpu 8.9 --cuda 13.2", "wrong-gpu", "share no cubins");
}

#[test]
fn a_cubin_from_before_a_rename_is_not_measured() {
    no(
        "--code sm_101 --gpu 11.0",
        "wrong-gpu",
        "renamed to sm_110, and whether it still loads is not measured",
    );
}

#[test]
fn an_old_driver_is_a_no_with_every_cure() {
    no("--cuda 13.0 --driver 535", "driver-too-old", "nothing that CUDA 13.0 builds loads");
    yes("--cuda 13.0 --driver 535 --ptx 8.0");
    no("--code 8.0 --gpu 8.0 --cuda 11.8 --driver 451.48", "driver-too-old", "452.39");
    yes("--code 8.0 --gpu 8.0 --cuda 11.8 --driver 452.39");
    yes("--code 8.0 --gpu 8.0 --cuda 11.8 --driver 450.80.02");

    let ptx = "--code 80-virtual --gpu 9.0 --driver 535.104.05";
    no(
        &format!("{ptx} --cuda 12.8"),
        "driver-too-old",
        "would do is CUDA 12.2; on a data-centre GPU, the package cuda-compat",
    );
    yes(&format!("{ptx} --cuda 12.2"));

    let answer = no(
        "--code 120-real --gpu 12.0 --driver 550.54.15",
        "driver-too-old",
        "GPU 12.0 (sm_120) needs driver 570",
    );
    assert!(!answer.to_string().contains("cuda-compat"));
}

#[test]
fn the_toolkit_that_is_asked_for_has_the_instruction() {
    let answer = no("--gpu 9.0 --cuda 11.7 --needs wgmma", "cuda-too-old", "CUDA 12.0");
    assert!(!answer["problems"].to_string().contains("11.8"));
}

#[test]
fn no_flag_names_what_its_tool_lacks() {
    assert!(
        !ask("--arch sm_88").code(0).prints("PyTorch refuses sm_88").stdout.contains("LIST=8.8")
    );
    assert!(
        !ask("--arch sm_21")
            .code(0)
            .prints("arch=compute_20,code=sm_21")
            .stdout
            .contains("compute_21")
    );
}

#[test]
fn a_list_with_no_gpu_names_its_drivers_and_what_it_leaves_out() {
    let answer = yes("--code 80-real;90 --cuda 12.4");
    let driver = |gpu: &str| {
        let covers = answer["covers"].as_array().unwrap();
        covers.iter().find(|row| row["gpu"] == gpu).unwrap()["min_driver"].clone()
    };
    assert_eq!(["sm_80", "sm_120"].map(driver), ["525.60.13", "570.26"]);
    assert!(answer["uncovered"].as_array().unwrap().contains(&json!("sm_75")));
    ask("--code 80-real;90").prints("7.2, 7.5, 8.7\n").prints("The drivers are for CUDA 11.8");
}

#[test]
#[cfg(unix)]
fn the_table_of_an_nvidia_smi_that_warns_is_read() {
    let scratch = Scratch::new();
    let table = "echo '| NVIDIA-SMI 550.54.15  Driver Version: 550.54.15  CUDA Version: 12.4 |'";
    let warning = "echo 'WARNING: infoROM is corrupted at gpu 0000:00:04.0'";
    scratch.script(
        "nvidia-smi",
        &format!("if [ $# = 0 ]; then {table}; else echo 8.9; fi; {warning}; exit 14"),
    );
    let mut command = scratch.command(PROGRAM);
    Run::of(command.args(["query", "--native"]).env("PATH", &scratch.root))
        .code(0)
        .says("GPU 8.9, driver 550.54.15");
}

#[test]
fn a_toolkit_that_the_driver_cannot_load_is_a_no_with_any_gpu() {
    let machine = "--cuda 13.0 --driver 570.133.20";
    for more in ["", "--llvm 21", "--needs wgmma", "--gpu B200"] {
        no(&format!("{machine} {more}"), "driver-too-old", "nothing that CUDA 13.0 builds loads");
    }
    let answer = query(&format!("{machine} --gpu B200")).code(1).json();
    assert_eq!(answer["flags"][1]["text"], "-mcpu=sm_100 -mattr=+ptx86");
}

#[test]
fn a_cubin_of_cuda_12_needs_528_33_on_windows() {
    no("--code 80-real --cuda 12.4 --gpu 8.0 --driver 526.98", "driver-too-old", "528.33");
    yes("--code 80-real --cuda 12.4 --gpu 8.0 --driver 528.33");
}

#[test]
fn the_modes_that_pack_with_zstd_need_driver_550() {
    let asked =
        |mode: &str| format!("--code nvcc~-arch=sm_80~{mode} --cuda 12.8 --gpu 8.0 --driver 535");
    for mode in ["--compress-mode=size", "-Xfatbin=-compress-mode=balance"] {
        no(&asked(mode), "driver-too-old", "zstd needs driver 550");
    }
    yes(&asked("--compress-mode=speed"));
}

#[test]
fn a_mended_list_keeps_its_ptx() {
    let answer = query("--code 7.5~8.6~9.0+PTX --cuda 11.7").code(1).json();
    assert_eq!(answer["flags"][2]["text"], "TORCH_CUDA_ARCH_LIST=\"7.5;8.6+PTX\"");
}

#[test]
fn what_the_lists_own_tool_or_the_board_refuses_is_a_no() {
    for (list, words) in [
        ("-DCMAKE_CUDA_ARCHITECTURES=8.6", "it spells that `86`"),
        ("-DCMAKE_CUDA_ARCHITECTURES=80,86", "CMake refuses a comma"),
        ("-DCMAKE_CUDA_ARCHITECTURES=Ampere", "it takes numbers"),
        ("TORCH_CUDA_ARCH_LIST=86", "it spells that `8.6`"),
    ] {
        no(&format!("--code={list}"), "spelling", words);
    }
    for flags in ["Jetson~Nano --cuda 12.6", "5.3 --cuda 12.6 --code 53", "5.3 --needs alloca"] {
        no(&format!("--gpu {flags}"), "wrong-host", "the last CUDA for the Jetson Nano is 10.2");
    }
    yes("--gpu Jetson~Nano --cuda 10.2");
    yes("--gpu Maxwell --cuda 12.6");
    ask("--code TORCH_CUDA_ARCH_LIST=Blackwell --cuda 12.8").code(0).says("12.0+PTX in older");
    for flags in ["--code=CUDAARCHS=86-real;90a", "--code=TORCH_CUDA_ARCH_LIST=8.6;9.0a+PTX"] {
        assert_eq!(yes(flags)["warnings"], serde_json::json!([]));
    }
}
