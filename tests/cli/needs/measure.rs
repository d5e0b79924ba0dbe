//! Tests `measure` and `verify` on the table of instructions.

use super::failures::*;
use super::*;

const ENTRIES: &str = "vendor-td/instructions.toml";
const MEASURED: &str = "vendor-td/instructions.measured.toml";

/// Writes the script `./clang`. It compiles a call of any intrinsic with `nanosleep` in its name
/// from PTX 6.3 on, except for sm_90, and it adds a line to the file `compilations` each time.
fn fake_clang(scratch: &Scratch, version: &str) {
    let body = r#"case "$*" in
  --version) echo "clang version VERSION"; exit ;;
esac
echo "$*" >> compilations
case "$*" in
  *+ptx6[0-2]* | *sm_90*) echo "fatal error: Cannot select"; exit 1 ;;
  *) if grep -q 'nanosleep('; then echo "nanosleep.u32 %r1;"; else echo "call.uni f;"; fi ;;
esac"#;
    scratch.script("clang", &body.replace("VERSION", version));
}

const MEASURE: &str = "measure --ptxas ./ptxas --clang ./clang";

const INTRINSICS: &str = "vendor-td/intrinsics/llvmorg-22.1.2.txt";

/// A project whose only instruction is `nap`, with a measurement of three intrinsics and with
/// scripts for ptxas and clang.
fn project_with_a_nap() -> Scratch {
    let scratch = Scratch::project();
    scratch.write("featgen.toml", "llvm = ['22.1.2']");
    fake_ptxas(&scratch);
    fake_clang(&scratch, "22.1.0");
    let entry = "[Nap]\nptx = 'nanosleep.u32 r0;'\nir = 'call void @llvm.nvvm.nanosleep(i32 %r)'\n";
    scratch.write(ENTRIES, entry);
    let intrinsics = "llvm llvmorg-22.1.2
        ptxas 11.8
        tried 70:6.0-7.8 72:6.1-7.8 75:6.3-7.8 80:7.0-7.8 86:7.1-7.8 87:7.4-7.8 89:7.8-7.8 90:7.8-7.8
        [70..89:6.3]
        nanosleep
        other
        [80..:7.1]
        kind.nanosleep = void @(i32, i1 0)
        end";
    scratch.write(INTRINSICS, intrinsics);
    scratch
}

#[test]
fn a_new_line_is_left_out_until_it_is_measured() {
    let scratch = project_with_a_nap();
    let query = "query --arch sm_70 --needs nap";
    scratch.run(query).code(2).says("instructions.toml:1").says("nvptx-featgen measure");
    scratch.run(MEASURE).code(0).no_warning().prints("measured 1 of 1");
    let stored = scratch.read(MEASURED);
    assert!(stored.contains("ptxas = \"11.8\"\nllvm = \"llvmorg-22.1.0\""), "{stored}");
    assert!(stored.contains("\"70:6.2 72:6.2 75:6.3 80:7.0 86:7.1 87:7.4 89:7.8 90:7.8\""));
    assert!(stored.contains("llvm = \"70:6.3 72:6.3 90:none\""), "{stored}");

    scratch.run(query).code(0).no_warning().prints("-mattr=+ptx63");
    scratch.run("query --arch sm_90 --needs nap").code(0).prints("llc    (LLVM 22 cannot compile");
    scratch.run("query --arch sm_100 --needs nap").code(1).prints("sm_100 was not measured");
    scratch.run("regen").code(0);
    let page = scratch.read("generated/docs/disagreements.md");
    assert!(page.contains("| `nap` | sm_90 | 7.8 and newer | no version |"), "{page}");

    scratch.write(ENTRIES, scratch.read(ENTRIES) + "[old]\nptx = 'shfl.idx.b32 r0;'");
    scratch.run(MEASURE).code(0).prints("measured 1 of 2");
    assert!(scratch.read(MEASURED).contains("62:5.0 70:6.0-6.3 72:6.1-6.3 75:6.3-6.3\""));
    scratch.edit(ENTRIES, "nanosleep.u32 r0", "nanosleep.u32 r1");
    scratch.run(query).code(2).says("changed since they were measured: nap");

    scratch.edit(MEASURED, " 80 ", " ");
    scratch.run("regen").code(2).says("nap is on sm_80, which `archs` lacks");
    scratch.write(MEASURED, "<<<<<<< ours");
    scratch.run("regen").code(2).says("instructions.measured.toml:1");
    scratch.run(MEASURE).code(0).prints("measured 2 of 2");
}

