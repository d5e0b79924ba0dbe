//! `patch` on rustc's real source, and a kernel built by a real rustc.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use super::{FILE, HEAD, arms, min_ptx};
use crate::support::*;

fn table_of(file: &str) -> &str {
    file.split_once(HEAD).unwrap().1.split_once("\n];").unwrap().0
}

fn checkout(version: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.copy(&tool(&format!("rustc-trees/{version}")), "rust");
    scratch
}

/// Returns a command that runs cargo in `folder`, with unstable features allowed. It uses the Rust
/// toolchain `version`, which `.ci/install-tools` installs.
fn cargo(scratch: &Scratch, version: &str, folder: &str) -> Command {
    let bin = tool(&format!("rust-{version}/bin"));
    let path = std::env::var_os("PATH").unwrap();
    let path = [bin.clone()].into_iter().chain(std::env::split_paths(&path));
    let mut command = scratch.command(bin.join("cargo"));
    command
        .current_dir(scratch.path(folder))
        .env("PATH", std::env::join_paths(path).unwrap())
        .env("RUSTC", bin.join("rustc"))
        .env("RUSTC_BOOTSTRAP", "1")
        .env("CARGO_TARGET_DIR", repo(&format!("target/rust-{version}")));
    command
}

#[test]
#[ignore = "needs rustc's source"]
fn our_table_is_upstreams_newest_and_patch_restores_it() {
    let scratch = checkout("newest");
    let upstream = scratch.read(FILE);
    assert_eq!(table_of(&read(repo(TABLE))), table_of(&upstream));
    scratch.run("patch rust --check").code(0).no_warning();

    let is_new = |line: &str| {
        ["(\"ptx91\"", "(\"ptx92\"", "(\"ptx93\""].iter().any(|row| line.contains(row))
    };
    scratch.write(
        FILE,
        upstream.split_inclusive('\n').filter(|line| !is_new(line)).collect::<String>(),
    );
    scratch.run("patch rust").code(0).prints("new rows: ptx91, ptx92, ptx93\n");
    assert_eq!(scratch.read(FILE), upstream);
}

#[test]
#[ignore = "needs rustc's source, and the Rust that builds it"]
fn slow_rustc_1_96_type_checks_after_patch_and_keeps_its_default_cpu() {
    let scratch = checkout("1.96");
    let run = scratch.run("patch rust").code(0).no_warning().prints("llvm_util.rs\n  new arm");
    assert!(!run.stdout.contains("default CPU"));
    assert_eq!(implied(table_of(&scratch.read(FILE)), "sm_30"), "sm_21");
    let patched = [FILE, arms::FILE].map(|file| scratch.read(file));
    scratch.run("patch rust").code(0).prints("up to date");
    assert_eq!([FILE, arms::FILE].map(|file| scratch.read(file)), patched);

    let config = "use_small_heuristics=Max,style_edition=2024";
    let rustfmt = ["--check", "--edition", "2024", "--config", config, FILE, arms::FILE];
    scratch.exec("rustfmt", rustfmt).code(0);

    // Our copy of rustc's source has only compiler/, so the other workspace members are removed.
    let mut manifest: toml::Table = scratch.read("rust/Cargo.toml").parse().unwrap();
    let resolver = manifest.remove("workspace").unwrap()["resolver"].as_str().unwrap().to_owned();
    let members = "['compiler/rustc_codegen_llvm']";
    let workspace = format!("[workspace]\nresolver = '{resolver}'\nmembers = {members}");
    scratch.write("rust/Cargo.toml", workspace);
    // The compiler builds library/proc_macro from source, so that directory is needed too.
    let proc_macro = tool("rust-1.96/lib/rustlib/src/rust/library/proc_macro");
    scratch.copy(&proc_macro, "rust/library/proc_macro");

    let mut check = cargo(&scratch, "1.95", "rust");
    check
        .args(["check", "--package", "rustc_codegen_llvm"])
        // `./x check` sets this variable too. It keeps rustc_llvm from needing a built LLVM.
        .env("RUST_CHECK", "1")
        .env("RUSTC_INSTALL_BINDIR", "bin")
        .env("CFG_RELEASE", "1.96.0")
        .env("CFG_RELEASE_CHANNEL", "dev")
        .env("RUSTFLAGS", "--cfg=bootstrap");
    Run::of(&mut check).code(0).says("Checking rustc_target").says("Checking rustc_codegen_llvm");
}

