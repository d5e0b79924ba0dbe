//! Tests data layouts, intrinsics and dead names on the real rustc 1.99.1, with LLVM 21 to 24. The
//! real llc and rustc are the judges.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::*;

const RUST: &str = "real/rustc-1.99";
const RUSTC: &str = "real/bin/rustc-1.99";

/// Runs the program with `arguments`, in which each word with a `/` is the path of a real tool unless
/// it starts with `./`. Returns its JSON.
fn report(scratch: &Scratch, arguments: &str) -> Value {
    let mut command = scratch.command(PROGRAM);
    for word in arguments.split(' ') {
        let is_tool = word.contains('/') && !word.starts_with("./");
        command.arg(if is_tool { tool(word) } else { word.into() });
    }
    Run::of(command.arg("--json")).json()
}

fn names(findings: &[Value], key: &str) -> BTreeSet<String> {
    findings.iter().map(|finding| finding[key].as_str().unwrap().to_owned()).collect()
}

/// Whether `llc` knows the intrinsic `name`, and takes a call of it with the given types.
fn accepts(scratch: &Scratch, llc: &str, name: &str, result: &str, parameters: &str) -> bool {
    let types = parameters.split(", ").filter(|ty| !ty.is_empty());
    let value = |ty: &str| if ty.starts_with('i') { "0" } else { "poison" };
    let arguments = Vec::from_iter(types.map(|ty| format!("{ty} {}", value(ty)))).join(", ");
    let module = format!(
        "declare {result} @{name}({parameters})\n\
         define void @f() {{ call {result} @{name}({arguments}) ret void }}\n"
    );
    scratch.write("one.ll", module);
    let run =
        scratch.exec(tool(llc), ["one.ll", "-stop-before=pre-isel-intrinsic-lowering", "-o", "-"]);
    run.status == Some(0) && !run.stdout.contains("; Unknown intrinsic")
}

#[test]
#[ignore = "needs rustc 1.99's source, and llc"]
fn slow_llc_21_confirms_each_intrinsic_finding_and_a_sample_of_the_rest() {
    const LLC: &str = "llvm-21/bin/llc";
    let scratch = Scratch::new();
    // This wrapper keeps the modules that llc is given, since they have the other declarations.
    scratch.script("llc", &format!("tee -a asked.ll | '{}' \"$@\"", tool(LLC).display()));
    let report = report(&scratch, &format!("audit {RUST} --llc ./llc"));
    assert!(report["stdarch"]["types_checked"].as_u64().unwrap() * 100 >= 8115 * 95);

    let found = findings(&report, "intrinsic");
    let refused = names(&found, "llvm_name");
    let count = |part: &str| refused.iter().filter(|name| name.contains(part)).count();
    // Hexagon's types and s390's names are mistakes of stdarch that every LLVM refuses.
    let counts =
        [".vpdp", ".loongarch.lasx.", ".x86.t", ".hexagon.", ".s390.vmal", "llvm."].map(count);
    assert_eq!(counts, [36, 18, 6, 190, 6, 256]);
    for finding in &found {
        let declared = finding["message"].as_str().unwrap().split('`').nth(3).unwrap_or("void ()");
        let (result, parameters) = declared.trim_end_matches(')').split_once(" (").unwrap();
        let name = finding["llvm_name"].as_str().unwrap();
        assert!(!accepts(&scratch, LLC, name, result, parameters), "{finding}");
    }

    // The last signature that was tried for a name is the one that llc took.
    let asked = scratch.read("asked.ll");
    let declared = asked.lines().filter_map(|line| {
        let (result, rest) = line.strip_prefix("declare ")?.split_once(" @")?;
        let (name, parameters) = rest.strip_suffix(')')?.split_once('(')?;
        Some((name, (result, parameters)))
    });
    let mut others = Vec::from_iter(std::collections::BTreeMap::from_iter(declared));
    others.retain(|(name, _)| name.starts_with("llvm.") && !refused.contains(*name));
    others.sort_by_key(|(name, _)| {
        let mut hasher = DefaultHasher::new();
        name.hash(&mut hasher);
        hasher.finish()
    });
    for (name, (result, parameters)) in &others[..300] {
        assert!(accepts(&scratch, LLC, name, result, parameters), "{name}");
    }
}

