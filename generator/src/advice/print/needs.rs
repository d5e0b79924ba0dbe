//! Formats the report of the `needs` command as text: the verdict, and then its reasons. The rows
//! for each arch are only in the JSON.

use crate::advice::answer::{Kind, Remark, Report};
use crate::support::terminal::{Tone, paint};

pub fn text(report: &Report) -> String {
    let mut lines: Vec<String> = Vec::new();
    for problem in &report.problems {
        let lead = if problem.is(Kind::NotTried) {
            paint(Tone::Unsure, "not known")
        } else {
            paint(Tone::Bad, "no")
        };
        lines.push(format!("{lead}: {}", message(problem)));
    }
    for remark in report.notes.iter().chain(&report.warnings) {
        if remark.is(Kind::Verdict) && report.is_ok() {
            lines.push(paint(Tone::Good, message(remark)));
        } else {
            lines.push(message(remark));
        }
    }
    lines.join("\n") + "\n"
}

/// The message of `remark` without control characters. A message may quote the user's file, which
/// must not send escape sequences to the terminal.
fn message(remark: &Remark) -> String {
    remark.message.chars().filter(|c| *c == '\n' || !c.is_control()).collect()
}
