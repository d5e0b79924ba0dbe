//! `patch` keeps rustc's map from CPUs to their minimum PTX version right.

use super::rows::with_guards;
use crate::support::*;

pub const FILE: &str = "rust/compiler/rustc_codegen_ssa/src/target_features.rs";

/// Code in the shape of rustc 1.99's, which enables one PTX version for a few CPUs.
pub const SPECIAL_CASE: &str = r#"
/// Not for sm_89, which gets ptx78 from LLVM.
fn add_features(cpu: Option<&str>, mut enable: impl FnMut(&str)) {
    if matches!(cpu, None | Some("sm_70") | Some("sm_72") | Some("sm_75")) {
        enable("ptx70");
    }
}
"#;

pub fn generated_map() -> String {
    read(repo("generated/rustc/min_ptx.rs"))
}

#[test]
fn a_wrong_or_missing_value_fails_the_check_and_is_corrected() {
    let right = generated_map();
    let sm_89 = "\"sm_89\" => Some(\"ptx78\"),";
    let cases = [
        (right.replace(sm_89, "\"sm_89\" => Some(\"ptx70\"),"), "sm_89: ptx78, was ptx70"),
        (right.replace(sm_89, "\"sm_89\" => Some(\"ptx80\"),"), "sm_89: ptx78, was ptx80"),
        (right.replace(sm_89, "\"sm_89\" => None,"), "sm_89: ptx78, was missing"),
        (right.replace(&format!("        {sm_89}\n"), ""), "sm_89: ptx78, was missing"),
        (right.replace("        \"sm_121f\" => Some(\"ptx88\"),\n", ""), "sm_121f: ptx88, was"),
    ];
    let scratch = with_guards();
    for (index, (wrong, summary)) in cases.into_iter().enumerate() {
        let line_end = ["\n", "\r\n"][index % 2];
        let wrong = wrong.replace('\n', line_end);
        scratch.write(FILE, &wrong);
        scratch.run("patch rust --check").code(1).prints(&format!("  minimum PTX of {summary}"));
        assert_eq!(scratch.read(FILE), wrong);
        scratch.run("patch rust").code(0);
        assert_eq!(scratch.read(FILE), right.replace('\n', line_end));
    }
    assert!(!scratch.run("patch rust --check").code(0).stdout.contains("by hand"));
}

#[test]
fn the_map_is_found_by_its_name_in_the_other_files_that_are_patched() {
    let scratch = with_guards();
    let right = scratch.read(super::FILE) + &generated_map();
    let wrong = right.replace("Some(\"ptx74\")", "Some(\"ptx70\")");
    scratch.write(super::FILE, wrong.replace("&[\"sm_88\"]", "&[]"));
    scratch.run("patch rust").code(0).prints("sm_89 -> sm_88\n  minimum PTX of sm_87: ptx74");
    assert_eq!(scratch.read(super::FILE), right);
}

#[test]
fn grouped_cpus_are_split_and_the_map_then_returns_what_llc_emits() {
    let scratch = with_guards();
    scratch.write(FILE, read(fixture("rust/min_ptx.rs")));
    scratch.run("patch rust").code(0).prints("sm_89: ptx78, was ptx74");
    let patched = scratch.read(FILE);
    assert!(patched.contains("// Ampere and Ada.\n        Some(\"sm_87\") => \"ptx74\",\n"));

    let mut checks = "assert_eq!(default_ptx(Some(\"sm_130\")), \"ptx99\");\n".to_owned();
    for row in facts("llc-default-ptx").into_iter().filter(|row| row[0].starts_with("22")) {
        let cpu = &row[1];
        // rustc emits no version older than its baseline, PTX 7.0.
        let ptx = row[2].replace('.', "").parse::<u32>().unwrap().max(70);
        checks += &format!("assert_eq!(default_ptx(Some({cpu:?})), \"ptx{ptx}\");\n");
    }
    assert!(checks.lines().count() > 30);
    scratch.write("main.rs", format!("{patched}fn main() {{\n{checks}}}"));
    scratch.exec("rustc", ["--edition=2024", "-Dwarnings", "main.rs"]).code(0);
    scratch.exec(scratch.path("main"), [""; 0]).code(0);
}

