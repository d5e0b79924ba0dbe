//! Against the real tools that `.ci/install-tools` installs.

use std::env;
use std::path::Path;

use serde_json::Value;

use crate::support::*;

fn oracle(llvm: &str, file: &Path, includes: &[&Path]) -> Value {
    let scratch = Scratch::new();
    let mut command = scratch.command("python3");
    command.arg(repo(".ci/tblgen-oracle"));
    command.arg(tool(&format!("llvm-{llvm}/bin/llvm-tblgen"))).arg(file);
    for folder in includes {
        command.arg("-I").arg(folder);
    }
    Run::of(&mut command).code(0).json()
}

#[test]
#[ignore = "needs llvm-tblgen and an LLVM tree"]
fn dump_equals_tblgen_on_nvptx() {
    dump_equals_tblgen(&["NVPTX"]);
}

#[test]
#[ignore = "needs llvm-tblgen and an LLVM tree"]
fn slow_dump_equals_tblgen_on_the_large_targets() {
    dump_equals_tblgen(&["X86", "AArch64", "RISCV"]);
}

fn dump_equals_tblgen(names: &[&str]) {
    let include = tool("llvm-project-19/llvm/include");
    let targets = tool("llvm-project-19/llvm/lib/Target");
    for &target in names {
        let scratch = Scratch::new();
        let file = targets.join(format!("{target}/{target}.td"));
        let expected = oracle("19", &file, &[&include, &targets]);
        assert!(expected["features"][40].is_object(), "{target}");
        let mut dump = scratch.command(PROGRAM);
        dump.arg("dump").arg(&file).arg("-I").arg(&include).arg("-I").arg(&targets);
        assert!(Run::of(&mut dump).code(0).json() == expected, "{target}");
        if target == "NVPTX" {
            scratch.write("alone.td", read(&file));
            assert_eq!(scratch.run("dump alone.td").code(0).json(), expected);
        }
    }
}

#[test]
#[ignore = "needs llvm-tblgen"]
fn the_recorded_answers_are_those_of_tblgen() {
    let scratch = Scratch::new();
    scratch.write("llvm/Target/Target.td", read(repo("generator/src/llvm/extract/stand_in.td")));
    for case in crate::dump::cases("good") {
        let recorded: Value = serde_json::from_str(&read(case.with_extension("json"))).unwrap();
        assert_eq!(oracle("22", &case, &[&scratch.root]), recorded);
    }
    for case in crate::dump::cases("bad") {
        let line = read(&case).lines().next().unwrap().replace("// error-line: ", "");
        let run =
            Run::of(scratch.command(tool("llvm-22/bin/llvm-tblgen")).args(["-I", "."]).arg(&case));
        run.code(1).says(&format!("{}:{line}:", case.display()));
    }
}

#[test]
#[ignore = "needs llvm-tblgen"]
fn tblgen_accepts_each_extract() {
    let extracts: Vec<_> =
        files(&repo("vendor-td")).into_keys().filter(|path| path.ends_with("extract.td")).collect();
    assert!(extracts.len() >= 5);
    for extract in extracts.iter().map(|path| repo("vendor-td").join(path)) {
        let dumped = Scratch::new().run_on("dump", &extract).code(0).json();
        assert_eq!(dumped, oracle("22", &extract, &[]));
    }
}

#[test]
#[ignore = "needs an LLVM tree"]
#[cfg(feature = "fetch")]
fn the_real_tree_gives_the_committed_pin_by_every_route() {
    let scratch = crate::vendor::all_routes_agree(&tool("llvm-project-19"), "llvmorg-19.1.7");
    for file in ["vendor-td/llvmorg-19.1.7/extract.td", "vendor-td/llvmorg-19.1.7/SHA256SUMS"] {
        assert_eq!(scratch.read(file), read(repo(file)));
    }
}

fn verify_passes_with_ptxas(cuda: &str) {
    let ptxas = tool(&format!("ptxas-{cuda}/ptxas"));
    Scratch::new().run_on("verify --ptxas", &ptxas).code(0).prints("ok       runs_on");
}

#[test]
#[ignore = "needs ptxas"]
fn slow_verify_passes_with_the_newer_ptxas() {
    ["12.9", "13.5"].into_iter().for_each(verify_passes_with_ptxas);
}

#[test]
#[ignore = "needs llc and ptxas"]
fn verify_passes_with_real_tools() {
    for llvm in ["19", "21", "22"] {
        Scratch::new()
            .run_on("verify --llc", &tool(&format!("llvm-{llvm}/bin/llc")))
            .code(0)
            .prints("ok       emitted .version");
    }
    verify_passes_with_ptxas("11.8");
    let scratch = Scratch::new();
    scratch.run_on("vendor 22.1.2 --llc", &tool("llvm-22/bin/llc")).code(0);
    assert!(
        files(&scratch.path("vendor-td/llvmorg-22.1.2"))
            == files(&repo("vendor-td/llvmorg-22.1.2"))
    );
}

