//! Compares the evaluator with llvm-tblgen on LLVM's own tests of the TableGen language.
//!
//! Features and processors use only a part of the language today. To cover the rest, this test makes
//! the evaluator compute every field of every record that a `def` creates, which no command does.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};

use bumpalo::Bump;
use regex_lite::Regex;
use serde_json::{Value as Json, json};
use typed_arena::Arena;
use walkdir::WalkDir;

use super::Evaluator;
use super::record::{RecordId, UNNUMBERED};
use super::value::Value;
use crate::llvm::tablegen::{StandIn, lex, parse};
use crate::support::diagnostic::{Result, Text};
use crate::support::{input, threads};

/// The outcome of comparing some fields. Each entry of a list says which field it is about.
#[derive(Default)]
struct Tally {
    equal: usize,
    /// The fields for which the evaluator gave another value than llvm-tblgen.
    different: Vec<String>,
    /// The files and fields for which the evaluator gave an error.
    refused: Vec<String>,
}

impl Tally {
    fn add(&mut self, other: Tally) {
        self.equal += other.equal;
        self.different.extend(other.different);
        self.refused.extend(other.refused);
    }
}

/// Replaces the number of each anonymous record in `text` with `N`. The evaluator skips records, so
/// it cannot know the numbers that llvm-tblgen gives them.
fn without_numbers(text: &str) -> String {
    static NUMBERED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"anonymous_\d+").unwrap());
    NUMBERED.replace_all(text, "anonymous_N").replace(UNNUMBERED, "")
}

/// Converts a value to the form that `their_json` produces.
fn our_json<'a>(evaluator: &Evaluator<'a>, value: Value<'a>) -> Json {
    match value {
        Value::Unset => Json::Null,
        Value::Int(number) => json!(number),
        Value::Bits(bits) => bits.iter().map(|bit| bit.map(u8::from)).collect(),
        Value::String(text) => json!(without_numbers(text)),
        Value::List(items) => items.iter().map(|item| our_json(evaluator, *item)).collect(),
        Value::Record(id) => json!({"def": without_numbers(evaluator.records[id].name)}),
        Value::Dag(nodes) => {
            let nodes =
                nodes.iter().map(|node| json!([our_json(evaluator, node.value), node.label]));
            json!({"dag": nodes.collect::<Json>()})
        }
    }
}

/// Simplifies a value of `llvm-tblgen --dump-json`. A reference that llvm-tblgen left unresolved,
/// such as a bit of an unset operand in an instruction's encoding, counts as unset.
fn their_json(value: &Json) -> Json {
    match (value, value["kind"].as_str()) {
        (Json::String(text), _) => json!(without_numbers(text)),
        (Json::Array(items), _) => items.iter().map(their_json).collect(),
        (_, Some("def")) => json!({"def": their_json(&value["def"])}),
        (_, Some("dag")) => {
            let mut nodes = vec![json!([their_json(&value["operator"]), value["name"]])];
            nodes.extend(value["args"].as_array().unwrap().iter().map(their_json));
            json!({"dag": nodes})
        }
        (_, Some("var" | "varbit")) => Json::Null,
        _ => value.clone(),
    }
}

/// Whether a value of `--dump-json` holds an expression that llvm-tblgen could not evaluate.
fn is_unevaluated(value: &Json) -> bool {
    match value {
        Json::Array(items) => items.iter().any(is_unevaluated),
        Json::Object(keys) => value["kind"] == "complex" || keys.values().any(is_unevaluated),
        _ => false,
    }
}

/// Compares each field of `their_record`, from `--dump-json`, with that field of our record `id`.
fn compare_record<'a>(
    evaluator: &mut Evaluator<'a>,
    id: RecordId,
    their_record: &'a Json,
) -> Tally {
    let pos = evaluator.records[id].pos;
    let record = format!("{}: {}", evaluator.stream.place(pos), evaluator.records[id].name);
    let mut tally = Tally::default();
    for (field, theirs) in their_record.as_object().unwrap() {
        if field.starts_with('!') || is_unevaluated(theirs) {
            continue;
        }
        let symbol = evaluator.stream.symbols.intern(field);
        let theirs = their_json(theirs);
        match evaluator.field(id, symbol, pos).map(|value| our_json(evaluator, value)) {
            Ok(ours) if ours == theirs => tally.equal += 1,
            Ok(ours) => tally.different.push(format!("{record}.{field} is {ours}, not {theirs}")),
            Err(fault) => tally.refused.push(evaluator.explain(&fault).to_string()),
        }
    }
    tally
}

/// Compares the records of an evaluator that has run every statement with `records`, the output of
/// `--dump-json`.
///
/// Most tests include the same files from `llvm/include`. To save time, `seen` collects the records
/// of those files, and each is compared only once.
fn compare_records<'a>(
    evaluator: &mut Evaluator<'a>,
    records: &'a Json,
    seen: &mut BTreeSet<String>,
) -> Tally {
    let mut theirs: BTreeMap<String, Vec<&Json>> = BTreeMap::new();
    for (name, record) in records.as_object().unwrap() {
        if !name.starts_with('!') {
            theirs.entry(without_numbers(name)).or_default().push(record);
        }
    }
    let mut tally = Tally::default();
    let mut missing: BTreeSet<&String> = theirs.keys().collect();
    let ids: Vec<RecordId> =
        evaluator.index.units.iter().flat_map(|unit| unit.records.clone()).collect();
    for id in ids {
        let name = without_numbers(evaluator.records[id].name);
        missing.remove(&name);
        let place = evaluator.stream.place(evaluator.records[id].pos);
        let file = Path::new(&place.text.name);
        let is_shared = !file.iter().any(|part| part == "test");
        if is_shared && !seen.insert(format!("{} {} {name}", place.text.name, place.offset)) {
            continue;
        }
        // An anonymous record must equal one of the anonymous records that come from the same line.
        let line = format!("{}:{}", file.file_name().unwrap().display(), place.line());
        let mut candidates = theirs.get(&name).cloned().unwrap_or_default();
        if candidates.len() > 1 {
            candidates.retain(|record| record["!locs"].as_array().unwrap().contains(&json!(line)));
        }
        let mut best: Option<Tally> = None;
        let faults = |tally: &Tally| tally.different.len() + tally.refused.len();
        for candidate in candidates {
            let outcome = compare_record(evaluator, id, candidate);
            best = best.into_iter().chain([outcome]).min_by_key(faults);
            if best.as_ref().map(faults) == Some(0) {
                break;
            }
        }
        match best {
            Some(outcome) => tally.add(outcome),
            None => tally.different.push(format!("{place}: llvm-tblgen has no record {name}")),
        }
    }
    // `Class<...>` in a value also creates a record. It is compared through the fields that read it.
    missing.remove(&"anonymous_N".to_owned());
    tally.different.extend(missing.iter().map(|name| format!("we have no record {name}")));
    tally
}

