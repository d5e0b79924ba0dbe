//! The manual shows real output.

use crate::support::*;

/// Each `console` block of a page, as the program's arguments and the lines of output below them.
fn examples(page: &str) -> Vec<(&str, Vec<&str>)> {
    let mut examples = Vec::new();
    for after_fence in page.split("```console\n$ ").skip(1) {
        let mut lines = after_fence.lines().take_while(|line| *line != "```");
        let command = lines.next().unwrap();
        let command = command.trim_start_matches("cargo xtask").trim_start_matches("nvptx-featgen");
        examples.push((command.trim(), lines.collect()));
    }
    examples
}

/// Asserts that `output` has the lines `shown`, in order. `...` at the end of a line stands for any text.
fn assert_shows(page: &str, shown: &[&str], output: &str) {
    let mut printed = output.lines();
    for line in shown.iter().filter(|line| line.trim() != "...") {
        let matches = |printed_line: &str| match line.strip_suffix("...") {
            Some(start) => printed_line.starts_with(start),
            None => printed_line == *line,
        };
        assert!(printed.any(matches), "{page}: no {line:?} in:\n{output}");
    }
}

#[test]
fn each_example_that_needs_no_checkout_or_tool_prints_what_it_shows() {
    for page in
        ["README.md", "docs/emit.md", "docs/query.md", "docs/intrinsics.md", "docs/reviewing.md"]
    {
        let text = read(repo(page));
        let mut examples = examples(&text);
        examples.retain(|(command, _)| !command.contains("../"));
        assert!(!examples.is_empty(), "{page}");
        for (command, shown) in examples {
            assert_shows(page, &shown, &Scratch::new().run(&command.replace('"', "")).stdout);
        }
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs LLVM 22, 23 and main, and rustc 1.99"]
fn slow_each_example_with_checkouts_prints_what_it_shows() {
    for page in ["audit", "bumping-llvm", "patch", "pins", "reader", "reviewing"] {
        let scratch = Scratch::new();
        for tree in ["llvm-22", "llvm-23"] {
            std::os::unix::fs::symlink(tool("real").join(tree), scratch.path(tree)).unwrap();
        }
        scratch.exec("cp", ["-R".into(), tool("real/rustc-1.99"), "rust".into()]).code(0);
        let run = |command: &str| {
            let arguments = command.split(' ').map(|word| match word {
                "rustc" | "\"$RUSTC\"" => tool("real/bin/rustc-1.99"),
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
        run("regen").code(0);
        scratch.write("project/featgen.toml", settings);

        let text = read(repo(&format!("docs/{page}.md")));
        assert!(!examples(&text).is_empty(), "{page}");
        for (command, shown) in examples(&text) {
            assert_shows(page, &shown, &run(command).stdout);
        }
    }
}

#[test]
fn the_rows_in_the_readme_are_generated_ones() {
    let readme = read(repo("README.md"));
    let (_, rest) = readme.split_once("```rust\n").unwrap();
    let (rows, _) = rest.split_once("```").unwrap();
    assert!(read(repo(TABLE)).contains(rows));
}

#[test]
fn the_first_program_of_the_page_on_the_crate_prints_what_it_shows() {
    let page = read(repo("docs/crate.md"));
    let block = |fence: &str| page.split_once(fence).unwrap().1.split_once("```").unwrap().0;
    let scratch = Scratch::new();
    scratch.write("main.rs", block("```rust\n"));
    scratch.write("nvptx.rs", read(repo("generated/src/lib.rs")));
    scratch.exec("rustc", ["--edition=2021", "main.rs"]).code(0);
    assert_eq!(scratch.exec(scratch.path("main"), [""; 0]).code(0).stdout, block("```text\n"));
}
