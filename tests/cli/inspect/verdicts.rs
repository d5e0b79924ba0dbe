//! Whether a file loads.

use super::*;

#[track_caller]
fn loads(content: &[u8], flags: &str, code: i32) -> Value {
    inspect(content, &format!("--json {flags}")).code(code).json()["files"][0]["gpus"][0].clone()
}

#[test]
fn one_fat_binary_with_no_image_makes_it_some() {
    let library =
        library(&[fatbin(&[real("80"), real("90"), real("120")]), fatbin(&[real("90a")])]);
    assert_eq!(loads(&library, "--gpu 12.0", 1)["loads"], "some");
    assert_eq!(loads(&library, "--gpu H100", 0)["loads"], "all");
    assert_eq!(loads(&library, "--gpu 7.5", 1)["loads"], "none");
    inspect(&library, "--gpu 9.0,12.0")
        .code(1)
        .prints("12.0  some kernels      570.26")
        .prints("add the sm_120 cubin");
    inspect(&library, "").code(0).prints("all, from cubins  525.60.13").prints("7.5, 8.7, 10.0");
}

#[test]
fn a_library_that_no_gpu_loads_whole_gets_a_warning() {
    let by_design = library(&[fatbin(&[real("80")]), fatbin(&[real("90")])]);
    inspect(by_design, "--gpu 9.0").code(1).says("no GPU loads all its fat binaries");
    let by_mistake = library(&[fatbin(&[real("80")]), fatbin(&[real("80"), real("90")])]);
    inspect(by_mistake, "--gpu 9.0").code(1).no_warning();
}

#[test]
fn the_versions_in_the_file_decide_the_driver() {
    let old = fatbin(&[ptx("80", 70)]);
    let new = fatbin(&[ptx("80", 87)]);
    assert_eq!(loads(&old, "--gpu 9.0 --driver 535.54.03", 0)["by"], "ptx");
    let refused = loads(&new, "--gpu 9.0 --driver 535.54.03", 1);
    assert_eq!((&refused["loads"], &refused["min_driver"]), (&json!("none"), &json!("570.26")));
    inspect(&new, "--driver 535.54.03").code(1).prints("PTX 8.7");

    assert_eq!(loads(&new_cubin("80"), "--gpu 8.0 --driver 570.26", 1)["loads"], "none");
    assert_eq!(
        loads(&fatbin(&[real("80")]), "--gpu 8.0 --driver 535.54.03", 0)["min_driver"],
        "525.60.13"
    );
    inspect(&old, "--gpu 12.0 --driver 550.54.15").code(1).prints("570.26");
}

#[test]
fn a_no_names_the_toolkit_that_the_builder_needs() {
    let binary = fatbin(&[entry(2, "90", 0, &cubin(90, 126, ".text.k"))]);
    inspect(binary, "--json --gpu 12.0")
        .code(1)
        .prints("CUDA 12.8 or newer, and CUDA 12.6 built this");
}

#[test]
fn an_empty_fat_binary_does_not_count() {
    let with = |section: &str| fatbin(&[entry(2, "52", 0, &cubin(52, 128, section))]);
    let kernels = fatbin(&[real("90")]);
    let report =
        inspect(library(&[with(".nv.info"), kernels.clone()]), "--json --gpu 9.0").code(0).json();
    assert_eq!(report["files"][0]["groups"][0]["empty"], 1);
    assert_eq!(loads(&library(&[with(".nv.global"), kernels]), "--gpu 9.0", 1)["loads"], "some");
    inspect(library(&[with(".nv.info")]), "").code(1).prints("no fat binary");

    let for_one_arch = fatbin(&[entry(2, "80", 0, &cubin(80, 128, ".a")), real("90")]);
    assert_eq!(loads(&for_one_arch, "--gpu 9.0", 0)["loads"], "all");
}

#[test]
fn relocatable_code_counts_only_where_there_is_no_other() {
    let relocatable = ("__nv_relfatbin", fatbin(&[ptx("80", 80)]));
    let linked = elf(&[relocatable.clone(), (".nv_fatbin", fatbin(&[real("80")]))]);
    assert_eq!(loads(&linked, "--gpu 9.0", 1)["loads"], "none");
    inspect(elf(&[relocatable]), "--gpu 9.0").code(0).says("input for linking");
}