/// Runs every statement of the file `root`, and compares its records with llvm-tblgen's `records`.
fn compare_file(
    root: Arc<Text>,
    folders: &[&Path],
    records: &Json,
    seen: &mut BTreeSet<String>,
) -> Result<Tally> {
    let mut includes = |name: &str| {
        let found = folders.iter().map(|folder| folder.join(name)).find(|path| path.exists());
        found.map(|path| input::require_text(&path)).transpose()
    };
    let texts = Arena::new();
    let arena = Bump::new();
    let stream = lex::lex(&texts, root, &mut includes, &StandIn { paths: &[], content: "" })?;
    let program = parse::parse(&arena, &stream)?;
    let mut evaluator = Evaluator::new(&arena, stream, &program, &[]);
    evaluator.run().map_err(|fault| evaluator.explain(&fault))?;
    for unit in 0..evaluator.index.units.len() {
        evaluator.run_unit(unit).map_err(|fault| evaluator.explain(&fault))?;
    }
    Ok(compare_records(&mut evaluator, records, seen))
}

/// Without this macro, each test that includes Target.td would define all of LLVM's intrinsics.
const NO_INTRINSICS: &str = "TEST_INTRINSICS_SUPPRESS_DEFS";

/// The macros to define, one at a time, when the test with this `text` is run. A test of the language
/// is also run with each macro of its `#ifdef`s. A test of a back end, which includes Target.td or
/// another large file, is run once.
fn macros(text: &str) -> BTreeSet<&str> {
    let mut macros = BTreeSet::from([NO_INTRINSICS]);
    if !text.contains("\ninclude ") {
        let conditions = text.lines().filter_map(|line| line.strip_prefix("#ifdef "));
        macros.extend(conditions.filter_map(|rest| rest.split_whitespace().next()));
    }
    macros
}

/// Compares every `.td` file under `llvm/test/TableGen` that `tblgen` accepts. Returns how many
/// files those are, and the outcome.
fn compare_all(tblgen: &Path, llvm: &Path) -> (usize, Tally) {
    let tests = llvm.join("test/TableGen");
    let include = llvm.join("include");
    let mut accepted = BTreeSet::new();
    let mut seen = BTreeSet::new();
    let mut tally = Tally::default();
    for entry in WalkDir::new(&tests).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path.extension().is_none_or(|ending| ending != "td") {
            continue;
        }
        let folders = [path.parent().unwrap(), &tests, &tests.join("Common"), &include];
        for defined in macros(&String::from_utf8_lossy(&fs::read(&path).unwrap())) {
            let mut command = Command::new(tblgen);
            command.arg(&path).args(["--dump-json", "-D", defined]);
            for folder in folders {
                command.arg("-I").arg(folder);
            }
            let output = command.output().unwrap();
            if !output.status.success() {
                continue;
            }
            accepted.insert(path.clone());
            let records = serde_json::from_slice(&output.stdout).unwrap();
            let root = Text::new("root.td", format!("#define {defined}\ninclude {path:?}"));
            match compare_file(root, &folders, &records, &mut seen) {
                Ok(outcome) => tally.add(outcome),
                Err(error) => tally.refused.push(error.to_string()),
            }
        }
    }
    (accepted.len(), tally)
}

/// The errors that the evaluator gives in LLVM's tests, each with the file that causes it.
/// `docs/reader.md` lists them under "What is refused".
const KNOWN_REFUSALS: &[(&str, &str)] = &[
    ("reg-with-subregs-common.td", "llvm-tblgen confuses the field `Size`"),
    ("instances.td", "cannot list every `D`"),
    ("repr.td", "`!repr` of a record or dag"),
];

#[test]
#[ignore = "needs llvm-tblgen 23 and the source of LLVM 23"]
fn slow_every_field_in_the_tests_of_llvm_has_the_value_of_tblgen() {
    let tools = std::env::var_os("NVPTX_FEATGEN_TOOLS").expect("set NVPTX_FEATGEN_TOOLS");
    let real = PathBuf::from(tools).join("real");
    let compare = || compare_all(&real.join("bin/llvm-tblgen-23"), &real.join("llvm-23/llvm"));
    let (files, Tally { equal, different, mut refused }) = threads::on_deep_stack(compare).unwrap();
    println!("{files} files: {equal} fields are equal, and {} are refused", refused.len());

    for (file, message) in KNOWN_REFUSALS {
        refused.retain(|error| !(error.contains(file) && error.contains(message)));
    }
    assert!(different.is_empty() && refused.is_empty(), "{different:#?}\n{refused:#?}");
    assert!(files > 350 && equal > 100_000);
}
