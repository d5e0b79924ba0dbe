//! `verify` and `vendor --llc`, with scripts that answer as the recorded tools did.
#![cfg(unix)]

use crate::support::*;

/// `./llc`, answering as llc 22.1.2.
fn fake_llc(scratch: &Scratch) {
    let mut cpus = String::new();
    let mut defaults = String::new();
    for row in facts("llc-default-ptx").iter().filter(|row| row[0] == "22.1.2") {
        let cpu = &row[1];
        cpus += &format!("  {cpu} - Target SM {}.\n", cpu.trim_start_matches("sm_"));
        defaults += &format!("{cpu} {}\n", row[2]);
    }
    let numbers =
        [32..=32, 40..=43, 50..=50, 60..=65, 70..=78, 80..=88, 90..=90].into_iter().flatten();
    let ptx: String = numbers.map(|n| format!("  ptx{n} - Use PTX version {n}.\n")).collect();
    let help =
        format!("Available CPUs:\n\n{cpus}\nAvailable features:\n\n{ptx}{cpus}\nUse - or +.\n");
    scratch.write("help", help);
    scratch.write("defaults", defaults);
    let body = r#"cpu=${2#-mcpu=}; version=$(sed -n "s/^$cpu //p" defaults)
case "$1 $cpu $3 $version" in
  --version*) echo "  LLVM version 22.1.2" ;;
  *" help "*) cat help >&2 ;;
  *ptx32" "[4-9]*) echo "LLVM ERROR: too old" >&2; exit 1 ;;
  *) printf '.version %s\n.target %s\n' "$version" "$cpu" ;;
esac"#;
    scratch.script("llc", body);
}

#[test]
fn an_llc_that_agrees_passes_with_counts_and_one_wrong_fact_fails() {
    let scratch = Scratch::new();
    fake_llc(&scratch);
    scratch
        .run("verify --llc ./llc")
        .code(0)
        .prints("CPUs: 40 compared")
        .prints("features: 71 compared")
        .prints(".version: 40 compared");
    scratch.edit("defaults", "sm_89 7.8", "sm_89 8.0");
    scratch.run("verify --llc ./llc").code(1).prints("sm_89: we say 7.8, the tool says 8.0");
    scratch.edit("help", "  ptx90 ", "  ptx91 ");
    scratch
        .run("verify --llc ./llc")
        .code(1)
        .prints("missing in the tool: ptx90")
        .prints("missing in ours: ptx91");
}

#[test]
fn an_llc_that_fails_without_refusing_its_input_gives_no_verdict() {
    let scratch = Scratch::new();
    fake_llc(&scratch);
    for failure in ["kill -KILL $$", "echo 'LLVM ERROR: out of memory'; exit 134", "exit 139"] {
        // llc is expected to refuse this PTX version, so a failure here could pass for a refusal.
        let body = format!("case \"$*\" in *sm_*ptx32*) {failure} ;; esac\nexec ./llc \"$@\"");
        scratch.script("bad-llc", &body);
        scratch.run("verify --llc ./bad-llc").code(2).prints("NOT VERIFIED");
    }
}

#[test]
fn measuring_an_llc_gives_the_committed_extract() {
    let scratch = Scratch::new();
    fake_llc(&scratch);
    scratch.run("vendor 22.1.2 --llc ./llc").code(0);
    assert!(
        files(&scratch.path("vendor-td/llvmorg-22.1.2"))
            == files(&repo("vendor-td/llvmorg-22.1.2"))
    );
    scratch.run("vendor 22.1.3 --llc ./llc").code(2).says("this is llvmorg-22.1.2");
    scratch.run("vendor 21.1.0 --llc ./llc").code(2).says("pinned by the hashes of its source");
}

#[test]
fn a_tool_that_is_missing_hangs_or_is_unknown_never_passes() {
    let scratch = Scratch::new();
    scratch.script("hangs", "exec sleep 60");
    scratch.script("other", "echo LLVM version 9.0.1");
    for flag in ["--llc", "--clang", "--ptxas", "--nvcc", "--rustc"] {
        scratch
            .run(&format!("verify {flag} ./none"))
            .code(2)
            .says("is missing")
            .prints("NOT VERIFIED");
        scratch.run(&format!("verify {flag} ./hangs --timeout 1")).code(2).says("hangs");
        scratch.run(&format!("verify {flag} ./other")).code(2).says("unknown version");
    }
    scratch.run("verify").code(2);
}

#[test]
fn a_newer_toolkit_gets_an_entry_that_can_be_pasted() {
    let scratch = Scratch::project();
    let body = r#"case "$1" in
  --version) echo "Cuda compilation tools, release 40.0, V40.0.1" ;;
  --help) echo "'sm_80','sm_130'" ;;
  *) case "$2 $(head -1 "$3")" in
       "sm_80 .version 9."[0-9] | "sm_130 .version 9.9") touch "$5" ;;
       *) echo "ptxas fatal : no" >&2; exit 1 ;;
     esac ;;
esac"#;
    scratch.script("ptxas", body);
    let toolkit = "\"40.0\" = { max_ptx.measured = \"9.9\" }";
    let arch = "sm_130 = { min_ptx.measured = \"9.9\", first.measured = \"40.0\" }";
    scratch
        .run("verify --ptxas ./ptxas")
        .code(1)
        .prints(toolkit)
        .prints(arch)
        .prints(&format!("sm_75 is dropped: add `last.measured = {:?}`", newest_toolkit()[0]));
    scratch.edit("vendor-td/cuda.toml", "[toolkits]\n", &format!("[toolkits]\n{toolkit}\n"));
    scratch.edit("vendor-td/cuda.toml", "[archs]\n", &format!("[archs]\n{arch}\n"));
    scratch.run("query --arch sm_130 --cuda 40.0").code(0).no_warning();
}
