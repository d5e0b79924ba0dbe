//! Each message that `mistakes` draws from the real tools is explained, or listed with why it is not.
//! Each fix that names an arch or a version is then applied, and the message must be gone.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use regex_lite::Regex;

use super::mistakes::Mistakes;
use super::retry::{Attempt, Change, Message};
use super::*;

/// Why `explain` leaves some messages alone, and a part of each.
const NOT_OURS: &[(&str, &[&str])] = &[
    (
        "it only sums up other messages",
        &[
            "aborted due to errors",
            "generated when",
            "error generated",
            "errors generated",
            "warnings emitted",
            "can be suppressed with",
            "detected in the compilation",
            "detected in this compilation",
        ],
    ),
    (
        "ptxas has the same words for any typing error, and names no arch or version",
        &[
            "modifier required for",
            "size mismatch",
            "Illegal modifier",
            "Illegal vector",
            "may only be used as",
            "Unexpected instruction types",
            "is not allowed for instruction",
            "Parsing error",
            "architecture not defined at start",
        ],
    ),
    (
        "LLVM has the same words on every target",
        &[
            "unsupported cmpxchg",
            "Bad address space",
            "unknown intrinsic",
            "use of undefined value",
            "cannot compile this builtin",
        ],
    ),
    (
        "it is about speed, or is no mistake",
        &[
            "Advisory:",
            "Stack size for",
            "Output is limited to run on",
            "ignoring return value",
            "warning: unstable feature",
        ],
    ),
    (
        "it is about a call of the program, or about the driver's state",
        &[
            "CudartUnloading",
            "StubLibrary",
            "FunctionNotLoaded",
            "IncompatibleTexturing",
            "VersionTranslation",
            "StartupFailure",
            "IncompatibleDriverContext",
            "UnsupportedDevSideSync",
            "MixedDeviceExecution",
            "SharedObject",
        ],
    ),
    (
        "a CPU with no `sm_` may be another target's",
        &["'86' is not a", "'8.6' is not a", "'sm86' is not a"],
    ),
];

/// The one intrinsic that is called with constants that need a newer arch than the measured ones.
/// LLVM's message does not show the constants, so the answer can only warn of them.
const CALLED_WITH_OTHER_CONSTANTS: &str = "llvm.nvvm.cp.async.bulk.tensor.g2s.tile.1d";

type Make = fn(&Mistakes) -> Vec<Message>;

