//! An LLVM bump, rehearsed on a made-up release; and `diff`.

use serde_json::json;

use crate::server::serve;
use crate::support::*;

fn next(file: &str) -> String {
    format!("next/{NVPTX}/{file}")
}

#[test]
#[cfg(feature = "fetch")]
fn a_bump_is_one_tag_and_regen() {
    let scratch = Scratch::project();
    scratch.run("regen").code(0);
    let mirror = serve(fixture("llvm-next"), None);
    scratch.edit(
        "featgen.toml",
        "llvm = [",
        &format!("mirror = \"{mirror}\"\nllvm = [\"llvmorg-24.1.0\","),
    );
    scratch.run("regen --check").code(2).says("has no extract");
    let run =
        scratch.run("regen").code(0).no_warning().prints("archs added: sm_107, sm_107a, sm_107f");
    run.prints("PTX versions added: ptx94")
        .prints("breaks users: sm_101 is now only an alias of sm_110");
    scratch.run("regen --check").code(0);

    let table = scratch.read(TABLE);
    let facts = scratch.facts();
    let edges =
        ["sm_101", "sm_103", "sm_107f", "sm_110", "ptx91"].map(|feature| implied(&table, feature));
    assert_eq!(edges, ["sm_100", "sm_100", "sm_107 sm_103f", "sm_107", "ptx90"]);
    assert_eq!(
        (&row(&facts, "archs", "sm_107a")["llvm"], &row(&facts, "archs", "sm_101f")["alias_of"]),
        (&json!([24]), &json!("sm_110f"))
    );
    let clang = ["9.0", "9.2", "12.8", "12.9", "13.5"]
        .map(|cuda| row(&facts, "cuda", cuda)["clang_ptx"].clone());
    assert_eq!(json!(clang), json!(["4.2", "6.1", null, "8.8", "9.0"]));
    let arms = scratch.read("generated/rustc/to_llvm_features.rs");
    assert!(
        arms.contains("\"sm_101\" if major >= 24 => Some(LLVMFeature::new(\"sm_110\"))")
            && arms.contains("\"sm_107\" if major < 24 => None")
    );
    scratch.run("query --arch sm_107 --llvm 24").code(0);
}

/// Its minimums for sm_110 are those of llvm#218968.
fn with_llvm_24() -> Scratch {
    let scratch = Scratch::project();
    scratch.run("vendor 24.1.0 --from next").code(0);
    scratch.edit("featgen.toml", "llvm = [", "llvm = ['24.1.0',");
    scratch
}

#[test]
fn a_minimum_that_one_release_lowers_stays_what_all_take() {
    let scratch = with_llvm_24();
    scratch.run("regen").code(0).no_warning();
    let sm_110 = row(&scratch.facts(), "archs", "sm_110").clone();
    assert_eq!(sm_110["min_ptx"], "9.0");
    assert_eq!(sm_110["llvm_min_ptx"], json!({"22": "9.0", "23": "9.0", "24": "8.6"}));
    assert!(scratch.read("generated/rustc/min_ptx.rs").contains("\"sm_110\" => Some(\"ptx90\")"));
    assert!(scratch.read("generated/docs/disagreements.md").contains("9.0 in 23, 8.6 in 24"));
    let diff = scratch.run("diff 23 24").code(0).prints("| `sm_110f` | 9.0 | 8.8 |");
    assert!(!diff.stdout.contains("no longer implies"), "{}", diff.stdout);

    // ptxas still needs 9.0 where no older LLVM is read.
    scratch.run("regen --llvm next").code(0);
    assert_eq!(row(&scratch.facts(), "archs", "sm_110")["min_ptx"], "9.0");
}

#[test]
fn an_alias_of_an_arch_that_needs_more_is_a_warning_unless_it_has_its_own_minimum() {
    let scratch = Scratch::project();
    scratch.edit(&next("NVPTXSubtarget.cpp"), " case NVPTX::GK_SM_110a:", "");
    scratch.edit(&next("NVPTXSubtarget.cpp"), "GK_SM_88:", "GK_SM_88: case GK_SM_110a:");
    assert!(!scratch.run("regen --llvm next").code(0).stderr.contains("which needs PTX"));
    scratch.edit(&next("NVPTXSubtarget.cpp"), "case NVPTX::GK_SM_101a:", "");
    scratch
        .run("regen --llvm 23 --llvm next")
        .code(0)
        .says("sm_110a, which needs PTX 9.0, not 8.6");
}

