//! An emitted file survives the formatters of its host project, and compiles there.

use crate::support::*;

/// Every function, and enough instructions that the header's list of them takes several lines.
fn everything() -> String {
    let needs = "wgmma,shfl,dp4a,cp.async,ldmatrix,tcgen05,cvt.e2m1x2,cp.async.bulk,redux.sync,\
        stmatrix,elect.sync";
    format!("{} has min_ptx_for --needs {needs} --llvm 22 --min-arch 90", super::FUNCTIONS)
}

#[test]
fn the_header_fits_79_columns_and_is_read_back() {
    let scratch = Scratch::new();
    let long_name = "n".repeat(80);
    for path in ["t.cmake".to_owned(), format!("{long_name}/t.h"), format!("{long_name}.rs")] {
        scratch.run(&format!("emit {} --out {path}", everything())).code(0);
        let text = scratch.read(&path);
        let header: Vec<&str> = text.split("\n\n").take(2).flat_map(str::lines).collect();
        assert!(header.len() > 8 && header.iter().all(|line| line.len() <= 79), "{header:#?}");
        scratch.run(&format!("emit --check --out {path}")).code(0);
    }
}

/// Emits `file` between the user's texts `above` and `below`, which the formatter must change. For
/// each of `styles`, runs `program` with those arguments and then expects `--check` to pass.
fn survives(
    file: &str,
    [above, below]: [&str; 2],
    program: &std::path::Path,
    styles: [&[&str]; 2],
) {
    let scratch = Scratch::new();
    for arguments in [everything(), "max_ptx".to_owned()] {
        scratch.write(file, "");
        scratch.run(&format!("emit {arguments} --out {file}")).code(0);
        let part = scratch.read(file);
        for style in styles {
            scratch.write(file, &part);
            scratch.exec(program, style.iter().chain([&file])).code(0);
            assert_eq!(scratch.read(file), part, "{style:?}");

            scratch.write(file, [above, &part, below].concat());
            scratch.exec(program, style.iter().chain([&file])).code(0);
            assert!(!scratch.read(file).ends_with(below), "the formatter was not turned on again");
            scratch.run(&format!("emit --check --out {file}")).code(0);
        }
    }
}

#[test]
#[ignore = "needs clang-format"]
fn clang_format_leaves_the_generated_part_alone() {
    let around =
        ["#ifndef MINE\n#define MINE\n// Ours.\n", "// More.\nint   more( void );\n#endif\n"];
    let styles: [&[&str]; 2] = [&["-i"], &["-i", "--style=Google"]];
    survives("t.h", around, &tool("formatters/bin/clang-format"), styles);
}

#[test]
#[ignore = "needs cmake-format"]
fn cmake_format_leaves_the_generated_part_alone() {
    let around = ["include_guard()\n# Ours.\n", "# More.\nSET(  more 1 )\n"];
    let other = ["-i", "--line-width=120", "--tab-size=4", "--dangle-parens=true", "--"];
    survives("t.cmake", around, &tool("formatters/bin/cmake-format"), [&["-i"], &other]);
}

#[test]
#[ignore = "needs ruff"]
fn ruff_leaves_the_generated_part_alone() {
    let around = ["\"\"\"Ours.\"\"\"\n# Ours.\n", "# More.\nmore=( 1 )\n"];
    let other = ["format", "--line-length=79", "--config", "format.quote-style='single'"];
    survives("t.py", around, &tool("python-3.9/bin/ruff"), [&["format"], &other]);
}

#[test]
#[ignore = "needs rustfmt"]
fn rustfmt_leaves_the_generated_part_alone() {
    let other = ["--config=hard_tabs=true,max_width=80,use_small_heuristics=Max"];
    for around in [["// Ours.\n", "fn  more( ) { }\n"], ["mod tables {\n", "}  \n"]] {
        survives("t.rs", around, "rustfmt".as_ref(), [&[], &other]);
    }
}

/// A project in which the instruction `dp4a` is called `name`.
fn with_instruction(name: &str) -> Scratch {
    let scratch = Scratch::project();
    for file in ["vendor-td/instructions.toml", "vendor-td/instructions.measured.toml"] {
        scratch.write(file, read(repo(file)).replace("\"dp4a\"", &format!("{name:?}")));
    }
    scratch
}

#[test]
fn an_instruction_whose_constant_would_clash_is_refused() {
    let scratch = Scratch::new();
    scratch.run("emit has --needs dp4a --out t.h").code(0);
    let text = scratch.read("t.h");
    let guard = text.lines().find_map(|line| line.strip_prefix("#ifndef NVPTX_")).unwrap();
    let guard = guard.to_lowercase();
    let in_rust = ["has", "newer", "has.version", "max_ptx", "archs", "all.archs"];
    for (name, file) in in_rust.map(|name| (name, "t.rs")).into_iter().chain([(&*guard, "t.h")]) {
        let scratch = with_instruction(name);
        let run = scratch.run(&format!("emit max_ptx has archs --needs {name} --out {file}"));
        run.code(2).says(&format!("the instruction `{name}` would be the constant"));
        assert!(!scratch.path(file).exists());
    }
}

#[test]
#[ignore = "needs Python, gcc and cmake"]
fn a_name_that_is_not_refused_works_in_every_language() {
    // These are keywords, or names that the emitted code uses for something else.
    for name in ["self", "if", "off", "rows", "name", "arch", "instruction", "null", "min_ptx"] {
        let scratch = with_instruction(name);
        for ending in ["rs", "py", "h", "cmake"] {
            scratch.run(&format!("emit has --needs {name} --out t.{ending}")).code(0);
        }
        let constant = name.to_uppercase();
        scratch.write(
            "k.rs",
            format!("mod t;\nconst _: () = assert!(t::has(\"sm_80\", 70, t::{constant}));"),
        );
        scratch.write("k.c", format!("#include \"t.h\"\nint main(void) {{ return !nvptx_has(\"sm_80\", 70, NVPTX_{constant}); }}"));
        scratch.write("k.py", format!("import t\nassert t.has('sm_80', 70, {name:?})"));
        scratch.write(
            "k.cmake",
            format!("include(t.cmake)\nnvptx_has(x 80 7.0 {name})\nmessage(<${{x}}>)"),
        );
        let script = "rustc --edition=2021 --crate-type=lib --emit=metadata k.rs && gcc k.c \
            && ./a.out && python3 k.py && cmake -P k.cmake";
        scratch.exec("sh", ["-c", script]).code(0).says("<TRUE>");
    }
}
