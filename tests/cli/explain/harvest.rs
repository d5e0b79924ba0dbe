//! Each message that `mistakes` draws from the real tools is explained, or listed with why it is not.

use std::collections::BTreeMap;

use itertools::Itertools;
use regex_lite::Regex;

use super::mistakes::Mistakes;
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
        "C++ has the same words for any mistake, and the function is named after no instruction",
        &["\"__reduce_add_sync\" is undefined", "no instance of overloaded function"],
    ),
    (
        "LLVM has the same words on every target",
        &[
            "Cannot select: 0x",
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

type Make = fn(&Mistakes) -> Vec<String>;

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
    let mut unexplained = Vec::new();
    for (tool, make) in tools {
        let lines = make(&mistakes).into_iter().unique().filter(|line| is_message.is_match(line));
        let mut kinds: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for line in lines {
            kinds.entry(values.replace_all(&line, "_").into_owned()).or_default().push(line);
        }
        assert!(!kinds.is_empty(), "{tool} printed no message");
        let all = kinds.len();
        let distinct = kinds.values().map(Vec::len).sum::<usize>();
        let parts = NOT_OURS.iter().flat_map(|(_, parts)| *parts);
        let is_listed = |line: &String| parts.clone().any(|part| line.contains(part));
        kinds.retain(|_, lines| !lines.iter().all(is_listed));
        for lines in kinds.values() {
            let ours = lines.iter().filter(|line| !is_listed(line)).step_by(step * step);
            unexplained
                .extend(ours.filter(|line| explain(line, "").status != Some(0)).take(2).cloned());
        }
        println!(
            "{tool}: {distinct} messages of {all} kinds, of which {} are explained",
            kinds.len()
        );
    }
    assert!(unexplained.is_empty(), "neither explained nor listed:\n{}", unexplained.join("\n"));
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
