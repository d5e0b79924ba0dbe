//! Everything in the two C++ tables is read, or reported with its line.

use serde_json::{Value, json};

use crate::support::*;

const CLANG: &str = "next/clang/lib/Driver/ToolChains/Cuda.cpp";
const SUBTARGET: &str = "next/llvm/lib/Target/NVPTX/NVPTXSubtarget.cpp";
const ROW_129: &str = "CASE_CUDA_VERSION(129, 88);";

/// Replaces `from`, and returns the start of a position on its line.
fn edit(scratch: &Scratch, file: &str, from: &str, to: &str) -> String {
    let line = scratch.read(file).split(from).next().unwrap().matches('\n').count() + 1;
    scratch.edit(file, from, to);
    format!("{}:{line}:", file.rsplit('/').next().unwrap())
}

fn clang_ptx(scratch: &Scratch, cuda: &str) -> Value {
    row(&scratch.facts(), "cuda", cuda)["clang_ptx"].clone()
}

#[test]
fn a_plain_case_of_clang_is_read() {
    for arm in [
        "case CudaVersion::CUDA_129: Chosen = \"+ptx88\"; break;",
        "case CUDA_129: { Chosen = \"+ptx88\"; } break; case CudaVersion::NEW: Chosen = \"+ptx86\"; break;",
        "case CUDA_129: CASE_CUDA_VERSION(128, 88);",
    ] {
        let scratch = Scratch::project();
        scratch.edit(CLANG, ROW_129, arm);
        assert!(!scratch.run("regen --llvm next").code(0).stderr.contains("Cuda.cpp"));
        assert_eq!(clang_ptx(&scratch, "12.9"), "8.8");
    }
}

#[test]
fn a_default_that_chooses_nothing_leaves_older_toolkits_unknown() {
    let scratch = Scratch::project();
    scratch.edit(CLANG, "Chosen = \"+ptx42\";", "break;");
    assert!(!scratch.run("regen --llvm next").code(0).stderr.contains("Cuda.cpp"));
    assert_eq!(clang_ptx(&scratch, "9.0"), json!(null));
    assert_eq!(clang_ptx(&scratch, "9.2"), "6.1");
}

#[test]
fn what_may_change_clangs_table_is_reported_and_no_row_is_used() {
    let edits = [
        (ROW_129, "#include \"Rows.inc\""),
        (ROW_129, "#if 0\nCASE_CUDA_VERSION(129, 88);\n#endif"),
        (ROW_129, "case CUDA_129: PtxFeature = \"+ptx88\";"),
        (ROW_129, "case CUDA_129: Other = \"+ptx88\"; break;"),
        (ROW_129, "case CUDA_129: break;"),
        (ROW_129, "MORE_ROWS(129)"),
        ("#define CASE_CUDA_VERSION(C, P)", "#define CASE_CUDA_VERSION(P, C)"),
        ("// Made up", "#ifdef OLD\n//"),
        ("// Made up", "#define Chosen Ignored\n//"),
        ("return Chosen;", "if (Old) Chosen = \"+ptx60\"; return Chosen;"),
        ("return Chosen;", "switch (Other) { CASE_CUDA_VERSION(131, 91); }"),
    ];
    for (from, to) in edits {
        let scratch = Scratch::project();
        let position = edit(&scratch, CLANG, from, to);
        scratch.run("regen --llvm next").code(0).says("choices are unknown").says(&position);
        assert_eq!(clang_ptx(&scratch, "13.0"), json!(null), "{to}");
    }
}

#[test]
fn what_is_not_read_of_the_minimums_is_reported() {
    let edits = [
        ("case NVPTX::GK_SM_88:", "default: return 91;", "`default` is not read"),
        ("return 74;", "return 074;", "minimum PTX of sm_87 is unknown"),
        ("return 74;", "return 74; MORE_CASES", "minimum PTX of sm_87 is unknown"),
        ("return 74;", "#include \"Cases.inc\"", "preprocessor line"),
        ("return 94;", "return 94; } return 91; {", "what follows the `switch`"),
        ("switch (Kind) {", "switch (Kind) { return 10;", "under no label"),
        ("// Made up", "#if 0\n//", "preprocessor line"),
        ("GPUKind Kind)", "GPUKind Other)", "not one plain `switch`"),
    ];
    for (from, to, message) in edits {
        let scratch = Scratch::project();
        let position = edit(&scratch, SUBTARGET, from, to);
        scratch.run("regen --llvm next").code(0).says(message).says(&position);
    }
}

#[test]
fn a_check_for_too_old_a_ptx_version_counts_only_if_it_is_compiled() {
    let scratch = Scratch::project();
    scratch.run("vendor 24.1.0 --from next").code(0);
    scratch.edit(SUBTARGET, "void settle", "#if 0\nvoid settle");
    scratch.run("vendor 24.1.1 --from next").code(0);
    let record = "def : FeatgenTooOldPtx<\"fatal\">";
    assert!(scratch.read("vendor-td/llvmorg-24.1.0/extract.td").contains(record));
    assert!(!scratch.read("vendor-td/llvmorg-24.1.1/extract.td").contains(record));
}
