//! Tests of how a caller reads a record's fields, and property tests of the parser and the
//! operators.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

const NO_STAND_IN: StandIn = StandIn { paths: &[], content: "" };
const PRELUDE: &str = "class Out<string t> { string Text = t; }\n";

fn rows<Row>(source: &str, to_row: fn(&mut Record<'_, '_>) -> Evaluated<Row>) -> Result<Vec<Row>> {
    let root = Text::new("a.td", format!("{PRELUDE}{source}"));
    let rows = RecordsOf::new("Out", to_row);
    read(root, &mut |_| Ok(None), &NO_STAND_IN, &[&rows])?;
    Ok(rows.into_rows())
}

fn texts(source: &str) -> Result<Vec<String>> {
    rows(source, |record| record.string("Text"))
}

#[test]
fn a_record_has_a_name_unless_it_is_anonymous() {
    let source = "def A : Out<\"\">; def : Out<\"\">;";
    let names = rows(source, |record| Ok(record.name().map(str::to_owned)));
    assert_eq!(names.unwrap(), [Some("A".to_owned()), None]);
}

#[test]
fn a_field_that_is_absent_or_of_another_type_is_an_error_at_the_record() {
    let source = "def A : Out<\"x\"> { int Count = 1; }";
    let absent = rows(source, |record| record.string("Other")).unwrap_err();
    assert_eq!(absent.to_string(), "a.td:2: the record `A` has no field `Other`");
    let number = rows(source, |record| record.string("Count")).unwrap_err();
    assert_eq!(number.to_string(), "a.td:2: `Count` must be a string, but is the int 1");
    let no_list = rows(source, |record| record.list("Text", |_| Ok(()))).unwrap_err();
    assert_eq!(no_list.to_string(), "a.td:2: `Text` of this Out is not set to a list");
}

/// Evaluates the TableGen `expression` and converts it to a string. Returns `None` if the reader
/// gives an error.
fn value(expression: &str) -> Option<String> {
    texts(&format!("def : Out<\"\" # {expression}>;")).ok()?.pop()
}

fn joined(list: &str) -> Option<String> {
    value(&format!("!interleave({list}, \" \")"))
}

fn spaced(numbers: impl IntoIterator<Item = i64>) -> Option<String> {
    Some(numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(" "))
}

const TOKENS: &str = "def defm class multiclass let in foreach if then else defvar assert int list bits A B NAME Out \
    : ; , < > ( ) [ ] { } = # . ... ? - 1 -2 0b10 \"s\" [{c}] $x !add !cond !foreach !cast /* */ // \n #ifdef #endif é";

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_tokens_are_read_or_refused_with_a_place(tokens in prop::collection::vec(select(TOKENS.split(' ').collect::<Vec<_>>()), 0..20)) {
        if let Err(error) = texts(&tokens.join(" ")) {
            prop_assert!(error.render().contains("a.td:"));
        }
    }

    #[test]
    fn blanks_and_comments_between_tokens_change_nothing(gaps in prop::collection::vec(select(&[" ", "\t", "\r\n", " /* /* é */ */ ", " // \"\n"][..]), 30)) {
        let tokens = "foreach i = 1 ... 2 in def A # i : Out < !if ( !eq ( i , 1 ) , \"a\" , \"b\" ) > ;".split(' ');
        let source: String = tokens.zip(gaps).flat_map(|(token, gap)| [token, gap]).collect();
        prop_assert_eq!(texts(&source).unwrap(), ["a", "b"]);
    }

    #[test]
    fn a_string_survives_its_escapes(text in "[ -~\t\né]{0,20}") {
        let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
        prop_assert_eq!(value(&format!("\"{escaped}\"")), Some(text));
    }

    #[test]
    fn arithmetic_is_exact_or_refused(a in prop_oneof![any::<i64>(), -9_i64..9], b in prop_oneof![any::<i64>(), -9_i64..9]) {
        let x = i128::from(a);
        let y = i128::from(b);
        let exact = [("add", Some(x + y)), ("sub", Some(x - y)), ("mul", Some(x * y)), ("div", x.checked_div(y)), ("and", Some(x & y)), ("or", Some(x | y)), ("lt", Some((x < y).into()))];
        for (operator, result) in exact {
            let fitting = result.filter(|result| i64::try_from(*result).is_ok());
            prop_assert_eq!(value(&format!("!{operator}({a}, {b})")), fitting.map(|result| result.to_string()));
        }
    }

    #[test]
    fn list_operators_agree_with_iterators(a in prop::collection::vec(0_i64..9, 0..8), b in prop::collection::vec(0_i64..9, 0..8)) {
        let x = format!("{a:?}<int>");
        let y = format!("{b:?}<int>");
        prop_assert_eq!(joined(&format!("{x} # {y}")), spaced(a.iter().chain(&b).copied()));
        prop_assert_eq!(joined(&format!("!listremove({x}, {y})")), spaced(a.iter().copied().filter(|n| !b.contains(n))));
        prop_assert_eq!(joined(&format!("!foreach(n, !filter(n, {x}, !gt(n, 4)), !mul(n, 2))")), spaced(a.iter().filter(|n| **n > 4).map(|n| n * 2)));
        prop_assert_eq!(value(&format!("!foldl(0, {x}, sum, n, !add(sum, n))")), spaced([a.iter().sum()]));
        prop_assert_eq!(value(&format!("{x}[3]")), a.get(3).map(i64::to_string));
    }

    #[test]
    fn string_operators_agree_with_str(text in "[ab]{0,8}", part in "[ab]{1,2}", cut in 0_usize..10) {
        prop_assert_eq!(value(&format!("!subst({part:?}, \"x\", {text:?})")), Some(text.replace(&part, "x")));
        prop_assert_eq!(value(&format!("!find({text:?}, {part:?})")), spaced([text.find(&part).map_or(-1, |at| at as i64)]));
        let halves = value(&format!("!substr({text:?}, 0, {cut}) # !substr({text:?}, {cut})"));
        let expected = if cut <= text.len() { Some(text) } else { None };
        prop_assert_eq!(halves, expected);
    }
}