/// Measures `nap` with `call` as its IR. Returns the stored list of the archs on which LLVM needs
/// more than ptxas, and the number of times that clang compiled something.
fn llvm_answer(scratch: &Scratch, call: &str) -> (String, usize) {
    scratch.write(ENTRIES, format!("[nap]\nptx = 'nanosleep.u32 r0;'\nir = 'call void @{call}'"));
    scratch.write("compilations", "");
    scratch.run(MEASURE).code(0).prints("measured 1 of 1");
    let stored = scratch.read(MEASURED);
    let answer = stored.rsplit('"').nth(1).unwrap();
    (answer.to_owned(), scratch.read("compilations").lines().count())
}

#[test]
fn llvm_is_probed_only_for_a_call_that_the_measurement_of_the_intrinsic_does_not_cover() {
    let scratch = project_with_a_nap();
    // The stored measurement of this intrinsic differs from what the script would say.
    let (answer, compilations) = llvm_answer(&scratch, "llvm.nvvm.kind.nanosleep(i32 7, i1 false)");
    assert_eq!(answer, "70:none 72:none 75:none 80:7.1");
    assert_eq!(compilations, 1);

    let of_the_script = "70:6.3 72:6.3 90:none";
    let other_constant = "llvm.nvvm.kind.nanosleep(i32 %r, i1 true)";
    assert_eq!(llvm_answer(&scratch, other_constant).0, of_the_script);
    assert_eq!(llvm_answer(&scratch, "llvm.nanosleep(i32 %r)").0, of_the_script);
    scratch.edit(INTRINSICS, " 86:7.1-7.8", "");
    let on_an_untried_arch = llvm_answer(&scratch, "llvm.nvvm.kind.nanosleep(i32 7, i1 false)");
    assert_eq!(on_an_untried_arch.0, of_the_script);
}

