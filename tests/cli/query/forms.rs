//! `--needs` with an opcode, or with ptxas's words.

use super::*;

#[test]
fn each_form_is_refused_where_ptxas_refuses_it() {
    for row in facts("other-forms") {
        let opcode = row[1].split([' ', ';']).next().unwrap();
        let (arch, ptx) = row[2].split_once(' ').unwrap();
        let limits = format!("--arch {arch} --ptx {ptx}");
        ask(&format!("{limits} --needs {opcode}")).code(1).prints(&format!("as `{opcode}"));
        // The shorter name keeps its value.
        yes(&format!("{limits} --needs {}", row[0]));
    }
}

#[test]
fn a_name_a_measured_opcode_and_the_words_of_ptxas_name_one_form() {
    for (typed, name) in [
        ("cvt~with~.e2m1x2", "cvt.e2m1x2"),
        ("cvt\u{a0}with\u{a0}.e2m1x2", "cvt.e2m1x2"),
        ("cvt.e2m1x2.f32", "cvt.e2m1x2"),
        ("'mma~with~block~scale'", "mma.block_scale"),
        ("wgmma.fence", "wgmma"),
        ("ldmatrix.sync.aligned.m8n8.x4.trans.shared::cta.b16", "ldmatrix.x4.trans.cta"),
        ("shfl.sync.down.b32", "shfl.sync.down"),
        ("atom.global.add.noftz.v4.f16", "atom.add.v4.f16"),
        ("cp.async.cg.shared.global.l2::256b", "cp.async.l2.256b"),
    ] {
        assert_eq!(yes(&format!("--needs {typed}")), yes(&format!("--needs {name}")), "{typed}");
    }
}

#[test]
fn an_opcode_that_was_not_measured_is_not_known_and_gets_no_flags() {
    for (typed, lead) in [
        ("cvt.rn.satfinite.bf16x2.e4m3x2", "cvt.bf16x2.e4m3x2"),
        ("cvt.rn.relu.bf16x2.f32", "cvt.bf16x2,"),
        ("wgmma.mma_async.sync.aligned", "wgmma.mma_async"),
        ("dp4a,shfl.sync.up.b32", "shfl.sync.down"),
        ("fabric.try_red.async.add.f16", "needs FILE.ptx"),
    ] {
        let answer = no(&format!("--gpu 8.0 --needs {typed}"), "not-measured", lead);
        assert_eq!(answer["flags"], json!([]));
        assert_eq!(answer["targets"], json!([]));
    }
    Scratch::new().run("emit has --needs shfl.sync.up.b32 --out t.py").code(2).says("not measured");
}

#[test]
fn each_direction_of_a_conversion_has_its_own_answer() {
    yes("--gpu 8.0 --needs cvt.rn.bf16x2.f32");
    no("--gpu 8.0 --needs cvt.rn.bf16x2.ue8m0x2", "no-instruction", "exists only on sm_100a");
    yes("--gpu 8.9 --needs cvt.rn.f16x2.e4m3x2");
    no("--gpu 8.9 --needs cvt.rn.bf16x2.e4m3x2", "no-instruction", "exists only on sm_100a");
}

#[test]
fn an_opcode_whose_operands_matter_needs_what_all_its_forms_need() {
    yes("--arch sm_80 --needs mbarrier.cta");
    no("--arch sm_80 --needs mbarrier.arrive.shared::cta.b64", "no-instruction", "[r0], r1;");
}

#[test]
fn a_common_word_lists_the_names_that_it_may_mean() {
    for (word, name, other) in [
        ("fp8", "cvt.e5m2x2", "cvt.e2m1x2"),
        ("bf16", "mma.bf16", "add.f16"),
        ("TMA", "cp.async.bulk.tensor", "wmma"),
        ("atomicAdd", "atom.add.f64", "atom.cas"),
    ] {
        let run = ask(&format!("--needs {word}")).code(2).says("it may mean").says(name);
        assert!(!run.stderr.contains(other), "{}", run.stderr);
    }
}

#[test]
fn a_plain_arch_is_pointed_to_its_own_suffixes() {
    no("--arch sm_121 --needs cvt.e2m1x2", "no-instruction", "exists only on sm_121a, sm_121f\"");
}
