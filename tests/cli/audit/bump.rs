//! `diff --rust` and `audit --defaults`: what a bump changes for Rust's users.

use super::*;

const NEXT: &str = "next/llvm/lib/Target/X86/X86.td";
const DIFF: &str = "diff llvm next --rust rust --spec s.json";
const GATE: &str = "audit rust --spec s.json --defaults d.txt --llvm";

/// With LLVM 30 a second time, in `next`, and these specs.
fn with_specs(specs: Value) -> Scratch {
    let scratch = checkouts();
    scratch.copy(&fixture("audit/llvm"), "next");
    scratch.write("s.json", specs.to_string());
    scratch
}

fn x86(cpu: &str, features: &str) -> Value {
    json!({"arch": "x86", "cpu": cpu, "features": features})
}

/// What a target with this CPU and these features gains and loses by one edit, and why.
fn change(cpu: &str, features: &str, from: &str, to: &str) -> Value {
    let scratch = with_specs(json!({"t": x86(cpu, features)}));
    scratch.edit(NEXT, from, to);
    let report = scratch.run(&format!("{DIFF} --json")).code(0).json();
    let changed = &report["defaults_changed"][0];
    let cause = &changed["causes"][0];
    json!([changed["gained"], changed["lost"], cause["message"], cause["in_llvm"]["line"]])
}

#[test]
fn each_kind_of_cause_is_told_with_its_line() {
    let small = "\"small\", [FeatureVec1";
    assert_eq!(
        change("small", "", small, &format!("{small}, FeatureDice")),
        json!([["dice"], [], "the CPU `small` now turns on `rnd`", 12])
    );
    assert_eq!(
        change("large", "", "Vectors\", [FeatureBase]", "Vectors\", []"),
        json!([[], ["base"], "`vec1` no longer implies `base`", 9])
    );
    assert_eq!(
        change("large", "-vec3", "numbers\"", "numbers\", [FeatureBase]")[0],
        Value::Null,
        "`base` stays on, so `dice` does too"
    );
    assert_eq!(
        change("large", "-base", "numbers\"", "numbers\", [FeatureBase]"),
        json!([[], ["dice"], "`rnd` now implies `base`, which the spec turns off", 5])
    );
    assert_eq!(
        change("small", "+dice", "<\"rnd\"", "<\"gone\""),
        json!([[], ["dice"], "the target asks for `rnd`, which LLVM no longer has", null])
    );
}

#[test]
fn flags_count_in_order_and_through_rustcs_implications_and_arms() {
    let scratch = with_specs(json!({
        "a": x86("small", "+vec3,-vec2"),
        "b": x86("small", "-vec2,+vec3,+young,+crt-static"),
        "c": x86("small", "+left"),
        "d": x86("small", "+bundle,-base"),
        "e": {"arch": "x86", "cpu": "huge"},
        "f": {"arch": "x86", "need-explicit-cpu": true},
        "g": {"arch": "msp430"},
    }));
    scratch.run(&format!("{GATE} llvm --bless")).prints("- `e`: LLVM has no CPU `huge`");
    // `vec1` needs LLVM's `wide` too, which only a flag of rustc's turns on.
    let expected = "a: base vec1\nb: base vec1 vec2 vec3\nc: base\nd: bundle\n\
                    e: not compared: LLVM has no CPU `huge`\n\
                    f: not compared: it has no default CPU\ng:\n";
    assert_eq!(scratch.read("d.txt"), expected);
}

#[test]
fn a_processors_tuning_and_its_alias_count() {
    let scratch = with_specs(json!({"t": x86("other", "")}));
    let more = "class ProcessorAlias<string n, string a> { string Name = n; string Alias = a; }
        def : Processor<\"tuned\", []> { list<SubtargetFeature> TuneFeatures = [FeatureDice]; }
        def : ProcessorAlias<\"other\", \"tuned\">;\ndef NOP";
    scratch.edit(X86, "def NOP", more);
    scratch.run(&format!("{GATE} llvm --bless")).code(0);
    assert_eq!(scratch.read("d.txt"), "t: dice\n");
}

