//! The files of `vendor-td/intrinsics/`, and what `diff` and `regen` make of them.

use super::*;

const OF_22: &str = "vendor-td/intrinsics/llvmorg-22.1.8.txt";
const ASK: &str = "query --arch sm_80 --needs llvm.nvvm.shfl.sync.bfly.i32";

#[test]
fn nearly_every_intrinsic_of_each_release_has_an_answer() {
    let json: Value = serde_json::from_str(&read(repo("generated/nvptx-intrinsics.json"))).unwrap();
    let answers = json["answers"].as_array().unwrap();
    let unknown: Vec<_> = answers.iter().filter(|row| row["works"].is_null()).collect();
    assert!(unknown.iter().all(|row| row["not_measured"].is_string()));
    // Each pair is a major version and the number of NVVM intrinsics that its libLLVM defines.
    for (major, listed) in [(18, 1668), (19, 1674), (20, 1797), (21, 1998), (22, 2569), (23, 2633)]
    {
        let rows = json["intrinsics"].as_array().unwrap().iter();
        let ids: Vec<_> = rows.filter_map(|row| row["answers"].get(major.to_string())).collect();
        let open =
            ids.iter().filter(|id| unknown.iter().any(|answer| answer["id"] == ***id)).count();
        assert!(ids.len() >= listed && open * 50 <= listed, "{major}: {open} of {}", ids.len());
    }
}

#[test]
fn a_new_pin_never_gets_the_answer_of_its_neighbour() {
    let scratch = Scratch::project();
    scratch.run("vendor 24.1.0 --from next").code(0);
    scratch.edit("featgen.toml", "llvm = [", "llvm = ['24.1.0',");
    scratch.run(&format!("{ASK} --llvm 24 --json")).code(1).prints("\"not-measured\"");
    scratch.run(ASK).code(0).prints("those of LLVM 23").says("LLVM 24 were not measured");
    let run = scratch.run("diff 23 24").code(0).prints("- Instructions, intrinsics and");
    assert!(!run.stdout.contains("Intrinsics"));
}

#[test]
fn a_file_is_read_as_editors_save_it_and_refused_if_it_is_damaged() {
    let scratch = Scratch::new();
    let text = read(repo(OF_22));
    let clean = scratch.run(&format!("{ASK} --llvm 22")).code(0).stdout;
    scratch.write(OF_22, format!("\u{feff}{}", text.replace('\n', " \r\n")));
    assert_eq!(scratch.run(&format!("{ASK} --llvm 22")).code(0).stdout, clean);
    for (damaged, words) in [
        (text[..text.len() / 2].to_owned(), "the last line is not `end`"),
        (text.replace("\nvote.all", "\nvote.$(all)"), "a name has only"),
        (text.replace("[80..:", "[80..;"), "expected ARCHS:VERSIONS"),
        (String::new(), "starts with `llvm`"),
    ] {
        scratch.write(OF_22, damaged);
        scratch.run("diff 21 22").code(2).says(words).says("llvmorg-22.1.8.txt");
    }
    // A query that names no intrinsic does not read the file.
    scratch.run("query --arch sm_80").code(0);
}

#[test]
fn diff_lists_what_was_added_removed_and_gated_otherwise() {
    let scratch = Scratch::new();
    let has = |json: &Value, key: &str, name: &str| {
        json[key].as_array().unwrap().contains(&json!(format!("llvm.nvvm.{name}")))
    };
    let json = scratch.run("diff 20 21 --json").code(0).json();
    assert!(has(&json, "intrinsics_added", "tcgen05.wait.st"));
    assert!(has(&json, "intrinsics_upgraded", "barrier0"));
    assert!(!has(&json, "intrinsics_removed", "barrier0"));
    let json = scratch.run("diff 21 20 --json").code(0).json();
    assert!(has(&json, "intrinsics_removed", "tcgen05.wait.st"));

    let json = scratch.run("diff 21 22 --json").code(0).json();
    let mut changed = json["intrinsics_changed"].as_array().unwrap().iter();
    let wait = changed.find(|row| row["name"] == "llvm.nvvm.tcgen05.wait.st").unwrap();
    let has_103 = |side: &str| wait[side].as_str().unwrap().contains("sm_103a");
    assert!(has_103("new") && !has_103("old"), "{wait}");
    scratch.run("diff 22 22").prints("No changes.");
}

#[test]
fn the_page_of_a_bump_has_what_breaks_first_and_folds_the_added_names() {
    let page = Scratch::new().run("diff 21 22").code(0).stdout;
    let place = |text: &str| page.find(text).unwrap_or_else(|| panic!("no {text:?} in:\n{page}"));
    assert!(place("### Breaks users") < place("### Intrinsics removed"));
    assert!(place("### Intrinsics removed") < place("### Archs added"));
    assert_eq!(page.matches("<details>").count(), 1);
    assert!((place("<details>")..place("</details>")).contains(&place(" of `mma.*`")));
    for suffix in ["a to sm_", "f to sm_"] {
        assert!(!page.contains(suffix), "{page}");
    }
}