#[test]
#[ignore = "needs llc 22, clang 23 and ptxas"]
fn the_flags_for_sm_110_work_in_every_llvm_and_in_ptxas() {
    let scratch = with_llvm_24();
    let answer = scratch.run("query --arch sm_110 --json").code(0).json();
    let llc = answer["flags"].as_array().unwrap().iter().find(|flags| flags["tool"] == "llc");
    let llc = llc.unwrap()["text"].as_str().unwrap();
    let clang = llc.replace("-mcpu=", "-target-cpu ").replace("-mattr=", "-target-feature ");
    scratch.write("k.ll", "define ptx_kernel void @k() { ret void }");
    for (program, flags) in [
        ("llvm-22/bin/llc", format!("-mtriple=nvptx64-nvidia-cuda {llc}")),
        ("clang-23/bin/clang", format!("-cc1 -triple nvptx64-nvidia-cuda -S {clang}")),
    ] {
        scratch.exec(tool(program), format!("{flags} k.ll -o k.ptx").split(' ')).code(0);
        assert!(scratch.read("k.ptx").contains(".target sm_110"));
        scratch.exec(tool("ptxas-13.5/ptxas"), ["--gpu-name=sm_110", "k.ptx"]).code(0);
    }
}

#[test]
fn a_release_that_disagrees_with_our_order_wins_with_a_warning() {
    let scratch = Scratch::project();
    scratch.edit(
        &next("NVPTX.td"),
        "[[100, 103, 107], [110], [120, 121]]",
        "[[100, 103, 107, 110], [120], [121]]",
    );
    scratch.edit(
        &next("NVPTX.td"),
        "Chip<Lower<\"Chip\", Chips, n>.Features>",
        "Chip<!if(!eq(n, 103), [!cast<Gate>(\"Chip90\")], Lower<\"Chip\", Chips, n>.Features)>",
    );
    let run = scratch.run("regen --llvm 22 --llvm next").code(0).says("sm_110f implies sm_107f");
    run.says("sm_121f does not imply sm_120f").says("sm_103 does not imply sm_100");
    let table = scratch.read(TABLE);
    // The way through sm_101, which the release lacks, must not bring the denied edge back.
    let edges = ["sm_110f", "sm_121f", "sm_103", "sm_101", "sm_107"]
        .map(|feature| implied(&table, feature));
    assert_eq!(edges, ["sm_110 sm_107f", "sm_121", "sm_90", "sm_100", "sm_103 sm_100"]);
    scratch.run("diff 22 next").code(0).prints("sm_121f no longer implies sm_120f");
}

/// A checkout with three archs and this function, in the shape of LLVM 22.
fn minimums(function: &str) -> (Run, serde_json::Value) {
    let scratch = Scratch::project();
    let archs = [("sm_130", 1300), ("sm_130a", 1303), ("sm_130f", 1302)].map(|(name, value)| {
        format!("def {name} : SubtargetFeature<\"{name}\", \"\", \"{value}\", \"\">;\ndef : Processor<\"{name}\", ?, [{name}]>;\n")
    });
    let ptx = "foreach v = [90, 91] in def : SubtargetFeature<\"ptx\" # v, \"\", \"\" # v, \"\">;";
    scratch.write(next("NVPTX.td"), [TARGET_TD, &archs.concat(), ptx].concat());
    scratch.write(next("NVPTXSubtarget.cpp"), format!("int a = getMinPTXVersionForSM(1);\nunsigned getMinPTXVersionForSM(unsigned V) {{ {function} }}"));
    let run = scratch.run("regen --llvm next");
    let found = (run.status == Some(0)).then(|| {
        ["sm_130", "sm_130a", "sm_130f"]
            .map(|arch| row(&scratch.facts(), "archs", arch)["min_ptx"].clone())
    });
    (run, json!(found))
}

