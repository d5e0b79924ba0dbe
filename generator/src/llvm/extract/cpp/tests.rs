//! Property tests for the two parsers of C++ `switch` statements: the one for minimum PTX versions
//! and the one for clang's PTX version for each CUDA toolkit. The tests edit a fixture's `switch`
//! at random, and require the parser to return the right PTX version for each label or else to
//! report a warning or an error.
//!
//! The expected values come from a small interpreter in this file, which shares no code with the
//! parsers.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::llvm::extract::{clang, minimums};
use crate::support::diagnostic::{Diagnostic, Result, Text};

/// Maps a `switch` label (an architecture such as `sm_90`, a CUDA version such as `129`, or
/// `default`) to the digits of the PTX version that it selects, such as `78`.
type Facts = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq)]
enum Step {
    Label(String),
    Choose(String),
    Leave,
    /// The line has an effect that cannot be determined from this file, such as an `#include`, an
    /// unknown macro or an `if`.
    Hidden,
}

#[derive(Clone, Debug)]
struct Line {
    text: String,
    steps: Vec<Step>,
}

impl Line {
    /// Translates one line of C++ into the steps that the test's interpreter executes. Only the
    /// kinds of line that occur in the fixtures and the random edits are supported.
    fn new(text: &str) -> Line {
        let code = text.split("//").next().unwrap();
        let words = code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let mut words = words.filter(|word| !word.is_empty());
        let mut steps = Vec::new();
        while let Some(word) = words.next() {
            let mut operand = || words.next().unwrap().to_owned();
            if let Some(arch) = word.strip_prefix("GK_SM_") {
                steps.push(Step::Label(format!("sm_{}", arch.trim_end_matches('_'))));
            } else if let Some(toolkit) = word.strip_prefix("CUDA_") {
                steps.push(Step::Label(toolkit.to_owned()));
            } else if let Some(ptx) = word.strip_prefix("ptx") {
                steps.push(Step::Choose(ptx.to_owned()));
            }
            match word {
                "CASE_CUDA_VERSION" => {
                    steps.extend([Step::Label(operand()), Step::Choose(operand()), Step::Leave]);
                }
                "return" => steps.extend([Step::Choose(operand()), Step::Leave]),
                "default" => steps.push(Step::Label("default".to_owned())),
                "break" => steps.push(Step::Leave),
                "undef" => break,
                "if" | "include" | "abort" | "MORE" => {
                    steps.push(Step::Hidden);
                    break;
                }
                _ => {}
            }
        }
        Line { text: text.to_owned(), steps }
    }

    fn wrap(&mut self, [before, after]: [&str; 2]) {
        self.text = format!("{before}{}{after}", self.text);
    }

    /// Returns whether this line has no comment, directive or line break yet, so that an edit can
    /// safely put a comment or an `#if` around it. C++ block comments do not nest, so each line is
    /// wrapped at most once.
    fn is_bare(&self) -> bool {
        !self.text.contains(['\n', '/', '#'])
    }
}

