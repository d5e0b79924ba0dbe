//! `query`. The cases are mistakes that were reported against other tools, or against this one.

mod archs;
mod cccl;
mod code;
mod drivers;
mod flags;
mod forms;
mod gpu_names;
mod native;
mod pasted;
mod reports;
mod verdicts;

use serde_json::{Value, json};

use crate::support::*;

/// The text form. Arguments are split at spaces, so `~` stands for a space inside one.
fn ask(arguments: &str) -> Run {
    let arguments = arguments.split_ascii_whitespace().map(|argument| argument.replace('~', " "));
    Run::of(Scratch::new().command(PROGRAM).arg("query").args(arguments))
}

fn query(arguments: &str) -> Run {
    ask(&format!("--json {arguments}"))
}

#[track_caller]
fn yes(arguments: &str) -> Value {
    let json = query(arguments).code(0).json();
    assert_eq!(json["ok"], true);
    assert_eq!(json["problems"], json!([]));
    json
}

#[track_caller]
fn no(arguments: &str, kind: &str, words: &str) -> Value {
    let json = query(arguments).code(1).prints(words).json();
    assert_eq!(json["ok"], false);
    assert_eq!(json["problems"][0]["kind"], kind);
    json
}

/// The value of `key` in each row of a list.
fn column<'j>(list: &'j Value, key: &str) -> Vec<&'j str> {
    let rows = list.as_array().unwrap();
    rows.iter().map(|row| row[key].as_str().unwrap()).collect()
}