#[test]
fn minimums_are_read_in_each_spelling() {
    for [plain, a, f] in [
        ["1300", "1303", "1302"],
        ["SM(130)", "SMA(130)", "SMF(130)"],
        ["NVPTX::GK_SM_130_", "NVPTX::GK_SM_130a", "GK_SM_130f"],
    ] {
        let cases = format!(
            "switch (V) {{ case {plain}: // case {f}:\n case {a}: return 90; /* return 1; */ case {f}: return 91; default: die(\"}}\"); }}"
        );
        assert_eq!(minimums(&cases).1, json!(["9.0", "9.0", "9.1"]));
    }
}

#[test]
fn cpp_that_is_not_understood_gives_unknown_and_never_a_guess() {
    let (run, found) = minimums(
        "switch (V) { case 1300: if (Old) return 90; return 91; case 1303: return X ? 90 : 91; case 1302: return 91; }",
    );
    run.says("minimum PTX of sm_130 is unknown").says("NVPTXSubtarget.cpp:2:");
    assert_eq!(found, json!([null, null, "9.1"]));
    for function in [
        "if (V) return 91; switch (V) { case 1300: return 90; }",
        "switch (V) {\n#if 0\ncase 1300: return 90;\n#endif\n}",
    ] {
        let (run, found) = minimums(function);
        run.says("not one plain `switch`");
        assert_eq!(found, json!([null, null, null]));
    }
    minimums("switch (V) { case 1300: return 90; case SM(130): return 91; }")
        .0
        .code(2)
        .says("sm_130 has two labels");
}

#[test]
fn diff_names_what_each_release_added() {
    let scratch = Scratch::new();
    let json = scratch.run("diff 20 21 --json").code(0).json();
    assert_eq!(
        json["archs_added"],
        json!([
            "sm_100f", "sm_101f", "sm_103", "sm_103a", "sm_103f", "sm_120f", "sm_121", "sm_121a",
            "sm_121f"
        ])
    );
    assert_eq!((&json["ptx_added"], &json["breaking"]), (&json!(["ptx88"]), &json!([])));
    let json = scratch.run("diff llvmorg-21.1.0 22.1.2 --json").code(0).json();
    assert_eq!(
        (&json["archs_added"], &json["ptx_added"]),
        (&json!(["sm_88", "sm_110", "sm_110a", "sm_110f"]), &json!(["ptx90"]))
    );
    scratch.run("diff 21 22").code(0).prints("| `sm_88` | 9.0 |");
    scratch.run("diff 20 21").code(0).prints("Nothing below breaks users");
    scratch.run("diff 22 21").code(0).prints("- sm_88 is gone").prints("- ptx90 is gone");
    scratch.run("diff 21 21").code(0).prints("No changes");
    scratch.run("diff 21 5").code(2).says("no tag of LLVM 5 is pinned");
}

#[test]
#[cfg(unix)]
fn a_raised_minimum_breaks_users_and_a_path_stays_text() {
    let scratch = Scratch::project();
    scratch.edit(&next("NVPTXSubtarget.cpp"), "return 74;", "return 75;");
    std::fs::rename(scratch.path("next"), scratch.path("<b>*x*")).unwrap();
    scratch
        .run("diff 22 <b>*x*")
        .code(0)
        .prints("- sm_87 now needs PTX 7.5, not 7.4")
        .prints("to &#60;b&#62;&#42;x&#42;\n");
}

#[test]
fn text_from_a_td_file_reaches_no_output_and_survives_the_extract() {
    let scratch = Scratch::project();
    let hostile = r#"def Odd : SubtargetFeature<"INJECTED\"</svg>${x}", "", "", [{INJECTED "\ */ -->
    é}]>; def : Processor<"INJECTED;", ?, [Odd]>; def : ProcessorAlias<"INJECTED", "sm_90">;"#;
    scratch.write(next("NVPTXInstrInfo.td"), hostile);
    scratch.run("vendor 24.1.0 --from next").code(0);
    let mut source = scratch.run(&format!("dump {}", next("NVPTX.td"))).code(0).json();
    for feature in source["features"].as_array_mut().unwrap() {
        // An extract leaves these two out.
        feature["field"] = json!("");
        feature["value"] = json!("");
    }
    assert_eq!(scratch.run("dump vendor-td/llvmorg-24.1.0/extract.td").code(0).json(), source);
    scratch.run("regen --llvm 24.1.0").code(0).says("INJECTED");
    assert!(
        files(&scratch.path("generated"))
            .values()
            .all(|bytes| !String::from_utf8_lossy(bytes).contains("INJECTED"))
    );
}
