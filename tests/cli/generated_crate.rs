//! The crate `nvptx-features`, as a dependency and as one copied file.

use crate::support::*;

pub fn cargo(scratch: &Scratch, arguments: &str) -> std::process::Command {
    let mut command = scratch.command(env!("CARGO"));
    command
        .args(arguments.split(' '))
        .arg("--offline")
        .env("RUSTFLAGS", "-Dwarnings")
        .env("RUSTDOCFLAGS", "-Dwarnings");
    command.env_remove("CARGO_TARGET_DIR");
    command
}

#[test]
#[ignore = "builds the crate several times"]
fn its_examples_run_and_it_documents_and_packages_cleanly() {
    let scratch = Scratch::new();
    scratch.copy(&repo("generated"), "");
    // The front page's example is kept from the tests of a host.
    scratch.edit("src/lib.rs", "not(doctest)", "all()");
    Run::of(&mut cargo(&scratch, "test")).code(0).prints("7 passed");
    Run::of(&mut cargo(&scratch, "doc")).code(0);
    Run::of(&mut cargo(&scratch, "package --allow-dirty")).code(0);
}

#[test]
fn a_build_script_chooses_flags_with_it() {
    let scratch = Scratch::new();
    scratch.copy(&fixture("kernel-crate"), "");
    scratch.copy(&repo("generated"), "vendored");
    let manifest = "[package]\nname = 'kernel'\nedition = '2024'\n[workspace]\n[build-dependencies]\nnvptx-features = { path = 'vendored' }";
    scratch.write("Cargo.toml", manifest);
    let run = |gpu: &str, driver: &str| {
        Run::of(cargo(&scratch, "run --quiet").env("KERNEL_GPU", gpu).env("KERNEL_DRIVER", driver))
    };
    run("8.9", "550.54.15").code(0).prints("-Ctarget-cpu=sm_89 -Ctarget-feature=+ptx84");
    run("6.1", "595.71.05").code(101).says("580 is the last branch");
    run("5.0", "340").code(101).says("it is unknown what driver 340");
}

#[test]
fn the_manuals_build_script_reads_the_real_target_cpu() {
    let script = read(fixture("target-cpu-crate/build.rs"));
    assert!(read(repo("docs/crate.md")).contains(&script));

    // The script is built as a program, because the host's rustc cannot be given these flags.
    let scratch = Scratch::new();
    scratch.write("src/main.rs", script);
    scratch.copy(&repo("generated"), "vendored");
    let manifest = "[package]\nname = 'kernel'\nedition = '2024'\n[workspace]
        [dependencies]\nnvptx-features = { path = 'vendored' }";
    scratch.write("Cargo.toml", manifest);
    Run::of(&mut cargo(&scratch, "build --quiet")).code(0);
    let run = |flags: &str| {
        let mut script = scratch.command(scratch.path("target/debug/kernel"));
        Run::of(script.env("CARGO_ENCODED_RUSTFLAGS", flags.replace(' ', "\x1f")))
    };
    run("-Ctarget-cpu=sm_75").code(0).prints("-Ctarget-cpu=sm_75 -Ctarget-feature=+ptx70");
    let fp8 = "rustc-cfg=ptx_has=\"cvt.e4m3x2\"";
    run("-C target-cpu=sm_89 -Ctarget-feature=+ptx81").code(0).prints(fp8);
    assert!(!run("-Ctarget-cpu=sm_89").code(0).stdout.contains(fp8));
    run("-Ctarget-cpu=sm_61").code(1).says("baseline");
    run("").code(1).says("set -Ctarget-cpu");
}

#[test]
#[ignore = "builds the crate several times"]
fn the_one_file_is_a_module_of_another_crate() {
    for (edition, head) in [
        ("2021", "#![no_std]\nmod nvptx;"),
        ("2024", "#![deny(missing_docs)]\n//! Mine.\npub mod nvptx;"),
    ] {
        let scratch = Scratch::new();
        scratch.write("Cargo.toml", format!("[package]\nname = 'mine'\nedition = '{edition}'"));
        scratch.write("src/nvptx.rs", read(repo("generated/src/lib.rs")));
        let uses = "const _: () = assert!(nvptx::TABLE.includes(nvptx::Arch::SM_121A, nvptx::Arch::SM_20));
            const _: () = assert!(nvptx::TABLE.combine(&[nvptx::Arch::SM_90A, nvptx::Arch::SM_100]).is_none());";
        scratch.write("src/lib.rs", format!("{head}\n{uses}"));
        Run::of(&mut cargo(&scratch, "test")).code(0);
    }
}

