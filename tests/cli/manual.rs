//! The manual shows real output.

use itertools::Itertools;
use regex_lite::Regex;

use crate::support::*;

/// The pages whose examples need nothing but the program. Those of `reviewing` that name a checkout
/// are left to the slow test.
const NEED_NOTHING: [&str; 6] =
    ["../README", "emit", "explain", "intrinsics", "query", "reviewing"];
const NEED_TOOLS: [&str; 4] = ["commands", "cuda", "inspect", "needs"];
const NEED_CHECKOUTS: [&str; 6] = ["audit", "bumping-llvm", "patch", "pins", "reader", "reviewing"];

/// One command of a `console` block, with the lines below it.
struct Example {
    words: Vec<String>,
    shown: String,
}

fn page(name: &str) -> String {
    read(repo(&format!("docs/{name}.md")))
}

/// The text of the first block of `page` that is fenced as `language`.
fn block<'p>(page: &'p str, language: &str) -> &'p str {
    let (_, rest) = page.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0
}

fn examples(name: &str) -> Vec<Example> {
    let mut examples = Vec::new();
    for rest in page(name).split("```console").skip(1) {
        let (session, _) = rest.split_once("\n```").unwrap();
        for step in session.split("\n$ ").skip(1) {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            let words = shlex::split(&command.replace("cargo xtask", "nvptx-featgen")).unwrap();
            examples.push(Example { words, shown: format!("{shown}\n") });
        }
    }
    assert!(!examples.is_empty(), "{name}");
    examples
}

impl Example {
    /// Runs the program with `run`, and compares its output. For `cat FILE`, it writes that file.
    fn check(&self, scratch: &Scratch, run: impl Fn(&[String]) -> Run) {
        match &self.words[..] {
            [cat, file] if cat == "cat" => scratch.write(file, &self.shown),
            [program, arguments @ ..] if program == "nvptx-featgen" => self.compare(run(arguments)),
            words => panic!("{words:?}"),
        }
    }

    /// A line `...` stands for any lines, and `...` at the end of a line for the rest of that line.
    /// Standard error follows standard output, if it is shown.
    fn compare(&self, run: Run) {
        let pattern_of = |line: &str| match line.strip_suffix("...") {
            Some(start) if start.trim().is_empty() => r"(?:.*\n)*".to_owned(),
            Some(start) => regex_lite::escape(start) + r".*\n",
            None => regex_lite::escape(line) + r"\n",
        };
        let pattern = self.shown.lines().map(pattern_of).join("");
        let pattern = Regex::new(&format!(r"\A{pattern}\n*\z")).unwrap();
        let both = format!("{}{}", run.stdout, run.stderr);
        let is_true = pattern.is_match(&run.stdout) || pattern.is_match(&both);
        assert!(is_true, "{:?}\nshown:\n{}printed:\n{both}", self.words, self.shown);
    }
}

#[test]
fn each_page_with_examples_is_checked() {
    let checked = [&NEED_NOTHING[..], &NEED_TOOLS, &NEED_CHECKOUTS].concat();
    for path in files(&repo("docs")).keys() {
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert_eq!(page(name).contains("```console"), checked.contains(&name), "{name}");
    }
}

#[test]
fn each_example_that_needs_no_checkout_or_tool_prints_what_it_shows() {
    for name in NEED_NOTHING {
        let scratch = Scratch::new();
        for example in examples(name) {
            if !(NEED_CHECKOUTS.contains(&name) && example.words.join(" ").contains("../")) {
                example.check(&scratch, |arguments| scratch.exec(PROGRAM, arguments));
            }
        }
    }
}

/// Sets up the files that the page tells of before the example of `command`.
fn prepare(scratch: &Scratch, name: &str, command: &str) {
    match (name, command) {
        ("needs", _) => scratch.write("kernel.ll", block(&page(name), "llvm")),
        ("inspect", _) => {
            std::fs::copy(wheel("torchao"), scratch.path("torchao.whl")).unwrap();
            std::fs::copy(wheel("nvidia_nvjpeg_cu11"), scratch.path("nvjpeg.whl")).unwrap();
            scratch.write("pkg/libk.so", "version https://git-lfs.github.com/spec/v1\n");
        }
        ("cuda", "verify") => {
            let toolkits = read(repo("vendor-td/cuda.toml"));
            let older = toolkits.lines().filter(|line| !line.starts_with("\"13.5\"")).join("\n");
            scratch.write("vendor-td/cuda.toml", older);
        }
        ("cuda", _) => {
            scratch.copy(&repo("vendor-td"), "vendor-td");
            let added = "[\"pmevent\"]\nptx = \"pmevent 1;\"\n";
            let path = "vendor-td/instructions.toml";
            scratch.write(path, scratch.read(path) + added);
        }
        _ => {}
    }
}

#[test]
#[ignore = "needs llc, clang, ptxas and real wheels"]
fn each_example_with_tools_prints_what_it_shows() {
    let path = ["llvm-22/bin", "clang-23/bin", "ptxas-13.5"].map(tool);
    let path = std::env::join_paths(path).unwrap();
    for name in NEED_TOOLS {
        for example in examples(name) {
            let scratch = Scratch::new();
            prepare(&scratch, name, &example.words[1]);
            let run = |arguments: &[String]| {
                Run::of(scratch.command(PROGRAM).env("PATH", &path).args(arguments))
            };
            example.check(&scratch, run);
        }
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs LLVM 22, 23 and main, and rustc 1.99"]
fn slow_each_example_with_checkouts_prints_what_it_shows() {
    for name in NEED_CHECKOUTS {
        let scratch = Scratch::new();
        for tree in ["llvm-22", "llvm-23"] {
            std::os::unix::fs::symlink(tool("real").join(tree), scratch.path(tree)).unwrap();
        }
        scratch.exec("cp", ["-R".into(), tool("real/rustc-1.99"), "rust".into()]).code(0);
        let run = |arguments: &[String]| {
            let arguments = arguments.iter().map(|word| match word.as_str() {
                "rustc" | "$RUSTC" => tool("real/bin/rustc-1.99"),
                "llc-21" => tool("llvm-21/bin/llc"),
                "llc-23" | "llc-24" => tool("real/bin").join(word),
                _ => word.into(),
            });
            let mut program = scratch.command(PROGRAM);
            Run::of(program.current_dir(scratch.path("project")).arg("--offline").args(arguments))
        };

        // The pages start from outputs that were generated before LLVM 23 was pinned.
        let settings = read(repo("featgen.toml"));
        scratch.write("project/featgen.toml", settings.replace("\"llvmorg-23.1.1\",", ""));
        run(&["regen".to_owned()]).code(0);
        scratch.write("project/featgen.toml", settings);

        for example in examples(name) {
            example.check(&scratch, run);
        }
    }
}

#[test]
fn the_rows_in_the_readme_are_generated_ones() {
    assert!(read(repo(TABLE)).contains(block(&page("../README"), "rust")));
}

#[test]
fn the_first_program_of_the_page_on_the_crate_prints_what_it_shows() {
    let page = page("crate");
    let scratch = Scratch::new();
    scratch.write("main.rs", block(&page, "rust"));
    scratch.write("nvptx.rs", read(repo("generated/src/lib.rs")));
    scratch.exec("rustc", ["--edition=2021", "main.rs"]).code(0);
    assert_eq!(scratch.exec(scratch.path("main"), [""; 0]).code(0).stdout, block(&page, "text"));
}
