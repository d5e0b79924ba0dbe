//! Input files as people save and mistype them.

use crate::support::*;

const CUDA: &str = "vendor-td/cuda.toml";

#[test]
fn line_ends_marks_tabs_and_comments_change_nothing() {
    let savings: [fn(&str, &str) -> String; 5] = [
        |text, _| text.replace('\n', "\r\n"),
        |text, _| format!("\u{feff}{text}"),
        |text, _| text.replace(" = ", "\t=\t").replace("\n  ", "\n\t"),
        |text, _| text.trim_end().to_owned(),
        |text, comment| format!("{comment} Größe, 世代 ✓\n{text}{comment} é"),
    ];
    let extract = "vendor-td/llvmorg-21.1.0/extract.td";
    let outputs = |saved: fn(&str, &str) -> String| {
        let scratch = Scratch::project();
        scratch.copy(&repo("vendor-td/llvmorg-21.1.0"), "vendor-td/llvmorg-21.1.0");
        for (file, comment) in [
            ("featgen.toml", "#"),
            (CUDA, "#"),
            (extract, "//"),
            (&format!("next/{NVPTX}/NVPTX.td"), "//"),
        ] {
            scratch.write(file, saved(&scratch.read(file), comment));
        }
        scratch.run(&format!("regen --llvm 21 --llvm next/{NVPTX}/NVPTX.td")).code(0);
        files(&scratch.path("generated"))
    };
    let clean = outputs(|text, _| text.to_owned());
    for (index, saved) in savings.into_iter().enumerate() {
        assert!(outputs(saved) == clean, "saving {index}");
    }
}

#[test]
fn crlf_changes_no_code_block_or_directive() {
    for name in ["strings-code", "preprocessor", "comments"] {
        let scratch = Scratch::new();
        let clean = fixture(&format!("tablegen/good/{name}.td"));
        scratch.write("a.td", read(&clean).replace('\n', "\r\n"));
        assert_eq!(scratch.run("dump a.td").code(0).stdout, scratch.run_on("dump", &clean).stdout);
    }
}

#[test]
fn settings_that_are_left_out_have_the_documented_defaults() {
    let scratch = Scratch::new();
    scratch.write(
        "featgen.toml",
        "llvm = ['22.1.8', '23.1.1', '18.1.8', '19.1.7', '20.1.2', ' 21.1.0']
        oldest_llvm = 21
        below_baseline = 'unsupported'",
    );
    scratch.run("regen").code(0);
    assert!(files(&scratch.path("generated")) == files(&repo("generated")));
}

#[test]
fn a_mistyped_or_contradictory_entry_is_an_error_at_its_line() {
    let cases = [
        (
            "featgen.toml",
            "stability = ",
            "stabilty = ",
            "expected one of `llvm`, `baseline`, `below_baseline`, `stability`",
        ),
        (
            "featgen.toml",
            "= \"unstable\"",
            "= \"stable\"",
            "`unstable`, `forbidden`, `internal-only`",
        ),
        ("featgen.toml", "\"llvmorg-20.1.2\"", "\"llvm-20\"", "such as llvmorg-21.1.0"),
        ("featgen.toml", "\"sm_70,ptx70\"", "\"sm_70\"", "as in `sm_70,ptx70`"),
        ("featgen.toml", "\"sm_70,ptx70\"", "\"sm_71,ptx70\"", "the choices are sm_20"),
        ("featgen.toml", "sm_86 = \"7.2\"", "sm_85 = \"7.2\"", "names sm_85"),
        ("featgen.toml", "sm_86 = \"7.2\"", "sm_86 = \"7.9\"", "names ptx79"),
        ("featgen.toml", "sm_86 = \"7.2\"", "sm_86 = 7.2", "expected a string"),
        (
            CUDA,
            "\"12.6\" = { max_ptx.measured",
            "\"12.6\" = { max_ptx.guessed",
            "`measured` or `published`",
        ),
        (CUDA, "\"12.6\" = { max_ptx", "\"12.6\" = { maxptx", "one of `max_ptx`, `driver`"),
        (
            CUDA,
            "\"12.6\" = { max_ptx.measured = \"8.5\"",
            "\"12.6\" = { max_ptx.measured = \"8.4\"",
            "the older CUDA 12.5 has 8.5",
        ),
        (CUDA, "\"560.28.03\"", "\"500.28.03\"", "the older CUDA 12.5 has 555.42.02"),
        (CUDA, "\"12.6\" =", "\"12.5.1\" =", "12.5 is listed twice"),
        (CUDA, "first.published = \"11.4\"", "first.published = \"12.7\"", "refers to CUDA 12.7"),
        (CUDA, "first.published = \"11.4\"", "first.published = \"11.3\"", "needs PTX 7.4"),
        (
            CUDA,
            "first.published = \"11.4\"",
            "first.published = \"11.4\", last.published = \"11.0\"",
            "before its `first`",
        ),
        (
            CUDA,
            "sm_107a = { min_ptx.measured = \"9.4\"",
            "sm_107a = { min_ptx.measured = \"9.3\"",
            "below the 9.4 of sm_107",
        ),
        (CUDA, "\"551.61\"", "\"561.61\"", "not of the branch 550"),
        (CUDA, "branch = 565", "branch = 575", "out of order"),
        (CUDA, "12.published = \"525", "12.published = \"452", "need the branch 525"),
        (CUDA, "= [540]", "= [540, 550]", "is also of the branch 550"),
        (CUDA, "390.published", "391.published", "no known branch"),
        (CUDA, "[\"sm_20\", \"sm_21\"]", "[\"sm_20\", \"sm_80\"]", "after its last branch"),
        (CUDA, "sm_90a = {", "sm_91a = {", "sm_91 is not in `[archs]`"),
        (CUDA, "sm_90a = {", "sm_90f = {", "one of the `families`"),
        (CUDA, "[\"sm_110\"]", "[\"sm_110\", \"sm_111\"]", "sm_111 is not in `[archs]`"),
        (CUDA, "[\"sm_110\"]", "[\"sm_110\", \"sm_100\"]", "twice"),
        (
            CUDA,
            "sm_101.measured = \"sm_110\"",
            "sm_103.measured = \"sm_110\"",
            "needs a `last` toolkit",
        ),
    ];
    for (file, from, to, cause) in cases {
        let scratch = Scratch::project();
        let line = scratch.read(file).split(from).next().unwrap().matches('\n').count() + 1;
        scratch.edit(file, from, to);
        scratch.run("regen").code(2).says(cause).says(&format!("{file}:{line}:"));
        assert!(!scratch.path("generated").exists());
    }
}
