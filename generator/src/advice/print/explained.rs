//! Formats the report of the `explain` command, as text or as JSON. The report gives the cause and
//! the fixes for each error message that was recognised in a build log.

use itertools::Itertools;
use serde_json::json;

use crate::advice::answer::Remark;
use crate::advice::explain::{Clue, Explained, Findings, OneArch};
use crate::support::terminal::{Tone, paint};

/// The verdict, and then one paragraph for each error, or for each line that has clues.
pub fn text(findings: &Findings) -> String {
    let errors = findings.errors.iter().map(paragraph);
    let clues = findings.clues.chunk_by(|a, b| a.line == b.line).map(clues_of_one_line);
    [verdict(findings)].into_iter().chain(errors).chain(clues).join("\n")
}

/// One sentence that says how many errors were explained, and which arch mends several of them.
fn verdict(findings: &Findings) -> String {
    let count = findings.errors.len();
    if count == 0 {
        let more = if findings.clues.is_empty() { "" } else { ", but these lines may help" };
        return format!(
            "{} of the log has a known cause{more}.\n",
            paint(Tone::Unsure, "No message")
        );
    }
    let errors = if count == 1 { "1 message".to_owned() } else { format!("{count} messages") };
    let are_harmless = findings.errors.iter().all(|error| error.explanation.is_harmless());
    let clause = match findings.one_arch {
        None if are_harmless => {
            ", but found only warnings, so if something failed, it probably has another cause"
                .to_owned()
        }
        None => String::new(),
        Some(OneArch { arch, mends }) => {
            let which =
                if mends == count { "them all".to_owned() } else { format!("{mends} of them") };
            format!(", and compiling for {} mends {which}", paint(Tone::Good, arch))
        }
    };
    format!("Explained {} of the log{clause}.\n", paint(Tone::Good, errors))
}

fn paragraph(Explained { line, message, explanation }: &Explained) -> String {
    let mut text = format!("line {line}: {message}\n");
    text += &format!("  {} {}\n", paint(Tone::Bad, "cause:"), explanation.cause);
    for (index, fix) in explanation.fixes.iter().enumerate() {
        let lead = if index == 0 { "fix:  " } else { "or:   " };
        text += &format!("  {} {fix}\n", paint(Tone::Good, lead));
    }
    text + &format!("  see:   {}\n", explanation.query)
}

/// Quotes the line once, with the command of each of its `clues`, which must not be empty.
fn clues_of_one_line(clues: &[Clue]) -> String {
    let Clue { line, text, .. } = &clues[0];
    let commands = clues.iter().map(|clue| format!("  see:   {}\n", clue.query)).join("");
    format!("line {line}: {text}\n{commands}")
}

pub fn json(findings: &Findings, notes: &[Remark], warnings: &[Remark]) -> String {
    let report = json!({
        "ok": !findings.errors.is_empty(),
        "arch": findings.one_arch.as_ref().map(|one| one.arch.to_string()),
        "messages": findings.errors,
        "lines": findings.clues,
        "notes": notes,
        "warnings": warnings,
    });
    format!("{report:#}\n")
}
