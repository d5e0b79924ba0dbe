//! Tests of `dump`, most of them against answers that were recorded with llvm-tblgen.
//!
//! To add such a test, put a `.td` file in a directory of `tests/fixtures/tablegen`:
//!
//! - `good/` holds valid files, each with the `.json` file that `.ci/tblgen-oracle` prints for it.
//! - `since-23/` is like `good/`, for files that llvm-tblgen 22 cannot read.
//! - `bad/` holds invalid files. The first line of each gives the line of llvm-tblgen's error.

use std::path::PathBuf;

use crate::support::*;

pub fn cases(folder: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(fixture("tablegen").join(folder)).unwrap();
    let mut cases: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    cases.retain(|path| path.extension().is_some_and(|ending| ending == "td"));
    assert!(cases.len() >= 5);
    cases
}

pub fn dump(text: &str) -> Run {
    let scratch = Scratch::new();
    scratch.write("a.td", text);
    scratch.run("dump a.td")
}

pub const FEATURE: &str = "class F<string n> : SubtargetFeature<n, \"\", \"\", \"\">;\n";

#[test]
fn good_files_give_the_answer_of_tblgen() {
    for case in [cases("good"), cases("since-23")].concat() {
        let expected: serde_json::Value =
            serde_json::from_str(&read(case.with_extension("json"))).unwrap();
        assert_eq!(Scratch::new().run_on("dump", &case).code(0).json(), expected, "{case:?}");
    }
}

#[test]
fn bad_files_are_refused_at_the_line_that_tblgen_blames() {
    for case in cases("bad") {
        let text = read(&case);
        let lines: Vec<&str> = text.lines().collect();
        let line: usize = lines[0].strip_prefix("// error-line: ").unwrap().parse().unwrap();
        let place = format!("{}:{line}:", case.display());
        let run = Scratch::new().run_on("dump", &case);
        assert_eq!(run.code(2).says(&place).says(lines[line - 1].trim()).stdout, "");
    }
}

#[test]
fn an_unknown_operator_matters_only_where_it_is_needed() {
    dump(&format!("{TARGET_TD}{FEATURE}def A : F<\"a\"> {{ int X = !novel(1, 2 : 3); }}"))
        .code(0)
        .prints("\"a\"");
    dump(&format!("{TARGET_TD}{FEATURE}def A : F<!novel(1)>;"))
        .code(2)
        .says("a.td:3:11")
        .says("unknown operator `!novel`");
}

#[test]
fn an_unknown_parent_is_listed_while_an_include_is_unread_and_is_else_an_error() {
    let typo = "\ndef A : SubtargetFeatur<\"a\">;\ndefm B : Nowhere;\n";
    dump(&format!("include \"gone.td\"{typo}"))
        .code(0)
        .says("gone.td")
        .says("a.td:2: `SubtargetFeatur`")
        .says("a.td:3: `Nowhere`");
    dump(typo).code(2).says("a.td:2:9").says("unknown class `SubtargetFeatur`");
    dump(&format!("{TARGET_TD}{FEATURE}def A : F<\"a\">, Unread;"))
        .code(2)
        .says("unknown class `Unread`");
}

#[test]
fn only_dump_lists_the_instructions_that_are_skipped_without_target_td() {
    let scratch = Scratch::project();
    let instructions = format!("next/{NVPTX}/NVPTXInstrInfo.td");
    scratch.write(&instructions, "def Add : Instruction;\ndef Node : SomeNode;");
    scratch
        .run(&format!("dump next/{NVPTX}/NVPTX.td"))
        .says("NVPTXInstrInfo.td:1: `Instruction` is unknown")
        .says("NVPTXInstrInfo.td:2: `SomeNode` is unknown")
        .says("`Target` is unknown");
    let vendor = scratch.run("vendor 24.1.0 --from next --offline").code(0);
    assert!(!vendor.stderr.contains("unknown"), "{}", vendor.stderr);
    assert_eq!(scratch.run("diff 21 24.1.0 --offline").stderr, "");
}

#[test]
fn a_skipped_statement_that_might_define_a_feature_is_a_warning() {
    let feature = "def : SubtargetFeature<\"ptx99\", \"\", \"\", \"\">;";
    let cases = [
        // The top file.
        ("NVPTX.td", "def : NewChip<1>;".to_owned(), "NewChip"),
        // An include that defines no instruction.
        ("More.td", "defm X : NewChips<1>;\n".repeat(20), "NewChips"),
        // An include that defines an instruction and a feature.
        ("More.td", format!("def : Instruction; {feature} def : NewChip<1>;"), "NewChip"),
        // A telling name among instructions.
        ("NVPTXInstrInfo.td", "def : ProcessorFamily<1>;".to_owned(), "ProcessorFamily"),
    ];
    for (file, text, class) in cases {
        let scratch = Scratch::project();
        scratch.write(format!("next/{NVPTX}/More.td"), "class Unused;\n");
        let top = format!("next/{NVPTX}/NVPTX.td");
        scratch.edit(&top, "def Backend", "include \"More.td\"\ndef Backend");
        let path = format!("next/{NVPTX}/{file}");
        scratch.write(&path, scratch.read(&path) + &text);

        let warning = format!("`{class}` is unknown, so any feature or processor");
        scratch.run("vendor 24.1.0 --from next --offline").code(0).says(&warning).says(file);
        scratch.run("diff 21 24.1.0 --offline").says("when it was pinned").says(&warning);
    }
}

