//! What `regen` may touch: a user's copies, links, and the files of another run.

use std::process::Stdio;

use crate::support::*;

#[test]
fn a_copy_of_an_output_is_the_users_however_often_regen_runs() {
    let scratch = Scratch::new();
    scratch.run("regen --out .").code(0);
    let copy = scratch.read("src/lib.rs") + "pub fn mine() {}\n";
    scratch.write("src/nvptx.rs", &copy);
    scratch.run("regen --out . --check").code(0);
    scratch.run("regen --out . --llvm 21").code(0);
    assert_eq!(scratch.read("src/nvptx.rs"), copy);
}

#[test]
fn runs_at_once_all_succeed_and_leave_whole_outputs() {
    for _ in 0..3 {
        let scratch = Scratch::new();
        let start = |_| scratch.command(PROGRAM).arg("regen").stdout(Stdio::null()).spawn();
        let runs: Vec<_> = (0..6).map(start).collect();
        for run in runs {
            assert!(run.unwrap().wait().unwrap().success());
        }
        assert!(files(&scratch.path("generated")) == files(&repo("generated")));
    }
}

#[test]
#[cfg(unix)]
fn a_linked_output_is_written_through_unless_it_leads_to_a_users_file() {
    let scratch = Scratch::project();
    scratch.run("regen --llvm 21").code(0);
    let link = scratch.path(TABLE);
    std::fs::rename(&link, scratch.path("table.rs")).unwrap();
    std::os::unix::fs::symlink("../../table.rs", &link).unwrap();
    scratch.run("regen").code(0);
    assert!(link.is_symlink());
    assert_eq!(scratch.read("table.rs"), read(repo(TABLE)));

    std::fs::remove_file(scratch.path("table.rs")).unwrap();
    scratch.run("regen").code(0);
    assert_eq!(scratch.read("table.rs"), read(repo(TABLE)));

    scratch.write("table.rs", "fn mine() {}");
    scratch.run("regen").code(2).says("refusing to overwrite");
    assert_eq!(scratch.read("table.rs"), "fn mine() {}");
}

#[test]
#[cfg(unix)]
fn the_command_that_check_advises_makes_check_pass() {
    let scratch = Scratch::project();
    let check = ["regen", "--llvm", "next", "--llvm", "21", "--out", "it's mine", "--check"];
    let run = scratch.exec(PROGRAM, check).code(1);
    let (_, advice) = run.stderr.split_once("run `nvptx-featgen ").unwrap();
    let (arguments, _) = advice.split_once('`').unwrap();
    scratch.exec("sh", ["-c", &format!("exec \"$0\" {arguments}"), PROGRAM]).code(0);
    scratch.exec(PROGRAM, check).code(0);
    assert!(!scratch.path("generated").exists());
}
