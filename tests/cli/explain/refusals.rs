//! The general rule, for errors that no pattern knows. Each row of `refusals.tsv` is a made-up error
//! in the style of some library, with a part of its answer, or with `none` if it must get no cause.

use super::*;

fn rows() -> Vec<[String; 3]> {
    let text = read(fixture("explain/refusals.tsv"));
    let cells = |line: &str| {
        let cells: Vec<String> = line.split('\t').map(|cell| cell.replace("\\n", "\n")).collect();
        <[String; 3]>::try_from(cells).unwrap()
    };
    text.lines().skip(1).map(cells).collect()
}

#[test]
fn each_error_gets_its_one_cause_or_none() {
    let mut wrong = Vec::new();
    for [log, flags, part] in rows() {
        let run = explain(&log, &flags);
        let is_right = match &*part {
            "none" => run.status == Some(1),
            _ => run.stdout.starts_with("Explained 1 message") && run.stdout.contains(&part),
        };
        if !is_right {
            wrong.push(format!("{log}\nexpected: {part}\n{}", run.stdout));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_command_to_see_includes_the_fact_that_fails() {
    for (log, flags) in [
        ("error: kernel k has no code for this device; it was compiled for: sm_52", "--gpu 8.6"),
        ("error: a GPU of compute capability 7.0 is not supported on CUDA 13", ""),
        ("error: requires sm_80, but got sm_75", ""),
        ("error: unsupported SM 120", ""),
    ] {
        let json = explain(log, &format!("{flags} --json")).code(0).json();
        let command = json["messages"][0]["query"].as_str().unwrap();
        Scratch::new().run(command.strip_prefix("nvptx-featgen ").unwrap()).code(1);
    }
}