#[derive(Clone, Debug)]
enum Edit {
    Move {
        from: Index,
        to: Index,
    },
    Insert(Index, &'static str),
    /// Surrounds a line with a prefix and a suffix that disable it, such as `/*` and `*/`.
    Disable(Index, [&'static str; 2]),
    /// Surrounds a line with comments or whitespace that do not change its meaning.
    Wrap(Index, [&'static str; 2]),
    /// Surrounds a line with `#ifdef FLAG` and `#endif`, so that whether the line is compiled
    /// depends on unknown compiler flags.
    Guard(Index),
}

const COMMENTS: &[[&str; 2]] = &[
    ["/* case NVPTX::GK_SM_90: return 11; */", ""],
    ["", " // } CASE_CUDA_VERSION(110, 11); \""],
    ["/*\n#if 0\n*/", "/* // */"],
    ["// and so on \\\n return 11; break;\n", ""],
    ["// and so on \\ \r\n return 11; break;\r\n", "\r"],
    ["\n\t", " \\\n"],
];

const COMMENTS_OUT: &[[&str; 2]] = &[["// ", ""], ["/* ", " */"], ["// see below \\\n", ""]];

const CONDITIONS_OFF: &[[&str; 2]] = &[
    ["#if 0\n", "\n#endif"],
    ["  #  if 0 /* for\n now */\n", "\n  #  endif"],
    ["#if 1\n#else\n", "\n#endif"],
];

const FOR_BOTH: &[&str] =
    &["break;", ";", "MORE(1);", "MORE", "#include \"more.inc\"", "#pragma x"];

const FOR_CLANG: &[&str] = &[
    "case CudaVersion::CUDA_131: Chosen = \"+ptx91\"; break;",
    "case CUDA_132: { Chosen = \"+ptx92\"; break; }",
    "case clang::CudaVersion::CUDA_133:",
    "case CUDA_129: Chosen = \"+ptx70\"; break;",
    "CASE_CUDA_VERSION(80, 50);",
    "Chosen = \"+ptx63\";",
    "if (Old) Chosen = \"+ptx60\";",
    "if (Old) break;",
];

const FOR_MINIMUMS: &[&str] = &[
    "case NVPTX::GK_SM_130:",
    "case GK_SM_131: { return 95; }",
    "case NVPTX::GK_SM_90: return 70;",
    "default:",
    "default: return 91;",
    "return 63;",
    "if (Old) return 60;",
    "[[fallthrough]];",
];

fn comment() -> impl Strategy<Value = Edit> {
    (any::<Index>(), select(COMMENTS)).prop_map(|(at, around)| Edit::Wrap(at, around))
}

fn any_edit(statements: &[&'static str]) -> impl Strategy<Value = Edit> + use<> {
    let at = any::<Index>;
    let statement = select([statements, FOR_BOTH].concat());
    prop_oneof![
        4 => (at(), at()).prop_map(|(from, to)| Edit::Move { from, to }),
        6 => (at(), statement).prop_map(|(at, text)| Edit::Insert(at, text)),
        2 => comment(),
        2 => (at(), select(COMMENTS_OUT)).prop_map(|(at, around)| Edit::Disable(at, around)),
        1 => (at(), select(CONDITIONS_OFF)).prop_map(|(at, around)| Edit::Disable(at, around)),
        1 => at().prop_map(Edit::Guard),
    ]
}

/// A C++ fixture file, split into the editable lines of its `switch` and the text before and after
/// those lines.
struct Fixture {
    before: String,
    lines: Vec<Line>,
    after: String,
}

impl Fixture {
    /// Reads the fixture at `path`. The lines to edit start after the text `start`.
    fn open(path: &str, start: &str) -> Fixture {
        let tree = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/llvm-next");
        let text = fs::read_to_string(tree.join(path)).unwrap();
        let (before, rest) = text.split_at(text.find(start).unwrap() + start.len());
        let (table, after) = rest.split_at(rest.find("\n  }\n").unwrap());
        let lines = table.lines().map(Line::new).collect();
        Fixture { before: before.to_owned(), lines, after: after.to_owned() }
    }

    fn apply(&mut self, edit: &Edit) {
        let count = self.lines.len();
        match *edit {
            Edit::Move { from, to } => {
                let line = self.lines.remove(from.index(count));
                self.lines.insert(to.index(count), line);
            }
            Edit::Insert(at, text) => self.lines.insert(at.index(count + 1), Line::new(text)),
            Edit::Disable(at, _) | Edit::Wrap(at, _) | Edit::Guard(at)
                if !at.get(&self.lines).is_bare() => {}
            Edit::Wrap(at, around) => at.get_mut(&mut self.lines).wrap(around),
            Edit::Disable(at, around) => {
                let line = at.get_mut(&mut self.lines);
                line.wrap(around);
                line.steps.clear();
            }
            Edit::Guard(at) => {
                let line = at.get_mut(&mut self.lines);
                line.wrap(["#ifdef FLAG\n", "\n#endif"]);
                let labels = line.steps.iter().filter(|step| matches!(step, Step::Label(_)));
                line.steps = labels.cloned().chain([Step::Hidden]).collect();
            }
        }
    }

    fn text(&self) -> String {
        let lines = self.lines.iter().map(|line| &line.text).join("\n");
        format!("{}{lines}\n{}", self.before, self.after)
    }

    /// Interprets the `switch` from each of its labels, and maps the label to the result. The
    /// result is the digits of a PTX version, `none` if no version is selected, or `hidden` if the
    /// result cannot be determined from the file.
    fn run(&self) -> Facts {
        let steps: Vec<&Step> = self.lines.iter().flat_map(|line| &line.steps).collect();
        let mut facts = Facts::new();
        for (index, step) in steps.iter().enumerate() {
            if let Step::Label(label) = step {
                facts.insert(label.clone(), run_from(&steps[index..]).to_owned());
            }
        }
        facts
    }
}

fn run_from<'s>(steps: &[&'s Step]) -> &'s str {
    let mut chosen = "none";
    for step in steps {
        match step {
            Step::Label(_) => {}
            Step::Choose(ptx) => chosen = ptx,
            Step::Leave => break,
            Step::Hidden => return "hidden",
        }
    }
    chosen
}

fn digits(version: impl ToString) -> String {
    version.to_string().replace('.', "")
}

fn read_clang(text: String, notes: &mut Vec<Diagnostic>) -> Result<Facts> {
    let clang = clang::read(&Text::new("Cuda.cpp", text), notes)?;
    let mut facts: Facts =
        clang.rows.iter().map(|(cuda, ptx)| (digits(cuda), digits(ptx))).collect();
    if let Some(ptx) = clang.older {
        facts.insert("default".to_owned(), digits(ptx));
    }
    Ok(facts)
}

fn read_minimums(text: String, notes: &mut Vec<Diagnostic>) -> Result<Facts> {
    let minimums = minimums::read(&Text::new("NVPTXSubtarget.cpp", text), &[], notes)?;
    Ok(minimums.iter().map(|(arch, ptx)| (arch.to_string(), digits(ptx))).collect())
}

type Reader = fn(String, &mut Vec<Diagnostic>) -> Result<Facts>;

/// Applies `edits` to `fixture` and parses the result with `read`. Asserts that every PTX version
/// that the parser returns is right, and that it omits a label only if it also reports a warning or
/// an error. Returns those warnings and errors.
fn check(mut fixture: Fixture, edits: &[Edit], read: Reader) -> Vec<Diagnostic> {
    edits.iter().for_each(|edit| fixture.apply(edit));
    let text = fixture.text();
    let truth = fixture.run();
    let mut notes = Vec::new();
    let found = read(text.clone(), &mut notes).unwrap_or_else(|error| {
        notes.push(error);
        Facts::new()
    });
    for (label, ptx) in &found {
        assert_eq!(Some(ptx), truth.get(label), "{label} in\n{text}");
    }
    for (label, ptx) in &truth {
        let is_nothing = label == "default" && (ptx == "none" || text.contains("minPTXVersion"));
        let is_accounted_for = found.contains_key(label) || is_nothing || !notes.is_empty();
        assert!(is_accounted_for, "{label} is lost in\n{text}");
    }
    assert!(notes.iter().all(|note| note.place.is_some()), "{notes:?}");
    notes
}

fn clang_fixture() -> Fixture {
    Fixture::open("clang/lib/Driver/ToolChains/Cuda.cpp", "#P; break;\n")
}

fn minimums_fixture() -> Fixture {
    Fixture::open("llvm/lib/Target/NVPTX/NVPTXSubtarget.cpp", "switch (Kind) {\n")
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_edited_table_of_clang_is_right_or_reported(edits in vec(any_edit(FOR_CLANG), 1..4)) {
        check(clang_fixture(), &edits, read_clang);
    }

    #[test]
    fn edited_minimums_are_right_or_reported(edits in vec(any_edit(FOR_MINIMUMS), 1..4)) {
        check(minimums_fixture(), &edits, read_minimums);
    }

    #[test]
    fn comments_cost_no_fact_and_no_warning(edits in vec(comment(), 0..6)) {
        assert!(check(clang_fixture(), &edits, read_clang).is_empty());
        assert!(check(minimums_fixture(), &edits, read_minimums).is_empty());
    }
}
