//! Tests `needs` and `measure`, first with shell scripts that imitate ptxas and clang, and then
//! with the real tools.
#![cfg(unix)]

use serde_json::Value;

use crate::support::*;

const ENTRIES: &str = "vendor-td/instructions.toml";
const MEASURED: &str = "vendor-td/instructions.measured.toml";

/// Writes the script `./ptxas`, which imitates the ptxas of CUDA 11.8. It accepts `shfl`,
/// `nanosleep` and `redux` on the same archs and PTX versions as the real one.
fn fake_ptxas(scratch: &Scratch) {
    let body = r#"case "$1" in
  --version) echo "Cuda compilation tools, release 11.8, V11.8.89"; exit ;;
  --help) echo "'sm_80','sm_90'"; exit ;;
esac
case "$2" in sm_80 | sm_90) ;; *) echo "ptxas fatal   : no such GPU"; exit 1 ;; esac
awk 'function no(why) { printf "ptxas %s, line %d; error   : %s\n", FILENAME, NR, why; bad = 1 }
  NR == 1 { ptx = $2 + 0; sm = substr($4, 4) + 0; if (ptx > 7.8) no("Unsupported .version") }
  /shfl\.idx/ && sm >= 70 && ptx >= 6.4 { no("shfl is not supported from 6.4") }
  /nanosleep/ && sm < 70 { no("nanosleep requires sm_70") }
  /nanosleep/ && ptx < 6.2 { no("nanosleep requires 6.2") }
  /redux/ && sm < 80 { no("redux requires sm_80") }
  /typo/ { no("Parsing error near typo") }
  END { exit bad }' "$3" && : > "$5""#;
    scratch.script("ptxas", body);
}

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

fn kernel(directives: &str, code: &str) -> String {
    let registers = ".reg .b32 r<4>; .reg .b16 h<2>;";
    format!(
        "// .target sm_20\n{directives}\n.address_size 64\n.entry k() {{ {registers}\n{code}\n}}\n"
    )
}

/// Formats each target of a JSON `answer` as its arch and its oldest and newest PTX version, as in
/// `sm_70 6.2 6.3`.
fn ranges(answer: &Value) -> Vec<String> {
    let range = |target: &Value| {
        ["arch", "min_ptx", "max_ptx"].map(|key| target[key].as_str().unwrap()).join(" ")
    };
    answer["targets"].as_array().unwrap().iter().map(range).collect()
}

const OLD_AND_NEW: &str = "shfl.idx.b32 r0, r1, 0, 31;\nnanosleep.u32 r0;";
const ITS_RANGES: [&str; 3] = ["sm_70 6.2 6.3", "sm_72 6.2 6.3", "sm_75 6.3 6.3"];

#[test]
fn a_kernel_gets_both_ends_of_its_range_whatever_its_own_lines_say() {
    let scratch = Scratch::new();
    fake_ptxas(&scratch);
    let cases = [
        (".version 6.3\n.target sm_70", None),
        (".version 7.0\n.target sm_70", Some("it works from 6.2 to 6.3")),
        (".version 7.0\n.target sm_80", Some("no version mends: shfl is not supported")),
        (".version 99\n.target SM-99", Some("none of the archs tried")),
        ("\n", Some("lacks its `.target` or its `.version`")),
    ];
    for (directives, warning) in cases {
        let saved = format!("\u{feff}{}", kernel(directives, OLD_AND_NEW).replace('\n', "\r\n"));
        scratch.write("k.ptx", &saved);
        let answer = scratch.run("needs k.ptx --ptxas ./ptxas --json").code(0).json();
        assert_eq!(ranges(&answer), ITS_RANGES, "{directives}");
        assert_eq!(answer["warnings"][0]["kind"], "not-tried");
        match warning {
            Some(words) => assert!(answer["warnings"][1].to_string().contains(words), "{answer}"),
            None => assert_eq!(answer["warnings"][1]["kind"], "as-saved"),
        }
        assert_eq!(scratch.read("k.ptx"), saved);
    }
}

#[test]
fn a_syntax_error_is_not_reported_as_no_arch() {
    let scratch = Scratch::new();
    fake_ptxas(&scratch);
    let directives = ".version 7.0\n.target sm_80";
    scratch.write("k.ptx", kernel(directives, "shfl.idx.b32 r0;\nredux.sync r0;"));
    scratch
        .run("needs k.ptx --ptxas ./ptxas")
        .code(1)
        .prints("no: no one arch")
        .prints("k.ptx:7: redux");
    scratch.write("k.ptx", kernel(directives, "redux.sync r0;\ntypo;"));
    let run =
        scratch.run("needs k.ptx --ptxas ./ptxas").code(2).says("k.ptx:7: Parsing error near typo");
    assert!(run.stdout.is_empty() && !run.stderr.contains("redux"), "{run:?}");
}

