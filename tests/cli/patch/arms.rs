//! Tests how `patch` edits rustc's `to_llvm_features`, and what it reports about the target spec.

use super::rows::with_guards;
use crate::support::*;

pub const FILE: &str = "rust/compiler/rustc_codegen_llvm/src/llvm_util.rs";
pub const SPEC: &str = "rust/compiler/rustc_target/src/spec/targets/nvptx64_nvidia_cuda.rs";
const BOOTSTRAP: &str = "rust/src/bootstrap/src/core/build_steps/llvm.rs";

pub const FOR_21: [&str; 5] = [
    r#""sm_88" if major < 22 => None,"#,
    r#""sm_110" if major < 22 => None,"#,
    r#""sm_110a" if major < 22 => None,"#,
    r#""sm_110f" if major < 22 => None,"#,
    r#""ptx90" if major < 22 => None,"#,
];
pub const FOR_22: [&str; 3] = [
    r#""ptx91" if major < 23 => None,"#,
    r#""ptx92" if major < 23 => None,"#,
    r#""ptx93" if major < 23 => None,"#,
];

/// Returns the fixture `llvm_util.rs` with an added `Arch::Nvptx64 => match s { ... }` that holds
/// the given lines.
pub fn with_arms(arms: &[&[&str]]) -> String {
    let lines: String = arms.concat().iter().map(|arm| format!("            {arm}\n")).collect();
    let rest = "            s => Some(LLVMFeature::new(s)),\n        },\n        // About X86.";
    let arm = format!("Arch::Nvptx64 => match s {{\n{lines}{rest}");
    read(fixture("rust/llvm_util.rs")).replace("// About X86.", &arm)
}

#[test]
fn the_arch_gets_an_arm_if_it_has_none_however_the_file_is_saved() {
    let binding = "    let (major, _, _) = get_version();\n";
    for line_end in ["\n", "\r\n"] {
        for kept in [binding, ""] {
            let scratch = with_guards();
            let old = read(fixture("rust/llvm_util.rs")).replace(binding, kept);
            scratch.write(FILE, old.replace('\n', line_end));
            scratch.run("patch rust --check").code(1).prints("+        Arch::Nvptx64 => match s {");
            scratch
                .run("patch rust")
                .code(0)
                .no_warning()
                .prints(&format!("new arm: {}", FOR_21[0]));
            assert_eq!(scratch.read(FILE), with_arms(&[&FOR_21, &FOR_22]).replace('\n', line_end));
            scratch.run("patch rust --check").code(0);
        }
    }
}

