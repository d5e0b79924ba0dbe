//! Tests the check of stdarch's intrinsics with real llc programs, on a few declarations.

use super::*;

/// Declarations of real intrinsics. Those that start with `wrong` are mistaken on purpose.
const DECLARATIONS: &str = r#"
types! {
    pub struct Bytes(16 x i8);
    pub struct Words(4 x i32);
    pub struct Floats(4 x f32);
    pub struct Tile(1024 x u8);
}
impl_internal_sve_predicate! { (Eight, 8) (Sixteen, 16) }
extern "unadjusted" {
    #[link_name = "llvm.x86.avx512.vpdpbusd.128"] fn new_types(a: Words, b: Bytes, c: Bytes) -> Words;
    #[link_name = "llvm.x86.avx512.vpdpbusds.128"] fn old_types(a: Words, b: Words, c: Words) -> Words;
    #[link_name = "llvm.x86.sse2.pmaxu.b"] fn old_name(a: Bytes, b: Bytes) -> Bytes;
    #[link_name = "llvm.smax"] fn without_suffix(a: Words, b: Words) -> Words;
    #[link_name = "llvm.x86.avx512.fpclass.ps.128"] fn mask(a: Floats, b: i32) -> u8;
    #[link_name = "llvm.x86.tilezero.internal"] fn tile(a: u16, b: u16) -> Tile;
    #[link_name = "llvm.aarch64.sve.punpkhi.nxv16i1"] fn two_masks(a: Sixteen) -> Eight;
    #[link_name = "llvm.x86.sse2.pause"] fn unmapped(a: Mystery);
    #[link_name = "llvm.x86.made.up"] fn wrong_name(a: Mystery);
    #[link_name = "llvm.umax.v4i32"] fn wrong_overload(a: Words, b: Bytes) -> Words;
    #[link_name = "llvm.x86.sse2.pminu.b"] fn wrong_upgrade(a: Bytes, b: Floats) -> Bytes;
}
"#;

/// Audits `DECLARATIONS` against the real LLVM that `flags` name. Each flag has the path of a tool.
fn audit(flags: &[(&str, &str)]) -> Value {
    let scratch = checkouts();
    scratch.write("rust/library/stdarch/crates/core_arch/src/lib.rs", DECLARATIONS);
    let mut command = scratch.command(PROGRAM);
    command.args(["audit", "rust", "--json"]);
    for (flag, path) in flags {
        command.arg(flag).arg(tool(path));
    }
    Run::of(&mut command).code(1).json()
}

fn refused(report: &Value) -> Vec<Value> {
    findings(report, "intrinsic").iter().map(|finding| finding["llvm_name"].clone()).collect()
}

#[test]
#[ignore = "needs llc and an LLVM tree"]
fn an_llc_settles_old_names_old_types_and_conversions() {
    let wrong = ["llvm.umax.v4i32", "llvm.x86.made.up", "llvm.x86.sse2.pminu.b"];
    let report = audit(&[("--llc", "llvm-22/bin/llc")]);
    assert_eq!(refused(&report), wrong);
    assert_eq!(report["stdarch"], json!({"names": 11, "types_checked": 10}));

    let before_22 = [wrong[0], "llvm.x86.avx512.vpdpbusd.128", wrong[1], wrong[2]];
    assert_eq!(refused(&audit(&[("--llc", "llvm-21/bin/llc")])), before_22);
    let report = audit(&[("--llvm", "llvm-project-19"), ("--llc", "llvm-19/bin/llc")]);
    assert_eq!(refused(&report), before_22);
}

#[test]
#[ignore = "needs llc and an LLVM tree"]
fn a_newer_llc_convicts_an_older_source_only_of_what_it_has_as_declared() {
    let report = audit(&[("--llvm", "llvm-project-19"), ("--llc", "llvm-22/bin/llc")]);
    let mut found = findings(&report, "intrinsic");
    found.retain(|finding| finding["llvm"] == 19);
    let [only] = &found[..] else { panic!("{report}") };
    assert_eq!(only["llvm_name"], "llvm.x86.avx512.vpdpbusd.128");
}