#[test]
fn the_page_groups_targets_and_has_the_most_harmful_first() {
    let specs = json!({"a": x86("small", ""), "b": x86("small", ""), "vax": {"arch": "vax"}});
    let scratch = with_specs(specs);
    let abi = "impl Target { fn abi_required_features(&self) { match &self.arch { Arch::X86 => &[\"dice\"] } }";
    scratch.edit(TABLES, "impl Target {", abi);
    scratch.edit("next/cmake/Modules/LLVMVersion.cmake", "30", "31");
    scratch.edit(NEXT, "\"small\", [FeatureVec1", "\"small\", [FeatureVec1, FeatureDice");
    scratch.edit(NEXT, "More vectors\", [FeatureVec1]", "More vectors\", [FeatureDice]");
    scratch.edit(NEXT, "<\"closed\"", "<\"shut\"");
    let page = scratch.run(DIFF).code(0).stdout;
    let mut rest = page.as_str();
    for part in [
        "from llvmorg-30.1.0 to llvmorg-31.1.0",
        "**Gained:** `dice` (stable, ABI)",
        "- On `a`, `b`.\n- Because the CPU `small` now turns on `rnd` (`X86.td:12`).",
        "Targets compared: 2. Changed: 2.",
        "LLVM has no `closed`",
        "dropped",
        "| `vec2` to `vec1` | has it,",
        "added",
        "| `vec2` to `dice` | lacks it,",
        "### Not compared",
        "- `vax`: the LLVM target of its arch is unknown.",
        "Data layouts",
    ] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in:\n{page}")).1;
    }
    // Each implication shows at its cause alone.
    assert!(!page.contains("`vec3` to") && !page.contains("`vec2` to `base`"), "{page}");
}

#[test]
fn a_removed_name_has_its_arm_and_defaults_need_specs() {
    let scratch = with_specs(json!({}));
    scratch.edit("next/cmake/Modules/LLVMVersion.cmake", "30", "31");
    scratch.edit(ARMS, "major < 31 => None", "major < 32 => None");
    scratch.write("next/llvm/lib/Target/PowerPC/PPC.td", TARGET_TD);
    let run = scratch.run("diff llvm next --rust rust --json").code(0).says("were not compared");
    let report = run.json();
    assert_eq!(report["names_removed"][0]["arm"], "\"lanes\" if major >= 31 => None,");
    assert!(report["not_compared"][0].as_str().unwrap().starts_with("The default features"));
    scratch.run("diff llvm next --spec s.json").code(2).says("--rust");
    scratch.run("diff 21 next --rust rust").code(2).says("error: `--rust` needs two checkouts");
}

#[test]
fn the_gate_fails_on_each_difference_from_its_file() {
    let scratch = with_specs(json!({"a": x86("small", ""), "a-b": x86("large", "")}));
    scratch.run(&format!("{GATE} llvm")).code(2).says("`--bless` writes it");
    scratch.run(&format!("{GATE} llvm --bless")).code(0);
    assert_eq!(scratch.read("d.txt"), "a-b: base dice\na: base\n");
    scratch.write("d.txt", "\u{feff}a:  base\r\n\r\na-b: dice base");
    scratch.run(&format!("{GATE} llvm")).code(0);

    scratch.edit(NEXT, "\"small\", [FeatureVec1", "\"small\", [FeatureDice");
    scratch.write("s.json", json!({"a": x86("small", ""), "c": x86("small", "")}).to_string());
    let report = scratch.run(&format!("{GATE} next --json")).code(1).json();
    let keys = |found: &Value| json!([found["spec"], found["message"]]);
    assert_eq!(
        findings(&report, "default-changed").iter().map(keys).collect::<Value>(),
        json!([
            ["a", "`base` is no longer on by default"],
            ["a", "`dice` is now on by default"],
            ["c", "the file lacks this target"],
        ])
    );
    scratch.run(&format!("{GATE} next --accept known.toml --bless")).code(0);
    assert!(!scratch.read("known.toml").contains("default-changed"));
    scratch.run(&format!("{GATE} next")).code(0);
}

#[test]
#[cfg(unix)]
fn the_gate_refuses_what_it_cannot_judge_and_replaces_no_other_file() {
    let scratch = with_llc();
    scratch.write("s.json", x86("small", "").to_string());
    scratch.write("d.txt", "My notes\n");
    scratch.run(&format!("{GATE} llvm --bless")).code(2).says("d.txt:1");
    assert_eq!(scratch.read("d.txt"), "My notes\n");
    scratch.run("audit rust --llvm llvm --defaults new.txt --bless").code(2).says("--rustc");
    let llc_alone = "audit rust --llc ./llc --spec s.json --defaults new.txt --bless";
    scratch.run(llc_alone).code(2).says("needs a checkout");
    assert!(!scratch.path("new.txt").exists());
}

#[test]
fn an_added_implication_that_rustc_has_is_counted_and_breaks_nothing() {
    let scratch = with_specs(json!({"t": x86("small", "")}));
    scratch.edit(X86, "More vectors\", [FeatureVec1]", "More vectors\", []");
    let page = scratch
        .run(DIFF)
        .code(0)
        .prints("\n\nNothing that was compared breaks users.\n")
        .prints("LLVM added 1, which rustc has already.")
        .prints("Targets compared: 1. Changed: 0.");
    assert!(!page.stdout.contains("`vec2` to"), "{}", page.stdout);
}

#[test]
fn the_page_says_that_the_cpp_code_of_a_new_llvm_was_not_checked() {
    let scratch = with_specs(json!({"t": x86("small", "")}));
    scratch.run(DIFF).code(0).prints("adds or drops in LLVM 22 or newer were not checked.");
}
