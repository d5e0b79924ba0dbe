//! Tests which settings `patch` infers from rustc's feature table, and which parts of the table it
//! leaves unchanged.

use super::{FILE, HEAD, rustc_file};
use crate::support::*;

const UNSTABLE: &str = "Unstable(sym::nvptx_target_feature)";

/// Creates a checkout of rust whose NVPTX table is up to date. Like the newest rustc, it has rows
/// that make the features older than sm_70 and ptx70 an error.
pub fn with_guards() -> Scratch {
    let scratch = Scratch::project();
    scratch.write(FILE, read(fixture("rust/stand_in.rs")) + "\n" + &generated_table());
    scratch
}

pub fn generated_table() -> String {
    read(repo(TABLE)).split_once("\n\n").unwrap().1.to_owned()
}

fn line(name: &str, stability: &str, implies: &str) -> String {
    format!("    (\"{name}\", {stability}, &{:?}),\n", Vec::from_iter(implies.split_whitespace()))
}

#[test]
fn guard_rows_and_rows_that_the_pins_lack_stay_whatever_featgen_toml_says() {
    let scratch = with_guards();
    let before = scratch.read(FILE);
    scratch.write("featgen.toml", "llvm = ['23.1.3']\nbaseline = 'none'\nstability = 'forbidden'");
    for flags in ["", "--llvm 18.1.8", "--llvm 20.1.2", "--llvm 21.1.0"] {
        scratch.run(&format!("patch rust {flags}")).code(0).prints("up to date");
        assert_eq!(scratch.read(FILE), before);
    }
}

#[test]
fn any_one_lost_row_comes_back_exactly() {
    let scratch = with_guards();
    let whole = scratch.read(FILE);
    for name in ["sm_20", "sm_62", "sm_70", "sm_90a", "sm_100", "sm_110", "ptx32", "ptx70", "ptx93"]
    {
        let start = format!("    (\"{name}\",");
        let others = whole.split_inclusive('\n').filter(|line| !line.starts_with(&start));
        scratch.write(FILE, others.collect::<String>());
        scratch.run("patch rust").code(0).prints(&format!("  new rows: {name}\n"));
        assert_eq!(scratch.read(FILE), whole, "{name}");
    }
}

#[test]
fn a_row_keeps_its_stability_and_comments_and_each_changed_edge_is_named() {
    let scratch = Scratch::new();
    scratch.write(FILE, rustc_file());
    let old = line("sm_89", UNSTABLE, "sm_87");
    let commented = "    // Ada\n    (\"sm_89\", Stable, &[/* why */ \"sm_87\"]), // beside\n";
    scratch.edit(FILE, &old, commented);
    scratch.edit(FILE, "&[\"sm_86\"]),\n", "&[\"sm_86\"]), /* two\n    lines */\n");
    scratch.edit(FILE, "    (\"ptx70\"", "\n    (\"mine\", Stable, &[\"sm_80\"]),\n    (\"ptx70\"");
    scratch
        .run("patch rust")
        .code(0)
        .no_warning()
        .prints("new edge: sm_89 -> sm_88\n  removed edge: sm_89 -> sm_87\n")
        .prints("removed edge: sm_120 -> sm_101\n");
    let expected = [
        "/* two\n    lines */\n",
        &line("sm_88", UNSTABLE, "sm_87"),
        "    // Ada\n    /* why */\n    (\"sm_89\", Stable, &[\"sm_88\"]), // beside\n",
    ];
    assert!(scratch.read(FILE).contains(&expected.concat()), "{}", scratch.read(FILE));
    assert!(scratch.read(FILE).contains("\n\n    (\"mine\", Stable, &[\"sm_80\"]),\n"));
    scratch.run("patch rust --check").code(0);
}

#[test]
fn a_new_row_takes_the_stability_of_its_kind_but_is_never_stable() {
    let scratch = Scratch::new();
    let closed = "Stability::Forbidden { reason: \"theirs\" }";
    let file = rustc_file();
    let lines = file.split_inclusive('\n').map(|line| {
        line.replace(UNSTABLE, if line.contains("(\"ptx") { closed } else { "Stable" })
    });
    scratch.write(FILE, lines.collect::<String>());
    scratch.run("patch rust").code(0);
    assert!(scratch.read(FILE).contains(&line("ptx93", closed, "ptx92")));
    assert!(scratch.read(FILE).contains(&line("sm_88", UNSTABLE, "sm_87")));
    assert!(scratch.read(FILE).contains(&line("sm_89", "Stable", "sm_88")));
}

#[test]
fn the_stability_flag_rewrites_all_rows_but_the_guards_in_the_shape_of_the_file() {
    let scratch = with_guards();
    let before = scratch.read(FILE);
    scratch.run("patch rust --stability internal-only").code(0).prints("another stability: sm_70,");
    assert_eq!(scratch.read(FILE).matches(", NVPTX_INTERNAL_ONLY,").count(), 50);
    assert_eq!(scratch.read(FILE).matches(", NVPTX_UNSUPPORTED_").count(), 24);
    scratch.run("patch rust --check").code(0);
    scratch.run("patch rust --stability unstable").code(0);
    assert_eq!(scratch.read(FILE), before);

    scratch.write(FILE, rustc_file().replace("target_modifier: bool, ", ""));
    scratch.run("patch rust --stability internal-only").code(0);
    assert!(!scratch.read(FILE).contains("target_modifier"));
    compiles(&scratch);
}

