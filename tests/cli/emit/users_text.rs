//! What a user adds to an emitted file is kept by an update, or the update is refused.

use proptest::prelude::*;

use crate::support::*;

/// For each language, text that users put above and below the generated part. Each lower text starts
/// with a line that the generated part has too.
const WRAPPERS: [(&str, &str, &str); 4] = [
    ("h", "#ifndef MINE_H\n#define MINE_H\n", "#endif\nint more(void);\n"),
    ("rs", "mod tables {\n", "}\nfn more() {}\n"),
    ("py", "\"\"\"Ours.\"\"\"\n", "import re\ndef more():\n    return None\n"),
    ("cmake", "function(load)\n", "endfunction()\nload()\n"),
];

/// A small file of this release, and the file of each earlier release, in the language of `ending`.
fn files_of_every_release(ending: &str) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.run(&format!("emit max_ptx has --needs wgmma --out t.{ending}")).code(0);
    let mut texts = vec![scratch.read(&format!("t.{ending}")).replace("12040, 84", "12040, 83")];
    texts[0] = texts[0].replace("12.4,8.4", "12.4,8.3");
    texts.push(read(fixture(&format!("format-4/emitted/tables.{ending}"))));
    if ending != "cmake" {
        texts.push(read(fixture(&format!("format-3/emitted/tables.{ending}"))));
    }
    texts
}

#[test]
fn text_around_the_generated_part_of_any_release_is_kept() {
    let scratch = Scratch::new();
    for (ending, above, below) in WRAPPERS {
        let file = format!("t.{ending}");
        for old in files_of_every_release(ending) {
            scratch.write(&file, [above, &old, below].concat());
            scratch.run(&format!("emit max_ptx --out {file}")).code(0);
            scratch.run(&format!("emit max_ptx --out fresh/{file}")).code(0);
            let part = scratch.read(&format!("fresh/{file}")).replace("fresh/", "");
            assert_eq!(scratch.read(&file), [above, &part, below].concat());
        }
    }
}

#[test]
fn an_include_guard_below_the_header_is_refused_at_its_line() {
    let scratch = Scratch::new();
    for old in files_of_every_release("h") {
        let guard = "Apache-2.0\n#ifndef NVPTX_MINE_H\n#define NVPTX_MINE_H\n";
        let text = old.replacen("Apache-2.0\n", guard, 1) + "#endif\n";
        let line = text.lines().position(|line| line == "#ifndef NVPTX_MINE_H").unwrap() + 1;
        scratch.write("t.h", &text);
        scratch.run("emit --update --out t.h").code(2).says(&format!("t.h:{line}:"));
        scratch.run("emit --check --out t.h").code(1).prints(&format!("your text at t.h:{line} "));
        assert_eq!(scratch.read("t.h"), text);
    }
}

#[test]
fn a_byte_order_mark_and_the_users_own_line_ends_are_kept() {
    let scratch = Scratch::new();
    scratch.run("emit max_ptx --out t.rs").code(0);
    let whole = format!("\u{feff}{}// ©\n// Last", scratch.read("t.rs").replace('\n', "\r\n"));
    scratch.write("t.rs", whole.replace("12040, 84", "12040, 83"));
    scratch.run("emit --update --out t.rs").code(0);
    assert_eq!(scratch.read("t.rs"), whole);
}

/// Where a generated case puts a piece of foreign text.
#[derive(Clone, Debug)]
enum Spot {
    Top,
    Bottom,
    AboveLine(prop::sample::Index),
    EndOfLine(prop::sample::Index),
}

#[test]
fn foreign_text_anywhere_is_kept_or_the_file_is_refused_unchanged() {
    let spot = prop_oneof![
        Just(Spot::Top),
        Just(Spot::Bottom),
        any::<prop::sample::Index>().prop_map(Spot::AboveLine),
        any::<prop::sample::Index>().prop_map(Spot::EndOfLine),
    ];
    let forms =
        ["// @", "# @", "    @ = 1;", "#define @", "def @():", "const @: u32 = 1;", "/* @ */"];
    let additions = prop::collection::vec((spot, prop::sample::select(forms.to_vec())), 1..3);
    let scratch = Scratch::new();
    let mut kept = 0;
    let mut refused = 0;
    for (ending, _, _) in WRAPPERS {
        let file = format!("t.{ending}");
        let cases = (prop::sample::select(files_of_every_release(ending)), &additions);
        for (old, additions) in samples(cases, 16) {
            let mut lines: Vec<String> = old.lines().map(String::from).collect();
            let mut texts = Vec::new();
            for (number, (spot, form)) in additions.iter().enumerate() {
                let text = form.replace('@', &format!("Mine{number}"));
                let count = lines.len();
                match spot {
                    Spot::Top => lines.insert(0, text.clone()),
                    Spot::Bottom => lines.push(text.clone()),
                    Spot::AboveLine(index) => lines.insert(index.index(count), text.clone()),
                    Spot::EndOfLine(index) => lines[index.index(count)] += &format!(" {text}"),
                }
                texts.push(text);
            }
            let before = lines.join("\n") + "\n";
            scratch.write(&file, &before);
            let run = scratch.run(&format!("emit --update --out {file}"));
            let after = scratch.read(&file);
            let is_outside = |(spot, _): &(Spot, &str)| matches!(spot, Spot::Top | Spot::Bottom);
            if run.status == Some(2) && !additions.iter().all(is_outside) {
                assert_eq!(after, before);
                refused += 1;
                continue;
            }
            run.code(0);
            assert!(texts.iter().all(|text| after.contains(text)), "{additions:?} in {file}");
            assert_ne!(after, before);
            kept += 1;
        }
    }
    assert!(kept >= 10 && refused >= 10, "{kept} kept, {refused} refused");
}
