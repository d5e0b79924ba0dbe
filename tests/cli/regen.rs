//! Tests the `regen` command: the feature table that it generates for rustc, its warnings about odd
//! input, `--check`, and which files it may overwrite.

use std::fs;

use serde_json::json;

use crate::support::*;

fn rustc_rows(version: &str) -> Vec<[String; 3]> {
    let rows = facts("rustc-rows").into_iter().filter(|row| row[0] == version);
    rows.map(|row| [1, 2, 3].map(|column| row[column].clone())).collect()
}

#[test]
fn an_empty_folder_gets_the_committed_outputs_with_no_warning_in_any_locale() {
    let scratch = Scratch::new();
    let run = Run::of(scratch.command(PROGRAM).arg("regen").env("LC_ALL", "tr_TR.UTF-8")).code(0);
    assert_eq!(run.stderr, "");
    assert!(
        files(&scratch.path("generated")) == files(&repo("generated")),
        "run `cargo xtask regen`"
    );
    scratch.run("regen").code(0).prints("up to date");
}

#[test]
fn llvm_20_gives_the_rows_that_rustc_kept_by_hand() {
    let scratch = Scratch::new();
    for (baseline, version, count) in [("none", "1.95", 56), ("sm_70,ptx70", "1.97", 32)] {
        let run = scratch.run(&format!("regen --llvm 20 --baseline {baseline}")).code(0);
        assert_eq!(run.stderr.contains("minimum PTX for sm_30 is unknown"), baseline == "none");
        assert_eq!(rows(&scratch.read(TABLE)), rustc_rows(version));
        assert_eq!(rustc_rows(version).len(), count);
    }
}

#[test]
fn the_default_table_adds_what_rustc_lacks_and_names_its_sources() {
    let table = read(repo(TABLE));
    let by_hand = rustc_rows("1.95");
    let names = rows(&table).into_iter().map(|[_, name, _]| name);
    let added = names.filter(|name| by_hand.iter().all(|row| row[1] != *name));
    let expected = "sm_88 sm_100f sm_101f sm_103 sm_103a sm_103f sm_110 sm_110a sm_110f sm_120f sm_121 sm_121a sm_121f ptx88 ptx90 ptx91 ptx92 ptx93";
    assert_eq!(added.collect::<Vec<_>>().join(" "), expected);
    assert_eq!(implied(&table, "sm_103f"), "sm_103 sm_100f");
    assert_eq!(implied(&table, "sm_110f"), "sm_110");
    for row in facts("llvm-sha256").iter().filter(|row| row[0] != "llvmorg-17.0.6") {
        let [tag, path, hash] = &row[..] else { panic!("{row:?}") };
        let sums = read(repo(&format!("vendor-td/{tag}/SHA256SUMS")));
        assert!(sums.contains(&format!("{hash}  {path}\n")));
        assert_eq!(table.contains(&format!("{tag} {hash}")), path.ends_with("/NVPTX.td"));
    }
}