#[test]
fn another_llvm_keeps_the_answers_of_ptxas_and_renews_the_others() {
    let scratch = project_with_a_nap();
    scratch.run(MEASURE).code(0);
    scratch.run(MEASURE).code(0).prints("measured 0 of 1");
    fake_clang(&scratch, "22.1.1");
    scratch.edit(INTRINSICS, "[70..89:6.3]", "[70..:6.3]");
    scratch.script("no-nap", r#"grep -qs nanosleep "$3" && exit 1; exec ./ptxas "$@""#);
    scratch.run("measure --ptxas ./no-nap --clang ./clang").code(0).prints("measured 1 of 1");
    assert!(scratch.read(MEASURED).contains("90:7.8\", llvm = \"70:6.3 72:6.3\""));
}

#[test]
fn a_tool_that_fails_is_not_stored_as_a_no() {
    let scratch = project_with_a_nap();
    scratch.edit(ENTRIES, "llvm.nvvm.", "llvm.");
    for (failure, cause) in FAILURES {
        wrap(&scratch, "ptxas", ON_SM_80_CODE, failure);
        scratch.run("measure --ptxas ./bad-ptxas --clang ./clang").code(2).says(cause);
        wrap(&scratch, "clang", FOR_SM_80, failure);
        scratch.run("measure --ptxas ./ptxas --clang ./bad-clang").code(2).says(cause);
    }
    assert!(!scratch.path(MEASURED).exists());
}

#[test]
fn a_crash_of_llvm_is_stored_as_a_no_only_if_it_happens_again() {
    let scratch = project_with_a_nap();
    scratch.edit(ENTRIES, "llvm.nvvm.", "llvm.");
    let stored_for_llvm = || {
        scratch.write(MEASURED, "");
        scratch.run("measure --ptxas ./ptxas --clang ./bad-clang").code(0);
        scratch.read(MEASURED).rsplit('"').nth(1).unwrap().to_owned()
    };
    wrap(&scratch, "clang", FOR_SM_80, CRASH_ONCE);
    assert_eq!(stored_for_llvm(), "70:6.3 72:6.3 90:none");
    wrap(&scratch, "clang", FOR_SM_80, CRASH_ON_INPUT);
    assert_eq!(stored_for_llvm(), "70:6.3 72:6.3 80:none 90:none");
}

#[test]
fn verify_gives_no_verdict_on_a_ptxas_that_fails() {
    let scratch = project_with_a_nap();
    scratch.run(MEASURE).code(0);
    for (failure, cause) in FAILURES {
        wrap(&scratch, "ptxas", ON_SM_80_CODE, failure);
        scratch.run("verify --ptxas ./bad-ptxas").code(2).says(cause).prints("NOT VERIFIED");
    }
}

#[test]
fn a_wrong_line_or_tool_stores_nothing() {
    let scratch = project_with_a_nap();
    scratch.write("text.so", "This is not a library.");
    scratch
        .run(&format!("{MEASURE} --libllvm ./text.so"))
        .code(2)
        .says("cannot be used as libLLVM");
    scratch.edit(ENTRIES, "nvvm.nanosleep", "nvvm.other");
    scratch.run(MEASURE).code(2).says("for sm_70 and PTX 6.3: the PTX that it emits lacks");
    scratch.edit(ENTRIES, "nvvm.other", "nvvm.nanoslep");
    scratch.run(MEASURE).code(2).says("LLVM takes the `ir` of nap on no arch");
    scratch.edit(ENTRIES, "r0;", "typo;");
    scratch.run(MEASURE).code(2).says("Parsing error near typo").says("instructions.toml:1");
    fake_clang(&scratch, "21.1.0");
    scratch.run(MEASURE).code(2).says("the newest pinned LLVM is llvmorg-22.1.2");
    assert!(!scratch.path(MEASURED).exists());
}

#[test]
fn verify_finds_a_stored_version_that_is_too_low_or_too_high() {
    let scratch = project_with_a_nap();
    scratch.run(MEASURE).code(0);
    scratch.run("verify --ptxas ./ptxas").prints("ok       instructions");
    scratch.edit(MEASURED, "70:6.2 72:6.2", "70:6.1 72:6.3");
    scratch
        .run("verify --ptxas ./ptxas")
        .code(1)
        .prints("nap on sm_70 at PTX 6.1: we say accepted, the tool says refused")
        .prints("nap on sm_72 at PTX 6.2: we say refused, the tool says accepted");
}

#[test]
#[ignore = "needs ptxas and clang"]
fn measuring_some_lines_again_gives_the_committed_file() {
    let scratch = Scratch::new();
    let committed = read(repo(MEASURED));
    let names = ["\"shfl\"", "\"nanosleep\"", "\"tcgen05.mma.block32\""];
    let is_kept = |line: &&str| !names.iter().any(|name| line.starts_with(name));
    scratch.copy(&repo("vendor-td/intrinsics"), "vendor-td/intrinsics");
    scratch.write(MEASURED, committed.lines().filter(is_kept).collect::<Vec<_>>().join("\n"));
    let mut measure = scratch.command(PROGRAM);
    measure.arg("measure").arg("--ptxas").arg(tool("ptxas-13.5/ptxas"));
    measure.arg("--clang").arg(tool("clang-23/bin/clang"));
    Run::of(&mut measure).code(0).prints("measured 3 of").prints("kept vendor-td/intrinsics");
    assert_eq!(scratch.read(MEASURED), committed);

    // If the file is from another LLVM, the answers for LLVM of all entries are worked out again.
    let of_another_llvm = committed.replace("llvm = \"llvmorg-", "llvm = \"llvmorg-1");
    scratch.write(MEASURED, of_another_llvm.replace("75:none", "80:none"));
    Run::of(&mut measure).code(0);
    assert_eq!(scratch.read(MEASURED), committed);
}

#[test]
#[ignore = "needs ptxas and clang"]
fn measure_takes_every_wide_register_and_a_predicate() {
    let scratch = Scratch::project();
    let sleep = "ptx = '@p0 nanosleep.u32 r0;'\nir = 'call void @llvm.nvvm.nanosleep(i32 %r)'";
    scratch.write(ENTRIES, format!("[wide]\nptx = 'ld.b128 q1, [d0];'\n[sleep]\n{sleep}"));
    let mut measure = scratch.command(PROGRAM);
    measure.args(["measure", "--ptxas"]).arg(tool("ptxas-12.9/ptxas"));
    // A wrapper script hides the libLLVM that is installed beside clang, so no intrinsics are
    // measured.
    scratch.script("clang", &format!("exec {:?} \"$@\"", tool("clang-23/bin/clang")));
    Run::of(measure.args(["--clang", "./clang"])).code(0).says("no libLLVM was found");
    scratch.run("query --arch sm_70 --needs wide,sleep").code(0);
}