#[test]
fn a_missing_or_blank_file_and_a_silent_tool_are_errors() {
    let scratch = Scratch::new();
    fake_ptxas(&scratch);
    scratch.run("needs k.ptx --ptxas ./ptxas").code(2).says("no such file");
    scratch.write("k.ptx", "// nothing\n.version 7.0\n.target sm_80\n");
    scratch.run("needs k.ptx --ptxas ./ptxas").code(2).says("holds no PTX code");
    scratch.write("k.ptx", kernel("", "crash;"));
    scratch.run("needs k.ptx --ptxas ./none").code(2).says("is missing");
    scratch.script("crashes", r#"grep -qs crash "$3" && exit 139; exec ./ptxas "$@""#);
    scratch.run("needs k.ptx --ptxas ./crashes").code(2).says("neither assembled nor refused");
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
    scratch.run(query).code(2).says("instructions.toml:1").says("cargo xtask measure");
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
fn a_tool_that_is_killed_or_runs_out_of_memory_is_not_stored_as_a_no() {
    let scratch = project_with_a_nap();
    scratch.edit(ENTRIES, "llvm.nvvm.", "llvm.");
    let failures = [
        ("kill -KILL $$", "was killed"),
        ("exit 137", "was killed"),
        ("echo 'ptxas fatal   : Memory allocation failure'; exit 1", "ran out of memory"),
        ("echo 'LLVM ERROR: out of memory'; exit 134", "ran out of memory"),
    ];
    for (failure, cause) in failures {
        let ptxas = format!(r#"grep -qs 'sm_86 .*nanosleep' "$3" && {{ {failure}; }}"#);
        scratch.script("bad-ptxas", &format!("{ptxas}\nexec ./ptxas \"$@\""));
        scratch.run("measure --ptxas ./bad-ptxas --clang ./clang").code(2).says(cause);
        let clang = format!(r#"case "$*" in *sm_86*) {failure} ;; esac"#);
        scratch.script("bad-clang", &format!("{clang}\nexec ./clang \"$@\""));
        scratch.run("measure --ptxas ./ptxas --clang ./bad-clang").code(2).says(cause);
    }
    assert!(!scratch.path(MEASURED).exists());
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
#[ignore = "needs ptxas and llc"]
fn real_ptxas_tells_what_real_kernels_need() {
    let scratch = Scratch::new();
    let needs = |ptxas: &str| scratch.run_on("needs k.ptx --json --ptxas", &tool(ptxas));
    scratch.write("k.ptx", kernel(".version 9.9\n.target sm_99", OLD_AND_NEW));
    for ptxas in ["ptxas-11.8/ptxas", "ptxas-13.5/ptxas"] {
        assert_eq!(ranges(&needs(ptxas).code(0).json()), ITS_RANGES);
    }

    // This PTX comes from llc, and calls an external function that only a linker could resolve.
    let ir = "declare void @elsewhere()
        define ptx_kernel void @k() {
          call void @elsewhere()
          call void @llvm.nvvm.tcgen05.fence.before.thread.sync()
          ret void
        }";
    scratch.write("k.ll", ir);
    let flags = ["-mtriple=nvptx64-nvidia-cuda", "-mcpu=sm_100a", "k.ll", "-o", "k.ptx"];
    scratch.exec(tool("llvm-22/bin/llc"), flags).code(0);
    let found = ranges(&needs("ptxas-13.5/ptxas").code(0).json());
    assert_eq!(found[..3], ["sm_100a 8.6 9.5", "sm_100f 8.8 9.5", "sm_101a 8.6 8.8"]);
    assert_eq!(found.len(), 10);

    let two_gpus = "wgmma.fence.sync.aligned;\ntcgen05.fence::before_thread_sync;";
    scratch.write("k.ptx", kernel(".version 8.0\n.target sm_90a", two_gpus));
    assert_eq!(needs("ptxas-13.5/ptxas").code(1).json()["problems"][0]["kind"], "no-arch");
    scratch.write("k.ptx", kernel(".version 8.0\n.target sm_90a", "add.u32 r0 r1;"));
    needs("ptxas-13.5/ptxas").code(2).says("k.ptx:6: Parsing error near 'r1': syntax error");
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
#[ignore = "needs ptxas"]
fn what_ptxas_says_of_the_file_as_saved_is_passed_on() {
    let scratch = Scratch::new();
    let as_saved = |text: String| {
        scratch.write("k.ptx", text);
        let mut needs = scratch.command(PROGRAM);
        needs.args(["needs", "k.ptx", "--json", "--ptxas"]).arg(tool("ptxas-11.8/ptxas"));
        let answer = Run::of(&mut needs).code(0).json();
        answer["warnings"].as_array().unwrap().iter().any(|warning| warning["kind"] == "as-saved")
    };
    let clean = kernel(".version 7.8\n.target sm_90", "");
    assert!(!as_saved(clean.clone()));
    assert!(as_saved(format!("\u{feff}{clean}")));
    assert!(as_saved(kernel(".target sm_90\n.version 7.8", "")));
    assert!(as_saved(clean.replace("7.8", "7.9")));
    assert!(as_saved(clean + ".version 7.8\n.target sm_90\n.entry other() { }"));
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