#[test]
#[ignore = "needs ptxas"]
fn verify_fails_on_a_wrong_cuda_fact() {
    let scratch = Scratch::project();
    let cuda = "vendor-td/cuda.toml";
    scratch.edit(cuda, "max_ptx.measured = \"9.5\"", "max_ptx.measured = \"9.4\"");
    scratch.edit(cuda, "[\"sm_120\", \"sm_121\"] }", "[\"sm_120\"] }, { measured = [\"sm_121\"] }");
    scratch.edit(
        cuda,
        "sm_107 = { min_ptx.measured = \"9.4\"",
        "sm_107 = { min_ptx.measured = \"9.3\"",
    );
    let run = scratch
        .run_on("verify --ptxas", &tool("ptxas-13.5/ptxas"))
        .code(1)
        .prints("we say 9.4, the tool says 9.5");
    run.prints("sm_120f for GPU sm_121: we say refused, the tool says accepted")
        .prints("sm_107 at PTX 9.3: we say accepted");
}

#[test]
#[ignore = "needs nvcc"]
fn verify_passes_with_a_real_nvcc_and_fails_on_a_wrong_cuda_fact() {
    for nvcc in ["nvcc-12.9/bin/nvcc", "nvcc-13.5/nvcc"] {
        Scratch::new()
            .run_on("verify --nvcc", &tool(nvcc))
            .code(0)
            .prints("ok       all and all-major: 2 compared")
            .prints("ok       flags for each arch");
    }
    let scratch = Scratch::project();
    scratch.edit("vendor-td/cuda.toml", "\"9.1\", last.measured = \"12.9\"", "\"9.1\"");
    scratch
        .run_on("verify --nvcc", &tool("nvcc-13.5/nvcc"))
        .code(1)
        .prints("-arch=all: we say sm_72 sm_75")
        .prints("we say sm_72 compute_72, the tool says refused");
}

#[test]
#[ignore = "needs a rustc whose table is LLVM 20's: 1.95 to 1.97"]
fn verify_tells_what_rustc_lacks() {
    let scratch = Scratch::project();
    scratch
        .run("verify --rustc rustc")
        .code(1)
        .prints("13 that we have are missing in the tool: sm_88, sm_100f")
        .prints("ok       implications");
    scratch.write("featgen.toml", "llvm = ['20.1.2']");
    scratch.run("verify --rustc rustc").code(0).prints("implications: 32 compared");
}

#[test]
#[ignore = "needs rustfmt"]
fn rustfmt_with_the_settings_of_rustc_is_content() {
    let scratch = Scratch::new();
    let style = "--config=style_edition=2024,use_small_heuristics=Max";
    let rustfmt =
        |file: &str| scratch.exec("rustfmt", ["--check", "--edition=2024", style, file]).code(0);
    for flags in [
        "",
        "--stability forbidden --baseline none",
        "--stability internal-only --baseline sm_53,ptx70",
        "--stability target-modifier",
        "--baseline sm_120,ptx87",
    ] {
        scratch.run(&format!("regen {flags}")).code(0);
        for name in ["target_features", "to_llvm_features", "min_ptx", "unsupported_cpus"] {
            rustfmt(&format!("generated/rustc/{name}.rs"));
        }
        scratch.write(crate::patch::FILE, crate::patch::rustc_file());
        scratch.run(&format!("patch rust {flags}")).code(0);
        rustfmt(crate::patch::FILE);
    }
}

#[test]
#[ignore = "needs the oldest supported Rust versions"]
fn slow_both_packages_build_with_their_minimum_rust() {
    for (manifest, action) in [("generated/Cargo.toml", "test"), ("Cargo.toml", "check")] {
        let text = read(repo(manifest));
        let (_, rest) = text.split_once("rust-version = \"").unwrap();
        let (version, _) = rest.split_once('"').unwrap();
        let scratch = Scratch::new();
        let bin = tool(&format!("rust-{version}/bin"));
        scratch.exec(bin.join("rustc"), ["--version"]).prints(&format!("rustc {version}."));

        let mut path = vec![bin.clone()];
        path.extend(env::split_paths(&env::var_os("PATH").unwrap()));
        let mut cargo = scratch.command(env!("CARGO"));
        cargo.args([action, "--manifest-path"]).arg(repo(manifest));
        cargo.env("CARGO_TARGET_DIR", repo("target/minimum-rust"));
        cargo.env("RUSTC", bin.join("rustc"));
        cargo.env("RUSTDOC", bin.join("rustdoc"));
        cargo.env("PATH", env::join_paths(path).unwrap());
        Run::of(&mut cargo).code(0);
    }
}

/// The C code of ring and zstd needs those systems' compilers, so their build scripts are left out.
#[test]
#[ignore = "needs the standard libraries for macOS and Windows"]
fn slow_the_program_type_checks_for_macos_and_windows() {
    let scratch = Scratch::new();
    let locked = read(repo("Cargo.lock"));
    let (_, ring) = locked.split_once("name = \"ring\"\nversion = \"").unwrap();
    let ring = format!("ring_core_{}_", ring.split('"').next().unwrap().replace('.', "_"));
    for target in ["aarch64-apple-darwin", "x86_64-pc-windows-msvc"] {
        let mut cargo = scratch.command(env!("CARGO"));
        cargo.args(["check", "--locked", "--workspace", "--target", target]);
        for library in [&ring, "zstd"] {
            cargo.arg("--config").arg(format!("target.{target}.{library}.rustc-link-lib=[]"));
        }
        cargo.current_dir(repo("")).env("CARGO_TARGET_DIR", repo("target/other-systems"));
        cargo.env("RUSTC", tool("rust-other-systems/bin/rustc")).env("RUSTFLAGS", "-Dwarnings");
        Run::of(&mut cargo).code(0);
    }
}