#[test]
fn arms_that_are_not_ours_stay_and_ours_are_corrected() {
    let theirs = [
        "// Newer than the pins.",
        r#""sm_101" if major >= 24 => Some(LLVMFeature::new("sm_110")),"#,
        r#""sm_88" | "sm_110" | "sm_110a" | "sm_110f" if major <= 21 => None,"#,
        r#""ptx90" if !(major > 21) => None,"#,
    ];
    let unknown_row = [r#""ptx94" if major < 24 => None,"#];
    let wrong = [r#""sm_103" if major < 22 => None,"#, r#""ptx92" if major < 24 => None,"#];
    let scratch = with_guards();
    scratch.write(FILE, with_arms(&[&theirs, &wrong, &unknown_row]));
    scratch.run("patch rust").code(0).prints(&format!("removed arm: {}", wrong[0]));
    assert_eq!(scratch.read(FILE), with_arms(&[&theirs, &FOR_22, &unknown_row]));
}

#[test]
fn an_arm_that_is_unreadable_or_not_ours_to_correct_is_left_to_a_person() {
    let odd = [r#""sm_88" if is_old() => None,"#, r#""sm_90" => Some(LLVMFeature::new("sm_89")),"#];
    let scratch = with_guards();
    scratch.write(FILE, with_arms(&[&odd, &FOR_21[1..], &FOR_22]));
    scratch
        .run("patch rust --check")
        .code(1)
        .prints("llvm_util.rs:10\n  we cannot read this arm; the releases that were read need\n")
        .prints("llvm_util.rs:11\n  this arm disagrees with LLVM 21");

    scratch.write(FILE, "fn to_llvm_features(s: &str) { match (arch, s) {} }");
    scratch.run("patch rust").code(0).prints("has these arms").prints(FOR_22[2]);
}

#[test]
fn the_oldest_llvm_is_the_flags_or_else_the_checkouts() {
    let scratch = with_guards();
    scratch.write(FILE, with_arms(&[&FOR_21, &FOR_22]));
    scratch.write(BOOTSTRAP, "fn check() { panic!(\"too old, need >=22\") }");
    scratch.run("patch rust").code(0);
    assert_eq!(scratch.read(FILE), with_arms(&[&FOR_22]));
    scratch.run("patch rust --oldest-llvm 21").code(0);
    assert_eq!(scratch.read(FILE), with_arms(&[&FOR_21, &FOR_22]));

    let check =
        "// need >=23\nfn check_llvm_version() {\n/* major >= 23 */ if major >= 21 { return; } }";
    scratch.write(BOOTSTRAP, check);
    scratch
        .run("patch rust --check")
        .code(0)
        .prints("The oldest supported LLVM is 21, according to rust")
        .prints(".\nThe checkout was compared with LLVM 21, 22, 23.\n")
        .prints("llvm.rs:2");

    scratch.write(BOOTSTRAP, "");
    scratch.run("patch rust --check").code(0).says("its oldest LLVM is unknown");
}

#[test]
fn an_alias_maps_to_its_new_name() {
    let scratch = with_guards();
    scratch.run("vendor 24.1.0 --from next").code(0);
    scratch.edit("featgen.toml", "llvm = [", "llvm = ['24.1.0',");
    scratch.write(FILE, with_arms(&[&[r#""sm_101a" if major < 23 => None,"#]]));
    scratch.run("patch rust").code(0);
    let arms = scratch.read(FILE);
    assert!(arms.contains(r#""sm_101a" if major >= 24 => Some(LLVMFeature::new("sm_110a")),"#));
    assert!(arms.contains(r#""sm_107" if major < 24 => None,"#));
    assert!(!arms.contains(r#""sm_101a" if major < 23"#));
}

#[test]
fn a_supported_llvm_that_is_not_pinned_is_a_warning_and_no_arm_speaks_for_it() {
    let scratch = Scratch::new();
    scratch.write("featgen.toml", "llvm = ['20.1.2', '22.1.2']\noldest_llvm = 20");
    scratch.run("regen").code(0).says("what LLVM 21 lacks is unknown");
    let arms = scratch.read("generated/rustc/to_llvm_features.rs");
    assert!(arms.contains("\"ptx88\" if major < 21 => None"));
    assert!(arms.contains("// What LLVM 21 lacks is unknown"));
}

#[test]
fn the_spec_is_checked_against_the_table() {
    let scratch = with_guards();
    let spec = |cpu: &str, refused: &str| {
        let fields = format!("cpu: \"{cpu}\".into(),\nunsupported_cpus: cvs![{refused}],");
        scratch.write(SPEC, format!("fn target() -> T {{ T {{ options: O {{\n{fields}\n}} }} }}"));
        scratch.run("patch rust").code(0)
    };
    let run = spec("sm_30", "\"sm_20\"")
        .prints("cuda.rs:2\n  the table does not support the default CPU, sm_30\n    cpu: \"sm_70\".into(),")
        .prints("cuda.rs:3\n  these are not the CPUs below the baseline")
        .says("the checkout lacks them: compiler/rustc_codegen_llvm/src/llvm_util.rs");
    let advised = run.stdout.split(['[', ']']).nth(1).unwrap();
    assert_eq!(advised.split(',').count(), 12);
    assert!(!spec("sm_70", advised).stdout.contains("by hand"));
    spec("sm_75", &format!("{advised}, \"sm_70\"")).prints("these are not the CPUs");
}
