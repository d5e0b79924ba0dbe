//! The manual shows real output.

use crate::support::*;

/// Each `console` block of a page, as its command and the lines below it.
fn examples(page: &str) -> Vec<(&str, Vec<&str>)> {
    let mut examples = Vec::new();
    for after_fence in page.split("```console\n$ ").skip(1) {
        let mut lines = after_fence.lines().take_while(|line| *line != "```");
        let command = lines.next().unwrap();
        let command = command.trim_start_matches("cargo xtask").trim_start_matches("nvptx-featgen");
        examples.push((command.trim(), lines.filter(|line| *line != "...").collect()));
    }
    examples
}

#[test]
fn each_example_that_needs_no_checkout_or_tool_prints_what_it_shows() {
    let mut checked = 0;
    for page in ["README.md", "docs/query.md", "docs/intrinsics.md", "docs/reviewing.md"] {
        for (command, shown) in examples(&read(repo(page))) {
            if command.contains("--ptxas") || command.contains("--rustc") {
                continue;
            }
            let output = Scratch::new().run(&command.replace('"', "")).stdout;
            let mut printed = output.lines();
            for line in shown {
                assert!(
                    printed.any(|printed_line| printed_line == line),
                    "{page}: no {line:?} in:\n{output}"
                );
            }
            checked += 1;
        }
    }
    assert_eq!(checked, 9);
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
