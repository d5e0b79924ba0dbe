//! The accept file, and what `--bless` does to it.

use super::gate::{YOUNG, with_next};
use super::*;

const GATE: &str = "audit rust --llvm llvm --accept known.toml --deny";
const IMPLIED: &str = "[[accepted]]\nkind = \"implied\"\ntable = \"X86_FEATURES\"\nfeature = \"vec1\"\nother = \"base\"\n";
const MISSING: &str =
    "[[accepted]]\nkind = \"missing\"\ntable = \"X86_FEATURES\"\nfeature = \"young\"\n";

fn close_the_gap(scratch: &Scratch) {
    scratch.edit(TABLES, "(\"vec1\", Stable, &[])", "(\"vec1\", Stable, &[\"base\"])");
}

#[test]
fn only_a_new_finding_fails() {
    let scratch = with_next("31");
    scratch.run(&format!("{AUDIT} --deny")).code(1);
    scratch.run(GATE).code(2).says("`--bless` writes it");
    scratch.run(&format!("{GATE} --bless")).code(0);
    let blessed = scratch.read("known.toml");
    let reviewed = format!("# See #1.\n{IMPLIED}reason = 'On purpose'\n");
    scratch.edit("known.toml", IMPLIED, &reviewed);

    scratch.edit(TABLES, "static", "\n\n// Moved.\nstatic");
    let report = scratch.run(&format!("{GATE} --llvm next --json")).code(0).no_warning().json();
    assert_eq!(report["findings"], json!([]));

    scratch.edit(TABLES, "(\"base\", Stable, &[])", "(\"base\", Stable, &[\"base\"])");
    scratch.run(GATE).code(1).prints("`base` implies itself");
    scratch.run(&format!("{GATE} --bless")).code(0);
    assert!(scratch.read("known.toml").contains(&reviewed));

    close_the_gap(&scratch);
    scratch.run(GATE).code(0).says("this accepted finding is gone").says("known.toml:5");
    scratch.write("known.toml", &blessed);
    scratch.run(&format!("{GATE} --bless")).code(0).no_warning();
    assert!(!scratch.read("known.toml").contains("vec1"));
}

#[test]
fn bless_keeps_every_word_beside_an_entry_that_it_removes() {
    let written = "# Top.\n\n# Above.\n[[accepted]] # At the header.\nkind = 'implied' # Beside.\n\
                   # Inside.\nreason = '''\nFirst line.\nSecond line.'''\ntable = 'X86_FEATURES'\n\
                   feature = 'vec1'\nother = 'base'\n# Below.\n\n# Last.";
    for line_end in ["\n", "\r\n"] {
        let scratch = checkouts();
        scratch.write("known.toml", written.replace('\n', line_end));
        close_the_gap(&scratch);
        scratch.run(&format!("{GATE} --bless")).code(0).no_warning();
        let expected = "# Top.\n\n# Above.\n# This finding is gone: X86_FEATURES, vec1, base\n\
                        # [[accepted]] # At the header.\n# kind = 'implied' # Beside.\n# Inside.\n\
                        # reason = '''\n# First line.\n# Second line.'''\n# Below.\n\n# Last.\n";
        assert_eq!(scratch.read("known.toml"), expected.replace('\n', line_end));
    }
}

#[test]
fn bless_leaves_a_file_alone_that_it_cannot_keep_whole() {
    let scratch = checkouts();
    let latin_1 = [b"# Andr\xe9\n", IMPLIED.as_bytes()].concat();
    let inline = b"accepted = [{ kind = 'implied' }]";
    for bytes in [&b"[package]\nname = 'x'"[..], b"[[accepted]]\nkind = 'odd'", inline, &latin_1] {
        scratch.write("known.toml", bytes);
        scratch.run(&format!("{GATE} --bless")).code(2).says("known.toml:");
        assert_eq!(std::fs::read(scratch.path("known.toml")).unwrap(), bytes);
    }
    scratch.run(GATE).code(0);
}

