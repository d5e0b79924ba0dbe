//! A log that arrives through a pipe is passed on, so that `explain` does not swallow the build.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use super::*;

fn piped(flags: &str) -> Child {
    let mut command = std::process::Command::new(PROGRAM);
    command.arg("explain").args(flags.split_whitespace());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn stderr_after(log: &[u8], flags: &str) -> Vec<u8> {
    let mut child = piped(flags);
    child.stdin.take().unwrap().write_all(log).unwrap();
    child.wait_with_output().unwrap().stderr
}

#[test]
fn a_line_is_passed_on_while_the_build_still_runs() {
    let mut child = piped("");
    let mut stdin = child.stdin.take().unwrap();
    let mut stderr = BufReader::new(child.stderr.take().unwrap());
    stdin.write_all(b"k.c:1: error: expected ';'\n").unwrap();
    let mut line = String::new();
    stderr.read_line(&mut line).unwrap();
    assert_eq!(line, "k.c:1: error: expected ';'\n");

    stdin.write_all(TOO_NEW.as_bytes()).unwrap();
    drop(stdin);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    assert!(String::from_utf8(output.stdout).unwrap().contains("line 2: Unsupported gpu"));
}

#[test]
fn the_copy_has_the_same_bytes_and_ends_its_last_line() {
    let log = b"\x1b[31merror\x1b[0m \xff\r\nlast";
    assert_eq!(stderr_after(log, ""), [&log[..], b"\n"].concat());
}

#[test]
fn nothing_is_copied_with_quiet_or_from_a_file() {
    assert_eq!(stderr_after(TOO_NEW.as_bytes(), "--quiet"), b"");
    assert_eq!(explain(TOO_NEW, "").stderr, "");
}