/// The lines from the first table on.
fn tables(library: &str) -> &str {
    &library[library.find("const ARCHS").unwrap()..]
}

#[test]
fn its_tables_have_one_row_a_line() {
    let library = read(repo("generated/src/lib.rs"));
    let is_row = |line: &&str| line.starts_with("    ArchInfo {") && line.ends_with("},");
    let facts: serde_json::Value =
        serde_json::from_str(&read(repo("generated/nvptx-features.json"))).unwrap();
    let archs = facts["archs"].as_array().unwrap();
    assert_eq!(tables(&library).lines().filter(is_row).count(), archs.len());
}

#[test]
#[ignore = "needs rustfmt"]
fn it_passes_the_rustfmt_of_its_host() {
    let scratch = Scratch::new();
    scratch.write("nvptx.rs", read(repo("generated/src/lib.rs")));
    scratch.write("lib.rs", "mod nvptx;\n");
    scratch.exec("rustfmt", ["--check", "--edition", "2021", "lib.rs"]).code(0);
}

#[test]
fn its_host_sees_only_the_public_api() {
    let library = read(repo("generated/src/lib.rs"));
    assert!(!library.contains("pub(") && !library.contains("--code"));
    assert!(library.contains("SPDX-License-Identifier: MIT OR Apache-2.0"));
    assert!(library.contains(concat!("nvptx-featgen ", env!("CARGO_PKG_VERSION"))));
    assert!(!library.contains("cargo xtask"));

    let scratch = Scratch::new();
    scratch.write("nvptx.rs", library);
    scratch.write("main.rs", "mod nvptx;\nfn main() { nvptx::TABLE.gpus(); }");
    scratch.exec("rustc", ["--edition=2021", "main.rs"]).code(1).says("`gpus` is private");
}

#[test]
fn rustc_has_a_baseline_in_it_and_a_reason_unwraps_to_one_line() {
    let scratch = Scratch::new();
    scratch.write("nvptx.rs", read(repo("generated/src/lib.rs")));
    let program = "mod nvptx; use nvptx::*;
        fn main() {
            let query = Query::default();
            let target = TABLE.resolve(Arch::SM_61, &query);
            TABLE.check_flags(Tool::Llc, &target, &query).unwrap();
            TABLE.check_flags(Tool::Rustc, &target, &query).unwrap();
        }";
    scratch.write("main.rs", program);
    scratch.exec("rustc", ["--edition=2021", "main.rs"]).code(0);
    let reason = "value: Reason(rustc-baseline: below rustc's baseline, sm_70,ptx70)\n";
    scratch.exec(scratch.path("main"), [""; 0]).code(101).says(reason);
}

#[test]
fn its_rows_name_open_ranges_of_llvm_releases() {
    let scratch = Scratch::new();
    scratch.run("regen --llvm 20 --llvm 21 --out before").code(0);
    scratch.run("regen --llvm 20 --llvm 21 --llvm 22 --out after").code(0);
    let row = |folder: &str, arch: &str| {
        let library = scratch.read(&format!("{folder}/src/lib.rs"));
        let start = format!("    ArchInfo {{ arch: Arch::{arch},");
        library.lines().find(|line| line.starts_with(&start)).unwrap().to_owned()
    };
    for arch in ["SM_80", "SM_103"] {
        assert_eq!(row("before", arch), row("after", arch));
    }

    let checks = "fn main() {
        let llvm = |arch| nvptx::TABLE.arch(arch).unwrap().llvm;
        assert_eq!(llvm(nvptx::Arch::SM_80), [20, 21, 22]);
        assert_eq!(llvm(nvptx::Arch::SM_103), [21, 22]);
        assert_eq!(llvm(nvptx::Arch::SM_110), [22]);
        assert!(llvm(nvptx::Arch::SM_107).is_empty());
    }";
    scratch.write("Cargo.toml", "[package]\nname = 'mine'\nedition = '2021'");
    scratch.write("src/nvptx.rs", scratch.read("after/src/lib.rs"));
    scratch.write("src/main.rs", format!("mod nvptx;\n{checks}"));
    Run::of(&mut cargo(&scratch, "run")).code(0);
}