#[test]
fn target_modifiers_share_one_const_whether_the_flag_or_featgen_toml_asks() {
    let scratch = with_guards();
    scratch.run("patch rust --stability forbidden").code(0);
    scratch
        .run("patch rust --stability target-modifier")
        .code(0)
        .prints("new const: NVPTX_TARGET_MODIFIER\n  removed const: NVPTX_FORBIDDEN\n");
    let patched = scratch.read(FILE);
    assert_eq!(patched.matches("target_modifier: true").count(), 1);
    let main = "fn main() {
        let is_modifier = |row: &&(_, _, _)| {
            matches!(row.1, InternalOnly { target_modifier: true, hard_error: false, .. })
        };
        assert_eq!(NVPTX_FEATURES.iter().filter(is_modifier).count(), 50);
    }";
    scratch.write("main.rs", patched.clone() + main);
    scratch.exec("rustc", ["--edition=2024", "-Dwarnings", "main.rs"]).code(0);
    scratch.exec(scratch.path("main"), [""; 0]).code(0);

    scratch.edit("featgen.toml", "= \"unstable\"", "= \"target-modifier\"");
    scratch.run("regen").code(0);
    assert!(patched.ends_with(scratch.read(TABLE).split_once("\n\n").unwrap().1));
}

#[test]
fn a_shared_const_keeps_its_reason_and_comments_but_not_a_wrong_flag() {
    let scratch = with_guards();
    let command = "patch rust --stability target-modifier";
    scratch.run(command).code(0);
    let right = scratch.read(FILE);
    scratch.edit(FILE, "a PTX module has", "there is");
    scratch.run(command).code(0).prints("up to date");
    scratch.edit(FILE, "target_modifier: true", "target_modifier: false");
    scratch.run(command).code(0).prints("corrected const: NVPTX_TARGET_MODIFIER");
    assert_eq!(scratch.read(FILE), right);

    let commented = "// See the ABI notes.\nconst NVPTX_TARGET_MODIFIER";
    scratch.edit(FILE, "const NVPTX_TARGET_MODIFIER", commented);
    scratch.run("patch rust --stability unstable").prints("uses now: NVPTX_TARGET_MODIFIER");
    assert!(scratch.read(FILE).contains(commented));
}

pub fn compiles(scratch: &Scratch) {
    scratch.exec("rustc", ["--edition=2024", "--crate-type=lib", "--emit=metadata", FILE]).code(0);
}

#[test]
fn a_stability_that_the_file_cannot_express_is_refused_and_nothing_changes() {
    let cases = [
        ("    Forbidden {", "    Gone {", "--stability forbidden", "no `Stability::Forbidden`"),
        ("target_modifier", "novel", "--stability internal-only", "a field `novel`"),
        ("target_modifier: bool, ", "", "--stability target-modifier", "field `target_modifier`"),
        (", hard_error: bool", "", "--below-baseline unsupported", "`hard_error`"),
    ];
    for (from, to, flags, cause) in cases {
        let scratch = Scratch::new();
        scratch.write(FILE, rustc_file().replace(from, to));
        scratch.write(super::arms::FILE, read(fixture("rust/llvm_util.rs")));
        let before = files(&scratch.root);
        scratch.run(&format!("patch rust {flags}")).code(2).says(cause).says("target_features.rs:");
        assert!(files(&scratch.root) == before);
    }
}

#[test]
fn guard_rows_come_with_their_consts_and_go_only_when_a_flag_asks() {
    let scratch = Scratch::new();
    scratch.write(FILE, rustc_file());
    scratch.run("patch rust --below-baseline unsupported").code(0).prints("new const: NVPTX_UNS");
    let table = generated_table();
    let (consts, rows) = table.split_once(HEAD).unwrap();
    assert!(scratch.read(FILE).contains(&format!("{consts}/// Für GPUs.\n{HEAD}{rows}")));
    compiles(&scratch);

    scratch.run("patch rust --baseline sm_75,ptx70 --below-baseline unsupported").code(0);
    assert!(scratch.read(FILE).contains(&line(
        "sm_72",
        "NVPTX_UNSUPPORTED_COMPUTE_CAPABILITY",
        ""
    )));
    assert_eq!(implied(&scratch.read(FILE), "sm_75"), "");
    scratch.run("patch rust --check").code(0);

    scratch.run("patch rust --baseline sm_100,ptx86").code(0).prints("remove what no row uses now");
    assert_eq!(scratch.read(FILE).matches("tidy-alphabetical-start").count(), 2);
    scratch.run("patch rust --baseline sm_70,ptx70 --below-baseline unsupported").code(0);
    assert!(scratch.read(FILE).contains(rows));
}

#[test]
fn an_empty_table_is_filled_by_featgen_toml() {
    let scratch = Scratch::new();
    scratch.write(FILE, format!("{HEAD}&[];\n"));
    scratch.run("patch rust").code(0);
    assert_eq!(scratch.read(FILE), generated_table());
}

#[test]
#[ignore = "takes seconds to reach each limit"]
fn a_chain_of_any_operator_is_read_or_refused_and_never_overflows_the_stack() {
    let scratch = Scratch::new();
    for link in
        ["-", "&", "|| ", "return ", "a = ", "a + ", "if a {} else ", "|a, b| ", "&a as *const "]
    {
        for (count, cause) in [(200_000, "longer than the limit"), (2_900 / link.len(), "error")] {
            scratch.write(FILE, format!("const X: u8 = {}{{1}};", link.repeat(count)));
            scratch.run("patch rust").code(2).says(cause);
        }
    }
    for (open, close) in [("return ", ""), ("&", ""), ("V::<", ">")] {
        let count = if close.is_empty() { 2_900 } else { 590 };
        let chain = [open.repeat(count), "u8".to_owned(), close.repeat(count)].concat();
        scratch.write(FILE, format!("const X: u8 = {chain};"));
        scratch.run("patch rust").code(2).says("has no table");
    }
}
