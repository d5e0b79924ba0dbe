//! Rewords the errors that LLVM and ptxas give while they build a module of IR.
//!
//! The search for PTX versions compares the errors of different runs. So whatever changes from run
//! to run is left out: addresses, the numbers of registers, and lines of the intermediate PTX.

use std::sync::LazyLock;

use itertools::Itertools;
use regex_lite::Regex;

use crate::measure::Complaint;
use crate::support::program::Answer;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// If the `output` of llc or clang says that it could not parse or verify its input, returns the
/// cause, such as `k.ll:3:20: expected instruction opcode`. `file_name` replaces `<stdin>`.
pub fn why_unreadable(output: &str, file_name: &str) -> Option<String> {
    static SYNTAX: LazyLock<Regex> = LazyLock::new(|| pattern(r"<stdin>([:\d]*): error: (.*)"));

    if let Some(parts) = SYNTAX.captures(output) {
        return Some(format!("{file_name}{}: {}", &parts[1], &parts[2]));
    }
    // Both tools start with the verifier's message, and clang puts these words before it.
    let of_clang = "error: invalid LLVM IR input: ";
    if output.contains(of_clang) || output.contains("input module cannot be verified") {
        let lines = output.trim_start_matches(of_clang).lines();
        return Some(lines.take(2).join("\n  "));
    }
    None
}

/// The name of the intrinsic that the `output` of LLVM 23 or newer calls unknown, if there is one.
pub fn unknown_intrinsic(output: &str) -> Option<&str> {
    let (_, rest) = output.split_once("unknown intrinsic '")?;
    rest.split('\'').next()
}

/// The reason why llc or clang refused a module, such as `LLVM: Cannot select: f32 = fsin`.
pub fn of_llvm(answer: &Answer) -> Complaint {
    static NOISE: LazyLock<Regex> = LazyLock::new(|| {
        let prefix = r"^.*?(?:LLVM ERROR|error): (?:error in backend: )?(?:<unknown>:0:0: )?";
        let node = r"0x[[:xdigit:]]{8,}(?::\d+)?[:,]? ?";
        // LLVM repeats the arch and version that it was given, as in `PTX version "60"`.
        let quoted_number = r#" "\d+""#;
        pattern(&format!("{prefix}|{node}|{quoted_number}"))
    });

    if answer.has_crashed() {
        return Complaint { line: None, message: "LLVM crashes on this code".to_owned() };
    }
    let mut message = format!("LLVM: {}", NOISE.replace_all(answer.complaint(), "").trim());
    if let Some(function) = answer.text.lines().find_map(|line| line.strip_prefix("In function: "))
    {
        message += &format!(", in {function}");
    }
    Complaint { line: None, message }
}

/// Rewords the `errors` that ptxas gave for the PTX that LLVM `emitted`. The user has not seen that
/// PTX, so each error quotes its statement instead of giving a line number.
pub fn of_ptxas(errors: Vec<Complaint>, emitted: &str) -> Vec<Complaint> {
    static REGISTER: LazyLock<Regex> = LazyLock::new(|| pattern(r"%(?:p|r[sdq]?|fd?|hh?)\d+\b"));
    const LONGEST_QUOTE: usize = 70;

    let lines = emitted.lines().collect_vec();
    let reword = |error: Complaint| {
        let statement = error.line.and_then(|line| lines.get(line.checked_sub(1)?));
        // An error about a whole function points at its closing brace.
        let statement = statement.filter(|statement| statement.contains(char::is_alphabetic));
        let Some(statement) = statement else { return format!("ptxas: {}", error.message) };
        let statement = REGISTER.replace_all(statement, "_").split_whitespace().join(" ");
        let mut quoted: String = statement.chars().take(LONGEST_QUOTE).collect();
        if quoted.len() < statement.len() {
            quoted += "...";
        }
        format!("`{quoted}`: {}", error.message)
    };
    errors
        .into_iter()
        .map(reword)
        .unique()
        .map(|message| Complaint { line: None, message })
        .collect()
}
