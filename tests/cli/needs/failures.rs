//! Tests that a tool that fails, a full temporary folder and Ctrl-C give no verdict.

use std::os::unix::process::ExitStatusExt;

use super::*;

/// Shell commands with which a tool fails without refusing its input, each with words that our
/// error must contain. These are tried on each command that runs tools.
pub const FAILURES: [(&str, &str); 3] = [
    ("kill -KILL $$", "was killed"),
    ("echo 'ptxas fatal   : Memory allocation failure'; exit 255", "ran out of memory"),
    ("exit 139", "nor refused"),
];

/// More failures of the same kind. All commands recognize them with the same code, so they are
/// tried only on `needs`.
const MORE_FAILURES: [(&str, &str); 5] = [
    ("exit 137", "was killed"),
    ("echo 'LLVM ERROR: out of memory'; exit 134", "ran out of memory"),
    ("echo \"ptxas fatal   : Output file 'k' could not be opened\"; exit 255", "could not be"),
    ("echo 'LLVM ERROR: IO failure: No space left on device'; exit 1", "the temporary folder"),
    ("echo 'error while loading shared libraries'; exit 127", "nor refused"),
];

/// A shell condition that holds if ptxas is given `nanosleep` for sm_80.
pub const ON_SM_80_CODE: &str = r#"grep -qs 'target sm_80' "$3" && grep -qs nanosleep "$3""#;
/// A shell condition that holds if llc or clang is to compile for sm_80.
pub const FOR_SM_80: &str = r#"echo "$*" | grep -q sm_80"#;

/// A shell command that crashes the first time that it runs.
pub const CRASH_ONCE: &str = "mkdir crashed 2> /dev/null && exit 139";
/// A shell command that crashes unless stdin is empty.
pub const CRASH_ON_INPUT: &str = "grep -q . && exit 139";

/// Writes the script `bad-TOOL`, which runs the script `tool`. If the shell `condition` holds, it
/// first runs the command `failure`.
pub fn wrap(scratch: &Scratch, tool: &str, condition: &str, failure: &str) {
    let body = format!("if {condition}; then {failure}; fi\nexec ./{tool} \"$@\"");
    scratch.script(&format!("bad-{tool}"), &body);
}

/// A folder with `k.ll`, which uses `nanosleep`, and with scripts for llc and ptxas.
fn with_tools() -> Scratch {
    let scratch = Scratch::new();
    fake_ptxas(&scratch);
    fake_llc(&scratch, "llc", "21.1.0");
    scratch.write("k.ll", module("nanosleep.u32 0;"));
    scratch
}

#[test]
fn a_tool_that_fails_on_one_arch_gives_no_answer() {
    let scratch = with_tools();
    for (failure, cause) in FAILURES.into_iter().chain(MORE_FAILURES) {
        wrap(&scratch, "ptxas", ON_SM_80_CODE, failure);
        wrap(&scratch, "llc", FOR_SM_80, failure);
        for tools in ["--llc ./llc --ptxas ./bad-ptxas", "--llc ./bad-llc --ptxas ./ptxas"] {
            let run = scratch.run(&format!("needs k.ll {tools}")).code(2).says(cause);
            assert_eq!(run.stdout, "");
        }
    }
    let internal = "echo 'ptxas fatal   : Internal compiler error.'; exit 255";
    wrap(&scratch, "ptxas", ON_SM_80_CODE, internal);
    scratch.run("needs k.ll --llc ./llc --ptxas ./bad-ptxas").code(2).says("it crashed");
}

#[test]
fn a_crash_of_llvm_is_a_no_only_if_it_happens_again() {
    let scratch = with_tools();
    let needs = || scratch.run("needs k.ll --llc ./bad-llc --ptxas ./ptxas").code(0);
    wrap(&scratch, "llc", FOR_SM_80, CRASH_ONCE);
    let after_one_crash = needs().stdout;
    assert!(scratch.path("crashed").exists());
    assert_eq!(after_one_crash, needs().prints("every arch that was tried").stdout);
    wrap(&scratch, "llc", FOR_SM_80, CRASH_ON_INPUT);
    needs().prints("Not sm_80:\n  LLVM crashes on this code");
}

#[test]
fn a_temporary_folder_without_room_is_named_as_the_cause() {
    let scratch = with_tools();
    // Under this limit, no file can grow past a few kilobytes, as on a disk that is nearly full.
    let script = r#"trap '' XFSZ; ulimit -f 8; exec "$0" needs k.ll --llc ./llc --ptxas ./ptxas"#;
    let run = scratch.exec("sh", ["-c", script, PROGRAM]).code(2);
    run.says("cannot write to the temporary folder").says("TMPDIR");
}

#[test]
fn an_interrupted_run_ends_by_the_signal_and_leaves_no_temporary_file() {
    let scratch = with_tools();
    std::fs::create_dir(scratch.path("tmp")).unwrap();
    for (name, number) in [("INT", 2), ("TERM", 15)] {
        let interrupt = format!("kill -{name} $PPID; exec sleep 60");
        wrap(&scratch, "ptxas", ON_SM_80_CODE, &interrupt);
        let mut needs = scratch.command(PROGRAM);
        needs.args(["needs", "k.ll", "--llc", "./llc", "--ptxas", "./bad-ptxas"]);
        let output = needs.env("TMPDIR", scratch.path("tmp")).output().unwrap();
        assert_eq!(output.status.signal(), Some(number), "{output:?}");
        assert!(output.stdout.is_empty() && output.stderr.is_empty(), "{output:?}");
        assert_eq!(scratch.path("tmp").read_dir().unwrap().count(), 0);
    }
}