fn harvest(step: usize) {
    let mistakes = Mistakes { scratch: Scratch::new(), step };
    let tools: [(&str, Make); 9] = [
        ("ptxas", Mistakes::ptxas),
        ("nvcc", Mistakes::nvcc),
        ("nvlink", Mistakes::nvlink),
        ("NVRTC", Mistakes::nvrtc),
        ("clang", Mistakes::clang),
        ("llc", Mistakes::llc),
        ("rustc", Mistakes::rustc),
        ("CMake", Mistakes::cmake),
        ("the runtime", Mistakes::runtime),
    ];
    let is_message =
        Regex::new(r"(?i)\b(error|fatal|warning|advisory)\b|not a recognized").unwrap();
    let values = Regex::new(r"'[^']*'|`[^`]*`|%[\w.]+|feature \S+$|\w*\d[\w.]*").unwrap();
    let parts = NOT_OURS.iter().flat_map(|(_, parts)| *parts);
    let is_listed = |message: &Message| parts.clone().any(|part| message.text.contains(part));
    let mut faults: Vec<String> = Vec::new();
    for (tool, make) in tools {
        let distinct = make(&mistakes).into_iter().unique_by(|message| message.text.clone());
        let mut kinds: BTreeMap<String, Vec<Message>> = BTreeMap::new();
        for message in distinct.filter(|message| is_message.is_match(&message.text)) {
            kinds
                .entry(values.replace_all(&message.text, "_").into_owned())
                .or_default()
                .push(message);
        }
        assert!(!kinds.is_empty(), "{tool} printed no message");
        let all = kinds.len();
        let distinct = kinds.values().map(Vec::len).sum::<usize>();
        kinds.retain(|_, messages| !messages.iter().all(is_listed));
        let mut tally = Tally::default();
        for messages in kinds.values() {
            let ours = messages.iter().filter(|message| !is_listed(message)).step_by(step * step);
            let of_kind = ours.flat_map(|message| check(message, &mistakes.scratch, &mut tally));
            faults.extend(of_kind.take(2));
        }
        let Tally { applied, lacking_tool, .. } = tally;
        println!(
            "{tool}: {distinct} messages of {all} kinds, of which {} are explained; \
             {applied} fixes were applied, and {lacking_tool} need a tool that is not installed",
            kinds.len()
        );
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Counts the fixes that name an arch or a version.
#[derive(Default)]
struct Tally {
    applied: usize,
    lacking_tool: usize,
    /// What each run printed. Many fixes lead to the same run, which is then made only once.
    printed: HashMap<Attempt, Vec<String>>,
}

impl Tally {
    fn printed_by(&mut self, attempt: &Attempt, scratch: &Scratch) -> Vec<String> {
        let run = || attempt.messages(scratch).into_iter().map(|message| message.text).collect();
        self.printed.entry(attempt.clone()).or_insert_with(run).clone()
    }
}

/// Explains `message`, and applies each of its fixes that names an arch or a version. Returns what
/// went wrong, in words.
fn check(message: &Message, scratch: &Scratch, tally: &mut Tally) -> Vec<String> {
    let text = &message.text;
    let flags = message.attempt.as_ref().map(|attempt| attempt.flags()).unwrap_or_default();
    let run = explain(text, &format!("--json {flags}"));
    if run.status != Some(0) {
        return vec![format!("neither explained nor listed: {text}")];
    }
    let Some(attempt) = &message.attempt else { return Vec::new() };
    let mut faults = Vec::new();
    for fix in run.json()["messages"][0]["fixes"].as_array().unwrap() {
        let Some(change) = Change::asked_by(fix.as_str().unwrap()) else { continue };
        let Some(changed) = attempt.with(&change) else {
            tally.lacking_tool += 1;
            continue;
        };
        tally.applied += 1;
        let mut left = tally.printed_by(&changed, scratch);
        left.retain(|again| change.leaves(text, again));
        // ptxas may give one feature two floors in one run. The other floor is a message of its own.
        if left.iter().any(|again| again != text) {
            let before = tally.printed_by(attempt, scratch);
            left.retain(|again| again == text || !before.contains(again));
        }
        let is_foretold = text.ends_with(CALLED_WITH_OTHER_CONSTANTS)
            && run.stdout.contains("other constants")
            && run.stdout.contains("nvptx-featgen needs");
        if !left.is_empty() && !is_foretold {
            faults.push(format!("still there: {text}\n  fix: {fix}\n  ran: {}", changed.command()));
        }
    }
    faults
}

#[test]
#[ignore = "needs ptxas, nvcc, nvlink, NVRTC, clang, llc, rustc and CMake"]
fn a_part_of_the_tools_messages_is_explained_or_listed() {
    harvest(13);
}

#[test]
#[ignore = "needs ptxas, nvcc, nvlink, NVRTC, clang, llc, rustc and CMake"]
fn slow_all_of_the_tools_messages_are_explained_or_listed() {
    harvest(1);
}

#[test]
#[ignore = "needs CUDA's runtime"]
fn an_error_has_the_same_cause_by_its_number_as_by_its_name() {
    let errors = Mistakes { scratch: Scratch::new(), step: 1 }.runtime_errors();
    let log = errors.iter().map(|(number, ..)| format!("CUDA error {number}\n\n\n\n\n\n")).join("");
    let explained = messages(log);
    assert!(explained.len() > 5);
    for message in explained {
        let is_it = |number: &str| message["message"] == format!("CUDA error {number}");
        let (_, name, _) = errors.iter().find(|(number, ..)| is_it(number)).unwrap();
        assert_eq!(messages(name)[0]["cause"], message["cause"], "{name}");
    }
}