/// Copies the files that `patch` reads from the source of rustc 1.99.
fn checkout_of_1_99() -> Scratch {
    let scratch = Scratch::new();
    let bootstrap = "rust/src/bootstrap/src/core/build_steps/llvm.rs";
    let blessed = "rust/tests/ui/check-cfg/target_feature.stderr";
    for file in [FILE, arms::FILE, arms::SPEC, min_ptx::FILE, bootstrap, blessed] {
        scratch.write(file, read(tool(&file.replacen("rust/", "real/rustc-1.99/", 1))));
    }
    scratch
}

/// Runs the real rustc 1.99, which is linked against LLVM 22, as if it were a nightly.
fn rustc_1_99(scratch: &Scratch, arguments: &str) -> Run {
    let mut rustc = scratch.command(tool("real/bin/rustc-1.99"));
    Run::of(rustc.env("RUSTC_BOOTSTRAP", "1").args(arguments.split_whitespace())).code(0)
}

/// Type-checks the checkout's NVPTX table and its consts against the checkout's real `enum
/// Stability`; only the symbols of rustc_span are stand-ins. The rustc in `PATH` does this, because
/// the installed rustc 1.99 has no standard library.
fn table_type_checks(scratch: &Scratch) {
    let file = scratch.read(FILE);
    let part = |start: &str, end: &str| {
        let rest = &file[file.find(start).unwrap()..];
        &rest[..rest.find(end).unwrap() + end.len()]
    };
    let stability = part("pub enum Stability", "\n}\n");
    let table = part("const NVPTX_", "\n];\n");
    scratch.write(
        "table.rs",
        format!(
            "#![no_std]
             #![allow(non_upper_case_globals, unused_imports)]
             pub type Symbol = ();
             pub mod sym {{ pub const nvptx_target_feature: () = (); }}
             type ImpliedFeatures = &'static [&'static str];
             use Stability::*;
             {stability}{table}
             pub const ROWS: usize = NVPTX_FEATURES.len();"
        ),
    );
    let arguments = "--edition=2024 --crate-type=lib --emit=metadata -Dwarnings table.rs";
    scratch.exec("rustc", arguments.split(' ')).code(0);
}

/// Returns the features that the output of `patch` says `cpu` loses or gains with LLVM 22. `verb`
/// is "lose" or "gain". `rows` names the table's rows in order, by which ranges are expanded.
fn reported(output: &str, cpu: &str, verb: &str, rows: &[String]) -> BTreeSet<String> {
    let mut features = BTreeSet::new();
    for line in output.lines().take_while(|line| !line.is_empty()) {
        let Some((cpus, rest)) = line.split_once(&format!(" {verb}")) else { continue };
        let (changed, majors) = rest.split_once(" (with LLVM ").unwrap_or((rest, "22"));
        if !cpus.trim().split(", ").any(|name| name == cpu) || !majors.contains("22") {
            continue;
        }
        for item in changed.split_once(' ').unwrap().1.split(", ") {
            let Some((first, last)) = item.split_once(" to ") else {
                features.insert(item.to_owned());
                continue;
            };
            let index = |name: &str| rows.iter().position(|row| row == name).unwrap();
            let range = rows[index(first)..=index(last)].iter();
            features.extend(range.filter(|name| !name.ends_with(['a', 'f'])).cloned());
        }
    }
    features
}