#[test]
fn the_map_follows_the_baseline_and_the_default_cpu() {
    let scratch = with_guards();
    scratch.write(FILE, read(fixture("rust/min_ptx.rs")));
    scratch
        .run("patch rust --baseline sm_75,ptx72")
        .code(0)
        .prints("the default CPU: ptx72, was ptx70\n")
        .prints("sm_80: ptx72, was ptx70\n")
        .prints("sm_86: ptx72, was ptx74\n");
    scratch.write(super::arms::SPEC, "fn target() -> T { T { cpu: \"sm_89\".into() } }");
    scratch.run("patch rust --check").code(1).prints("the default CPU: ptx78, was ptx72\n");
}

#[test]
fn a_map_of_another_shape_is_a_task_that_fails_the_check() {
    let map = generated_map();
    let shapes = [
        map.replace("\"sm_89\" =>", "\"sm_89\" if major >= 22 =>"),
        map.replace("\"sm_89\" =>", "ADA =>"),
        map.replace("\"sm_89\" =>", "#[cfg(new)] \"sm_89\" =>"),
        map.replace("Some(\"ptx74\")", "lookup(74)"),
        map.replace("match cpu", "match cpu.trim_end_matches('a')"),
        map.replace("\"sm_89\" =>", "_ => None, \"sm_89\" =>"),
        map.clone() + &map.replace("nvptx_min_ptx", "newest"),
        r#"const M: &[(&str, &str)] = &[("sm_80", "ptx70"), ("sm_86", "ptx71")];"#.to_owned(),
        r#"const MIN_PTX: &[(&str, u32)] = &[("sm_80", 70), ("sm_86", 71)];"#.to_owned(),
        r#"fn f(sm: u32) -> &str { match sm { 80 => "ptx70", _ => "ptx71" } }"#.to_owned(),
        SPECIAL_CASE.replace("\"sm_75\"", "\"sm_89\""),
    ];
    let scratch = with_guards();
    for shape in shapes {
        scratch.write(FILE, &shape);
        scratch
            .run("patch rust --check")
            .code(1)
            .prints("codegen_ssa/src/target_features.rs:")
            .prints("we cannot read this map")
            .prints("    \"sm_88\" => Some(\"ptx90\"),\n");
    }
    let before = scratch.read(FILE);
    assert!(!scratch.run("patch rust").code(0).stdout.contains("up to date"));
    assert_eq!(scratch.read(FILE), before);
}

#[test]
fn a_comment_inside_a_pattern_is_kept_and_the_wrong_value_is_a_task() {
    let scratch = with_guards();
    let map = generated_map().replace("\"sm_88\" => Some(\"ptx90\"),", "\"sm_88\" /* too */ |");
    scratch.write(FILE, &map);
    scratch.run("patch rust").code(0).prints("sm_88 needs ptx90, and here it is ptx78");
    assert_eq!(scratch.read(FILE), map);
    scratch.run("patch rust --check").code(1);
}

#[test]
fn a_cpu_whose_minimum_is_unknown_gets_no_guessed_arm() {
    let scratch = with_guards();
    let td = "def S : SubtargetFeature<\"sm_130\", \"\", \"\", \"\">;\n\
              def : Processor<\"sm_130\", NoItineraries, [S]>;\n";
    scratch.write("a.td", [TARGET_TD, td].concat());
    scratch.write(FILE, generated_map());
    let command = "patch rust --llvm 23 --llvm a.td";
    scratch.run(command).code(0).prints("minimum PTX of sm_130 is unknown; give it an arm");
    assert_eq!(scratch.read(FILE), generated_map());
    scratch.run(&format!("{command} --check")).code(1);
    scratch.edit(FILE, "_ =>", "\"sm_130\" => Some(\"ptx93\"), _ =>");
    scratch.run(&format!("{command} --check")).code(0).prints("this value was not checked");
}

#[test]
fn one_special_case_is_no_map_and_only_gets_a_reminder() {
    let scratch = with_guards();
    scratch.write(FILE, SPECIAL_CASE);
    scratch
        .run("patch rust --check")
        .code(0)
        .prints("up to date")
        .prints("codegen_ssa/src/target_features.rs:4\n  optional: enable the minimum PTX")
        .prints("to call in `add_features`, is DIR/rustc/min_ptx.rs after:\n")
        .prints(" regen --out DIR\n")
        .prints("`--bless` overwrites its expected output, so review the diff");
    scratch.run("regen --offline --out DIR").code(0);
    scratch.write(FILE, scratch.read("DIR/rustc/min_ptx.rs"));
    assert!(!scratch.run("patch rust").code(0).stdout.contains("optional"));
}
