//! `audit` and `patch` agree on NVPTX, also in an LLVM where sm_101 is an alias.

use super::*;

const ALIAS_ARM: &str = r#""sm_101" if major >= 24 => Some(LLVMFeature::new("sm_110")),"#;

/// A rustc that has only NVPTX's table, and the made-up release in `next` under this major version.
fn with_next(major: &str) -> Scratch {
    let scratch = Scratch::project();
    let by_arch = "impl Target { fn rust_target_features(&self) {
        match &self.arch { Arch::Nvptx64 => NVPTX_FEATURES } } }";
    scratch.write(TABLES, crate::patch::rustc_file() + by_arch);
    scratch.write(ARMS, read(fixture("rust/llvm_util.rs")));
    let version = read(fixture("audit").join(VERSION)).replace("30", major);
    scratch.write("next/cmake/Modules/LLVMVersion.cmake", version);
    let target_td = read(repo("generator/src/llvm/extract/stand_in.td"));
    let rest = "\nclass Instruction { list<Predicate> Predicates = []; }\nclass Target;\n";
    scratch.write("next/llvm/include/llvm/Target/Target.td", target_td + rest);
    scratch
}

#[test]
fn the_arm_for_an_alias_is_the_one_that_patch_writes() {
    let scratch = with_next("24");
    let report = scratch.run("audit rust --llvm next --json").code(1).json();
    let arms: Vec<Value> = findings(&report, "missing").iter().map(|f| f["arm"].clone()).collect();
    assert_eq!(arms[0], ALIAS_ARM);

    scratch.run("patch rust --llvm 21 --llvm 22 --llvm 23 --llvm next").code(0);
    let patched = scratch.read(ARMS);
    assert!(arms.iter().all(|arm| patched.contains(arm.as_str().unwrap())), "{arms:?}");
    let report = scratch.run("audit rust --llvm next --deny --json").code(0).json();
    assert_eq!(report["findings"], json!([]));
}

#[test]
fn an_alias_gets_no_arm_where_the_llvm_before_it_is_unknown() {
    with_next("25").run("audit rust --llvm next").code(1).prints("needed to tell, namely 24");
}