#[test]
#[ignore = "needs the sources of rustc 1.99 and LLVM 23, rustc and llc"]
fn slow_llvm_23_fits_and_main_has_a_new_layout_for_amdgpu() {
    let scratch = Scratch::new();
    let llvms = "--llvm real/llvm-23 --llc real/bin/llc-23 --llc real/bin/llc-24";
    let report = report(&scratch, &format!("audit {RUST} --rustc {RUSTC} {llvms}"));
    let [layout] = &findings(&report, "data-layout")[..] else { panic!("{report}") };
    assert_eq!([&layout["spec"], &layout["llvm"]], [&json!("amdgcn-amd-amdhsa"), &json!(24)]);
    assert!(!report["not_checked"].to_string().contains("layouts"), "{}", report["not_checked"]);
    for name in names(&findings(&report, "intrinsic"), "llvm_name") {
        assert!(name.contains(".hexagon.") || name.contains(".s390.vmal"), "{name}");
    }
}

#[test]
#[ignore = "needs the sources of rustc 1.99 and LLVM 19 and 22, and rustc"]
fn slow_dead_names_are_found_and_rustc_confirms_them() {
    let scratch = Scratch::new();
    let audit =
        format!("audit {RUST} --llvm real/llvm-22 --rustc {RUSTC} --defaults d.txt --bless");
    let unchanged = report(&scratch, &audit);
    let [only] = &findings(&unchanged, "dead-name")[..] else { panic!("{unchanged}") };
    assert_eq!([&only["feature"], &only["llvm_name"]], ["apxf", "cf"]);
    assert!(findings(&unchanged, "intrinsic").is_empty());
    let cfg = |flags: [&str; 2]| -> BTreeSet<String> {
        let mut rustc = scratch.command(tool(RUSTC));
        let printed = Run::of(rustc.env("RUSTC_BOOTSTRAP", "1").arg("--print=cfg").args(flags));
        let features = printed.stdout.lines().filter_map(|it| it.strip_prefix("target_feature="));
        features.map(|name| name.trim_matches('"').to_owned()).collect()
    };
    let cpu = format!("-Ctarget-cpu={}", only["processor"].as_str().unwrap());
    let of_cpu = cfg(["--target=x86_64-unknown-linux-gnu", &cpu]);
    assert!(of_cpu.contains("avx512f") && !of_cpu.contains("apxf"));

    let defaults = scratch.read("d.txt");
    let ours = defaults.lines().find_map(|line| line.strip_prefix("wasm32-unknown-emscripten: "));
    let ours = BTreeSet::from_iter(ours.unwrap().split(' ').map(str::to_owned));
    let mut theirs = cfg(["--target", "wasm32-unknown-emscripten"]);
    // This is a setting of the linker, which is in no feature table.
    theirs.remove("crt-static");
    assert_eq!(ours, theirs);

    for file in [TABLES, ARMS] {
        scratch.write(file, read(tool(RUST).join(file.strip_prefix("rust/").unwrap())));
    }
    scratch.edit(ARMS, "(\"avx512\") && major < 22", "(\"avx512\")");
    scratch.edit(ARMS, "\"avx10.1\" if major < 22", "\"avx10.1\"");
    let audit = report(&scratch, "audit rust --llvm real/llvm-22");
    let dead = names(&findings(&audit, "dead-name"), "llvm_name");
    assert_eq!(Vec::from_iter(dead), ["avx10.1-512", "cf", "evex512"]);
    let diff = report(&scratch, "diff llvm-project-19/ real/llvm-22 --rust rust");
    assert!(names(diff["dead_names"].as_array().unwrap(), "llvm_name").contains("evex512"));
}