#[test]
#[ignore = "needs the source and the program of rustc 1.99"]
fn slow_rustc_1_99_confirms_the_reported_cfg_changes_and_the_patched_table_compiles() {
    // Closing every row loses exactly the values that the real rustc sets today.
    let closed = checkout_of_1_99();
    let closing = closed.run("patch rust --stability internal-only").code(0).no_warning().stdout;
    table_type_checks(&closed);

    let scratch = checkout_of_1_99();
    let old_names =
        Vec::from_iter(rows(table_of(&scratch.read(FILE))).into_iter().map(|row| row[1].clone()));
    scratch.run("patch rust --stability target-modifier").code(2).says("`target_modifier`");
    let patching = scratch
        .run("patch rust")
        .code(0)
        .no_warning()
        .prints("`:\n  sm_120, sm_120a lose sm_101\nCPUs that gain")
        .prints("optional: enable the minimum PTX feature of every CPU")
        .stdout;
    table_type_checks(&scratch);
    scratch.run("patch rust --check").code(0).prints("up to date");

    let new_rows = rows(table_of(&scratch.read(FILE)));
    let new_names = Vec::from_iter(new_rows.iter().map(|row| row[1].clone()));
    let print = "--target nvptx64-nvidia-cuda --print";
    let cpus = rustc_1_99(&scratch, &format!("{print} target-cpus")).stdout;
    let cpus = Vec::from_iter(new_names.iter().filter(|name| cpus.contains(&format!(" {name}"))));
    assert_eq!(cpus.len(), 28);
    for cpu in cpus {
        let cfg = rustc_1_99(&scratch, &format!("{print} cfg -Ctarget-cpu={cpu}")).stdout;
        let values = cfg.lines().filter_map(|line| line.strip_prefix("target_feature="));
        let before = BTreeSet::from_iter(values.map(|value| value.replace('"', "")));
        assert_eq!(reported(&closing, cpu, "lose", &old_names), before, "{cpu}");

        // The implications are followed from the last row up. Two passes are needed, because the
        // row of an `a` arch stands above that of the `f` arch that it implies.
        let mut after = BTreeSet::from([cpu.clone()]);
        after.extend(before.iter().filter(|name| name.starts_with("ptx")).cloned());
        for [_, name, implies] in new_rows.iter().rev().chain(new_rows.iter().rev()) {
            if after.contains(name) {
                after.extend(implies.split_whitespace().map(String::from));
            }
        }
        assert_eq!(reported(&patching, cpu, "lose", &new_names), &before - &after, "{cpu}");
        assert_eq!(reported(&patching, cpu, "gain", &new_names), &after - &before, "{cpu}");
    }

    scratch.run("patch rust --stability internal-only --below-baseline unsupported").code(0);
    table_type_checks(&scratch);
    let map = scratch.read(min_ptx::FILE) + &min_ptx::generated_map();
    scratch.write(min_ptx::FILE, map.replace("Some(\"ptx74\")", "Some(\"ptx70\")"));
    scratch.run("patch rust --check").code(1).prints("minimum PTX of sm_87: ptx74, was ptx70");
    scratch.run("patch rust").code(0);
    assert_eq!(scratch.read(min_ptx::FILE), map);
}

#[test]
#[ignore = "needs Rust 1.96 with rust-src, and ptxas"]
fn slow_a_kernel_builds_with_the_flags_that_query_prints_and_ptxas_assembles_it() {
    let scratch = Scratch::new();
    let answer = scratch.run("query --arch sm_90a --cuda 12.9 --llvm 22").code(0).stdout;
    let flags = answer.lines().find_map(|line| line.trim().strip_prefix("rustc ")).unwrap().trim();

    scratch.write("Cargo.toml", "[package]\nname = 'kernel'\nedition = '2024'\n[workspace]");
    scratch.write("src/lib.rs", read(fixture("rust/kernel.rs")));
    let build = "rustc --release --target nvptx64-nvidia-cuda -Zbuild-std=core --crate-type=cdylib \
                 -- -Clinker-flavor=llbc -Zunstable-options";
    Run::of(cargo(&scratch, "1.96", "").args(build.split_whitespace()).env("RUSTFLAGS", flags))
        .code(0);

    let ptx = repo("target/rust-1.96/nvptx64-nvidia-cuda/release/kernel.ptx");
    for directive in [".version 8.0\n", ".target sm_90a\n", ".entry double("] {
        assert!(read(&ptx).contains(directive), "{directive}");
    }
    let arguments = [Path::new("--gpu-name=sm_90a"), Path::new("--output-file=kernel.cubin"), &ptx];
    scratch.exec(tool("ptxas-12.9/ptxas"), arguments).code(0);
    assert!(scratch.path("kernel.cubin").exists());
}
