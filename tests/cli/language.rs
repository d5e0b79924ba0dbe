//! How much of TableGen the reader knows.
//!
//! The values of `!sort`, `!switch`, `let append` and `let prepend` are tested by the files in
//! `tests/fixtures/tablegen/since-23`. This file tests how their misuse is reported.

use std::collections::BTreeSet;

use crate::dump::{FEATURE, dump};
use crate::support::*;

/// Line 3 of the file is `text`, and line 4 has a feature that is named by `!repr(value)`.
fn evaluate(text: &str, value: &str) -> Run {
    dump(&format!("{TARGET_TD}{FEATURE}{text}\ndef : F<!repr({value})>;"))
}

#[track_caller]
fn gives(text: &str, value: &str, expected: &str) {
    let json = evaluate(text, value).code(0).json();
    assert_eq!(json["features"][0]["name"], expected, "{text} {value}");
}

#[track_caller]
fn refuses(text: &str, value: &str, place: &str, message: &str) {
    evaluate(text, value).code(2).says(place).says(message);
}

const GPUS: &str = r#"class Gpu<string m, int y> { string Maker = m; int Year = y; }
    def P : Gpu<"n", 2016>; def Q : Gpu<"a", 2020>; def R : Gpu<"n", 2012>; def S : Gpu<"a", 2016>;"#;

#[test]
fn sort_refuses_what_has_no_order() {
    refuses(GPUS, "!sort(g, [P, Q], g)", "a.td:5:32", "a string or an int to sort by");
    refuses("", "!sort(n, [1, ?], n)", "a.td:4:32", "found unset");
    refuses("", "!sort(n, [1, 0], !if(n, 1, \"a\"))", "a.td:4:32", "mix strings and ints");
    refuses("def op;", "!sort(n, (op 1), n)", "a.td:4:15", "expected a list");
}

/// llvm-tblgen 23 gives `[1, 2]`, as if it sorted by `x`, although every key is `f`, which is 7.
#[test]
fn a_variable_of_sort_that_captures_a_loop_variable_is_refused() {
    let text = "class C<int f, list<int> i> { list<int> L = !sort(x, i, f); } \
                foreach x = [7] in def D#x : C<x, [2, 1]>;";
    refuses(text, "D7.L", "a.td:3:", "llvm-tblgen confuses this `x`");
}

#[test]
fn switch_needs_a_default_and_cases_of_the_type_of_its_key() {
    refuses("", "!switch(1, 2)", "a.td:4:27", "expected `:`");
    refuses("defvar unused = !switch(1, 1 : 2);", "0", "a.td:3:33", "a case or the default");
    refuses("", "!switch(1)", "a.td:4:24", "a case or the default");
    refuses("", "!switch(1, 2, 3)", "a.td:4:27", "expected `:`");
    refuses("", "!switch(\"a\", 1 : 2, 3)", "a.td:4:28", "`!switch` cannot be applied");
    refuses("", "!switch(?, 1 : 2, 3)", "a.td:4:26", "`!switch` cannot be applied");
}

#[test]
fn an_inline_feature_after_the_clause_that_holds_is_refused_unless_it_is_constant() {
    let with = |choice: &str, n: u8| {
        let class = format!("class C<int k> {{ F Kept = {choice}; }}");
        dump(&format!("{TARGET_TD}{FEATURE}{class}\ndef : C<{n}>;"))
    };
    for choice in [
        r#"!cond(!eq(k, 1) : F<"a" # k>, true : F<"b" # k>)"#,
        r#"!switch(k, 1 : F<"a" # k>, F<"b" # k>)"#,
        r#"!switch(k, 1 : F<"a" # k>, 2 : F<"b" # k>, ?)"#,
    ] {
        with(choice, 1).code(2).says("a.td:3:").says("llvm-tblgen 24 does not");
        with(choice, 2).code(0).prints("\"a2\"").prints("\"b2\"");
        with(&choice.replace("\"b\" # k", "\"b\""), 1).code(0).prints("\"a1\"").prints("\"b\"");
    }
}

#[test]
fn append_refuses_what_cannot_be_joined() {
    let cases = [
        ("int L = 1; let append L = 2;", "only a list, string or dag"),
        ("bits<2> L; let append L{0} = 1;", "expected `=`"),
        ("list<int> L = []; let append L = [\"a\"];", "expected type `int`"),
        ("string L = \"\"; let prepend L = 1;", "expected type `string`"),
        ("list<int> L = []; let append L = ?;", "found unset"),
        ("list<int> L = []; let append L = L;", "depends on itself"),
        ("let append L = [1];", "has no field `L`"),
    ];
    for (body, message) in cases {
        refuses(&format!("def X {{ {body} }}"), "X.L", "a.td:3:", message);
    }
}

/// llvm-tblgen 22 accepts only the first spelling and 23 only the second. Both give `{ 1, 0 }`.
#[test]
fn a_let_around_statements_takes_a_bit_range_in_either_kind_of_bracket() {
    for range in ["<0>", "{0}"] {
        let text = format!("class C {{ bits<2> B = 3; }} let B{range} = 0 in def X : C;");
        gives(&text, "X.B", "{ 1, 0 }");
    }
}

/// llvm-tblgen 22 gives 1.
#[test]
fn the_name_of_an_argument_may_be_quoted() {
    let class = "class C<int a, int b> { int V = !sub(a, b); }";
    gives(class, "C<\"b\" = 2, a = 3>.V", "1");
    refuses(class, "C<\"nowhere\" = 2>.V", "a.td:4:17", "the name of a parameter");
}

#[test]
#[ignore = "needs llvm-tblgen"]
fn every_operator_of_tblgen_is_known() {
    // The program holds each operator's name, among much else that starts with `!`.
    let tblgen = tool("llvm-22/bin/llvm-tblgen");
    let program = std::fs::read(&tblgen).unwrap();
    let word = |bytes: &[u8]| -> String {
        bytes.iter().copied().take_while(u8::is_ascii_lowercase).map(char::from).collect()
    };
    let candidates: BTreeSet<String> = program.split(|byte| *byte == b'!').map(word).collect();

    let scratch = Scratch::new();
    let mut operators = 0;
    for name in candidates.iter().filter(|name| name.len() > 1) {
        scratch.write("a.td", format!("assert !{name}(), \"\";"));
        let is_unknown = |run: Run| run.stderr.contains("unknown operator");
        let is_operator = !is_unknown(scratch.exec(&tblgen, ["a.td"]));
        assert_eq!(!is_unknown(scratch.run("dump a.td")), is_operator, "!{name}");
        operators += usize::from(is_operator);
    }
    assert_eq!(operators, 56);
}

#[test]
#[ignore = "needs the .td files of llvm-22-dev and libmlir-22-dev"]
fn every_file_of_llvm_and_mlir_22_parses() {
    let all = files(&tool("td-22"));
    let scratch = Scratch::new();
    let mut parsed = 0;
    for (path, bytes) in all.iter().filter(|(path, _)| path.extension().is_some_and(|e| e == "td"))
    {
        // Many do not evaluate alone. The parser stops at the first error, so it must reach this one.
        scratch.write("a.td", [bytes, &b"\nlast_word"[..]].concat());
        let error = scratch.run("dump a.td").code(2).stderr;
        assert!(error.contains("expected a statement, found `last_word`"), "{path:?}: {error}");
        parsed += 1;
    }
    assert!(parsed > 300, "{parsed}");
}
