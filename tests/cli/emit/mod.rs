//! `emit`: its files and their care. The generator's own tests compare their answers with the runtime.

mod arguments;
mod hosts;
mod limits;
mod upkeep;
mod users_text;

use crate::support::*;

const FUNCTIONS: &str = "max_ptx driver_max_ptx min_ptx toolkit_has best_arch family_arch \
    specific_arch includes ptx_runs_on cubin_runs_on archs";

/// One file for each function, and one with all.
fn every_file(scratch: &Scratch, ending: &str) -> Vec<String> {
    let all = format!("{FUNCTIONS} has min_ptx_for --needs wgmma,shfl");
    let asked = FUNCTIONS.split(' ').chain(["has --needs dp4a", "min_ptx_for --needs wgmma", &all]);
    let emit = |(index, functions)| {
        scratch.run(&format!("emit {functions} --out t{index}.{ending}")).code(0).no_warning();
        format!("t{index}.{ending}")
    };
    asked.enumerate().map(emit).collect()
}

#[test]
fn one_table_is_a_short_file_with_no_local_path() {
    let scratch = Scratch::new();
    for (function, ending) in itertools::iproduct!(["max_ptx", "min_ptx"], ["rs", "py", "h"]) {
        let path = scratch.path(&format!("deep/t.{ending}"));
        scratch.run_on(&format!("emit {function} --out"), &path).code(0);
        let text = read(&path);
        assert!(text.lines().count() <= 90, "{text}");
        assert!(text.contains(&format!("nvptx-featgen emit {function} --out t.{ending}\n")));
        assert!(!text.contains("LLVM") && text.contains("MIT OR Apache-2.0"));
        assert!(!text.contains("best_arch") && !text.contains("deep"));
    }
}

#[test]
fn a_new_toolkit_is_a_short_diff_that_update_applies() {
    let scratch = Scratch::project();
    scratch.run(&format!("emit {FUNCTIONS} has --needs wgmma --out t.py")).code(0);
    scratch.write("t.py", format!("\u{feff}{}", scratch.read("t.py").replace('\n', "\r\n")));
    scratch.run("emit --check --out t.py").code(0).prints("up to date");

    let toolkit =
        "[toolkits]\n\"13.9\" = { max_ptx.published = \"9.9\", driver.published = \"700\" }";
    scratch.edit("vendor-td/cuda.toml", "[toolkits]", toolkit);
    let before = scratch.read("t.py");
    let diff = scratch.run("emit --check --out t.py").code(1).stdout;
    let changed: Vec<&str> =
        diff.lines().filter(|line| line.starts_with("+ ") || line.starts_with("- ")).collect();
    assert_eq!(changed, ["+    (13090, 99),"; 2]);
    assert_eq!(scratch.read("t.py"), before);
    let told = "\ndriver_max_ptx:\n  + (13090, 99)\nmax_ptx:\n  + (13090, 99)\n";
    assert!(scratch.run("emit --update --out t.py").code(0).stdout.ends_with(told));
    assert!(scratch.read("t.py").contains("(13090, 99),\r\n"));
    scratch.run("emit --check --out t.py").code(0);
}

#[test]
fn bad_requests_write_nothing() {
    let scratch = Scratch::project();
    scratch.write("mine.py", "x = 1\n");
    scratch.copy(&repo("generated/src"), "crate");
    let before = files(&scratch.root);
    for (arguments, cause) in [
        ("max_ptx --out mine.py", "does not have the header"),
        ("max_ptx --out crate/lib.rs", "does not have the header"),
        ("--update --out none.py", "missing or empty"),
        ("--check --out none.py", "missing or empty"),
        ("max_ptx --out t.js", ".rs, .py, .h"),
        ("max_pxt --out t.py", "max_ptx"),
        ("has --out t.py", "go together"),
        ("max_ptx --needs wgmma --out t.py", "go together"),
        ("has --needs wgma --out t.py", "the nearest: wgmma"),
        ("min_ptx_for --out t.py", "go together"),
        ("max_ptx --llvm 12 --out t.py", "what LLVM 12 can emit is unknown"),
        ("max_ptx --min-arch 91 --out t.py", "no such arch"),
        ("has --needs wgmma --min-arch 100 --out t.py", "no row"),
        ("--update --llvm 21 --out t.py", "cannot be used with"),
        ("--out t.py", "FUNCTION"),
    ] {
        scratch.run(&format!("emit {arguments}")).code(2).says(cause);
    }
    assert!(files(&scratch.root) == before);
}

