//! The commands that rewrite a file of the user's lose none of its text, and respect a read-only file.

use proptest::prelude::*;

use crate::patch::arms::{FOR_21, with_arms};
use crate::patch::{FILE, rustc_file};
use crate::support::*;

const ARMS: &str = "rust/compiler/rustc_codegen_llvm/src/llvm_util.rs";
const FIX: &str = "audit rust --llvm llvm --llvm newer --fix";

/// Made-up checkouts of rust and LLVM, in which `audit --fix` has an arm to add.
fn checkouts_to_fix() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy(&fixture("audit"), "");
    scratch.edit(ARMS, "major < 31 => None", "major < 30 => None");
    scratch.copy(&fixture("audit/llvm"), "newer");
    scratch.edit("newer/cmake/Modules/LLVMVersion.cmake", "30", "31");
    let x86 = "newer/llvm/lib/Target/X86/X86.td";
    let young = "def Young : SubtargetFeature<\"young\", \"\", \"\", \"\">;\n";
    scratch.write(x86, scratch.read(x86) + young);
    scratch
}

#[test]
fn no_command_replaces_a_read_only_file() {
    let patched = Scratch::new();
    patched.write(FILE, rustc_file());
    let scratch = checkouts_to_fix();
    scratch.run("emit max_ptx --out t.py").code(0);
    scratch.write("known.toml", "");
    scratch.write("defaults.txt", "");
    scratch.write("specs.json", read(fixture("format-4/specs.json")));
    let bless = "audit rust --llvm llvm --spec specs.json --bless \
        --accept known.toml --defaults defaults.txt";
    for (scratch, command, file) in [
        (&scratch, "emit min_ptx --out t.py", "t.py"),
        (&scratch, bless, "known.toml"),
        (&scratch, bless, "defaults.txt"),
        (&scratch, FIX, ARMS),
        (&patched, "patch rust", FILE),
    ] {
        let writable = scratch.path(file).metadata().unwrap().permissions();
        let mut read_only = writable.clone();
        read_only.set_readonly(true);
        std::fs::set_permissions(scratch.path(file), read_only).unwrap();
        let before = files(&scratch.root);
        scratch.run(command).code(2).says(file).says("read-only");
        assert!(files(&scratch.root) == before, "{command}");
        std::fs::set_permissions(scratch.path(file), writable).unwrap();
    }
}

/// Adds comments and items at random places of the Rust file `file`, and runs `command`. Each must be
/// in the file afterwards, unless the command refuses and leaves the file as it was.
fn keeps_foreign_text(scratch: &Scratch, file: &str, command: &str) {
    let original = scratch.read(file);
    // A comment may follow any of these characters, unless it is inside a string or a comment.
    let mut gaps = Vec::new();
    let mut offset = 0;
    for line in original.split_inclusive('\n') {
        let code = line.split("//").next().unwrap();
        for (index, _) in code.match_indices([',', '(', '[', '{', '>', '\n']) {
            if code[..index].matches('"').count() % 2 == 0 && !code[index + 1..].starts_with('=') {
                gaps.push(offset + index + 1);
            }
        }
        offset += line.len();
    }
    let forms = prop::sample::select(vec![" // @\n", " /* @ */ ", "\n// @\n", "\n/* A\n@ */\n"]);
    let comments = prop::collection::btree_map(prop::sample::select(gaps), forms, 1..40);
    let mut rewritten = 0;
    for comments in samples(comments, 12) {
        let mut before = original.clone() + "fn mine_0_() {}\n";
        for (offset, form) in comments.iter().rev() {
            before.insert_str(*offset, &form.replace('@', &format!("mine_{offset}_")));
        }
        scratch.write(file, &before);
        let run = scratch.run(command);
        let after = scratch.read(file);
        if run.status == Some(2) {
            assert_eq!(after, before);
            continue;
        }
        for offset in comments.keys().chain([&0]) {
            let text = format!("mine_{offset}_");
            assert_eq!(after.matches(&text).count(), 1, "{text} in:\n{before}\n{run:?}");
        }
        rewritten += usize::from(after != before);
    }
    assert!(rewritten >= 4, "only {rewritten} files were rewritten");
}

#[test]
fn patch_keeps_foreign_text_in_the_table() {
    let scratch = Scratch::new();
    let guards = "--baseline sm_75,ptx70 --below-baseline unsupported";
    for flags in ["", "--stability forbidden", guards] {
        scratch.write(FILE, rustc_file());
        keeps_foreign_text(&scratch, FILE, &format!("patch rust {flags}"));
    }
}

#[test]
fn patch_keeps_foreign_text_in_the_arms() {
    let scratch = Scratch::new();
    scratch.write(FILE, rustc_file());
    let wrong = [r#""sm_103" if major < 22 => None,"#, r#""ptx92" if major < 24 => None,"#];
    for flags in ["", "--oldest-llvm 22"] {
        scratch.write(ARMS, with_arms(&[&FOR_21, &wrong]));
        keeps_foreign_text(&scratch, ARMS, &format!("patch rust {flags}"));
    }
}

#[test]
fn patch_keeps_foreign_text_in_the_map_of_ptx_versions() {
    let scratch = Scratch::new();
    scratch.write(FILE, rustc_file());
    let file = "rust/compiler/rustc_codegen_ssa/src/target_features.rs";
    let wrong_values = read(repo("generated/rustc/min_ptx.rs")).replace("ptx8", "ptx7");
    for map in [read(fixture("rust/min_ptx.rs")), wrong_values] {
        scratch.write(file, map);
        keeps_foreign_text(&scratch, file, "patch rust");
    }
}

#[test]
fn patch_keeps_a_comment_inside_a_const_that_it_corrects() {
    let scratch = Scratch::new();
    scratch.write(FILE, rustc_file());
    let command = "patch rust --stability target-modifier";
    scratch.run(command).code(0);
    scratch.edit(FILE, "target_modifier: true", "target_modifier: // Mine.\n false");
    scratch.run(command).code(0).prints("corrected const");
    assert!(scratch.read(FILE).contains("// Mine.\n"));
}

#[test]
fn audit_fix_keeps_foreign_text_in_the_arms() {
    keeps_foreign_text(&checkouts_to_fix(), ARMS, FIX);
}