#[test]
fn the_snippets_compile_in_each_stability_and_give_the_right_answers() {
    let scratch = Scratch::new();
    for (stability, variant) in [
        ("unstable", "Unstable(_)"),
        ("forbidden", "Forbidden { .. }"),
        ("internal-only", "InternalOnly { .. }"),
    ] {
        scratch.run(&format!("regen --stability {stability}")).code(0);
        let snippets = ["target_features", "to_llvm_features", "min_ptx", "unsupported_cpus"]
            .map(|name| scratch.read(&format!("generated/rustc/{name}.rs")));
        let main = format!(
            "fn main() {{
                let (guards, rest) = NVPTX_FEATURES.iter().partition::<Vec<_>, _>(|row| matches!(row.1, InternalOnly {{ hard_error: true, .. }}));
                assert_eq!((guards.len(), rest.len()), (24, 50));
                assert!(rest.iter().all(|row| matches!(row.1, {variant})));
                assert!(nvptx_to_llvm_features(\"sm_110\", 21).is_none() && nvptx_to_llvm_features(\"sm_110\", 22).is_some());
                assert!(nvptx_to_llvm_features(\"sm_103\", 21).is_some());
                assert_eq!([nvptx_min_ptx(\"sm_88\"), nvptx_min_ptx(\"sm_89\")], [Some(\"ptx90\"), Some(\"ptx78\")]);
                assert_eq!((NVPTX_UNSUPPORTED_CPUS.len(), NVPTX_UNSUPPORTED_CPUS[11]), (12, \"sm_62\"));
            }}"
        );
        scratch.write("main.rs", read(fixture("rust/stand_in.rs")) + &snippets.concat() + &main);
        scratch.exec("rustc", ["--edition=2024", "-Dwarnings", "main.rs"]).code(0);
        scratch.exec(scratch.path("main"), [""; 0]).code(0);
    }
}

#[test]
fn odd_facts_are_warnings_by_name_and_no_features_is_an_error() {
    let scratch = Scratch::new();
    let features = ["sm_90", "sm_90", "sm_80", "sm_130", "sm_100b", "fast-math", "ptx78"]
        .map(|name| format!("def : SubtargetFeature<\"{name}\", \"\", \"\", \"\">;\n"));
    let processors = ["sm_90a", "sm_130"]
        .map(|name| format!("def : Processor<\"{name}\", NoItineraries, []>;\n"));
    scratch.write("a.td", [TARGET_TD, &features.concat(), &processors.concat()].concat());
    scratch
        .run("regen --llvm a.td")
        .code(0)
        .says("\"sm_90\" is repeated")
        .says("a.td:3:1")
        .says("likewise: \"fast-math\" (a.td:7)")
        .says("\"sm_100b\" is neither")
        .says("sm_90 has no processor")
        .says("likewise: sm_80 (a.td:4)")
        .says("\"sm_90a\" has no arch feature")
        .says("minimum PTX of sm_130 is unknown")
        .says("only LLVM knows sm_130")
        .says("lone file");
    let facts = scratch.facts();
    let arch = row(&facts, "archs", "sm_130");
    for field in ["min_ptx", "min_cuda", "llvm"] {
        assert!(arch[field].is_null(), "{field}");
    }
    assert!(facts["cuda"][0]["clang_ptx"].is_null());
    assert!(!scratch.read(TABLE).contains("a.td"));

    let before = files(&scratch.path("generated"));
    scratch.write("a.td", TARGET_TD);
    scratch.run("regen --llvm a.td").code(2).says("defines no features");
    assert!(files(&scratch.path("generated")) == before);
}

#[test]
fn the_json_has_the_documented_shape() {
    let json: serde_json::Value =
        serde_json::from_str(&read(repo("generated/nvptx-features.json"))).unwrap();
    let expected = [
        (
            "archs",
            "sm_103f",
            json!({"min_ptx": "8.8", "includes": ["sm_103", "sm_100f"], "llvm": [21, 22, 23], "min_cuda": "12.9", "max_cuda": null}),
        ),
        (
            "archs",
            "sm_107",
            json!({"min_ptx": "9.4", "llvm": [], "min_cuda": "13.4", "min_driver": "615", "min_ptx_source": "measured"}),
        ),
        (
            "archs",
            "sm_70",
            json!({"min_ptx": "6.0", "max_cuda": "12.9", "min_ptx_source": "llvm", "min_cuda_source": "published"}),
        ),
        (
            "ptx",
            "ptx78",
            json!({"version": "7.8", "llvm": [18, 19, 20, 21, 22, 23], "min_cuda": "11.8", "min_driver": "520.61.05"}),
        ),
        ("ptx", "ptx86", json!({"min_cuda": "12.8"})),
        ("cuda", "12.6", json!({"max_ptx": "8.5", "clang_ptx": "8.5", "driver": "560.28.03"})),
        ("cuda", "9.2", json!({"max_ptx": "6.2", "clang_ptx": "6.1", "driver": "396.26"})),
        ("cuda", "7.0", json!({"clang_ptx": "4.2"})),
        ("cuda", "13.0", json!({"clang_ptx": "9.0"})),
    ];
    for (list, key, fields) in expected {
        for (field, value) in fields.as_object().unwrap() {
            assert_eq!(row(&json, list, key).get(field), Some(value), "{key} {field}");
        }
    }
    assert_eq!(json["schema"], 1);
}

#[test]
fn check_shows_stale_and_missing_files_and_regen_mends_them() {
    let scratch = Scratch::new();
    scratch.run("regen --out o").code(0);
    scratch.write("o/notes.md", "Files here say `@generated by nvptx-featgen.`");
    scratch.run("regen --out o --check").code(0);
    let clean = files(&scratch.root);

    scratch.edit("o/rustc/target_features.rs", "(\"sm_72\"", "(\"sm_73\"");
    fs::remove_file(scratch.path("o/docs/order.svg")).unwrap();
    scratch.write("o/src/.nvptx-featgen-tmp-killed", "half a fi");
    let broken = files(&scratch.root);
    scratch
        .run("regen --out o --check")
        .code(1)
        .prints("-    (\"sm_73\"")
        .prints("+    (\"sm_72\"")
        .prints("stale: o/rustc/target_features.rs")
        .prints("missing: o/docs/order.svg");
    assert!(files(&scratch.root) == broken);

    scratch.run("regen --out o").code(0);
    assert!(files(&scratch.root) == clean);
}

#[test]
fn out_never_touches_a_file_that_is_not_ours() {
    let scratch = Scratch::new();
    scratch.write("src/lib.rs", "pub fn mine() {}");
    scratch.write("src/nvptx.rs", read(repo("generated/src/lib.rs")));
    let before = files(&scratch.root);
    scratch.run("regen --out .").code(2).says("src/lib.rs");
    assert!(files(&scratch.root) == before);

    fs::remove_file(scratch.path("src/lib.rs")).unwrap();
    scratch.run("regen --out .").code(0);
    assert!(scratch.path("src/nvptx.rs").exists(), "a vendored copy is the user's");

    scratch.write("generated/Cargo.toml", "another generator's");
    scratch.run("regen").code(2).says("generated/Cargo.toml");
}

#[test]
fn a_projects_broken_generated_folder_is_mended() {
    let scratch = Scratch::project();
    for path in files(&repo("generated")).keys() {
        scratch.write(std::path::Path::new("generated").join(path), b"<<<<<<< \xff");
    }
    scratch.run("regen").code(0);
    assert!(files(&scratch.path("generated")) == files(&repo("generated")));
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_or_is_killed_changes_no_output() {
    let scratch = Scratch::new();
    scratch.run("regen --llvm 21").code(0);
    let before = files(&scratch.root);
    // With a limit on file size, the run writes the small outputs and then fails at the first large
    // one.
    scratch
        .exec("sh", ["-c", "trap '' XFSZ; ulimit -f 20; exec \"$0\" regen", PROGRAM])
        .code(2)
        .says("cannot write");
    assert!(files(&scratch.root) == before);
    assert_eq!(scratch.exec("sh", ["-c", "ulimit -f 20; exec \"$0\" regen", PROGRAM]).status, None);
    for (path, bytes) in before {
        assert!(fs::read(scratch.root.join(path)).unwrap() == bytes);
    }
    scratch.run("regen").code(0);
    assert!(files(&scratch.path("generated")) == files(&repo("generated")));
}

#[test]
fn every_header_has_the_command_that_remakes_its_file() {
    let scratch = Scratch::new();
    let command = "regen --llvm llvmorg-21.1.0 --baseline sm_75,ptx70 --stability forbidden";
    scratch.run("regen --stability FORBIDDEN --baseline ptx70,sm_75 --llvm 21").code(0);
    let outputs = files(&scratch.path("generated"));
    assert_eq!(outputs.len(), files(&repo("generated")).len());
    for (path, bytes) in outputs {
        let text = String::from_utf8(bytes).unwrap();
        assert!(text.lines().take(2).any(|line| line.contains(command)), "{}", path.display());
    }
    scratch.run(&format!("{command} --check")).code(0);
}
