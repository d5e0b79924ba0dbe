//! Formats the report of the `explain` command, as text or as JSON. The report gives the cause and
//! the fixes for each error message that was recognised in a build log.

use itertools::Itertools;
use serde_json::json;

use crate::advice::answer::Remark;
use crate::advice::explain::{Clue, Explained};

pub fn text(all: &[Explained], clues: &[Clue]) -> String {
    let clue =
        |Clue { line, text, query }: &Clue| format!("line {line}: {text}\n  see:   {query}\n");
    all.iter().map(paragraph).chain(clues.iter().map(clue)).join("\n")
}

fn paragraph(Explained { line, message, explanation }: &Explained) -> String {
    let mut text = format!("line {line}: {message}\n  cause: {}\n", explanation.cause);
    for (index, fix) in explanation.fixes.iter().enumerate() {
        let lead = if index == 0 { "fix:" } else { "or:" };
        text += &format!("  {lead:7}{fix}\n");
    }
    text + &format!("  see:   {}\n", explanation.query)
}

pub fn json(all: &[Explained], clues: &[Clue], notes: &[Remark], warnings: &[Remark]) -> String {
    let report = json!({
        "ok": !all.is_empty(),
        "messages": all,
        "lines": clues,
        "notes": notes,
        "warnings": warnings,
    });
    format!("{report:#}\n")
}
