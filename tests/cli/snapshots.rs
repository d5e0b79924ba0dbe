//! Snapshots of LLVM's main branch, such as `llvmorg-24.0.0git`: pinning, renewing and comparing them.

use serde_json::json;

use crate::support::*;

const PIN: &str = "vendor-td/llvmorg-24.0.0git";
const FROM_SOURCE: &str = "vendor llvmorg-24.0.0git --from next";

/// A project whose checkout `next` states the version of LLVM's main branch.
fn with_main() -> Scratch {
    let scratch = Scratch::project();
    let version =
        "set(LLVM_VERSION_MAJOR 24)\nset(LLVM_VERSION_MINOR 0)\nset(LLVM_VERSION_PATCH 0)\n";
    scratch.write("next/cmake/Modules/LLVMVersion.cmake", version);
    scratch
}

/// Writes `./llc`, which answers for four CPUs as the llc of LLVM's main branch did. Where that llc
/// hangs, on turning an old PTX feature off, this one fails.
#[cfg(unix)]
fn llc_of_main(scratch: &Scratch) {
    let rows = |names: &str| names.replace(',', " - A name.\n  ");
    let cpus = rows("sm_20,sm_101,sm_107,sm_110,");
    let features = rows("sm_20,sm_107,sm_110,ptx32,ptx86,ptx90,ptx94,");
    scratch.write("help", format!("Available CPUs:\n  {cpus}\nAvailable features:\n  {features}"));
    let body = r#"case "$*" in
  --version) echo "Debian LLVM version 24.0.0" ;;
  *=help) cat help ;;
  *-mattr=-ptx*) echo "error: this would never end"; exit 1 ;;
  *=sm_20*) printf '.version 3.2\n.target sm_20\n' ;;
  *+ptx32) echo "LLVM ERROR: too old"; exit 1 ;;
  *=sm_107) printf '.version 9.4\n.target sm_107\n' ;;
  *=sm_101 | *=sm_110) printf '.version 8.6\n.target sm_101\n' ;;
esac"#;
    scratch.script("llc", body);
}

/// Asserts what `diff` and `verify` must say once the snapshot is pinned from main's `llc`.
#[cfg(unix)]
fn check_pin_of_main(scratch: &Scratch, llc: &std::path::Path) {
    scratch.run_on("vendor llvmorg-24.0.0git --llc", llc).code(0).no_warning();
    let page = scratch
        .run("diff 23 llvmorg-24.0.0git")
        .code(0)
        .prints("| `sm_107` | 9.4 |")
        .prints("sm_101 is now only an alias of sm_110: `-Ctarget-cpu=sm_101` still works")
        .prints("`-mcpu=sm_110` now writes `.target sm_101` by default");
    assert!(!page.stdout.contains("sm_101` no longer works"));
    let json = scratch.run("diff 23 24.0.0git --json").code(0).json();
    let change = json!({"name": "sm_110", "old": "sm_110", "new": "sm_101"});
    assert_eq!(json["default_targets_changed"][0], change);

    scratch.write("featgen.toml", "llvm = ['23.1.1']");
    scratch.run("regen").code(0);
    scratch.write("featgen.toml", "llvm = ['23.1.1', '24.0.0git']");
    scratch.run("regen").code(0).prints("breaks users: `-mcpu=sm_110` now writes");
    scratch.run_on("verify --llc", llc).code(0).prints("against llvmorg-24.0.0git");
}

#[test]
#[cfg(unix)]
fn the_llc_of_main_shows_an_alias_and_a_new_default_target() {
    let scratch = Scratch::new();
    llc_of_main(&scratch);
    check_pin_of_main(&scratch, "./llc".as_ref());

    scratch.edit(
        "llc",
        "*=sm_101 | *=sm_110)",
        "*=sm_110) printf '.version 9.0\\n.target sm_110\\n' ;; *)",
    );
    scratch.run("verify --llc ./llc").code(1).prints("sm_110: we say sm_101, the tool says sm_110");
    scratch.run("vendor 24.0.0git --llc ./llc").code(2).says("which arch it stands for");
}

#[test]
#[cfg(unix)]
#[ignore = "needs the llc of LLVM's main branch"]
fn slow_the_real_llc_of_main_is_pinned() {
    check_pin_of_main(&Scratch::new(), &tool("real/bin/llc-24"));
}

#[test]
#[ignore = "needs the sources of LLVM 22 and 23"]
fn slow_the_real_sources_give_the_committed_pins() {
    let scratch = Scratch::new();
    for (tag, tree) in [("llvmorg-22.1.8", "real/llvm-22"), ("llvmorg-23.1.1", "real/llvm-23")] {
        scratch.run_on(&format!("vendor {tag} --from"), &tool(tree)).code(0).no_warning();
        let extract = format!("vendor-td/{tag}/extract.td");
        assert_eq!(scratch.read(&extract), read(repo(&extract)));
    }
    scratch.run_on("verify --llc", &tool("real/bin/llc-23")).code(0);
}