#[test]
fn what_cannot_be_known_without_every_record_is_refused() {
    dump(&format!("{TARGET_TD}{FEATURE}class G : F<NAME>;\ndef : G;"))
        .code(2)
        .says("anonymous record");
    let hidden =
        "class K<int n>;\ndef Holder { K k = K<1>; }\ndef A : F<\"n\" # !size(!instances<K>())>;";
    dump(&format!("{TARGET_TD}{FEATURE}{hidden}")).code(2).says("cannot list every `K`");
}

#[test]
fn the_stand_in_takes_the_sixth_argument_and_serves_either_include_once() {
    let subtarget = "include \"llvm/Target/TargetSubtarget.td\"\n";
    let features = "foreach how = [InlineDefault, InlineIgnore, InlineInverse, InlineMustMatch] in
        def : SubtargetFeature<!cast<string>(how), \"\", \"\", \"\", [], how>;";
    for includes in [TARGET_TD, subtarget, &format!("{subtarget}{TARGET_TD}")] {
        let json = dump(&format!("{includes}{features}")).code(0).no_warning().json();
        assert_eq!(json["features"][3]["name"], "InlineMustMatch");
    }
}

/// As AArch64 does in LLVM 19 to 22.
#[test]
fn a_target_may_define_a_class_that_the_stand_in_has_but_only_once() {
    let class = "class ProcessorAlias<string n> { string Name = n; string Alias = \"own\"; }\n";
    let json = dump(&format!("{TARGET_TD}{class}def : ProcessorAlias<\"a\">;")).code(0).json();
    assert_eq!(json["aliases"], serde_json::json!([{"name": "a", "alias_of": "own"}]));
    dump(&format!("{TARGET_TD}{class}{class}")).code(2).says("a.td:3:1").says("already defined");
}

/// llvm-tblgen 22 accepts each of these, and gives the name in the comment.
#[test]
fn what_tblgen_evaluates_in_a_surprising_way_is_refused() {
    let cases = [
        // a,b
        "class G<string x> : F<!interleave(!listremove([\"a\", \"b\"], [x]), \",\")>; def A : G<\"a\">;",
        // cac
        "class G<string x, string y, string z> : F<!subst(x, y, z)>; def A : G<\"a\", \"b\", \"cac\">;",
        // x
        "foreach Desc = [\"x\"] in def A : F<\"\"> { let Name = Desc; }",
        // 11
        "class G<list<string> l, string y> : F<!interleave(!foreach(x, l, x # y), \"\")>; foreach x = [\"p\"] in def A : G<[\"1\"], x>;",
        // a22
        "foreach i = [1] in { defvar o = i; foreach i = [2] in def A : F<\"a\" # o # i>; }",
    ];
    for case in cases {
        dump(&format!("{TARGET_TD}{FEATURE}{case}")).code(2).says("llvm-tblgen").says("a.td:3:");
    }
}

#[test]
fn a_long_line_is_clipped_and_a_pipe_gets_no_colour() {
    let run = dump(&format!("defvar x = [{}@];", "1, ".repeat(5000))).code(2).says("a.td:1:15013");
    assert!(run.stderr.len() < 1000 && !run.stderr.contains('\x1b'), "{}", run.stderr);
}

#[test]
fn includes_are_found_beside_the_file_and_then_in_each_folder() {
    let scratch = Scratch::new();
    scratch.write("t/a.td", format!("{TARGET_TD}{FEATURE}include \"b.td\"\ninclude \"c.td\""));
    scratch.write("t/b.td", "def B : F<\"beside\">;");
    scratch.write("i/b.td", "def B : F<\"shadowed\">;");
    scratch.write("i/c.td", "def C : F<\"found\">;");
    let json = scratch.run("dump t/a.td -I i").code(0).json();
    assert_eq!([&json["features"][0]["name"], &json["features"][1]["name"]], ["beside", "found"]);
    scratch.run("dump none.td").code(2).says("none.td");
}

#[test]
fn processor_aliases_are_listed() {
    let scratch = Scratch::project();
    let dump = scratch.run(&format!("dump next/{NVPTX}/NVPTX.td")).code(0).json();
    assert_eq!(dump["aliases"][0], serde_json::json!({"name": "sm_101", "alias_of": "sm_110"}));
}