#[test]
fn an_odd_file_name_stays_out_of_the_file() {
    let scratch = Scratch::new();
    let path = scratch.path("coding=x y.py");
    scratch.run_on("emit max_ptx --out", &path).code(0);
    assert!(read(&path).contains("--out FILE.py\n"));
    scratch.run_on("emit --check --out", &path).code(0);
}

#[test]
#[ignore = "needs rustfmt and clippy"]
fn rust_is_clean_in_a_host_that_uses_none_of_it() {
    let scratch = Scratch::new();
    let modules = every_file(&scratch, "rs");
    scratch
        .exec("rustfmt", ["--check", "--edition=2024"].map(String::from).iter().chain(&modules))
        .code(0);
    let host: String =
        modules.iter().map(|file| format!("mod {};\n", file.trim_end_matches(".rs"))).collect();
    scratch.write("lib.rs", format!("#![no_std]\n{host}"));
    for edition in ["--edition=2018", "--edition=2024"] {
        scratch
            .exec("clippy-driver", ["lib.rs", "--crate-type=lib", edition, "-Dwarnings"])
            .code(0);
    }
}

#[test]
#[ignore = "needs ruff and mypy"]
fn python_is_clean() {
    let scratch = Scratch::new();
    every_file(&scratch, "py");
    let program = |name: &str| tool(&format!("python-3.9/bin/{name}"));
    scratch
        .exec(
            program("ruff"),
            ["check", "--select=E,F,I,UP,B", "--ignore=E501", "--target-version=py39"],
        )
        .code(0);
    scratch.exec(program("ruff"), ["format", "--diff"]).code(0);
    scratch.exec(program("mypy"), ["--strict", "."]).code(0);
}

#[test]
#[ignore = "needs gcc and g++"]
fn each_header_stands_alone() {
    let scratch = Scratch::new();
    for file in every_file(&scratch, "h") {
        for language in [["-xc", "-std=c99"], ["-xc++", "-std=c++11"]] {
            let flags = ["-fsyntax-only", "-Wall", "-Wextra", "-pedantic", "-Werror", &file];
            scratch.exec("gcc", language.into_iter().chain(flags)).code(0);
        }
    }
}

#[test]
#[ignore = "needs gcc"]
fn headers_of_one_name_go_together_unless_their_answers_differ() {
    let scratch = Scratch::new();
    scratch.run("emit max_ptx has --needs wgmma --out a/t.hpp").code(0);
    scratch.run("emit max_ptx min_ptx_for --needs dp4a --out b/t.hpp").code(0);
    scratch.run("emit max_ptx --llvm 21 --out t.cuh").code(0);
    let calls =
        "int f() { return nvptx_has(0, 0, NVPTX_WGMMA) + nvptx_min_ptx_for(0, NVPTX_DP4A); }";
    scratch.write("k.c", format!("#include \"a/t.hpp\"\n#include \"b/t.hpp\"\n{calls}"));
    scratch.exec("gcc", ["-fsyntax-only", "-Werror", "k.c"]).code(0);
    scratch.exec("gcc", ["-fsyntax-only", "-include", "t.cuh", "k.c"]).code(1).says("redefinition");
}

#[test]
#[ignore = "needs mypy and cmake"]
fn a_misspelt_instruction_or_version_is_refused_where_the_language_can() {
    let scratch = Scratch::new();
    scratch.run("emit has --needs wgmma --out t.py").code(0);
    scratch.write("k.py", "import t\nt.has('sm_90a', 80, 'wgma')");
    scratch.exec(tool("python-3.9/bin/mypy"), ["k.py"]).code(1).prints("Literal['wgma']");

    scratch.run("emit has toolkit_has archs --needs wgmma --out t.cmake").code(0);
    let cmake = |call: &str| {
        scratch.write("k.cmake", format!("include(t.cmake)\n{call}\nmessage(\"<${{x}}>\")"));
        scratch.exec("cmake", ["-Werror=dev", "-P", "k.cmake"])
    };
    cmake("nvptx_has(x 90a-real 8.0 wgmma)").code(0).says("<TRUE>");
    cmake("nvptx_archs(x)").code(0).says(";sm_90;sm_90a;");
    cmake("nvptx_has(x sm_90a 8.0 wgma)").code(1).says("instruction 'wgma'");
    cmake("nvptx_toolkit_has(x 12080 sm_90)").code(1).says("not '12080'");
}
