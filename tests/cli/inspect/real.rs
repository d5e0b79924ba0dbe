//! Real wheels, against cuobjdump; and our own wheel.

use std::fs;
use std::path::Path;

use super::*;

/// What `cuobjdump -all` lists, sorted. Version 13 refuses old archs, and 12 new ones.
fn listed_by_cuobjdump(scratch: &Scratch, file: &Path) -> Option<Vec<String>> {
    let programs = ["cuobjdump-13.5/cuobjdump", "cuobjdump/bin/cuobjdump"].map(tool);
    let runs =
        programs.iter().map(|program| Run::of(scratch.command(program).arg("-all").arg(file)));
    let listing = runs.into_iter().find(|run| run.status == Some(0))?.stdout;
    let mut listed = Vec::new();
    for block in listing.split("Fatbin ").skip(1) {
        let value = |key: &str| block.lines().find_map(|line| line.trim().strip_prefix(key));
        let Some(arch) = value("arch = ") else { continue };
        let version = value("code version = ").unwrap().replace(',', ".").replace(['[', ']'], "");
        listed.push(match block.split(' ').next().unwrap() {
            "elf" => arch.to_owned(),
            "ptx" => format!("{arch}@{version}"),
            _ => format!("{arch}:lto"),
        });
    }
    listed.sort();
    Some(listed)
}

fn listed_by_us(file: &Value) -> Vec<String> {
    let mut listed = Vec::new();
    for group in file["groups"].as_array().unwrap() {
        for _ in 0..group["count"].as_u64().unwrap() {
            listed.extend(entries(group).split(' ').map(str::to_owned));
        }
    }
    listed.sort();
    listed
}

/// Every wheel in the folder is checked, so larger ones can be added to it.
#[test]
#[ignore = "needs real wheels, unzip and cuobjdump"]
fn every_entry_of_real_wheels_agrees_with_cuobjdump() {
    let mut compared = 0;
    for entry in fs::read_dir(tool("wheels")).unwrap() {
        let wheel = entry.unwrap().path();
        if wheel.extension().is_none_or(|ending| ending != "whl") {
            continue;
        }
        let scratch = Scratch::new();
        Run::of(scratch.command("unzip").arg("-q").arg(&wheel)).code(0);
        let report = scratch.run_on("inspect --json", &wheel).code(0).json();
        for (file, path) in report["files"].as_array().unwrap().iter().zip(paths(&report)) {
            let inside = Path::new(path).strip_prefix(&wheel).unwrap();
            match listed_by_cuobjdump(&scratch, inside) {
                Some(expected) if !expected.is_empty() => {
                    assert_eq!(listed_by_us(file), expected, "{path}");
                    compared += 1;
                }
                _ => println!("cuobjdump does not read {path}"),
            }
        }
    }
    println!("{compared} files agree");
    assert!(compared >= 5, "three of torchao, one of the runtime and one of nvjpeg");
}

#[test]
#[ignore = "needs real wheels"]
fn real_wheels_load_where_their_archs_say() {
    let scratch = Scratch::new();
    let torchao = scratch.run_on("inspect --json --gpu 9.0", &wheel("torchao")).code(1).json();
    assert_eq!(paths(&torchao).len(), 3);
    for (file, path) in torchao["files"].as_array().unwrap().iter().zip(paths(&torchao)) {
        assert_eq!(file["gpus"][0]["loads"], if path.contains("90a") { "all" } else { "none" });
    }
    let text =
        scratch.run_on("inspect --gpu V100,A100,H100,GB10", &wheel("torchao")).code(1).stdout;
    assert!(text.lines().all(|line| line.len() <= 100), "{text}");
    let nvjpeg = wheel("nvidia_nvjpeg_cu11");
    scratch.run_on("inspect --gpu 12.0", &nvjpeg).code(0).prints("all, with PTX  570.26");

    let dll = scratch.run_on("inspect --json", &wheel("nvidia_nvjpeg_cu12")).code(0).json();
    assert_eq!(listed_by_us(&dll["files"][0]).len(), 175);
    scratch.run_on("inspect --gpu 8.0", &wheel("nvidia_cuda_cupti")).code(0).prints("libcupti.so");
    scratch.run_on("inspect", &wheel("nvidia_cuda_runtime_cu12")).code(0).says("input for linking");
}

#[test]
#[ignore = "needs ptxas"]
fn a_real_cubin_gives_its_arch_and_toolkit() {
    let scratch = Scratch::new();
    let newer = ["80", "90a", "100", "100a", "100f"];
    for (cuda, archs) in [("11.8", &["35", "90"][..]), ("12.9", &newer), ("13.5", &newer)] {
        for arch in archs {
            scratch.write(
                "k.ptx",
                ptx_text(arch, if cuda == "11.8" { 78 } else { 88 })
                    .replace(".entry", ".address_size 64\n.entry"),
            );
            let flags = format!("-arch sm_{arch} k.ptx -o k.cubin");
            scratch.exec(tool(&format!("ptxas-{cuda}/ptxas")), flags.split(' ')).code(0);
            scratch.run("inspect k.cubin").code(0).prints(&format!("CUDA {cuda} for sm_{arch}\n"));
        }
    }
}

#[test]
#[ignore = "needs Python, and the wheel that .ci/dist leaves in dist/"]
fn slow_our_wheel_inspects_a_real_one() {
    let scratch = Scratch::new();
    scratch.exec(tool("python-3.9/bin/python"), ["-m", "venv", "env"]).code(0);
    let install = "install --no-index --only-binary :all: nvptx-featgen --find-links";
    let mut pip = scratch.command(scratch.path("env/bin/pip"));
    Run::of(pip.args(install.split(' ')).arg(repo("dist"))).code(0);
    let mut program = scratch.command(scratch.path("env/bin/nvptx-featgen"));
    program.args(["inspect", "--gpu", "RTX 5090"]).arg(wheel("nvidia_nvjpeg_cu11"));
    Run::of(&mut program).code(0).prints("yes: ").prints("RTX 5090  all, with PTX");
}