#[test]
fn what_is_not_known_is_reported() {
    let binary = fatbin(&[real("80"), real("990"), entry(64, "90", 0, b"tile")]);
    let report = inspect(&binary, "--json --gpu 8.0").code(0).json();
    assert_eq!(entries(&report["files"][0]["groups"][0]), "sm_80 sm_990 sm_90:unknown");
    inspect(&binary, "--gpu 9.0").code(1).says("kind 64 for arch 90").says("sm_990");
}

#[test]
#[cfg(unix)]
fn native_asks_for_the_gpu_and_the_driver_but_no_toolkit() {
    let scratch = Scratch::new();
    scratch.write("x", fatbin(&[real("80")]));
    let smi = r#"[ $# = 0 ] && echo "Driver Version: 570.26  CUDA Version: 12.8" || echo 12.0"#;
    scratch.script("nvidia-smi", smi);
    let mut command = scratch.command(PROGRAM);
    command.args(["inspect", "x", "--native"]).env("PATH", scratch.path(""));
    Run::of(&mut command).code(1).no_warning().prints("no: x does not load on GPU 12.0");
}

#[test]
fn zstd_needs_driver_550() {
    let packed = |packing: u64| fatbin(&[entry(2, "80", packing, &cubin(80, 128, ".text.k"))]);
    inspect(packed(LZ4), "--gpu A100 --driver 535").code(0);
    inspect(packed(ZSTD), "--gpu A100 --driver 550").code(0);
    inspect(packed(ZSTD), "--gpu A100 --driver 535").code(1).prints("zstd needs driver 550");
    assert_eq!(loads(&packed(ZSTD), "--gpu A100", 0)["min_driver"], "550.54.14");
}

#[test]
fn each_member_of_an_archive_counts() {
    let relocatable = elf(&[("__nv_relfatbin", fatbin(&[real("70")]))]);
    let both = archive(&[library(&[fatbin(&[real("90")])]), relocatable]);
    inspect(both, "--gpu H100").code(1).prints("relocatable: cubins of CUDA 12.8 for sm_70");
}

#[test]
fn a_library_for_x86_on_an_arm_host_is_a_no() {
    let for_x86 = library(&[fatbin(&[real("90"), real("121")])]);
    for gpu in ["GH200", "GB10"] {
        inspect(&for_x86, &format!("--gpu {gpu}"))
            .code(1)
            .prints(&format!("host of a {gpu} is Arm"));
    }
    inspect(&for_x86, "--gpu H100").code(0).no_warning();
    let mut for_arm = for_x86;
    for_arm[18] = 183;
    inspect(for_arm, "--gpu GH200").code(0).no_warning();

    // A cubin is for any host, but the wheel around it is not.
    let scratch = Scratch::new();
    for (platform, code) in [("manylinux_2_28_x86_64", 1), ("linux_aarch64", 0), ("any", 0)] {
        let name = format!("k-1.0-py3-none-{platform}.whl");
        scratch.write(&name, zip(&[("k.cubin", new_cubin("90"))]));
        scratch.run(&format!("inspect {name} --gpu GH200")).code(code);
    }
}

#[test]
#[cfg(unix)]
fn native_refuses_a_library_for_another_processor() {
    let scratch = Scratch::new();
    let mut for_power = library(&[fatbin(&[real("80")])]);
    for_power[18] = 21;
    scratch.write("x", for_power);
    scratch.script("nvidia-smi", "echo 8.0");
    let mut command = scratch.command(PROGRAM);
    command.args(["inspect", "x", "--native", "--driver", "570.26"]).env("PATH", scratch.path(""));
    Run::of(&mut command).code(1).prints("it is for POWER, and this machine is");
}

#[test]
fn code_of_a_toolkit_that_a_board_never_got_is_a_no() {
    let scratch = Scratch::new();
    let on_nano = |content: Vec<u8>| {
        scratch.write("x", content);
        scratch.exec(PROGRAM, ["inspect", "x", "--gpu", "Jetson Nano"])
    };
    on_nano(cubin(53, 102, ".text.k")).code(0);
    on_nano(fatbin(&[ptx("53", 65)])).code(0);
    on_nano(cubin(53, 126, ".text.k")).code(1).prints("is 10.2, and this needs 12.6");
    on_nano(fatbin(&[ptx("53", 70)])).code(1).prints("is 10.2, and this needs 11.0");
}