#[test]
fn the_next_vendor_replaces_a_snapshot_and_its_intrinsics() {
    let scratch = with_main();
    scratch.run(FROM_SOURCE).code(0).no_warning();
    let intrinsics = "vendor-td/intrinsics/llvmorg-24.0.0git.txt";
    scratch.write(intrinsics, "of the old commit");
    scratch.edit(&format!("next/{NVPTX}/NVPTXSubtarget.cpp"), "return 74;", "return 75;");
    scratch.run(FROM_SOURCE).code(0).no_warning().says("was of the previous snapshot");
    assert!(!scratch.path(intrinsics).exists());
    scratch
        .run("diff 23 24.0.0git")
        .code(0)
        .prints("sm_87 now needs PTX 7.5, not 7.4")
        .prints("which only a tool shows: unknown on the new side");
}

#[test]
fn a_snapshot_stays_as_it_was_if_its_intrinsics_cannot_be_removed() {
    let scratch = with_main();
    scratch.run(FROM_SOURCE).code(0);
    let before = files(&scratch.path(PIN));
    scratch.write("vendor-td/intrinsics/llvmorg-24.0.0git.txt/in-the-way", "");
    scratch.edit(&format!("next/{NVPTX}/NVPTXSubtarget.cpp"), "return 74;", "return 75;");
    scratch.run(FROM_SOURCE).code(2).says("cannot remove");
    assert!(files(&scratch.path(PIN)) == before);
}

#[test]
#[cfg(unix)]
fn a_tool_and_a_checkout_replace_each_others_snapshot() {
    let scratch = with_main();
    llc_of_main(&scratch);
    scratch.run(FROM_SOURCE).code(0);
    scratch.run("vendor 24.0.0git --llc ./llc").code(0);
    assert_eq!(files(&scratch.path(PIN)).len(), 1);
    scratch.run("diff 23 24.0.0git").code(0).prints("now writes `.target sm_101`");
    scratch.run(FROM_SOURCE).code(0);
    scratch.run("diff 23 24.0.0git").code(0).prints("`sm_107f`");
}

#[test]
fn a_snapshot_is_never_downloaded_and_sorts_before_the_releases() {
    let scratch = with_main();
    scratch
        .write("featgen.toml", "llvm = ['24.1.0-rc1', '24.0.0git']\nmirror = 'http://127.0.0.1:9'");
    for command in ["vendor 24.0.0git", "diff 23.1.1 24.0.0git", "regen", "regen --offline"] {
        scratch.run(command).code(2).says("is never downloaded").says("`--from CHECKOUT`");
    }
    scratch.run("vendor 24.1.0 --from next").code(2).says("vendor it as llvmorg-24.0.0git");
    scratch.run("vendor 25.0.0git --from next").code(2).says("this is llvmorg-24.0.0git");
    scratch.run(FROM_SOURCE).code(0);
    scratch.run("diff 24.0.0git 24 --offline").code(2).says("llvmorg-24.1.0-rc1 has no extract");
}

#[test]
#[ignore = "needs git"]
fn a_snapshot_records_the_commit_of_its_own_checkout_only() {
    let scratch = with_main();
    let commit_in = |folder: &str| {
        let git = |arguments: &str| {
            let all = format!("-C {folder} -c user.name=a -c user.email=a@example.org {arguments}");
            scratch.exec("git", all.split(' ')).code(0).stdout
        };
        git("init");
        git(&format!("commit --allow-empty -m in-{folder}"));
        git("rev-parse HEAD").trim().to_owned()
    };
    commit_in(".");
    assert!(!scratch.run(FROM_SOURCE).code(0).stdout.contains("commit"));

    let hash = commit_in("next");
    scratch.run(FROM_SOURCE).code(0).prints(&format!("at commit {hash}"));
    scratch.run("diff 23 24.0.0git").code(0).prints(&format!("24.0.0git at commit {hash:.12}\n"));
}

#[test]
fn the_two_pins_that_were_measured_still_open_with_their_intrinsics() {
    let scratch = Scratch::new();
    let today = scratch.run("diff 22 23 --json").code(0).json();
    scratch.write("featgen.toml", "llvm = ['llvmorg-22.1.2', 'llvmorg-23.1.3']");
    scratch.run("regen --offline").code(0);
    let before = scratch.run("diff 22 23 --json --offline").code(0).json();
    assert!(before["intrinsics_added"].as_array().unwrap().contains(&json!("llvm.nvvm.st.async")));
    assert_eq!(before["intrinsics_added"], today["intrinsics_added"]);
}