#[test]
#[cfg(unix)]
fn an_entry_that_a_run_could_not_check_is_kept_and_is_not_gone() {
    let scratch = with_llc();
    scratch.write("s.json", r#"{"arch": "x86", "cpu": "huge"}"#);
    scratch.edit(TABLES, "(\"lanes\"", "(\"lames\"");
    scratch.run(&format!("{GATE} --spec s.json --bless")).code(0);
    let all = scratch.read("known.toml");
    let entries: Vec<&str> = all.split("\n\n").skip(1).map(str::trim).collect();
    assert_eq!(entries.len(), 3, "{all}");

    // The llc tells no implications and lacks PowerPC; and no spec is given.
    scratch.run("audit rust --llc ./llc --accept known.toml --bless").code(0).no_warning();
    // A table that cannot be read hides its findings.
    scratch.edit(TABLES, "(\"base\", Stable, &[])", "row!()");
    scratch.run(&format!("{GATE} --bless")).code(0).no_warning();
    let after = scratch.read("known.toml");
    assert!(entries.iter().all(|entry| after.contains(entry)), "{after}");
}

#[test]
fn a_missing_name_is_accepted_for_the_llvms_that_it_was_blessed_with() {
    let scratch = with_next("31");
    scratch.edit(ARMS, YOUNG, "");
    scratch.run(&format!("{GATE} --llvm next --bless")).code(0);
    scratch.edit("known.toml", "llvm = [30]", "llvm = [ # Too old.\n30] # Reviewed.");
    let next = "audit rust --llvm next --accept known.toml --deny";
    scratch.run(next).code(0).no_warning();

    scratch.edit("next/llvm/lib/Target/X86/X86.td", "<\"young\"", "<\"other\"");
    scratch.run(next).code(1).prints("LLVM has no `young`").says("does not hold for LLVM 31");
    scratch.run(&format!("{next} --bless")).code(0);
    let renewed = format!("{MISSING}llvm = [30, 31]\n# Too old. # Reviewed.\n");
    assert!(scratch.read("known.toml").contains(&renewed), "{}", scratch.read("known.toml"));

    scratch.edit("next/llvm/lib/Target/X86/X86.td", "<\"other\"", "<\"young\"");
    scratch.run(&format!("{next} --bless")).code(0);
    assert!(scratch.read("known.toml").contains("llvm = [30]\n"));
}

#[test]
#[cfg(unix)]
fn entries_of_an_older_file_hold_for_every_llvm_and_stay_as_they_are() {
    let scratch = with_llc();
    scratch.edit(ARMS, YOUNG, "");
    scratch.edit(ARMS, "Some(LLVMFeature::new(\"rnd\"))", "None");
    scratch.write("s.json", r#"{"x1": {"arch": "xtensa"}, "x2": {"arch": "xtensa"}}"#);
    let lacks = |owner: &str, target: &str| {
        let message = format!("not checked, as this LLVM has no target `{target}`");
        format!("[[accepted]]\nkind = 'not-understood'\n{owner}\nmessage = '{message}'\n")
    };
    let older = [
        MISSING.to_owned(),
        lacks("spec = 'x1'", "Xtensa"),
        lacks("spec = 'x2'", "Xtensa"),
        lacks("table = 'POWERPC_FEATURES'", "PowerPC"),
    ];
    scratch.write("known.toml", older.join("\n"));
    let gate = "audit rust --llc ./llc --spec s.json --accept known.toml --deny";
    scratch.run(gate).code(0).no_warning();
    scratch.run(&format!("{gate} --bless")).code(0);
    assert_eq!(scratch.read("known.toml"), older.join("\n"));
}

#[test]
#[cfg(unix)]
fn a_back_end_that_only_the_llc_lacks_is_blamed_on_the_llc_and_stays_accepted() {
    let scratch = with_llc();
    scratch.edit("llc", "29.1.0", "30.1.0");
    scratch.edit("llc", "base closed", "base rnd closed");
    let both = "audit rust --llvm llvm --llc ./llc";
    let run = scratch.run(both).code(1).prints("the llc was built without the target `PowerPC`");
    assert!(!run.stdout.contains("LLVM has no target"), "{}", run.stdout);

    for message in [
        "not checked, as this LLVM has no target `PowerPC`",
        "checked only against the source, as the llc was built without the target `PowerPC`",
    ] {
        let entry = format!("[[accepted]]\nkind = 'not-understood'\nmessage = '{message}'\n");
        scratch.write("known.toml", entry);
        scratch.run(&format!("{both} --accept known.toml")).code(0).no_warning();
    }
}
